//! A procedure as the variant of one that does nothing (OpenMP 5.2, 7.5).
//!
//! The selector is a constant condition, so every call on every device is replaced.

use crate::{
    base::text::lines,
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::stays_in_its_file,
        recipe::{FormRecipe, IN_OPENMP, PlainProcedure, Writing},
    },
    ir::{Language, Placement, ProcId, Program},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.declare-variant",
    "called directly instead of as a variant",
    IN_OPENMP,
    Writing::Procedure { applies, write, callee: None },
);

/// Every caller must see the directive.
fn applies(program: &Program, id: ProcId) -> bool {
    match program.dialect.language() {
        Language::Fortran => program.procedures[&id].placement == Placement::Module,
        Language::C => stays_in_its_file(program, id),
    }
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let name = pen.fresh_name(&format!("{}_variant", text.name));
    let holds = if pen.is_fortran() { ".true." } else { "1" };
    let directive =
        lines([pen.directive_line(&format!("declare variant({name}) match(user={{condition({holds})}})"))]);
    let base = if pen.is_fortran() {
        let mut base = pen.interface_body(id);
        base.specification.extend(directive);
        base.definition()
    } else {
        let body = lines(pen.program().procedures[&id].result.map(|_| "return 0;"));
        [directive, ProcedureText { body, ..text.clone() }.definition()].concat()
    };
    [ProcedureText { name, ..text }.definition(), base].concat().into()
}
