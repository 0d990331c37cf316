//! Private copies on `target` from an allocator that `requires dynamic_allocators` makes available there (OpenMP 5.2, 8.2.1).
//!
//! The requirement binds only its own file, and only lifts restrictions, so other cases may share that.

use super::allocators::{allocate_clause, applies};
use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::Clause,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.dynamic_allocators",
    "no `allocate` clause and no `requires`",
    IN_OPENMP_C,
    Writing::Clause { applies, write },
);

fn write(pen: &dyn Pen, _: &Clause, plain: &str) -> String {
    pen.declare(&[&pen.directive_line("requires dynamic_allocators")]);
    format!("{plain} {}", allocate_clause(pen, plain))
}
