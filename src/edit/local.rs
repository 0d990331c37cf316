//! The edits that may take a feature away at one place, and what each kind costs a case.

use super::{
    apply::Edit,
    change::{EditKind, Rewrite},
    controls,
    holder::Holder,
    query, reductions,
};
use crate::{
    grammar::Catalog,
    ir::{EntryPoint, NodeId, Program, VarId, Version},
};

/// The edits of a statement and of a variable's declaration. Without a statement, those of the
/// program as a whole. The oracle has yet to see them.
pub(crate) fn at(
    program: &Program,
    node: Option<NodeId>,
    var: Option<VarId>,
    catalog: &Catalog,
) -> Vec<Edit> {
    let mut changes = Vec::new();
    match node.and_then(|node| query::find(program, node)) {
        Some(stmt) => {
            changes.extend(reductions::of_statement(program, stmt));
            changes.extend(controls::respellings(program, stmt));
            changes.extend(controls::explicit_data(program, stmt));
            changes.extend(controls::other_forms(program, stmt, catalog));
            changes.retain(|change| {
                let listed = listed_by(change);
                var.is_none_or(|var| listed.is_empty() || listed.contains(&var))
            });
            // A clause may be legal only together with its partners, as an entry is with its exit.
            let lists = |var: &VarId| {
                program
                    .statements()
                    .into_iter()
                    .filter(|other| other.listed().any(|item| item == *var))
                    .map(|other| other.id)
                    .collect()
            };
            let vars = var.map_or_else(|| stmt.listed().collect(), |var| vec![var]);
            changes.extend(
                vars.iter().flat_map(|var| {
                    [Rewrite::Unlist(vec![stmt.id], *var), Rewrite::Unlist(lists(var), *var)]
                }),
            );
            changes.extend(
                query::clauses(stmt).iter().map(|clause| Rewrite::RemoveClause(None, clause.clone())),
            );
            changes.extend([256, 8].map(|limit| Rewrite::Cap(None, limit)));
            let around = query::surroundings(program, stmt.id).into_iter().flat_map(|(_, around)| around);
            let related = [stmt].into_iter().chain(stmt.blocks().flatten()).chain(around);
            changes.extend(
                related.flat_map(|other| [Rewrite::Unwrap(other.id), Rewrite::Remove(vec![other.id])]),
            );
        }
        None => {
            changes.extend(reductions::program_wide(program));
            changes.retain(|change| *change != Rewrite::ResetForm(None, None));
            changes.extend([
                Rewrite::Entry(EntryPoint::Procedure),
                Rewrite::Version(Version::new(5, 1).min(program.version)),
            ]);
            let calls = program.statements().into_iter().filter(|stmt| query::callee(stmt).is_some());
            changes.extend(calls.map(|call| Rewrite::Inline(call.id)));
        }
    }
    let has_members = var.map_or(node.is_none(), |var| {
        program.vars.get(&var).is_some_and(|var| var.ty.base().scalar().is_none())
    });
    let concerns = |holder: &&Holder| match holder {
        Holder::Var(own) => var == Some(*own),
        Holder::Field(..) => has_members,
    };
    let holders = Holder::all(program);
    let declarations =
        holders.iter().filter(concerns).flat_map(|holder| reductions::of_declaration(program, holder));
    // Of two edits of one kind, the one that touches less comes first.
    let (before, after) =
        if node.is_some() { (changes, declarations.collect()) } else { (declarations.collect(), changes) };
    before.into_iter().chain::<Vec<_>>(after).map(Edit).collect()
}

/// The variables of the clause or path that a change is about; none if it is about something else.
fn listed_by(change: &Rewrite) -> Vec<VarId> {
    use Rewrite::{AddClause, RemoveClause, RemoveItem, ReplaceClause, ReplacePath};
    match change {
        RemoveItem { item: path, .. } | ReplacePath { from: path, .. } => vec![path.var],
        RemoveClause(_, clause) | ReplaceClause { from: clause, .. } | AddClause(_, clause) => {
            clause.items().iter().map(|item| item.var).collect()
        }
        _ => Vec::new(),
    }
}

/// `program` as a procedure that a batch can call, unless it is one.
pub(crate) fn as_procedure(program: &Program) -> Option<Program> {
    Edit(Rewrite::Entry(EntryPoint::Procedure)).apply(program)
}

/// `program` with its sizes capped, the smallest first. The oracle may refuse those that are too small.
pub(crate) fn miniatures(program: &Program) -> impl Iterator<Item = Program> {
    [5, 32, 200].into_iter().filter_map(|size| Edit(Rewrite::Cap(None, size)).apply(program))
}

impl EditKind {
    /// Whether an edit of this kind takes work out of a program.
    pub fn loses_statements(self) -> bool {
        use EditKind::*;
        matches!(
            self,
            Slice
                | Isolate
                | Prefix
                | Remove
                | Erase
                | RemoveProcedure
                | RemoveUnused
                | Unwrap
                | TakeOtherwise
                | Serialise
        )
    }

    /// How much of what a case tests it changes, from 0. The dear changes of expressions come late.
    pub fn harshness(self) -> u8 {
        use EditKind::*;
        match self {
            ReplaceClause | Version | Entry | Restate | Split | AddClause | ResetForm => 0,
            RemoveItem | RemoveClause | DropHints | Declare | RemoveAttribute | Unlist | Unwrap => 1,
            ReplacePath | SumUp | Indirect | Retype | Rebound | Place | Routine | RemoveMapper | Remove => 2,
            Fix | Localise | Leaves | Merge | Atomise | MoveClause | Inline | Substitute => 3,
            DropDimension | Scalarise | Dissolve | Flatten | ReplaceExpr | ShareCounters => 4,
            Cap | HalveSizes | Slice | Isolate | Prefix | Erase | RemoveProcedure | RemoveUnused
            | TakeOtherwise | Serialise => 5,
        }
    }
}
