//! A function as a lambda that captures nothing.
//!
//! A function returns the closure, so no variable is added for a construct to share or map. The closure's operator is
//! declared for the device by being called there (OpenMP 5.2, 7.8), a rule that OpenACC has only from 3.3.

use super::{device, language};
use crate::{
    base::text::{enclose, list},
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
        queries::stays_in_its_file,
        recipe::{FormRecipe, IN_C, PlainProcedure, Writing},
    },
    ir::{Model, ProcId, Program, Scope},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.lambda",
    "a function instead of a lambda",
    IN_C,
    Writing::Procedure { applies, write, callee: Some(callee) },
)
.needing(&language::FORM);

fn applies(program: &Program, id: ProcId) -> bool {
    // OpenACC says where `declare` may stand in a function, and nothing of a lambda.
    let is_own = |scope| matches!(scope, Scope::Dummy(owner, _) | Scope::Local(owner) if owner == id);
    stays_in_its_file(program, id)
        && (program.procedures[&id].device.is_none() || program.dialect.model() == Model::OpenMp)
        && program.vars.values().all(|var| var.declared.is_none() || !is_own(var.scope))
}

fn write(pen: &dyn Pen, _: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let lambda =
        enclose(format!("return []({}) -> {} {{", list(text.parameters), text.kind), text.body, "};");
    let maker = enclose(format!("static auto {}() {{", text.name), lambda, "}");
    device::enclosed(pen, text.device_directive.is_some(), maker).into()
}

fn callee(pen: &dyn Pen, id: ProcId) -> String {
    format!("{}()", pen.program().procedures[&id].name)
}
