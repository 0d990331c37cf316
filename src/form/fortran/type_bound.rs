//! A module procedure that is called as the `nopass` binding of a named constant.
//!
//! The object is no variable, so no construct shares or maps it. It is not polymorphic, so the binding is known when compiling.

use super::procedures::is_in_module;
use crate::{
    base::text::{enclose, indent, lines},
    form::{
        pen::Pen,
        procedure_text::ProcedureParts,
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

fn object(pen: &dyn Pen, id: ProcId) -> String {
    pen.fresh_name(&format!("{}_object", pen.program().procedures[&id].name))
}

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let ty = pen.fresh_name(&format!("{}_type", text.name));
    let in_module = [
        enclose(format!("type {ty}"), lines(["integer :: tag"]), "contains"),
        indent(lines([format!("procedure, nopass :: apply => {}", text.name)])).collect(),
        lines(["end type".to_owned(), format!("type({ty}), parameter :: {} = {ty}(0)", object(pen, id))]),
    ];
    ProcedureParts { in_module: in_module.concat(), ..text.definition().into() }
}

fn callee(pen: &dyn Pen, id: ProcId) -> String {
    object(pen, id) + "%apply"
}
