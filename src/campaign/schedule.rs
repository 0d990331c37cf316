//! Decides what a free worker does next: more cases, or triage.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Campaign, CampaignError, Duty, Lineup,
    allowance::{Allowance, SlowTurn},
    backlog::{Backlog, FailureKind, Waiting},
    lane::Lane,
    plan::Plan,
    trial::DueCase,
};
use crate::{
    ir::Dialect,
    run::{Cell, Outcome},
};

/// The seconds per case that a toolchain is taken to need until it is measured. It is high, so that
/// a short campaign has cells to show even on a slow machine.
const FIRST_PACE: f64 = 1.0;
/// Cases are handed out that fit this share of the time left, since unfinished ones are lost.
const TIME_MARGIN: f64 = 0.7;
/// With more undecided cells than this for each job, and [`SMALL_BACKLOG`], failures come before new cases.
const BACKLOG_PER_JOB: usize = 1;
const SMALL_BACKLOG: usize = 6;
/// With this many times as many, new cases wait even if cores are idle: most would fail for the same reasons.
const FAR_BEHIND: usize = 4;
/// Towards the end they wait while more than one failing cell in this many is undecided.
const LEFT_OVER: usize = 25;
/// A GPU starts about ten processes a second, whoever asks. More reductions than this at once would all be late.
const TRIAGES_PER_GPU: usize = 10;
/// In this last share of the time, failures come before new cases.
const CLOSING_SHARE: f64 = 0.2;
/// While there is other work, spoilt cells are taken up this often: each time rewrites the file of cells.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);

/// A piece of work for one thread.
pub(super) enum Assignment {
    /// Those of `cases` that are due on a toolchain.
    Cases { cases: Arc<[DueCase]>, dialect: Dialect, toolchain: usize },
    /// A failure, for which `width` candidates may be tried at once.
    Triage { sitting: Sitting, failure: Box<Waiting>, width: usize },
}

/// What a failure's turn in triage takes up.
pub(super) struct Sitting {
    kind: FailureKind,
    needs_gpu: bool,
    /// Its length, if that is limited.
    pub slow_turn: Option<SlowTurn>,
}

/// How a failure's turn in triage ended.
pub(super) enum TurnEnd {
    /// It is decided, or is to be run again.
    Settled,
    /// This run can do no more for it.
    Undecided(Waiting),
    /// It needs a longer turn.
    Adjourned(Waiting),
}

/// The workers on one kind of job, and the time that they have had.
#[derive(Clone, Copy, Default)]
struct Effort {
    workers: usize,
    spent: Duration,
}

pub(super) struct Schedule<'a> {
    campaign: &'a Campaign,
    pub plan: Plan,
    pub backlog: Backlog,
    /// Every toolchain gets some cases before any gets the next ones, which keeps them in step.
    ready: VecDeque<Assignment>,
    lanes: HashMap<(usize, Dialect), Lane>,
    fuzzing: Effort,
    triage: Effort,
    /// How many of those in triage need runs on a GPU.
    on_gpus: usize,
    allowance: Allowance,
    closing: Option<Instant>,
    retried: Instant,
}

impl<'a> Schedule<'a> {
    pub(crate) fn new(campaign: &'a Campaign, plan: Plan, backlog: Backlog) -> Self {
        let closing =
            |end: Instant| end - end.saturating_duration_since(Instant::now()).mul_f64(CLOSING_SHARE);
        Self {
            campaign,
            plan,
            backlog,
            ready: VecDeque::new(),
            lanes: HashMap::new(),
            fuzzing: Effort::default(),
            triage: Effort::default(),
            on_gpus: 0,
            allowance: Allowance::since(Instant::now()),
            closing: campaign.options.deadline.map(closing),
            retried: Instant::now(),
        }
    }

    /// Whether nothing can lead to another job: none is under way, and no toolchain is worth waiting for.
    pub(crate) fn is_over(&self) -> bool {
        let has_deadline = self.campaign.options.deadline.is_some();
        self.fuzzing.workers + self.triage.workers == 0
            && !self.lanes.values().any(|lane| lane.is_worth_waiting_for(has_deadline))
    }

    /// A toolchain that was still not working when it was last tried, as an error.
    pub(crate) fn outage(&self) -> Option<CampaignError> {
        self.lanes.iter().find_map(|((toolchain, _), lane)| {
            let toolchain = self.campaign.lineup.toolchains[*toolchain].name.clone();
            Some(CampaignError::Unavailable { toolchain, message: lane.outage()?.to_owned() })
        })
    }

