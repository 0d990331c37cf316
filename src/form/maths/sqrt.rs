//! The magnitude of an integer, as the nearest integer to the root of its square.
//!
//! The root of a square is exact in IEEE arithmetic, which a device need not have. With 8 bits to spare, one that is wrong by
//! 100 units in the last place still rounds to the same integer.

use super::reals::{call, converted, roomy_real, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{Expr, Program, Scalar, UnaryOp},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.sqrt",
    "a magnitude without `sqrt`",
    EVERY_DIALECT,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Unary(UnaryOp::Abs, _)) && roomy_real(program, expr).is_some()
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Unary(_, value) = expr else { unreachable!("the form applies to it") };
    let real = roomy_real(pen.program(), expr).unwrap_or(Scalar::F64);
    let value = converted(pen, real, &pen.operand(value));
    let root = call(pen, ["sqrt"; 2], real, &[&format!("{value} * {value}")]);
    converted(pen, type_of(pen, expr), &call(pen, ["nint", "lround"], real, &[&root]))
}
