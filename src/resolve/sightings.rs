//! The traits that only lowering or execution shows, and where.

use std::collections::BTreeSet;

use crate::ir::{NodeId, Trait};

/// Each trait with each statement that shows it.
pub(crate) type TraitPlaces = BTreeSet<(Trait, Option<NodeId>)>;

/// Collects traits at the statement that is being worked on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sightings {
    pub node: Option<NodeId>,
    pub places: TraitPlaces,
}

impl Sightings {
    pub(crate) fn insert(&mut self, shown: Trait) {
        self.places.insert((shown, self.node));
    }

    /// Each trait, once for each of its places.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Trait> {
        self.places.iter().map(|(shown, _)| *shown)
    }
}
