//! What a run of a campaign ends with.

use std::{path::PathBuf, time::Duration};

use super::{CampaignError, OutcomeCounts, Tally};
use crate::run::{Cell, Outcome};

/// The state of a campaign after a run.
#[derive(Debug)]
pub(crate) struct Summary {
    /// The campaign's folder.
    pub out: PathBuf,
    /// The cells of the cases that were asked for, with those of earlier runs that still hold.
    pub tally: Tally,
    /// Whether any case falls to this shard.
    pub had_cases: bool,
    /// The cells that this run made.
    pub made: OutcomeCounts,
    /// The cases that this run made cells of.
    pub cases: u64,
    /// How long that took.
    pub elapsed: Duration,
    /// The ids of the findings that this run found.
    pub new: Vec<String>,
    /// How many failing cells this run decided.
    pub decided: usize,
    /// The failing cells that have no decision, by kind: how many, and one of them.
    pub undecided: Vec<(usize, Cell)>,
    /// How many of those cannot be decided, because their programs are gone.
    pub stranded: usize,
    /// Whether a signal stopped it.
    pub interrupted: bool,
    /// Why it fell short, if it did.
    pub trouble: Option<CampaignError>,
}

impl Summary {
    /// Whether the run, or the campaign that it found finished, says anything about a compiler.
    pub(crate) fn has_tested(&self) -> bool {
        let is_evidence = |outcome: Outcome| outcome.passed() || outcome.is_failure();
        let was_hindered =
            self.made.of(|outcome| matches!(outcome, Outcome::HostFallback | Outcome::Environment)) > 0;
        self.made.of(is_evidence) > 0
            || self.decided > 0
            || (!was_hindered && self.tally.count(is_evidence) > 0)
    }
}
