//! Edits of a declaration's storage kind, shape and scope.

use super::change::Attribute;
use super::holder::Holder;
use super::query;
use super::{erase, values, walk};
use crate::ir::{
    Argument, Clause, Dim, Expr, Extent, Indirection, ListKind, PartMut, Path, Program, RecordId, Scalar,
    Scope, Step, Stmt, StmtKind, Subscript, Type, VarId, Variable,
};

pub(super) fn remove_attribute(program: &mut Program, id: VarId, attribute: Attribute) -> Option<()> {
    let is_fortran = query::is_fortran(program);
    let var = program.vars.get_mut(&id)?;
    match (attribute, &mut var.scope) {
        (Attribute::Target, _) => var.is_target = false,
        (Attribute::Common, scope @ Scope::Common) => *scope = Scope::Global,
        (Attribute::Value, Scope::Dummy(_, passing)) if is_fortran => passing.by_value = false,
        (Attribute::AssumedLength, Scope::Dummy(_, passing)) => passing.assumed_length = false,
        (Attribute::Intent, Scope::Dummy(_, passing)) => passing.intent = None,
        (Attribute::Optional, Scope::Dummy(_, passing)) if passing.optional => {
            passing.optional = false;
            walk::rewrite_exprs(program, |expr| {
                if *expr == Expr::Present(id) {
                    *expr = values::one(Scalar::Logical);
                }
            });
            let omits = |stmt| query::bindings(program, stmt).contains(&(id, Argument::Absent));
            let omitting: Vec<_> =
                program.statements().into_iter().filter(|stmt| omits(stmt)).map(|s| s.id).collect();
            walk::retain(program, |stmt| !omitting.contains(&stmt.id));
        }
        (Attribute::Initializer, _) => {
            var.initial.take()?;
            define_first(program, id, Scope::Entry)?;
        }
        _ => return None,
    }
    Some(())
}

/// Gives `var` values at the start of the body whose locals have `scope`.
fn define_first(program: &mut Program, var: VarId, scope: Scope) -> Option<()> {
    let mut pending = vec![Path::from(var)];
    while let Some(path) = pending.pop() {
        match program.designate(&path)?.ty {
            Type::Record(record) => {
                let members = 0..program.records.get(record)?.fields.len();
                pending.extend(members.map(|member| path.clone().then(Step::Member(member))));
            }
            Type::Reference { .. } => {}
            _ => {
                let Some(kind) = values::define(program, &path) else { continue };
                let stmt = program.stmt(kind);
                match scope {
                    Scope::Local(owner) => program.procedures.get_mut(&owner)?.body.insert(0, stmt),
                    _ => program.body.insert(0, stmt),
                }
            }
        }
    }
    Some(())
}

/// Makes a global or a dummy a local of the only body that names it.
pub(super) fn localise(program: &mut Program, id: VarId) -> Option<()> {
    let var = program.vars.get(&id)?.clone();
    let mut users = query::bodies(program).filter(|(_, body)| query::vars_in(body).contains(&id));
    let (scope, _) = users.next()?;
    if users.next().is_some() || !matches!(var.scope, Scope::Global | Scope::Common | Scope::Dummy(..)) {
        return None;
    }
    drop(users);
    let is_dummy = matches!(var.scope, Scope::Dummy(..));
    if is_dummy {
        fix(program, &Holder::Var(id));
        erase::remove_dummies(program, |dummy| dummy == id);
    }
    let mut local = program.vars.remove(&id)?;
    local = Variable {
        name: query::free_name(program, &var.name),
        scope,
        initial: None,
        declared: None,
        ..local
    };
    program.vars.insert(id, local);
    if is_dummy || var.initial.is_some() { define_first(program, id, scope) } else { Some(()) }
}

/// Gives an automatic or assumed-shape array constant extents.
pub(super) fn fix_dims(program: &mut Program, known: &Program, var: VarId) -> Option<()> {
    let mut ty = program.vars.get(&var)?.ty.clone();
    let Type::Array { dims, .. } = &mut ty else { return None };
    for (dim, bounds) in dims.iter_mut().zip(values::shape(known, &var.into())?) {
        if !matches!(dim.extent, Extent::Size(_)) {
            dim.extent = Extent::Size(values::size_for(program, known, &bounds.extent)?);
        }
    }
    program.vars.get_mut(&var)?.ty = ty;
    Some(())
}

