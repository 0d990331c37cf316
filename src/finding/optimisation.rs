//! How a failure depends on the optimiser.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Standing;
use crate::base::process::shell_join;

/// A reproducer at each level of optimisation, on one toolchain that has its bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Optimisation {
    /// That toolchain.
    pub toolchain: String,
    /// By the level's flag, such as `-O2`.
    pub levels: BTreeMap<String, Standing>,
    /// What the failure needs, if it needs the optimiser and that was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Culprit>,
}

/// A part of the optimiser without which a reproducer is correct. It may only expose a fault that lies elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Culprit {
    /// Such as `-ftree-dse` or `the pass instcombine`.
    pub name: String,
    /// The level at which it was sought.
    pub level: String,
    /// The flags with which the reproducer is correct at that level.
    pub workaround: Vec<String>,
}

impl Optimisation {
    /// The levels with one standing.
    pub fn levels_with(&self, standing: Standing) -> Vec<&str> {
        self.levels.iter().filter(|(_, own)| **own == standing).map(|(level, _)| &**level).collect()
    }

    /// All of it in words, with flags in backquotes.
    pub fn sentences(&self) -> Vec<String> {
        let kinds = [
            (Standing::Incorrect, "fails"),
            (Standing::Correct, "is correct"),
            (Standing::FailsAnotherWay, "fails another way"),
        ];
        let clause = |(standing, verb)| {
            let levels = self.levels_with(standing);
            (!levels.is_empty()).then(|| format!("{verb} at `{}`", levels.join("`, `")))
        };
        let clauses = Vec::from_iter(kinds.into_iter().filter_map(clause)).join("; it ");
        [format!("On {} it {clauses}.", self.toolchain)].into_iter().chain(self.culprit_sentence()).collect()
    }

    /// The last of those, if there is a culprit.
    pub(crate) fn culprit_sentence(&self) -> Option<String> {
        let Culprit { name, level, workaround } = self.culprit.as_ref()?;
        Some(format!("The failure needs {name}: with `{level} {}` it is correct.", shell_join(workaround)))
    }
}
