//! Counts of cells, and the tables that a campaign ends with.

use std::{collections::BTreeMap, fmt};

use strum::VariantArray;

use crate::run::{Cell, Outcome};

/// How many cells ended which way.
#[derive(Clone, Debug, Default)]
struct Counts {
    outcomes: [u64; Outcome::VARIANTS.len()],
    /// Cells that ran without some of their features.
    modified: u64,
}

impl Counts {
    fn of(&self, wanted: impl Fn(Outcome) -> bool) -> u64 {
        Outcome::VARIANTS.iter().filter(|outcome| wanted(**outcome)).map(|o| self.outcomes[*o as usize]).sum()
    }
}

/// The cells of a campaign by stratum and toolchain.
#[derive(Clone, Debug)]
pub struct Tally {
    toolchains: Vec<String>,
    /// By stratum, the counts of each toolchain.
    strata: BTreeMap<String, Vec<Counts>>,
}

impl Tally {
    pub(super) fn new(toolchains: Vec<String>) -> Self {
        Self { toolchains, strata: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, stratum: &str, toolchain: usize, cell: &Cell) {
        let row = self.strata.entry(stratum.to_owned()).or_default();
        row.resize(self.toolchains.len(), Counts::default());
        row[toolchain].outcomes[cell.outcome as usize] += 1;
        row[toolchain].modified += u64::from(!cell.removed.is_empty());
    }

    /// How many cells have an outcome that `wanted` accepts.
    pub fn count(&self, wanted: impl Fn(Outcome) -> bool + Copy) -> u64 {
        self.strata.values().flatten().map(|counts| counts.of(wanted)).sum()
    }

    /// A row of totals over the strata, unless they are all 0.
    fn totals(&self, title: &str, count: impl Fn(&Counts) -> u64) -> Option<Vec<String>> {
        let total = |toolchain| self.strata.values().map(|row: &Vec<Counts>| count(&row[toolchain])).sum();
        let totals: Vec<u64> = (0..self.toolchains.len()).map(total).collect();
        let has_any = totals.iter().any(|total| *total > 0);
        has_any.then(|| [title.to_owned()].into_iter().chain(totals.iter().map(u64::to_string)).collect())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |title: &str, entries: Vec<String>| [vec![title.to_owned()], entries].concat();
        let failed_of_all = |counts: &Counts| match counts.of(|outcome| outcome != Outcome::NotApplicable) {
            0 => "n/a".to_owned(),
            all => format!("{} / {all}", counts.of(Outcome::is_failure)),
        };
        let mut rows = vec![row("failed / cells", self.toolchains.clone())];
        rows.extend(
            self.strata.iter().map(|(name, counts)| row(name, counts.iter().map(failed_of_all).collect())),
        );
        rows.push(Vec::new());
        let outcomes = Outcome::VARIANTS.iter();
        rows.extend(
            outcomes.filter_map(|o| self.totals(&o.to_string(), |counts| counts.outcomes[*o as usize])),
        );
        rows.extend(self.totals("features removed", |counts| counts.modified));

        let width =
            |column| rows.iter().filter_map(|row| row.get(column)).map(String::len).max().unwrap_or(0);
        for row in &rows {
            for (column, text) in row.iter().enumerate() {
                let width = width(column);
                if column == 0 { write!(f, "{text:width$}")? } else { write!(f, "  {text:>width$}")? }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
