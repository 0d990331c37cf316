//! How one toolchain is doing in one dialect, and what an outage has left to do there.

use std::{
    collections::HashMap,
    mem,
    time::{Duration, Instant},
};

use super::backlog::Waiting;

/// After this many cells in a row that the environment spoilt, a toolchain is down, and rests.
const SPOILT_IN_A_ROW: usize = 8;
/// Each rest is twice as long as the one before.
const FIRST_REST: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(60);
/// How long a run that has nothing else to do waits for a toolchain that is down.
const PATIENCE_WITH_DEADLINE: Duration = Duration::from_secs(600);
const PATIENCE: Duration = Duration::from_secs(3);
/// How often a run does a cell again that is spoilt although its toolchain is not down.
const RETRIES: usize = 2;

#[derive(Default)]
pub(super) struct Lane {
    /// Seconds per case.
    pub pace: Option<f64>,
    spoilt_in_a_row: usize,
    outage: Option<Downtime>,
    /// Stays set after the rest, until what was missed has been taken up.
    rests_until: Option<Instant>,
    /// The cells to do again, and when the last one came.
    spoilt: Vec<Waiting>,
    last_spoilt: Option<Instant>,
    /// By case.
    retries: HashMap<String, usize>,
}

struct Downtime {
    since: Instant,
    rest: Duration,
    message: String,
}

impl Lane {
    pub(crate) fn is_resting(&self) -> bool {
        self.rests_until.is_some_and(|until| Instant::now() < until)
    }

    pub(crate) fn has_woken(&self) -> bool {
        self.rests_until.is_some() && !self.is_resting()
    }

    /// Whether cells wait to be done again, and the trouble has had a moment to pass.
    pub(crate) fn has_retries(&self) -> bool {
        let has_paused = self.last_spoilt.is_some_and(|last| last.elapsed() >= FIRST_REST);
        !self.spoilt.is_empty() && !self.is_resting() && has_paused
    }

    pub(crate) fn is_worth_waiting_for(&self, has_deadline: bool) -> bool {
        let patience = if has_deadline { PATIENCE_WITH_DEADLINE } else { PATIENCE };
        let is_hopeless =
            self.is_resting() && self.outage.as_ref().is_some_and(|down| down.since.elapsed() > patience);
        (self.rests_until.is_some() || !self.spoilt.is_empty()) && !is_hopeless
    }

    /// What went wrong last, while it is down.
    pub(crate) fn outage(&self) -> Option<&str> {
        self.outage.as_ref().map(|outage| &*outage.message)
    }

    pub(crate) fn note_work(&mut self) {
        (self.spoilt_in_a_row, self.outage) = (0, None);
    }

    pub(crate) fn note_trouble(&mut self, message: &str) {
        self.spoilt_in_a_row += 1;
        if self.spoilt_in_a_row >= SPOILT_IN_A_ROW && !self.is_resting() {
            let (since, rest) = match &self.outage {
                Some(outage) => (outage.since, (2 * outage.rest).min(LONGEST_REST)),
                None => (Instant::now(), FIRST_REST),
            };
            self.rests_until = Some(Instant::now() + rest);
            self.outage = Some(Downtime { since, rest, message: message.to_owned() });
        }
    }

    /// Whether this run has done a case again already.
    pub(crate) fn has_retried(&self, case: &str) -> bool {
        self.retries.contains_key(case)
    }

    /// Keeps a cell to be done again, or gives it back if that has been tried enough.
    pub(crate) fn retry(&mut self, waiting: Waiting) -> Option<Waiting> {
        let retries = self.retries.entry(waiting.cell.case.clone()).or_default();
        *retries += usize::from(self.outage.is_none());
        if *retries > RETRIES {
            return Some(waiting);
        }
        self.spoilt.push(waiting);
        self.last_spoilt = Some(Instant::now());
        None
    }

    pub(crate) fn take_spoilt(&mut self) -> Vec<Waiting> {
        self.rests_until = None;
        mem::take(&mut self.spoilt)
    }
}
