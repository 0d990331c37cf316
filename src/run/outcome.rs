//! What can become of a program.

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

    /// The failure and message behind an `unsupported` that only stands for an unclaimed feature; or else these.
    pub fn unexcused(self, message: &str) -> (Self, &str) {
        let behind = |(at, _)| {
            let (outcome, message) = message[at + 2..].split_once(": ")?;
            Some((outcome.parse().ok().filter(|outcome: &Self| outcome.is_failure())?, message))
        };
        message
            .match_indices("; ")
            .filter(|_| self == Self::Unsupported)
            .find_map(behind)
            .unwrap_or((self, message))
    }

    /// Whether the program reached execution where the toolchain is meant to run it.
    pub fn executed(self) -> bool {
        matches!(self, Self::Correct | Self::WrongAnswer | Self::Crash | Self::RunError | Self::Hang)
    }
}
