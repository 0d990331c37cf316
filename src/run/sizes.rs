//! Adapts the size of batches to each toolchain and dialect.
//!
//! A batch of `n` cases shares the fixed cost of one executable. But it is `n` times as likely to fail
//! to build, and such a build is `n` times as long, so it wastes `w * n * n` on average. The cost per
//! case, `fixed / n + w * n`, is least where `n` is the square root of `fixed / w`.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;

use crate::{ir::Dialect, toolchain::Toolchain};

const FIRST: usize = 16;
const LARGEST: usize = 64;
/// A longer build holds up the end of a campaign and gains little.
const LONGEST_BUILD: Duration = Duration::from_secs(30);
/// What is left of a batch's weight after the next one. Failures get rarer as a campaign learns.
const MEMORY: f64 = 0.95;

/// What it took to give each case of one batch its result.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bill {
    /// The builds of several cases that failed.
    pub(super) wasted: Duration,
    longest_build: Duration,
    /// The least that any executable took to build and run.
    cheapest: Option<Duration>,
}

impl Bill {
    /// Takes note of an executable that was built.
    pub(super) fn add(&mut self, build: Duration, run: Duration) {
        self.longest_build = self.longest_build.max(build);
        self.cheapest = Some(self.cheapest.unwrap_or(Duration::MAX).min(build + run));
    }
}

/// The batches so far of one toolchain and dialect.
#[derive(Debug)]
struct BatchHistory {
    size: usize,
    /// The cheapest executable, which stands for the cost that no case causes.
    fixed: Duration,
    wasted_seconds: f64,
    squared_sizes: f64,
}

impl Default for BatchHistory {
    fn default() -> Self {
        Self { size: FIRST, fixed: Duration::MAX, wasted_seconds: 0.0, squared_sizes: 0.0 }
    }
}

impl BatchHistory {
    fn learn(&mut self, count: usize, bill: Bill) {
        self.fixed = self.fixed.min(bill.cheapest.unwrap_or(Duration::MAX));
        self.wasted_seconds = MEMORY * self.wasted_seconds + bill.wasted.as_secs_f64();
        self.squared_sizes = MEMORY * self.squared_sizes + (count * count) as f64;
        let best = if self.wasted_seconds == 0.0 {
            LARGEST
        } else if self.fixed == Duration::MAX {
            count / 2
        } else {
            (self.fixed.as_secs_f64() * self.squared_sizes / self.wasted_seconds).sqrt() as usize
        };
        let most = if bill.longest_build > LONGEST_BUILD { count * 3 / 4 } else { self.size.max(2 * count) };
        self.size = best.min(most).clamp(1, LARGEST);
    }
}

#[derive(Debug, Default)]
pub(super) struct BatchSizes(Mutex<HashMap<(String, Dialect), BatchHistory>>);

impl BatchSizes {
    pub(super) fn get(&self, toolchain: &Toolchain, dialect: Dialect) -> usize {
        let histories = self.0.lock();
        histories.get(&(toolchain.name.clone(), dialect)).map_or(FIRST, |history| history.size)
    }

    pub(super) fn learn(&self, toolchain: &Toolchain, dialect: Dialect, count: usize, bill: Bill) {
        let mut histories = self.0.lock();
        histories.entry((toolchain.name.clone(), dialect)).or_default().learn(count, bill);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size after many batches, on a compiler with these costs in seconds.
    fn settle(history: &mut BatchHistory, fixed: f64, waste: f64) -> usize {
        for _ in 0..300 {
            let count = history.size;
            let wasted =
                Duration::from_secs_f64(if count > 1 { waste * (count * count) as f64 } else { 0.0 });
            let mut bill = Bill { wasted, ..Bill::default() };
            bill.add(Duration::from_secs_f64(fixed), Duration::ZERO);
            history.learn(count, bill);
        }
        history.size
    }

    #[test]
    fn the_size_weighs_the_fixed_cost_against_failed_builds_and_recovers() {
        assert_eq!(settle(&mut BatchHistory::default(), 5.0, 0.03), 12);
        let history = &mut BatchHistory::default();
        assert_eq!(settle(history, 0.1, 0.01), 3);
        assert_eq!(settle(history, 0.1, 1.0), 1);
        assert_eq!(settle(history, 0.1, 0.0), LARGEST);
    }

    #[test]
    fn a_slow_build_shrinks_batches_and_a_small_batch_says_nothing_of_larger_ones() {
        let after = |count, build| {
            let (mut history, mut bill) = (BatchHistory::default(), Bill::default());
            bill.add(build, Duration::ZERO);
            history.learn(count, bill);
            history.size
        };
        assert_eq!(after(FIRST, 2 * LONGEST_BUILD), 12);
        assert_eq!(after(FIRST, Duration::from_secs(1)), 2 * FIRST);
        assert_eq!(after(3, Duration::from_secs(1)), FIRST);
    }
}