    pub(crate) fn lane(&mut self, toolchain: usize, dialect: Dialect) -> &mut Lane {
        self.lanes.entry((toolchain, dialect)).or_default()
    }

    /// The cells to do again, if it is time for that. The plan then comes back to what toolchains missed.
    pub(crate) fn take_retries(&mut self) -> Option<Vec<Waiting>> {
        let is_due =
            self.retried.elapsed() >= RETRY_INTERVAL || (self.fuzzing.workers == 0 && self.plan.is_through());
        if !self.lanes.values().any(|lane| lane.has_woken() || (is_due && lane.has_retries())) {
            return None;
        }
        self.retried = Instant::now();
        self.plan.rewind();
        let awake = self.lanes.values_mut().filter(|lane| !lane.is_resting());
        Some(awake.flat_map(Lane::take_spoilt).collect())
    }

    /// The cells that were to be done again, when the run ends first.
    pub(crate) fn abandon_retries(&mut self) -> Vec<Waiting> {
        self.lanes.values_mut().flat_map(Lane::take_spoilt).collect()
    }

    /// The next job. Triage gets a quarter of the workers, and all when it is behind, there are no more cases or time
    /// runs out. No job starts unless a core is free for it, since
    /// jobs that queue for compilers only delay each other, and all are lost at the deadline.
    pub(crate) fn next(&mut self) -> Option<Assignment> {
        let jobs = self.campaign.runner.jobs();
        if self.fuzzing.workers + self.triage.workers >= jobs + self.campaign.runner.programs_running() {
            return None;
        }
        let is_closing =
            self.ready.is_empty() && self.closing.is_some_and(|closing| Instant::now() >= closing);
        let has_turn = match jobs / 4 {
            0 => self.triage.workers == 0 && self.triage.spent * 3 <= self.fuzzing.spent,
            workers => self.triage.workers < workers,
        };
        let (undecided, bearable) = (self.backlog.pressing(), SMALL_BACKLOG + BACKLOG_PER_JOB * jobs);
        let is_behind = self.ready.is_empty() && undecided > bearable;
        let must_wait = self.ready.is_empty()
            && self.triage.workers > 0
            && (undecided > FAR_BEHIND * bearable
                || (is_closing && undecided * LEFT_OVER > self.backlog.total()));
        let first = if has_turn || is_behind || is_closing { self.next_failure(1, is_closing) } else { None };
        first
            .or_else(|| if must_wait { None } else { self.next_cases() })
            .or_else(|| self.next_failure(jobs / undecided.max(1), is_closing))
    }

    fn next_failure(&mut self, width: usize, is_closing: bool) -> Option<Assignment> {
        let (campaign, has_other_work) =
            (self.campaign, !self.plan.is_through() || self.backlog.has_quick_work());
        let slow_turn = |failure: &Waiting| {
            let takes_gpu = failure.needs_gpu(campaign) && failure.cell.outcome == Outcome::Hang;
            let sharers = if takes_gpu { 1 } else { campaign.runner.jobs() };
            (has_other_work && failure.is_slow()).then(|| SlowTurn::after(failure.turns, sharers))
        };
        let can_run = |failure: &Waiting| {
            let gpus = campaign.lineup.toolchains[failure.toolchain].gpu_count().max(1);
            !self.lanes.get(&(failure.toolchain, failure.dialect)).is_some_and(Lane::is_resting)
                && slow_turn(failure).is_none_or(|turn| self.allowance.covers(turn))
                && (!failure.needs_gpu(campaign) || self.on_gpus < TRIAGES_PER_GPU * gpus)
        };
        let (kind, failure) = campaign.options.reduces.then(|| self.backlog.start(can_run, is_closing))??;
        let sitting =
            Sitting { kind, needs_gpu: failure.needs_gpu(campaign), slow_turn: slow_turn(&failure) };
        self.triage.workers += 1;
        self.on_gpus += usize::from(sitting.needs_gpu);
        sitting.slow_turn.inspect(|turn| self.allowance.begin(*turn));
        Some(Assignment::Triage { sitting, failure: Box::new(failure), width })
    }

