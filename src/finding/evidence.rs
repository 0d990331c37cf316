//! Where a reproducer came from, and why it is believed or doubted.

use serde::{Deserialize, Serialize};

/// Where a reproducer came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The case, or the name of the user's file.
    pub case: String,
    /// Its non-blank lines.
    pub lines: usize,
    /// The programs that were compiled to reduce it.
    pub compiler_runs: usize,
    /// Other failures that candidates showed, which were not followed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_met: Vec<String>,
    /// Whether the reduction has tried to do without every comment and flag.
    #[serde(default, rename = "trimmed", skip_serializing_if = "std::ops::Not::not")]
    pub is_trimmed: bool,
}

/// Why a reduced failure is not reported as a bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SetAside {
    /// It needs a feature, named here, that the compiler does not claim.
    Unsupported(String),
    /// Independent evidence, given here, contradicts the expected result.
    SuspectOracle(String),
    /// Someone wrote it, and nothing shows it to be legal. This says what the compilers make of it.
    Disputed(String),
}

/// How often a failure showed when it was rerun.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reproduction {
    /// The runs that failed this way.
    pub failures: u32,
    /// All runs.
    pub runs: u32,
    /// The circumstances in which it failed.
    pub environments: Vec<String>,
}

impl Reproduction {
    /// Whether some runs did not fail.
    pub fn is_flaky(&self) -> bool {
        self.failures < self.runs
    }

    /// The share of runs that failed.
    pub fn rate(&self) -> f64 {
        f64::from(self.failures) / f64::from(self.runs.max(1))
    }

    /// How many runs it takes until the chance that none fails is down to `miss`; at most 200.
    pub fn runs_to_see(&self, miss: f64) -> u32 {
        if !self.is_flaky() {
            return 1;
        }
        (miss.ln() / (1.0 - self.rate().max(0.001)).ln()).ceil().min(200.0) as u32
    }
}

/// The evidence that a reproducer is legal, apart from the matrix.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Legality {
    /// Whether the oracle accepted it and computed its output.
    pub oracle: bool,
    /// The other checks that it passed, a sentence each.
    pub checks: Vec<String>,
    /// What the specification says about the features that it uses.
    pub rules: Vec<Citation>,
    /// Whether it sets OpenACC's default queue, which GCC cannot do in any way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub default_queue: bool,
}

/// A rule of a specification.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// The feature that it governs.
    pub feature: String,
    /// The specification and section.
    pub section: String,
    /// The rule, paraphrased.
    pub text: String,
}
