//! A function as the call operator of an empty class.
//!
//! Each call has a temporary of its own. The body names no member, so no construct maps `this`.

use super::{device, language};
use crate::{
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::stays_in_its_file,
        recipe::{FormRecipe, IN_C, PlainProcedure, Writing},
    },
    ir::ProcId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.functor",
    "a function instead of a function object",
    IN_C,
    Writing::Procedure { applies: stays_in_its_file, write, callee: Some(callee) },
)
.needing(&language::FORM);

fn write(pen: &dyn Pen, _: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let class = text.name.clone();
    let operator =
        ProcedureText { prefix: String::new(), name: "operator()".into(), suffix: " const".into(), ..text };
    device::class_with(pen, &class, operator).into()
}

fn callee(pen: &dyn Pen, id: ProcId) -> String {
    format!("{}{{}}", pen.program().procedures[&id].name)
}
