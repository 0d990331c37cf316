//! A local array or struct, used only through a reference.
//!
//! Clauses treat a reference as the object that it refers to (OpenMP 5.2, 5.3 and 5.8.3). A scalar is left out, since the implicit
//! rules do not say whether a reference to one is a scalar. So is a variable whose device address is asked for.

use super::language;
use crate::{
    form::{
        pen::Pen,
        queries::has_device_address,
        recipe::{FormRecipe, IN_OPENMP_C, Writing},
    },
    ir::{Program, Scope, Type, VarId},
};

pub(super) const FORM: FormRecipe = FormRecipe::new(
    "form.cxx.reference",
    "a variable instead of a reference to one",
    IN_OPENMP_C,
    Writing::Variable { applies, write },
)
.needing(&language::FORM);

fn applies(program: &Program, id: VarId) -> bool {
    let var = &program.vars[&id];
    matches!(var.scope, Scope::Entry | Scope::Local(_))
        && matches!(var.ty, Type::Array { .. } | Type::Record(_))
        && !has_device_address(program, id)
}

fn write(pen: &dyn Pen, id: VarId) -> String {
    let var = &pen.program().vars[&id];
    let object = pen.fresh_name(&format!("{}_object", var.name));
    format!("{}; auto &{} = {object};", pen.declared(&object, &var.ty), var.name)
}
