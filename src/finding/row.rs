//! What one toolchain does with a reproducer.

use serde::{Deserialize, Serialize};

use crate::{run::Outcome, toolchain::ToolchainRecord};

/// One toolchain's part of a matrix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The toolchain.
    pub toolchain: ToolchainRecord,
    /// How its result relates to the finding.
    pub standing: Standing,
    /// Its result.
    pub outcome: Outcome,
    /// One line that says why.
    pub message: String,
    /// The start of what the compiler or the program printed, where it failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub observed: String,
    /// How to get this result by hand.
    #[serde(default)]
    pub commands: Commands,
    /// The outcome of each control.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<Outcome>,
}

/// Shell lines, to be run in a finding's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commands {
    /// Those that load modules and set variables.
    pub setup: Vec<String>,
    /// Those that build the program.
    pub build: Vec<String>,
    /// Those that run it.
    pub run: Vec<String>,
}

impl Commands {
    /// All the lines, in order.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.setup.iter().chain(&self.build).chain(&self.run).map(String::as_str)
    }
}

/// How a toolchain's result relates to a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It shows this bug.
    #[strum(to_string = "behaves incorrectly")]
    Incorrect,
    /// It has a different failure, which is not counted as this bug.
    #[strum(to_string = "fails another way")]
    FailsAnotherWay,
    /// It prints the expected output.
    #[strum(to_string = "correct")]
    Correct,
    /// It lacks a feature that the program uses.
    #[strum(to_string = "not supported")]
    NotSupported,
    /// The program did not get to run there.
    #[strum(to_string = "unknown")]
    Unknown,
    /// It lacks the dialect, or the program has no defined result there.
    #[strum(to_string = "n/a")]
    NotApplicable,
}

impl Standing {
    /// Whether it says anything about the toolchain.
    pub(crate) fn is_telling(self) -> bool {
        !matches!(self, Self::Unknown | Self::NotApplicable)
    }
}
