//! A program's result, and how far it can be trusted.

use std::time::{Duration, Instant};

use super::{Mismatch, Outcome, judge};
use crate::{
    ir::{Dialect, Frontend},
    toolchain::Toolchain,
};

/// What a trivial program must still do for a result to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Proof {
    /// Passes the front end.
    Parses,
    Builds,
    /// Where the toolchain is meant to run it.
    Runs,
    /// The same after a new build.
    BuildsAndRuns,
}

/// The question that a result leaves for the sentinel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub(super) dialect: Dialect,
    pub(super) frontend: Frontend,
    pub(super) proof: Proof,
    /// When the result was complete.
    pub(super) since: Instant,
}

/// Whether a result is the program's doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assurance {
    /// It is. A failure was followed by a good result, and `correct` on a device has evidence from
    /// this process that regions run there.
    Vouched,
    /// The sentinel has not been asked, which only a series allows.
    Pending(Doubt),
    /// It is not: the toolchain fails a trivial program too, has lost its device or has changed.
    Outage,
}

/// A toolchain does not work, for this reason.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ToolchainDown(pub String);

/// What became of a program, with the evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    /// What happened.
    pub outcome: Outcome,
    /// One line that says why, free of temporary names and addresses; empty when all went well.
    pub message: String,
    /// What the compiler printed.
    pub log: String,
    /// The program's standard output.
    pub stdout: String,
    /// The program's standard error.
    pub stderr: String,
    /// The difference of a wrong answer.
    pub mismatch: Option<Mismatch>,
    /// How long the build took.
    pub build_time: Duration,
    /// How long the run took.
    pub run_time: Duration,
    /// The GPU that it was given, where there was a choice.
    pub gpu: Option<String>,
    /// How far it can be trusted.
    pub assurance: Assurance,
}

impl Execution {
    /// An outcome that comes with no output.
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            message: message.into(),
            log: String::new(),
            stdout: String::new(),
            stderr: String::new(),
            mismatch: None,
            build_time: Duration::ZERO,
            run_time: Duration::ZERO,
            gpu: None,
            assurance: Assurance::Vouched,
        }
    }

    /// Itself, for work that cannot go on without its toolchain.
    pub fn unless_outage(self) -> Result<Self, ToolchainDown> {
        if self.assurance == Assurance::Outage { Err(ToolchainDown(self.message)) } else { Ok(self) }
    }

    /// Whether the compiler says that it does not know this option.
    pub(crate) fn refuses_option(&self, option: &str) -> bool {
        let name = option.split('=').next().unwrap_or(option);
        // A compiler quotes the option, or its start, and `-g` is part of many a word.
        let mut words = self.message.split(|c: char| c.is_whitespace() || "'\"`‘’=".contains(c));
        matches!(self.outcome, Outcome::Environment | Outcome::Unsupported | Outcome::Rejected)
            && self.run_time.is_zero()
            && name.starts_with('-')
            && words.any(|word| word == name)
    }

    /// A good run on `toolchain` as it counts once its output has been compared.
    pub(crate) fn with_mismatch(self, toolchain: &Toolchain, mismatch: Option<Mismatch>) -> Self {
        let Some(mismatch) = mismatch.filter(|_| self.outcome == Outcome::Correct) else { return self };
        let wrong = (Outcome::WrongAnswer, mismatch.to_string());
        let (outcome, message) = judge::unless_warned(toolchain.messages(), &self.log, wrong);
        let message = toolchain.secrets().mask(&message).chars().take(judge::MESSAGE_CHARS).collect();
        Self { outcome, message, mismatch: Some(mismatch), ..self }
    }

    /// The result on a toolchain that has no such driver for `dialect`, if it has none.
    pub(super) fn without_driver(
        toolchain: &Toolchain,
        dialect: Dialect,
        frontend: Frontend,
    ) -> Option<Self> {
        if !toolchain.supports(dialect) {
            return Some(Self::lacking(toolchain, dialect));
        }
        let lack =
            || format!("{} has no {frontend} driver; `cxx` in offsmith.toml names one", toolchain.name);
        (!toolchain.builds(dialect, frontend)).then(|| Self::new(Outcome::NotApplicable, lack()))
    }

    pub(super) fn lacking(toolchain: &Toolchain, dialect: Dialect) -> Self {
        Self::new(Outcome::NotApplicable, format!("{} does not build {dialect}", toolchain.name))
    }
}
