//! From a failing program to the smallest one that fails the same way.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{
    Failure, Progress, Signature, Stage, Stop, Subject, Test, Triage,
    checkpoint::{Checkpoint, State},
    gate::{Evidence, Gate, Verdict},
    rig::{Rig, SLOWER, Specimen},
    search::Search,
    subject::REPRODUCER,
};
use crate::{
    process::Cancelled,
    store::{Origin, Outcome},
    toolchain::Toolchain,
};

/// The accepted chance of taking a candidate that keeps a flaky failure for one that does not.
const MISS: f64 = 0.01;

/// A reproducer that has passed the gate.
pub(super) struct Reduced<P> {
    pub(super) program: P,
    pub(super) evidence: Evidence,
    pub(super) origin: Origin,
    /// To be cleared once the reproducer is stored elsewhere.
    pub(super) checkpoint: Checkpoint,
}

impl<P> Reduced<P> {
    /// What a cancellation from here on amounts to.
    pub(super) fn interrupted(&self) -> Stop {
        self.checkpoint.interrupted()
    }
}

/// The work on one program.
struct Session<'a, S: Subject> {
    triage: &'a Triage<'a>,
    subject: &'a S,
    checkpoint: Checkpoint,
    compiler_runs: AtomicUsize,
    lines: AtomicUsize,
    also_met: Mutex<BTreeSet<Signature>>,
}

impl Triage<'_> {
    /// Reduces `program` for as long as `test` holds, with no toolchain and no gate. `purpose` tells
    /// this test from others, so that only the same one resumes an interrupted reduction.
    pub fn shrink<S: Subject>(
        &self,
        subject: &S,
        program: S::Program,
        name: &str,
        purpose: &str,
        test: &Test<'_, S::Program>,
    ) -> Result<S::Program, Stop> {
        let session = Session::new(self, subject, &program, name, purpose);
        let (start, mut lost) = match session.resume() {
            Some((best, state)) => (best, state.lost),
            None => (program, HashSet::new()),
        };
        let counted = |candidate| {
            session.count_run();
            test(candidate)
        };
        let best = session.search(start, None, &counted, &mut lost)?;
        session.checkpoint.clear();
        Ok(best)
    }

    /// Gates `program`, reduces it, and gates the result. `reported` is the outcome that was seen.
    pub(super) fn reduce<S: Subject>(
        &self,
        subject: &S,
        program: S::Program,
        name: &str,
        toolchain: &Toolchain,
        reported: Option<Outcome>,
    ) -> Result<Reduced<S::Program>, Stop> {
        let session = Session::new(self, subject, &program, name, toolchain.identity());
        let lines = subject.sample(&program).lines();
        let (program, evidence) = match session.reduce(program, toolchain, reported) {
            Err(Stop::NotReproduced) => {
                session.checkpoint.clear();
                return Err(Stop::NotReproduced);
            }
            reduced => reduced?,
        };
        let also_met = session.also_met.into_inner().unwrap_or_else(PoisonError::into_inner);
        let origin = Origin {
            case: name.to_owned(),
            lines,
            compiler_runs: session.compiler_runs.into_inner(),
            also_met: also_met.iter().take(10).map(Signature::to_string).collect(),
        };
        Ok(Reduced { program, evidence, origin, checkpoint: session.checkpoint })
    }
}

/// A program under the file names that its finding would give it.
pub(super) fn specimen<S: Subject>(subject: &S, program: &S::Program) -> Specimen {
    Specimen {
        sample: subject.sample(program).named(REPRODUCER),
        observations: subject.observations(program),
    }
}

impl<'a, S: Subject> Session<'a, S> {
    fn new(triage: &'a Triage<'a>, subject: &'a S, program: &S::Program, name: &str, purpose: &str) -> Self {
        let sample = subject.sample(program);
        let setting = [
            &sample.digest(),
            &sample.flags.join(" "),
            sample.expected.as_deref().unwrap_or_default(),
            purpose,
        ];
        Self {
            triage,
            subject,
            checkpoint: Checkpoint::new(&triage.out, name, &setting),
            compiler_runs: AtomicUsize::new(0),
            lines: AtomicUsize::new(sample.lines()),
            also_met: Mutex::default(),
        }
    }

