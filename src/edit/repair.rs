//! Mends a program around a change.

use std::collections::{BTreeMap, BTreeSet};

use super::sweep::{Uses, sweep};
use super::{forms, query, walk};
use crate::ir::{Block, Clause, Directive, Flag, Leaf, ListKind, Modifier, ProcId, Program, Stmt, StmtKind};
use crate::resolve;

/// Mends `program`, which was made from `before`.
pub(super) fn repair(program: &mut Program, before: &Program) {
    let in_use = Uses::of(before);
    loop {
        let count = |p: &Program| (p.vars.len(), p.records.len(), p.procedures.len(), p.statements().len());
        let start = count(program);
        mend_clauses(program);
        mend_statements(program);
        sweep(program, before, &in_use);
        if count(program) == start {
            break;
        }
    }
    forms::reset_misfits(program);
}

/// Removes the constructs that contain nothing, and the calls that do nothing.
pub(super) fn prune_hollow(program: &mut Program) {
    fn is_hollow(stmt: &Stmt, idle: &[ProcId]) -> bool {
        match &stmt.kind {
            StmtKind::Call { procedure, .. } => idle.contains(procedure),
            _ if query::stands_alone(stmt) || stmt.blocks().next().is_none() => false,
            _ => stmt.blocks().all(Vec::is_empty),
        }
    }
    for _ in 0..=program.procedures.len() {
        let idle = program.procedures.iter().filter(|(_, procedure)| procedure.body.is_empty());
        let idle: Vec<_> = idle.map(|(id, _)| *id).collect();
        walk::retain(program, |stmt| !is_hollow(stmt, &idle));
    }
}

/// The clause that copies data both ways in the model of `leaf`'s directive.
pub(super) fn both_ways(leaf: Leaf) -> ListKind {
    if leaf == Leaf::Target { ListKind::MapTofrom } else { ListKind::Copy }
}

/// Whether one of `leaves` may have `clause`.
pub(super) fn takes(leaves: &[Leaf], clause: &Clause) -> bool {
    leaves.iter().any(|leaf| resolve::takes(*leaf, clause))
}

/// Drops the clauses that a directive's leaves no longer take. A result that a dropped clause
/// brought back from the device is copied back instead.
pub(super) fn refit(directive: &mut Directive) {
    let (kept, dropped): (Vec<_>, Vec<_>) = std::mem::take(&mut directive.clauses)
        .into_iter()
        .partition(|clause| takes(&directive.leaves, clause));
    directive.clauses = kept;
    copy_results(directive, &dropped);
}

/// Makes a compute construct copy back the results of `clauses` that it does not list.
pub(super) fn copy_results(directive: &mut Directive, clauses: &[Clause]) {
    let gives_result = |clause: &&Clause| {
        matches!(clause, Clause::Reduction { .. } | Clause::List { kind: ListKind::Lastprivate, .. })
    };
    let listed = |var| directive.clauses.iter().flat_map(Clause::items).any(|item| item.var == var);
    let results = clauses.iter().filter(gives_result).flat_map(Clause::items);
    let results: Vec<_> = results.filter(|item| !listed(item.var)).cloned().collect();
    if directive.offloads() && !results.is_empty() {
        directive.clauses.push(Clause::list(both_ways(directive.leaves[0]), results));
    }
}

/// Leaves a directive only what makes one thread run its body on the device, which may be nothing.
pub(super) fn make_serial(directive: &mut Directive) {
    directive.leaves.retain(|leaf| leaf.offloads());
    if directive.has(Leaf::AccParallel) {
        directive.leaves = vec![Leaf::AccSerial];
    }
    refit(directive);
}

