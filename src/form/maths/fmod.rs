//! An integer remainder by `fmod`, in a real type that holds both operands.
//!
//! C defines the result as `x - n*y` for a whole `n`, which is exact and has the dividend's sign. Fortran's `mod` of reals is left
//! out: its definition divides, and a quotient may be approximate.

use super::reals::{call, converted, roomy_real, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{BinaryOp, Expr, Program, Scalar},
};

pub(super) const FORM: FormRecipe =
    FormRecipe::new("form.maths.fmod", "`%` instead of `fmod`", IN_C, Writing::Operation { applies, write });

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(BinaryOp::Rem, ..)) && roomy_real(program, expr).is_some()
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Binary(_, left, right) = expr else { unreachable!("the form applies to it") };
    let real = roomy_real(pen.program(), expr).unwrap_or(Scalar::F64);
    let [left, right] = [left, right].map(|operand| converted(pen, real, &pen.operand(operand)));
    converted(pen, type_of(pen, expr), &call(pen, ["", "fmod"], real, &[&left, &right]))
}
