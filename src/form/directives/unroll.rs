//! A sequential loop under `unroll`, which keeps its iterations and their order (OpenMP 5.2, 9.2).

use crate::{
    base::text::Line,
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::{is_free_loop, under},
    },
    ir::Stmt,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.unroll",
    "no `unroll`",
    IN_OPENMP,
    Writing::Statement { applies: is_free_loop, write },
)
.with_spellings(SPELLINGS.len() as u8);

const SPELLINGS: [&str; 4] = ["unroll partial(2)", "unroll partial(3)", "unroll partial", "unroll"];

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    under(pen, SPELLINGS[pen.spelling()], stmt)
}
