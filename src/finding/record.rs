//! One distinct bug: what `finding.json` and the files beside it hold.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    Attachment, Legality, Listing, Optimisation, Origin, Reproduction, Row, SetAside, Standing, StoredUsage,
    Tracking, Tree,
};
use crate::{
    ir::SourceFile,
    run::{Outcome, REPRODUCER, Sample, Signature, Usage},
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
    /// The features that its controls blame. Release 0.1.0 kept them only in the title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub causes: Option<BTreeSet<String>>,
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
    /// For a written program: what it reads, and how its output is compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<StoredUsage>,
    /// Files that the commands in the matrix need, such as the CPU device's source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub support: Vec<Attachment>,
    /// How reliably it fails.
    pub reproduction: Reproduction,
    /// Why the reproducer is taken to be legal.
    pub legality: Legality,
    /// Variations of the reproducer that are correct on the same toolchain, most telling first.
    pub controls: Vec<Control>,
    /// The levels at which it fails, and the pass or flag that it needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optimisation: Option<Optimisation>,
    /// The reproducer and its controls on every toolchain.
    pub matrix: Vec<Row>,
    /// The same program in the other language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub translation: Option<Translation>,
    /// The same program with routines for its `init`, `set` and `shutdown`, on other families that cannot run those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routines: Option<Translation>,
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
        let own = &self.reproducer.sources;
        let keeps_names = own.iter().any(|file| !file.name.starts_with(&format!("{REPRODUCER}.")));
        // Such a reproducer's controls are built under its names.
        let source = |file: &Attachment| {
            let inside = file
                .name
                .split_once('/')
                .map(|(_, name)| name)
                .filter(|_| keeps_names && listing.sources != *own);
            SourceFile { name: inside.unwrap_or(&file.name).to_owned(), text: file.text.clone() }
        };
        Sample {
            dialect: listing.dialect,
            sources: listing.sources.iter().map(source).collect(),
            keeps_names,
            includes: self.includes.iter().map(SourceFile::from).collect(),
            flags: self.flags.clone(),
            expected: listing.expected.as_ref().map(|file| file.text.to_string()),
            compile_only: listing.compile_only,
            needs: listing.needs.clone(),
            usage: self.usage.as_ref().map(Usage::from),
        }
    }

    /// The row of the toolchain that it was reduced on, where it behaves incorrectly.
    pub fn home(&self) -> Option<&Row> {
        self.rows(Standing::Incorrect).find(|row| row.toolchain.name == self.toolchain)
    }

    /// The code base that has the bug.
    pub fn family(&self) -> &str {
        self.home().map_or(&self.toolchain, |row| &row.toolchain.family)
    }

    /// A toolchain's latest row.
    pub fn row(&self, toolchain: &str) -> Option<&Row> {
        self.matrix.iter().rfind(|row| row.toolchain.name == toolchain)
    }

    /// The rows with one standing.
    pub fn rows(&self, standing: Standing) -> impl Iterator<Item = &Row> {
        self.matrix.iter().filter(move |row| row.standing == standing)
    }

    /// The rows of its own matrix, and then those of its translation and its form with routines.
    pub(crate) fn all_rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        let others =
            self.translation.iter_mut().chain(&mut self.routines).flat_map(|other| &mut other.matrix);
        self.matrix.iter_mut().chain(others)
    }

    /// The toolchains that run the reproducer correctly and share no code with one that does not.
    pub fn witnesses(&self) -> impl Iterator<Item = &Row> {
        self.rows(Standing::Correct).filter(|row| self.is_independent(row))
    }

    /// Those that do so once it has [`Self::routines`] in place of directives.
    pub fn routine_witnesses(&self) -> impl Iterator<Item = &Row> {
        let rows = self.routines.iter().flat_map(|routines| &routines.matrix);
        rows.filter(|row| row.outcome == Outcome::Correct && self.is_independent(row))
    }

    fn is_independent(&self, row: &Row) -> bool {
        self.rows(Standing::Incorrect).all(|affected| affected.toolchain.family != row.toolchain.family)
    }

    /// Every file that `finding.json` names.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let controls = self.controls.iter().map(|control| &control.listing);
        let translation =
            self.translation.iter().chain(&self.routines).map(|translation| &translation.listing);
        let listings = [&self.reproducer].into_iter().chain(controls).chain(translation);
        let read = self.usage.iter().flat_map(StoredUsage::files);
        listings.flat_map(Listing::files).chain(&self.includes).chain(&self.support).chain(read)
    }

    /// The same, to be changed.
    pub fn attachments_mut(&mut self) -> impl Iterator<Item = &mut Attachment> {
        let controls = self.controls.iter_mut().map(|control| &mut control.listing);
        let translation =
            self.translation.iter_mut().chain(&mut self.routines).map(|translation| &mut translation.listing);
        let listings = [&mut self.reproducer].into_iter().chain(controls).chain(translation);
        let programs = listings.flat_map(|listing| listing.sources.iter_mut().chain(&mut listing.expected));
        let read = self.usage.iter_mut().flat_map(StoredUsage::files_mut);
        programs.chain(&mut self.includes).chain(&mut self.support).chain(read)
    }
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

/// The reproducer in the other language, or with routines in place of directives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Translation {
    /// The program.
    #[serde(flatten)]
    pub listing: Listing,
    /// What it does on the toolchains that it was written for.
    pub matrix: Vec<Row>,
}
