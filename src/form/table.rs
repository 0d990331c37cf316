//! The list of forms.

use super::{c, cxx, directives, fortran, maths, omp6, recipe::FormRecipe};

/// Every form.
pub(crate) fn recipes() -> impl Iterator<Item = &'static FormRecipe> {
    [cxx::FORMS, c::FORMS, fortran::FORMS, maths::FORMS, directives::FORMS, omp6::FORMS]
        .into_iter()
        .flatten()
        .copied()
}

/// The form of this name.
pub(crate) fn recipe(name: &str) -> Option<&'static FormRecipe> {
    recipes().find(|recipe| recipe.name == name)
}
