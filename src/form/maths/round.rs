//! A conversion of an integer to a real, by rounding it with a quarter added.
//!
//! The type that is used holds that sum exactly, and it is no tie. No program changes the rounding mode.

use super::reals::{call, constant, converted, is_float_or_double, roomy_real};
use crate::{
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.round",
    "a conversion without rounding",
    EVERY_DIALECT,
    Writing::Operation { applies, write },
)
.with_spellings(3);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Convert(ty, value) if is_float_or_double(Some(*ty)) && roomy_real(program, value).is_some())
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Convert(ty, value) = expr else { unreachable!("the form applies to it") };
    let real = roomy_real(pen.program(), value).unwrap_or(*ty);
    let sum = format!("{} + {}", converted(pen, real, &pen.operand(value)), constant(pen, real, "0.25"));
    converted(pen, *ty, &call(pen, ["anint", ["round", "rint", "nearbyint"][pen.spelling()]], real, &[&sum]))
}
