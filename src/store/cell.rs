//! One case on one toolchain.

use serde::{Deserialize, Serialize};

/// What became of one program on one toolchain.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Outcome {
    /// It ran and printed the expected output.
    Correct,
    /// It ran and printed something else.
    WrongAnswer,
    /// It faulted or aborted, on the host or the device.
    Crash,
    /// The run-time library, or the program itself, stopped it with an error.
    RunError,
    /// It ran past its time limit.
    Hang,
    /// The compiler crashed or reported an internal error.
    Ice,
    /// The compiler ran past its limits.
    CompileTimeout,
    /// The compiler refused it.
    Rejected,
    /// It compiled and did not link.
    LinkError,
    /// It uses something that the toolchain says it lacks, or does not claim to have.
    Unsupported,
    /// Its regions ran on the host although the toolchain has a device.
    HostFallback,
    /// It was built, and there is no device to run it on.
    Compiled,
    /// It has no defined result on this toolchain, or is in a dialect that the toolchain lacks.
    NotApplicable,
    /// The machine got in the way, which is never evidence about a compiler.
    Environment,
}

impl Outcome {
    /// Whether this, for a legal program, is a fault of the toolchain.
    pub fn is_failure(self) -> bool {
        self.is_build_failure() || (self.executed() && self != Self::Correct)
    }

    /// Whether it is as good as it can be on its toolchain.
    pub fn passed(self) -> bool {
        matches!(self, Self::Correct | Self::Compiled)
    }

    /// Whether this is a failure that shows without running the program.
    pub fn is_build_failure(self) -> bool {
        matches!(self, Self::Ice | Self::CompileTimeout | Self::Rejected | Self::LinkError)
    }

    /// Whether the toolchain turned the program down, rightly or not, without breaking.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Unsupported | Self::Rejected | Self::LinkError)
    }

    /// Whether the program reached execution where the toolchain is meant to run it.
    pub fn executed(self) -> bool {
        matches!(self, Self::Correct | Self::WrongAnswer | Self::Crash | Self::RunError | Self::Hang)
    }
}

/// One case on one toolchain: a line of `cells*.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The format version, [`Cell::VERSION`].
    pub version: u32,
    /// The case, corpus entry or file.
    pub case: String,
    /// The toolchain's name.
    pub toolchain: String,
    /// What happened.
    pub outcome: Outcome,
    /// One line that says why; empty when all went well.
    pub message: String,
    /// The features that were taken out of the case for this toolchain.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// The digest of the program that ran, when features were removed.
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
    /// [`Manifest::pack`](super::Manifest::pack) writes them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub features: String,
    /// With `removed`, those of the program that ran: one removal can take other features with it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant_features: String,
}

impl Cell {
    /// The format version that is written and read.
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
            outcome,
            message: message.into(),
            removed: Vec::new(),
            variant: None,
            batch: Vec::new(),
            node: None,
            gpu: None,
            features: String::new(),
            variant_features: String::new(),
        }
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
