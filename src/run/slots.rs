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

#[derive(Debug, Default)]
pub(super) struct Slots {
    in_use: Mutex<HashMap<Resource, usize>>,
    freed: Condvar,
}

/// A share of a resource, given back when dropped.
pub(super) struct Permit<'a> {
    slots: &'a Slots,
    pub(super) resource: Resource,
}

impl Slots {
    /// Waits until one of `choices` has fewer than `limit` users, and takes the least busy.
    pub(super) fn take(
        &self,
        choices: &[Resource],
        limit: usize,
        cancel: &Cancel,
    ) -> Result<Permit<'_>, Cancelled> {
        let mut in_use = self.in_use.lock();
        loop {
            cancel.check()?;
            let users = |resource: &&Resource| in_use.get(*resource).copied().unwrap_or(0);
            if let Some(resource) =
                choices.iter().min_by_key(users).filter(|resource| users(resource) < limit)
            {
                *in_use.entry(resource.clone()).or_default() += 1;
                return Ok(Permit { slots: self, resource: resource.clone() });
            }
            self.freed.wait_for(&mut in_use, Duration::from_millis(50));
        }
    }

    /// How many programs are running, on any device.
    pub(super) fn programs(&self) -> usize {
        let in_use = self.in_use.lock();
        in_use.iter().filter(|(resource, _)| **resource != Resource::Builds).map(|(_, users)| users).sum()
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let mut in_use = self.slots.in_use.lock();
        in_use.entry(self.resource.clone()).and_modify(|users| *users -= 1);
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
}
