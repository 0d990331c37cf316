//! A sequential loop under `tile`. The tiles of one loop, and the iterations of each, run in order (OpenMP 5.2, 9.1).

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
    "form.omp.loop-tiling",
    "no `tile`",
    IN_OPENMP,
    Writing::Statement { applies: is_free_loop, write },
)
.with_spellings(SIZES.len() as u8);

const SIZES: [u8; 3] = [2, 3, 32];

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    under(pen, &format!("tile sizes({})", SIZES[pen.spelling()]), stmt)
}
