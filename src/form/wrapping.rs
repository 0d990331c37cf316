//! What the forms share that put a directive on a plain statement.

use super::{pen::Pen, place::StatementPlace};
use crate::{
    base::text::{Line, enclose, lines},
    ir::{LoopForm, Scalar, Stmt, StmtKind},
};

/// Whether it is an assignment beside which any directive may stand.
pub(super) fn is_free_assignment(place: &StatementPlace<'_>) -> bool {
    matches!(place.stmt.kind, StmtKind::Assign { .. } | StmtKind::Accumulate { .. })
        && place.admits_any_directive()
}

/// Whether it is a loop in canonical form that no directive controls, and before which any may stand. It holds none.
pub(super) fn is_free_loop(place: &StatementPlace<'_>) -> bool {
    let StmtKind::Loop(own) = &place.stmt.kind else { return false };
    let mut has_directive = false;
    place.stmt.walk(&mut |inner| has_directive |= inner.directive().is_some());
    own.form != LoopForm::Concurrent
        && place.program.type_of(&own.first) == Some(Scalar::I32)
        && !has_directive
        && !place.is_controlled()
        && place.admits_any_directive()
}

/// `stmt` after the directive `words`.
pub(super) fn under(pen: &dyn Pen, words: &str, stmt: &Stmt) -> Vec<Line> {
    [lines([pen.directive_line(words)]), pen.plainly(stmt)].concat()
}

/// `stmt` as the block of the construct `name`.
pub(super) fn inside(pen: &dyn Pen, name: &str, clauses: &str, stmt: &Stmt) -> Vec<Line> {
    let end = pen.is_fortran().then(|| pen.directive_line(&format!("end {name}")));
    [under(pen, format!("{name} {clauses}").trim_end(), stmt), lines(end)].concat()
}

/// Several statements or directives as one statement.
pub(super) fn as_one(pen: &dyn Pen, text: Vec<Line>) -> Vec<Line> {
    if pen.is_fortran() { text } else { enclose("{", text, "}") }
}
