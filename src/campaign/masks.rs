//! Steers cases around confirmed bugs that would hide everything else in them.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::{
    ir::Dialect,
    store::{Cell, Manifest},
    triage::Decision,
};

/// What the names of the files of masks start with.
pub(super) const MASKS: &str = "masks";
/// A finding is worth steering around once it has this many cells on one toolchain.
pub(super) const FREQUENT: usize = 3;
/// How many of a toolchain's latest cells show what a set of features does there.
const RECENT: usize = 2000;

/// A line of `masks*.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mask {
    pub version: u32,
    pub finding: String,
    pub toolchain: String,
    pub dialect: Dialect,
    /// The features of the cases that it applies to.
    pub when: Vec<String>,
    /// Features that the bug needs, from the one whose removal loses least.
    pub remove: Vec<String>,
}

/// The masks of a campaign, and the evidence for new ones.
#[derive(Default)]
pub(super) struct Masks {
    known: Vec<Mask>,
    /// The cells of each finding, toolchain and dialect.
    counts: HashMap<(String, String, Dialect), usize>,
    /// The packed features of the latest cells of a toolchain and dialect, and whether they failed.
    recent: HashMap<(usize, Dialect), VecDeque<(String, bool)>>,
}

impl Masks {
    pub fn add(&mut self, mask: Mask) {
        self.known.push(mask);
    }

    pub fn of(&self, toolchain: &str, dialect: Dialect) -> Vec<Mask> {
        self.known
            .iter()
            .filter(|mask| mask.toolchain == toolchain && mask.dialect == dialect)
            .cloned()
            .collect()
    }

    pub fn observe(&mut self, toolchain: usize, dialect: Dialect, cell: &Cell) {
        if cell.removed.is_empty() && (cell.outcome.executed() || cell.outcome.is_failure()) {
            let recent = self.recent.entry((toolchain, dialect)).or_default();
            if recent.len() == RECENT {
                recent.pop_front();
            }
            recent.push_back((cell.features.clone(), cell.outcome.is_failure()));
        }
    }

    /// Counts a decision. Returns its finding if that has now become frequent and has no mask.
    pub fn count(&mut self, decision: &Decision, toolchain: &str, dialect: Dialect) -> Option<String> {
        let (Decision::New(id) | Decision::Duplicate(id) | Decision::Unsupported(id)) = decision else {
            return None;
        };
        let count = self.counts.entry((id.clone(), toolchain.to_owned(), dialect)).or_default();
        *count += 1;
        let is_due = count.is_multiple_of(FREQUENT);
        (is_due && self.of(toolchain, dialect).iter().all(|mask| mask.finding != *id)).then(|| id.clone())
    }

    /// Whether at least a third of the recent cases with all of `features` failed. Avoiding a rarer
    /// failure would cost more coverage than it wins.
    pub fn often_fail(
        &self,
        toolchain: usize,
        dialect: Dialect,
        features: &[String],
        manifest: &Manifest,
    ) -> bool {
        let has_all = |packed: &str| {
            let names = manifest.unpack(packed).map(|position| &manifest.features[position]);
            names.filter(|name| features.contains(name)).count() == features.len()
        };
        let recent = self.recent.get(&(toolchain, dialect)).into_iter().flatten();
        let failed: Vec<bool> =
            recent.filter(|(packed, _)| has_all(packed)).map(|(_, failed)| *failed).collect();
        !failed.is_empty() && 3 * failed.iter().filter(|failed| **failed).count() >= failed.len()
    }
}
