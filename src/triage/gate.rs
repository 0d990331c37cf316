//! Reruns a failure in several environments before anything is built on it.

use crate::{
    base::process::{Cancelled, side_by_side},
    finding::Reproduction,
    reduce::{Specimen, Stop, Symptom},
    run::{Cell, Execution, Outcome, Repeats, Rig, Runner, Sample, hang_wait},
    toolchain::Toolchain,
};

/// A failure that was reproduced.
#[derive(Clone)]
pub(super) struct Evidence {
    pub(super) failure: Symptom,
    /// One run that shows it.
    pub(super) result: Execution,
    pub(super) reproduction: Reproduction,
    /// The runs behind it, by their circumstances.
    results: Vec<(&'static str, Execution)>,
}

/// How much the gate asks.
#[derive(Clone, Copy)]
pub(super) enum Rigour<'e> {
    /// Enough to work on: one build, and a short wait for a hang.
    Glance,
    /// Enough to report, counting the runs of this glance at the same program.
    Full(&'e Evidence),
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
/// The same for a glance. A flaky failure that passes for steady costs a second reduction.
const RUNS_TO_GLANCE: usize = 4;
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
    let sample = Sample { needs: sample.needs.without_claims(), ..sample };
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

    /// Reruns it until it is plain how often it fails. A failure must show twice.
    pub(super) fn judge(mut self, rigour: Rigour<'_>) -> Result<Evidence, Stop> {
        let mut repeats = match rigour {
            Rigour::Glance => self.glance()?,
            Rigour::Full(glance) => self.elsewhere(glance)?,
        };
        let is_dear = self.rig.rebuilds || self.reported == Some(Outcome::Hang) || self.hangs() > 0;
        let (mut confirm, measure) = if is_dear { DEAR_RUNS } else { (RUNS_TO_CONFIRM, RUNS_TO_MEASURE) };
        if let Rigour::Glance = rigour {
            // The sighting that brought it here counts as one.
            let runs = if self.rig.toolchain.target.is_gpu() { 2 } else { RUNS_TO_GLANCE };
            confirm = if is_dear && self.reported.is_some() { 1 } else { confirm.min(runs) };
        }
        loop {
            if let Some(trouble) = self.trouble() {
                return Err(Stop::Environment(trouble));
            }
            let evidence = self.evidence(confirm.min(2));
            let is_steady = evidence.as_ref().is_some_and(|evidence| !evidence.reproduction.is_flaky());
            if self.results.len() >= if is_steady { confirm } else { measure }
                || self.hangs() >= DEAR_RUNS.1 / 2
            {
                let evidence = if is_steady { evidence } else { self.evidence(2) };
                // What is not reported needs the sentinel only to tell an outage from a failure that has gone.
                let needs_proof = evidence.is_none() || matches!(rigour, Rigour::Full(_));
                for (_, result) in self.results.into_iter().filter(|_| needs_proof) {
                    self.runner.vouch(self.rig.toolchain, result)?.unless_outage()?;
                }
                return evidence.ok_or(Stop::NotReproduced);
            }
            self.results.push((REPEATED, repeats.next()?));
        }
    }

    fn hangs(&self) -> usize {
        self.results.iter().filter(|(_, result)| result.outcome == Outcome::Hang).count()
    }

    /// The first run.
    fn glance(&mut self) -> Result<Repeats<'a>, Stop> {
        if self.reported == Some(Outcome::Hang) {
            self.rig.run_limit = Some(hang_wait(self.rig.toolchain));
        }
        let mut repeats = self.rig.repeat(&self.specimen.sample);
        let first = repeats.next()?.unless_outage()?;
        let is_studied = first.outcome == Outcome::Unsupported && self.reported == Some(Outcome::Unsupported);
        let is_settled = !is_studied
            && !first.outcome.is_failure()
            && !first.outcome.passed()
            && first.outcome != Outcome::Environment;
        if first.outcome.is_build_failure() || (is_studied && first.run_time.is_zero()) {
            self.rig.rebuilds = true;
            repeats = self.rig.repeat(&self.specimen.sample);
        }
        if is_settled
            || self.specimen.sample.is_meaningless(self.rig.toolchain, first.outcome)
            || (first.outcome == Outcome::Compiled && !self.rig.rebuilds)
        {
            return Err(Stop::NotReproduced);
        }
        self.results.push((AS_BEFORE, first));
        Ok(repeats)
    }

    /// A run in every other environment that there is.
    fn elsewhere(&mut self, glance: &Evidence) -> Result<Repeats<'a>, Stop> {
        // The sentinel comes after the first sightings and after the last, and so brackets the others. A rate is
        // measured afresh, since the search has favoured programs that were lucky.
        for (environment, result) in glance.results.iter().filter(|_| !glance.reproduction.is_flaky()) {
            self.results
                .push((environment, self.runner.vouch(self.rig.toolchain, result.clone())?.unless_outage()?));
        }
        // A longer path also moves the stack and the heap.
        let folder = self.runner.scratch().join("another-build-folder-with-a-longer-name");
        let mut repeats = Rig { folder: Some(folder), ..self.rig.clone() }.repeat(&self.specimen.sample);
        self.results.push((OTHER_FOLDER, repeats.next()?));
        if !self.rig.rebuilds && self.rig.toolchain.gpu_count() > 1 {
            for (index, environment) in GPUS.into_iter().enumerate() {
                let mut repeats = Rig { gpu: Some(index), ..self.rig.clone() }.repeat(&self.specimen.sample);
                for _ in 0..if self.reported == Some(Outcome::Hang) { 1 } else { RUNS_TO_CONFIRM } {
                    self.results.push((environment, repeats.next()?));
                }
            }
        }
        Ok(repeats)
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

    /// The failure, if at least `sightings` runs show it.
    fn evidence(&self, sightings: usize) -> Option<Evidence> {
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
        (hits.len() >= sightings).then(|| Evidence {
            failure,
            result: hits[0].1.clone(),
            reproduction,
            results: self.results.clone(),
        })
    }
}
