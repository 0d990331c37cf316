//! Counts of the generator's failures, so that timidity shows.

use std::collections::BTreeMap;

/// What generating some cases took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Programs finished, discarded ones included.
    pub programs: u64,
    /// Finished programs that were thrown away, by reason.
    pub discards: BTreeMap<String, u64>,
    /// Steps that were kept.
    pub steps: u64,
    /// Steps that the oracle refused, by the name of the rule.
    pub rollbacks: BTreeMap<String, u64>,
}

impl Statistics {
    /// Adds another's counts.
    pub fn merge(&mut self, other: Self) {
        self.programs += other.programs;
        self.steps += other.steps;
        for (own, theirs) in [(&mut self.discards, other.discards), (&mut self.rollbacks, other.rollbacks)] {
            theirs.into_iter().for_each(|(reason, count)| *own.entry(reason).or_default() += count);
        }
    }
}
