//! Rations the triage of failures that take minutes each: hangs, and those that need a batch.
//!
//! One such reduction costs as much as a dozen others, and a hang keeps a whole GPU from all other work. So while there is
//! other work, each gets turns of a limited length, and carries on from its checkpoint.

use std::time::{Duration, Instant};

/// The first turn of a failure. Each further one is twice as long, so less than half of its time goes into starting again.
const FIRST_TURN: Duration = Duration::from_secs(30);
/// No turn is doubled more often.
const MOST_DOUBLINGS: u32 = 10;
/// All such turns together get one part in so many of the machine's time.
const PARTS: u32 = 5;

/// A turn that has been allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SlowTurn {
    pub length: Duration,
    /// How many such could go on at once: the jobs, or 1 if it takes a GPU.
    sharers: u32,
}

impl SlowTurn {
    /// The turn of a failure that has had `earlier` ones.
    pub(super) fn after(earlier: u32, sharers: usize) -> Self {
        let sharers = u32::try_from(sharers).unwrap_or(u32::MAX);
        Self { length: FIRST_TURN * 2u32.pow(earlier.min(MOST_DOUBLINGS)), sharers }
    }
}

/// The machine's time that slow turns have had, or have been promised.
pub(super) struct Allowance {
    began: Instant,
    used: Duration,
}

impl Allowance {
    pub(super) fn since(began: Instant) -> Self {
        Self { began, used: Duration::ZERO }
    }

    pub(super) fn covers(&self, turn: SlowTurn) -> bool {
        (self.used + turn.length / turn.sharers) * PARTS <= self.began.elapsed()
    }

    pub(super) fn begin(&mut self, turn: SlowTurn) {
        self.used += turn.length / turn.sharers;
    }

    /// Gives back what a turn did not need.
    pub(super) fn end(&mut self, turn: SlowTurn, took: Duration) {
        self.used -= turn.length.saturating_sub(took) / turn.sharers;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_grow_and_wait_for_their_share_of_the_time() {
        let mut allowance = Allowance::since(Instant::now() - Duration::from_secs(100));
        let (on_a_core, on_the_gpu) = (SlowTurn::after(0, 2), SlowTurn::after(0, 1));
        assert!(allowance.covers(on_a_core));
        assert!(!allowance.covers(on_the_gpu) && !allowance.covers(SlowTurn::after(1, 2)));
        allowance.begin(on_a_core);
        assert!(!allowance.covers(on_a_core));
        allowance.end(on_a_core, Duration::from_secs(2));
        assert!(allowance.covers(on_a_core));
    }
}
