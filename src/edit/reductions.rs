//! The edits that may make a program smaller.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::apply::{Edit, distinct};
use super::change::{Attribute, ClauseSite, FEWEST, Pass, Restatement, Rewrite};
use super::clauses;
use super::holder::Holder;
use super::query;
use super::{alias, erase, forms, kinds, numbers, retype, size, values};
use crate::ir::{
    Bearer, Clause, Constant, Directive, EntryPoint, Expr, Indirection, Level, ListKind, Model, NodeId, Part,
    Path, Placement, Program, Scalar, Scope, Step, Stmt, StmtKind, Subscript, VarId, Variable,
};
use crate::oracle::Checked;

/// Pairs of variables are tried as one only in a program with at most this many.
const FEW_VARIABLES: usize = 8;

/// The edits of one pass that make `checked` smaller, each with a different result. The oracle has
/// yet to see them.
pub fn reductions_in(checked: &Checked, pass: Pass) -> Vec<Edit> {
    let (program, start) = (checked.program(), size(checked.program()));
    distinct(program, changes_in(program, pass), |result| size(result) < start)
}

/// The edits of one pass, not yet applied to see what they do: for a caller that applies each anyway.
pub(crate) fn untried_reductions(program: &Program, pass: Pass) -> Vec<Edit> {
    changes_in(program, pass).into_iter().map(Edit).collect()
}

fn changes_in(program: &Program, pass: Pass) -> Vec<Rewrite> {
    let mut changes = coarse(program);
    changes.extend(program_wide(program));
    changes.extend(Holder::all(program).iter().flat_map(|holder| of_declaration(program, holder)));
    changes.extend(program.statements().into_iter().flat_map(|stmt| of_statement(program, stmt)));
    changes.extend(of_sizes(program));
    changes.retain(|change| change.pass() == pass);
    changes
}

/// Slices, prefixes, runs and partners.
fn coarse(program: &Program) -> Vec<Rewrite> {
    let statements = program.statements();
    let ids =
        |wanted: fn(&Stmt) -> bool| statements.iter().filter(move |stmt| wanted(stmt)).map(|stmt| stmt.id);
    let mut changes: Vec<_> = ids(query::offloads).map(Rewrite::Isolate).collect();
    for inputs in [false, true] {
        changes.extend(ids(query::observes).map(|observation| Rewrite::Slice { observation, inputs }));
    }
    changes.push(Rewrite::Remove(ids(query::observes).collect()));
    for (_, body) in query::bodies(program) {
        for until in
            body.iter().rev().filter(|stmt| stmt.blocks().next().is_some() || query::callee(stmt).is_some())
        {
            changes.extend(
                [false, true].map(|keep_directives| Rewrite::Prefix { until: until.id, keep_directives }),
            );
        }
    }

    let mut runs: Vec<&[Stmt]> = Vec::new();
    for block in query::all_blocks(program) {
        let lengths = std::iter::successors(Some(block.len()), |length| Some(length / 2));
        runs.extend(lengths.take_while(|length| *length > 1).flat_map(|length| block.rchunks(length)));
        runs.extend(block.rchunks(1));
    }
    runs.sort_by_cached_key(|run| std::cmp::Reverse(query::nested(run).len()));
    changes.extend(runs.iter().map(|run| Rewrite::Remove(run.iter().map(|stmt| stmt.id).collect())));
    changes.extend(partners(program, &statements));
    changes
}

/// Removes together what is legal only together: an entry and its exit, a queue and its wait.
fn partners(program: &Program, statements: &[&Stmt]) -> Vec<Rewrite> {
    let mut changes = Vec::new();
    for var in program.vars.keys().copied() {
        let managing = statements
            .iter()
            .filter(|stmt| query::manages_storage(stmt) && query::own_vars(stmt).contains(&var));
        changes.extend(groups(managing.map(|stmt| stmt.id).collect()).map(Rewrite::Remove));
        let lists = |stmt: &&&Stmt| stmt.listed().any(|listed| listed == var);
        changes.extend(
            groups(statements.iter().filter(lists).map(|stmt| stmt.id).collect())
                .map(|nodes| Rewrite::Unlist(nodes, var)),
        );
    }
    let controls_device = |stmt: &&&Stmt| query::stands_alone(stmt) && stmt.listed().next().is_none();
    changes.extend(
        groups(statements.iter().filter(controls_device).map(|stmt| stmt.id).collect()).map(Rewrite::Remove),
    );
    changes
}

