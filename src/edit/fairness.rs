//! Whether a change that cures a failure proves anything.

use super::{
    apply::Edit,
    change::{EditKind, Restatement, Rewrite},
    clauses::same_kind,
    exposure::with_all_printed,
    query,
};
use crate::ir::{Program, Scope, Stmt};
use crate::oracle::{self, Checked};

/// What a reproducer does under its directives, which a control must do too.
pub(crate) struct Workload {
    uses_device: bool,
    accesses: usize,
    has_effect: bool,
}

impl Workload {
    pub(crate) fn of(reproducer: &Checked) -> Self {
        Self {
            uses_device: reproducer.device_regions() > 0,
            accesses: accesses(reproducer.program()),
            has_effect: has_effect(reproducer),
        }
    }

    /// Whether `control` still runs where this does, touches as much, and leaves an optimiser no more to remove.
    pub(crate) fn is_kept_by(&self, control: &Checked) -> bool {
        (control.device_regions() > 0 || !self.uses_device)
            && accesses(control.program()) >= self.accesses
            && (!self.has_effect
                || has_effect(control)
                || (!self.uses_device && work(control.program()).is_empty()))
    }
}

/// The statements that directives govern, other than directives.
fn work(program: &Program) -> Vec<&Stmt> {
    let constructs = program.statements().into_iter().filter(|stmt| stmt.directive().is_some());
    let routines = program.procedures.values().filter(|procedure| procedure.device.is_some());
    let bodies = constructs.flat_map(Stmt::blocks).chain(routines.map(|routine| &routine.body));
    let mut work: Vec<_> =
        bodies.flat_map(|body| query::nested(body)).chain(program.host_regions()).collect();
    work.sort_by_key(|stmt| stmt.id);
    work.dedup_by_key(|stmt| stmt.id);
    work.retain(|stmt| stmt.directive().is_none());
    work
}

/// How often statements name data. What only sets data up may go with a change of its storage.
fn accesses(program: &Program) -> usize {
    let is_data = |var| program.vars.get(&var).is_some_and(|var| var.scope != Scope::Counter);
    let named = |stmt: &Stmt| {
        query::below(stmt.parts())
            .into_iter()
            .filter_map(|part| part.path())
            .filter(|path| is_data(path.var))
            .count()
    };
    let computes = |stmt: &&Stmt| {
        stmt.directive().is_none() && !query::manages_storage(stmt) && query::callee(stmt).is_none()
    };
    program.statements().into_iter().filter(computes).map(named).sum()
}

/// Whether the work changes data that the program could print.
fn has_effect(checked: &Checked) -> bool {
    let shown = with_all_printed(checked);
    let stores = work(shown.program()).into_iter().filter(|stmt| stmt.written().next().is_some());
    let Some(idle) = Edit(Rewrite::Remove(stores.map(|stmt| stmt.id).collect())).apply(shown.program())
    else {
        return false;
    };
    oracle::check(idle).ok().is_none_or(|idle| idle.expected() != shown.expected())
}

impl Edit {
    /// Whether it changes a value that `program` stores. A wrong answer may then be right by chance.
    pub(crate) fn changes_a_value(&self, program: &Program) -> bool {
        let stores = |node| query::find(program, node).is_some_and(|stmt| stmt.written().next().is_some());
        match self.0 {
            Rewrite::ReplaceExpr { node, .. } => stores(node),
            Rewrite::Restate(
                Some(node),
                Restatement::Assignment | Restatement::ConstantFill | Restatement::SmallFill,
            ) => stores(node),
            Rewrite::Restate(_, Restatement::SmallValues | Restatement::WholeNumbers) => true,
            _ => false,
        }
    }

    /// Whether its repairs took nothing else with them: a construct that goes may take its clauses along.
    pub(crate) fn changes_one_thing(&self, before: &Program, after: &Program) -> bool {
        let is_of_construct =
            matches!(self.operation(), EditKind::Leaves | EditKind::Unwrap | EditKind::Merge);
        let [old, new] = [before, after]
            .map(|program| Vec::from_iter(program.statements().into_iter().flat_map(query::clauses)));
        let lost_kinds = old.iter().filter(|clause| !new.iter().any(|kept| same_kind(kept, clause))).count();
        let lost = lost_kinds.max(old.len().saturating_sub(new.len()));
        lost + usize::from(is_of_construct) <= 1
    }
}
