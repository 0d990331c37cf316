//! A struct as the one instance of a class template, under its own name.

use super::{language, parameter};
use crate::{
    base::text::{Line, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_C, Writing},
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
    let (template, mut members) = (pen.fresh_name(&format!("{}_of", record.name)), String::new());
    pen.renaming(ty, "T", &mut || {
        members.extend(record.fields.iter().map(|field| pen.declared(&field.name, &field.ty) + "; "));
    });
    lines([
        format!("{} struct {template} {{ {members}}};", parameter::HEAD),
        format!("using {} = {template}<{}>;", record.name, pen.scalar_name(ty)),
    ])
}
