//! The reductions of `parallel for` as those of a `taskgroup`, in which the tasks of a `taskloop` take part (OpenMP 5.2, 5.5.9 and 5.5.10).
//!
//! The loop is one that may be a `taskloop`. The group combines every copy with the original, in an order that no program can tell.

use super::taskloop::{self, after_name};
use crate::{
    base::text::{Line, lines},
    form::{
        directive_text::DirectiveText,
        pen::Pen,
        place::StatementPlace,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Clause, Leaf, Stmt, StmtKind},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.task-reduction",
    "a worksharing loop instead of a reduction over tasks",
    IN_OPENMP,
    Writing::Statement { applies, write },
);

fn is_reduction(clause: &Clause) -> bool {
    matches!(clause, Clause::Reduction { .. })
}

fn applies(place: &StatementPlace<'_>) -> bool {
    taskloop::applies(place)
        && place.directive().is_some_and(|own| !own.has(Leaf::Simd) && own.clauses.iter().any(is_reduction))
}

/// The text of `stmt` with only the clauses that are `kept`.
fn with_only(pen: &dyn Pen, stmt: &Stmt, kept: impl Fn(&Clause) -> bool) -> DirectiveText {
    let mut copy = stmt.clone();
    if let StmtKind::Construct { directive, .. } = &mut copy.kind {
        directive.clauses.retain(kept);
    }
    DirectiveText::of(pen, &copy)
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    let is_of_team = |clause: &Clause| matches!(clause, Clause::Setting(..));
    let team = with_only(pen, stmt, is_of_team);
    let group = with_only(pen, stmt, is_reduction);
    let tasks = with_only(pen, stmt, |clause| !is_of_team(clause));
    let opening = [
        format!("parallel master{}", after_name(&team.words)),
        format!("taskgroup{}", after_name(&group.words).replace(" reduction(", " task_reduction(")),
        format!("taskloop nogroup{}", after_name(&tasks.words).replace(" reduction(", " in_reduction(")),
    ];
    let closing = ["end taskgroup", "end parallel master"].into_iter().filter(|_| pen.is_fortran());
    let line = |words: &str| pen.directive_line(words);
    [lines(opening.iter().map(|words| line(words))), tasks.rest, lines(closing.map(line))].concat()
}