/// All of `nodes`, and each pair that is at most three apart.
fn groups(nodes: Vec<NodeId>) -> impl Iterator<Item = Vec<NodeId>> {
    let pairs: Vec<_> =
        (1..=3).flat_map(|gap| nodes.iter().zip(nodes.iter().skip(gap))).map(|(a, b)| vec![*a, *b]).collect();
    (nodes.len() > 2).then_some(nodes).into_iter().chain(pairs)
}

/// The edits that belong to no statement or variable.
pub(super) fn program_wide(program: &Program) -> Vec<Rewrite> {
    let mut changes = forms::program_wide(program);
    changes.extend([
        Rewrite::RemoveUnused,
        Rewrite::Entry(EntryPoint::Main),
        Rewrite::DropHints(None),
        Rewrite::Rebound(None),
        Rewrite::ShareCounters,
    ]);
    changes.extend(
        [
            Restatement::SmallValues,
            Restatement::WholeNumbers,
            Restatement::Sum,
            Restatement::WholeChecksum,
            Restatement::ConstantFill,
            Restatement::PlainLoop,
            Restatement::Directive,
        ]
        .map(|form| Rewrite::Restate(None, form)),
    );
    let scalars = Holder::all(program).into_iter().filter_map(|holder| holder.ty(program)?.base().scalar());
    for from in scalars.collect::<BTreeSet<_>>() {
        changes.extend(plainer_types(from).map(|to| Rewrite::Retype { only: None, from, to }));
    }
    changes.extend(program.vars.keys().filter_map(|var| plain_counter(program, *var)));
    let mut kinds: Vec<&Clause> = Vec::new();
    for clause in program.statements().into_iter().flat_map(query::clauses) {
        if !kinds.iter().any(|other| clauses::same_kind(other, clause)) {
            kinds.push(clause);
        }
    }
    changes.extend(kinds.into_iter().map(|clause| Rewrite::RemoveClause(None, clause.clone())));
    for id in program.procedures.keys().copied() {
        changes.extend([
            Rewrite::RemoveProcedure(id),
            Rewrite::Routine(id, None),
            Rewrite::Routine(id, Some(Level::Seq)),
        ]);
        let placements = [Placement::Internal, Placement::Module, Placement::External];
        changes.extend(
            placements
                .into_iter()
                .skip(usize::from(!query::is_fortran(program)))
                .map(|placement| Rewrite::Place(id, placement)),
        );
    }
    for (id, record) in &program.records {
        changes.extend([Rewrite::RemoveMapper(*id), Rewrite::Flatten(*id)]);
        changes.extend(
            record.mapper.iter().flat_map(|mapper| of_clauses(ClauseSite::Mapper(*id), &mapper.clauses)),
        );
    }
    changes
}

/// Makes a loop counter a default integer, if it is not.
fn plain_counter(program: &Program, var: VarId) -> Option<Rewrite> {
    let counter = program.vars.get(&var).filter(|var| var.scope == Scope::Counter)?;
    let from = counter.ty.scalar().filter(|ty| *ty != Scalar::I32)?;
    Some(Rewrite::Retype { only: Some(Holder::Var(var)), from, to: Scalar::I32 })
}

/// The types to try in place of `ty`; the wider ones hold values that `I32` cannot.
fn plainer_types(ty: Scalar) -> impl Iterator<Item = Scalar> {
    let wide = if ty.is_integer() { Some(Scalar::I64) } else { ty.is_numeric().then_some(Scalar::F64) };
    [Scalar::I32].into_iter().chain(wide).take_while(move |other| *other != ty)
}

