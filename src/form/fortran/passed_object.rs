//! A procedure of the host that is called as a binding, and gets the object as a `class` dummy.
//!
//! No construct names that dummy, so none maps or copies a polymorphic item, and no device needs a table of bindings.

use super::binding::{bound_type, callee, object_with};
use crate::{
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::is_in_module,
        recipe::{FormRecipe, IN_FORTRAN, PlainProcedure, Writing},
    },
    ir::{ProcId, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.passed-object",
    "a plain call instead of one with a passed object",
    IN_FORTRAN,
    Writing::Procedure { applies, write, callee: Some(callee) },
);

pub(super) fn applies(program: &Program, id: ProcId) -> bool {
    is_in_module(program, id) && program.procedures[&id].device.is_none()
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    with_object(pen, id, plain())
}

/// The name of the passed-object dummy.
pub(super) fn dummy(pen: &dyn Pen) -> String {
    pen.fresh_name("this")
}

/// The procedure `text` as a binding that gets its object.
pub(super) fn with_object(pen: &dyn Pen, id: ProcId, mut text: ProcedureText) -> ProcedureParts {
    text.parameters.insert(0, dummy(pen));
    text.specification.push(format!("class({}), intent(in) :: {}", bound_type(pen, id), dummy(pen)).into());
    ProcedureParts { in_module: object_with(pen, id, "procedure"), ..text.definition().into() }
}
