//! Single changes that might cure a failure.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::apply::{Edit, distinct};
use super::change::{ClauseSite, Restatement, Rewrite};
use super::holder::Holder;
use super::query;
use super::{reductions, repair, values};
use crate::grammar::Catalog;
use crate::ir::{
    Clause, CompatibleHints, Directive, EntryPoint, Expr, Flag, GpuVendor, Hint, Implicit, Indirection, Leaf,
    Level, ListKind, Modifier, NodeId, Path, Program, Scalar, Scope, Setting, Step, Stmt, StmtKind, Type,
    VarId,
};
use crate::oracle::Checked;

/// The single changes of `checked`, most telling first, each with a different result. The oracle
/// has yet to see them.
pub fn controls(checked: &Checked, catalog: &Catalog) -> Vec<Edit> {
    distinct(checked.program(), changes(checked.program(), catalog), |_| true)
}

pub(super) fn changes(program: &Program, catalog: &Catalog) -> Vec<Rewrite> {
    let hints = hint_forms(program, catalog);
    let mut changes = reductions::program_wide(program);
    changes.extend([Rewrite::Entry(EntryPoint::Procedure), Rewrite::Restate(None, Restatement::Routine)]);
    changes.extend(naming_the_device(program));
    for stmt in program.statements() {
        changes.extend(reductions::of_statement(program, stmt));
        changes.extend(respellings(program, stmt));
        if let Some(directive) = stmt.directive() {
            changes.extend(other_hints(stmt.id, directive, &hints));
            changes.extend(additions(program, stmt, directive));
            changes.extend(explicit_data(program, stmt));
            let reductions =
                directive.clauses.iter().filter(|clause| matches!(clause, Clause::Reduction { .. }));
            changes
                .extend(reductions.flat_map(Clause::items).map(|item| Rewrite::Atomise(stmt.id, item.var)));
            changes.extend(moves(program, stmt.id, directive));
        } else {
            changes.push(Rewrite::Remove(vec![stmt.id]));
        }
    }
    for holder in Holder::all(program) {
        changes.extend(reductions::of_declaration(program, &holder));
        changes.push(Rewrite::Indirect(holder.clone(), Indirection::Pointer));
        if holder.ty(program).is_some_and(|ty| ty.base().scalar() == Some(Scalar::I32)) {
            changes.push(Rewrite::Retype { only: Some(holder), from: Scalar::I32, to: Scalar::I64 });
        }
    }
    changes.extend(
        program.vars.iter().filter(|(_, var)| var.ty.rank() == 1).map(|(id, _)| Rewrite::Scalarise(*id)),
    );
    changes.extend(reductions::of_sizes(program));
    changes.retain(|change| rank(program, change).is_some());
    changes.sort_by_cached_key(|change| rank(program, change));
    changes
}

/// The forms of each hint that `program` may use, the plainest first.
pub(super) fn hint_forms(program: &Program, catalog: &Catalog) -> Vec<Vec<Hint>> {
    let features = catalog.all_features().iter();
    features
        .filter(|feature| feature.exists(program.dialect, program.version))
        .map(|feature| feature.hints(program.dialect.language(), program.version))
        .collect()
}

