//! Forms of Fortran.

mod elemental;
mod extension;
mod fixed_form;
mod generic;
mod locality;
mod named_constant;
mod parameterised;
mod procedures;
mod submodule;
mod type_bound;

use super::recipe::FormRecipe;

pub(super) const FORMS: &[&FormRecipe] = &[
    &fixed_form::FORM,
    &extension::FORM,
    &parameterised::FORM,
    &generic::FORM,
    &type_bound::FORM,
    &submodule::FORM,
    &elemental::FORM,
    &named_constant::FORM,
    &locality::FORM,
];
