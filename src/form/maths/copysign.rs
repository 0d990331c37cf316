//! The magnitude of a real by `copysign` or `sign` with a positive constant, which only sets its sign.

use super::reals::{call, constant, is_float_or_double, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{Expr, Program, UnaryOp},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.copysign",
    "a magnitude without a transfer of sign",
    EVERY_DIALECT,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Unary(UnaryOp::Abs, _)) && is_float_or_double(program.type_of(expr))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Unary(_, value) = expr else { unreachable!("the form applies to it") };
    let ty = type_of(pen, expr);
    call(pen, ["sign", "copysign"], ty, &[&pen.expression(value), &constant(pen, ty, "1.0")])
}
