//! A struct that inherits its first member.
//!
//! It is still an aggregate, is initialised in the same order, and names its members in the same way.

use super::language;
use crate::{
    base::text::{Line, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
        struct_text::struct_line,
    },
    ir::RecordId,
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.base-class",
    "a struct without a base class",
    IN_OPENMP_C,
    Writing::Record { applies: |_, _| true, write },
)
.needing(&language::FORM);

fn write(pen: &dyn Pen, id: RecordId) -> Vec<Line> {
    let record = &pen.program().records[&id];
    let (base, (inherited, own)) =
        (pen.fresh_name(&format!("{}_base", record.name)), record.fields.split_at(1));
    lines([
        struct_line(&base, pen.members(inherited)),
        struct_line(&format!("{} : {base}", record.name), pen.members(own)),
    ])
}
