//! What a whole replay comes to, counted as it goes.

use std::collections::BTreeMap;

use super::line::{Grade, ReplayStatus, Replayed};
use crate::run::Outcome;

/// The end of a replay, which its exit status gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ReplayEnd {
    /// Nothing fails but what is on record.
    AsKnown,
    /// Something else does.
    Unexpected,
    /// It did not test what it was asked to, for this reason.
    Incomplete(String),
}

/// By toolchain: how many programs have each status. Those that do not apply are left out.
pub(crate) type ReplayTotals = BTreeMap<String, BTreeMap<ReplayStatus, u64>>;

/// What is kept of the lines so far.
#[derive(Debug, Default)]
pub(crate) struct ReplayTally {
    baselines: Vec<String>,
    pub(crate) totals: ReplayTotals,
    /// By toolchain: the first result that the machine spoilt, while there is no other kind.
    spoilt: BTreeMap<String, Option<String>>,
    is_alarming: bool,
    has_tested: bool,
    /// Why the first program that tested nothing did not.
    excuse: Option<String>,
}

impl ReplayTally {
    /// For a replay with these baselines.
    pub(crate) fn new(baselines: Vec<String>) -> Self {
        Self { baselines, ..Self::default() }
    }

    /// Counts the lines of one program.
    pub(crate) fn add(&mut self, lines: &[Replayed]) {
        let said = |Replayed { cell, .. }: &Replayed| match cell.message.as_str() {
            "" => cell.outcome.to_string(),
            message => format!("{}: {message}", cell.outcome),
        };
        let is_baseline = |line: &&Replayed| self.baselines.contains(&line.cell.toolchain);
        for line in lines.iter().filter(|line| line.cell.outcome != Outcome::NotApplicable) {
            let first = self.spoilt.entry(line.cell.toolchain.clone()).or_insert_with(|| Some(said(line)));
            first.take_if(|_| !matches!(line.cell.outcome, Outcome::Environment | Outcome::HostFallback));
            *self.totals.entry(line.cell.toolchain.clone()).or_default().entry(line.status).or_default() += 1;
        }
        self.is_alarming |= lines.iter().any(Replayed::is_alarming);

        // That other compilers are correct says nothing about a bug of one that is missing.
        let missing = lines.iter().find(|line| line.status == ReplayStatus::NotAvailable);
        let has_only_baselines = lines.iter().all(|line| is_baseline(&line));
        let mut subjects = lines.iter().filter(|line| !is_baseline(line) || has_only_baselines);
        let first = subjects.clone().next();
        self.has_tested |= subjects.any(|line| match line.grade {
            Grade::Passed => missing.is_none() || line.status == ReplayStatus::Fixed,
            Grade::Known => missing.is_none() || line.status == ReplayStatus::StillFails,
            Grade::Unexpected => true,
            Grade::Untested => false,
        });
        let missing = missing.map(|Replayed { cell, .. }| {
            format!("{} needs {}, which is not here; `--toolchain` tries another", cell.case, cell.toolchain)
        });
        let first =
            first.map(|line| format!("{} on {} is {}", line.cell.case, line.cell.toolchain, said(line)));
        self.excuse = self.excuse.take().or(missing).or(first);
    }

    /// What they come to.
    pub(crate) fn conclusion(&self) -> ReplayEnd {
        let spoilt =
            |name: &String| Some(format!("{name} tested nothing: {}", self.spoilt.get(name)?.as_ref()?));
        let reason = self.baselines.iter().find_map(|name| {
            if self.totals.contains_key(name) {
                spoilt(name).map(|reason| format!("the baseline {reason}"))
            } else {
                Some(format!("no program applies to the baseline {name}"))
            }
        });
        if reason.is_none() && self.is_alarming {
            return ReplayEnd::Unexpected;
        }
        let nothing = || format!("nothing was tested: {}", self.excuse.as_deref().unwrap_or("no program"));
        reason
            .or_else(|| (!self.has_tested).then(nothing))
            .or_else(|| self.spoilt.keys().find_map(spoilt))
            .map_or(ReplayEnd::AsKnown, ReplayEnd::Incomplete)
    }
}
