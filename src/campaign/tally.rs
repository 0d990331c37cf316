//! Counts of cells.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::Duty;
use crate::{
    casebook::aimed_at,
    run::{Cell, Outcome},
};

/// How many cells ended which way.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutcomeCounts {
    outcomes: [u64; Outcome::VARIANTS.len()],
    /// Cells that ran as a variant.
    pub modified: u64,
    /// Cells that say something about a compiler, and whose program has the features that it was aimed at.
    pub on_target: u64,
}

impl OutcomeCounts {
    /// How many have an outcome that `wanted` accepts.
    pub(crate) fn of(&self, wanted: impl Fn(Outcome) -> bool) -> u64 {
        Outcome::VARIANTS.iter().filter(|outcome| wanted(**outcome)).map(|o| self.outcomes[*o as usize]).sum()
    }

    /// Counts a cell `times` more; -1 takes it back.
    pub(super) fn add(&mut self, cell: &Cell, times: i64) {
        let count = &mut self.outcomes[cell.outcome as usize];
        *count = count.saturating_add_signed(times);
        let is_evidence = cell.outcome.passed() || cell.is_fault();
        self.on_target =
            self.on_target.saturating_add_signed(times * i64::from(cell.on_target && is_evidence));
        self.modified = self.modified.saturating_add_signed(times * i64::from(cell.variant.is_some()));
    }
}

/// The cells of a campaign by stratum and toolchain.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    /// The toolchains' names.
    pub toolchains: Vec<String>,
    /// What each of them does.
    pub duties: Vec<Duty>,
    /// By stratum, the counts of each toolchain.
    pub strata: BTreeMap<String, Vec<OutcomeCounts>>,
}

impl Tally {
    pub(super) fn of(&mut self, stratum: &str, toolchain: usize) -> &mut OutcomeCounts {
        let row = self.strata.entry(stratum.to_owned()).or_default();
        row.resize(self.toolchains.len(), OutcomeCounts::default());
        &mut row[toolchain]
    }

    /// A stratum's counts on the toolchain at `position`, and on the variants that have a share of its cases.
    pub(crate) fn with_levels(
        &self,
        stratum: &str,
        position: usize,
    ) -> impl Iterator<Item = &OutcomeCounts> + use<'_> {
        let is_own = move |at: usize| {
            at == position || matches!(self.duties[at], Duty::Level { usual, .. } if usual == position)
        };
        let row = self.strata.get(stratum).into_iter().flatten().enumerate();
        row.filter(move |(at, _)| is_own(*at)).map(|(_, counts)| counts)
    }

    /// The words of the first aimed stratum of which no cell ran with them.
    pub(crate) fn missed_aim(&self) -> Option<&str> {
        let has_missed = |row: &Vec<OutcomeCounts>| row.iter().all(|counts| counts.on_target == 0);
        self.strata.iter().find_map(|(name, row)| aimed_at(name).filter(|_| has_missed(row)))
    }

    /// How many cells have an outcome that `wanted` accepts.
    pub(crate) fn count(&self, wanted: impl Fn(Outcome) -> bool + Copy) -> u64 {
        self.strata.values().flatten().map(|counts| counts.of(wanted)).sum()
    }
}
