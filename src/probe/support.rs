//! Which features a toolchain has.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicUsize, Ordering},
};

use parking_lot::Mutex;

use super::{
    knowledge::{Fault, Knowledge, Trial},
    memo::Memo,
    sample::{method, removable, sample},
};
use crate::{
    base::process::{Cancelled, side_by_side},
    edit,
    grammar::{Catalog, Feature},
    hazard::{Hazard, HazardKind, Lesson},
    ir::Dialect,
    oracle::{self, Checked},
    probe::SupportTable,
    run::{self, Execution, Outcome, Runner},
    toolchain::Toolchain,
};

/// How many probes share an executable.
const BATCH: usize = 16;

/// A probe that crashed, hung or answered wrongly, or a rejection of something that the compiler claims.
#[derive(Clone, Debug)]
pub struct ProbeFailure {
    /// `probe:DIALECT:FEATURE`.
    pub name: String,
    /// The program.
    pub program: Checked,
    /// Its outcome and message.
    pub execution: Execution,
}

/// One toolchain's support table, which grows as any number of threads ask.
#[derive(Debug)]
pub struct Support<'a> {
    pub(super) toolchain: &'a Toolchain,
    pub(super) catalog: &'a Catalog,
    key: String,
    pub(super) knowledge: Mutex<Knowledge>,
    /// Held while a feature is probed, and filled once it has been tried.
    probing: Memo<(Dialect, String), ()>,
    /// Every failure met by name, until it is taken.
    failures: Mutex<BTreeMap<String, Option<ProbeFailure>>>,
}

impl Fault {
    pub(super) fn of(program: &Checked, execution: &Execution) -> Option<Self> {
        let Execution { outcome, message, .. } = execution;
        outcome.is_failure().then(|| Self {
            program: program.program().clone(),
            outcome: *outcome,
            message: message.clone(),
        })
    }
}

impl<'a> Support<'a> {
    /// Starts from what is cached for the toolchain's identity and flags.
    pub fn new(runner: &Runner, toolchain: &'a Toolchain, catalog: &'a Catalog) -> Self {
        let key = toolchain.cache_key("support", &[&method(catalog), &toolchain.can_run().to_string()]);
        let knowledge = Mutex::new(runner.cache().get(&key).unwrap_or_default());
        Self { toolchain, catalog, key, knowledge, probing: Memo::new(), failures: Mutex::default() }
    }

    /// Probes those of `features` that have not been, in batches.
    pub fn probe(&self, runner: &Runner, dialect: Dialect, features: &[&Feature]) -> Result<(), Cancelled> {
        if !self.toolchain.supports(dialect) {
            return Ok(());
        }
        let mut names: BTreeSet<String> = features.iter().map(|feature| feature.name.clone()).collect();
        let mut seen = BTreeSet::new();
        // A refusal may be a companion's, so those are probed too.
        while !names.is_empty() {
            self.try_once(runner, dialect, &names)?;
            seen.extend(names.iter().cloned());
            let knowledge = self.knowledge.lock();
            let refused = names
                .iter()
                .filter_map(|name| knowledge.trial(dialect, name))
                .filter(|t| t.outcome.is_refusal());
            names = refused
                .flat_map(|trial| &trial.companions)
                .filter(|name| !seen.contains(*name))
                .cloned()
                .collect();
        }
        let knowledge = self.knowledge.lock();
        for name in &seen {
            self.hand_on(
                dialect,
                name,
                knowledge.trial(dialect, name).and_then(|trial| trial.fault.as_ref()),
            );
        }
        Ok(())
    }

    fn try_once(&self, runner: &Runner, dialect: Dialect, names: &BTreeSet<String>) -> Result<(), Cancelled> {
        let unknown: Vec<&String> =
            names.iter().filter(|name| self.knowledge.lock().trial(dialect, name).is_none()).collect();
        // Every thread takes these locks in the order of the names.
        let slots: Vec<_> = unknown.iter().map(|&name| self.probing.slot((dialect, name.clone()))).collect();
        let mut turns: Vec<_> = unknown
            .iter()
            .zip(&slots)
            .map(|(name, slot)| (name, slot.lock()))
            .filter(|(_, tried)| tried.is_none())
            .collect();
        let features: Vec<&Feature> =
            turns.iter().filter_map(|(name, _)| self.catalog.feature(name)).collect();
        if features.is_empty() {
            return Ok(());
        }
        let mut trials = self.run_samples(runner, dialect, &features, 0)?;
        // One program can be refused for how it uses the feature, so a second has the last word.
        let is_refused =
            |feature: &&Feature| trials.get(&feature.name).is_some_and(|trial| trial.outcome.is_refusal());
        let refused: Vec<&Feature> = features.into_iter().filter(is_refused).collect();
        for (name, second) in self.run_samples(runner, dialect, &refused, 1)? {
            let Some(first) = trials.get_mut(&name) else { continue };
            if second.outcome.passed() {
                *first = Trial { fault: first.fault.take(), ..second };
            } else {
                first.companions.retain(|companion| second.companions.contains(companion));
            }
        }
        self.remember(runner, |knowledge| knowledge.trials.entry(dialect).or_default().extend(trials));
        turns.iter_mut().for_each(|(_, tried)| **tried = Some(()));
        Ok(())
    }

