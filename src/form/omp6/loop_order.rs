//! What the forms share that change the order of a loop's iterations.

use super::removed::is_spelt_as_today;
use crate::{
    base::text::Line,
    form::{pen::Pen, place::StatementPlace},
    ir::{Clause, Directive, Flag, Leaf, ListKind, Setting, Stmt},
};

/// The directive of a loop whose iterations the oracle has let several threads run at once, and none of which is the last to a clause.
pub(super) fn unordered_loop<'p>(place: &'p StatementPlace<'_>) -> Option<&'p Directive> {
    let knows_order = |clause: &Clause| {
        matches!(
            clause,
            Clause::List { kind: ListKind::Lastprivate, .. }
                | Clause::Linear(..)
                | Clause::Flag(Flag::Ordered)
        )
    };
    // The oracle lets a league of one team run its iterations in order.
    let counts_teams = |own: &Directive| own.setting(Setting::NumTeams).is_some();
    place.directive().filter(|own| {
        let is_among_teams = own.has(Leaf::Distribute) && !place.enclosing().chain([*own]).any(counts_teams);
        (is_among_teams || (own.has(Leaf::Parallel) && own.has(Leaf::For)))
            // Whether a transformation counts as a construct inside these is open.
            && !own.has(Leaf::Simd)
            && !own.has_flag(Flag::OrderConcurrent)
            && place.admits_tasks()
            && is_spelt_as_today(place.program)
            && !own.clauses.iter().any(knows_order)
    })
}

/// A loop's construct, with the directive `words` between its own and the loop.
pub(super) fn transformed(pen: &dyn Pen, words: &str, stmt: &Stmt) -> Vec<Line> {
    let mut text = pen.plainly(stmt);
    text.insert(1, pen.directive_line(words).into());
    text
}
