//! Every kind of edit.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::clauses::{self, Site};
use super::query::{self, Holder};
use super::reductions::FEWEST;
use super::restate::{self, Form};
use super::storage::{self, Attribute};
use super::{Pass, alias, erase, repair, retype, slice, structure, tidy, values, walk};
use crate::ir::{
    Clause, EntryPoint, Expr, Indirection, Leaf, Level, ListKind, NodeId, Path, Placement, ProcId, Program,
    RecordId, Scalar, SizeId, VarId, Version,
};

/// What an edit does before the program is repaired. Where a place is optional, `None` means
/// everywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Change {
    Slice {
        observation: NodeId,
        inputs: bool,
    },
    Isolate(NodeId),

    Prefix {
        until: NodeId,
        keep_directives: bool,
    },
    /// Removing several statements also removes the constructs that they leave hollow.
    Remove(Vec<NodeId>),

    Erase(Holder),
    RemoveProcedure(ProcId),
    RemoveUnused,
    /// Uses a path wherever a variable was used.
    Substitute(VarId, Path),
    ShareCounters,

    Unwrap(NodeId),
    TakeOtherwise(NodeId),
    Serialise(NodeId),
    Inline(NodeId),
    Leaves {
        node: NodeId,
        from: Vec<Leaf>,
        to: Vec<Leaf>,
    },
    Merge(NodeId),
    Split(NodeId, Leaf),
    Entry(EntryPoint),

    DropHints(Option<NodeId>),
    /// Removes a clause, or the clauses of its kind everywhere.
    RemoveClause(Option<Site>, Clause),
    /// A list keeps its items.
    ReplaceClause {
        site: Site,
        from: Clause,
        to: Clause,
    },
    AddClause(Vec<NodeId>, Clause),
    MoveClause {
        from: NodeId,
        to: NodeId,
        clause: Clause,
    },
    RemoveItem {
        site: Site,
        clause: Clause,
        item: Path,
    },
    /// Takes a variable out of the clauses of some directives.
    Unlist(Vec<NodeId>, VarId),
    ReplacePath {
        node: NodeId,
        from: Path,
        to: Path,
    },
    RemoveMapper(RecordId),

    Retype {
        only: Option<Holder>,
        from: Scalar,
        to: Scalar,
    },
    Fix(Holder),
    Indirect(Holder, Indirection),
    DropDimension(Holder, usize),
    Rebound(Option<Holder>),
    Localise(VarId),
    Dissolve(VarId),
    Flatten(RecordId),
    RemoveAttribute(VarId, Attribute),
    Declare(VarId, Option<ListKind>),
    Place(ProcId, Placement),
    Routine(ProcId, Option<Level>),
    Version(Version),

    /// Replaces one occurrence of an expression in a statement, or all.
    ReplaceExpr {
        node: NodeId,
        from: Expr,
        to: Expr,
        nth: Option<usize>,
    },
    Restate(Option<NodeId>, Form),
    /// Makes every reduction and update of a variable a sum.
    SumUp(VarId),

    /// Lowers one size, or all, to at most a value.
    Cap(Option<SizeId>, i64),
    HalveSizes,
}

impl Change {
    pub(super) fn make(&self, program: &mut Program) -> Option<()> {
        match self {
            Self::Slice { observation, inputs } => slice::to_observation(program, *observation, *inputs)?,
            Self::Isolate(region) => slice::to_region(program, *region)?,
            Self::Prefix { until, keep_directives } => {
                slice::replace_prefix(program, *until, *keep_directives)?
            }
            Self::Remove(nodes) => {
                nodes.iter().find_map(|node| query::find(program, *node))?;
                walk::retain(program, |stmt| !nodes.contains(&stmt.id));
                if nodes.len() > 1 {
                    repair::prune_hollow(program);
                }
            }
            Self::Erase(holder) => {
                holder.ty(program)?;
                erase::erase(program, [holder.clone()])?;
            }
            Self::RemoveProcedure(id) => {
                program.procedures.remove(id)?;
                walk::retain(program, |stmt| query::callee(stmt) != Some(*id));
            }
            Self::RemoveUnused => {
                erase::erase(program, erase::unused_members(program))?;
                repair::prune_hollow(program);
                repair::sweep_all(program);
            }
            Self::Substitute(name, actual) => alias::replace_variable(program, *name, actual)?,
            Self::ShareCounters => tidy::share_counters(program),
            Self::Unwrap(node) => structure::unwrap(program, *node)?,
            Self::TakeOtherwise(node) => structure::take_otherwise(program, *node)?,
            Self::Serialise(node) => structure::serialise(program, *node)?,
            Self::Inline(node) => alias::inline(program, *node)?,
            Self::Leaves { node, from, to } => structure::replace_leaves(program, *node, from, to)?,
            Self::Merge(node) => structure::merge(program, *node)?,
            Self::Split(node, leaf) => structure::split(program, *node, *leaf)?,
            Self::Entry(entry) => program.entry = *entry,
            Self::DropHints(node) => clauses::drop_hints(program, *node),
            Self::RemoveClause(Some(site), clause) => drop(clauses::take(program, *site, clause)?),
            Self::RemoveClause(None, clause) => clauses::remove_everywhere(program, clause),
            Self::ReplaceClause { site, from, to } => clauses::replace(program, *site, from, to)?,
            Self::AddClause(nodes, clause) => {
                nodes.iter().try_for_each(|node| clauses::add(program, *node, clause.clone()))?;
            }
            Self::MoveClause { from, to, clause } => {
                let moved = clauses::take(program, Site::Node(*from), clause)?;
                clauses::add(program, *to, moved)?;
            }
            Self::RemoveItem { site, clause, item } => clauses::remove_item(program, *site, clause, item)?,
            Self::Unlist(nodes, var) => clauses::unlist(program, nodes, *var),
            Self::ReplacePath { node, from, to } => restate::replace_path(program, *node, from, to)?,
            Self::RemoveMapper(record) => program.records.get_mut(record)?.mapper = None,
            Self::Retype { only, from, to } => retype::retype(program, only.as_ref(), *from, *to)?,
            Self::Fix(holder) => storage::fix(program, holder)?,
            Self::Indirect(holder, kind) => storage::set_indirection(program, holder, *kind)?,
            Self::DropDimension(holder, dim) => storage::drop_dimension(program, holder, *dim)?,
            Self::Rebound(only) => storage::rebound(program, only.as_ref(), values::origin(program))?,
            Self::Localise(var) => storage::localise(program, *var)?,
            Self::Dissolve(var) => storage::dissolve(program, *var)?,
            Self::Flatten(record) => storage::flatten(program, *record)?,
            Self::RemoveAttribute(var, attribute) => storage::remove_attribute(program, *var, *attribute)?,
            Self::Declare(var, kind) => program.vars.get_mut(var)?.declared = *kind,
            Self::Place(id, placement) => {
                let procedure = program.procedures.get_mut(id)?;
                (procedure.placement, procedure.file) = (*placement, 0);
            }
            Self::Routine(id, level) => program.procedures.get_mut(id)?.device = *level,
            Self::Version(version) => program.version = *version,
            Self::ReplaceExpr { node, from, to, nth } => {
                restate::replace_expr(program, *node, from, to, *nth)?
            }
            Self::Restate(node, form) => restate::restate(program, *node, *form),
            Self::SumUp(var) => restate::sum_up(program, *var),
            Self::Cap(only, limit) => {
                let chosen = program.sizes.iter_mut().filter(|(id, _)| only.is_none_or(|only| only == **id));
                chosen.for_each(|(_, size)| *size = (*size).min(*limit));
            }
            Self::HalveSizes => {
                program.sizes.values_mut().filter(|size| **size > FEWEST).for_each(|size| *size -= *size / 2);
            }
        }
        Some(())
    }

