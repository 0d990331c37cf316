//! A module procedure that is called as the `nopass` binding of a named constant.
//!
//! The object is no variable, so no construct shares or maps it. It is not polymorphic, so the binding is known when compiling.

use super::binding::{callee, object_with};
use crate::{
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
        queries::is_in_module,
        recipe::{FormRecipe, IN_FORTRAN, PlainProcedure, Writing},
    },
    ir::ProcId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.type-bound",
    "a plain call instead of a type-bound one",
    IN_FORTRAN,
    Writing::Procedure { applies: is_in_module, write, callee: Some(callee) },
);

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    ProcedureParts { in_module: object_with(pen, id, "procedure, nopass"), ..plain().definition().into() }
}
