//! A procedure with a passed object, whose statements are a block of `select type`.
//!
//! The object has its declared type, so either guard chooses that block. Nothing in it names the object.

use super::{
    binding::{bound_type, callee},
    passed_object::{applies, dummy, with_object},
};
use crate::{
    base::text::{enclose, lines},
    form::{
        pen::Pen,
        procedure_text::{ProcedureParts, ProcedureText},
        recipe::{FormRecipe, IN_FORTRAN, PlainProcedure, Writing},
    },
    ir::ProcId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.select-type",
    "no `select type` and no passed object",
    IN_FORTRAN,
    Writing::Procedure { applies, write, callee: Some(callee) },
)
.with_spellings(GUARDS.len() as u8);

const GUARDS: [&str; 2] = ["type is", "class is"];

fn write(pen: &dyn Pen, id: ProcId, plain: PlainProcedure<'_>) -> ProcedureParts {
    let text = plain();
    let guard = format!("{} ({})", GUARDS[pen.spelling()], bound_type(pen, id));
    let body = [lines([format!("select type ({})", dummy(pen))]), enclose(guard, text.body, "end select")];
    with_object(pen, id, ProcedureText { body: body.concat(), ..text })
}
