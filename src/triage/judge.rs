//! Tells which programs have a failure, on one route and at the least cost.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;

use super::{gate::Evidence, route::Route};
use crate::{
    base::process::{at_most, side_by_side},
    edit,
    hazard::{Hazard, Outline},
    oracle::{self, Checked},
    reduce::{Reducer, Specimen, Stop, Subject},
    run::{Execution, Outcome, Rig, SLOWER, Signature, hang_wait},
};

/// The accepted chance of taking a candidate that keeps a flaky failure for one that does not.
const MISS: f64 = 0.01;
/// A batch holds about this many lines, which take as long to compile as the compiler and linker take to start.
const BATCH_LINES: usize = 600;
/// How long one of them may run there before it counts as stuck.
const BATCH_WAIT: Duration = Duration::from_millis(700);
/// The most candidates in one.
const BATCH: usize = 16;

/// What a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Conduct {
    /// It has the failure.
    Fails,
    Passes,
    /// It has another failure, or cannot show this one.
    Strays,
}

/// Whether the failure shows in a batch as it does alone.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Batching {
    Untried,
    Sound,
    /// It did before, but not in the last batch.
    Doubtful,
    Off,
}

/// Runs programs to see whether they have one failure, and remembers what each did.
pub(super) struct Judge<'a, S: Subject> {
    pub(super) reducer: &'a Reducer<'a, S>,
    pub(super) route: Route<'a>,
    pub(super) evidence: Evidence,
    /// Whether waits for a stuck program are cut short, and few sightings of a flaky one suffice.
    hasty: bool,
    /// Known hazards whose programs are not worth the wait.
    hanging: Vec<Arc<Hazard>>,
    /// The other failures that programs have shown.
    pub(super) also_met: Mutex<BTreeSet<Signature>>,
    /// The longest that a program took to pass, in milliseconds; 0 before any has.
    slowest: AtomicU64,
    batching: Mutex<Batching>,
    /// The smallest program so far that has the failure, by which a batch is measured.
    yardstick: Mutex<S::Program>,
    seen: Mutex<HashMap<String, Conduct>>,
}

impl<'a, S: Subject> Judge<'a, S> {
    /// `failing` has the failure of `evidence`.
    pub(super) fn new(
        reducer: &'a Reducer<'a, S>,
        route: Route<'a>,
        (failing, evidence): (&S::Program, &Evidence),
        mut hanging: Vec<Arc<Hazard>>,
        hasty: bool,
    ) -> Self {
        let tree = reducer.subject.tree(failing);
        let outline = tree.map(|tree| Outline::of(tree, reducer.bench.catalog));
        let is_hang = evidence.result.outcome == Outcome::Hang;
        hanging.retain(|hazard| {
            !is_hang && outline.as_ref().is_some_and(|outline| !hazard.pattern.matches(outline))
        });
        let batching = if route.batches && tree.is_some() { Batching::Untried } else { Batching::Off };
        let (also_met, slowest, seen) = Default::default();
        Self {
            reducer,
            route,
            evidence: evidence.clone(),
            hasty,
            hanging,
            also_met,
            slowest,
            batching: batching.into(),
            yardstick: failing.clone().into(),
            seen,
        }
    }

    /// How many programs like this one it takes at once.
    pub(super) fn width(&self, like: &S::Program) -> usize {
        let batches = !matches!(*self.batching.lock(), Batching::Off) && self.as_member(like).is_some();
        let in_batch = if batches {
            (BATCH_LINES / self.reducer.subject.sample(like).lines().max(1)).min(BATCH)
        } else {
            0
        };
        // Two gain less from a batch than they lose by guessing ahead.
        if in_batch > 2 { in_batch.max(self.reducer.bench.width) } else { self.reducer.bench.width }
    }

    /// Takes note of the smallest program so far that has the failure.
    pub(super) fn note_best(&self, best: &S::Program) {
        *self.yardstick.lock() = best.clone();
    }

