//! A conversion of a real to an integer, after `trunc` or `aint`. Both drop the fraction, and the whole part is always representable.

use super::reals::{call, converted, is_float_or_double, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.trunc",
    "a conversion without truncating first",
    EVERY_DIALECT,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Convert(ty, value) if ty.is_integer() && is_float_or_double(program.type_of(value)))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Convert(ty, value) = expr else { unreachable!("the form applies to it") };
    converted(pen, *ty, &call(pen, ["aint", "trunc"], type_of(pen, value), &[&pen.expression(value)]))
}
