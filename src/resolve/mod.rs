//! Checks a program's static restrictions and lowers both models to one [`core`].
//!
//! Where a specification can be read two ways, or changed between versions, the program is
//! refused: a missed bug costs less than a false one.

mod acc_loops;
pub(crate) mod arithmetic;
mod atomics;
mod calls;
mod clauses;
mod constants;
pub(crate) mod core;
mod declarations;
mod exposure;
mod host;
mod host_region;
mod host_threads;
mod items;
mod layout;
mod loops;
mod omp_teams;
mod ordered;
mod privates;
mod region;
mod resolver;
mod rule;
mod sightings;
mod simple;
pub(crate) mod spread;
mod statements;
mod values;

pub use self::rule::Rule;
pub(crate) use self::{
    clauses::{combine, takes},
    exposure::{category, exposed},
    resolver::{Enclosure, Opened, Resolver},
    rule::Refusal,
    sightings::{Sightings, TraitPlaces},
};
