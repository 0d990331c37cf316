//! A shift by `ldexp` or `scale`, which change only an exponent.
//!
//! The value is not negative, so truncating is the shift to the right. One to the left is taken only where it cannot wrap.

use super::reals::{call, converted, roomy_real, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{BinaryOp, Expr, Program, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.ldexp",
    "a shift instead of scaling a real",
    EVERY_DIALECT,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    let fits = match expr {
        Expr::Binary(BinaryOp::ShiftLeft, ..) => program.type_of(expr).is_some_and(|ty| !ty.wraps()),
        other => matches!(other, Expr::Binary(BinaryOp::ShiftRight, ..)),
    };
    fits && roomy_real(program, expr).is_some()
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Binary(op, value, count) = expr else { unreachable!("the form applies to it") };
    let real = roomy_real(pen.program(), expr).unwrap_or(Scalar::F64);
    let sign = if *op == BinaryOp::ShiftRight { "-" } else { "" };
    let exponent = format!("{sign}{}", converted(pen, Scalar::I32, &pen.operand(count)));
    let scaled =
        call(pen, ["scale", "ldexp"], real, &[&converted(pen, real, &pen.operand(value)), &exponent]);
    converted(pen, type_of(pen, expr), &scaled)
}
