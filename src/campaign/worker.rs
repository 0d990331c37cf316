//! The threads that do a campaign's jobs and record the results.

use std::{
    collections::HashSet,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use super::{
    Campaign, CampaignError, Summary, Tally,
    backlog::Waiting,
    budget::Budget,
    folder::{Folder, Standing},
    masks::{Mask, Masks},
    progress::Progress,
    schedule::{Job, Schedule},
    summary::counted,
    trial::{Case, Trial, programs_of},
};
use crate::{
    base::InputError,
    finding::{Attachment, Decision, Entry, FINDINGS, Finding, Tree},
    generate::CaseId,
    ir::Dialect,
    journal::{Manifest, Ruling},
    oracle,
    probe::Support,
    reduce::{Cases, Workbench},
    run::{Cell, Outcome, Runner},
    triage::{self, Failure},
};

/// How often progress is shown and idle workers look for cancellation.
const TICK: Duration = Duration::from_millis(200);

/// What the workers share and change.
struct State<'a> {
    folder: Folder,
    schedule: Schedule<'a>,
    tally: Tally,
    masks: Masks,
    progress: Progress,
    cases: u64,
    cells: u64,
    new: Vec<String>,
    trouble: Option<CampaignError>,
}

/// One run of a campaign.
pub(super) struct Crew<'a> {
    campaign: Campaign<'a>,
    /// Cancelled by the deadline and by trouble with the folder, too.
    runner: Runner,
    manifest: Manifest,
    supports: Vec<Support<'a>>,
    probing: Budget,
    decided_probes: HashSet<(String, String)>,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

impl<'a> Crew<'a> {
    pub fn new(campaign: Campaign<'a>, folder: Folder, standing: Standing) -> Self {
        let Campaign { runner, catalog, toolchains, options, .. } = campaign;
        let cancel =
            options.deadline.map_or_else(|| runner.cancel().child(), |end| runner.cancel().until(end));
        let state = State {
            folder,
            schedule: Schedule::new(campaign, standing.plan, standing.backlog),
            tally: standing.tally,
            masks: standing.masks,
            progress: Progress::new(options.deadline),
            cases: 0,
            cells: 0,
            new: Vec::new(),
            trouble: None,
        };
        Self {
            campaign,
            runner: runner.with_cancel(cancel),
            manifest: standing.manifest,
            probing: Budget::new(options.deadline.map(|_| runner.jobs())),
            decided_probes: standing.decided_probes,
            supports: toolchains.iter().map(|toolchain| Support::new(runner, toolchain, catalog)).collect(),
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    pub fn run(self) -> Result<Summary, CampaignError> {
        let planned = self.state().schedule.plan.remaining();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.campaign.workers()).map(|_| scope.spawn(|| self.work())).collect();
            while !workers.iter().all(|worker| worker.is_finished()) {
                let mut state = self.state();
                state.show(planned);
                drop(self.changed.wait_timeout(state, TICK));
            }
        });
        self.keep_support_tables();

