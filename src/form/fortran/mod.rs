//! Forms of Fortran.

mod binding;
mod directive_macro;
mod elemental;
mod extension;
mod fixed_form;
mod generic;
mod locality;
mod named_constant;
mod operators;
mod parameterised;
mod passed_object;
mod select_type;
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
    &operators::FORM,
    &directive_macro::FORM,
    &passed_object::FORM,
    &select_type::FORM,
];
