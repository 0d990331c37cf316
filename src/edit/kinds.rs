//! What edits know of each kind of statement, besides its slots.

use super::change::Restatement;
use super::{query, values};
use crate::ir::{Atomic, Clause, Combiner, Digest, Expr, Loop, LoopForm, Path, Program, Stmt, StmtKind};

/// What `stmt` is called, what it costs without its clauses and blocks (in about tenths of a line),
/// and the plainer forms to try for it.
pub(super) fn profile(program: &Program, stmt: &Stmt) -> (&'static str, usize, &'static [Restatement]) {
    let unusual = |combiner: &Combiner| usize::from(*combiner != Combiner::Add);
    // C writes a loop for what Fortran says of a whole array in one line.
    let loops = |path| if query::is_fortran(program) { 0 } else { 5 * values::rank(program, path) };
    match &stmt.kind {
        StmtKind::Assign { .. } => ("assignment", 10, &[]),
        StmtKind::Accumulate { combiner, .. } => {
            ("assignment", 11 + unusual(combiner), &[Restatement::Assignment])
        }
        StmtKind::Fill { target, period, .. } => {
            let cost = 11 + loops(target) + 5 * usize::from(*period > 1);
            (
                "assignment",
                cost,
                &[Restatement::Assignment, Restatement::ConstantFill, Restatement::SmallFill],
            )
        }
        StmtKind::Where { .. } => ("where", 13, &[Restatement::Assignment]),
        StmtKind::If { otherwise, .. } => ("if", 20 + 10 * usize::from(!otherwise.is_empty()), &[]),
        StmtKind::Loop(inner) => {
            let odd = usize::from(inner.step != 1) + usize::from(inner.form != LoopForm::Plain);
            let cost = 20 + odd + shortness(program, inner);
            ("plain loop", cost, &[Restatement::PlainLoop, Restatement::UnitStep, Restatement::FromOrigin])
        }
        StmtKind::Construct { directive, .. } => {
            let lines = if directive.takes_loop() || query::stands_alone(stmt) { 10 } else { 20 };
            let cost = lines + 3 * directive.leaves.len() + 2 * usize::from(directive.as_routine);
            ("construct", cost, &[Restatement::JoinedLists, Restatement::Directive])
        }
        StmtKind::Atomic { operation, hints } => {
            let cost = match operation {
                Atomic::Read { .. } | Atomic::Write { .. } => 20,
                Atomic::Update { combiner, .. } => 21 + unusual(combiner),
                Atomic::Capture { combiner, .. } => 40 + unusual(combiner),
                Atomic::Swap { .. } | Atomic::CompareSwap { .. } => 40,
            };
            ("atomic", cost + 4 * hints.len(), &[Restatement::NotAtomic, Restatement::SimpleAtomic])
        }
        StmtKind::Call { .. } => ("call", 10, &[]),
        StmtKind::Scope { .. } => ("block", 20, &[]),
        StmtKind::Associate { .. } => ("associate", 20, &[]),
        StmtKind::Allocate { bounds, .. } => {
            ("allocation", 10 + bounds.iter().filter(|b| b.lower != values::origin(program)).count(), &[])
        }
        StmtKind::Deallocate { .. } => ("deallocation", 10, &[]),
        StmtKind::Point { .. } => ("pointer assignment", 20, &[]),
        StmtKind::Memory(_) => ("memory routine", 20, &[]),
        StmtKind::Observe { path, digest } => {
            let is_checksum = values::rank(program, path) > 0 && *digest != Digest::Sum;
            let cost = 10
                + 3 * loops(path)
                + 30 * usize::from(is_checksum)
                + 10 * usize::from(*digest == Digest::Bits);
            ("output", cost, &[Restatement::Sum, Restatement::WholeChecksum])
        }
        StmtKind::ObservePresence { .. } | StmtKind::ObserveQueue => ("output", 13, &[]),
    }
}

/// A loop of no or one iteration is legal whatever its body does, and so misleads a reader.
fn shortness(program: &Program, inner: &Loop) -> usize {
    let value = |bound| program.constant(bound);
    let distance =
        value(&inner.last).zip(value(&inner.first)).map(|(last, first)| last.saturating_sub(first));
    match distance.map(|distance| distance.saturating_mul(inner.step.signum())) {
        Some(..0) => 2,
        Some(distance) if distance < inner.step.abs() => 1,
        _ => 0,
    }
}

/// A masked assignment as its mask and a plain assignment.
pub(super) fn unmasked(kind: &StmtKind) -> Option<(&Expr, StmtKind)> {
    let StmtKind::Where { mask, target, value } = kind else { return None };
    Some((mask, StmtKind::Assign { target: target.clone(), value: value.clone() }))
}

/// Calls `visit` on each combiner of an update or reduction, with the data that it combines into.
pub(super) fn each_combiner(stmt: &mut Stmt, mut visit: impl FnMut(&mut Combiner, &Path)) {
    if let StmtKind::Accumulate { target: x, combiner, .. }
    | StmtKind::Atomic {
        operation: Atomic::Update { x, combiner, .. } | Atomic::Capture { x, combiner, .. },
        ..
    } = &mut stmt.kind
    {
        visit(combiner, x);
    } else if let StmtKind::Construct { directive, .. } = &mut stmt.kind {
        for clause in &mut directive.clauses {
            let Clause::Reduction { combiner, items, .. } = clause else { continue };
            items.iter().for_each(|item| visit(combiner, item));
        }
    }
}
