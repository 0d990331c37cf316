//! Adapts the size of batches to each toolchain and dialect.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use crate::{ir::Dialect, toolchain::Toolchain};

const FIRST: usize = 16;
const LARGEST: usize = 32;
/// Below this, a campaign could not see that batches have become safe again.
const SMALLEST: usize = 2;
/// A longer build holds up the end of a campaign and gains little.
const LONGEST_BUILD: Duration = Duration::from_secs(30);

/// How the first attempt at a batch went.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fate {
    /// One build, which took this long, was enough.
    Whole(Duration),
    /// It failed, and the messages showed where.
    Traced,
    /// It failed, and had to be halved.
    Halved,
}

#[derive(Debug, Default)]
pub(super) struct Sizes(Mutex<HashMap<(String, Dialect), usize>>);

impl Sizes {
    pub(super) fn get(&self, toolchain: &Toolchain, dialect: Dialect) -> usize {
        let sizes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sizes.get(&(toolchain.name.clone(), dialect)).copied().unwrap_or(FIRST)
    }

    pub(super) fn learn(&self, toolchain: &Toolchain, dialect: Dialect, count: usize, fate: Fate) {
        let mut sizes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let size = sizes.entry((toolchain.name.clone(), dialect)).or_insert(FIRST);
        *size = next(*size, count, fate);
    }
}

/// The size after a batch of `count` cases. It settles where about a third of batches need halving.
fn next(size: usize, count: usize, fate: Fate) -> usize {
    let size = match fate {
        Fate::Whole(time) if time > LONGEST_BUILD => size.min(count * 3 / 4),
        Fate::Whole(_) if 2 * count >= size => size + 1 + size / 4,
        Fate::Whole(_) => size,
        // Tracing costs one short build whatever the size, so it says little against a large one.
        Fate::Traced => size - size / 8,
        Fate::Halved => size / 2,
    };
    size.clamp(SMALLEST, LARGEST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_fall_with_failures_and_slow_builds_and_recover() {
        let settle = |from, fate| (0..20).fold(from, |size, _| next(size, size, fate));
        assert_eq!(settle(FIRST, Fate::Halved), SMALLEST);
        assert_eq!(settle(SMALLEST, Fate::Whole(Duration::ZERO)), LARGEST);
        assert_eq!(next(16, 16, Fate::Whole(2 * LONGEST_BUILD)), 12);
        assert_eq!(next(16, 3, Fate::Whole(Duration::ZERO)), 16);
    }
}
