//! A sum of reals by `fma`, with a product among its terms or else with a factor of 1.
//!
//! The oracle has proved that neither the product nor the sum is rounded, fused or not.

use super::reals::{call, constant, is_float_or_double, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{BinaryOp, Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.fma",
    "operators instead of `fma`",
    IN_C,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(BinaryOp::Add, ..)) && is_float_or_double(program.type_of(expr))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Binary(_, left, right) = expr else { unreachable!("the form applies to it") };
    let ty = type_of(pen, expr);
    let [first, second, term] = match (&**left, &**right) {
        (Expr::Binary(BinaryOp::Mul, first, second), term)
        | (term, Expr::Binary(BinaryOp::Mul, first, second)) => {
            [first, second, term].map(|part| pen.expression(part))
        }
        _ => [pen.expression(left), constant(pen, ty, "1.0"), pen.expression(right)],
    };
    call(pen, ["", "fma"], ty, &[&first, &second, &term])
}