/// Makes a reference, or an array whose extents vary, plain storage of a constant shape.
pub(super) fn fix(program: &mut Program, holder: &Holder) -> Option<()> {
    let before = program.clone();
    let Type::Reference { target, rank, .. } = holder.ty(&before)?.clone() else {
        let Holder::Var(var) = holder else { return None };
        return fix_dims(program, &before, *var);
    };
    let shape = holder.path(&before).and_then(|path| values::shape(&before, &path));
    let dims = (0..usize::from(rank)).map(|dim| {
        let bounds = shape.as_ref().and_then(|shape| shape.get(dim));
        let size = bounds.and_then(|bounds| values::size_for(program, &before, &bounds.extent));
        Dim {
            lower: bounds.map_or(values::origin(&before), |bounds| bounds.lower),
            extent: Extent::Size(size.unwrap_or_else(|| program.add_size(2))),
        }
    });
    let dims: Vec<_> = dims.collect();
    *holder.ty_mut(program)? = if rank == 0 { *target } else { Type::Array { element: target, dims } };

    let ends = |path: &Path| holder.ends(&before, path);
    walk::each_clause_list(program, |clauses| {
        for clause in clauses {
            if let Clause::List { kind: ListKind::Attach | ListKind::Detach, items, .. } = clause {
                items.retain(|item| !ends(item));
            }
        }
    });
    let fixed = program.clone();
    walk::flat_map(program, |stmt| {
        if !stmt.repointed().any(ends) {
            return vec![stmt];
        }
        // What was a target's value is now the variable's own.
        let StmtKind::Point { pointer, target: Some(_) } = &stmt.kind else { return Vec::new() };
        Vec::from_iter(values::define(&fixed, pointer).map(|kind| Stmt { id: stmt.id, kind, form: None }))
    });
    walk::rewrite_paths(program, |path| {
        if let Some(depth) = holder.depth_in(&before, path)
            && path.steps.get(depth) == Some(&Step::Deref)
        {
            path.steps.remove(depth);
        }
    });
    if let Holder::Var(var) = holder {
        let is_pointed_at = |stmt: &&Stmt| matches!(&stmt.kind, StmtKind::Point { target: Some(target), .. } if target.var == *var);
        program.vars.get_mut(var)?.is_target |=
            query::is_fortran(&before) && before.statements().iter().any(is_pointed_at);
    }
    Some(())
}

/// Makes a Fortran reference a pointer or an allocatable.
pub(super) fn set_indirection(program: &mut Program, holder: &Holder, wanted: Indirection) -> Option<()> {
    let is_fortran = query::is_fortran(program);
    let Type::Reference { kind, .. } = holder.ty_mut(program).filter(|_| is_fortran)? else { return None };
    *kind = wanted;
    if let (Holder::Var(var), Indirection::Pointer) = (holder, wanted) {
        program.vars.get_mut(var)?.is_target = false;
    }
    Some(())
}

/// Replaces `size`, `lbound` and `ubound` of the `chosen` paths by their values.
pub(super) fn settle_inquiries(program: &mut Program, before: &Program, chosen: impl Fn(&Path) -> bool) {
    walk::rewrite_exprs(program, |expr| {
        if matches!(expr, Expr::Inquire(_, path, _) if chosen(path))
            && let Some(value) = values::settle(before, expr)
        {
            *expr = value;
        }
    });
}

/// Takes dimension `dim` out of an array and out of every subscript list.
pub(super) fn drop_dimension(program: &mut Program, holder: &Holder, dim: usize) -> Option<()> {
    let before = program.clone();
    let ty = holder.ty_mut(program).filter(|ty| dim < ty.rank())?;
    match ty {
        Type::Array { element, dims } if dims.len() == 1 => *ty = (**element).clone(),
        Type::Array { dims, .. } => drop(dims.remove(dim)),
        Type::Reference { rank, .. } => *rank -= 1,
        _ => return None,
    }
    let stays_reference = holder.ty(&before)?.indirection().is_some();
    settle_inquiries(program, &before, |path| holder.ends(&before, path));
    walk::each_stmt(program, |stmt| {
        if let StmtKind::Allocate { target, bounds } = &mut stmt.kind
            && holder.ends(&before, target)
            && dim < bounds.len()
        {
            bounds.remove(dim);
        }
    });
    walk::rewrite_paths(program, |path| {
        if let Some(depth) = holder.depth_in(&before, path)
            && let Some(Step::Select(subscripts)) = path.steps.get_mut(depth)
            && dim < subscripts.len()
        {
            subscripts.remove(dim);
            if subscripts.is_empty() {
                let implied = query::is_fortran(&before) && depth + 1 == path.steps.len();
                path.steps.splice(depth..=depth, (stays_reference && !implied).then_some(Step::Deref));
            }
        }
    });
    erase::mend_ranks(program);
    Some(())
}

