//! An assignment in a `taskgroup`, which has no task to wait for (OpenMP 5.2, 15.4).
//!
//! Its end is a point at which a thread may run other tasks, so it stays out of `critical` and `ordered`.

use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::{inside, is_free_assignment},
    },
    ir::{Leaf, Stmt},
};

pub(super) const FORM: FormRecipe =
    FormRecipe::new("form.omp.taskgroup", "no `taskgroup`", IN_OPENMP, Writing::Statement { applies, write });

fn applies(place: &StatementPlace<'_>) -> bool {
    is_free_assignment(place)
        && !place.enclosing().any(|outer| outer.has(Leaf::Critical) || outer.has(Leaf::Ordered))
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    inside(pen, "taskgroup", "", stmt)
}