/// The edits of one variable or member.
pub(super) fn of_declaration(program: &Program, holder: &Holder) -> Vec<Rewrite> {
    let Some(ty) = holder.ty(program) else { return Vec::new() };
    let mut changes = vec![Rewrite::Erase(holder.clone())];
    if ty != ty.base() {
        changes.extend([
            Rewrite::Fix(holder.clone()),
            Rewrite::Indirect(holder.clone(), Indirection::Allocatable),
        ]);
        changes.extend((0..ty.rank()).rev().map(|dim| Rewrite::DropDimension(holder.clone(), dim)));
        changes.extend(query::is_fortran(program).then(|| Rewrite::Rebound(Some(holder.clone()))));
    }
    if let Some(from) = ty.base().scalar() {
        changes.extend(plainer_types(from).map(|to| Rewrite::Retype {
            only: Some(holder.clone()),
            from,
            to,
        }));
    }
    let Holder::Var(id) = *holder else { return changes };
    let var = &program.vars[&id];
    changes.extend(forms::of(Bearer::Variable(id), var.form.as_ref()));
    changes.extend([Rewrite::Localise(id), Rewrite::Dissolve(id), Rewrite::SumUp(id)]);
    changes.extend(Attribute::iter().map(|attribute| Rewrite::RemoveAttribute(id, attribute)));
    if let Some(kind) = var.declared {
        let plain = if kind == ListKind::Link && program.dialect.model() == Model::OpenMp {
            ListKind::Enter
        } else {
            ListKind::Create
        };
        changes.extend([Rewrite::Declare(id, None), Rewrite::Declare(id, Some(plain))]);
    }
    let pointed = program.statements().into_iter().filter(|stmt| matches!(stmt.kind, StmtKind::Point { .. }));
    let targets = pointed.flat_map(|stmt| erase::aliases(program, stmt)).filter(|(name, _)| *name == id);
    changes.extend(targets.map(|(_, target)| Rewrite::Substitute(id, target)));
    if program.vars.len() <= FEW_VARIABLES && !matches!(var.scope, Scope::Dummy(..) | Scope::Inner) {
        let alike = |other: &Variable| {
            other.scope == var.scope && other.ty.base() == ty.base() && other.ty.rank() == ty.rank()
        };
        let others = program.vars.iter().filter(|(other, var)| **other != id && alike(var));
        changes.extend(others.map(|(other, _)| Rewrite::Substitute(id, (*other).into())));
    }
    changes
}

/// The edits of one statement, short of removing it.
pub(super) fn of_statement(program: &Program, stmt: &Stmt) -> Vec<Rewrite> {
    let node = stmt.id;
    let mut changes = Vec::from_iter(forms::of(Bearer::Statement(node), stmt.form.as_ref()));
    if let Some((id, callee)) = query::callee(stmt).and_then(|id| program.procedures.get_key_value(&id)) {
        changes.extend(forms::of(Bearer::Procedure(*id), callee.form.as_ref()));
    }
    if stmt.blocks().next().is_some() {
        changes.push(Rewrite::Unwrap(node));
    }
    changes.extend(stmt.directive().into_iter().flat_map(|directive| of_directive(node, directive)));
    changes.extend(matches!(stmt.kind, StmtKind::If { .. }).then_some(Rewrite::TakeOtherwise(node)));
    changes.extend(matches!(stmt.kind, StmtKind::Atomic { .. }).then_some(Rewrite::DropHints(Some(node))));
    changes.extend(query::callee(stmt).map(|_| Rewrite::Inline(node)));
    let (.., plainer) = kinds::profile(program, stmt);
    changes.extend(plainer.iter().map(|form| Rewrite::Restate(Some(node), *form)));
    // Other statements may rely on these constants' size.
    changes.extend(
        numbers::forms(program, stmt)
            .flat_map(|form| [Some(node), None].map(|only| Rewrite::Restate(only, form))),
    );
    changes.extend(query::counter_of(stmt).and_then(|counter| plain_counter(program, counter)));
    for from in stmt.parts().into_iter().filter_map(Part::path) {
        let others = other_paths(program, stmt, from).into_iter().filter(|to| to != from);
        changes.extend(others.map(|to| Rewrite::ReplacePath { node, from: from.clone(), to }));
    }
    changes.extend(of_expressions(program, stmt));
    changes
}

