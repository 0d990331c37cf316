//! C++, and the forms that need it.

mod attribute;
mod base_class;
mod captures;
mod class_template;
mod complex;
mod const_reference;
mod constexpr;
mod device;
mod functor;
mod lambda;
mod language;
mod mapped_this;
mod member_initialisers;
mod operators;
mod outer_variables;
mod parameter;
mod range_for;
mod reference;
mod static_method;
mod std_array;
mod template;
mod template_body;
mod vector_data;

use super::recipe::FormRecipe;

pub(super) const FORMS: &[&FormRecipe] = &[
    &language::FORM,
    &template::FORM,
    &template_body::FORM,
    &lambda::FORM,
    &functor::FORM,
    &static_method::FORM,
    &const_reference::FORM,
    &reference::FORM,
    &std_array::FORM,
    &range_for::FORM,
    &operators::FORM,
    &constexpr::FORM,
    &base_class::FORM,
    &class_template::FORM,
    &member_initialisers::FORM,
    &attribute::FORM,
    &mapped_this::FORM,
    &captures::FORM,
    &complex::FORM,
    &vector_data::FORM,
];
