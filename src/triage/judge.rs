//! Tells the candidates of a reduction that keep a failure from those that lose it.

use std::{
    collections::{BTreeSet, HashSet},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use parking_lot::Mutex;

use super::gate::Evidence;
use crate::{
    reduce::{Reducer, Stop, Subject},
    run::{Outcome, Rig, SLOWER, Signature},
    toolchain::Toolchain,
};

/// The accepted chance of taking a candidate that keeps a flaky failure for one that does not.
const MISS: f64 = 0.01;

/// Decides whether candidates keep a failure.
pub(super) struct Judge<'a, S: Subject> {
    reducer: &'a Reducer<'a, S>,
    toolchain: &'a Toolchain,
    pub(super) evidence: &'a Evidence,
    /// The other failures that candidates have shown.
    also_met: &'a Mutex<BTreeSet<Signature>>,
    /// Whether waits for a stuck program are cut short, and few sightings of a flaky one suffice.
    hasty: bool,
    /// The longest that a candidate took to pass, in milliseconds; 0 before any has.
    slowest: AtomicU64,
}

impl<'a, S: Subject> Judge<'a, S> {
    pub(super) fn new(
        reducer: &'a Reducer<'a, S>,
        toolchain: &'a Toolchain,
        evidence: &'a Evidence,
        also_met: &'a Mutex<BTreeSet<Signature>>,
        hasty: bool,
    ) -> Self {
        Self { reducer, also_met, toolchain, evidence, hasty, slowest: AtomicU64::new(0) }
    }

    pub(super) fn is_excused(&self, program: &S::Program) -> bool {
        let sample = self.reducer.subject.sample(program);
        sample.needs.excuse(sample.dialect, self.toolchain, self.evidence.failure.signature.outcome).is_some()
    }

    /// `program` without the features that the compiler does not claim.
    pub(super) fn within_claims(&self, program: &S::Program) -> Option<S::Program> {
        let (subject, mut program) = (self.reducer.subject, program.clone());
        let mut removed = HashSet::new();
        loop {
            let sample = subject.sample(&program);
            let Some((feature, _)) = sample.needs.unclaimed(sample.dialect, self.toolchain) else {
                return Some(program);
            };
            // One feature's fallback may bring back another.
            program = subject.without(&program, feature).filter(|_| removed.insert(feature.to_owned()))?;
        }
    }

    pub(super) fn test(&self, candidate: S::Program) -> Result<Option<S::Program>, Stop> {
        let (subject, failure) = (self.reducer.subject, &self.evidence.failure);
        if failure.signature.outcome == Outcome::WrongAnswer {
            let Some(candidate) = subject.vouch(candidate)? else { return Ok(None) };
            Ok(self.fails(&candidate)?.then_some(candidate))
        } else if self.fails(&candidate)? {
            subject.vouch(candidate)
        } else {
            Ok(None)
        }
    }

    fn fails(&self, candidate: &S::Program) -> Result<bool, Stop> {
        let (subject, Evidence { failure, reproduction, .. }) = (self.reducer.subject, self.evidence);
        let outcome = failure.signature.outcome;
        let specimen = subject.specimen(candidate);
        if !specimen.can_show(failure) || specimen.sample.is_meaningless(self.toolchain, outcome) {
            return Ok(false);
        }
        self.reducer.count_run();
        let mut repeats = self.rig().repeat(&specimen.sample);
        // One sighting would let the search drift to programs that fail ever more rarely.
        let needed = match (reproduction.is_flaky(), self.hasty) {
            (false, _) => 1,
            (true, true) => 2,
            (true, false) => 5,
        };
        let (mut hits, mut misses) = (0, 0);
        while hits < needed && misses < reproduction.runs_to_see(MISS) {
            let result = repeats.next()?.unless_outage()?;
            if specimen.shows(failure, &result) {
                (hits, misses) = (hits + 1, 0);
            } else if result.outcome.passed() {
                let time = if outcome.is_build_failure() { result.build_time } else { result.run_time };
                self.slowest.fetch_max(time.as_millis() as u64 + 1, Relaxed);
                misses += 1;
            } else {
                let other = Signature::of_result(&result);
                // Until a candidate is vouched for, its expected output may be out of date.
                if result.outcome.is_failure()
                    && other != failure.signature
                    && result.outcome != Outcome::WrongAnswer
                {
                    self.also_met.lock().insert(other);
                }
                misses += 1;
            }
        }
        Ok(hits == needed)
    }

    fn rig(&self) -> Rig<'a> {
        let outcome = self.evidence.failure.signature.outcome;
        let limits = self.toolchain.limits();
        let shortened = |floor, full: Duration| {
            let limit = match self.slowest.load(Relaxed) {
                0 => full / 4,
                // A long run is mostly start-up, which varies little: a GPU's driver compiles the program.
                slowest => Duration::from_millis((slowest * u64::from(SLOWER)).min(slowest * 3 / 2 + 2000)),
            };
            self.hasty.then(|| limit.max(Duration::from_millis(floor)).min(full))
        };
        let rig = Rig::watching_for(self.reducer.bench.runner, self.toolchain, self.evidence.stage());
        match outcome {
            Outcome::CompileTimeout => Rig { build_limit: shortened(3000, limits.compile), ..rig },
            Outcome::Hang => Rig { run_limit: shortened(300, limits.run), ..rig },
            _ => rig.impatient_after(&self.evidence.result),
        }
    }
}
