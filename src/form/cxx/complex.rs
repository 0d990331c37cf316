//! A sum of two reals as the real part of a product of `std::complex` numbers: `(x + yi)(1 - i)`.
//!
//! Its terms are `x` and `y`, each times one, so it is as exact as the sum. The imaginary part is no larger, and is dropped.

use super::language;
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{BinaryOp, Expr, Program, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.complex",
    "a plain sum instead of `std::complex`",
    IN_OPENMP_C,
    Writing::Operation { applies, write },
)
.needing(&language::FORM);

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(BinaryOp::Add, ..))
        && matches!(program.type_of(expr), Some(Scalar::F32 | Scalar::F64))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let (Expr::Binary(_, left, right), Some(ty)) = (expr, pen.program().type_of(expr)) else {
        unreachable!("the form applies to it")
    };
    pen.include("complex");
    let class = format!("std::complex<{}>", pen.scalar_name(ty));
    format!("({class}({}, {}) * {class}(1, -1)).real()", pen.expression(left), pen.expression(right))
}
