//! A heap array whose storage is a `std::vector`'s, and whose pointer is that one's `data()`.
//!
//! Directives and regions see only the pointer. The vector stays on the host, and lives as long as the program's body.

use super::language;
use crate::{
    form::{
        pen::Pen,
        queries::nested,
        recipe::{FormRecipe, IN_C, Writing},
    },
    ir::{Expr, Path, Program, Scalar, Scope, SlotRole, Stmt, StmtKind, Type, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.vector-data",
    "`malloc` instead of a vector",
    IN_C,
    Writing::Storage { applies, write, allocate, free },
)
.needing(&language::FORM);

fn applies(program: &Program, id: VarId) -> bool {
    let (var, pointer) = (&program.vars[&id], Path::from(id));
    let Type::Reference { target, rank: 1, .. } = &var.ty else { return false };
    let repoints = |stmt: &&Stmt| stmt.repointed().any(|path| *path == pointer);
    let own = Vec::from_iter(program.body.iter().filter(repoints).map(|stmt| &stmt.kind));
    var.scope == Scope::Entry
        // `std::vector<bool>` has no `data()`.
        && target.scalar() != Some(Scalar::Logical)
        && matches!(own[..], [StmtKind::Allocate { .. }] | [StmtKind::Allocate { .. }, StmtKind::Deallocate { .. }])
        && program.statements().into_iter().filter(repoints).count() == own.len()
        && !may_be_freed_elsewhere(program, id)
}

/// Whether another pointer may get the array's address, and be given to `free`.
fn may_be_freed_elsewhere(program: &Program, id: VarId) -> bool {
    let in_procedures = program.procedures.values().flat_map(|procedure| nested(&procedure.body));
    let callees_repoint = in_procedures.flat_map(Stmt::repointed).next().is_some();
    let hands_on = |stmt: &&Stmt| {
        (callees_repoint || !matches!(stmt.kind, StmtKind::Call { .. }))
            && stmt.parts_in(&[SlotRole::Aliased]).any(|part| part.var() == Some(id))
    };
    program.statements().iter().any(hands_on)
}

fn vector(pen: &dyn Pen, id: VarId) -> String {
    pen.fresh_name(&format!("{}_vector", pen.program().vars[&id].name))
}

fn write(pen: &dyn Pen, id: VarId) -> String {
    let var = &pen.program().vars[&id];
    pen.include("vector");
    format!(
        "std::vector<{}> {}; {};",
        pen.type_name(var.ty.element()).trim_end(),
        vector(pen, id),
        pen.declared(&var.name, &var.ty)
    )
}

fn allocate(pen: &dyn Pen, id: VarId, count: &Expr) -> Vec<String> {
    let (vector, pointer) = (vector(pen, id), pen.expression(&Expr::read(id)));
    vec![format!("{vector}.resize({})", pen.expression(count)), format!("{pointer} = {vector}.data()")]
}

fn free(pen: &dyn Pen, id: VarId) -> Vec<String> {
    ["clear", "shrink_to_fit"].map(|method| format!("{}.{method}()", vector(pen, id))).into()
}
