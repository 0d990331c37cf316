//! The lesser or greater of two reals by `fmin` and `fmax`, which return one of their arguments.

use super::reals::{call, is_float_or_double, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{BinaryOp, Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.fmin",
    "a comparison instead of `fmin` or `fmax`",
    IN_C,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(BinaryOp::Min | BinaryOp::Max, ..))
        && is_float_or_double(program.type_of(expr))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Binary(op, left, right) = expr else { unreachable!("the form applies to it") };
    let names = if *op == BinaryOp::Min { ["min", "fmin"] } else { ["max", "fmax"] };
    call(pen, names, type_of(pen, expr), &[&pen.expression(left), &pen.expression(right)])
}
