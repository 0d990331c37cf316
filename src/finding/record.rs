//! One distinct bug: what `finding.json` and the files beside it hold.

use std::{collections::BTreeSet, path::Path};

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::{Tracking, Tree};
use crate::{
    base::{self, InputError, non_blank_lines},
    ir::{Dialect, SourceFile},
    run::{Needs, Outcome, REPRODUCER, Sample, Signature},
    toolchain::ToolchainRecord,
};

/// A reproducer with its controls, matrix and evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The format version, [`Finding::VERSION`].
    pub version: u32,
    /// Its name, and its folder's. It never changes.
    pub id: String,
    /// One line that says what goes wrong with what.
    pub title: String,
    /// The toolchain that it was reduced on.
    pub toolchain: String,
    /// How the reproducer fails there.
    pub outcome: Outcome,
    /// What that toolchain says.
    pub message: String,
    /// The message without what varies from program to program.
    pub signature: String,
    /// When it was found, in RFC 3339.
    pub found: String,
    /// What it was reduced from.
    pub origin: Origin,
    /// Why this is kept apart from the findings, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<SetAside>,
    /// The program that fails.
    pub reproducer: Listing,
    /// Files that the sources include.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub includes: Vec<Attachment>,
    /// Flags that the program needs besides a toolchain's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// Files that the commands in the matrix need, such as the CPU device's source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub support: Vec<Attachment>,
    /// How reliably it fails.
    pub reproduction: Reproduction,
    /// Why the reproducer is taken to be legal.
    pub legality: Legality,
    /// Variations of the reproducer that are correct on the same toolchain, most telling first.
    pub controls: Vec<Control>,
    /// The reproducer and its controls on every toolchain.
    pub matrix: Vec<Row>,
    /// The same program in the other language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub translation: Option<Translation>,
    /// What another program must contain to be a disguise of this one: all the facts of one set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<BTreeSet<String>>,
    /// Where the bug stands with its vendor.
    #[serde(default)]
    pub tracking: Tracking,
    /// The reproducer's tree, if it was generated. Replay does not need it.
    #[serde(default)]
    pub program: Option<Tree>,
}

impl Finding {
    /// The format version that is written and read.
    pub const VERSION: u32 = 1;

    /// Its signature, taken from its message so that it follows the rules of this release.
    pub fn signature(&self) -> Signature {
        Signature::new(self.outcome, &self.message)
    }

    /// One of its programs, as a toolchain gets it.
    pub fn sample(&self, listing: &Listing) -> Sample {
        Sample {
            dialect: listing.dialect,
            sources: listing.sources.iter().map(SourceFile::from).collect(),
            includes: self.includes.iter().map(SourceFile::from).collect(),
            flags: self.flags.clone(),
            expected: listing.expected.as_ref().map(|file| file.text.to_string()),
            compile_only: listing.compile_only,
            needs: listing.needs.clone(),
        }
    }

    /// The row of the toolchain that it was reduced on, where it behaves incorrectly.
    pub fn home(&self) -> Option<&Row> {
        self.rows(Standing::Incorrect).find(|row| row.toolchain.name == self.toolchain)
    }

    /// A toolchain's latest row.
    pub fn row(&self, toolchain: &str) -> Option<&Row> {
        self.matrix.iter().rfind(|row| row.toolchain.name == toolchain)
    }

    /// The rows with one standing.
    pub fn rows(&self, standing: Standing) -> impl Iterator<Item = &Row> {
        self.matrix.iter().filter(move |row| row.standing == standing)
    }

    /// The toolchains that run the reproducer correctly and share no code with one that does not.
    pub fn witnesses(&self) -> impl Iterator<Item = &Row> {
        self.rows(Standing::Correct).filter(|row| {
            self.rows(Standing::Incorrect).all(|affected| affected.toolchain.family != row.toolchain.family)
        })
    }

    /// Every file that `finding.json` names.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let controls = self.controls.iter().map(|control| &control.listing);
        let translation = self.translation.iter().map(|translation| &translation.listing);
        let listings = [&self.reproducer].into_iter().chain(controls).chain(translation);
        listings.flat_map(Listing::files).chain(&self.includes).chain(&self.support)
    }

    /// The same, to be changed.
    pub fn attachments_mut(&mut self) -> impl Iterator<Item = &mut Attachment> {
        let controls = self.controls.iter_mut().map(|control| &mut control.listing);
        let translation = self.translation.iter_mut().map(|translation| &mut translation.listing);
        let listings = [&mut self.reproducer].into_iter().chain(controls).chain(translation);
        let programs = listings.flat_map(|listing| listing.sources.iter_mut().chain(&mut listing.expected));
        programs.chain(&mut self.includes).chain(&mut self.support)
    }
}

/// A file in a finding's folder. `finding.json` holds only its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Attachment {
    /// Its path within the folder.
    pub name: String,
    /// Its contents.
    #[serde(skip)]
    pub text: BString,
}

impl Attachment {
    /// A file with these contents.
    pub fn new(name: impl Into<String>, text: impl AsRef<[u8]>) -> Self {
        Self { name: name.into(), text: text.as_ref().into() }
    }

    /// Replaces its file under `folder` in one step.
    pub fn write(&self, folder: &Path) -> Result<(), InputError> {
        base::write_file(&folder.join(&self.name), &self.text)
    }
}

impl From<&SourceFile> for Attachment {
    fn from(file: &SourceFile) -> Self {
        Self::new(&file.name, &file.text)
    }
}

impl From<&Attachment> for SourceFile {
    fn from(file: &Attachment) -> Self {
        Self { name: file.name.clone(), text: file.text.clone() }
    }
}

/// A program and what it must print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// Its model and language.
    pub dialect: Dialect,
    /// Its files, in compile order.
    pub sources: Vec<Attachment>,
    /// Its standard output, where that is known.
    pub expected: Option<Attachment>,
    /// Whether it has no main program, and so is compiled and not linked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compile_only: bool,
    /// What it asks of a toolchain.
    #[serde(default)]
    pub needs: Needs,
}

impl Listing {
    /// A sample's files, under the names of [`Sample::named`].
    pub fn new(sample: Sample, stem: &str) -> Self {
        let Sample { dialect, sources, expected, compile_only, needs, .. } = sample.named(stem);
        let name =
            if stem == REPRODUCER { "expected.txt".to_owned() } else { format!("expected.{stem}.txt") };
        let (sources, expected) = (
            sources.iter().map(Attachment::from).collect(),
            expected.map(|text| Attachment::new(name, text)),
        );
        Self { dialect, sources, expected, compile_only, needs }
    }

    /// Its sources, and then its expected output.
    pub fn files(&self) -> impl Iterator<Item = &Attachment> {
        self.sources.iter().chain(&self.expected)
    }

    /// How many of its lines are not blank.
    pub fn lines(&self) -> usize {
        self.sources.iter().map(|source| non_blank_lines(&source.text)).sum()
    }
}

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
}

/// Why a reduced failure is not reported as a bug.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SetAside {
    /// It needs a feature, named here, that the compiler does not claim.
    Unsupported(String),
    /// Independent evidence, given here, contradicts the expected result.
    SuspectOracle(String),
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

/// The reproducer with one change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    /// The change, in one line.
    pub description: String,
    /// The change without its names and numbers, by which it is found in another program.
    pub kind: String,
    /// The changed program.
    #[serde(flatten)]
    pub listing: Listing,
}

/// The reproducer in the other language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Translation {
    /// The program.
    #[serde(flatten)]
    pub listing: Listing,
    /// What it does on the toolchains where the reproducer behaves incorrectly.
    pub matrix: Vec<Row>,
}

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
