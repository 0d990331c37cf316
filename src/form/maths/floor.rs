//! A conversion of a real to an integer, by the ceiling of a negative one and the floor of any other.
//!
//! Both are whole and exact. Fortran may evaluate both, and gets them in 64 bits: a real near that limit is whole already.

use super::reals::{call, converted, is_float_or_double, type_of};
use crate::{
    form::{
        pen::Pen,
        recipe::{EVERY_DIALECT, FormRecipe, Writing},
    },
    ir::{Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.maths.floor",
    "a conversion without floor and ceiling",
    EVERY_DIALECT,
    Writing::Operation { applies, write },
);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Convert(ty, value) if ty.is_integer() && is_float_or_double(program.type_of(value)))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Convert(ty, value) = expr else { unreachable!("the form applies to it") };
    let (real, value) = (type_of(pen, value), pen.operand(value));
    let chosen = if pen.is_fortran() {
        format!("merge(ceiling({value}, 8), floor({value}, 8), {value} < 0)")
    } else {
        let [up, down] = ["ceil", "floor"].map(|name| call(pen, [name; 2], real, &[&value]));
        format!("({value} < 0 ? {up} : {down})")
    };
    converted(pen, *ty, &chosen)
}
