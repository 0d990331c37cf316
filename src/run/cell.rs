//! One case on one toolchain.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Outcome;

/// One case on one toolchain: a line of `cells*.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The format version.
    pub version: u32,
    /// The case, corpus entry or file.
    pub case: String,
    /// The toolchain's name.
    pub toolchain: String,
    /// In a campaign, the id of the epoch that says what those two names stood for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub epoch: String,
    /// What happened.
    pub outcome: Outcome,
    /// One line that says why; empty when all went well.
    pub message: String,
    /// In a campaign, the digest of the program that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// For a failure in a campaign, the name of its stored tree, or its batch's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// The features that were taken out of the case for this toolchain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// The hazards that changed the case, each with the features of which its cures took the last use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub avoided: BTreeMap<String, Vec<String>>,
    /// The hazard that was left in it on purpose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spared: Option<String>,
    /// The digest of the program that ran, when that is not the case as generated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// For a failure that shows only in a batch: that batch in order, this case included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub batch: Vec<BatchMember>,
    /// The machine that ran it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// The GPU that was made visible to it, where there was a choice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    /// In a campaign, the features of the unmodified case, as
    /// its epoch packs them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub features: String,
    /// With `variant`, those of the program that ran.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant_features: String,
    /// With `--with`, whether the features that it aims at meet in the program that ran.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_target: bool,
    /// With `--baseline`, what that did with the same program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Counterpart>,
}

/// The result of a cell's program on the baseline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterpart {
    /// What happened there.
    pub outcome: Outcome,
    /// One line that says why.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The difference, if there is one that stayed when both ran again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shift: Option<Shift>,
    /// For a fix, the known bug or missing feature that the baseline seems to have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<String>,
}

/// How a toolchain differs from its baseline on one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shift {
    /// The baseline is correct, and it fails or lacks a feature.
    Regression,
    /// The other way round.
    Fix,
}

impl Cell {
    /// The format version of a cell that belongs to no epoch.
    pub const VERSION: u32 = 1;

    /// The cell of an unmodified case.
    pub fn new(
        case: impl Into<String>,
        toolchain: impl Into<String>,
        outcome: Outcome,
        message: impl Into<String>,
    ) -> Self {
        Self {
            version: Self::VERSION,
            case: case.into(),
            toolchain: toolchain.into(),
            epoch: String::new(),
            outcome,
            message: message.into(),
            program: None,
            tree: None,
            removed: Vec::new(),
            avoided: BTreeMap::new(),
            spared: None,
            variant: None,
            batch: Vec::new(),
            node: None,
            gpu: None,
            features: String::new(),
            variant_features: String::new(),
            on_target: false,
            baseline: None,
        }
    }

    /// What tells it from the other cells of its campaign.
    pub fn key(&self) -> [&str; 3] {
        [&self.epoch, &self.case, &self.toolchain]
    }

    /// How it differs from its baseline, if it does.
    pub fn shift(&self) -> Option<Shift> {
        self.baseline.as_ref()?.shift
    }

    /// Whether it is a fault of its toolchain. Losing a feature is one.
    pub fn is_fault(&self) -> bool {
        self.outcome.is_failure() || self.shift() == Some(Shift::Regression)
    }

    /// Whether the case failed in a batch and not alone.
    pub fn batch_only(&self) -> bool {
        !self.batch.is_empty()
    }
}

/// One program of a batch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchMember {
    /// Its case.
    pub case: String,
    /// The features that were taken out of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_cell_has_only_the_fixed_fields() {
        let cell = Cell::new("core:omp-f:7", "gcc-12-cpu", Outcome::WrongAnswer, "a \"b\"");
        let line = r#"{"version":1,"case":"core:omp-f:7","toolchain":"gcc-12-cpu","outcome":"wrong-answer","message":"a \"b\""}"#;
        assert_eq!(serde_json::to_string(&cell).unwrap(), line);
        assert_eq!(serde_json::from_str::<Cell>(line).unwrap(), cell);
    }
}