/// How little a change tells about a cause; `None` if it is more than one change.
fn rank(program: &Program, change: &Rewrite) -> Option<u8> {
    use Rewrite::*;
    let stmt = |node: &NodeId| query::find(program, *node);
    let is_directive = |node| stmt(node).is_some_and(|stmt| stmt.directive().is_some());
    Some(match change {
        RemoveClause(Some(ClauseSite::Node(_)), clause) if clause.items().is_empty() => 0,
        DropHints(Some(_)) | ResetForm(_, Some(_)) => 0,
        RemoveClause(Some(ClauseSite::Node(_)), _) | RemoveItem { .. } => 1,
        ReplaceClause { .. } | Atomise(..) => 2,
        ReplacePath { node, .. } | ReplaceExpr { node, .. } if is_directive(node) => 3,
        RemoveMapper(_)
        | RemoveClause(Some(ClauseSite::Mapper(_)), _)
        | Restate(Some(_), Restatement::NotAtomic) => 4,
        Unwrap(node) if is_directive(node) => 4,
        Leaves { .. } => 5,
        Fix(_) | Indirect(..) | DropDimension(..) | Scalarise(_) | Declare(..) | RemoveAttribute(..)
        | Routine(..) => 6,
        AddClause(..) | MoveClause { .. } => 7,
        Merge(_) | Split(..) | Restate(_, Restatement::Directive | Restatement::Routine) => 8,
        Retype { only: Some(_), .. }
        | Rebound(Some(_))
        | Localise(_)
        | Dissolve(_)
        | Flatten(_)
        | SumUp(_) => 9,
        RemoveClause(None, _) | Erase(Holder::Field(..)) | Place(..) | Entry(_) | Inline(_) => 10,
        Restate(Some(node), _) | ReplaceExpr { node, .. } | Unwrap(node)
            if !stmt(node).is_some_and(query::observes) =>
        {
            11
        }
        Restate(None, Restatement::SmallValues | Restatement::WholeNumbers) => 9,
        Cap(Some(_), _) => 12,
        Remove(nodes) if !nodes.iter().filter_map(stmt).any(query::observes) => 13,
        _ => return None,
    })
}

/// Other ways to say what a directive says, which need not be smaller.
pub(super) fn respellings(program: &Program, stmt: &Stmt) -> Vec<Rewrite> {
    use Leaf::{AccKernels, AccParallel, AccSerial, Distribute, For, Loop, Parallel, Simd};
    let (node, Some(directive)) = (stmt.id, stmt.directive()) else { return Vec::new() };
    let mut changes: Vec<_> =
        directive.leaves.iter().skip(1).map(|leaf| Rewrite::Split(node, *leaf)).collect();
    changes.extend(query::stands_alone(stmt).then_some(Rewrite::Restate(Some(node), Restatement::Routine)));
    for leaf in &directive.leaves {
        let others: &[&[Leaf]] = match leaf {
            Loop => &[&[Distribute, Parallel, For], &[For], &[Parallel, For], &[Distribute], &[Simd]],
            AccKernels => &[&[AccParallel], &[AccSerial]],
            AccSerial => &[&[AccParallel], &[AccKernels]],
            AccParallel => &[&[AccSerial], &[AccKernels]],
            _ => &[],
        };
        changes.extend(others.iter().map(|to| Rewrite::Leaves { node, from: vec![*leaf], to: to.to_vec() }));
    }
    for clause in &directive.clauses {
        let others = other_clauses(clause).into_iter();
        changes.extend(others.map(|to| Rewrite::ReplaceClause {
            site: ClauseSite::Node(node),
            from: clause.clone(),
            to,
        }));
        for item in clause.items() {
            let parts = members(program, item).into_iter();
            changes.extend(parts.map(|to| Rewrite::ReplacePath { node, from: item.clone(), to }));
        }
    }
    changes
}

/// The members of the record at `path`, each with all that it holds.
fn members(program: &Program, path: &Path) -> Vec<Path> {
    let Some(Type::Record(record)) = program.designate(path).map(|found| found.ty) else { return Vec::new() };
    let members =
        (0..program.records[record].fields.len()).map(|member| path.clone().then(Step::Member(member)));
    members.filter_map(|member| values::contents(program, member)).collect()
}

