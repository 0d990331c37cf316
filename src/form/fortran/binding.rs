//! What the forms share that call a module procedure as the binding of a named constant.

use crate::{
    base::text::{Line, enclose, indent, lines},
    form::pen::Pen,
    ir::ProcId,
};

fn name_for(pen: &dyn Pen, id: ProcId, role: &str) -> String {
    pen.fresh_name(&format!("{}_{role}", pen.program().procedures[&id].name))
}

/// The name of the type to which a procedure is bound.
pub(super) fn bound_type(pen: &dyn Pen, id: ProcId) -> String {
    name_for(pen, id, "type")
}

/// The definitions of that type, whose `binding` is a statement's first words, and of the constant.
pub(super) fn object_with(pen: &dyn Pen, id: ProcId, binding: &str) -> Vec<Line> {
    let (ty, object) = (bound_type(pen, id), name_for(pen, id, "object"));
    [
        enclose(format!("type {ty}"), lines(["integer :: tag"]), "contains"),
        indent(lines([format!("{binding} :: apply => {}", pen.program().procedures[&id].name)])).collect(),
        lines(["end type".to_owned(), format!("type({ty}), parameter :: {object} = {ty}(0)")]),
    ]
    .concat()
}

/// What a call has in place of the procedure's name.
pub(super) fn callee(pen: &dyn Pen, id: ProcId) -> String {
    name_for(pen, id, "object") + "%apply"
}
