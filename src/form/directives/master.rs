//! `single` as `master` and a barrier. The primary thread is one that might have run it, and both have the same rules of nesting.
//!
//! `master` is deprecated, and still in OpenMP 5.2 (10.5).

use crate::{
    base::text::{Line, enclose, lines},
    form::{
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
        wrapping::as_one,
    },
    ir::{Clause, Flag, Leaf, Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.master",
    "`single` instead of `master`",
    IN_OPENMP,
    Writing::Statement { applies, write: |pen, stmt| by_primary_thread(pen, "master", stmt) },
);

pub(super) fn applies(place: &StatementPlace<'_>) -> bool {
    place.directive().is_some_and(|directive| {
        directive.leaves == [Leaf::Single]
            && directive.clauses.iter().all(|clause| *clause == Clause::Flag(Flag::Nowait))
    })
}

/// A `single` construct as the construct `name`.
pub(super) fn by_primary_thread(pen: &dyn Pen, name: &str, stmt: &Stmt) -> Vec<Line> {
    let StmtKind::Construct { directive, body } = &stmt.kind else { return pen.plainly(stmt) };
    let block = if pen.is_fortran() {
        // A construct that starts with a `block` would end with it.
        [lines(["continue"]), pen.statements(body), lines([pen.directive_line(&format!("end {name}"))])]
            .concat()
    } else {
        enclose("{", pen.statements(body), "}")
    };
    let barrier = (!directive.has_flag(Flag::Nowait)).then(|| pen.directive_line("barrier"));
    as_one(pen, [lines([pen.directive_line(name)]), block, lines(barrier)].concat())
}
