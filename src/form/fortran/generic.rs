//! A module procedure that is called by a generic name, of which it is the only specific one.
//!
//! The call resolves to it if each argument has its dummy's rank; the oracle has checked their types and kinds.

use crate::{
    base::text::{enclose, lines},
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
        queries::{calls, is_in_module},
        recipe::{FormRecipe, IN_FORTRAN, PlainProcedure, Writing},
    },
    ir::{Argument, ProcId, Program, StmtKind, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.generic",
    "its specific name instead of a generic one",
    IN_FORTRAN,
    Writing::Procedure { applies, write, callee: Some(callee) },
);

fn applies(program: &Program, id: ProcId) -> bool {
    let has_its_rank = |(argument, dummy): (&Argument, &VarId)| {
        let Argument::Place(path) = argument else { return true };
        program.data_of(path).map(|(_, rank)| rank) == program.vars.get(dummy).map(|dummy| dummy.ty.rank())
    };
    is_in_module(program, id)
        && program.statements().into_iter().filter(|stmt| calls(stmt, id)).all(|call| {
            matches!(&call.kind, StmtKind::Call { arguments, .. }
                if arguments.iter().zip(&program.procedures[&id].dummies).all(has_its_rank))
        })
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let specific = lines([format!("module procedure {}", text.name)]);
    let in_module = enclose(format!("interface {}", callee(pen, id)), specific, "end interface");
    ProcedureParts { in_module, ..text.definition().into() }
}

fn callee(pen: &dyn Pen, id: ProcId) -> String {
    pen.fresh_name(&format!("any_{}", pen.program().procedures[&id].name))
}
