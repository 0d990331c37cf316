//! The coarsest edits: they keep one part of a program and drop the rest.

use std::collections::BTreeSet;

use super::holder::Holder;
use super::query;
use super::{erase, repair, values, walk};
use crate::ir::{Argument, Expr, NodeId, Part, Program, Stmt, StmtKind, VarId};

/// Keeps the observation `node` and the statements that write its variable; with `inputs`, also
/// whatever those read. Without, their other operands become literals.
pub(super) fn to_observation(program: &mut Program, node: NodeId, inputs: bool) -> Option<()> {
    let roots = query::own_vars(query::find(program, node).filter(|stmt| query::observes(stmt))?);
    let (_, around) = query::surroundings(program, node)?;
    let enclosing: Vec<_> = around.iter().map(|stmt| stmt.id).collect();
    for id in [node].into_iter().chain(enclosing) {
        let (block, position) = walk::locate(program, id)?;
        let later = block.split_off(position + 1);
        // What comes later cannot matter, but the exits and waits among it are still owed.
        block.extend(later.into_iter().filter(query::manages_storage));
    }
    walk::retain(program, |stmt| stmt.id == node || !query::observes(stmt));
    keep_only(program, roots, inputs)
}

/// Keeps the compute region `node`, the variables that it names, and no other region.
pub(super) fn to_region(program: &mut Program, node: NodeId) -> Option<()> {
    let mut pending = vec![query::find(program, node)?];
    let mut roots = BTreeSet::new();
    while let Some(stmt) = pending.pop() {
        roots.extend(query::own_vars(stmt));
        pending.extend(stmt.blocks().flatten());
        pending.extend(
            query::callee(stmt).and_then(|id| program.procedures.get(&id)).into_iter().flat_map(|p| &p.body),
        );
    }
    walk::retain(program, |stmt| stmt.id == node || !query::offloads(stmt));
    keep_only(program, roots, false)
}

fn keep_only(program: &mut Program, mut needed: BTreeSet<VarId>, inputs: bool) -> Option<()> {
    loop {
        let count = needed.len();
        query::bodies(program).flat_map(|(_, body)| body).for_each(|stmt| {
            extend(program, stmt, &mut needed, inputs);
        });
        if needed.len() == count {
            break;
        }
    }
    let others = Holder::all(program).into_iter();
    let others: Vec<_> =
        others.filter(|holder| matches!(holder, Holder::Var(var) if !needed.contains(var))).collect();
    erase::erase(program, others)?;
    repair::prune_hollow(program);
    Some(())
}

/// Adds what `stmt` needs if it touches something needed, and says whether it does.
fn extend(program: &Program, stmt: &Stmt, needed: &mut BTreeSet<VarId>, inputs: bool) -> bool {
    let mut sharing: Vec<Vec<VarId>> = Vec::new();
    if matches!(stmt.kind, StmtKind::Point { .. } | StmtKind::Memory(_)) {
        sharing.push(stmt.parts().into_iter().filter_map(Part::var).collect());
    }
    for (name, actual) in query::bindings(program, stmt) {
        match actual {
            Argument::Place(path) => sharing.push(vec![name, path.var]),
            Argument::Value(value) if inputs && needed.contains(&name) => {
                needed.extend(query::below([Part::Expr(&value)]).into_iter().filter_map(Part::var));
            }
            _ => {}
        }
    }
    let mut matters = stmt.written().any(|path| needed.contains(&path.var));
    match &stmt.kind {
        StmtKind::Call { procedure, result, .. } => {
            let returned = program.procedures.get(procedure).and_then(|callee| callee.result);
            sharing.push(returned.into_iter().chain(result.as_ref().map(|path| path.var)).collect());
        }
        // A literal cannot stand in for a record, nor for what an atomic construct reads.
        StmtKind::Assign { value: value @ Expr::Read(path), .. }
            if matters && program.type_of(value).is_none() =>
        {
            needed.insert(path.var);
        }
        StmtKind::Atomic { .. } if matters => needed.extend(stmt.parts().into_iter().filter_map(Part::var)),
        _ => {}
    }
    for group in sharing {
        if group.iter().any(|var| needed.contains(var)) {
            needed.extend(group);
        }
    }
    for inner in stmt.blocks().flatten() {
        matters |= extend(program, inner, needed, inputs);
    }
    if matters && inputs && !matches!(stmt.kind, StmtKind::Construct { .. } | StmtKind::Scope { .. }) {
        needed.extend(query::own_vars(stmt));
    }
    matters
}

/// Replaces what comes before `node` in its block by plain initial values. Allocations stay, and
/// so do stand-alone directives if `keep_directives`.
pub(super) fn replace_prefix(program: &mut Program, node: NodeId, keep_directives: bool) -> Option<()> {
    let before = program.clone();
    let (block, position) = walk::locate(program, node)?;
    let sets_up = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Fill { .. } => true,
        StmtKind::Assign { value, .. } => {
            query::below([Part::Expr(value)]).iter().all(|part| part.var().is_none())
        }
        StmtKind::Construct { .. } => keep_directives && query::stands_alone(stmt),
        _ => query::manages_storage(stmt),
    };
    let (mut prefix, dropped): (Vec<_>, Vec<_>) = block.drain(..position).partition(sets_up);
    let still_named = query::vars_in(block);

    let gives_values = |stmt: &&Stmt| !query::manages_storage(stmt);
    let wholes = |stmt| Stmt::written(stmt).filter_map(|path| values::whole(&before, path));
    let mut defined: Vec<_> = prefix.iter().filter(gives_values).flat_map(wholes).collect();
    let mut definitions = Vec::new();
    for path in query::nested(&dropped).into_iter().filter(gives_values).flat_map(wholes) {
        if still_named.contains(&path.var) && !defined.contains(&path) {
            definitions.extend(values::define(&before, &path));
            defined.push(path);
        }
    }
    prefix.extend(definitions.into_iter().map(|kind| program.stmt(kind)));
    walk::locate(program, node)?.0.splice(..0, prefix);
    Some(())
}