fn mend_clauses(program: &mut Program) {
    let counters = query::counter_vars(program);
    // A clause may name the counter of a loop inside its construct, or of one around it.
    let mut nameable = BTreeMap::new();
    for stmt in program.statements() {
        if let StmtKind::Construct { body, .. } = &stmt.kind
            && stmt.listed().any(|var| counters.contains(&var))
        {
            let around = query::surroundings(program, stmt.id).into_iter().flat_map(|(_, around)| around);
            let mut own = query::counters(body);
            own.extend(around.filter_map(query::counter_of));
            nameable.insert(stmt.id, own);
        }
    }
    walk::each_stmt(program, |stmt| {
        if let (Some(own), StmtKind::Construct { directive, .. }) = (nameable.get(&stmt.id), &mut stmt.kind) {
            walk::retain_items(&mut directive.clauses, |item| {
                !counters.contains(&item.var) || own.contains(&item.var)
            });
        }
    });
    let has_named_mapper =
        program.records.values().flat_map(|record| &record.mapper).any(|mapper| mapper.named);
    walk::each_clause_list(program, |clauses| {
        clauses.retain_mut(|clause| {
            if let Clause::List { modifiers, .. } = clause {
                modifiers.retain(|modifier| has_named_mapper || *modifier != Modifier::Mapper);
            }
            clause.items_mut().is_none_or(|items| {
                let mut seen = Vec::new();
                items.retain(|item| {
                    !seen.contains(item) && {
                        seen.push(item.clone());
                        true
                    }
                });
                !items.is_empty()
            })
        });
    });
    for record in program.records.values_mut() {
        record.mapper.take_if(|mapper| mapper.clauses.is_empty());
    }
}

fn mend_statements(program: &mut Program) {
    // A directive's loop stays when it is empty: the directive alone may be what fails.
    let mut controlled = BTreeSet::new();
    for stmt in program.statements() {
        if let StmtKind::Construct { directive, body } = &stmt.kind
            && directive.takes_loop()
        {
            let depth = directive.loop_depth().min(query::nest(body).len());
            controlled.extend(query::nested(body).iter().take(depth).map(|inner| inner.id));
        }
    }
    walk::flat_map(program, |mut stmt| {
        let is_empty = stmt.blocks().next().is_some() && stmt.blocks().all(Vec::is_empty);
        let dissolves = match &mut stmt.kind {
            StmtKind::Construct { directive, body } => !mend_construct(directive, body),
            StmtKind::Scope { locals, .. } if locals.is_empty() => true,
            _ => is_empty && !controlled.contains(&stmt.id),
        };
        if dissolves { stmt.blocks_mut().flat_map(std::mem::take).collect() } else { vec![stmt] }
    });
}

/// Fits a directive to its body, and says whether anything is left of it.
fn mend_construct(directive: &mut Directive, body: &Block) -> bool {
    if directive.takes_loop() {
        let depth = query::nest(body).len();
        if depth == 0 {
            make_serial(directive);
        } else if depth < directive.loop_depth() {
            directive.clauses.retain_mut(|clause| match clause {
                Clause::Collapse(count) => {
                    *count = u8::try_from(depth).unwrap_or(*count);
                    depth > 1
                }
                Clause::Tile(sizes) => {
                    sizes.truncate(depth);
                    true
                }
                _ => true,
            });
        }
    }
    let moves_data = |clause: &Clause| matches!(clause, Clause::List { kind, .. } if !kind.is_depend());
    match directive.leaves[..] {
        [] => false,
        [.., Leaf::Sections] => !body.is_empty(),
        [Leaf::AccData]
            if directive.has_flag(Flag::DefaultNone) || directive.has_flag(Flag::DefaultPresent) =>
        {
            true
        }
        [Leaf::AccSet] => !directive.clauses.is_empty(),
        [
            Leaf::TargetData
            | Leaf::TargetEnterData
            | Leaf::TargetExitData
            | Leaf::TargetUpdate
            | Leaf::AccData
            | Leaf::AccHostData
            | Leaf::AccEnterData
            | Leaf::AccExitData
            | Leaf::AccUpdate
            | Leaf::AccCache,
        ] => directive.clauses.iter().any(moves_data),
        _ => true,
    }
}
