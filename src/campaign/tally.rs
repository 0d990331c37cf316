//! Counts of cells.

use std::collections::BTreeMap;

use strum::VariantArray;

use crate::run::{Cell, Outcome};

/// How many cells ended which way.
#[derive(Clone, Debug, Default)]
pub(crate) struct OutcomeCounts {
    outcomes: [u64; Outcome::VARIANTS.len()],
    /// Cells that ran as a variant.
    pub modified: u64,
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
        self.modified = self.modified.saturating_add_signed(times * i64::from(cell.variant.is_some()));
    }
}

/// The cells of a campaign by stratum and toolchain.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    /// The toolchains' names.
    pub toolchains: Vec<String>,
    /// By stratum, the counts of each toolchain.
    pub strata: BTreeMap<String, Vec<OutcomeCounts>>,
}

impl Tally {
    pub(super) fn of(&mut self, stratum: &str, toolchain: usize) -> &mut OutcomeCounts {
        let row = self.strata.entry(stratum.to_owned()).or_default();
        row.resize(self.toolchains.len(), OutcomeCounts::default());
        &mut row[toolchain]
    }

    /// How many cells have an outcome that `wanted` accepts.
    pub(crate) fn count(&self, wanted: impl Fn(Outcome) -> bool + Copy) -> u64 {
        self.strata.values().flatten().map(|counts| counts.of(wanted)).sum()
    }
}
