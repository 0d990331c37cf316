//! Random changes that lead from a small program to its neighbours. Unlike the reducer's, most make it less plain.

use strum::IntoEnumIterator;

use super::{
    apply::Edit,
    change::{ClauseSite, Rewrite},
    controls,
    holder::Holder,
    query, repair, values, walk,
};
use crate::{
    grammar::Catalog,
    ir::{
        Bounds, Clause, Directive, Expr, Extent, Flag, Implicit, Indirection, Leaf, ListKind, Model,
        Modifier, NodeId, Path, Program, Scalar, Scope, Step, StmtKind, Type, VarId,
    },
};

/// OpenMP's constructs that may stand in for each other, with a loop and without.
const LOOP_CONSTRUCTS: [&[Leaf]; 10] = {
    use Leaf::{Distribute, For, Loop, Parallel, Simd, Teams};
    [
        &[Simd],
        &[Parallel, For],
        &[Parallel, For, Simd],
        &[Parallel, Loop],
        &[Teams, Loop],
        &[Teams, Distribute],
        &[Teams, Distribute, Simd],
        &[Teams, Distribute, Parallel, For],
        &[Teams, Distribute, Parallel, For, Simd],
        &[For],
    ]
};
const BLOCK_CONSTRUCTS: [&[Leaf]; 3] = [&[], &[Leaf::Parallel], &[Leaf::Teams]];

/// Gives a number below its argument.
pub(crate) type Dice<'d> = &'d mut dyn FnMut(usize) -> usize;

/// `program` with one change, unless the one that was drawn does not fit. The oracle has yet to see it.
pub(crate) fn mutant(program: &Program, catalog: &Catalog, dice: Dice<'_>) -> Option<Program> {
    let changes = match dice(8) {
        0 => return referenced(program, one_of(data(program), dice)?, dice),
        1 => return globalised(program, one_of(data(program), dice)?, dice),
        2 => retypings(program),
        3 => each_directive(program, other_constructs),
        4 => each_directive(program, other_lists),
        5 => each_directive(program, |node, directive| further_clauses(program, node, directive)),
        _ => controls::changes(program, catalog),
    };
    let edits = changes.into_iter().map(Edit).filter(|edit| !edit.operation().loses_statements());
    one_of(edits.collect(), dice)?.apply(program)
}

fn one_of<T>(mut options: Vec<T>, dice: Dice<'_>) -> Option<T> {
    (!options.is_empty()).then(|| options.swap_remove(dice(options.len())))
}

/// The variables of the program's own body.
fn data(program: &Program) -> Vec<VarId> {
    let own = program.vars.iter().filter(|(_, var)| matches!(var.scope, Scope::Entry | Scope::Global));
    own.map(|(id, _)| *id).collect()
}

fn each_directive(program: &Program, changes: impl Fn(NodeId, &Directive) -> Vec<Rewrite>) -> Vec<Rewrite> {
    let statements = program.statements().into_iter();
    statements.filter_map(|stmt| Some(changes(stmt.id, stmt.directive()?))).flatten().collect()
}

/// One declaration, or all of one type, in each other type.
fn retypings(program: &Program) -> Vec<Rewrite> {
    let mut changes = Vec::new();
    for holder in Holder::all(program) {
        let Some(from) = holder.ty(program).and_then(|ty| ty.base().scalar()) else { continue };
        changes.extend(Scalar::iter().map(|to| Rewrite::Retype { only: Some(holder.clone()), from, to }));
    }
    changes
}

fn other_constructs(node: NodeId, directive: &Directive) -> Vec<Rewrite> {
    let is_openmp = directive.leaves.iter().all(|leaf| !leaf.is_openacc());
    let others: &[&[Leaf]] = match (directive.takes_loop(), directive.offloads()) {
        (true, _) if is_openmp => &LOOP_CONSTRUCTS,
        (false, true) if is_openmp => &BLOCK_CONSTRUCTS,
        _ => &[],
    };
    let target = &directive.leaves[..usize::from(directive.offloads())];
    let from = || directive.leaves.clone();
    others.iter().map(|to| Rewrite::Leaves { node, from: from(), to: [target, to].concat() }).collect()
}

