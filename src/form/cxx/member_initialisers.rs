//! A struct whose scalar members have default initialisers.
//!
//! They give values to what the oracle holds undefined, and no program reads that. Private copies now have a constructor to run
//! (OpenMP 5.2, 5.3), and the type is still an aggregate that is copied bit by bit.

use super::language;
use crate::{
    base::text::{Line, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
        struct_text::struct_line,
    },
    ir::{Field, Program, RecordId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.member-initialisers",
    "members without default initialisers",
    IN_OPENMP_C,
    Writing::Record { applies, write },
)
.needing(&language::FORM);

fn applies(program: &Program, id: RecordId) -> bool {
    program.records[&id].fields.iter().any(|field| field.ty.scalar().is_some())
}

fn write(pen: &dyn Pen, id: RecordId) -> Vec<Line> {
    let record = &pen.program().records[&id];
    let member = |field: &Field| {
        pen.declared(&field.name, &field.ty) + if field.ty.scalar().is_some() { " = 1" } else { "" }
    };
    lines([struct_line(&record.name, record.fields.iter().map(member))])
}
