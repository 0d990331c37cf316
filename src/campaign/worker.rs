//! Does a campaign's jobs: runs cases, and decides failures.

use std::{borrow::Cow, collections::HashSet};

use parking_lot::Mutex;

use super::{
    Archive, Campaign, CampaignEvent, Duty, Lineup,
    backlog::Waiting,
    event::Listener,
    logbook::{Logbook, NewCell, Sequel},
    rerun::Reruns,
    trial::{CaseTrial, DueCase, Tried},
};
use crate::{
    base::{InputError, process::Cancel},
    casebook::Casebook,
    finding::Decision,
    generate::CaseId,
    hazard::Avoidance,
    ir::Dialect,
    journal::{Epoch, Manifest, Ruling, store_tree},
    known::{Known, Steered},
    probe::SupportTable,
    reduce::{Cases, Workbench},
    run::{Cell, Outcome, Runner, Shift, Signature},
    toolchain::Toolchain,
    triage::{self, Audience, Failure},
};

/// What every thread works with.
pub(super) struct Worker<'l, 'a> {
    campaign: &'a Campaign,
    /// Cancelled by the deadline and by trouble with the folder, too.
    runner: Runner,
    epoch: &'l Epoch,
    archive: Archive<'l>,
    known: &'l Known<'a>,
    casebook: &'l Casebook<'a>,
    reruns: Reruns,
    /// The kinds of regression that it has told of.
    told: Mutex<HashSet<(usize, Signature)>>,
    logbook: &'l Mutex<Logbook<'a>>,
    tell: Listener<'l>,
}

impl<'l, 'a> Worker<'l, 'a> {
    pub(crate) fn new(
        campaign: &'a Campaign,
        stop: Cancel,
        (known, casebook): (&'l Known<'a>, &'l Casebook<'a>),
        manifest: &'l Manifest,
        epoch: &'l Epoch,
        logbook: &'l Mutex<Logbook<'a>>,
        tell: Listener<'l>,
    ) -> Self {
        let Campaign { runner, catalog, options, .. } = campaign;
        Self {
            campaign,
            runner: runner.with_cancel(stop),
            epoch,
            archive: Archive::new(&options.out, manifest, catalog),
            known,
            casebook,
            reruns: Reruns::default(),
            told: Mutex::default(),
            logbook,
            tell,
        }
    }

    fn warn(&self, warning: String) {
        (self.tell)(CampaignEvent::Warning(warning));
    }

    pub(crate) fn run_cases(&self, cases: Vec<&DueCase>, dialect: Dialect, position: usize) {
        let Campaign { lineup: Lineup { toolchains, duties }, options, .. } = self.campaign;
        let Self { known, casebook, epoch, .. } = *self;
        let first_to_run = cases.iter().filter(|case| case.due.toolchains[0] == position);
        let to_count: HashSet<&CaseId> = first_to_run.map(|case| &case.due.case).collect();
        let record = |results: Vec<(usize, Tried<'_, '_>)>| {
            let is_counted = |(at, tried): &&(usize, Tried<'_, '_>)| {
                *at == position && to_count.contains(tried.case) && tried.cell.outcome != Outcome::Environment
            };
            let cases = results.iter().filter(is_counted).count();
            let cells: Result<Vec<_>, _> =
                results.into_iter().map(|(at, tried)| self.new_cell(at, tried)).collect();
            let mut logbook = self.logbook.lock();
            if let Some(cells) = logbook.stored(cells) {
                logbook.record(cells, cases);
            }
        };
        let toolchain = &toolchains[position];
        let trial =
            CaseTrial { runner: &self.runner, known, casebook, epoch, toolchain, batch: options.batch };
        if let Duty::Level { usual, .. } = duties[position] {
            known.presume_alike(toolchain, &toolchains[usual], dialect);
        }
        // What cancellation cuts short has no cell, and so the next run does it.
        let _ = match duties[position] {
            Duty::Against { baseline } => {
                trial.run_against(&toolchains[baseline], &self.reruns, cases.into_iter(), |now, before| {
                    let regression = (now.cell.shift() == Some(Shift::Regression)).then(|| now.cell.clone());
                    record(
                        as_a_pair(now, before)
                            .into_iter()
                            .zip([position, baseline])
                            .map(|(tried, at)| (at, tried))
                            .collect(),
                    );
                    let is_new = |cell: &Cell| {
                        self.told.lock().insert((position, Signature::new(cell.outcome, &cell.message)))
                    };
                    if let Some(cell) = regression.filter(is_new) {
                        (self.tell)(CampaignEvent::Regression(Box::new(cell)));
                    }
                })
            }
            _ => trial.run(cases.into_iter(), |results| {
                record(results.into_iter().map(|tried| (position, tried)).collect())
            }),
        };
        self.pass_on_warnings();
    }

