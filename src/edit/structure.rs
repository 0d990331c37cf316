//! Edits of the nesting of statements and of the leaves of directives.

use std::collections::BTreeMap;

use super::{alias, query, repair, storage, walk};
use crate::ir::{Block, Clause, Directive, Leaf, ListKind, NodeId, Program, Setting, Stmt, StmtKind, VarId};
use crate::resolve;

/// Replaces a compound statement by what it holds: a conditional by its first branch, and a loop
/// by its first iteration.
pub(super) fn unwrap(program: &mut Program, node: NodeId) -> Option<()> {
    let body = match query::find(program, node)?.kind.clone() {
        StmtKind::If { then, .. } => then,
        StmtKind::Loop(mut inner) => {
            alias::replace_reads(&mut inner.body, inner.counter, &inner.first);
            inner.body
        }
        StmtKind::Construct { directive, body } if directive.has(Leaf::Sections) => {
            body.iter().flat_map(Stmt::blocks).flatten().cloned().collect()
        }
        StmtKind::Construct { body, .. } => body,
        StmtKind::Scope { locals, body } => {
            hoist_locals(program, node, &locals)?;
            body
        }
        StmtKind::Associate { name, selector, mut body } => {
            alias::substitute(program, &mut body, name, &selector)?;
            body
        }
        _ => return None,
    };
    walk::splice(program, node, body)
}

/// Replaces a conditional by its second branch.
pub(super) fn take_otherwise(program: &mut Program, node: NodeId) -> Option<()> {
    let StmtKind::If { otherwise, .. } = query::find(program, node)?.kind.clone() else { return None };
    walk::splice(program, node, otherwise)
}

/// Makes `locals` variables of the procedure that holds `node`, private to the directive around it.
pub(super) fn hoist_locals(program: &mut Program, node: NodeId, locals: &[VarId]) -> Option<()> {
    let (scope, around) = query::surroundings(program, node)?;
    let private =
        Clause::list(ListKind::Private, locals.iter().map(|local| (*local).into()).collect::<Vec<_>>());
    let privatises = |stmt: &&Stmt| stmt.directive().is_some_and(|d| repair::takes(&d.leaves, &private));
    if let Some(owner) = around.into_iter().find(privatises).map(|stmt| stmt.id) {
        walk::construct(program, owner)?.0.clauses.push(private);
    }
    let known = program.clone();
    for local in locals {
        storage::fix_dims(program, &known, *local);
        let mut var = program.vars.remove(local)?;
        var.name = query::free_name(program, &var.name);
        var.scope = scope;
        program.vars.insert(*local, var);
    }
    Some(())
}

/// Makes one thread run the compute region `node`.
pub(super) fn serialise(program: &mut Program, node: NodeId) -> Option<()> {
    let (directive, body) = walk::construct(program, node)?;
    walk::each_block_in(body, &mut |block| {
        let unwrapped = std::mem::take(block).into_iter().flat_map(|stmt| match stmt.kind {
            StmtKind::Construct { body, .. } => body,
            _ => vec![stmt],
        });
        *block = unwrapped.collect();
    });
    repair::make_serial(directive);
    Some(())
}

/// Replaces a run of a directive's leaves.
pub(super) fn replace_leaves(program: &mut Program, node: NodeId, from: &[Leaf], to: &[Leaf]) -> Option<()> {
    let (directive, _) = walk::construct(program, node)?;
    let start = directive.leaves.windows(from.len().max(1)).position(|run| run == from)?;
    directive.leaves.splice(start..start + from.len(), to.iter().copied());
    repair::refit(directive);
    resolve::combine(&directive.leaves).then_some(())
}

