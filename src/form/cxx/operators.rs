//! Sums, differences and products through the overloaded operators of a class template.
//!
//! Each computes what the built-in one does. The oracle has checked that the result fits its type, so converting it back changes nothing.

use super::{
    device::{ROUTINE, declare_helpers},
    language,
};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{BinaryOp, Expr, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.operators",
    "built-in operators instead of overloaded ones",
    IN_C,
    Writing::Operation { applies, write },
)
.needing(&language::FORM);

const NUMBER: &[&str] = &[
    "template <typename T> struct Number { T value; };",
    ROUTINE,
    "template <typename T> Number<T> operator+(Number<T> a, const Number<T> &b) { return {T(a.value + b.value)}; }",
    ROUTINE,
    "template <typename T> Number<T> operator-(Number<T> a, const Number<T> &b) { return {T(a.value - b.value)}; }",
    ROUTINE,
    "template <typename T> Number<T> operator*(Number<T> a, const Number<T> &b) { return {T(a.value * b.value)}; }",
    ROUTINE,
    "template <typename T> Number<T> Wrap(T value) { return {value}; }",
];

fn symbol(op: BinaryOp) -> Option<char> {
    [(BinaryOp::Add, '+'), (BinaryOp::Sub, '-'), (BinaryOp::Mul, '*')]
        .into_iter()
        .find(|(own, _)| *own == op)
        .map(|(_, symbol)| symbol)
}

fn applies(program: &Program, expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(op, ..) if symbol(*op).is_some()) && program.type_of(expr).is_some()
}

fn write(pen: &dyn Pen, expr: &Expr) -> String {
    let (Expr::Binary(op, left, right), Some(ty)) = (expr, pen.program().type_of(expr)) else {
        unreachable!("the form applies to it")
    };
    declare_helpers(pen, NUMBER);
    let [left, right] =
        [left, right].map(|operand| format!("Wrap<{}>({})", pen.scalar_name(ty), pen.expression(operand)));
    format!("({left} {} {right}).value", symbol(*op).unwrap_or_default())
}
