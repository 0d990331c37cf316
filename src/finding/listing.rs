//! A finding's programs and other files.

use std::path::Path;

use bstr::BString;
use serde::{Deserialize, Serialize};

use crate::{
    base::{self, InputError, non_blank_lines},
    ir::{Dialect, Frontend, SourceFile},
    run::{Needs, REPRODUCER, Sample},
};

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

    /// The driver that builds it.
    pub fn frontend(&self) -> Frontend {
        Frontend::of(self.dialect, self.sources.iter().map(|source| &source.name))
    }

    /// Its sources, and then its expected output.
    pub fn files(&self) -> impl Iterator<Item = &Attachment> {
        self.sources.iter().chain(&self.expected)
    }

    /// Its sources, one after another.
    pub(super) fn text(&self) -> String {
        self.sources.iter().map(|source| source.text.to_string()).collect()
    }

    /// How many of its lines are not blank.
    pub fn lines(&self) -> usize {
        self.sources.iter().map(|source| non_blank_lines(&source.text)).sum()
    }
}