    /// A result of the toolchain at `position`, made ready for the logbook.
    fn new_cell<'c>(
        &self,
        position: usize,
        Tried { case, cell, steered, failing, is_masked_by_batch }: Tried<'c, '_>,
    ) -> Result<NewCell<'c>, InputError> {
        let Campaign { lineup: Lineup { toolchains, duties }, options, .. } = self.campaign;
        let toolchain = &toolchains[position];
        if cell.program.is_none() {
            let series = format!("{}:{}", case.stratum, case.dialect);
            self.warn(format!(
                "some cases of {series} have no program; their cells are not-applicable and say why"
            ));
        }
        if is_masked_by_batch {
            self.warn(format!(
                "{case} fails on {} alone, and is correct in a batch; --batch 1 may show more like it",
                toolchain.name
            ));
        }
        // The program goes first, so that no kill leaves a cell without it.
        let tree = failing.map(|cases| store_tree(&options.out, &cases.tree())).transpose()?;
        let is_old = cell.outcome.is_failure() && cell.shift() != Some(Shift::Regression);
        let sequel = match (duties[position], steered) {
            (Duty::Against { .. } | Duty::Baseline, _) if is_old => Sequel::Explained(Decision::NoRegression),
            (Duty::Baseline, _) => Sequel::Nothing,
            (Duty::Against { .. }, _) | (_, None) => Sequel::Usual,
            (_, Some(steered)) => self.sequel(toolchain, &cell, steered)?,
        };
        Ok(NewCell { case, toolchain: position, cell: Cell { tree, ..cell }, sequel })
    }

    /// Lets the hazards learn from a cell, and says whether one explains it.
    fn sequel(&self, toolchain: &Toolchain, cell: &Cell, steered: &Steered) -> Result<Sequel, InputError> {
        if cell.batch_only() {
            return Ok(Sequel::Usual);
        }
        let (Avoidance { program, outline, .. }, ending) =
            (&steered.avoidance, Signature::unexcused(cell.outcome, &cell.message));
        self.known.observe(&self.runner, toolchain, steered, &ending)?;
        if !self.campaign.options.reduces
            || !(cell.outcome.is_failure() || cell.outcome == Outcome::Unsupported)
        {
            return Ok(Sequel::Usual);
        }
        Ok(match self.known.explanation(toolchain, program.program().dialect, outline, &ending) {
            None if cell.outcome == Outcome::Unsupported => Sequel::Refused(Box::new(program.clone())),
            // A finding of this campaign counts its cells, and triage checks some of them in full.
            Some(hazard)
                if cell.outcome.is_failure()
                    && steered.spared.as_ref() == Some(&hazard)
                    && self.known.store.own_finding(&hazard).is_none() =>
            {
                Sequel::Explained(Decision::Known(
                    hazard.finding.clone().unwrap_or_else(|| hazard.id.clone()),
                ))
            }
            _ => Sequel::Usual,
        })
    }

    /// Takes a failure to triage until `stop`, and says whether it is now decided or to be done again.
    pub(crate) fn decide(&self, failure: Waiting, width: usize, stop: Cancel) -> bool {
        let runner = self.runner.with_cancel(stop);
        let Campaign { catalog, matrix, options, lineup: Lineup { toolchains, duties }, .. } = self.campaign;
        let (cell, toolchain) = (&failure.cell, &toolchains[failure.toolchain]);
        let (mut matrix, mut baseline) = (Cow::from(matrix), None);
        match duties[failure.toolchain] {
            Duty::Level { .. } => matrix.to_mut().push(toolchain.clone()),
            Duty::Against { baseline: at } => baseline = Some(&toolchains[at]),
            _ => {}
        }
        let bench =
            Workbench { baseline, ..Workbench::new(&runner, &matrix, catalog, &options.out).width(width) };
        if let Some(program) = failure.refused {
            let refusal = Failure::Generated { cell, cases: Cases::one(*program), is_new_to: Audience::User };
            let decided =
                triage::decide(&bench, self.known, refusal).and_then(|verdict| verdict.save(self.known));
            let mut logbook = self.logbook.lock();
            // The refusal may turn out to be of something that the compiler claims.
            if let Some((decision, _)) = logbook.stored(decided) {
                self.announce(&mut logbook, &decision, cell);
            }
            return true;
        }
        let decided = self.archive.decide(&bench, self.known, cell, toolchain, Audience::User);

        let mut logbook = self.logbook.lock();
        let (decision, _) = match logbook.stored(decided) {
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
            // A regression has been run again already, and its cell stays whatever becomes of it here.
            Decision::Environment(_) if baseline.is_some() => return false,
            Decision::NotReproduced if baseline.is_some() => {}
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
        let decided_on =
            self.archive.is_of_earlier_build(cell, toolchain).then(|| toolchain.identity().to_owned());
        let ruling = Ruling { decided_on, ..Ruling::new(cell, decision.clone()) };
        logbook.write(|files| files.decisions.append(&[ruling]));
        logbook.decided += 1;
        self.announce(&mut logbook, &decision, cell);
        true
    }

    /// Confirms the failures of shards on other nodes.
    pub(crate) fn serve_neighbours(&self, is_at_work: impl Fn() -> bool) {
        let Campaign { catalog, lineup, options, .. } = self.campaign;
        let bench = Workbench::new(&self.runner, &lineup.toolchains, catalog, &options.out);
        triage::serve(&bench, &options.shard.to_string(), is_at_work);
    }

    fn announce(&self, logbook: &mut Logbook<'_>, decision: &Decision, cell: &Cell) {
        if let Decision::New(id) = decision {
            let (case, toolchain) = (cell.case.clone(), cell.toolchain.clone());
            (self.tell)(CampaignEvent::Found { finding: id.clone(), case, toolchain });
            logbook.new.push(id.clone());
        }
    }

    pub(crate) fn keep_support_tables(&self) {
        for toolchain in &self.campaign.lineup.toolchains {
            let table =
                SupportTable::of_hazards(toolchain, &self.known.holding(toolchain), self.known.catalog);
            self.logbook.lock().write(|files| files.keep(table));
        }
        self.pass_on_warnings();
    }

    fn pass_on_warnings(&self) {
        self.known.store.take_warnings().into_iter().for_each(|warning| self.warn(warning));
    }
}

/// A toolchain's cell and its baseline's. If the machine has spoilt either, the first alone says so, and both run again.
fn as_a_pair<'c, 's>(mut now: Tried<'c, 's>, before: Option<Tried<'c, 's>>) -> Vec<Tried<'c, 's>> {
    match before {
        Some(Tried {
            cell: Cell { outcome: outcome @ Outcome::Environment, toolchain, message, .. },
            ..
        }) => {
            now.cell = Cell {
                outcome,
                message: format!("on the baseline {toolchain}: {message}"),
                baseline: None,
                ..now.cell
            };
            vec![now]
        }
        Some(before) if now.cell.outcome != Outcome::Environment => vec![now, before],
        _ => vec![now],
    }
}
