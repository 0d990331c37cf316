//! What the work on a failure tells those who watch it.

/// How far the work on a failure has got.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// The non-blank lines of the best program.
    pub lines: usize,
    /// The candidates compiled so far.
    pub compiler_runs: usize,
}

/// A step of the work on a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Stage {
    /// Rerunning it.
    #[strum(to_string = "confirming")]
    Gate,
    /// Making it smaller.
    #[strum(to_string = "reducing")]
    Reduction,
    /// Trying single changes.
    #[strum(to_string = "looking for controls")]
    Controls,
    /// Running it on every toolchain.
    #[strum(to_string = "asking the other toolchains")]
    Matrix,
}
