//! The magnitude of a real by `fabs`, which only clears its sign.

use super::reals::{call, is_float_or_double, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{Expr, Program, UnaryOp},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.fabs",
    "a comparison instead of `fabs`",
    IN_C,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Unary(UnaryOp::Abs, _)) && is_float_or_double(program.type_of(expr))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Unary(_, value) = expr else { unreachable!("the form applies to it") };
    call(pen, ["abs", "fabs"], type_of(pen, expr), &[&pen.expression(value)])
}