    fn reduce(
        &self,
        original: S::Program,
        toolchain: &Toolchain,
        reported: Option<Outcome>,
    ) -> Result<(S::Program, Evidence), Stop> {
        let mut start = None;
        if let Some((best, State { failure: Some(failure), lost, .. })) = self.resume() {
            match self.gate(&best, toolchain, Some(failure.signature.outcome), Some(&failure)) {
                Err(Stop::NotReproduced) => {}
                evidence => start = Some((best, evidence?, lost)),
            }
        }
        let (mut program, mut evidence, mut lost) = match start {
            Some(start) => start,
            None => (original.clone(), self.gate(&original, toolchain, reported, None)?, HashSet::new()),
        };
        if !self.triage.reduces {
            return Ok((program, evidence));
        }
        let mut hasty = true;
        loop {
            let failure = &evidence.failure;
            let judge = Judge::new(self, toolchain, &evidence, hasty);
            let best =
                self.search_within_claims(self.subject.pin(program.clone(), failure), &judge, &mut lost)?;
            let tidied = self.subject.tidy(&best).map(|tidied| judge.test(tidied)).transpose();
            let best = tidied.map_err(|_| self.checkpoint.interrupted())?.flatten().unwrap_or(best);
            match self.gate(&best, toolchain, Some(failure.signature.outcome), Some(failure)) {
                // The candidates were judged by one run each, which a flaky failure may have missed.
                Ok(last) if last.reproduction.is_flaky() && !evidence.reproduction.is_flaky() => {
                    (program, evidence) = (best, last);
                }
                // A short limit, or a rare failure, has led the search astray.
                Err(Stop::NotReproduced) if hasty => hasty = false,
                Err(Stop::NotReproduced) => return Ok((program, evidence)),
                last => return Ok((best, last?)),
            }
            lost.clear();
        }
    }

    /// Searches so as to end, if the failure allows it, with only what the compiler claims: any more
    /// turns a finding into none.
    fn search_within_claims(
        &self,
        program: S::Program,
        judge: &Judge<'_, S>,
        lost: &mut HashSet<String>,
    ) -> Result<S::Program, Stop> {
        let failure = Some(&judge.evidence.failure);
        let claimed = |program: &S::Program| {
            if !judge.is_excused(program) {
                return Ok(Some(program.clone()));
            }
            let tested = judge.within_claims(program).map_or(Ok(None), |claimed| judge.test(claimed));
            tested.map_err(|_| self.checkpoint.interrupted())
        };
        let start = match claimed(&program)? {
            Some(start) => start,
            None => {
                // Taking features out of a large program disturbs much else, so a small one gets another try.
                let small = self.search(program, failure, &|candidate| judge.test(candidate), lost)?;
                match claimed(&small)? {
                    Some(start) if judge.is_excused(&small) => start,
                    _ => return Ok(small),
                }
            }
        };
        let test = |candidate| if judge.is_excused(&candidate) { Ok(None) } else { judge.test(candidate) };
        self.search(start, failure, &test, lost)
    }

    fn gate(
        &self,
        program: &S::Program,
        toolchain: &Toolchain,
        reported: Option<Outcome>,
        wanted: Option<&Failure>,
    ) -> Result<Evidence, Stop> {
        let specimen = specimen(self.subject, program);
        self.lines.store(specimen.sample.lines(), Relaxed);
        self.show(Stage::Gate);
        let verdict = Gate::new(self.triage.runner, toolchain, &specimen, reported, wanted).judge();
        match verdict.map_err(|_| self.checkpoint.interrupted())? {
            Verdict::Reproduced(evidence) => Ok(*evidence),
            Verdict::Environment(trouble) => Err(Stop::Environment(trouble)),
            Verdict::NotReproduced => Err(Stop::NotReproduced),
        }
    }

    fn resume(&self) -> Option<(S::Program, State)> {
        let mut state = self.checkpoint.read()?;
        let best = self.subject.load(state.program.take())?;
        self.compiler_runs.store(state.compiler_runs, Relaxed);
        Some((best, state))
    }

