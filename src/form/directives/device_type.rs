//! A device routine declared with `device_type(any)`, which is the default (OpenMP 5.2, 13.1).

use crate::{
    base::text::lines,
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::is_declared_once,
        recipe::{FormRecipe, IN_OPENMP, PlainProcedure, Writing},
    },
    ir::{ProcId, Program, Version},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.device_type",
    "`declare target` without `device_type`",
    IN_OPENMP,
    Writing::Procedure { applies, write, callee: None },
);

fn applies(program: &Program, id: ProcId) -> bool {
    program.procedures[&id].device.is_some() && is_declared_once(program, id)
}

fn write(pen: &dyn Pen, _: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let clause = if pen.program().version < Version::new(5, 2) { "to" } else { "enter" };
    let directive = pen.directive_line(&format!("declare target {clause}({}) device_type(any)", text.name));
    if pen.is_fortran() {
        return ProcedureText { device_directive: Some(directive), ..text }.definition().into();
    }
    [ProcedureText { device_directive: None, ..text }.definition(), lines([directive])].concat().into()
}
