//! What triage needs to know about a kind of program: generated trees, or sources that people wrote.

use std::path::Path;

use super::{Failure, Shrink};
use crate::{
    input,
    ir::{Dialect, SourceFile},
    process::Cancelled,
    run::Request,
    store::{Attachment, Finding, Legality, Listing, Needs, Outcome, SetAside, non_blank_lines},
    toolchain::Toolchain,
};

/// A kind of program that can be gated, reduced and given controls.
pub trait Subject: Shrink {
    /// What is compiled, and what it must print.
    fn sample(&self, program: &Self::Program) -> Sample;

    /// A name for each line of the expected output, which survives edits. A wrong answer must stay
    /// in a line of the same name. By default it is the line's words that are not numbers.
    fn observations(&self, program: &Self::Program) -> Vec<String> {
        let words = |line: &str| {
            let worded = line.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic));
            worded.collect::<Vec<_>>().join(" ")
        };
        self.sample(program).expected.unwrap_or_default().lines().map(words).collect()
    }

    /// The guard that costs compiler runs: `None` if a candidate is not valid, else the candidate
    /// with its expected output brought up to date. For a wrong answer it is asked before the failing
    /// toolchain, and otherwise only about candidates that would be kept. Controls pass it too.
    fn vouch(&self, program: Self::Program) -> Result<Option<Self::Program>, Cancelled> {
        Ok(Some(program))
    }

    /// `program` marked, if that helps, so that no edit takes away what shows the failure.
    fn pin(&self, program: Self::Program, _: &Failure) -> Self::Program {
        program
    }

    /// Far smaller programs that may well keep the failure, boldest first; each costs one test.
    fn guesses(&self, _: &Self::Program) -> Vec<Self::Program> {
        Vec::new()
    }

    /// The reduced program made pleasant to read; it is kept if it still fails.
    fn tidy(&self, _: &Self::Program) -> Option<Self::Program> {
        None
    }

    /// Single changes that might cure the failure without hiding it, most telling first.
    fn controls(&self, program: &Self::Program) -> Vec<Variation<Self::Program>>;

    /// The program without one of the features that its [`Sample::needs`] name.
    fn without(&self, _: &Self::Program, _feature: &str) -> Option<Self::Program> {
        None
    }

    /// The program in the other language.
    fn translate(&self, _: &Self::Program) -> Option<Self::Program> {
        None
    }

    /// What a finding says about its reproducer, which fails on `toolchain` and has
    /// controls of the kinds in `cures`.
    fn assess(
        &self,
        program: &Self::Program,
        toolchain: &Toolchain,
        cures: &[&str],
    ) -> Result<Assessment, Cancelled>;

    /// What an interrupted reduction keeps.
    fn save(&self, program: &Self::Program) -> serde_json::Value;

    /// The program that [`Subject::save`] was given, if it is still valid.
    fn load(&self, saved: serde_json::Value) -> Option<Self::Program>;
}

/// A program with one change.
#[derive(Clone, Debug)]
pub struct Variation<P> {
    /// The change, in one line.
    pub description: String,
    /// The change without its names and numbers.
    pub kind: String,
    /// The result.
    pub program: P,
}

/// What only a subject knows about a reproducer.
#[derive(Clone, Debug, Default)]
pub struct Assessment {
    /// What it is about, for the title, such as `firstprivate on target`.
    pub topic: String,
    /// Why it is taken to be legal.
    pub legality: Legality,
    /// Why it should not be reported.
    pub set_aside: Option<SetAside>,
    /// Its tree.
    pub tree: Option<serde_json::Value>,
}

/// A program as a toolchain gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Its model and language.
    pub dialect: Dialect,
    /// The files to compile, in order.
    pub sources: Vec<SourceFile>,
    /// The files that they include.
    pub includes: Vec<SourceFile>,
    /// Flags besides the toolchain's own.
    pub flags: Vec<String>,
    /// Its standard output; without one, only its exit status counts.
    pub expected: Option<String>,
    /// Whether it has no main program.
    pub compile_only: bool,
    /// What it asks of a toolchain.
    pub needs: Needs,
}

impl Sample {
    /// A whole program that needs no other files or flags.
    pub fn new(dialect: Dialect, sources: Vec<SourceFile>, expected: Option<String>) -> Self {
        let (includes, flags, needs) = Default::default();
        Self { dialect, sources, includes, flags, expected, compile_only: false, needs }
    }

    /// One of a finding's programs.
    pub fn stored(finding: &Finding, listing: &Listing) -> Self {
        Self {
            dialect: listing.dialect,
            sources: listing.sources.iter().map(SourceFile::from).collect(),
            includes: finding.includes.iter().map(SourceFile::from).collect(),
            flags: finding.flags.clone(),
            expected: listing.expected.as_ref().map(|file| file.text.clone()),
            compile_only: listing.compile_only,
            needs: listing.needs.clone(),
        }
    }

    /// Whether `outcome` would mean nothing on a toolchain.
    pub(super) fn is_meaningless(&self, toolchain: &Toolchain, outcome: Outcome) -> bool {
        matches!(self.needs.excuse(self.dialect, toolchain, outcome), Some((Outcome::NotApplicable, _)))
    }

    /// Its usual build.
    pub fn request(&self) -> Request {
        let mut request = Request::new(self.dialect, self.sources.iter().chain(&self.includes).cloned());
        request.flags =
            self.flags.iter().cloned().chain(self.compile_only.then(|| "-c".to_owned())).collect();
        request.compile_only = self.compile_only;
        request
    }

    /// How many lines of its sources are not blank.
    pub fn lines(&self) -> usize {
        self.sources.iter().map(|source| non_blank_lines(&source.text)).sum()
    }

    /// Identifies its text.
    pub fn digest(&self) -> String {
        input::digest(self.sources.iter().chain(&self.includes).map(|file| &file.text))
    }

    /// Its files under the names that a finding gives them: `STEM.f90` for the last source, and
    /// `STEM.1.f90` and so on for those before it.
    pub(super) fn listing(&self, stem: &str) -> Listing {
        let rename = |(index, source): (usize, &SourceFile)| {
            let extension = Path::new(&source.name).extension().unwrap_or_default().to_string_lossy();
            let number =
                if index + 1 < self.sources.len() { format!(".{}", index + 1) } else { String::new() };
            Attachment::new(format!("{stem}{number}.{extension}"), &source.text)
        };
        let expected =
            if stem == REPRODUCER { "expected.txt".to_owned() } else { format!("expected.{stem}.txt") };
        Listing {
            dialect: self.dialect,
            sources: self.sources.iter().enumerate().map(rename).collect(),
            expected: self.expected.as_ref().map(|text| Attachment::new(expected, text)),
            compile_only: self.compile_only,
            needs: self.needs.clone(),
        }
    }

    /// Itself with the file names of [`Sample::listing`].
    pub(super) fn named(self, stem: &str) -> Self {
        Self { sources: self.listing(stem).sources.iter().map(SourceFile::from).collect(), ..self }
    }
}

/// The stem of a reproducer's file names.
pub(super) const REPRODUCER: &str = "repro";
