//! Which of several baselines a toolchain is compared with.

use crate::{
    finding::release_order,
    run::Outcome,
    toolchain::{Toolchain, ToolchainRecord},
};

/// The positions of the baselines among a replay's toolchains, in the order in which they were named.
pub(super) struct Baselines(Vec<usize>);

impl Baselines {
    pub(super) fn among(toolchains: &[Toolchain], names: &[String]) -> Self {
        let position = |name: &String| toolchains.iter().position(|toolchain| toolchain.name == *name);
        Self(names.iter().filter_map(position).collect())
    }

    /// The first that ran the program, or else the first of all.
    pub(super) fn model(&self, outcomes: &[Outcome]) -> Option<usize> {
        self.0.iter().find(|at| outcomes[**at] == Outcome::Correct).or(self.0.first()).copied()
    }

    /// The one for the toolchain at `at`: the latest release of its family before it that says something of the program.
    /// A baseline is its own.
    pub(super) fn of(
        &self,
        at: usize,
        toolchains: &[ToolchainRecord],
        outcomes: &[Outcome],
    ) -> Option<usize> {
        let (now, release) = (&toolchains[at], release_order(&toolchains[at].release));
        self.0.iter().copied().max_by_key(|base| {
            let (then, outcome) = (&toolchains[*base], outcomes[*base]);
            let theirs = release_order(&then.release);
            (
                *base == at,
                outcome != Outcome::NotApplicable,
                then.family == now.family,
                theirs <= release,
                outcome.passed() || outcome.is_failure(),
                (then.target == now.target, then.memory == now.memory),
                (theirs <= release).then_some(theirs),
            )
        })
    }
}