    fn next_cases(&mut self) -> Option<Assignment> {
        while self.ready.is_empty() {
            let dialect = self.plan.next_dialect()?;
            let toolchains = 0..self.campaign.lineup.toolchains.len();
            let Lineup { toolchains: all, duties } = &self.campaign.lineup;
            for toolchain in
                toolchains.clone().filter(|at| all[*at].supports(dialect) && duties[*at] != Duty::Baseline)
            {
                self.lanes.entry((toolchain, dialect)).or_default();
            }
            if self.lanes.values().all(Lane::is_resting) {
                return None;
            }
            let cases: Arc<[DueCase]> =
                self.plan.take(dialect, self.portion(dialect)).into_iter().map(DueCase::new).collect();
            let due_on = |at: usize| cases.iter().filter(move |case| case.due.toolchains.contains(&at));
            let (resting, mut due): (Vec<_>, Vec<_>) = toolchains
                .filter(|at| due_on(*at).next().is_some())
                .partition(|at| self.lanes.get(&(*at, dialect)).is_some_and(Lane::is_resting));
            for at in resting {
                due_on(at).for_each(|case| self.plan.reopen(&case.due.case, at));
            }
            due.sort_by(|a, b| self.pace(*b, dialect).total_cmp(&self.pace(*a, dialect)));
            self.ready.extend(due.into_iter().map(|toolchain| Assignment::Cases {
                cases: cases.clone(),
                dialect,
                toolchain,
            }));
        }
        self.fuzzing.workers += 1;
        self.ready.pop_front()
    }

    fn pace(&self, toolchain: usize, dialect: Dialect) -> f64 {
        self.lanes.get(&(toolchain, dialect)).map_or(0.0, |lane| lane.pace.unwrap_or(FIRST_PACE))
    }

    /// How many cases to hand out at once: a full batch, or fewer so that all workers end together.
    fn portion(&self, dialect: Dialect) -> usize {
        let Campaign { runner, lineup: Lineup { toolchains, duties }, options, .. } = self.campaign;
        if let Some(batch) = options.batch {
            return batch.get();
        }
        let able = toolchains.iter().filter(|toolchain| toolchain.supports(dialect));
        let full = able.map(|toolchain| runner.batch_size_for(toolchain, dialect)).max().unwrap_or(1);
        let leading = || (0..duties.len()).filter(|at| duties[*at].leads());
        let cells_left = self.plan.remaining().saturating_mul(leading().count() as u64);
        let fair = usize::try_from(cells_left.div_ceil(runner.jobs() as u64)).unwrap_or(full).max(full / 4);
        let paces = || leading().map(|toolchain| self.pace(toolchain, dialect));
        let pace = paces().fold(paces().sum::<f64>() / runner.jobs() as f64, f64::max);
        let timely = options.deadline.map_or(full, |deadline| {
            (deadline.saturating_duration_since(Instant::now()).as_secs_f64() * TIME_MARGIN / pace) as usize
        });
        full.min(fair).min(timely).max(1)
    }

    /// Takes note of a cell that was just recorded.
    pub(crate) fn observe(&mut self, toolchain: usize, dialect: Dialect, cell: Cell) {
        let (outcome, waiting) = (cell.outcome, Waiting::new(cell, dialect, toolchain));
        match outcome {
            Outcome::NotApplicable => {}
            Outcome::Environment => {
                let lane = self.lane(toolchain, dialect);
                lane.note_trouble(&waiting.cell.message);
                drop(lane.retry(waiting));
            }
            _ => {
                self.lane(toolchain, dialect).note_work();
                if waiting.cell.is_fault() {
                    self.backlog.push(waiting);
                }
            }
        }
    }

    pub(crate) fn finish_cases(&mut self, toolchain: usize, dialect: Dialect, count: usize, took: Duration) {
        self.fuzzing = Effort { workers: self.fuzzing.workers - 1, spent: self.fuzzing.spent + took };
        if let Some(lane) = self.lanes.get_mut(&(toolchain, dialect)) {
            let latest = took.as_secs_f64() / count.max(1) as f64;
            lane.pace = Some(lane.pace.map_or(latest, |pace| (pace + latest) / 2.0));
        }
    }

    pub(super) fn finish_triage(&mut self, sitting: Sitting, end: TurnEnd, took: Duration) {
        self.on_gpus -= usize::from(sitting.needs_gpu);
        self.triage = Effort { workers: self.triage.workers - 1, spent: self.triage.spent + took };
        sitting.slow_turn.inspect(|turn| self.allowance.end(*turn, took));
        match end {
            TurnEnd::Settled => self.backlog.finish(&sitting.kind, None),
            TurnEnd::Undecided(failure) => self.backlog.finish(&sitting.kind, Some(failure.cell)),
            TurnEnd::Adjourned(failure) => self.backlog.adjourn(&sitting.kind, failure),
        }
    }
}
