//! Does a campaign's jobs: runs cases, and decides failures.

use std::collections::HashSet;

use parking_lot::Mutex;

use super::{
    Archive, Campaign, CampaignEvent,
    backlog::Waiting,
    budget::Budget,
    event::Listener,
    logbook::Logbook,
    masks::Mask,
    trial::{CaseTrial, DueCase},
};
use crate::{
    base::{InputError, process::Cancel},
    finding::{Decision, Finding, Tree},
    generate::CaseId,
    ir::Dialect,
    journal::{Epoch, LINE_VERSION, Manifest, Ruling, store_tree},
    oracle,
    probe::Support,
    reduce::{Cases, Workbench},
    run::{Cell, Outcome, Runner},
    triage::{self, Failure},
};

/// What every thread works with.
pub(super) struct Worker<'l, 'a> {
    campaign: &'a Campaign,
    /// Cancelled by the deadline and by trouble with the folder, too.
    runner: Runner,
    epoch: &'l Epoch,
    archive: Archive<'l>,
    supports: Vec<Support<'a>>,
    probing: Budget,
    logbook: &'l Mutex<Logbook<'a>>,
    tell: Listener<'l>,
}

impl<'l, 'a> Worker<'l, 'a> {
    pub fn new(
        campaign: &'a Campaign,
        stop: Cancel,
        manifest: &'l Manifest,
        epoch: &'l Epoch,
        logbook: &'l Mutex<Logbook<'a>>,
        tell: Listener<'l>,
    ) -> Self {
        let Campaign { runner, catalog, toolchains, options, .. } = campaign;
        Self {
            campaign,
            runner: runner.with_cancel(stop),
            epoch,
            archive: Archive::new(&options.out, manifest, catalog),
            supports: toolchains.iter().map(|toolchain| Support::new(runner, toolchain, catalog)).collect(),
            probing: Budget::new(options.deadline.map(|_| runner.jobs())),
            logbook,
            tell,
        }
    }

    fn warn(&self, warning: String) {
        (self.tell)(CampaignEvent::Warning(warning));
    }

