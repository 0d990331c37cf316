//! Makes the reproducers of known bugs the parents of a campaign's steered cases.

use std::{collections::HashSet, ops::RangeInclusive};

use parking_lot::Mutex;

use super::{Campaign, plan::Seeds};
use crate::{
    base::InputError,
    casebook::Casebook,
    generate::ParentId,
    journal::{load_parents, store_parent},
    known::HazardStore,
};

/// How many rounds of children a parent has in one campaign.
const ROUNDS: usize = 10;

/// Hands a casebook its parents, and says which seeds they stand for.
pub(super) struct Steering<'s> {
    campaign: &'s Campaign,
    casebook: &'s Casebook<'s>,
    store: &'s HazardStore,
    /// The hazards that it has looked at.
    seen: Mutex<HashSet<String>>,
}

impl<'s> Steering<'s> {
    pub(super) fn new(campaign: &'s Campaign, casebook: &'s Casebook<'s>, store: &'s HazardStore) -> Self {
        Self { campaign, casebook, store, seen: Mutex::default() }
    }

    /// The seeds near all that is known when the campaign begins or continues.
    pub(super) fn first_seeds(&self) -> Result<Seeds, InputError> {
        let options = &self.campaign.options;
        let mut seeds = self.new_seeds()?;
        for folder in options.like.iter().chain([&options.out]) {
            for parent in load_parents(folder)? {
                store_parent(&options.out, &parent)?;
                seeds.extend(self.casebook.adopt(parent).into_iter().flat_map(|id| self.seeds_of(id, true)));
            }
        }
        Ok(seeds)
    }

    /// The seeds near the bugs that have become known since it was last asked.
    pub(super) fn new_seeds(&self) -> Result<Seeds, InputError> {
        let (mut seen, mut seeds) = (self.seen.lock(), Seeds::new());
        for hazard in self.store.all().iter().filter(|hazard| seen.insert(hazard.id.clone())) {
            let Some(parent) = hazard.as_parent() else { continue };
            let is_own = !self.store.is_built_in(hazard);
            // The folder alone must be enough to replay its cases.
            if is_own {
                store_parent(&self.campaign.options.out, parent)?;
            }
            let id = self.casebook.adopt(parent.clone());
            seeds.extend(id.into_iter().flat_map(|id| self.seeds_of(id, is_own)));
        }
        Ok(seeds)
    }

    /// The campaign's first seeds are the rounds. A bug that the corpus lacks has one before those, since nobody has searched near it.
    fn seeds_of(&self, parent: ParentId, is_own: bool) -> impl Iterator<Item = RangeInclusive<u64>> {
        let wanted = self.campaign.options.seeds.clone().unwrap_or(1..=u64::MAX);
        let early = wanted.start().checked_sub(1).filter(|_| is_own);
        early.into_iter().chain(wanted.take(ROUNDS)).map(move |round| parent.seeds(round))
    }
}
