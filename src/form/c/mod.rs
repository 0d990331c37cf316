//! Forms that C and C++ share, and their likes in Fortran.

mod bit_field;
mod directive_macro;
mod pragma_operator;
mod switch;

use super::recipe::FormRecipe;

pub(super) const FORMS: &[&FormRecipe] =
    &[&bit_field::FORM, &switch::FORM, &pragma_operator::FORM, &directive_macro::FORM];
