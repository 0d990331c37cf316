//! Other ways to write a directive, and directives that change no result.

mod allocators;
mod assume;
mod collapse_force;
mod declare_variant;
mod device_num;
mod device_type;
mod flush;
mod gang_dimension;
mod masked;
mod master;
mod metadirective;
mod nothing;
mod numbers;
mod older_clause;
mod order_modifier;
mod requires;
mod task_reduction;
mod taskgroup;
mod taskloop;
mod teams_range;
mod tile;
mod unroll;
mod wrapping;

use super::recipe::FormRecipe;

pub(super) const FORMS: &[&FormRecipe] = &[
    &metadirective::FORM,
    &declare_variant::FORM,
    &device_type::FORM,
    &master::FORM,
    &masked::FORM,
    &unroll::FORM,
    &tile::FORM,
    &assume::FORM,
    &nothing::FORM,
    &flush::FORM,
    &taskgroup::FORM,
    &requires::FORM,
    &allocators::FORM,
    &order_modifier::FORM,
    &device_num::FORM,
    &teams_range::FORM,
    &older_clause::FORM,
    &gang_dimension::FORM,
    &collapse_force::FORM,
    &taskloop::FORM,
    &task_reduction::FORM,
    &numbers::FORM,
];