fn other_clauses(clause: &Clause) -> Vec<Clause> {
    use ListKind::*;
    match clause.clone() {
        Clause::List { kind, modifiers, items } => {
            let kinds: &[ListKind] = match kind {
                MapTo | MapFrom => &[MapTofrom],
                MapAlloc => &[MapTofrom, MapTo],
                MapTofrom => &[MapTo, MapFrom],
                MapDelete => &[MapRelease],
                MapRelease => &[MapDelete],
                Copyin | Copyout | Present | NoCreate => &[Copy],
                Create => &[Copy, Copyin],
                Copy => &[Copyin, Copyout],
                Delete => &[Copyout],
                DeviceResident => &[Create],
                Private => &[Firstprivate],
                Firstprivate => &[MapTo, Copyin, Shared, Private],
                UseDevicePtr => &[UseDeviceAddr],
                UseDeviceAddr => &[UseDevicePtr],
                HasDeviceAddr => &[IsDevicePtr, MapTofrom],
                DependIn | DependOut => &[DependInout],
                _ => &[],
            };
            let with = |kind, modifiers| Clause::List { kind, modifiers, items: items.clone() };
            let always =
                matches!(kind, MapTo | MapFrom | MapTofrom) && !modifiers.contains(&Modifier::Always);
            let always = always.then(|| with(kind, [&[Modifier::Always], &modifiers[..]].concat()));
            kinds.iter().map(|kind| with(*kind, modifiers.clone())).chain(always).collect()
        }
        Clause::Level(level, size) => {
            let others = [Level::Seq, Level::Gang, Level::Worker, Level::Vector]
                .into_iter()
                .filter(|other| *other != level);
            others.map(|other| Clause::Level(other, size.filter(|_| other != Level::Seq))).collect()
        }
        Clause::Defaultmap(_, category) => [Implicit::Tofrom, Implicit::Default]
            .map(|behaviour| Clause::Defaultmap(behaviour, category))
            .into(),
        Clause::Async(None) => vec![Clause::Async(Some(1))],
        _ => Vec::new(),
    }
}

/// Each hint of a statement in its other forms.
pub(super) fn other_forms(program: &Program, stmt: &Stmt, catalog: &Catalog) -> Vec<Rewrite> {
    let has_hints =
        |directive: &&Directive| directive.clauses.iter().any(|clause| matches!(clause, Clause::Hint(_)));
    let Some(directive) = stmt.directive().filter(has_hints) else { return Vec::new() };
    let mut changes = other_hints(stmt.id, directive, &hint_forms(program, catalog));
    changes.retain(|change| matches!(change, Rewrite::ReplaceClause { .. }));
    changes
}

/// Each hint that the directive has with other arguments, and each that it lacks.
fn other_hints(node: NodeId, directive: &Directive, features: &[Vec<Hint>]) -> Vec<Rewrite> {
    let mut changes = Vec::new();
    for forms in features {
        let Some(plainest) = forms.first().filter(|hint| hint.on.iter().any(|leaf| directive.has(*leaf)))
        else {
            continue;
        };
        let rivals = |clause: &&Clause| {
            let mut both = CompatibleHints::default();
            matches!(clause, Clause::Hint(hint) if !(both.admit(hint) && both.admit(plainest)))
        };
        match directive.clauses.iter().find(rivals) {
            None => changes.push(Rewrite::AddClause(vec![node], Clause::Hint(plainest.clone()))),
            Some(from) => changes.extend(forms.iter().take(2).map(|to| Rewrite::ReplaceClause {
                site: ClauseSite::Node(node),
                from: from.clone(),
                to: Clause::Hint(to.clone()),
            })),
        }
    }
    changes
}

/// Sizes, levels and bindings that the directive leaves to the compiler.
fn additions(program: &Program, stmt: &Stmt, directive: &Directive) -> Vec<Rewrite> {
    use Setting::{NumGangs, NumTeams, NumThreads, NumWorkers, ThreadLimit, VectorLength};
    let sizes = [
        (NumTeams, 1),
        (NumThreads, 1),
        (ThreadLimit, 1),
        (NumGangs, 1),
        (NumWorkers, 1),
        (VectorLength, 32),
    ];
    let sizes = sizes.map(|(setting, value)| Clause::Setting(setting, Expr::int(value)));
    let levels =
        [Level::Seq, Level::Gang, Level::Worker, Level::Vector].map(|level| Clause::Level(level, None));
    let flags = [
        Flag::Independent,
        Flag::BindTeams,
        Flag::BindParallel,
        Flag::BindThread,
        Flag::Finalize,
        Flag::IfPresent,
    ];
    let inner: Vec<_> =
        stmt.blocks().flat_map(|body| query::inner_counters(body, directive.loop_depth())).collect();
    let private =
        (query::is_fortran(program) && !inner.is_empty()).then(|| Clause::list(ListKind::Private, inner));
    let clauses = sizes.into_iter().chain(levels).chain(flags.map(Clause::Flag)).chain(private);
    clauses
        .filter(|clause| repair::takes(&directive.leaves, clause))
        .map(|clause| Rewrite::AddClause(vec![stmt.id], clause))
        .collect()
}