/// Makes arrays start at `lower`, and shifts their subscripts: one array's, or else all.
pub(super) fn rebound(program: &mut Program, only: Option<&Holder>, lower: i64) -> Option<()> {
    let before = program.clone();
    let is_chosen = |path: &Path| only.is_none_or(|holder| holder.ends(&before, path));
    let is_shifted =
        |path: &Path| values::lower_bounds(&before, path).is_some_and(|all| all.iter().any(|l| *l != lower));
    settle_inquiries(program, &before, |path| is_chosen(path) && is_shifted(path));
    walk::rewrite_paths(program, |path| {
        for depth in 0..path.steps.len() {
            let array = path.prefix(depth);
            let Step::Select(subscripts) = &mut path.steps[depth] else { continue };
            let Some(bounds) = values::lower_bounds(&before, &array).filter(|_| is_chosen(&array)) else {
                continue;
            };
            for (subscript, old) in subscripts.iter_mut().zip(bounds) {
                if let Subscript::At(first) | Subscript::Range { first, .. } = subscript
                    && old != lower
                {
                    *first = first.clone().plus(lower - old);
                }
            }
        }
    });
    walk::each_stmt(program, |stmt| {
        if let StmtKind::Allocate { target, bounds } = &mut stmt.kind
            && is_chosen(target)
        {
            bounds.iter_mut().for_each(|bounds| bounds.lower = lower);
        }
    });
    for holder in only.map_or_else(|| Holder::all(&before), |holder| vec![holder.clone()]) {
        if let Type::Array { dims, .. } = holder.ty_mut(program)? {
            dims.iter_mut().for_each(|dim| dim.lower = lower);
        }
    }
    Some(())
}

/// Replaces a record variable by one variable for each member that is named.
pub(super) fn dissolve(program: &mut Program, id: VarId) -> Option<()> {
    let whole = program.vars.get(&id)?.clone();
    let Type::Record(record) = whole.ty else { return None };
    if matches!(whole.scope, Scope::Dummy(..) | Scope::Inner) {
        return None;
    }
    let mut members = Vec::new();
    for (position, field) in program.records.get(&record)?.fields.clone().into_iter().enumerate() {
        let names_it = |path: &&Path| path.var == id && path.steps.first() == Some(&Step::Member(position));
        members.push(query::paths(program).iter().any(names_it).then(|| {
            let is_target = whole.is_target && field.ty.indirection() != Some(Indirection::Pointer);
            let name = query::free_name(program, &field.name);
            program.add_var(Variable { name, ty: field.ty, is_target, ..whole.clone() })
        }));
    }
    walk::rewrite_paths(program, |path| {
        if let Some(Step::Member(member)) = path.steps.first().filter(|_| path.var == id)
            && let Some(Some(var)) = members.get(*member)
        {
            *path = Path { var: *var, steps: path.steps[1..].to_vec() };
        }
    });
    let dissolved = program.clone();
    walk::each_clause_list(program, |clauses| {
        let listed: Vec<_> = clauses.iter().flat_map(Clause::items).map(|item| item.var).collect();
        for items in
            clauses.iter_mut().filter_map(Clause::items_mut).filter(|items| items.contains(&id.into()))
        {
            let unlisted = members.iter().flatten().filter(|var| !listed.contains(var));
            items.extend(unlisted.filter_map(|var| values::contents(&dissolved, (*var).into())));
        }
    });
    erase::erase(program, [Holder::Var(id)])
}

/// Replaces a record that has one member by that member's type.
pub(super) fn flatten(program: &mut Program, record: RecordId) -> Option<()> {
    let before = program.clone();
    let [field] = &before.records.get(&record)?.fields[..] else { return None };
    let mapper = program.records.remove(&record)?.mapper;
    program.vars.retain(|id, _| mapper.as_ref().is_none_or(|mapper| mapper.var != *id));
    for ty in walk::types(program).filter(|ty| *ty.base() == Type::Record(record)) {
        if *ty != Type::Record(record) && field.ty != *field.ty.base() {
            return None;
        }
        *walk::base(ty) = field.ty.clone();
    }
    let member = Holder::Field(record, field.name.clone());
    walk::rewrite(program, |part| match part {
        PartMut::Path(path) => {
            if let Some(depth) = member.depth_in(&before, path) {
                path.steps.remove(depth - 1);
            }
        }
        PartMut::Expr(expr) => {
            if let Expr::RecordLiteral(id, parts) = expr
                && *id == record
                && let Some(only) = parts.pop()
            {
                *expr = only;
            }
        }
        PartMut::Var(_) => {}
    });
    Some(())
}