    /// What each of `programs` does.
    pub(super) fn conduct(&self, programs: &[S::Program]) -> Result<Vec<Conduct>, Stop> {
        let subject = self.reducer.subject;
        // Names make no difference.
        let key = |program| subject.fingerprint(subject.tidy(program).as_ref().unwrap_or(program));
        let keys: Vec<_> = programs.iter().map(key).collect();
        let mut open = HashMap::new();
        for (at, (key, program)) in keys.iter().zip(programs).enumerate() {
            if !self.seen.lock().contains_key(key) && !open.contains_key(key) {
                let specimen = subject.specimen(program);
                match self.is_worth_a_run(program, &specimen) {
                    true => drop(open.insert(key, (at, specimen))),
                    false => drop(self.seen.lock().insert(key.clone(), Conduct::Strays)),
                }
            }
        }
        let mut open: Vec<_> = open.into_values().collect();
        open.sort_by_key(|(at, _)| *at);
        for round in open.chunks(open.first().map_or(1, |(at, _)| self.width(&programs[*at]))) {
            let foretold = self.together(round.iter().map(|(at, _)| &programs[*at]).collect())?;
            let judged = at_most(
                self.reducer.bench.width,
                round.iter().zip(foretold),
                |((at, specimen), foretold)| {
                    let conduct = foretold.map_or_else(|| self.alone(specimen), Ok)?;
                    self.seen.lock().insert(keys[*at].clone(), conduct);
                    Ok::<_, Stop>(())
                },
            );
            judged.into_iter().collect::<Result<(), _>>()?;
        }
        let seen = self.seen.lock();
        Ok(keys.iter().map(|key| seen[key]).collect())
    }

    /// Each of `candidates` that is valid and has the failure.
    pub(super) fn failing(
        &self,
        candidates: Vec<Option<S::Program>>,
    ) -> Result<Vec<Option<S::Program>>, Stop> {
        let each = |candidates: Vec<Option<S::Program>>, ask: fn(&S, S::Program) -> Result<_, Stop>| {
            if candidates.iter().flatten().all(|candidate| self.reducer.subject.cases(candidate).is_some()) {
                return Ok(candidates);
            }
            let asked = |candidate: Option<_>| {
                candidate.map_or(Ok(None), |candidate| ask(self.reducer.subject, candidate))
            };
            side_by_side(candidates, asked).into_iter().collect()
        };
        let needs_its_output = self.evidence.failure.signature.outcome == Outcome::WrongAnswer;
        let candidates = if needs_its_output { each(candidates, S::with_expected)? } else { candidates };
        let mut conduct = self.conduct(&Vec::from_iter(candidates.iter().flatten().cloned()))?.into_iter();
        let fails = |candidate: Option<_>| candidate.filter(|_| conduct.next() == Some(Conduct::Fails));
        each(candidates.into_iter().map(fails).collect(), S::vouch)
    }

    fn is_worth_a_run(&self, program: &S::Program, specimen: &Specimen) -> bool {
        let failure = &self.evidence.failure;
        let tree = self
            .reducer
            .subject
            .tree(program)
            .filter(|_| !self.hanging.is_empty() && self.evidence.stage().executed());
        let outline = tree.map(|tree| Outline::of(tree, self.reducer.bench.catalog));
        specimen.can_show(failure)
            && !specimen.sample.is_meaningless(self.route.toolchain, failure.signature.outcome)
            && !outline
                .is_some_and(|outline| self.hanging.iter().any(|hazard| hazard.pattern.matches(&outline)))
    }

    fn as_member(&self, program: &S::Program) -> Option<Checked> {
        let tree = self.reducer.subject.tree(program)?;
        let member = edit::as_procedure(tree.program())
            .map_or_else(|| Some(tree.clone()), |called| oracle::check(called).ok())?;
        (!member.program().runs_alone() && member.observations() == tree.observations()).then_some(member)
    }

