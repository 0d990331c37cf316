//! A struct as the one instance of a class template, under its own name.

use super::{language, parameter};
use crate::{
    base::text::{Line, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
        struct_text::struct_line,
    },
    ir::{Program, RecordId, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.class-template",
    "a struct instead of a class template",
    IN_C,
    Writing::Record { applies: |program, id| argument(program, id).is_some(), write },
)
.needing(&language::FORM);

fn argument(program: &Program, id: RecordId) -> Option<Scalar> {
    program.records[&id].fields.iter().find_map(|field| field.ty.base().scalar())
}

fn write(pen: &dyn Pen, id: RecordId) -> Vec<Line> {
    let (record, ty) = (&pen.program().records[&id], argument(pen.program(), id).unwrap_or(Scalar::I32));
    let template = pen.fresh_name(&format!("{}_of", record.name));
    let members = parameter::generic(pen, ty, &|| pen.members(&record.fields));
    lines([
        format!("{} {}", parameter::HEAD, struct_line(&template, members)),
        format!("using {} = {template}<{}>;", record.name, pen.scalar_name(ty)),
    ])
}