    fn trial(&self, position: usize, dialect: Dialect) -> CaseTrial<'_> {
        let toolchain = &self.campaign.toolchains[position];
        CaseTrial {
            runner: &self.runner,
            catalog: &self.campaign.catalog,
            epoch: self.epoch,
            toolchain,
            support: &self.supports[position],
            probing: &self.probing,
            masks: self.logbook.lock().masks.of(&toolchain.name, dialect),
            batch: self.campaign.options.batch,
        }
    }

    pub fn run_cases(&self, cases: Vec<&DueCase>, dialect: Dialect, toolchain: usize) {
        let first_to_run = cases.iter().filter(|case| case.due.toolchains[0] == toolchain);
        let to_count: HashSet<&CaseId> = first_to_run.map(|case| &case.due.case).collect();
        let record = |results: Vec<(&CaseId, Cell, Option<Tree>)>| {
            let is_counted =
                |case, cell: &Cell| to_count.contains(case) && cell.outcome != Outcome::Environment;
            let cases = results.iter().filter(|(case, cell, _)| is_counted(case, cell)).count();
            if let Some((case, ..)) = results.iter().find(|(_, cell, _)| cell.program.is_none()) {
                let series = format!("{}:{dialect}", case.stratum);
                self.warn(format!(
                    "some cases of {series} have no program; their cells are not-applicable and say why"
                ));
            }
            // The program goes first, so that no kill leaves a cell without it.
            let with_tree = |(case, cell, tree): (_, Cell, Option<Tree>)| {
                let tree = tree.map(|tree| store_tree(&self.campaign.options.out, &tree)).transpose()?;
                Ok((case, Cell { tree, ..cell }))
            };
            let cells: Result<Vec<_>, InputError> = results.into_iter().map(with_tree).collect();
            let mut logbook = self.logbook.lock();
            if let Some(cells) = logbook.stored(cells) {
                logbook.record(toolchain, dialect, cells, cases);
            }
        };
        // What cancellation cuts short has no cell, and so the next run does it.
        let _ = self.trial(toolchain, dialect).run(cases.into_iter(), record);
        for failure in self.supports[toolchain].take_failures() {
            let (name, execution) = (&self.campaign.toolchains[toolchain].name, failure.execution);
            let cell = Cell::new(failure.name, name, execution.outcome, execution.message);
            let cell = Cell { epoch: self.epoch.id.clone(), ..cell };
            let (dialect, probe) = (failure.program.program().dialect, Some(Box::new(failure.program)));
            let mut logbook = self.logbook.lock();
            if !logbook.decided_probes.contains(&(cell.case.clone(), cell.toolchain.clone())) {
                logbook.schedule.backlog.push(Waiting { cell, dialect, toolchain, probe, is_current: false });
            }
        }
    }

    /// Takes a failure to triage, and says whether it is now decided or to be done again.
    pub fn decide(&self, failure: Waiting, width: usize) -> bool {
        let Campaign { catalog, matrix, options, toolchains, .. } = self.campaign;
        let (cell, toolchain) = (&failure.cell, &toolchains[failure.toolchain]);
        let bench = Workbench::new(&self.runner, matrix, catalog, &options.out).width(width);
        let decided = match failure.probe.as_deref().map(|probe| Cases::one(probe.clone())) {
            Some(cases) => triage::decide(&bench, Failure::Generated { cell, cases, may_be_known: true })
                .and_then(|verdict| verdict.save(&options.out).map(Ok)),
            None => self.archive.decide(&bench, cell, toolchain, true),
        };

        let mut logbook = self.logbook.lock();
        let (decision, entry) = match logbook.stored(decided) {
            Some(Ok(decided)) => decided,
            Some(Err(reason)) => {
                logbook.stranded += 1;
                self.warn(format!("a failing cell cannot be decided, because {reason}"));
                return false;
            }
            None => return false,
        };
        let lane = logbook.schedule.lane(failure.toolchain, failure.dialect);
        match &decision {
            Decision::Undecided(_) => return false,
            Decision::Environment(trouble) => {
                lane.note_trouble(trouble);
                return lane.retry(failure).is_none();
            }
            // An outage can be over before the sentinel looks. It gives no wrong answers, though.
            Decision::NotReproduced
                if failure.is_current
                    && cell.outcome != Outcome::WrongAnswer
                    && !lane.has_retried(&cell.case) =>
            {
                return lane.retry(failure).is_none();
            }
            _ => lane.note_work(),
        }
        let decided_on = self.archive.earlier_build(cell, toolchain).map(|_| toolchain.identity().to_owned());
        let ruling = Ruling { decided_on, ..Ruling::new(cell, decision.clone()) };
        logbook.write(|files| files.decisions.append(&[ruling]));
        logbook.decided += 1;
        if let Decision::New(id) = &decision {
            let (case, toolchain) = (cell.case.clone(), cell.toolchain.clone());
            (self.tell)(CampaignEvent::Found { finding: id.clone(), case, toolchain });
            logbook.new.push(id.clone());
        }
        let finding = logbook.masks.count(&decision, &cell.toolchain, failure.dialect);
        let unmasked = finding.filter(|finding| logbook.masks.is_due(finding, cell, failure.dialect));
        drop(logbook);
        if let Some(entry) = entry.filter(|_| unmasked.is_some()) {
            self.mask(entry.finding, &failure);
        }
        true
    }

    /// Works out how later cases can avoid a finding, unless the run is stopped first.
    fn mask(&self, known: Finding, failure: &Waiting) -> Option<()> {
        let (toolchain, dialect, outcome) = (failure.toolchain, failure.dialect, failure.cell.outcome);
        let (signature, finding) = (known.signature(), known.id);
        let reproducer = match known.program {
            Some(Tree::One(program)) => {
                oracle::check(*program).map_err(|_| "the oracle now refuses its reproducer")
            }
            Some(Tree::Batch(_)) => Err("it shows only in a batch"),
            None => Err("its reproducer was not generated"),
        };
        let (cures, all) = match reproducer {
            Ok(reproducer) => (
                self.trial(toolchain, dialect).cures(&reproducer).ok()?,
                self.campaign.catalog.features(reproducer.program(), reproducer.traits()),
            ),
            Err(reason) => {
                self.warn(format!("later cases cannot avoid {finding}: {reason}"));
                Default::default()
            }
        };

        let logbook = &mut *self.logbook.lock();
        let after = signature.outcome.is_build_failure().then_some(signature);
        let when = match &after {
            // A message that names the cause is evidence enough.
            Some(signature) if signature.is_specific() => Some(Vec::new()),
            Some(_) => Some(cures.clone()),
            None => [cures.clone(), all]
                .into_iter()
                .find(|when| logbook.masks.often_end_in(outcome, toolchain, dialect, when, self.epoch)),
        };
        let remove = if when.is_some() { cures } else { Vec::new() };
        let (toolchain, when) = (failure.cell.toolchain.clone(), when.unwrap_or_default());
        if let Some(feature) = remove.first().cloned() {
            let (finding, toolchain) = (finding.clone(), toolchain.clone());
            (self.tell)(CampaignEvent::Masked { finding, toolchain, dialect, feature });
        }
        let epoch = self.epoch.id.clone();
        let mask = Mask { version: LINE_VERSION, finding, toolchain, epoch, dialect, when, remove, after };
        logbook.write(|files| files.masks.append(&[&mask]));
        logbook.masks.add(mask);
        Some(())
    }

    pub fn keep_support_tables(&self) {
        for table in self.supports.iter().map(Support::table) {
            self.logbook.lock().write(|files| files.keep(&table));
        }
    }
}