/// `device_type` on each directive that controls the device, and on all of them.
fn naming_the_device(program: &Program) -> Vec<Rewrite> {
    let mut changes = Vec::new();
    for clause in GpuVendor::VARIANTS.iter().copied().map(Clause::from) {
        let lacks_it = |stmt: &&Stmt| {
            stmt.directive().is_some_and(|directive| {
                let named = directive.clauses.iter().any(|other| matches!(other, Clause::DeviceType(_)));
                query::stands_alone(stmt) && !named && repair::takes(&directive.leaves, &clause)
            })
        };
        let nodes: Vec<_> = program.statements().into_iter().filter(lacks_it).map(|stmt| stmt.id).collect();
        changes.extend(nodes.iter().map(|node| Rewrite::AddClause(vec![*node], clause.clone())));
        changes.push(Rewrite::AddClause(nodes, clause));
    }
    changes
}

/// A clause for each variable that a compute region uses without one.
pub(super) fn explicit_data(program: &Program, stmt: &Stmt) -> Vec<Rewrite> {
    let StmtKind::Construct { directive, body } = &stmt.kind else { return Vec::new() };
    if !directive.offloads() {
        return Vec::new();
    }
    let settles = |clause: &&Clause| matches!(clause, Clause::List { kind, .. } if *kind != ListKind::Lastprivate && !kind.is_depend());
    let listed: BTreeSet<VarId> =
        directive.clauses.iter().filter(settles).flat_map(Clause::items).map(|item| item.var).collect();
    let declared_inside: BTreeSet<_> = query::nested(body).into_iter().flat_map(Stmt::bound).collect();
    let both_ways = repair::both_ways(directive.leaves[0]);
    let inwards = if both_ways == ListKind::Copy { ListKind::Copyin } else { ListKind::MapTo };
    let mut changes = Vec::new();
    for var in query::vars_in(std::slice::from_ref(stmt)) {
        let is_implicit = !listed.contains(&var)
            && !declared_inside.contains(&var)
            && program.vars[&var].scope != Scope::Counter;
        let Some(item) = values::contents(program, var.into()).filter(|_| is_implicit) else { continue };
        let private = matches!(program.vars[&var].ty, Type::Scalar(_)).then_some(ListKind::Firstprivate);
        let kinds = private.into_iter().chain([both_ways, inwards]);
        changes
            .extend(kinds.map(|kind| Rewrite::AddClause(vec![stmt.id], Clause::list(kind, [item.clone()]))));
    }
    changes
}

/// Each clause moved to the directive around this one, or to one inside it.
fn moves(program: &Program, node: NodeId, directive: &Directive) -> Vec<Rewrite> {
    let around =
        |node| query::surroundings(program, node)?.1.into_iter().find(|stmt| stmt.directive().is_some());
    let parent = around(node).map(|stmt| stmt.id);
    let is_neighbour =
        |stmt: &&Stmt| Some(stmt.id) == parent || around(stmt.id).is_some_and(|outer| outer.id == node);
    let mut changes = Vec::new();
    for neighbour in
        program.statements().into_iter().filter(|stmt| stmt.directive().is_some()).filter(is_neighbour)
    {
        let taken = directive
            .clauses
            .iter()
            .filter(|clause| neighbour.directive().is_some_and(|d| repair::takes(&d.leaves, clause)));
        changes.extend(taken.map(|clause| Rewrite::MoveClause {
            from: node,
            to: neighbour.id,
            clause: clause.clone(),
        }));
    }
    changes
}
