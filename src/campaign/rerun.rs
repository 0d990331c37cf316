//! Tells a difference between two compilers from a failure that both have now and then.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::{
    base::process::Cancelled,
    run::{Execution, Outcome, Rig, Runner, SLOWER, Sample, Signature},
    toolchain::Toolchain,
};

/// How often a run must go wrong on one toolchain while it never does on the other. If both had the same flaky bug, the
/// chance of that would be below 1 in 4,096 at any rate of failure.
const SIGHTINGS: u32 = 12;
/// How many runs may pass between two of those.
const PATIENCE: u32 = 20;
/// The same number where each costs a build,
const BUILD_SIGHTINGS: u32 = 4;
/// and where each costs a time limit.
const SLOW_SIGHTINGS: u32 = 2;

/// Whether one program's outcome on a toolchain is `worse` than a `better` one on another. A good build says nothing of a run.
pub(super) fn is_worse(worse: Outcome, better: Outcome) -> bool {
    (worse.is_failure() || worse == Outcome::Unsupported)
        && (better == Outcome::Correct || (better == Outcome::Compiled && !worse.executed()))
}

/// Runs programs again on two toolchains.
#[derive(Default)]
pub(super) struct Reruns {
    /// By the name of the worse toolchain, the failures that have stayed. One more of those needs only one rerun.
    proven: Mutex<HashSet<(String, Signature)>>,
}

impl Reruns {
    /// Whether `sample` keeps going wrong on the `worse` toolchain, where it was `seen` to, and never does on the
    /// `better`. They take turns, so that a busy machine hinders both.
    pub(super) fn confirm(
        &self,
        runner: &Runner,
        [worse, better]: [&Toolchain; 2],
        sample: &Sample,
        seen: Signature,
    ) -> Result<bool, Cancelled> {
        let (outcome, key) = (seen.outcome, (worse.name.clone(), seen));
        let is_build = outcome.is_build_failure() || outcome == Outcome::Unsupported;
        let needed = match outcome {
            _ if self.proven.lock().contains(&key) => 1,
            Outcome::Hang | Outcome::CompileTimeout => SLOW_SIGHTINGS,
            _ if is_build => BUILD_SIGHTINGS,
            _ => SIGHTINGS,
        };
        let rig = |toolchain| Rig { rebuilds: is_build, ..Rig::new(runner, toolchain, outcome) };
        let mut good = rig(better).repeat(sample);
        let mut last_good = good.next()?;
        let whole = worse.limits().run;
        let run_limit = Some((last_good.run_time * SLOWER).clamp(whole / 4, whole));
        let mut bad = Rig { run_limit, ..rig(worse) }.repeat(sample);
        let (mut sightings, mut misses, mut last_bad) = (0, 0, None::<Execution>);
        while sightings < needed {
            if !last_good.outcome.passed() || misses == if is_build { 1 } else { PATIENCE } {
                return Ok(false);
            }
            let result = bad.next()?;
            if is_worse(result.outcome, last_good.outcome) {
                (sightings, misses, last_bad) = (sightings + 1, 0, Some(result));
            } else {
                misses += 1;
            }
            if sightings < needed {
                last_good = good.next()?;
            }
        }
        // Good runs are cheap, and make up for the few sightings.
        for _ in 0..if outcome == Outcome::Hang { PATIENCE } else { 0 } {
            if last_good.outcome.passed() {
                last_good = good.next()?;
            }
        }
        let before = runner.vouch(better, last_good)?.outcome;
        let now = last_bad.map(|result| runner.vouch(worse, result)).transpose()?;
        let stays = now.is_some_and(|now| is_worse(now.outcome, before));
        self.proven.lock().extend(stays.then_some(key));
        Ok(stays)
    }
}
