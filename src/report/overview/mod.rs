//! Everything that some campaigns have found, merged: the contents of a report.

mod bugs;
mod cells;
mod columns;
mod markdown;
pub(super) mod tables;

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

pub(super) use bugs::{Bug, Reproducer};
pub(super) use columns::{Column, Parity};
use serde::Serialize;

use super::html;
use crate::{
    base::{InputError, write_file},
    finding::{Attachment, Corpus, Entry, Finding},
    journal::Manifest,
};

/// The page that a report opens with.
pub const INDEX: &str = "index.html";
/// Where a report keeps a page and a folder for each reproducer.
pub(super) const PAGES: &str = "pages";
/// The file by which a report's folder is known.
const JSON: &str = "report.json";

/// What makes a finding an old one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known<'a> {
    /// That this corpus has it.
    pub corpus: Option<&'a Corpus>,
    /// That it was found before this time.
    pub before: Option<SystemTime>,
}

/// A report, as `report.json` holds it.
#[derive(Debug, Serialize)]
pub struct Overview {
    version: u32,
    pub(super) offsmith: &'static str,
    pub(super) created: String,
    pub(super) campaigns: Vec<Campaign>,
    /// The new ones first, and the latest first among those.
    pub(super) findings: Vec<Bug>,
    pub(super) set_aside: Vec<Bug>,
    pub(super) undecided: Vec<cells::Undecided>,
    pub(super) toolchains: Vec<Column>,
    pub(super) warnings: Vec<String>,
}

/// One of the folders that a report is made of.
#[derive(Debug, Serialize)]
pub(super) struct Campaign {
    pub folder: String,
    pub started: Option<String>,
    /// Those that no earlier folder had.
    pub cells: u64,
    #[serde(skip)]
    path: PathBuf,
    /// A folder of findings alone has none.
    #[serde(skip)]
    manifest: Option<Manifest>,
}

impl Campaign {
    fn open(path: &Path) -> Result<Self, InputError> {
        fs::read_dir(path).map_err(|error| InputError::new(path, error))?;
        let manifest = Manifest::read(path)?;
        let started = manifest.as_ref().map(|manifest| manifest.started.clone());
        Ok(Self { folder: path.display().to_string(), started, cells: 0, path: path.to_owned(), manifest })
    }
}

/// Other tools write a `report.json` too, and their pages must not be removed.
fn holds_report(folder: &Path) -> bool {
    let json = fs::read(folder.join(JSON)).unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(&json).is_ok_and(|report| report["offsmith"].is_string())
}

impl Overview {
    /// The format version of `report.json`.
    pub const VERSION: u32 = 1;

    /// Reads folders, each a campaign, a corpus or a finding. Cells are counted and not kept.
    pub fn gather(folders: &[PathBuf], known: Known<'_>) -> Result<Self, InputError> {
        let mut campaigns: Vec<Campaign> = Vec::new();
        for folder in folders {
            let place = fs::canonicalize(folder).ok();
            if campaigns.iter().all(|other| fs::canonicalize(&other.path).ok() != place) {
                campaigns.push(Campaign::open(folder)?);
            }
        }
        let mut warnings = Vec::new();
        let mut bugs = bugs::gather(&campaigns, known, &mut warnings)?;
        let (toolchains, undecided) = cells::count(&mut campaigns, &mut bugs, &mut warnings)?;
        let (findings, set_aside) = bugs.into_iter().partition(|bug| bug.finding().set_aside.is_none());
        let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let (version, offsmith) = (Self::VERSION, env!("CARGO_PKG_VERSION"));
        Ok(Self {
            version,
            offsmith,
            created,
            campaigns,
            findings,
            set_aside,
            undecided,
            toolchains,
            warnings,
        })
    }

    /// What was left out, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The report as JSON.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// The finding, set aside or not, that has a copy whose id starts with `id`, with the merged matrix.
    pub fn find(&self, id: &str) -> Result<&Finding, String> {
        bugs::find(self.bugs(), id).map(Bug::finding)
    }

    /// One sentence with the main numbers.
    pub fn headline(&self) -> String {
        let findings = tables::count(self.findings.len() as u64, "finding");
        let source = match (self.cells(), self.toolchains.len() as u64) {
            (0, _) => String::new(),
            (cells, toolchains) => {
                format!(
                    " from {} on {}",
                    tables::count(cells, "cell"),
                    tables::count(toolchains, "toolchain")
                )
            }
        };
        format!("{findings} ({} new){source}.", self.new_findings().count())
    }

    /// Writes the HTML, Markdown and JSON into `folder`, which must be empty or hold an earlier report.
    pub fn write(&self, folder: &Path) -> Result<(), InputError> {
        let is_taken = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some());
        if is_taken && !holds_report(folder) {
            return Err(InputError::new(folder, "this folder holds something else than a report"));
        }
        write_file(&folder.join(JSON), self.json())?;
        let parent = folder.join(PAGES);
        if parent.exists() {
            fs::remove_dir_all(&parent).map_err(|error| InputError::new(&parent, error))?;
        }
        for bug in self.bugs() {
            for reproducer in &bug.reproducers {
                let mut entry =
                    Entry { folder: parent.join(&reproducer.page), finding: reproducer.finding.clone() };
                entry.finding.attachments_mut().try_for_each(|file| file.write(&entry.folder))?;
                entry.save()?;
                let name = format!("{}.html", reproducer.page);
                write_file(&parent.join(name), html::finding(bug, reproducer))?;
            }
        }
        let files = html::site(self).into_iter().chain([Attachment::new("report.md", self.markdown())]);
        files.into_iter().try_for_each(|file| file.write(folder))
    }

    fn bugs(&self) -> impl Iterator<Item = &Bug> + Clone {
        self.findings.iter().chain(&self.set_aside)
    }

    pub(super) fn new_findings(&self) -> impl Iterator<Item = &Bug> {
        self.findings.iter().filter(|bug| bug.new)
    }

    pub(super) fn cells(&self) -> u64 {
        self.campaigns.iter().map(|campaign| campaign.cells).sum()
    }
}