    fn run_samples(
        &self,
        runner: &Runner,
        dialect: Dialect,
        features: &[&Feature],
        nth: usize,
    ) -> Result<BTreeMap<String, Trial>, Cancelled> {
        let mut samples = Vec::new();
        for &feature in features {
            // Without a second program, the first is seen a second time.
            let nth = if sample(runner, self.catalog, dialect, feature, nth)?.is_some() { nth } else { 0 };
            let program = sample(runner, self.catalog, dialect, feature, nth)?;
            samples.extend(program.map(|program| (feature, self.fitted(program))));
        }
        let programs: Vec<&Checked> = samples.iter().map(|(_, program)| program).collect();
        // A second sample will most likely be refused, so a batch would only fail.
        let size = if nth == 0 { BATCH } else { 1 };
        let results = runner.run_cases(self.toolchain, self.catalog, &programs, Some(size))?;
        let mut trials = BTreeMap::new();
        for ((feature, program), result) in samples.iter().zip(results) {
            // An outage may have ended just before the sentinel, so a failure has to show after it too.
            let execution = if result.batch.is_empty() && (nth > 0 || !result.execution.outcome.is_failure())
            {
                result.execution
            } else {
                runner.run_case(self.toolchain, self.catalog, program)?
            };
            let others =
                removable(self.catalog, program).into_iter().filter(|other| other.name != feature.name);
            let (companions, fault) =
                (others.map(|other| other.name.clone()).collect(), Fault::of(program, &execution));
            trials.insert(
                feature.name.clone(),
                Trial { outcome: execution.outcome, message: execution.message, companions, fault },
            );
        }
        Ok(trials)
    }

    /// `program`, naming this toolchain's GPU where it names one.
    pub(super) fn fitted(&self, program: Checked) -> Checked {
        run::gpu_vendor(self.toolchain).and_then(|vendor| edit::naming(&program, vendor)).unwrap_or(program)
    }

    pub(super) fn remember(&self, runner: &Runner, change: impl FnOnce(&mut Knowledge)) {
        let mut knowledge = self.knowledge.lock();
        change(&mut knowledge);
        runner
            .cache()
            .put(&self.key, &knowledge.for_cache(runner.cache().get(&self.key).unwrap_or_default()));
    }

    pub(super) fn hand_on(&self, dialect: Dialect, what: &str, fault: Option<&Fault>) {
        let Some(fault) = fault else { return };
        let name = format!("probe:{dialect}:{what}");
        self.failures.lock().entry(name.clone()).or_insert_with(|| {
            let program = oracle::check(fault.program.clone()).ok()?;
            Some(ProbeFailure { name, program, execution: Execution::new(fault.outcome, &fault.message) })
        });
    }

    /// The failures met since the last call, for triage. Each is given once.
    pub fn take_failures(&self) -> Vec<ProbeFailure> {
        self.failures.lock().values_mut().filter_map(Option::take).collect()
    }

    /// A hazard for each feature that the probes have shown it to lack.
    pub fn missing(&self, runner: &Runner) -> Result<Vec<Hazard>, Cancelled> {
        let (knowledge, mut hazards) = (self.knowledge.lock().clone(), Vec::new());
        for (&dialect, trials) in &knowledge.trials {
            for (name, trial) in trials.iter().filter(|(name, trial)| {
                trial.outcome == Outcome::Unsupported && knowledge.lacks(dialect, name)
            }) {
                let Some(feature) = self.catalog.feature(name) else { continue };
                let Some(witness) = sample(runner, self.catalog, dialect, feature, 0)? else { continue };
                let witness = self.fitted(witness);
                let ((outcome, message), lesson) = (
                    trial.outcome.unexcused(&trial.message),
                    Lesson::of_missing(name, &witness, self.catalog),
                );
                let mut hazard = Hazard::new(
                    HazardKind::Missing,
                    &self.toolchain.family,
                    outcome,
                    message,
                    &witness,
                    lesson,
                );
                hazard.record(&self.toolchain.record(), true);
                hazards.push(hazard);
            }
        }
        Ok(hazards)
    }

    /// Everything that is known so far.
    pub fn table(&self) -> SupportTable {
        SupportTable { features: self.knowledge.lock().probed(), ..SupportTable::empty(self.toolchain) }
    }
}

/// Probes `features` on every toolchain, as many batches at once as the runner has jobs. `progress`
/// is told how many batches are done, and of how many.
pub(crate) fn probe_all(
    runner: &Runner,
    supports: &[Support<'_>],
    features: &[(Dialect, Vec<&Feature>)],
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<(), Cancelled> {
    let batches =
        features.iter().flat_map(|(dialect, features)| features.chunks(BATCH).map(|batch| (*dialect, batch)));
    let work: Vec<_> =
        supports.iter().flat_map(|support| batches.clone().map(move |batch| (support, batch))).collect();
    let (started, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let worker = |_| {
        while let Some((support, (dialect, batch))) = work.get(started.fetch_add(1, Ordering::Relaxed)) {
            support.probe(runner, *dialect, batch)?;
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, work.len());
        }
        Ok(())
    };
    side_by_side(0..runner.jobs().min(work.len()), worker).into_iter().collect()
}
