//! Sets of seeds, held as ranges so that a long campaign's take little room.

use std::{collections::BTreeMap, ops::RangeInclusive};

/// A set of seeds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Seeds {
    /// The last seed of each run of consecutive ones, by its first.
    runs: BTreeMap<u64, u64>,
}

impl Seeds {
    pub fn contains(&self, seed: u64) -> bool {
        self.runs.range(..=seed).next_back().is_some_and(|(_, last)| seed <= *last)
    }

    /// Adds a seed, and says whether it is new.
    pub fn insert(&mut self, seed: u64) -> bool {
        if self.contains(seed) {
            return false;
        }
        let last = seed.checked_add(1).and_then(|next| self.runs.remove(&next)).unwrap_or(seed);
        match self.runs.range_mut(..seed).next_back() {
            Some((_, end)) if *end + 1 == seed => *end = last,
            _ => _ = self.runs.insert(seed, last),
        }
        true
    }

    /// The lowest seed that is not below `seed`.
    pub fn first_from(&self, seed: u64) -> Option<u64> {
        if self.contains(seed) { Some(seed) } else { self.runs.range(seed..).next().map(|(first, _)| *first) }
    }

    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        self.runs.iter().map(|(first, last)| *first..=*last)
    }

    /// Those that lie within `range`.
    pub fn within(&self, range: &RangeInclusive<u64>) -> Self {
        let clipped =
            self.runs.iter().map(|(first, last)| (*first.max(range.start()), *last.min(range.end())));
        Self { runs: clipped.filter(|(first, last)| first <= last).collect() }
    }
}

impl From<RangeInclusive<u64>> for Seeds {
    fn from(range: RangeInclusive<u64>) -> Self {
        Self { runs: (!range.is_empty()).then(|| range.into_inner()).into_iter().collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_join_into_ranges() {
        let mut seeds = Seeds::default();
        let added = [5, 1, 3, 2, u64::MAX, 3, 6].map(|seed| seeds.insert(seed));
        assert_eq!(added, [true, true, true, true, true, false, true]);
        assert_eq!(seeds.ranges().collect::<Vec<_>>(), [1..=3, 5..=6, u64::MAX..=u64::MAX]);
        assert_eq!([0, 2, 4].map(|seed| seeds.first_from(seed)), [Some(1), Some(2), Some(5)]);
        assert_eq!(seeds.within(&(3..=5)).ranges().collect::<Vec<_>>(), [3..=3, 5..=5]);
    }
}
