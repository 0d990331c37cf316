//! Replaces another name for storage by the storage itself: dummies, pointers, `associate` names.

use std::collections::BTreeMap;

use super::query::{self, Holder};
use super::walk::{self, PartMut};
use super::{erase, structure, values};
use crate::ir::{
    Argument, BinaryOp, Block, Expr, Extent, NodeId, Part, Path, ProcId, Program, Scope, Step, StmtKind,
    Subscript, Type, VarId,
};

/// Writes `actual` for `name` throughout `block`.
pub(super) fn substitute(program: &Program, block: &mut Block, name: VarId, actual: &Path) -> Option<()> {
    let mut complete = true;
    walk::rewrite_in(block, |part| {
        if let PartMut::Expr(expr) = part {
            match expr {
                Expr::Present(var) if *var == name => *expr = values::one(crate::ir::Scalar::Logical),
                Expr::Inquire(_, path, _) if path.var == name => match values::settle(program, expr) {
                    Some(value) => *expr = value,
                    None => complete = false,
                },
                _ => {}
            }
        }
    });
    walk::rewrite_in(block, |part| match part {
        PartMut::Path(path) if path.var == name => match rebase(program, path, actual) {
            Some(rebased) => *path = rebased,
            None => complete = false,
        },
        PartMut::Var(var) if *var == name && actual.steps.is_empty() => *var = actual.var,
        _ => {}
    });
    complete.then_some(())
}

/// `path`, which starts from another name for `actual`, as a path from `actual`'s variable.
fn rebase(program: &Program, path: &Path, actual: &Path) -> Option<Path> {
    let formal = &program.vars.get(&path.var)?.ty;
    let mut rebased = actual.clone();
    let rest = match &path.steps[..] {
        [Step::Select(subscripts), rest @ ..] => {
            let lower = values::lower_bounds(program, &path.var.into())
                .filter(|lower| lower.len() == formal.rank())?;
            rebased = select(program, actual, subscripts, &lower)?;
            rest
        }
        [Step::Deref, rest @ ..] | rest => rest,
    };
    let at_reference = matches!(program.designate(&rebased)?.ty, Type::Reference { rank: 0, .. });
    if at_reference && !path.steps.is_empty() && !matches!(path.steps[0], Step::Select(_)) {
        rebased.steps.push(Step::Deref);
    }
    rebased.steps.extend_from_slice(rest);
    Some(rebased)
}

/// The part of the array or section `data` that `subscripts` choose, if it started at `lower`.
pub(super) fn select(
    program: &Program,
    data: &Path,
    subscripts: &[Subscript],
    lower: &[i64],
) -> Option<Path> {
    let mut chosen = data.clone();
    if values::section_step(data).is_none() {
        match program.designate(data)?.ty.rank() {
            // C passes the address of an element for the elements from there on.
            0 => {
                let Step::Select(last) = chosen.steps.last_mut()? else { return None };
                let Subscript::At(first) = last.first()?.clone() else { return None };
                last[0] = Subscript::Range { first, count: Expr::int(1), stride: 1 };
            }
            rank => chosen.steps.push(Step::Select(vec![Subscript::All; rank])),
        }
    }
    let position = values::section_step(&chosen)?;
    let origins = values::lower_bounds(program, &chosen.prefix(position))?;
    let Step::Select(outer) = &mut chosen.steps[position] else { return None };
    let mut inner = subscripts.iter().zip(lower);
    for (subscript, origin) in outer.iter_mut().zip(origins) {
        let (start, stride) = match subscript {
            Subscript::At(_) => continue,
            Subscript::Range { first, stride, .. } => (first.clone(), *stride),
            Subscript::All => (Expr::int(origin), 1),
        };
        let (inner, lower) = inner.next()?;
        let place = |index: &Expr| {
            let offset = Expr::binary(BinaryOp::Mul, Expr::int(stride), index.clone().plus(-lower));
            let mut place = Expr::binary(BinaryOp::Add, offset, start.clone());
            PartMut::Expr(&mut place).walk(&mut |part| {
                if let PartMut::Expr(expr) = part {
                    values::fold(expr);
                }
            });
            place
        };
        match inner {
            Subscript::At(at) => *subscript = Subscript::At(place(at)),
            Subscript::Range { first, count, stride: step } => {
                *subscript =
                    Subscript::Range { first: place(first), count: count.clone(), stride: stride * step };
            }
            Subscript::All => {}
        }
    }
    inner.next().is_none().then_some(chosen)
}

/// Uses `actual` wherever the variable `name` was used.
pub(super) fn replace_variable(program: &mut Program, name: VarId, actual: &Path) -> Option<()> {
    let before = program.clone();
    if actual.var == name || !program.vars.contains_key(&actual.var) {
        return None;
    }
    let sets_up = |kind: &StmtKind| match kind {
        StmtKind::Point { pointer: path, .. }
        | StmtKind::Allocate { target: path, .. }
        | StmtKind::Deallocate { target: path } => *path == name.into(),
        _ => false,
    };
    walk::retain(program, |stmt| !sets_up(&stmt.kind));
    walk::each_clause_list(program, |clauses| {
        if clauses.iter().flat_map(|clause| clause.items()).any(|item| item.var == actual.var) {
            walk::retain_items(clauses, |item| item.var != name);
        }
    });
    substitute(&before, &mut program.body, name, actual)?;
    program
        .procedures
        .values_mut()
        .try_for_each(|procedure| substitute(&before, &mut procedure.body, name, actual))
}

