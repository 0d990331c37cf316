//! What a campaign's folder says of a toolchain beside its baseline.

use std::{collections::HashMap, path::Path};

use crate::{
    base::InputError,
    finding::Decision,
    journal::{DECISIONS, Manifest, Ruling, read_cells, read_journals},
    run::{Cell, Outcome, Shift},
    toolchain::ToolchainRecord,
};

/// No more cells without a difference are held in memory.
const MOST_LISTED: usize = 100_000;

/// All cases that a folder has for one build of a toolchain and one of its baseline, whichever run made them.
#[derive(Debug)]
pub(crate) struct Contrast {
    pub(crate) toolchain: ToolchainRecord,
    pub(crate) baseline: ToolchainRecord,
    /// How many cases apply to both.
    pub(crate) cases: u64,
    /// How many of those have the same outcome on both.
    pub(crate) alike: u64,
    /// How many the baseline gets right, and so could show a regression.
    pub(crate) telling: u64,
    /// The toolchain's cells with a regression or a fix, each with what triage has made of it.
    pub(crate) shifted: Vec<(Cell, Option<Decision>)>,
    /// Its first other cells.
    pub(crate) others: Vec<Cell>,
}

impl Contrast {
    /// One without cases.
    pub(crate) fn new(toolchain: ToolchainRecord, baseline: ToolchainRecord) -> Self {
        Self { toolchain, baseline, cases: 0, alike: 0, telling: 0, shifted: Vec::new(), others: Vec::new() }
    }

    /// Takes in the cells in `out`. The campaign has warned of any damage.
    pub(crate) fn read(&mut self, out: &Path) -> Result<(), InputError> {
        let mut epochs = Manifest::read(out)?.map(|manifest| manifest.epochs).unwrap_or_default();
        epochs.retain(|epoch| {
            let is_same = |own: &ToolchainRecord| {
                epoch.toolchain(&own.name).is_some_and(|then| then.identity == own.identity)
            };
            epoch.baselines.get(&self.toolchain.name) == Some(&self.baseline.name)
                && is_same(&self.toolchain)
                && is_same(&self.baseline)
        });
        let name = self.toolchain.name.clone();
        let is_own =
            |epoch: &str, toolchain: &str| toolchain == name && epochs.iter().any(|own| own.id == epoch);
        let mut decisions = HashMap::new();
        read_journals(out, DECISIONS, |ruling: Ruling| {
            if ruling.decision != Decision::NoRegression && is_own(&ruling.epoch, &ruling.toolchain) {
                decisions.insert((ruling.epoch, ruling.case), ruling.decision);
            }
        })?;
        read_cells(out, |cell| {
            if is_own(&cell.epoch, &cell.toolchain) {
                let decision = decisions.remove(&(cell.epoch.clone(), cell.case.clone()));
                self.add(cell, decision);
            }
        })?;
        Ok(())
    }

    /// Counts one of the toolchain's cells.
    pub(crate) fn add(&mut self, cell: Cell, decision: Option<Decision>) {
        let Some(before) = cell.baseline.as_ref().map(|baseline| baseline.outcome) else { return };
        if [before, cell.outcome].contains(&Outcome::NotApplicable) {
            return;
        }
        self.cases += 1;
        self.alike += u64::from(before == cell.outcome);
        self.telling += u64::from(before.passed() && cell.outcome != Outcome::HostFallback);
        if cell.shift().is_some() {
            self.shifted.push((cell, decision));
        } else if self.others.len() < MOST_LISTED {
            self.others.push(Cell {
                baseline: cell.baseline,
                ..Cell::new(cell.case, cell.toolchain, cell.outcome, cell.message)
            });
        }
    }

    /// Those of [`Self::shifted`] of one kind.
    pub(crate) fn with(&self, shift: Shift) -> impl Iterator<Item = &(Cell, Option<Decision>)> {
        self.shifted.iter().filter(move |(cell, _)| cell.shift() == Some(shift))
    }
}
