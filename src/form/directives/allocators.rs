//! Private copies on `target` from the default allocator, which `uses_allocators` makes available there (OpenMP 5.2, 6.6 and 6.8).
//!
//! That changes where the copies are, and not who has one. With `default` or `defaultmap`, a library's allocator might need a clause.

use crate::{
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Clause, Directive, Flag, Leaf, ListKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.allocators",
    "no `allocate` clause",
    IN_OPENMP,
    Writing::Clause { applies, write },
);

const ALLOCATOR: &str = "omp_default_mem_alloc";

pub(super) fn applies(directive: &Directive, clause: &Clause) -> bool {
    let is_first_copy =
        |own: &&Clause| matches!(own, Clause::List { kind: ListKind::Private | ListKind::Firstprivate, .. });
    let sets_defaults = |own: &Clause| {
        matches!(own, Clause::Defaultmap(..) | Clause::Flag(Flag::DefaultNone | Flag::DefaultFirstprivate))
    };
    directive.leaves == [Leaf::Target]
        && directive.clauses.iter().find(is_first_copy).is_some_and(|first| std::ptr::eq(first, clause))
        && !directive.clauses.iter().any(sets_defaults)
}

fn write(pen: &dyn Pen, _: &Clause, plain: &str) -> String {
    format!("{plain} uses_allocators({ALLOCATOR}) {}", allocate_clause(pen, plain))
}

/// The `allocate` clause for the items of the clause `plain`.
pub(super) fn allocate_clause(pen: &dyn Pen, plain: &str) -> String {
    pen.use_library();
    let (_, items) = plain.split_once('(').unwrap_or_default();
    format!("allocate({ALLOCATOR}: {items}")
}
