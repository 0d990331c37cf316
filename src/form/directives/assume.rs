//! An assignment under an assumption that holds for it: it runs no construct and calls no routine of OpenMP (5.2, 8.3).

use super::wrapping::{inside, is_free_assignment};
use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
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

const CLAUSES: [&str; 4] = ["no_parallelism", "no_openmp_routines", "no_openmp", "absent(target, parallel)"];

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    inside(pen, "assume", CLAUSES[pen.spelling()], stmt)
}