/// Joins a construct with the only construct inside it. A data region hands over its clauses.
pub(super) fn merge(program: &mut Program, node: NodeId) -> Option<()> {
    let (outer, body) = walk::construct(program, node)?;
    let [Stmt { kind: StmtKind::Construct { directive: inner, body: inner_body }, .. }] = &body.clone()[..]
    else {
        return None;
    };
    let mut added = inner.clauses.clone();
    if outer.has(Leaf::TargetData) || outer.has(Leaf::AccData) {
        outer.leaves.clear();
        let listed = |var| outer.clauses.iter().flat_map(Clause::items).any(|item| item.var == var);
        let moves = |clause: &Clause| {
            matches!(clause, Clause::List { .. }) && repair::takes(&[Leaf::TargetData, Leaf::AccData], clause)
        };
        for clause in added.iter_mut().filter(|clause| moves(clause)) {
            clause.items_mut()?.retain(|item| !listed(item.var));
        }
    } else if !resolve::combine(&[&outer.leaves[..], &inner.leaves].concat()) {
        return None;
    }
    outer.leaves.extend(&inner.leaves);
    added.retain(|clause| !outer.clauses.contains(clause));
    outer.clauses.extend(added);
    repair::refit(outer);
    body.clone_from(inner_body);
    Some(())
}

/// Writes a combined directive as two, the second starting at `leaf`.
pub(super) fn split(program: &mut Program, node: NodeId, leaf: Leaf) -> Option<()> {
    let (combined, body) = walk::construct(program, node)?;
    let at = combined.leaves.iter().position(|found| *found == leaf).filter(|at| *at > 0)?;
    let mut inner = Directive::new(combined.leaves.split_off(at), []);
    if combined.takes_loop() || !resolve::combine(&inner.leaves) {
        return None;
    }
    for clause in std::mem::take(&mut combined.clauses) {
        let (outside, inside) =
            (repair::takes(&combined.leaves, &clause), repair::takes(&inner.leaves, &clause));
        let (outside, inside) = match clause {
            Clause::List { kind: ListKind::Private, .. } => (!inside, inside),
            // A worksharing loop or `loop` reduces into a variable that its parent shares.
            Clause::Reduction { .. } if inside && !matches!(leaf, Leaf::Distribute | Leaf::Teams) => {
                (false, true)
            }
            Clause::Reduction { .. } | Clause::List { kind: ListKind::Firstprivate, .. } => (outside, inside),
            Clause::Setting(Setting::ThreadLimit, _) => (!inside, inside),
            _ => (outside, !outside),
        };
        inner.clauses.extend(inside.then(|| clause.clone()));
        combined.clauses.extend(outside.then_some(clause));
    }
    repair::copy_results(combined, &inner.clauses);
    let kind = StmtKind::Construct { directive: inner, body: std::mem::take(body) };
    let nested = program.stmt(kind);
    walk::construct(program, node)?.1.push(nested);
    Some(())
}

/// Makes loops at the same depth use the same counter.
pub(super) fn share_counters(program: &mut Program) {
    fn share(block: &mut Block, pool: &[VarId], renamed: &BTreeMap<VarId, VarId>) {
        for stmt in block {
            let mut renamed = renamed.clone();
            let mut rest = pool;
            if let (Some(old), [new, others @ ..]) = (query::counter_of(stmt), pool) {
                renamed.insert(old, *new);
                rest = others;
            }
            // A directive's clauses name the counters of the loops inside it.
            let mut visible = renamed.clone();
            if let StmtKind::Construct { body, .. } = &stmt.kind {
                assign(body, pool, &mut visible);
            }
            stmt.parts_mut().into_iter().for_each(|part| part.walk(&mut alias::renaming(&visible)));
            stmt.blocks_mut().for_each(|inner| share(inner, rest, &renamed));
        }
    }
    fn assign(block: &Block, pool: &[VarId], renamed: &mut BTreeMap<VarId, VarId>) {
        for stmt in block {
            let counter = query::counter_of(stmt).zip(pool.first().copied());
            renamed.extend(counter);
            stmt.blocks().for_each(|inner| assign(inner, &pool[counter.iter().count()..], renamed));
        }
    }
    let pool = query::counter_vars(program);
    share(&mut program.body, &pool, &BTreeMap::new());
    program.procedures.values_mut().for_each(|procedure| share(&mut procedure.body, &pool, &BTreeMap::new()));
}