    /// What a batch foretells of each program, where that can be had and trusted.
    fn together(&self, programs: Vec<&S::Program>) -> Result<Vec<Option<Conduct>>, Stop> {
        let mut batching = self.batching.lock();
        if programs.len() < 3 || *batching == Batching::Off {
            return Ok(vec![None; programs.len()]);
        }
        let signature = &self.evidence.failure.signature;
        // Its error shows that the compiler has got far enough to see the others'.
        let is_measured = *batching == Batching::Untried || signature.outcome == Outcome::Rejected;
        let yardstick = is_measured.then(|| self.yardstick.lock().clone());
        let members: Vec<_> =
            programs.iter().copied().chain(&yardstick).map(|program| self.as_member(program)).collect();
        let cases: Vec<_> = members.iter().flatten().collect();
        if cases.len() < 3 || (yardstick.is_some() && members.last().is_some_and(Option::is_none)) {
            return Ok(vec![None; programs.len()]);
        }
        self.reducer.count_run();
        // Between a batch's markers there is no start-up to wait for.
        let wait = BATCH_WAIT.max(Duration::from_millis(self.slowest.load(Relaxed) * 2));
        let mut shown = Rig { run_limit: Some(wait), ..self.rig() }.forecast(&cases, signature)?.into_iter();
        let is_telling = |result: &Execution| {
            result.outcome.passed() || result.outcome.is_failure() || result.outcome.is_refusal()
        };
        let mut foretell = |(program, member): (&S::Program, &Option<Checked>)| {
            let (results, specimen) =
                (member.as_ref().and_then(|_| shown.next())?, self.reducer.subject.specimen(program));
            // Another error may come first in a large program, and go as it shrinks.
            results
                .iter()
                .filter(|result| is_telling(result))
                .map(|result| self.read(&specimen, result))
                .min()
        };
        let mut foretold: Vec<_> =
            programs.iter().copied().chain(&yardstick).zip(&members).map(&mut foretell).collect();
        if yardstick.is_some() {
            let is_sound = foretold.pop() == Some(Some(Conduct::Fails));
            *batching = match (is_sound, *batching) {
                (true, _) => Batching::Sound,
                (false, Batching::Sound) => Batching::Doubtful,
                (false, _) => Batching::Off,
            };
            foretold.iter_mut().filter(|_| !is_sound).for_each(|conduct| *conduct = None);
        }
        Ok(foretold)
    }

    fn alone(&self, specimen: &Specimen) -> Result<Conduct, Stop> {
        let reproduction = &self.evidence.reproduction;
        self.reducer.count_run();
        let mut repeats = self.rig().repeat(&specimen.sample);
        // One sighting would let the search drift to programs that fail ever more rarely.
        let needed = match (reproduction.is_flaky(), self.hasty) {
            (false, _) => 1,
            (true, true) => 2,
            (true, false) => 5,
        };
        let (mut hits, mut misses, mut is_clean) = (0, 0, true);
        while hits < needed && misses < reproduction.runs_to_see(MISS) {
            let conduct = self.read(specimen, &repeats.next()?.unless_outage()?);
            (hits, misses) = if conduct == Conduct::Fails { (hits + 1, 0) } else { (hits, misses + 1) };
            is_clean &= conduct == Conduct::Passes;
        }
        Ok(match (hits == needed, is_clean) {
            (true, _) => Conduct::Fails,
            (false, true) => Conduct::Passes,
            (false, false) => Conduct::Strays,
        })
    }

    fn read(&self, specimen: &Specimen, result: &Execution) -> Conduct {
        let (failure, other) = (&self.evidence.failure, Signature::of_result(result));
        if specimen.shows(failure, result) {
            return Conduct::Fails;
        }
        if result.outcome.passed() {
            let time = if failure.signature.outcome.is_build_failure() {
                result.build_time
            } else {
                result.run_time
            };
            self.slowest.fetch_max(time.as_millis() as u64 + 1, Relaxed);
            return Conduct::Passes;
        }
        // Until a candidate is vouched for, its expected output may be out of date.
        if result.outcome.is_failure() && other != failure.signature && result.outcome != Outcome::WrongAnswer
        {
            self.also_met.lock().insert(other);
        }
        Conduct::Strays
    }

    fn rig(&self) -> Rig<'a> {
        let limits = self.route.toolchain.limits();
        let shortened = |floor, first: Duration, full: Duration| {
            let limit = match self.slowest.load(Relaxed) {
                0 => first,
                // A long run is mostly start-up, which varies little: a GPU's driver compiles the program.
                slowest => Duration::from_millis((slowest * u64::from(SLOWER)).min(slowest * 3 / 2 + 2000)),
            };
            self.hasty.then(|| limit.max(Duration::from_millis(floor)).min(full))
        };
        // A batch spreads a GPU's start-up over its members, and a lone program has all of it.
        let floor = if self.route.toolchain.definition().starts_slowly() { 3000 } else { 300 };
        let rig = self.route.rig(self.reducer.bench, &self.evidence);
        match self.evidence.failure.signature.outcome {
            Outcome::CompileTimeout => {
                Rig { build_limit: shortened(3000, limits.compile / 4, limits.compile), ..rig }
            }
            Outcome::Hang => {
                Rig { run_limit: shortened(floor, hang_wait(self.route.toolchain), limits.run), ..rig }
            }
            _ => match self.reducer.subject.run_limit() {
                None => rig.impatient_after(&self.evidence.result),
                run_limit => Rig { run_limit, ..rig },
            },
        }
    }
}
