//! How long to wait for the build of generated cases.
//!
//! A compiler that hangs on one case in thirty would otherwise spend nearly all of a campaign in `compile-limit`.
//! The gate allows that whole limit before it confirms a timeout.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;

use super::{Execution, Outcome, Request};
use crate::{ir::Dialect, toolchain::Toolchain};

/// What is left of a build's weight after the next one.
const MEMORY: f64 = 0.9;
/// No limit is shorter, so that a moment's load on the machine is no timeout.
const SHORTEST: Duration = Duration::from_secs(10);

/// What waiting too briefly would cost.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stake {
    /// A batch of this many is taken apart, and no result changes.
    Batch(usize),
    /// A case is recorded as a timeout.
    Verdict,
}

impl Stake {
    /// The limit that the toolchain's `compile-limit` stands for.
    pub(super) fn whole(self, toolchain: &Toolchain) -> Duration {
        let further = if let Self::Batch(cases) = self { cases - 1 } else { 0 };
        toolchain.limits().compile.mul_f64(1.0 + further as f64 / 16.0)
    }

    fn limit(self, whole: Duration, usual: Option<Duration>) -> Duration {
        let limit = match (self, usual) {
            (Self::Batch(_), Some(usual)) => usual * 4,
            (Self::Batch(_), None) => whole / 6,
            (Self::Verdict, Some(usual)) => usual * 12,
            (Self::Verdict, None) => whole / 3,
        };
        limit.max(SHORTEST).min(whole)
    }
}

/// Recent builds that succeeded.
#[derive(Debug, Default)]
struct Pace {
    seconds: f64,
    bytes: f64,
    /// The quickest, which no smaller program beats by much.
    quickest: Option<Duration>,
}

impl Pace {
    fn learn(&mut self, bytes: f64, time: Duration) {
        self.seconds = MEMORY * self.seconds + time.as_secs_f64();
        self.bytes = MEMORY * self.bytes + bytes;
        self.quickest = Some(self.quickest.map_or(time, |quickest| quickest.min(time)));
    }

    fn usual(&self, bytes: f64) -> Option<Duration> {
        Some(self.quickest?.max(Duration::from_secs_f64(self.seconds * bytes / self.bytes.max(1.0))))
    }
}

/// The pace of each toolchain in each dialect.
#[derive(Debug, Default)]
pub(super) struct Patience(Mutex<HashMap<(String, Dialect), Pace>>);

impl Patience {
    pub(super) fn limit(&self, toolchain: &Toolchain, request: &Request, stake: Stake) -> Duration {
        let paces = self.0.lock();
        let pace = paces.get(&(toolchain.name.clone(), request.dialect));
        stake.limit(stake.whole(toolchain), pace.and_then(|pace| pace.usual(bytes(request))))
    }

    pub(super) fn learn(&self, toolchain: &Toolchain, request: &Request, build: &Execution) {
        if build.outcome == Outcome::Compiled {
            let mut paces = self.0.lock();
            paces
                .entry((toolchain.name.clone(), request.dialect))
                .or_default()
                .learn(bytes(request), build.build_time);
        }
    }
}

fn bytes(request: &Request) -> f64 {
    request.sources.iter().map(|source| source.text.len()).sum::<usize>() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_follows_the_size_and_the_pace_within_its_bounds() {
        let (seconds, mut pace) = (Duration::from_secs, Pace::default());
        let limit = |pace: &Pace, stake: Stake, bytes| stake.limit(seconds(180), pace.usual(bytes)).as_secs();
        assert_eq!(limit(&pace, Stake::Verdict, 1000.0), 60);
        pace.learn(1000.0, seconds(2));
        assert_eq!(limit(&pace, Stake::Batch(4), 4000.0), 32);
        assert_eq!(limit(&pace, Stake::Batch(2), 10.0), 10);
        assert_eq!(limit(&pace, Stake::Verdict, 10.0), 24);
        assert_eq!(limit(&pace, Stake::Verdict, 1e6), 180);
    }
}
