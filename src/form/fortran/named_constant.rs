//! A small remainder, looked up in a named constant array.
//!
//! A named constant is no variable, so it needs no clause and no `declare` directive. The table holds every value that can come.

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_FORTRAN, Writing},
    },
    ir::{BinaryOp, Expr, Part, Program, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.named-constant",
    "no table of named constants",
    IN_FORTRAN,
    Writing::Operation { applies, write },
);

const LARGEST_DIVISOR: i64 = 64;

/// The dividend and divisor of a small scalar remainder. An array would be a vector subscript, which has one dimension only.
fn remainder<'e>(program: &Program, expr: &'e Expr) -> Option<(&'e Expr, i64)> {
    let Expr::Binary(BinaryOp::Rem, dividend, divisor) = expr else { return None };
    let divisor = program.constant(divisor).filter(|divisor| (1..=LARGEST_DIVISOR).contains(divisor))?;
    let mut has_array = false;
    Part::Expr(dividend).walk(&mut |part| match part {
        Part::Path(path) => has_array |= program.data_of(path).is_none_or(|(_, rank)| rank > 0),
        Part::Expr(Expr::ArrayLiteral(_)) => has_array = true,
        _ => {}
    });
    (!has_array && program.type_of(dividend) == Some(Scalar::I32)).then_some((dividend, divisor))
}

fn applies(program: &Program, expr: &Expr) -> bool {
    remainder(program, expr).is_some()
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Some((dividend, divisor)) = remainder(pen.program(), expr) else {
        unreachable!("the form applies to it")
    };
    let (table, most) = (pen.fresh_name(&format!("below{divisor}")), divisor - 1);
    let values = Vec::from_iter((-most..=most).map(|value| value.to_string())).join(", ");
    pen.declare(&[&format!("integer, parameter :: {table}({}:{most}) = [{values}]", -most)]);
    format!("{table}(mod({}, {divisor}))", pen.expression(dividend))
}
