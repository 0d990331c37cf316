//! Reruns a failure in several environments before anything is built on it.

use crate::{
    base::process::{Cancelled, side_by_side},
    finding::Reproduction,
    reduce::{Specimen, Stop, Symptom},
    run::{Cell, Execution, Needs, Outcome, Rig, Runner, Sample},
    toolchain::Toolchain,
};

/// A failure that was reproduced.
pub(super) struct Evidence {
    pub(super) failure: Symptom,
    /// One run that shows it.
    pub(super) result: Execution,
    pub(super) reproduction: Reproduction,
}

impl Evidence {
    /// Its outcome, as far as that decides whether programs need to be run to see it.
    pub(super) fn stage(&self) -> Outcome {
        let is_refused = self.result.outcome == Outcome::Unsupported && self.result.run_time.is_zero();
        if is_refused { Outcome::Rejected } else { self.result.outcome }
    }
}

/// Runs after which a failure that never missed is confirmed.
const RUNS_TO_CONFIRM: usize = 6;
/// Runs that look for a rare failure and measure its rate.
const RUNS_TO_MEASURE: usize = 50;
/// The same two numbers where each try costs a build or a whole time limit.
const DEAR_RUNS: (usize, usize) = (2, 10);

/// Runs that miss a failure of one run in five once in a hundred times.
const RUNS_TO_SIGHT: u32 = 21;

const AS_BEFORE: &str = "as before";
const REPEATED: &str = "repeated";
const OTHER_FOLDER: &str = "in another build folder";
const GPUS: [&str; 2] = ["on one GPU", "on another GPU"];

/// A case's cell on each toolchain, with enough runs for a flaky failure to show.
pub fn sight(
    runner: &Runner,
    name: &str,
    sample: Sample,
    toolchains: &[Toolchain],
) -> Result<Vec<Cell>, Cancelled> {
    // A feature past the claimed version may be one that the reduction takes away.
    let sample = Sample { needs: Needs { version: None, extension: None, ..sample.needs }, ..sample };
    let cell = |toolchain: &Toolchain| {
        let result = Rig::new(runner, toolchain, Outcome::Correct).verdict(&sample, RUNS_TO_SIGHT)?;
        Ok(Cell::new(name, &toolchain.name, result.outcome, result.message))
    };
    side_by_side(toolchains, cell).into_iter().collect()
}

/// The reruns of one program.
pub(super) struct Gate<'a> {
    runner: &'a Runner,
    rig: Rig<'a>,
    specimen: &'a Specimen,
    reported: Option<Outcome>,
    /// The failure to look for; without one, the commonest is taken.
    wanted: Option<&'a Symptom>,
    results: Vec<(&'static str, Execution)>,
}

impl<'a> Gate<'a> {
    /// `reported` is the outcome that was seen, if any was.
    pub(super) fn new(
        runner: &'a Runner,
        toolchain: &'a Toolchain,
        specimen: &'a Specimen,
        reported: Option<Outcome>,
        wanted: Option<&'a Symptom>,
    ) -> Self {
        let rig = Rig::new(runner, toolchain, reported.unwrap_or(Outcome::Correct));
        Self { runner, rig, specimen, reported, wanted, results: Vec::new() }
    }

