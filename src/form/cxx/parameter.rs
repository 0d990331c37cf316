//! The type that a template takes as its parameter.

use crate::{
    form::pen::Pen,
    ir::{Program, Scalar, Scope},
};

pub(super) const HEAD: &str = "template <typename T>";

/// The type of the first variable of intrinsic type whose scope is `wanted`.
pub(super) fn first_type(program: &Program, wanted: impl Fn(Scope) -> bool) -> Option<Scalar> {
    program.vars.values().filter(|var| wanted(var.scope)).find_map(|var| var.ty.base().scalar())
}

/// What `plain` prints, with `T` wherever it has `ty`.
pub(super) fn generic<Text>(pen: &dyn Pen, ty: Scalar, plain: &dyn Fn() -> Text) -> Text {
    let mut text = None;
    pen.renaming(ty, "T", &mut || text = Some(plain()));
    text.expect("the pen has printed it")
}
