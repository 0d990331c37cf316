//! What the workers share and change: the open files, and the counts that follow them.

use std::{collections::HashSet, time::Instant};

use super::{
    Campaign, CampaignError, OutcomeCounts, Pulse, Summary, Tally, backlog::Waiting, folder::ShardFiles,
    resume::Resumption, schedule::Schedule,
};
use crate::{
    base::{InputError, process::Cancel},
    finding::Decision,
    generate::CaseId,
    journal::Ruling,
    oracle::Checked,
    run::{Cell, Outcome},
};

/// What follows from a new cell.
pub(super) enum Sequel {
    /// What its outcome calls for.
    Usual,
    /// Nothing, since it is a baseline's.
    Nothing,
    /// It is a failure that needs no triage, such as that of a known hazard.
    Explained(Decision),
    /// The toolchain lacks something in this program that no hazard knows of yet.
    Refused(Box<Checked>),
}

/// A new cell, with its case and its toolchain's position.
pub(super) struct NewCell<'c> {
    pub case: &'c CaseId,
    pub toolchain: usize,
    pub cell: Cell,
    pub sequel: Sequel,
}

pub(super) struct Logbook<'a> {
    campaign: &'a Campaign,
    /// Stops the workers.
    stop: Cancel,
    /// Gone once the run has ended, so that a worker that was left behind writes no more.
    files: Option<ShardFiles>,
    pub schedule: Schedule<'a>,
    pub new: Vec<String>,
    pub decided: usize,
    pub stranded: usize,
    pub trouble: Option<CampaignError>,
    tally: Tally,
    made: OutcomeCounts,
    cases: u64,
    planned: u64,
    started: Instant,
}

impl<'a> Logbook<'a> {
    pub(crate) fn new(campaign: &'a Campaign, stop: Cancel, files: ShardFiles, resumed: Resumption) -> Self {
        let Resumption { plan, tally, backlog, has_spoilt_cells } = resumed;
        let mut logbook = Self {
            campaign,
            stop,
            files: Some(files),
            planned: plan.remaining(),
            schedule: Schedule::new(campaign, plan, backlog),
            new: Vec::new(),
            decided: 0,
            stranded: 0,
            trouble: None,
            tally,
            made: OutcomeCounts::default(),
            cases: 0,
            started: Instant::now(),
        };
        if has_spoilt_cells {
            logbook.write(|files| files.cells.remove(|cell: Cell| cell.outcome == Outcome::Environment));
        }
        logbook
    }

    /// Stops the campaign if something could not be written.
    pub(crate) fn stored<T>(&mut self, result: Result<T, InputError>) -> Option<T> {
        let stop = |error: InputError| {
            self.stop.cancel();
            self.trouble = Some(error.into());
        };
        result.map_err(stop).ok()
    }

    pub(crate) fn write<T>(
        &mut self,
        write: impl FnOnce(&mut ShardFiles) -> Result<T, InputError>,
    ) -> Option<T> {
        let files = self.files.as_mut()?;
        let written = files.lock.check().and_then(|()| write(files));
        self.stored(written)
    }

    /// Records some cells in one step, of which `cases` are the first of their case.
    pub(crate) fn record(&mut self, cells: Vec<NewCell<'_>>, cases: usize) {
        let lines: Vec<_> = cells.iter().map(|new| &new.cell).collect();
        if self.write(|files| files.cells.append(&lines)).is_none() {
            return;
        }
        self.cases += cases as u64;
        for NewCell { case, toolchain, cell, sequel } in cells {
            let dialect = case.dialect;
            self.made.add(&cell, 1);
            self.tally.of(&case.stratum, toolchain).add(&cell, 1);
            match sequel {
                Sequel::Usual => self.schedule.observe(toolchain, dialect, cell),
                Sequel::Nothing => {}
                Sequel::Explained(decision) => {
                    self.write(|files| files.decisions.append(&[Ruling::new(&cell, decision)]));
                    self.decided += 1;
                }
                Sequel::Refused(program) => {
                    self.schedule.lane(toolchain, dialect).note_work();
                    self.schedule.backlog.push(Waiting {
                        refused: Some(program),
                        is_current: false,
                        ..Waiting::new(cell, dialect, toolchain)
                    });
                }
            }
        }
    }

    /// Takes spoilt cells off the record, so that their cases are due again. A failure that this shard
    /// cannot make again waits for triage once more.
    pub(crate) fn withdraw(&mut self, spoilt: Vec<Waiting>) {
        let cells: Vec<_> =
            spoilt.iter().filter(|spoilt| spoilt.is_current).map(|spoilt| &spoilt.cell).collect();
        let removed = self.write(|files| files.withdraw(&cells)).unwrap_or_default();
        let removed: HashSet<_> = removed.iter().map(Cell::key).collect();
        for spoilt in spoilt {
            match spoilt.cell.case.parse::<CaseId>() {
                Ok(case) if removed.contains(&spoilt.cell.key()) => {
                    self.tally.of(&case.stratum, spoilt.toolchain).add(&spoilt.cell, -1);
                    self.schedule.plan.reopen(&case, spoilt.toolchain);
                }
                _ if spoilt.cell.outcome.is_failure() => self.schedule.backlog.push(spoilt),
                _ => {}
            }
        }
    }

    pub(crate) fn pulse(&self) -> Pulse {
        Pulse {
            share: self.planned.saturating_sub(self.schedule.plan.remaining()) as f64
                / self.planned.max(1) as f64,
            cases: self.cases,
            cells: self.tally.count(|outcome| outcome != Outcome::NotApplicable),
            failed: self.tally.count(Outcome::is_failure),
            undecided: self.schedule.backlog.undecided(),
            found: self.new.len(),
        }
    }

    /// Ends the run and gives up the lock.
    pub(crate) fn close(&mut self) -> Summary {
        // The next run does the `environment` cells again anyway, and until then they say what went wrong.
        let mut spoilt = self.schedule.abandon_retries();
        spoilt.retain(|spoilt| spoilt.cell.outcome.is_failure());
        self.withdraw(spoilt);
        self.files = None;
        Summary {
            out: self.campaign.options.out.clone(),
            tally: self.tally.clone(),
            had_cases: self.planned > 0,
            made: self.made.clone(),
            cases: self.cases,
            elapsed: self.started.elapsed(),
            new: self.new.clone(),
            decided: self.decided,
            undecided: self.schedule.backlog.overview(),
            stranded: self.stranded,
            interrupted: self.campaign.runner.cancel().is_cancelled(),
            trouble: self.trouble.take().or_else(|| self.schedule.outage()),
        }
    }
}
