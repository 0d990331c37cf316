//! Small whole numbers as the static members of a class template, read by a `constexpr` function.
//!
//! Only the member's value is used, so it needs no storage on the device.

use super::{
    device::{ROUTINE, declare_helpers},
    language,
};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{Expr, Program, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.constexpr",
    "literals instead of `constexpr` members",
    IN_C,
    Writing::Operation { applies, write },
)
.needing(&language::FORM);

const CONSTANT: &[&str] = &[
    "template <int N> struct Integer { static constexpr int value = N; };",
    ROUTINE,
    "template <int N> constexpr int Constant() { return Integer<N>::value; }",
];

fn applies(_: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Literal(Scalar::I32, value) if Scalar::I32.holds(*value))
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let Expr::Literal(_, value) = expr else { unreachable!("the form applies to it") };
    declare_helpers(pen, CONSTANT);
    format!("Constant<{value}>()")
}
