//! A function as a template, of which the program has one instance.
//!
//! That instance is the function. Its directives are checked and built a second time, with types that were dependent.

use super::{device, language, parameter};
use crate::{
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
        queries::stays_in_its_file,
        recipe::{FormRecipe, IN_C, PlainProcedure, Writing},
    },
    ir::{ProcId, Program, Scalar, Scope},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.template",
    "a function instead of a template",
    IN_C,
    Writing::Procedure { applies, write, callee: Some(callee) },
)
.needing(&language::FORM);

fn applies(program: &Program, id: ProcId) -> bool {
    stays_in_its_file(program, id)
}

/// Its own data's type. Every loop and subscript has an `int`.
fn argument(program: &Program, id: ProcId) -> Scalar {
    let is_own = |scope| matches!(scope, Scope::Dummy(owner, _) | Scope::Local(owner) if owner == id);
    parameter::first_type(program, is_own).unwrap_or(Scalar::I32)
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = parameter::generic(pen, argument(pen.program(), id), plain);
    device::enclosed(pen, text.device_directive.is_some(), device::function(Some(parameter::HEAD), text))
        .into()
}

fn callee(pen: &dyn Pen, id: ProcId) -> String {
    format!("{}<{}>", pen.program().procedures[&id].name, pen.scalar_name(argument(pen.program(), id)))
}
