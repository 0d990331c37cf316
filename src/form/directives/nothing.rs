//! An assignment after `nothing`, which has no effect (OpenMP 5.2, 8.4).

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
    "form.omp.nothing",
    "no `nothing`",
    IN_OPENMP,
    Writing::Statement { applies: is_free_assignment, write },
);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    as_one(pen, under(pen, "nothing", stmt))
}
