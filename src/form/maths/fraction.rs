//! A real operand, taken apart by `fraction` and `exponent` and put together by `scale`.
//!
//! All three are defined on the digits of Fortran's model, which has every number that is not subnormal.

use super::reals::is_float_or_double;
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_FORTRAN, Writing},
    },
    ir::{BinaryOp, Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.fraction",
    "a real that is not taken apart",
    IN_FORTRAN,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, left, _) if matches!(**left, Expr::Read(_)))
        && is_float_or_double(program.type_of(expr))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Binary(op, left, right) = expr else { unreachable!("the form applies to it") };
    let symbol = match op {
        BinaryOp::Add => " + ",
        BinaryOp::Sub => " - ",
        _ => "*",
    };
    let value = pen.expression(left);
    format!("(scale(fraction({value}), exponent({value})){symbol}{})", pen.operand(right))
}