/// Replaces the call `node` by its procedure's statements.
pub(super) fn inline(program: &mut Program, node: NodeId) -> Option<()> {
    let call = query::find(program, node)?;
    let StmtKind::Call { procedure, result, .. } = call.kind.clone() else { return None };
    let shared =
        program.statements().iter().filter(|stmt| query::callee(stmt) == Some(procedure)).count() > 1;
    let id = if shared { duplicate(program, procedure, node)? } else { procedure };
    let before = program.clone();
    let callee = program.procedures.remove(&id)?;
    let mut body = callee.body;
    let mut locals: Vec<_> =
        before.vars.iter().filter(|(_, v)| v.scope == Scope::Local(id)).map(|(id, _)| *id).collect();
    let mut absent = Vec::new();
    erase::fix_extents(program, &before, |var| callee.dummies.contains(&var));
    renew_counters(program, &mut body, node)?;

    for (dummy, actual) in query::bindings(&before, query::find(&before, node)?) {
        let by_value = matches!(before.vars.get(&dummy)?, v if matches!(v.scope, Scope::Dummy(_, p) if p.by_value) && v.ty.scalar().is_some());
        let value = match actual {
            Argument::Place(path) if !by_value => {
                substitute(&before, &mut body, dummy, &path)?;
                continue;
            }
            Argument::Absent => {
                absent.push(dummy);
                continue;
            }
            Argument::Place(path) => Expr::Read(path),
            Argument::Value(value) => value,
        };
        let is_place = |part: Part<'_>| matches!(part, Part::Path(path) if path.var == dummy);
        let is_constant = before.constant(&value).is_some();
        if is_constant && !query::nested(&body).iter().flat_map(|stmt| stmt.parts()).any(is_place) {
            structure::replace_reads(&mut body, dummy, &value);
        } else {
            body.insert(0, program.stmt(StmtKind::Assign { target: dummy.into(), value }));
            locals.push(dummy);
        }
    }
    walk::rewrite_in(&mut body, |part| {
        if let PartMut::Expr(expr) = part
            && let Expr::Present(var) = *expr
            && callee.dummies.contains(&var)
        {
            *expr = Expr::Literal(crate::ir::Scalar::Logical, (!absent.contains(&var)).into());
        }
    });
    if let Some((target, returned)) = result.zip(callee.result) {
        body.push(program.stmt(StmtKind::Assign { target, value: Expr::read(returned) }));
    }
    structure::hoist_locals(program, node, &locals)?;
    walk::splice(program, node, body)?;
    erase::erase(program, absent.into_iter().map(Holder::Var))
}

/// Gives the loops of `body` other counters where those around `node` have the same.
fn renew_counters(program: &mut Program, body: &mut Block, node: NodeId) -> Option<()> {
    let busy: Vec<_> =
        query::surroundings(program, node)?.1.into_iter().filter_map(query::counter_of).collect();
    let clashing: Vec<_> =
        query::counters(body).into_iter().filter(|counter| busy.contains(counter)).collect();
    let renamed = copy_vars(program, clashing)?;
    walk::rewrite_in(body, renaming(&renamed));
    Some(())
}

fn copy_vars(program: &mut Program, vars: Vec<VarId>) -> Option<BTreeMap<VarId, VarId>> {
    let copy = |id| {
        let mut var = program.vars.get(&id)?.clone();
        var.name = query::free_name(program, &var.name);
        Some((id, program.add_var(var)))
    };
    vars.into_iter().map(copy).collect()
}

/// A visitor that replaces variables by others of the same type.
pub(super) fn renaming(renamed: &BTreeMap<VarId, VarId>) -> impl FnMut(PartMut<'_>) {
    |part| {
        if let PartMut::Var(var) | PartMut::Path(Path { var, .. }) = part {
            *var = *renamed.get(var).unwrap_or(var);
        }
    }
}

/// Gives the call `node` a copy of its procedure.
fn duplicate(program: &mut Program, original: ProcId, node: NodeId) -> Option<ProcId> {
    let mut copy = program.procedures.get(&original)?.clone();
    let named = query::vars_in(&copy.body);
    let own = program.vars.iter().filter(|(id, var)| match var.scope {
        Scope::Local(owner) | Scope::Dummy(owner, _) => owner == original,
        scope => scope == Scope::Inner && named.contains(id),
    });
    let renamed = copy_vars(program, own.map(|(id, _)| *id).collect())?;
    let renew = |var: &mut VarId| *var = *renamed.get(var).unwrap_or(var);
    walk::rewrite_in(&mut copy.body, renaming(&renamed));
    copy.dummies.iter_mut().chain(&mut copy.result).for_each(renew);
    walk::each_block_in(&mut copy.body, &mut |block| {
        *block = std::mem::take(block).into_iter().map(|stmt| program.stmt(stmt.kind)).collect();
    });
    let id = program.add_procedure(copy);
    for var in renamed.values() {
        let var = program.vars.get_mut(var)?;
        if let Scope::Local(owner) | Scope::Dummy(owner, _) = &mut var.scope {
            *owner = id;
        }
        if let Type::Array { dims, .. } = &mut var.ty {
            for dim in dims {
                if let Extent::Variable(source) = &mut dim.extent {
                    renew(source);
                }
            }
        }
    }
    if let StmtKind::Call { procedure, .. } = &mut walk::stmt(program, node)?.kind {
        *procedure = id;
    }
    Some(id)
}
