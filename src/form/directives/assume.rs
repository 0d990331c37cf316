//! An assignment under an assumption that holds for it: it runs no construct and calls no routine of OpenMP (5.2, 8.3).
//!
//! `contains` promises nothing: it only says what is likely.

use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::{inside, is_free_assignment},
    },
    ir::Stmt,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.assume",
    "no `assume`",
    IN_OPENMP,
    Writing::Statement { applies: is_free_assignment, write },
)
.with_spellings(CLAUSES.len() as u8);

const CLAUSES: [&str; 5] =
    ["no_parallelism", "no_openmp_routines", "no_openmp", "absent(target, parallel)", "contains(simd)"];

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    inside(pen, "assume", CLAUSES[pen.spelling()], stmt)
}
