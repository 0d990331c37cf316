//! The type that a template takes as its parameter.

use crate::{
    form::{pen::Pen, procedure_text::ProcedureText, recipe::PlainProcedure},
    ir::{Program, Scalar, Scope},
};

pub(super) const HEAD: &str = "template <typename T>";

/// The type of the first variable of intrinsic type whose scope is `wanted`.
pub(super) fn first_type(program: &Program, wanted: impl Fn(Scope) -> bool) -> Option<Scalar> {
    program.vars.values().filter(|var| wanted(var.scope)).find_map(|var| var.ty.base().scalar())
}

/// A procedure with `T` wherever it has `ty`.
pub(super) fn generic(pen: &dyn Pen, ty: Scalar, plain: PlainProcedure<'_>) -> ProcedureText {
    let mut text = None;
    pen.renaming(ty, "T", &mut || text = Some(plain()));
    text.expect("the pen has printed it")
}
