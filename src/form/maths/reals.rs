//! How the mathematical forms name functions and convert their arguments.

use crate::{
    form::pen::Pen,
    ir::{Expr, Program, Scalar},
};

/// Whether the libraries have functions of this type.
pub(super) fn is_float_or_double(ty: Option<Scalar>) -> bool {
    matches!(ty, Some(Scalar::F32 | Scalar::F64))
}

/// For an integer of at most 32 bits, the narrower real type that holds all its values with at least 8 bits to spare.
pub(super) fn roomy_real(program: &Program, integer: &Expr) -> Option<Scalar> {
    match program.type_of(integer)? {
        Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 => Some(Scalar::F32),
        Scalar::I32 | Scalar::U32 => Some(Scalar::F64),
        _ => None,
    }
}

/// The type of an expression that a form applies to.
pub(super) fn type_of(pen: &dyn Pen, expr: &Expr) -> Scalar {
    pen.program().type_of(expr).expect("the form applies to it")
}

/// A call of Fortran's generic function, or of C's for the real type `ty`.
pub(super) fn call(pen: &dyn Pen, [fortran, c]: [&str; 2], ty: Scalar, arguments: &[&str]) -> String {
    if pen.is_fortran() {
        return format!("{fortran}({})", arguments.join(", "));
    }
    pen.include("math.h");
    format!("{c}{}({})", if ty == Scalar::F32 { "f" } else { "" }, arguments.join(", "))
}

/// `operand`, which needs no parentheses, as an integer or real of type `ty`.
pub(super) fn converted(pen: &dyn Pen, ty: Scalar, operand: &str) -> String {
    if !pen.is_fortran() {
        return format!("(({}){operand})", pen.scalar_name(ty));
    }
    let kind = match ty {
        Scalar::I8 => 1,
        Scalar::I16 => 2,
        Scalar::I64 | Scalar::F64 => 8,
        _ => 4,
    };
    format!("{}({operand}, {kind})", if ty.is_real() { "real" } else { "int" })
}

/// The real constant with these digits.
pub(super) fn constant(pen: &dyn Pen, ty: Scalar, digits: &str) -> String {
    match (pen.is_fortran(), ty) {
        (true, Scalar::F64) => format!("{digits}d0"),
        (false, Scalar::F32) => format!("{digits}f"),
        _ => digits.to_owned(),
    }
}
