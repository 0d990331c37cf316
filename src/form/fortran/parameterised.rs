//! A derived type with a kind parameter, whose default gives its integers and reals their usual kind.
//!
//! Every declaration and constructor takes that default.

use crate::{
    base::text::{Line, enclose, lines},
    form::{
        pen::Pen,
        recipe::{FormRecipe, IN_FORTRAN, Writing},
    },
    ir::{Field, Program, RecordId, Scalar},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.fortran.parameterised",
    "a type without parameters",
    IN_FORTRAN,
    Writing::Record { applies, write },
);

fn has_default_kind(field: &Field) -> bool {
    matches!(field.ty.base().scalar(), Some(Scalar::I32 | Scalar::F32))
}

fn applies(program: &Program, id: RecordId) -> bool {
    program.records[&id].fields.iter().any(has_default_kind)
}

fn write(pen: &dyn Pen, id: RecordId) -> Vec<Line> {
    let record = &pen.program().records[&id];
    let component = |field: &Field| {
        let (plain, class) = (pen.declared(&field.name, &field.ty), pen.type_name(&field.ty));
        if has_default_kind(field) { plain.replacen(&class, &format!("{class}(width)"), 1) } else { plain }
    };
    let components =
        ["integer, kind :: width = 4".to_owned()].into_iter().chain(record.fields.iter().map(component));
    enclose(format!("type {}(width)", record.name), lines(components), "end type")
}
