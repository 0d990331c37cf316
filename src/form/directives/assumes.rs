//! A procedure under the assumption that it meets no `cancel`, which no program has (OpenMP 5.2, 8.3.2 and 8.3.4).
//!
//! That holds for all code, so it does not matter how far a compiler takes the assumption to reach.

use crate::{
    base::text::lines,
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
        queries::is_declared_once,
        recipe::{FormRecipe, IN_OPENMP, PlainProcedure, Writing},
    },
    ir::ProcId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.assumes",
    "no `assumes`",
    IN_OPENMP,
    Writing::Procedure { applies: is_declared_once, write, callee: None },
);

const ASSUMES: &str = "assumes absent(cancel)";

fn write(pen: &dyn Pen, _: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let (mut text, line) = (plain(), |words: &str| lines([pen.directive_line(words)]));
    if pen.is_fortran() {
        text.specification.extend(line(ASSUMES));
        return text.definition().into();
    }
    [line(&format!("begin {ASSUMES}")), text.definition(), line("end assumes")].concat().into()
}
