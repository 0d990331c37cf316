//! Removes variables and members with everything that writes or lists them.

use std::collections::BTreeSet;

use super::holder::Holder;
use super::query;
use super::{kinds, values, walk};
use crate::ir::{
    Argument, Expr, Extent, Part, PartMut, Path, Program, RecordId, Scalar, Step, Stmt, StmtKind, Type, VarId,
};

/// Removes `holders`. Their reads become literals, and their other names go with them.
pub(super) fn erase(program: &mut Program, holders: impl IntoIterator<Item = Holder>) -> Option<()> {
    let before = program.clone();
    let holders = with_aliases(&before, holders.into_iter().collect());
    let is_gone = |path: &Path| holders.iter().any(|holder| holder.depth_in(&before, path).is_some());
    let var_is_gone = |var: VarId| holders.contains(&Holder::Var(var));
    let names_gone =
        |part: Part<'_>| part.path().map_or_else(|| part.var().is_some_and(var_is_gone), is_gone);

    fix_extents(program, &before, var_is_gone);
    walk::rewrite_exprs(program, |expr| {
        let mut reads_gone = false;
        Part::Expr(expr).slots(|part, _| reads_gone |= names_gone(part));
        if reads_gone && let Some(ty) = before.type_of(expr) {
            let known = (ty == Scalar::I32).then(|| values::settle(&before, expr)).flatten();
            *expr = known.unwrap_or_else(|| values::one(ty));
        }
    });
    walk::each_clause_list(program, |clauses| walk::retain_items(clauses, |item| !is_gone(item)));
    remove_dummies(program, var_is_gone);
    walk::flat_map(program, |mut stmt| match &mut stmt.kind {
        StmtKind::Scope { locals, .. } => {
            locals.retain(|local| !var_is_gone(*local));
            vec![stmt]
        }
        StmtKind::Associate { name, body, .. } if var_is_gone(*name) => std::mem::take(body),
        _ => Vec::from_iter((!query::below(stmt.parts()).into_iter().any(names_gone)).then_some(stmt)),
    });
    mend_ranks(program);
    program.vars.retain(|id, _| !var_is_gone(*id));
    for holder in &holders {
        if let Holder::Field(record, _) = holder {
            remove_member(program, *record, holder.position(program)?)?;
        }
    }
    Some(())
}

/// Adds the dummies, `associate` names and pointers that stand for nothing else.
fn with_aliases(program: &Program, mut holders: BTreeSet<Holder>) -> BTreeSet<Holder> {
    let links: Vec<_> = program.statements().into_iter().flat_map(|stmt| aliases(program, stmt)).collect();
    loop {
        let is_gone = |path: &Path| holders.iter().any(|holder| holder.depth_in(program, path).is_some());
        let orphaned = |alias: VarId| links.iter().all(|(other, path)| *other != alias || is_gone(path));
        let mut named = links.iter().map(|(alias, _)| *alias);
        match named.find(|alias| !holders.contains(&Holder::Var(*alias)) && orphaned(*alias)) {
            Some(alias) => holders.insert(Holder::Var(alias)),
            None => return holders,
        };
    }
}

/// The variables that a statement makes into other names for storage.
pub(super) fn aliases(program: &Program, stmt: &Stmt) -> Vec<(VarId, Path)> {
    match &stmt.kind {
        StmtKind::Point { pointer, target: Some(target) } if pointer.steps.is_empty() => {
            vec![(pointer.var, target.clone())]
        }
        _ => query::bindings(program, stmt)
            .into_iter()
            .filter_map(
                |(name, actual)| if let Argument::Place(path) = actual { Some((name, path)) } else { None },
            )
            .collect(),
    }
}

/// Gives constant extents to the arrays whose extents are among the `chosen` variables.
pub(super) fn fix_extents(program: &mut Program, known: &Program, chosen: impl Fn(VarId) -> bool) {
    for (id, mut var) in program.vars.clone() {
        let Type::Array { dims, .. } = &mut var.ty else { continue };
        for dim in dims {
            if let Extent::Variable(source) = dim.extent
                && chosen(source)
            {
                let size = values::size_for(program, known, &Expr::read(source));
                dim.extent = Extent::Size(size.unwrap_or_else(|| program.add_size(1)));
            }
        }
        program.vars.insert(id, var);
    }
}

/// Takes the `chosen` dummies and results out of their procedures and calls.
pub(super) fn remove_dummies(program: &mut Program, chosen: impl Fn(VarId) -> bool) {
    let before = program.procedures.clone();
    walk::each_stmt(program, |stmt| {
        if let StmtKind::Call { procedure, arguments, result } = &mut stmt.kind
            && let Some(callee) = before.get(procedure)
        {
            let mut dummies = callee.dummies.iter();
            arguments.retain(|_| !dummies.next().is_some_and(|dummy| chosen(*dummy)));
            result.take_if(|_| callee.result.is_some_and(&chosen));
        }
    });
    for procedure in program.procedures.values_mut() {
        procedure.dummies.retain(|dummy| !chosen(*dummy));
        procedure.result.take_if(|result| chosen(*result));
    }
}

/// Mends `sum` and `where`, whose operands may have become scalars.
pub(super) fn mend_ranks(program: &mut Program) {
    if !query::is_fortran(program) {
        return;
    }
    let typed = program.clone();
    walk::rewrite_exprs(program, |expr| {
        if let Expr::Sum(operand) = expr
            && !values::is_elemental(&typed, operand)
        {
            *expr = (**operand).clone();
        }
    });
    walk::each_stmt(program, |stmt| {
        if let Some((mask, plain)) = kinds::unmasked(&stmt.kind)
            && !values::is_elemental(&typed, mask)
        {
            stmt.kind = plain;
        }
    });
}

/// Removes a member that no path names, unless it is the last.
fn remove_member(program: &mut Program, record: RecordId, member: usize) -> Option<()> {
    let before = program.clone();
    walk::rewrite(program, |part| match part {
        PartMut::Path(path) => {
            let later = |step: &usize| {
                query::member_at(&before, path, *step).is_some_and(|(id, at)| id == record && at > member)
            };
            if let Some(step) = (0..path.steps.len()).find(later)
                && let Step::Member(position) = &mut path.steps[step]
            {
                *position -= 1;
            }
        }
        PartMut::Expr(Expr::RecordLiteral(id, parts)) if *id == record && member < parts.len() => {
            parts.remove(member);
        }
        _ => {}
    });
    let fields = &mut program.records.get_mut(&record)?.fields;
    fields.remove(member);
    (!fields.is_empty()).then_some(())
}

/// The members that no path names, short of emptying a record.
pub(super) fn unused_members(program: &Program) -> Vec<Holder> {
    let named: BTreeSet<_> = query::paths(program)
        .into_iter()
        .flat_map(|path| (0..path.steps.len()).filter_map(move |step| query::member_at(program, path, step)))
        .collect();
    let mut unused = Vec::new();
    for (id, record) in &program.records {
        let idle = record.fields.iter().enumerate().filter(|(member, _)| !named.contains(&(*id, *member)));
        let idle: Vec<_> = idle.map(|(_, field)| Holder::Field(*id, field.name.clone())).collect();
        let spared = usize::from(idle.len() == record.fields.len());
        unused.extend(idle.into_iter().skip(spared));
    }
    unused
}
