//! An assignment after `flush`. It can only order accesses, and the program has no race (OpenMP 5.2, 15.8.5).

use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::{as_one, is_free_assignment, under},
    },
    ir::Stmt,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.flush",
    "no `flush`",
    IN_OPENMP,
    Writing::Statement { applies: is_free_assignment, write },
);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    as_one(pen, under(pen, "flush", stmt))
}
