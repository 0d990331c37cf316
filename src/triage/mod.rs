//! Turns a failure into a finding: gate, reducer, controls, matrix and duplicates.
//!
//! The steps are generic over a [`Subject`], so generated trees and written sources share them.

mod cell;
mod checkpoint;
mod controls;
mod duplicates;
mod failure;
mod file;
mod gate;
mod guard;
mod matrix;
pub(crate) mod merge;
mod publish;
mod reduce;
mod replay;
mod rig;
mod sanitised;
mod search;
mod subject;
mod topic;
mod tree;
mod trigger;
mod written;

use std::{
    fmt,
    path::{Path, PathBuf},
};

pub use failure::Failure;
pub use guard::Unfit;
use publish::Dossier;
pub use replay::{Change, Replay, Replayed, ReplayedControl};
pub use sanitised::Sanitised;
pub use search::{Reduction, Shrink, Test};
use serde::{Deserialize, Serialize};
pub use written::Written;

pub use crate::run::Signature;
pub use subject::{Assessment, Sample, Subject, Variation};

use crate::{
    grammar::Catalog,
    input::InputError,
    process::Cancelled,
    run::Runner,
    store::{FINDINGS, Finding, Origin, Pages, SET_ASIDE, SetAside},
    toolchain::Toolchain,
};

/// More candidates at once than this mostly repeat each other's work.
const MAX_WIDTH: usize = 8;

/// Decides failures, and writes findings under one folder that other processes may share.
#[derive(Clone)]
pub struct Triage<'a> {
    runner: &'a Runner,
    toolchains: &'a [Toolchain],
    catalog: &'a Catalog,
    out: PathBuf,
    pages: Pages,
    width: usize,
    reduces: bool,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Triage<'a> {
    /// `toolchains` are the rows of every matrix. The runner's cancellation is the deadline.
    pub fn new(
        runner: &'a Runner,
        toolchains: &'a [Toolchain],
        catalog: &'a Catalog,
        out: &Path,
        pages: Pages,
    ) -> Self {
        let width = runner.jobs().min(MAX_WIDTH);
        Self {
            runner,
            toolchains,
            catalog,
            out: out.to_owned(),
            pages,
            width,
            reduces: true,
            progress: &|_| (),
        }
    }

    /// Tests this many candidates at once. One needs the fewest compiler runs.
    pub fn width(self, width: usize) -> Self {
        Self { width: width.clamp(1, MAX_WIDTH), ..self }
    }

    /// Takes programs as reproducers as they are.
    pub fn without_reducing(self) -> Self {
        Self { reduces: false, ..self }
    }

    /// Tells `progress` of every step.
    pub fn with_progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Takes a program that fails on `toolchain` all the way to a finding.
    pub fn investigate<S: Subject>(
        &self,
        subject: &S,
        program: S::Program,
        name: &str,
        toolchain: &Toolchain,
    ) -> Result<Decision, InputError> {
        Decision::of(|| {
            let reduced = self.reduce(subject, program, name, toolchain, None)?;
            let kept = |_| reduced.interrupted();
            self.show(Stage::Controls, &subject.sample(&reduced.program), &reduced.origin);
            let controls =
                self.controls(subject, &reduced.program, toolchain, &reduced.evidence).map_err(kept)?;
            let dossier = Dossier { triage: self, subject, toolchain, reduced: &reduced };
            let (decision, _) = self.publish(dossier.finding(controls, |_| None).map_err(kept)?)?;
            reduced.checkpoint.clear();
            Ok(decision)
        })
    }

    fn show(&self, stage: Stage, sample: &Sample, origin: &Origin) {
        (self.progress)(Progress { stage, lines: sample.lines(), compiler_runs: origin.compiler_runs });
    }
}

/// What a failure turned out to be. The texts are findings' ids, except the environment's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    /// A bug that the folder did not have.
    New(String),
    /// One more case of a bug that it has.
    Duplicate(String),
    /// It needs a feature that the compiler does not claim.
    Unsupported(String),
    /// Independent evidence contradicts the expected result.
    SuspectOracle(String),
    /// The machine is to blame, for this reason.
    Environment(String),
    /// It did not happen again.
    NotReproduced,
    /// Time ran out. Asking again carries on from the best program so far, which is in this folder.
    Undecided(Option<PathBuf>),
}

impl Decision {
    /// The folder under `out` that holds its reproducer, if it has one.
    pub fn folder(&self, out: &Path) -> Option<PathBuf> {
        match self {
            Self::New(id) | Self::Duplicate(id) => Some(out.join(FINDINGS).join(id)),
            Self::Unsupported(id) | Self::SuspectOracle(id) => Some(out.join(SET_ASIDE).join(id)),
            _ => None,
        }
    }

    fn about(finding: &Finding, is_new: bool) -> Self {
        let id = finding.id.clone();
        match finding.set_aside {
            Some(SetAside::Unsupported(_)) => Self::Unsupported(id),
            Some(SetAside::SuspectOracle(_)) => Self::SuspectOracle(id),
            None if is_new => Self::New(id),
            None => Self::Duplicate(id),
        }
    }

    fn of(work: impl FnOnce() -> Result<Self, Stop>) -> Result<Self, InputError> {
        work().or_else(|stop| match stop {
            Stop::Interrupted(best) => Ok(Self::Undecided(best)),
            Stop::Environment(trouble) => Ok(Self::Environment(trouble)),
            Stop::NotReproduced => Ok(Self::NotReproduced),
            Stop::Storage(error) => Err(error),
        })
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New(id) => write!(f, "new finding {id}"),
            Self::Duplicate(id) => write!(f, "duplicate of {id}"),
            Self::Unsupported(id) => write!(f, "unsupported, not a finding: {id}"),
            Self::SuspectOracle(id) => write!(f, "suspect oracle, not a finding: {id}"),
            Self::Environment(trouble) => write!(f, "environment: {trouble}"),
            Self::NotReproduced => write!(f, "not reproduced"),
            Self::Undecided(best) => Stop::Interrupted(best.clone()).fmt(f),
        }
    }
}

/// Why work on a failure ended without a reproducer.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// It was cancelled, and its best program so far is in this folder.
    #[error("interrupted{}", .0.as_ref().map(|best| format!("; the best result so far is in {}", best.display())).unwrap_or_default())]
    Interrupted(Option<PathBuf>),
    /// The machine got in the way.
    #[error("{0}")]
    Environment(String),
    /// The failure did not show.
    #[error("the failure was not reproduced")]
    NotReproduced,
    /// The output folder could not be used.
    #[error(transparent)]
    Storage(#[from] InputError),
}

impl From<Cancelled> for Stop {
    fn from(_: Cancelled) -> Self {
        Self::Interrupted(None)
    }
}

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

/// The first words of `text` as a file name, in lower case and joined by hyphens.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.len() + 1;
        length <= 60
    };
    words.take_while(fits).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
