//! A procedure as the variant of one that does nothing (OpenMP 5.2, 7.5).
//!
//! The selector is a constant condition, so every call on every device is replaced.

use crate::{
    base::text::lines,
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::is_declared_once,
        recipe::{FormRecipe, IN_OPENMP, PlainProcedure, Writing},
    },
    ir::ProcId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.declare-variant",
    "called directly instead of as a variant",
    IN_OPENMP,
    Writing::Procedure { applies: is_declared_once, write, callee: None },
);

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let name = pen.fresh_name(&format!("{}_variant", text.name));
    let holds = pen.truth(true);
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
