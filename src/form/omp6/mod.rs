//! What OpenMP 6.0 has added that changes no result. The rest of such a program keeps to 5.2.

mod assume_constructs;
mod interchange;
mod loop_order;
mod message;
mod nowait_argument;
mod removed;
mod reverse;
mod underscores;

use super::recipe::FormRecipe;

pub(super) const FORMS: &[&FormRecipe] = &[
    &reverse::FORM,
    &interchange::FORM,
    &underscores::FORM,
    &assume_constructs::FORM,
    &nowait_argument::FORM,
    &message::FORM,
];
