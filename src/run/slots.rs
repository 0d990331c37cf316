//! The limits on how much runs at once.

use std::{collections::HashMap, time::Duration};

use parking_lot::{Condvar, Mutex};

use crate::{
    base::process::{Cancel, Cancelled},
    toolchain::Target,
};

/// Something that children compete for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Resource {
    /// The cores, as compilers use them.
    Builds,
    /// The cores, as programs use them. Most run for milliseconds and a stuck one often sleeps, so
    /// they keep no compiler waiting.
    Runs,
    /// A GPU by its id; without one, whatever the toolchain's programs get.
    Gpu(Target, Option<String>),
}

/// Who has one resource.
#[derive(Debug, Default)]
struct Occupancy {
    users: usize,
    /// How many have ever had it.
    admitted: u64,
    /// Whether someone has it alone, or waits for its users to leave.
    is_reserved: bool,
    /// How many wait to share it. They go before the next reservation, so that none starves.
    queued: usize,
}

#[derive(Debug, Default)]
pub(super) struct Slots {
    occupancies: Mutex<HashMap<Resource, Occupancy>>,
    freed: Condvar,
}

/// A share of a resource, given back when dropped.
pub(super) struct Permit<'a> {
    slots: &'a Slots,
    pub(super) resource: Resource,
    /// Its number among those admitted, if it found the resource free.
    first_in: Option<u64>,
    reserves: bool,
}

/// How often a waiting thread looks whether it has been cancelled.
const POLL: Duration = Duration::from_millis(50);

impl Slots {
    /// Waits until one of `choices` has fewer than `limit` users, and takes the least busy.
    pub(super) fn take(
        &self,
        choices: &[Resource],
        limit: usize,
        cancel: &Cancel,
    ) -> Result<Permit<'_>, Cancelled> {
        let mut all = self.occupancies.lock();
        loop {
            cancel.check()?;
            let load = |resource: &Resource| {
                all.get(resource).map_or((false, 0), |own| (own.is_reserved, own.users))
            };
            let resource = choices.iter().min_by_key(|resource| load(resource)).expect("there is a choice");
            let own = all.entry(resource.clone()).or_default();
            if !own.is_reserved && own.users < limit {
                return Ok(self.admit(resource, own, false));
            }
            let is_held_up = usize::from(own.is_reserved);
            own.queued += is_held_up;
            self.freed.wait_for(&mut all, POLL);
            all.entry(resource.clone()).or_default().queued -= is_held_up;
        }
    }

    /// Waits until one of `choices` has no users, and lets in no others meanwhile or afterwards.
    pub(super) fn take_alone(&self, choices: &[Resource], cancel: &Cancel) -> Result<Permit<'_>, Cancelled> {
        let mut all = self.occupancies.lock();
        let permit = loop {
            cancel.check()?;
            let is_open = |resource: &&Resource| {
                all.get(*resource).is_none_or(|own| !own.is_reserved && own.queued == 0)
            };
            match choices.iter().find(is_open) {
                Some(resource) => break self.admit(resource, all.entry(resource.clone()).or_default(), true),
                None => drop(self.freed.wait_for(&mut all, POLL)),
            }
        };
        while all[&permit.resource].users > 1 && cancel.check().is_ok() {
            self.freed.wait_for(&mut all, POLL);
        }
        // Giving the permit back takes the lock.
        drop(all);
        cancel.check().map(|()| permit)
    }

    fn admit(&self, resource: &Resource, own: &mut Occupancy, reserves: bool) -> Permit<'_> {
        (own.users, own.admitted, own.is_reserved) = (own.users + 1, own.admitted + 1, reserves);
        let first_in = (reserves || own.users == 1).then_some(own.admitted);
        Permit { slots: self, resource: resource.clone(), first_in, reserves }
    }

    /// How many programs are running, on any device.
    pub(super) fn programs(&self) -> usize {
        let all = self.occupancies.lock();
        all.iter().filter(|(resource, _)| **resource != Resource::Builds).map(|(_, own)| own.users).sum()
    }
}

impl Permit<'_> {
    /// Whether anyone else has had the resource at the same time.
    pub(super) fn had_company(&self) -> bool {
        self.first_in != Some(self.slots.occupancies.lock()[&self.resource].admitted)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut all = self.slots.occupancies.lock();
        let own = all.entry(self.resource.clone()).or_default();
        own.users -= 1;
        own.is_reserved &= !self.reserves;
        self.slots.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn spreads_over_gpus_and_waits_when_all_are_full() {
        let (slots, cancel) = (Slots::default(), Cancel::new());
        let gpus = ["0", "1"].map(|id| Resource::Gpu(Target::Nvptx, Some(id.to_owned())));
        let [first, second] = [(); 2].map(|()| slots.take(&gpus, 1, &cancel).unwrap());
        assert_ne!(first.resource, second.resource);
        assert!(slots.take(&gpus, 1, &cancel.until(Instant::now() + Duration::from_millis(20))).is_err());
        assert!(slots.take(&[Resource::Builds], 1, &cancel).is_ok());
        drop(second);
        assert_eq!(slots.take(&gpus, 1, &cancel).unwrap().resource, gpus[1]);
    }

    #[test]
    fn one_that_asks_to_be_alone_waits_for_the_others_and_keeps_them_out() {
        let (slots, cancel, gpu) = (Slots::default(), Cancel::new(), [Resource::Gpu(Target::Nvptx, None)]);
        let soon = || cancel.until(Instant::now() + Duration::from_millis(20));
        let first = slots.take(&gpu, 4, &cancel).unwrap();
        assert!(!first.had_company());
        assert!(slots.take(&gpu, 4, &cancel).unwrap().had_company() && first.had_company());
        assert!(slots.take_alone(&gpu, &soon()).is_err());
        drop(first);
        let alone = slots.take_alone(&gpu, &cancel).unwrap();
        assert!(slots.take(&gpu, 4, &soon()).is_err() && !alone.had_company());
        drop(alone);
        assert!(slots.take(&gpu, 4, &cancel).is_ok());
    }
}
