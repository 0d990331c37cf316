//! What triage needs to know about a kind of program: generated trees, or sources that people wrote.

use std::{collections::BTreeSet, time::Duration};

use super::{Cases, Shrink, Specimen, Stop, Symptom};
use crate::{
    finding::{Legality, SetAside, Tree},
    ir::Program,
    oracle::Checked,
    run::{REPRODUCER, Sample},
    toolchain::Toolchain,
};

/// A kind of program that can be gated, reduced and given controls.
pub(crate) trait Subject: Shrink {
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

    /// `program` under the file names that its finding would give it.
    fn specimen(&self, program: &Self::Program) -> Specimen {
        Specimen { sample: self.sample(program).named(REPRODUCER), observations: self.observations(program) }
    }

    /// Its trees, if it has any. Only those give hazards.
    fn cases<'p>(&self, _: &'p Self::Program) -> Option<&'p Cases> {
        None
    }

    /// Its one tree, unless it is written or a batch.
    fn tree<'p>(&self, program: &'p Self::Program) -> Option<&'p Checked> {
        self.cases(program).filter(|cases| !cases.is_batch()).map(Cases::last)
    }

    /// `program` with another such tree, if that is legal and still prints what was wrong.
    fn with_tree(&self, _: &Self::Program, _: Program) -> Option<Self::Program> {
        None
    }

    /// A candidate for a wrong answer with its expected output brought up to date, where that costs a compiler run.
    /// `None` if it has none.
    fn with_expected(&self, program: Self::Program) -> Result<Option<Self::Program>, Stop> {
        Ok(Some(program))
    }

    /// The guard that costs compiler runs: `None` if a candidate is not valid, else the candidate
    /// with its expected output. It is asked about candidates that would be kept, and about controls.
    fn vouch(&self, program: Self::Program) -> Result<Option<Self::Program>, Stop> {
        Ok(Some(program))
    }

    /// Whether what a search has reached passes the checks that are too dear for each candidate. After a no, they
    /// are part of [`Subject::vouch`].
    fn audit(&self, _: &Self::Program) -> Result<bool, Stop> {
        Ok(true)
    }

    /// How long a candidate may run on the failing toolchain, if the original's time says.
    fn run_limit(&self) -> Option<Duration> {
        None
    }

    /// `program` marked, if that helps, so that no edit takes away what shows the failure.
    fn pin(&self, program: Self::Program, _: &Symptom) -> Self::Program {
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

    /// The program with routines in place of its `init`, `set` and `shutdown` directives, if it has any.
    fn with_routines(&self, _: &Self::Program) -> Option<Self::Program> {
        None
    }

    /// What a finding says about its reproducer, which fails on `toolchain`. `causes` are the terms of its
    /// pattern that its controls take away.
    fn assess(
        &self,
        program: &Self::Program,
        toolchain: &Toolchain,
        causes: &BTreeSet<String>,
    ) -> Result<Assessment, Stop>;

    /// What a reproducer is about, where its controls and not a pattern tell.
    fn topic(&self, _: &Self::Program, _controls: &[Variation<Self::Program>]) -> Option<String> {
        None
    }

    /// What an interrupted reduction keeps.
    fn save(&self, program: &Self::Program) -> serde_json::Value;

    /// The program that [`Subject::save`] was given, if it is still valid.
    fn load(&self, saved: serde_json::Value) -> Option<Self::Program>;
}

/// A program with one change.
#[derive(Clone, Debug)]
pub(crate) struct Variation<P> {
    /// The change, in one line.
    pub description: String,
    /// The change without its names and numbers.
    pub kind: String,
    /// The terms of patterns that it takes away.
    pub lost: BTreeSet<String>,
    /// The result.
    pub program: P,
}

/// What only a subject knows about a reproducer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assessment {
    /// What it is about, for the title, such as `firstprivate on target`.
    pub topic: String,
    /// Whether it computes on the host alone.
    pub needs_no_device: bool,
    /// Why it is taken to be legal.
    pub legality: Legality,
    /// Why it should not be reported.
    pub set_aside: Option<SetAside>,
    /// Its tree.
    pub tree: Option<Tree>,
}
