//! Edits of clauses and their items.

use std::mem::discriminant;

use super::change::ClauseSite;
use super::{query, repair, walk};
use crate::ir::{Clause, Level, NodeId, Path, Program, StmtKind, VarId};

fn clauses_at(program: &mut Program, site: ClauseSite) -> Option<&mut Vec<Clause>> {
    match site {
        ClauseSite::Node(node) => Some(&mut walk::construct(program, node)?.0.clauses),
        ClauseSite::Mapper(record) => Some(&mut program.records.get_mut(&record)?.mapper.as_mut()?.clauses),
    }
}

/// Whether two clauses have the same name, whatever their arguments.
pub(super) fn same_kind(left: &Clause, right: &Clause) -> bool {
    match (left, right) {
        (Clause::List { kind: left, .. }, Clause::List { kind: right, .. }) => left == right,
        (Clause::Flag(left), Clause::Flag(right)) => left == right,
        (Clause::Setting(left, _), Clause::Setting(right, _)) => left == right,
        (Clause::Level(left, _), Clause::Level(right, _)) => left == right,
        (Clause::Defaultmap(_, left), Clause::Defaultmap(_, right)) => left == right,
        (Clause::Hint(left), Clause::Hint(right)) => left.feature == right.feature,
        _ => discriminant(left) == discriminant(right),
    }
}

/// Where `wanted` is, or what other edits have left of it.
fn position(clauses: &[Clause], wanted: &Clause) -> Option<usize> {
    let was_listed = |item: &Path| wanted.items().iter().any(|old| old.var == item.var);
    let descends = |clause: &Clause| same_kind(clause, wanted) && clause.items().iter().all(was_listed);
    clauses.iter().position(|clause| clause == wanted).or_else(|| clauses.iter().position(descends))
}

/// Removes a clause and returns it.
pub(super) fn take(program: &mut Program, site: ClauseSite, wanted: &Clause) -> Option<Clause> {
    let clauses = clauses_at(program, site)?;
    Some(clauses.remove(position(clauses, wanted)?))
}

pub(super) fn remove_everywhere(program: &mut Program, wanted: &Clause) {
    walk::each_clause_list(program, |clauses| clauses.retain(|clause| !same_kind(clause, wanted)));
}

pub(super) fn replace(program: &mut Program, site: ClauseSite, from: &Clause, to: &Clause) -> Option<()> {
    let clauses = clauses_at(program, site)?;
    let found = position(clauses, from)?;
    let mut replacement = to.clone();
    if let Some(items) = replacement.items_mut() {
        *items = clauses[found].items().to_vec();
    }
    clauses[found] = replacement;
    Some(())
}

/// Adds a clause that the directive lacks; `seq` takes the place of the other levels.
pub(super) fn add(program: &mut Program, node: NodeId, clause: Clause) -> Option<()> {
    let clauses = clauses_at(program, ClauseSite::Node(node))?;
    if clause.items().is_empty() && clauses.iter().any(|other| same_kind(other, &clause)) {
        return None;
    }
    if clause == Clause::Level(Level::Seq, None) {
        use crate::ir::Flag::{Auto, Independent};
        clauses.retain(|other| !matches!(other, Clause::Level(..) | Clause::Flag(Auto | Independent)));
    }
    clauses.push(clause);
    Some(())
}

pub(super) fn remove_item(
    program: &mut Program,
    site: ClauseSite,
    clause: &Clause,
    item: &Path,
) -> Option<()> {
    let clauses = clauses_at(program, site)?;
    let found = position(clauses, clause)?;
    clauses[found].items_mut()?.retain(|other| other != item);
    Some(())
}

pub(super) fn unlist(program: &mut Program, nodes: &[NodeId], var: VarId) {
    for node in nodes {
        if let Some(clauses) = clauses_at(program, ClauseSite::Node(*node)) {
            walk::retain_items(clauses, |item| item.var != var);
        }
    }
}

/// Removes the hints of one statement, or else of all.
pub(super) fn drop_hints(program: &mut Program, only: Option<NodeId>) {
    walk::each_stmt(program, |stmt| match &mut stmt.kind {
        _ if only.is_some_and(|node| node != stmt.id) => {}
        StmtKind::Atomic { hints, .. } => hints.clear(),
        StmtKind::Construct { directive, .. } => {
            directive.clauses.retain(|clause| !matches!(clause, Clause::Hint(_)))
        }
        _ => {}
    });
}

/// Makes each compute construct that uses `var` and does not list it copy it both ways.
pub(super) fn copy_where_implicit(program: &mut Program, var: VarId) {
    walk::each_stmt(program, |stmt| {
        let is_listed = stmt.listed().any(|listed| listed == var);
        if let StmtKind::Construct { directive, body } = &mut stmt.kind
            && directive.offloads()
            && !is_listed
            && query::vars_in(body).contains(&var)
        {
            directive.clauses.push(Clause::list(repair::both_ways(directive.leaves[0]), [var.into()]));
        }
    });
}
