//! An assignment under a test that always holds: a thread's or a team's number is less than their count (OpenMP 5.2, 18.2.4 and 18.4.2).

use crate::{
    base::text::{Line, enclose},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::is_free_assignment,
    },
    ir::Stmt,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.numbers",
    "no test of the thread's or team's number",
    IN_OPENMP,
    Writing::Statement { applies: is_free_assignment, write },
)
.with_spellings(2);

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    pen.use_library();
    let unit = ["thread", "team"][pen.spelling()];
    let [open, close] = if pen.is_fortran() { ["then", "end if"] } else { ["{", "}"] };
    enclose(format!("if (omp_get_{unit}_num() < omp_get_num_{unit}s()) {open}"), pen.plainly(stmt), close)
}
