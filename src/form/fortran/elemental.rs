//! A device routine as an `elemental` procedure, or as a `pure` one if it takes arrays.
//!
//! Its dummies have the intents that Fortran demands, and it only assigns to its own data. OpenMP allows `declare target` there
//! (5.2, 3.1), and OpenACC has not always allowed `routine`.

use crate::{
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        queries::{has_opaque_value, is_in_module, nested},
        recipe::{FormRecipe, IN_OPENMP_FORTRAN, PlainProcedure, Writing},
    },
    ir::{Intent, Path, ProcId, Program, Scope, Stmt, StmtKind, Type, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.elemental",
    "neither `pure` nor `elemental`",
    IN_OPENMP_FORTRAN,
    Writing::Procedure { applies, write, callee: None },
);

fn applies(program: &Program, id: ProcId) -> bool {
    let procedure = &program.procedures[&id];
    // Pointers in a pure procedure have many more rules.
    let is_plain = |ty: &Type| ty.indirection().is_none() && ty.element().scalar().is_some();
    let states_intent = |dummy: &VarId| {
        program.vars.get(dummy).is_some_and(|var| {
            let Scope::Dummy(_, passing) = var.scope else { return false };
            let may_change = passing.intent.is_some() && procedure.result.is_none();
            is_plain(&var.ty) && (passing.by_value || passing.intent == Some(Intent::In) || may_change)
        })
    };
    let is_own = |path: &Path| {
        program
            .vars
            .get(&path.var)
            .is_some_and(|var| is_plain(&var.ty) && matches!(var.scope, Scope::Local(_) | Scope::Dummy(..)))
    };
    let is_pure = |stmt: &Stmt| {
        use StmtKind::{Accumulate, Assign, If, Loop, Where};
        matches!(stmt.kind, Assign { .. } | Accumulate { .. } | Where { .. } | If { .. } | Loop(_))
            && stmt.written().all(is_own)
    };
    is_in_module(program, id)
        && !procedure.body.iter().any(has_opaque_value)
        && procedure.device.is_some()
        && procedure.dummies.iter().all(states_intent)
        && nested(&procedure.body).into_iter().all(is_pure)
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let program = pen.program();
    // Before Fortran 2008, an elemental procedure's dummies could not size its local arrays.
    let mut own = program
        .vars
        .values()
        .filter(|var| matches!(var.scope, Scope::Dummy(owner, _) | Scope::Local(owner) if owner == id));
    let prefix = if own.all(|var| var.ty.rank() == 0) { "elemental " } else { "pure " };
    ProcedureText { prefix: prefix.into(), ..plain() }.definition().into()
}
