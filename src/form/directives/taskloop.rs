//! `parallel for` as `parallel master taskloop` (OpenMP 5.2, 12.6).
//!
//! The iterations are independent and none knows its thread, so tasks may take any share of them. Each task has private copies
//! where each thread had, what the team shares the tasks share, and the construct's `taskgroup` ends before the team does.

use crate::{
    base::text::Line,
    form::{
        directive_text::reworded,
        pen::Pen,
        place::StatementPlace,
        queries::may_run_constructs,
        recipe::{FormRecipe, IN_OPENMP, Writing},
    },
    ir::{Clause, Flag, Leaf, ListKind, Setting, Stmt},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.omp.taskloop",
    "a worksharing loop instead of `taskloop`",
    IN_OPENMP,
    Writing::Statement { applies, write },
)
.with_spellings(GRAINS.len() as u8);

const GRAINS: [&str; 3] = ["", " grainsize(2)", " num_tasks(3)"];

pub(super) fn applies(place: &StatementPlace<'_>) -> bool {
    use ListKind::{Firstprivate, Lastprivate, Private, Shared};
    let suits_tasks = |clause: &Clause| {
        matches!(
            clause,
            Clause::List { kind: Private | Firstprivate | Lastprivate | Shared, .. }
                | Clause::Reduction { .. }
                | Clause::Collapse(_)
                | Clause::Setting(Setting::NumThreads, _)
                | Clause::Flag(Flag::DefaultShared)
        )
    };
    place.directive().is_some_and(|directive| {
        matches!(directive.leaves[..], [Leaf::Parallel, Leaf::For] | [Leaf::Parallel, Leaf::For, Leaf::Simd])
            && directive.clauses.iter().all(suits_tasks)
    }) && place.admits_tasks()
        // A construct there might bind to the loop.
        && !place.stmt.blocks().any(|body| may_run_constructs(body))
}

/// The words of the directive `parallel for` that follow those two.
pub(super) fn after_name(words: &str) -> &str {
    words["parallel ".len()..].trim_start_matches(char::is_alphabetic)
}

fn write(pen: &dyn Pen, stmt: &Stmt) -> Vec<Line> {
    // A nest that is not rectangular takes neither clause.
    let is_nest = stmt.directive().is_some_and(|directive| directive.loop_depth() > 1);
    let grain = if is_nest { "" } else { GRAINS[pen.spelling()] };
    reworded(pen, stmt, |words| format!("parallel master taskloop{}{grain}", after_name(words)))
}
