//! An atomic construct with `hint`, which does not affect its semantics (OpenMP 5.2, 15.1.2).

use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.atomic-hint",
    "no `hint`",
    IN_OPENMP,
    Writing::Statement { applies: |place| matches!(place.stmt.kind, StmtKind::Atomic { .. }), write },
)
.with_spellings(HINTS.len() as u8);

const HINTS: [&str; 5] = ["none", "uncontended", "contended", "nonspeculative", "speculative"];

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    pen.use_library();
    reworded(pen, stmt, |words| format!("{words} hint(omp_sync_hint_{})", HINTS[pen.spelling()]))
}