    pub(super) fn pass(&self) -> Pass {
        use Change::*;
        match self {
            Slice { .. } | Isolate(_) => Pass::Slice,
            Prefix { .. } | Remove(_) => Pass::Statements,
            Erase(_) | RemoveProcedure(_) | RemoveUnused => Pass::Variables,
            Unwrap(_)
            | TakeOtherwise(_)
            | Serialise(_)
            | Inline(_)
            | Leaves { .. }
            | Merge(_)
            | Split(..)
            | Entry(_) => Pass::Structure,
            DropHints(_)
            | RemoveClause(..)
            | ReplaceClause { .. }
            | AddClause(..)
            | MoveClause { .. }
            | RemoveItem { .. }
            | Unlist(..)
            | ReplacePath { .. }
            | RemoveMapper(_) => Pass::Clauses,
            Retype { .. }
            | Fix(_)
            | Indirect(..)
            | DropDimension(..)
            | Rebound(_)
            | Localise(_)
            | Dissolve(_)
            | Flatten(_)
            | RemoveAttribute(..)
            | Declare(..)
            | Place(..)
            | Routine(..)
            | Version(_)
            | Substitute(..)
            | ShareCounters => Pass::Declarations,
            ReplaceExpr { .. } | Restate(..) | SumUp(_) => Pass::Expressions,
            Cap(..) | HalveSizes => Pass::Sizes,
        }
    }

    pub(super) fn variables(&self, program: &Program) -> BTreeSet<VarId> {
        use Change::*;
        let listed = |clause: &Clause| clause.items().iter().map(|item| item.var).collect();
        let named = |node: &NodeId| query::find(program, *node).into_iter().flat_map(query::own_vars);
        let through = |holder: &Holder| {
            let paths = query::paths(program).into_iter();
            paths.filter(|path| holder.depth_in(program, path).is_some()).map(|path| path.var).collect()
        };
        let having = |record: &RecordId| {
            let is_it = |ty: &crate::ir::Type| *ty.base() == crate::ir::Type::Record(*record);
            program
                .vars
                .iter()
                .filter(|(_, var)| program.contains_type(var.ty.base(), &is_it))
                .map(|(id, _)| *id)
                .collect()
        };
        match self {
            Erase(holder)
            | Fix(holder)
            | Indirect(holder, _)
            | DropDimension(holder, _)
            | Rebound(Some(holder))
            | Retype { only: Some(holder), .. } => through(holder),
            Substitute(var, _)
            | Unlist(_, var)
            | Localise(var)
            | Dissolve(var)
            | RemoveAttribute(var, _)
            | Declare(var, _)
            | SumUp(var) => [*var].into(),
            RemoveItem { item: path, .. } | ReplacePath { from: path, .. } => [path.var].into(),
            RemoveClause(_, clause)
            | ReplaceClause { from: clause, .. }
            | AddClause(_, clause)
            | MoveClause { clause, .. } => listed(clause),
            RemoveMapper(record) | Flatten(record) => having(record),
            Remove(nodes) => nodes.iter().flat_map(named).collect(),
            Unwrap(node) | Inline(node) | ReplaceExpr { node, .. } | Restate(Some(node), _) => {
                named(node).collect()
            }
            _ => BTreeSet::new(),
        }
    }
}
