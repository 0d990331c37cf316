//! Makes an edit.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use super::change::{ClauseSite, EditKind, FEWEST, Pass, Rewrite};
use super::holder::Holder;
use super::{
    alias, clauses, describe, erase, forms, inline, query, repair, restate, retype, slice, storage,
    structure, sweep, values, walk,
};
use crate::ir::{NodeId, Program};

/// One change to a program. It names its place by ids and values, never by position, so it still
/// applies after other edits unless they changed that very place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Edit(pub(super) Rewrite);

impl Edit {
    /// The changed and repaired program, or `None` if the place is gone or nothing would change.
    pub fn apply(&self, program: &Program) -> Option<Program> {
        let mut edited = program.clone();
        make(&self.0, &mut edited)?;
        if edited == *program {
            return None;
        }
        repair::repair(&mut edited, program);
        (edited != *program).then_some(edited)
    }

    /// How coarse it is.
    pub fn pass(&self) -> Pass {
        self.0.pass()
    }

    /// What it does to `program`, in one line.
    pub fn describe(&self, program: &Program) -> String {
        describe::words(&self.0, program, self.apply(program).as_ref()).0
    }

    /// The same without names and numbers, so that it is equal for the same change in any program.
    pub fn kind(&self, program: &Program) -> String {
        describe::words(&self.0, program, self.apply(program).as_ref()).1
    }

    /// Its kind.
    pub fn operation(&self) -> EditKind {
        (&self.0).into()
    }

    /// The removal of a statement.
    pub fn removal(node: NodeId) -> Self {
        Self(Rewrite::Remove(vec![node]))
    }
}

/// The edits among `changes` whose results differ from each other and are `wanted`.
pub(super) fn distinct(
    program: &Program,
    changes: Vec<Rewrite>,
    wanted: impl Fn(&Program) -> bool,
) -> Vec<Edit> {
    let (hasher, mut seen) = (RandomState::new(), BTreeSet::new());
    let mut is_new = |result: Program| wanted(&result) && seen.insert(hasher.hash_one(&result));
    changes.into_iter().map(Edit).filter(|edit| edit.apply(program).is_some_and(&mut is_new)).collect()
}

fn make(change: &Rewrite, program: &mut Program) -> Option<()> {
    match change {
        Rewrite::Slice { observation, inputs } => slice::to_observation(program, *observation, *inputs)?,
        Rewrite::Isolate(region) => slice::to_region(program, *region)?,
        Rewrite::Prefix { until, keep_directives } => {
            slice::replace_prefix(program, *until, *keep_directives)?
        }
        Rewrite::Remove(nodes) => {
            nodes.iter().find_map(|node| query::find(program, *node))?;
            walk::retain(program, |stmt| !nodes.contains(&stmt.id));
            if nodes.len() > 1 {
                repair::prune_hollow(program);
            }
        }
        Rewrite::Erase(holder) => {
            holder.ty(program)?;
            erase::erase(program, [holder.clone()])?;
        }
        Rewrite::RemoveProcedure(id) => {
            program.procedures.remove(id)?;
            walk::retain(program, |stmt| query::callee(stmt) != Some(*id));
        }
        Rewrite::RemoveUnused => {
            erase::erase(program, erase::unused_members(program))?;
            repair::prune_hollow(program);
            sweep::sweep_all(program);
        }
        Rewrite::Substitute(name, actual) => alias::replace_variable(program, *name, actual)?,
        Rewrite::ShareCounters => structure::share_counters(program),
        Rewrite::Unwrap(node) => structure::unwrap(program, *node)?,
        Rewrite::TakeOtherwise(node) => structure::take_otherwise(program, *node)?,
        Rewrite::Serialise(node) => structure::serialise(program, *node)?,
        Rewrite::Inline(node) => inline::inline(program, *node)?,
        Rewrite::Leaves { node, from, to } => structure::replace_leaves(program, *node, from, to)?,
        Rewrite::Merge(node) => structure::merge(program, *node)?,
        Rewrite::Split(node, leaf) => structure::split(program, *node, *leaf)?,
        Rewrite::Entry(entry) => program.entry = *entry,
        Rewrite::ResetForm(bearer, name) => forms::reset(program, *bearer, name.as_deref()),
        Rewrite::DropHints(node) => clauses::drop_hints(program, *node),
        Rewrite::RemoveClause(Some(site), clause) => drop(clauses::take(program, *site, clause)?),
        Rewrite::RemoveClause(None, clause) => clauses::remove_everywhere(program, clause),
        Rewrite::ReplaceClause { site, from, to } => clauses::replace(program, *site, from, to)?,
        Rewrite::AddClause(nodes, clause) => {
            nodes.iter().try_for_each(|node| clauses::add(program, *node, clause.clone()))?;
        }
        Rewrite::MoveClause { from, to, clause } => {
            let moved = clauses::take(program, ClauseSite::Node(*from), clause)?;
            clauses::add(program, *to, moved)?;
        }
        Rewrite::RemoveItem { site, clause, item } => clauses::remove_item(program, *site, clause, item)?,
        Rewrite::Unlist(nodes, var) => clauses::unlist(program, nodes, *var),
        Rewrite::ReplacePath { node, from, to } => restate::replace_path(program, *node, from, to)?,
        Rewrite::RemoveMapper(record) => program.records.get_mut(record)?.mapper = None,
        Rewrite::Retype { only, from, to } => retype::retype(program, only.as_ref(), *from, *to)?,
        Rewrite::Fix(holder) => storage::fix(program, holder)?,
        Rewrite::Indirect(holder, kind) => storage::set_indirection(program, holder, *kind)?,
        Rewrite::DropDimension(holder, dim) => storage::drop_dimension(program, holder, *dim)?,
        Rewrite::Scalarise(var) => {
            storage::drop_dimension(program, &Holder::Var(*var), 0)?;
            clauses::copy_where_implicit(program, *var);
        }
        Rewrite::Rebound(only) => storage::rebound(program, only.as_ref(), values::origin(program))?,
        Rewrite::Localise(var) => storage::localise(program, *var)?,
        Rewrite::Dissolve(var) => storage::dissolve(program, *var)?,
        Rewrite::Flatten(record) => storage::flatten(program, *record)?,
        Rewrite::RemoveAttribute(var, attribute) => storage::remove_attribute(program, *var, *attribute)?,
        Rewrite::Declare(var, kind) => program.vars.get_mut(var)?.declared = *kind,
        Rewrite::Place(id, placement) => {
            let procedure = program.procedures.get_mut(id)?;
            (procedure.placement, procedure.file) = (*placement, 0);
        }
        Rewrite::Routine(id, level) => program.procedures.get_mut(id)?.device = *level,
        Rewrite::Version(version) => program.version = *version,
        Rewrite::ReplaceExpr { node, from, to, nth } => {
            restate::replace_expr(program, *node, from, to, *nth)?
        }
        Rewrite::Restate(node, form) => restate::restate(program, *node, *form),
        Rewrite::SumUp(var) => restate::sum_up(program, *var),
        Rewrite::Atomise(node, var) => restate::atomise(program, *node, *var)?,
        Rewrite::Cap(only, limit) => {
            let chosen = program.sizes.iter_mut().filter(|(id, _)| only.is_none_or(|only| only == **id));
            chosen.for_each(|(_, size)| *size = (*size).min(*limit));
        }
        Rewrite::HalveSizes => {
            program.sizes.values_mut().filter(|size| **size > FEWEST).for_each(|size| *size -= *size / 2);
        }
    }
    Some(())
}
