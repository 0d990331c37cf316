//! Other ways to write a directive, and directives that change no result.

mod allocators;
mod assume;
mod assumes;
mod atomic_hint;
mod collapse_force;
mod conditional;
mod declare_variant;
mod defaultmap_all;
mod device_num;
mod device_type;
mod dynamic_allocators;
mod flush;
mod gang_dimension;
mod holds;
mod if_modifier;
mod linear_val;
mod masked;
mod master;
mod metadirective;
mod nothing;
mod numbers;
mod older_clause;
mod older_routine;
mod order_modifier;
mod requires;
mod scope;
mod task_reduction;
mod taskgroup;
mod taskloop;
mod teams_range;
mod tile;
mod unified_address;
mod unified_memory;
mod unroll;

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
    &unified_address::FORM,
    &unified_memory::FORM,
    &dynamic_allocators::FORM,
    &scope::FORM,
    &holds::FORM,
    &assumes::FORM,
    &conditional::FORM,
    &linear_val::FORM,
    &if_modifier::FORM,
    &atomic_hint::FORM,
    &defaultmap_all::FORM,
    &older_routine::FORM,
];