/// Each list clause as every other that its directive takes, and with each modifier.
fn other_lists(node: NodeId, directive: &Directive) -> Vec<Rewrite> {
    let mut changes = Vec::new();
    for from in &directive.clauses {
        let Clause::List { kind, items, .. } = from else { continue };
        let kinds = ListKind::iter().map(|kind| Clause::list(kind, items.clone()));
        let modified = Modifier::iter().map(|own| Clause::List {
            kind: *kind,
            modifiers: vec![own],
            items: items.clone(),
        });
        let taken = kinds.chain(modified).filter(|to| repair::takes(&directive.leaves, to));
        changes.extend(taken.map(|to| Rewrite::ReplaceClause {
            site: ClauseSite::Node(node),
            from: from.clone(),
            to,
        }));
    }
    changes
}

/// Each variable in each list, and each clause without one, that a directive takes.
fn further_clauses(program: &Program, node: NodeId, directive: &Directive) -> Vec<Rewrite> {
    let items = data(program).into_iter().filter_map(|var| values::contents(program, var.into()));
    let lists = items.flat_map(|item| ListKind::iter().map(move |kind| Clause::list(kind, [item.clone()])));
    let defaults = Implicit::iter().map(|behaviour| Clause::Defaultmap(behaviour, None));
    let clauses = lists.chain(Flag::iter().map(Clause::Flag)).chain(defaults).chain([Clause::Async(None)]);
    let taken = clauses.filter(|clause| repair::takes(&directive.leaves, clause));
    taken.map(|clause| Rewrite::AddClause(vec![node], clause)).collect()
}

/// A variable made global, and half the time declared for the device.
fn globalised(program: &Program, id: VarId, dice: Dice<'_>) -> Option<Program> {
    let kinds: &[ListKind] = match program.dialect.model() {
        Model::OpenMp => &[ListKind::Enter],
        Model::OpenAcc => &[ListKind::Create, ListKind::Copyin],
    };
    let mut changed = program.clone();
    let var = changed.vars.get_mut(&id)?;
    (var.scope, var.declared) = (Scope::Global, kinds.get(dice(2 * kinds.len())).copied());
    Some(changed)
}

/// A Fortran variable made a pointer or an allocatable, which is allocated first of all.
fn referenced(program: &Program, id: VarId, dice: Dice<'_>) -> Option<Program> {
    let kind = [Indirection::Allocatable, Indirection::Pointer][dice(2)];
    let (target, dims) = match &program.vars[&id].ty {
        _ if !query::is_fortran(program) => return None,
        Type::Reference { .. } => return Edit(Rewrite::Indirect(Holder::Var(id), kind)).apply(program),
        Type::Array { element, dims } => (element.clone(), &dims[..]),
        other => (Box::new(other.clone()), &[][..]),
    };
    let bounds = dims.iter().map(|dim| match dim.extent {
        Extent::Size(size) => Some(Bounds { lower: dim.lower, extent: Expr::Size(size) }),
        Extent::Variable(_) | Extent::Assumed => None,
    });
    let (bounds, mut changed) = (bounds.collect::<Option<Vec<_>>>()?, program.clone());
    changed.vars.get_mut(&id)?.ty = Type::Reference { kind, target, rank: u8::try_from(dims.len()).ok()? };
    if dims.is_empty() {
        walk::rewrite_paths(&mut changed, |path| {
            if path.var == id {
                path.steps.insert(0, Step::Deref);
            }
        });
        // A clause names the reference itself.
        let whole = Path::from(id).then(Step::Deref);
        walk::each_clause_list(&mut changed, |clauses| {
            let items = clauses.iter_mut().filter_map(Clause::items_mut).flatten();
            items.filter(|item| **item == whole).for_each(|item| item.steps.clear());
        });
    }
    let allocation = changed.stmt(StmtKind::Allocate { target: id.into(), bounds });
    changed.body.insert(0, allocation);
    Some(changed)
}
