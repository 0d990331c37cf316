//! Steers cases around confirmed bugs that would hide everything else in them.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::{
    finding::Decision,
    ir::Dialect,
    journal::Epoch,
    run::{Cell, Outcome, Signature},
};

/// What the names of the files of masks start with.
pub(super) const MASKS: &str = "masks";
/// A run-time bug is worth steering around once it has this many cells on one toolchain.
const FREQUENT: usize = 3;
/// How many of a toolchain's latest cells show what a set of features does there.
const RECENT: usize = 2000;

/// A line of `masks*.jsonl`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mask {
    pub version: u32,
    pub finding: String,
    pub toolchain: String,
    /// It holds for the toolchain that had that name then.
    #[serde(default)]
    pub epoch: String,
    pub dialect: Dialect,
    /// The features of the cases that it applies to.
    pub when: Vec<String>,
    /// Features that the bug needs, from the one whose removal loses least.
    pub remove: Vec<String>,
    /// For a bug that stops the build: it applies only to a case that has just failed like this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Signature>,
}

impl Mask {
    /// Whether it applies to a case with `features`, before it is built or after a `failure`.
    pub fn fits(&self, features: &[String], failure: Option<&Signature>) -> bool {
        let is_due = match (&self.after, failure) {
            (None, None) => true,
            // An excused refusal has the excuse before the compiler's message.
            (Some(known), Some(failure)) if failure.outcome == Outcome::Unsupported => {
                known.outcome.is_refusal() && failure.text.ends_with(&known.text)
            }
            (known, failure) => known.as_ref() == failure,
        };
        is_due && self.when.iter().all(|feature| features.contains(feature))
    }
}

/// The masks of a campaign, and the evidence for new ones.
#[derive(Default)]
pub(super) struct Masks {
    known: Vec<Mask>,
    /// The cells of each finding, toolchain and dialect.
    counts: HashMap<(String, String, Dialect), usize>,
    /// The packed features of the latest programs that a toolchain ran in a dialect, and their outcomes.
    recent: HashMap<(usize, Dialect), VecDeque<(String, Outcome)>>,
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
        if cell.outcome.executed() {
            let recent = self.recent.entry((toolchain, dialect)).or_default();
            if recent.len() == RECENT {
                recent.pop_front();
            }
            let features = if cell.removed.is_empty() { &cell.features } else { &cell.variant_features };
            recent.push_back((features.clone(), cell.outcome));
        }
    }

    /// Counts a decision, and returns its finding if it has one.
    pub fn count<'d>(
        &mut self,
        decision: &'d Decision,
        toolchain: &str,
        dialect: Dialect,
    ) -> Option<&'d str> {
        let (Decision::New(id) | Decision::Duplicate(id) | Decision::Unsupported(id)) = decision else {
            return None;
        };
        *self.counts.entry((id.clone(), toolchain.to_owned(), dialect)).or_default() += 1;
        Some(id)
    }

    /// Whether it is time to work out a mask for the finding that `cell` belongs to. One for a build
    /// failure takes nothing from the cases that build, so it need not wait until the bug is frequent.
    pub fn is_due(&self, finding: &str, cell: &Cell, dialect: Dialect) -> bool {
        let count = self.counts.get(&(finding.to_owned(), cell.toolchain.clone(), dialect));
        (cell.outcome.is_build_failure() || count.is_some_and(|count| count.is_multiple_of(FREQUENT)))
            && self.of(&cell.toolchain, dialect).iter().all(|mask| mask.finding != finding)
    }

    /// Whether at least a third of the recent programs with all of `features` ended in `outcome`.
    /// Avoiding a rarer failure would cost more coverage than it wins.
    pub fn often_end_in(
        &self,
        outcome: Outcome,
        toolchain: usize,
        dialect: Dialect,
        features: &[String],
        epoch: &Epoch,
    ) -> bool {
        let has_all = |packed: &str| {
            let names = epoch.unpack(packed).map(|position| &epoch.features[position]);
            names.filter(|name| features.contains(name)).count() == features.len()
        };
        let recent = self.recent.get(&(toolchain, dialect)).into_iter().flatten();
        let failed: Vec<bool> =
            recent.filter(|(packed, _)| has_all(packed)).map(|(_, ending)| *ending == outcome).collect();
        !failed.is_empty() && 3 * failed.iter().filter(|failed| **failed).count() >= failed.len()
    }
}
