//! A program as a toolchain gets it.

use std::path::Path;

use super::{Launch, Leeway, Mismatch, Needs, Outcome, Request, Usage, compare};
use crate::{
    base::{self, non_blank_lines},
    emit,
    grammar::Catalog,
    ir::{Dialect, Frontend, SourceFile},
    oracle::Checked,
    toolchain::Toolchain,
};

/// A program as a toolchain gets it.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Its model and language.
    pub dialect: Dialect,
    /// The files to compile, in order.
    pub sources: Vec<SourceFile>,
    /// The files that they include.
    pub includes: Vec<SourceFile>,
    /// Whether what it does may depend on its files' names.
    pub keeps_names: bool,
    /// Flags besides the toolchain's own.
    pub flags: Vec<String>,
    /// Its standard output; without one, only its exit status counts.
    pub expected: Option<String>,
    /// Whether it has no main program.
    pub compile_only: bool,
    /// What it asks of a toolchain.
    pub needs: Needs,
    /// Present if someone wrote it. A generated program reads nothing, and its output is exact.
    pub usage: Option<Usage>,
}

impl Sample {
    /// A whole program that needs no other files or flags.
    pub fn new(dialect: Dialect, sources: Vec<SourceFile>, expected: Option<String>) -> Self {
        let (includes, flags, needs) = Default::default();
        Self {
            dialect,
            sources,
            includes,
            keeps_names: false,
            flags,
            expected,
            compile_only: false,
            needs,
            usage: None,
        }
    }

    /// A generated program, as `gen` writes it.
    pub fn generated(catalog: &Catalog, checked: &Checked) -> Self {
        let (program, expected) = (checked.program(), checked.expected().to_owned());
        let needs = Needs::of(catalog, program, checked.traits());
        Self { needs, ..Self::new(program.dialect, emit::standalone(checked), Some(expected)) }
    }

    /// Whether `outcome` would mean nothing on a toolchain.
    pub fn is_meaningless(&self, toolchain: &Toolchain, outcome: Outcome) -> bool {
        matches!(self.needs.excuse(self.dialect, toolchain, outcome), Some((Outcome::NotApplicable, _)))
    }

    /// The driver that builds it.
    pub fn frontend(&self) -> Frontend {
        Frontend::of(self.dialect, self.sources.iter().map(|source| &source.name))
    }

    /// Its usual build.
    pub fn request(&self) -> Request {
        let mut request = Request::new(self.dialect, self.sources.clone());
        request.includes.clone_from(&self.includes);
        request.flags =
            self.flags.iter().cloned().chain(self.compile_only.then(|| "-c".to_owned())).collect();
        request.compile_only = self.compile_only;
        request.flags_for = self.usage.as_ref().map(|usage| usage.flags_for.clone()).unwrap_or_default();
        request
    }

    /// Its usual run.
    pub fn launch(&self) -> Launch {
        Launch { expected: self.expected.clone(), usage: self.usage.clone(), ..Launch::default() }
    }

    /// How its output is compared, as a written program.
    pub(crate) fn leeway(&self) -> Leeway {
        self.usage.as_ref().map(|usage| usage.leeway.clone()).unwrap_or_default()
    }

    pub(crate) fn leeway_mut(&mut self) -> &mut Leeway {
        &mut self.usage.get_or_insert_default().leeway
    }

    /// How two of its outputs differ, if they do in a way that counts.
    pub fn compare(&self, expected: &str, observed: &str) -> Option<Mismatch> {
        match &self.usage {
            Some(usage) => usage.leeway.compare(expected, observed),
            None => compare(expected, observed),
        }
    }

    /// How many lines of its sources are not blank.
    pub fn lines(&self) -> usize {
        self.sources.iter().map(|source| non_blank_lines(&source.text)).sum()
    }

    /// Identifies its text.
    pub fn digest(&self) -> String {
        base::digest(self.sources.iter().chain(&self.includes).map(|file| &file.text))
    }

    /// Itself under the names that a finding gives its files: `STEM.f90` for the last source, and
    /// `STEM.1.f90` and so on for those before it. A reproducer that keeps its names has just those,
    /// and any other program has them in the folder `STEM`.
    pub fn named(mut self, stem: &str) -> Self {
        let count = self.sources.len();
        for (source, position) in self.sources.iter_mut().zip(1..) {
            let extension = Path::new(&source.name).extension().unwrap_or_default().to_string_lossy();
            let number = if position < count { format!(".{position}") } else { String::new() };
            match (self.keeps_names, stem) {
                (true, REPRODUCER) => {}
                (true, _) => source.name = format!("{stem}/{}", source.name),
                (false, _) => source.name = format!("{stem}{number}.{extension}"),
            }
        }
        self
    }
}

/// The stem of a reproducer's file names.
pub(crate) const REPRODUCER: &str = "repro";
