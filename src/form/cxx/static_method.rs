//! A function as a static member of a class, which changes only its name.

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
    "form.cxx.static-method",
    "a function instead of a static member",
    IN_C,
    Writing::Procedure { applies: stays_in_its_file, write, callee: Some(callee) },
)
.needing(&language::FORM);

fn write(pen: &dyn Pen, _: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let class = text.name.clone();
    device::class_with(pen, &class, ProcedureText { prefix: "static ".into(), name: "Apply".into(), ..text })
        .into()
}

fn callee(pen: &dyn Pen, id: ProcId) -> String {
    format!("{}::Apply", pen.program().procedures[&id].name)
}