fn of_directive(node: NodeId, directive: &Directive) -> Vec<Rewrite> {
    let mut changes = vec![Rewrite::Merge(node)];
    changes.extend(directive.offloads().then_some(Rewrite::Serialise(node)));
    let leaves = &directive.leaves;
    let runs = (1..leaves.len()).rev().flat_map(|length| leaves.windows(length));
    changes.extend(runs.map(|run| Rewrite::Leaves { node, from: run.to_vec(), to: Vec::new() }));
    changes.extend(of_clauses(ClauseSite::Node(node), &directive.clauses));
    changes
}

/// Removals of clauses and items, and plainer forms of clauses.
fn of_clauses(site: ClauseSite, clauses: &[Clause]) -> Vec<Rewrite> {
    let mut changes: Vec<_> =
        clauses.iter().map(|clause| Rewrite::RemoveClause(Some(site), clause.clone())).collect();
    for clause in clauses {
        let items = clause.items().iter().filter(|_| clause.items().len() > 1);
        changes.extend(items.map(|item| Rewrite::RemoveItem {
            site,
            clause: clause.clone(),
            item: item.clone(),
        }));
        let plainer = plainer_clauses(clause).into_iter();
        changes.extend(plainer.map(|to| Rewrite::ReplaceClause { site, from: clause.clone(), to }));
    }
    changes
}

fn plainer_clauses(clause: &Clause) -> Vec<Clause> {
    fn each_left_out<T: Clone>(all: &[T]) -> impl Iterator<Item = Vec<T>> {
        (0..all.len()).map(|position| [&all[..position], &all[position + 1..]].concat())
    }
    match clause.clone() {
        Clause::List { kind, modifiers, items } => each_left_out(&modifiers)
            .map(|modifiers| Clause::List { kind, modifiers, items: items.clone() })
            .collect(),
        Clause::Reduction { combiner, declared: true, items } => {
            vec![Clause::Reduction { combiner, declared: false, items }]
        }
        Clause::Linear(_, items) => vec![Clause::Linear(1, items)],
        Clause::Level(level, Some(size)) => [None, Some(1), Some(size / 2)]
            .map(|size| Clause::Level(level, size.map(|n: u32| n.max(1))))
            .into(),
        Clause::Collapse(depth @ 2..) => vec![Clause::Collapse(depth - 1)],
        Clause::Tile(sizes) => {
            let shorter = each_left_out(&sizes).filter(|rest| !rest.is_empty());
            shorter.chain([1, 2].map(|size| vec![Some(size); sizes.len()])).map(Clause::Tile).collect()
        }
        Clause::Async(Some(_)) => vec![Clause::Async(None)],
        Clause::Wait(queues) => {
            [Vec::new()].into_iter().chain(each_left_out(&queues)).map(Clause::Wait).collect()
        }
        _ => Vec::new(),
    }
}

