//! Replaces a call by the statements of its procedure.

use std::collections::BTreeMap;

use super::alias::{self, renaming, substitute};
use super::holder::Holder;
use super::{erase, query, structure, walk};
use crate::ir::{
    Argument, Block, Expr, Extent, NodeId, Part, PartMut, ProcId, Program, Scope, Stmt, StmtKind, Type, VarId,
};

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
            alias::replace_reads(&mut body, dummy, &value);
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
        *block = std::mem::take(block)
            .into_iter()
            .map(|stmt| Stmt { form: stmt.form, ..program.stmt(stmt.kind) })
            .collect();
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
