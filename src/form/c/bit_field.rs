//! Narrow integer members as bit-fields that hold all their values.
//!
//! Nothing takes such a member's address. A write to a bit-field may rewrite a larger unit (OpenMP 5.2, 1.4.1), so each has a
//! unit to itself. It is promoted to `int`, as its own type is.

use crate::{
    base::text::{Line, lines},
    form::{
        pen::Pen,
        queries::addressed_paths,
        recipe::{FormRecipe, IN_C, Writing},
        struct_text::struct_line,
    },
    ir::{Path, Program, RecordId, Scalar, Step, Type},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.bit-field",
    "plain members instead of bit-fields",
    IN_C,
    Writing::Record { applies, write },
);

const NEW_UNIT: &str = "int : 0";

/// The bits that a member needs as a signed bit-field, if it can be one.
fn width(program: &Program, id: RecordId, member: usize) -> Option<u32> {
    let width = match program.records[&id].fields[member].ty.scalar()? {
        Scalar::I8 => 8,
        Scalar::U8 => 9,
        Scalar::I16 => 16,
        Scalar::U16 => 17,
        Scalar::I32 => 32,
        _ => return None,
    };
    let is_it = |path: &&Path| {
        path.steps.last() == Some(&Step::Member(member))
            && program
                .designate(&path.prefix(path.steps.len() - 1))
                .is_some_and(|parent| *parent.ty == Type::Record(id))
    };
    (!addressed_paths(program).iter().any(is_it)).then_some(width)
}

fn applies(program: &Program, id: RecordId) -> bool {
    (0..program.records[&id].fields.len()).any(|member| width(program, id, member).is_some())
}

fn write(pen: &dyn Pen, id: RecordId) -> Vec<Line> {
    let record = &pen.program().records[&id];
    let mut members = Vec::new();
    for (at, field) in record.fields.iter().enumerate() {
        match width(pen.program(), id, at) {
            Some(width) => members.extend([
                NEW_UNIT.into(),
                format!("signed int {} : {width}", field.name),
                NEW_UNIT.into(),
            ]),
            None => members.push(pen.declared(&field.name, &field.ty)),
        }
    }
    members.dedup();
    lines([struct_line(&record.name, members.into_iter().skip_while(|member| member == NEW_UNIT))])
}