/// What might stand in place of `path`: the whole of which it is a part, the same section without
/// strides, or one element where all were printed or filled.
fn other_paths(program: &Program, stmt: &Stmt, path: &Path) -> Vec<Path> {
    let mut others = Vec::new();
    let takes_arrays = stmt.directive().is_some() || values::rank(program, path) > 0;
    if takes_arrays || query::observes(stmt) {
        let shorter = (0..path.steps.len())
            .filter(|length| stmt.directive().is_some() || length + 1 == path.steps.len());
        others.extend(shorter.filter_map(|length| values::contents(program, path.prefix(length))));
        let mut contiguous = path.clone();
        for step in &mut contiguous.steps {
            let Step::Select(subscripts) = step else { continue };
            for subscript in subscripts {
                let Subscript::Range { stride, stride_in, .. } = subscript else { continue };
                // A stride first loses its variable, and then its gaps.
                *stride = if stride_in.take().is_some() { *stride } else { 1 };
            }
        }
        others.push(contiguous);
    }
    if matches!(stmt.kind, StmtKind::Observe { .. } | StmtKind::Fill { .. })
        && let Some(shape) = values::shape(program, path).filter(|shape| !shape.is_empty())
    {
        let lower: Vec<_> = shape.iter().map(|bounds| bounds.lower).collect();
        let first = Vec::from_iter(lower.iter().copied().map(Expr::int));
        let last =
            shape.iter().map(|b| Some(values::settle(program, &b.extent)?.plus(b.lower - 1))).collect();
        for corner in [Some(first), last].into_iter().flatten() {
            others.extend(alias::select(
                program,
                path,
                &corner.into_iter().map(Subscript::At).collect::<Vec<_>>(),
                &lower,
            ));
        }
    }
    others
}

/// Replacements of a statement's expressions, larger ones first.
fn of_expressions(program: &Program, stmt: &Stmt) -> Vec<Rewrite> {
    let as_expr = |part| if let Part::Expr(expr) = part { Some(expr) } else { None };
    let all: Vec<&Expr> = query::below(stmt.parts()).into_iter().filter_map(as_expr).collect();
    let mut changes = Vec::new();
    for (position, from) in all.iter().copied().enumerate() {
        let Some(ty) = program.type_of(from).filter(|_| !all[..position].contains(&from)) else { continue };
        let count = all.iter().filter(|other| **other == from).count();
        for to in simpler_expressions(program, from, ty).into_iter().filter(|to| to != from) {
            let occurrences = [None].into_iter().chain((0..count).filter(|_| count > 1).map(Some));
            changes.extend(occurrences.map(|nth| Rewrite::ReplaceExpr {
                node: stmt.id,
                from: from.clone(),
                to: to.clone(),
                nth,
            }));
        }
    }
    changes
}

fn simpler_expressions(program: &Program, expr: &Expr, ty: Scalar) -> Vec<Expr> {
    let mut simpler = vec![values::one(ty)];
    simpler.extend((ty != Scalar::Char).then_some(Expr::Literal(ty, 0)));
    // As a loop's bound, this keeps a second iteration.
    simpler.extend(ty.is_numeric().then_some(Expr::Literal(ty, FEWEST)));
    match expr {
        Expr::Literal(..) | Expr::Scaled(..) if ty.is_numeric() => {
            simpler.extend(Constant::of(expr).into_iter().flat_map(numbers::smaller));
        }
        // A size shrinks by an edit of its own, together with everything that shares it.
        Expr::Size(_) => {}
        _ => {
            simpler.extend(values::settle(program, expr).filter(|_| ty == Scalar::I32));
            let inside = query::below([Part::Expr(expr)]).into_iter().skip(1);
            let operands = inside.filter_map(|part| match part {
                Part::Expr(Expr::Literal(..) | Expr::Scaled(..)) | Part::Path(_) | Part::Var(_) => None,
                Part::Expr(operand) => Some(retype::convert(operand.clone(), program.type_of(operand)?, ty)),
            });
            simpler.extend(operands.collect::<Vec<_>>().into_iter().rev());
        }
    }
    simpler
}

pub(super) fn of_sizes(program: &Program) -> Vec<Rewrite> {
    let mut changes: Vec<_> = [FEWEST, 4, 8, 64].map(|limit| Rewrite::Cap(None, limit)).into();
    changes.push(Rewrite::HalveSizes);
    for (id, size) in &program.sizes {
        // Ever smaller steps find the least size that a bug needs in few tests.
        let steps = std::iter::successors(Some(size / 2), |step| Some(step / 4)).take_while(|step| *step > 1);
        let limits = [FEWEST].into_iter().chain(steps.chain([1]).map(|step| size - step));
        changes.extend(limits.filter(|limit| *limit >= FEWEST).map(|limit| Rewrite::Cap(Some(*id), limit)));
    }
    changes
}