        let out = self.campaign.options.out.clone();
        let mut state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Summary {
            tally: state.tally,
            cells: state.cells,
            cases: state.cases,
            elapsed: state.progress.elapsed(),
            findings: Entry::read_whole(&out.join(FINDINGS))?,
            new: state.new,
            undecided: state.schedule.backlog.undecided(),
            kinds: state.schedule.backlog.overview(),
            interrupted: self.campaign.runner.cancel().is_cancelled(),
            trouble: state.trouble.or(state.schedule.take_outage()),
            out,
        })
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        while let Some(job) = self.next_job() {
            let started = Instant::now();
            match job {
                Job::Cases { cases, dialect, toolchain } => {
                    let due = || cases.iter().filter(|case| case.due.toolchains.contains(&toolchain));
                    let name = || due().map(|case| case.due.case.to_string()).collect::<Vec<_>>().join(" ");
                    self.guarded(name, || self.run_cases(due().collect(), dialect, toolchain));
                    self.state().schedule.finish_cases(toolchain, dialect, due().count(), started.elapsed());
                }
                Job::Triage { kind, failure, width } => {
                    let is_decided =
                        self.guarded(|| failure.cell.case.clone(), || self.decide(&failure, width));
                    self.state().schedule.finish_triage(&kind, is_decided, started.elapsed());
                }
            }
            self.changed.notify_all();
        }
        self.changed.notify_all();
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = self.state();
        while !self.runner.cancel().is_cancelled() {
            match state.schedule.next() {
                None if !state.schedule.is_idle() => {}
                job => return job,
            }
            state = self.changed.wait_timeout(state, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }

    /// Does a job so that a fault of ours loses that job and not the night.
    fn guarded<T: Default>(&self, name: impl Fn() -> String, job: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| {
            self.state().trouble.get_or_insert_with(|| CampaignError::Fault(name()));
            T::default()
        })
    }

    /// Stops the campaign if something could not be written.
    fn stored<T>(&self, state: &mut State<'_>, result: Result<T, InputError>) -> Option<T> {
        let stop = |error: InputError| {
            self.runner.cancel().cancel();
            state.trouble = Some(error.into());
        };
        result.map_err(stop).ok()
    }

    fn write(
        &self,
        state: &mut State<'_>,
        write: impl FnOnce(&mut Folder) -> Result<(), InputError>,
    ) -> bool {
        let written = state.folder.lock.check().and_then(|()| write(&mut state.folder));
        self.stored(state, written).is_some()
    }

    fn trial(&self, position: usize, dialect: Dialect) -> Trial<'_> {
        let toolchain = &self.campaign.toolchains[position];
        Trial {
            runner: &self.runner,
            catalog: self.campaign.catalog,
            manifest: &self.manifest,
            toolchain,
            support: &self.supports[position],
            probing: &self.probing,
            masks: self.state().masks.of(&toolchain.name, dialect),
            batch: self.campaign.options.batch,
        }
    }

    fn run_cases(&self, cases: Vec<&Case>, dialect: Dialect, toolchain: usize) {
        let first_to_run = cases.iter().filter(|case| case.due.toolchains[0] == toolchain);
        let to_count: HashSet<&CaseId> = first_to_run.map(|case| &case.due.case).collect();
        let record = |results: Vec<(&CaseId, Cell)>| {
            let cells: Vec<_> = results.iter().map(|(_, cell)| cell).collect();
            let state = &mut *self.state();
            if !self.write(state, |folder| folder.cells.append(&cells)) {
                return;
            }
            for (case, cell) in &results {
                state.cases += u64::from(to_count.contains(case));
                state.cells += u64::from(cell.outcome != Outcome::NotApplicable);
                state.tally.add(&case.stratum, toolchain, cell);
                state.masks.observe(toolchain, dialect, cell);
                state.schedule.observe(toolchain, dialect, cell);
            }
        };
        // What cancellation cuts short has no cell, and so the next run does it.
        let _ = self.trial(toolchain, dialect).run(cases.into_iter(), record);
        for failure in self.supports[toolchain].take_failures() {
            let (name, execution) = (&self.campaign.toolchains[toolchain].name, failure.execution);
            let cell = Cell::new(failure.name, name, execution.outcome, execution.message);
            if self.decided_probes.contains(&(cell.case.clone(), cell.toolchain.clone())) {
                continue;
            }
            let dialect = failure.program.program().dialect;
            let probe = Some(Box::new(failure.program));
            self.state().schedule.backlog.push(Waiting { cell, dialect, toolchain, probe });
        }
    }

    /// Takes a failure to triage, and says whether that decided it.
    fn decide(&self, failure: &Waiting, width: usize) -> bool {
        let Campaign { catalog, matrix, options, .. } = self.campaign;
        let cell = &failure.cell;
        let probe = failure.probe.as_deref().map(|probe| Cases::one(probe.clone()));
        let Some(cases) = probe.or_else(|| programs_of(catalog, cell)) else { return false };
        let bench = Workbench::new(&self.runner, matrix, catalog, &options.out).width(width);
        let verdict = triage::decide(&bench, Failure::Generated { cell, cases, may_be_known: true });
        let decided = verdict.and_then(|verdict| verdict.save(&options.out));

        let mut state = self.state();
        let (decision, entry) = match self.stored(&mut state, decided) {
            None | Some((Decision::Undecided(_) | Decision::Environment(_), _)) => return false,
            Some(decided) => decided,
        };
        let (case, toolchain) = (cell.case.clone(), cell.toolchain.clone());
        let ruling = Ruling { version: Cell::VERSION, case, toolchain, decision: decision.clone() };
        self.write(&mut state, |folder| folder.decisions.append(&[ruling]));
        if let Decision::New(id) = &decision {
            state.progress.say(&format!("{decision} from {} on {}", cell.case, cell.toolchain));
            state.new.push(id.clone());
        }
        let finding = state.masks.count(&decision, &cell.toolchain, failure.dialect);
        let unmasked = finding.filter(|finding| state.masks.is_due(finding, cell, failure.dialect));
        drop(state);
        if let Some(entry) = entry.filter(|_| unmasked.is_some()) {
            self.mask(entry.finding, failure);
        }
        true
    }

    /// Works out how later cases can avoid a finding.
    fn mask(&self, known: Finding, failure: &Waiting) -> Option<()> {
        let (toolchain, dialect, outcome) = (failure.toolchain, failure.dialect, failure.cell.outcome);
        let (signature, finding) = (known.signature(), known.id);
        let Tree::One(program) = known.program? else { return None };
        let reproducer = oracle::check(*program).ok()?;
        let cures = self.trial(toolchain, dialect).cures(&reproducer).ok()?;
        let all = self.campaign.catalog.features(reproducer.program(), reproducer.traits());

        let state = &mut *self.state();
        let after = signature.outcome.is_build_failure().then_some(signature);
        let when = match &after {
            // A message that names the cause is evidence enough.
            Some(signature) if signature.is_specific() => Some(Vec::new()),
            Some(_) => Some(cures.clone()),
            None => [cures.clone(), all]
                .into_iter()
                .find(|when| state.masks.often_end_in(outcome, toolchain, dialect, when, &self.manifest)),
        };
        let remove = if when.is_some() { cures } else { Vec::new() };
        let (toolchain, when) = (failure.cell.toolchain.clone(), when.unwrap_or_default());
        if let Some(feature) = remove.first() {
            state
                .progress
                .say(&format!("{toolchain} now runs {dialect} cases like {finding} without {feature}"));
        }
        let mask = Mask { version: Cell::VERSION, finding, toolchain, dialect, when, remove, after };
        self.write(state, |folder| folder.masks.append(&[&mask]));
        state.masks.add(mask);
        Some(())
    }

    fn keep_support_tables(&self) {
        for (toolchain, support) in self.campaign.toolchains.iter().zip(&self.supports) {
            let json = serde_json::to_string_pretty(&support.table()).expect("a table has only string keys");
            let file = Attachment::new(format!("support-{}.json", toolchain.name), json + "\n");
            self.write(&mut self.state(), |_| file.write(&self.campaign.options.out));
        }
    }
}

impl State<'_> {
    fn show(&mut self, planned: u64) {
        let status = format!(
            "{}, {:.1} cases/s, {} failed, {} undecided, {}",
            counted(self.tally.count(|outcome| outcome != Outcome::NotApplicable), "cell"),
            self.cases as f64 / self.progress.elapsed().as_secs_f64(),
            self.tally.count(Outcome::is_failure),
            self.schedule.backlog.undecided(),
            counted(self.new.len(), "new finding"),
        );
        self.progress.show((planned - self.schedule.plan.remaining()) as f64 / planned.max(1) as f64, status);
    }
}
