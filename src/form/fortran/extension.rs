//! A derived type that extends another, from which it has its first component.
//!
//! Inherited components come first in a constructor, and are named as its own are.

use crate::{
    base::text::{Line, enclose, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_FORTRAN, Writing},
    },
    ir::RecordId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.extension",
    "a type that extends none",
    IN_FORTRAN,
    Writing::Record { applies: |_, _| true, write },
);

fn write(pen: &dyn Pen, id: RecordId) -> Vec<Line> {
    let record = &pen.program().records[&id];
    let (parent, (inherited, own)) =
        (pen.fresh_name(&format!("{}_base", record.name)), record.fields.split_at(1));
    [
        enclose(format!("type {parent}"), lines(pen.members(inherited)), "end type"),
        enclose(format!("type, extends({parent}) :: {}", record.name), lines(pen.members(own)), "end type"),
    ]
    .concat()
}
