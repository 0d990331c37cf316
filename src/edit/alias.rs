//! Replaces another name for storage by the storage itself: dummies, pointers, `associate` names.

use std::collections::BTreeMap;

use super::{values, walk};
use crate::ir::{BinaryOp, Block, Expr, PartMut, Path, Program, Scalar, Step, Subscript, Type, VarId};

/// Writes `actual` for `name` throughout `block`.
pub(super) fn substitute(program: &Program, block: &mut Block, name: VarId, actual: &Path) -> Option<()> {
    let mut complete = true;
    let answer = |expr: &mut Expr| {
        if *expr == Expr::Present(name) {
            *expr = values::one(Scalar::Logical);
        } else if matches!(expr, Expr::Inquire(_, path, _) if path.var == name) {
            complete &= values::settle(program, expr).map(|value| *expr = value).is_some();
        }
    };
    walk::rewrite_in(block, walk::exprs(answer));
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
                last[0] = Subscript::range(first, Expr::int(1), 1);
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
            walk::fold_all(PartMut::Expr(&mut place));
            place
        };
        match inner {
            Subscript::At(at) => *subscript = Subscript::At(place(at)),
            Subscript::Range { first, count, stride: step, .. } => {
                *subscript = Subscript::range(place(first), count.clone(), stride * step);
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
    walk::retain(program, |stmt| stmt.repointed().all(|path| *path != name.into()));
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

/// Replaces the reads of the scalar `var` in `block` by `value`.
pub(super) fn replace_reads(block: &mut Block, var: VarId, value: &Expr) {
    let read = Expr::read(var);
    let replace = |expr: &mut Expr| {
        if *expr == read {
            *expr = value.clone();
        }
    };
    walk::rewrite_in(block, walk::exprs(replace));
}

/// A visitor that replaces variables by others of the same type.
pub(super) fn renaming(renamed: &BTreeMap<VarId, VarId>) -> impl FnMut(PartMut<'_>) {
    |part| {
        if let PartMut::Var(var) | PartMut::Path(Path { var, .. }) = part {
            *var = *renamed.get(var).unwrap_or(var);
        }
    }
}
