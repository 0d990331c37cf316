//! A function's scalar parameters as references to constants.
//!
//! The function has no directive, whose implicit rules might tell a reference from a value. It calls nothing and writes only
//! its own locals, so the arguments keep their values while it runs.

use super::language;
use crate::{
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
        queries::{nested, stays_in_its_file},
        recipe::{FormRecipe, IN_C, PlainProcedure, Writing},
    },
    ir::{Path, ProcId, Program, Scope, Stmt, StmtKind, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.const-reference",
    "parameters by value instead of by reference",
    IN_C,
    Writing::Procedure { applies, write, callee: None },
)
.needing(&language::FORM);

fn is_scalar(program: &Program, dummy: &VarId) -> bool {
    program.vars.get(dummy).is_some_and(|var| var.ty.scalar().is_some() && var.declared.is_none())
}

fn applies(program: &Program, id: ProcId) -> bool {
    let is_local = |path: &Path| {
        program.vars.get(&path.var).is_some_and(|var| {
            matches!(var.scope, Scope::Local(_) | Scope::Inner)
                && var.ty.element().scalar().is_some()
                && var.ty.indirection().is_none()
        })
    };
    let keeps_to_itself = |stmt: &Stmt| {
        use StmtKind::{Accumulate, Assign, If, Loop};
        matches!(stmt.kind, Assign { .. } | Accumulate { .. } | If { .. } | Loop(_) | StmtKind::Scope { .. })
            && stmt.written().all(is_local)
    };
    stays_in_its_file(program, id)
        && program.procedures[&id].dummies.iter().any(|dummy| is_scalar(program, dummy))
        && nested(&program.procedures[&id].body).into_iter().all(keeps_to_itself)
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let (program, mut text) = (pen.program(), plain());
    for (parameter, dummy) in text.parameters.iter_mut().zip(&program.procedures[&id].dummies) {
        if is_scalar(program, dummy) {
            let var = &program.vars[dummy];
            *parameter = format!("const {} &{}", pen.type_name(&var.ty), var.name);
        }
    }
    text.definition().into()
}