    /// Searches, and saves each new best.
    fn search(
        &self,
        start: S::Program,
        failure: Option<&Failure>,
        test: &Test<'_, S::Program>,
        lost: &mut HashSet<String>,
    ) -> Result<S::Program, Stop> {
        let save = |best: &S::Program, lost: &HashSet<String>| {
            let sample = self.subject.sample(best);
            self.lines.store(sample.lines(), Relaxed);
            self.show(Stage::Reduction);
            let state = State {
                version: State::VERSION,
                failure: failure.cloned(),
                program: self.subject.save(best),
                compiler_runs: self.compiler_runs.load(Relaxed),
                lost: lost.clone(),
            };
            self.checkpoint.write(&state, &sample)
        };
        save(&start, lost)?;
        // The folder could be written a moment ago, and the last save reports if it no longer can.
        let improved = |best: &S::Program, lost: &HashSet<String>| drop(save(best, lost));
        let guesses = if failure.is_some() { self.subject.guesses(&start) } else { Vec::new() };
        let mut search = Search::new(self.subject, start, test, self.triage.width, lost, &improved);
        let finished = search.guess(guesses).and_then(|()| search.run());
        let best = search.into_best();
        save(&best, lost)?;
        finished.map(|()| best).map_err(|_| self.checkpoint.interrupted())
    }

    fn count_run(&self) {
        self.compiler_runs.fetch_add(1, Relaxed);
        self.show(Stage::Reduction);
    }

    fn show(&self, stage: Stage) {
        let (lines, compiler_runs) = (self.lines.load(Relaxed), self.compiler_runs.load(Relaxed));
        (self.triage.progress)(Progress { stage, lines, compiler_runs });
    }
}

/// Decides whether candidates keep a failure.
struct Judge<'a, S: Subject> {
    session: &'a Session<'a, S>,
    toolchain: &'a Toolchain,
    evidence: &'a Evidence,
    /// Whether waits for a stuck program are cut short, and few sightings of a flaky one suffice.
    hasty: bool,
    /// The longest that a candidate took to pass, in milliseconds; 0 before any has.
    slowest: AtomicU64,
}

impl<'a, S: Subject> Judge<'a, S> {
    fn new(
        session: &'a Session<'a, S>,
        toolchain: &'a Toolchain,
        evidence: &'a Evidence,
        hasty: bool,
    ) -> Self {
        Self { session, toolchain, evidence, hasty, slowest: AtomicU64::new(0) }
    }

    fn is_excused(&self, program: &S::Program) -> bool {
        let sample = self.session.subject.sample(program);
        sample.needs.excuse(sample.dialect, self.toolchain, self.evidence.failure.signature.outcome).is_some()
    }

    /// `program` without the features that the compiler does not claim.
    fn within_claims(&self, program: &S::Program) -> Option<S::Program> {
        let (subject, mut program) = (self.session.subject, program.clone());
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

    fn test(&self, candidate: S::Program) -> Result<Option<S::Program>, Cancelled> {
        let (subject, failure) = (self.session.subject, &self.evidence.failure);
        if failure.signature.outcome == Outcome::WrongAnswer {
            let Some(candidate) = subject.vouch(candidate)? else { return Ok(None) };
            Ok(self.fails(&candidate)?.then_some(candidate))
        } else if self.fails(&candidate)? {
            subject.vouch(candidate)
        } else {
            Ok(None)
        }
    }

    fn fails(&self, candidate: &S::Program) -> Result<bool, Cancelled> {
        let (subject, Evidence { failure, reproduction, .. }) = (self.session.subject, self.evidence);
        let outcome = failure.signature.outcome;
        let specimen = specimen(subject, candidate);
        if !specimen.can_show(failure) || specimen.sample.is_meaningless(self.toolchain, outcome) {
            return Ok(false);
        }
        self.session.count_run();
        let mut repeats = self.rig().repeat(&specimen.sample);
        // One sighting would let the search drift to programs that fail ever more rarely.
        let needed = match (reproduction.is_flaky(), self.hasty) {
            (false, _) => 1,
            (true, true) => 2,
            (true, false) => 5,
        };
        let (mut hits, mut misses) = (0, 0);
        while hits < needed && misses < reproduction.runs_to_see(MISS) {
            let result = repeats.next()?;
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
                    self.session.also_met.lock().unwrap_or_else(PoisonError::into_inner).insert(other);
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
        let rig = Rig::watching_for(self.session.triage.runner, self.toolchain, outcome);
        match outcome {
            Outcome::CompileTimeout => Rig { build_limit: shortened(3000, limits.compile), ..rig },
            Outcome::Hang => Rig { run_limit: shortened(300, limits.run), ..rig },
            _ => rig.impatient_after(&self.evidence.result),
        }
    }
}
