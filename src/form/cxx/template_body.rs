//! The program's body in a function template, whose one instance is called in its place.
//!
//! Its variables stay automatic, and the body returns nothing.

use super::{device, language, parameter};
use crate::{
    base::text::{Line, lines},
    form::{
        pen::Pen,
        procedure_text::ProcedureText,
        recipe::{FormRecipe, IN_C, PlainProcedure, Writing},
    },
    ir::{Scalar, Scope},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.template-body",
    "the code moved out of the template",
    IN_C,
    Writing::Body { applies: |_| true, write },
)
.needing(&language::FORM);

fn write(pen: &dyn Pen, plain: PlainProcedure<'_>) -> Vec<Line> {
    let ty = parameter::first_type(pen.program(), |scope| scope == Scope::Entry).unwrap_or(Scalar::I32);
    let text = parameter::generic(pen, ty, plain);
    let name = pen.fresh_name(&format!("{}_as", text.name));
    let caller =
        ProcedureText { body: lines([format!("{name}<{}>();", pen.scalar_name(ty))]), ..text.clone() };
    let template = ProcedureText { prefix: "static ".into(), kind: "void".into(), name, ..text };
    [device::function(Some(parameter::HEAD), template), caller.definition()].concat()
}