    /// Reruns in every environment that there is, then repeats. A failure must show twice.
    pub(super) fn judge(mut self) -> Result<Evidence, Stop> {
        // The sentinel comes after the first sighting and after the last, and so brackets all but one.
        let first = self.rig.repeat(&self.specimen.sample).next()?;
        let first = self.runner.vouch(self.rig.toolchain, first)?.unless_outage()?;
        self.rig.rebuilds |= first.outcome.is_build_failure();
        let is_dear =
            self.rig.rebuilds || [Some(first.outcome), self.reported].contains(&Some(Outcome::Hang));
        let is_studied = first.outcome == Outcome::Unsupported && self.reported == Some(Outcome::Unsupported);
        let is_settled = !is_studied
            && !first.outcome.is_failure()
            && !first.outcome.passed()
            && first.outcome != Outcome::Environment;
        if is_settled
            || self.specimen.sample.is_meaningless(self.rig.toolchain, first.outcome)
            || (first.outcome == Outcome::Compiled && !self.rig.rebuilds)
        {
            return Err(Stop::NotReproduced);
        }
        self.results.push((AS_BEFORE, first));

        // A longer path also moves the stack and the heap.
        let folder = self.runner.scratch().join("another-build-folder-with-a-longer-name");
        let mut elsewhere = Rig { folder: Some(folder), ..self.rig.clone() }.repeat(&self.specimen.sample);
        self.results.push((OTHER_FOLDER, elsewhere.next()?));
        if !self.rig.rebuilds && self.rig.toolchain.gpu_count() > 1 {
            for (index, environment) in GPUS.into_iter().enumerate() {
                let mut repeats = Rig { gpu: Some(index), ..self.rig.clone() }.repeat(&self.specimen.sample);
                for _ in 0..if is_dear { 1 } else { RUNS_TO_CONFIRM } {
                    self.results.push((environment, repeats.next()?));
                }
            }
        }
        let (confirm, measure) = if is_dear { DEAR_RUNS } else { (RUNS_TO_CONFIRM, RUNS_TO_MEASURE) };
        loop {
            if let Some(trouble) = self.trouble() {
                return Err(Stop::Environment(trouble));
            }
            let hangs = self.results.iter().filter(|(_, result)| result.outcome == Outcome::Hang).count();
            let evidence = self.evidence();
            let is_steady = evidence.as_ref().is_some_and(|evidence| !evidence.reproduction.is_flaky());
            if self.results.len() >= if is_steady { confirm } else { measure } || hangs >= DEAR_RUNS.1 / 2 {
                for (_, result) in self.results {
                    self.runner.vouch(self.rig.toolchain, result)?.unless_outage()?;
                }
                return evidence.ok_or(Stop::NotReproduced);
            }
            self.results.push((REPEATED, elsewhere.next()?));
        }
    }

    /// Why the machine is to blame, if it is.
    fn trouble(&self) -> Option<String> {
        if let Some((_, result)) = self
            .results
            .iter()
            .find(|(_, result)| matches!(result.outcome, Outcome::Environment | Outcome::HostFallback))
        {
            return Some(result.message.clone());
        }
        let on = |gpu| {
            self.results.iter().filter(move |(environment, _)| *environment == gpu).map(|(_, result)| result)
        };
        let always = |gpu, test: fn(Outcome) -> bool| {
            on(gpu).count() >= RUNS_TO_CONFIRM && on(gpu).all(|r| test(r.outcome))
        };
        let [one, other] = GPUS;
        let splits = [(one, other), (other, one)]
            .iter()
            .any(|&(a, b)| always(a, Outcome::is_failure) && always(b, Outcome::passed));
        splits.then(|| "it always fails on one GPU and never on another".to_owned())
    }

    /// The failure, if at least two runs show it.
    fn evidence(&self) -> Option<Evidence> {
        let showing = |failure: &Symptom| -> Vec<_> {
            self.results.iter().filter(|(_, result)| self.specimen.shows(failure, result)).collect()
        };
        let seen = self.results.iter().rev().filter_map(|(_, result)| self.specimen.failure(result));
        let failure = self.wanted.cloned().or_else(|| seen.max_by_key(|failure| showing(failure).len()))?;
        let hits = showing(&failure);
        let mut environments: Vec<_> =
            hits.iter().map(|(environment, _)| (*environment).to_owned()).collect();
        environments.dedup();
        let reproduction =
            Reproduction { failures: hits.len() as u32, runs: self.results.len() as u32, environments };
        (hits.len() > 1).then(|| Evidence { failure, result: hits[0].1.clone(), reproduction })
    }
}
