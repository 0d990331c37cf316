//! Gathers the findings and cells of some folders.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::Serialize;

use super::{Bug, CellFate, Column, InputFolder, PriorArt, bugs, cells, parity::Parity, pool::SupportPool};
use crate::{
    base::InputError,
    finding::{self, Commands, Corpus, Finding, Redactor},
    report::numbers::count,
};

/// A report, as `report.json` holds it.
#[derive(Debug, Serialize)]
pub(crate) struct Overview {
    version: u32,
    pub(crate) offsmith: &'static str,
    pub(crate) created: String,
    pub(crate) campaigns: Vec<InputFolder>,
    /// The new ones first, then the worst, then the latest.
    pub(crate) findings: Vec<Bug>,
    pub(crate) set_aside: Vec<Bug>,
    /// The corpus's other entries that these toolchains have.
    #[serde(skip)]
    pub(crate) met_before: Vec<Bug>,
    pub(crate) parity: Parity,
    #[serde(skip)]
    pool: SupportPool,
    pub(crate) undecided: Vec<cells::Undecided>,
    pub(crate) toolchains: Vec<Column>,
    pub(crate) warnings: Vec<String>,
    /// The same with their paths, for the terminal.
    #[serde(skip)]
    whole_warnings: Vec<String>,
}

impl Overview {
    /// The format version of `report.json`.
    pub(crate) const VERSION: u32 = 1;

    /// Reads folders, each a campaign, a corpus or a finding. Cells are counted and not kept.
    pub(crate) fn gather(folders: &[PathBuf], known: PriorArt<'_>) -> Result<Self, InputError> {
        let mut campaigns: Vec<InputFolder> = Vec::new();
        // `built-in` is no folder, and neither is a misspelt name.
        let place = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        for folder in folders {
            if campaigns.iter().all(|other| place(&other.path) != place(folder)) {
                campaigns.push(InputFolder::open(folder)?);
            }
        }
        let mut warnings = Vec::new();
        let mut pool = SupportPool::default();
        let [mut bugs, mut met_before] = bugs::gather(&campaigns, known, &mut pool, &mut warnings)?;
        let (toolchains, undecided, parity) = cells::count(&mut campaigns, &mut bugs, &mut warnings)?;
        met_before.retain(|bug| toolchains.iter().any(|column| bug.strikes(column)));
        met_before.sort_by_key(Bug::gravity);
        let (findings, set_aside) = bugs.into_iter().partition(|bug| bug.finding().set_aside.is_none());
        let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let (version, offsmith) = (Self::VERSION, env!("CARGO_PKG_VERSION"));
        let mut overview = Self {
            version,
            offsmith,
            created,
            campaigns,
            findings,
            set_aside,
            met_before,
            parity,
            pool,
            undecided,
            toolchains,
            whole_warnings: warnings.clone(),
            warnings,
        };
        overview.redact(folders.iter().map(PathBuf::as_path).chain(known.corpus.map(Corpus::folder)));
        Ok(overview)
    }

    /// Takes out private paths and names. Each of `folders` keeps its last part, which tells it from the others.
    fn redact<'f>(&mut self, folders: impl Iterator<Item = &'f Path>) {
        let mut redactor = Redactor::here();
        for folder in folders {
            let path = folder.components().as_path().to_string_lossy();
            redactor.add(&path, &folder.file_name().unwrap_or(".".as_ref()).to_string_lossy());
        }
        let mut texts = Vec::from_iter(&mut self.warnings);
        texts.extend(self.campaigns.iter_mut().map(|campaign| &mut campaign.folder));
        texts.extend(self.undecided.iter_mut().map(|kind| &mut kind.message));
        let reproducers = self
            .findings
            .iter_mut()
            .chain(&mut self.set_aside)
            .chain(&mut self.met_before)
            .flat_map(|bug| &mut bug.reproducers);
        texts.extend(reproducers.flat_map(|reproducer| &mut reproducer.copies));
        let mut records = Vec::new();
        for Column { record, support, combinations, .. } in &mut self.toolchains {
            redactor.add_toolchain(record, &mut Commands::default());
            records.push(record);
            texts.extend(
                support.values_mut().flat_map(|probed| probed.values_mut()).map(|probed| &mut probed.message),
            );
            texts.extend(combinations.iter_mut().map(|refused| &mut refused.message));
        }
        records.into_iter().for_each(|record| redactor.record(record));
        texts.into_iter().for_each(|text| *text = redactor.text(text));
    }

    /// The sentence that it opens with.
    pub(crate) fn headline(&self) -> String {
        let findings = count(self.findings.len() as u64, "finding");
        let source = match (self.cells(), self.toolchains.len() as u64) {
            (0, _) => String::new(),
            (cells, toolchains) => {
                format!(" from {} on {}", count(cells, "cell"), count(toolchains, "toolchain"))
            }
        };
        let undecided = match self.undecided_cells() {
            0 => String::new(),
            cells => format!(" {} undecided.", count(cells, "failing cell")),
        };
        format!("{findings} ({} new){source}.{undecided}", self.new_findings().count())
    }

    /// What was left out, and why.
    pub(crate) fn whole_warnings(&self) -> &[String] {
        &self.whole_warnings
    }

    /// The report as JSON.
    pub(crate) fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// The finding, set aside or not, that has a copy with this ID, with the merged matrix.
    pub(crate) fn find(&self, id: &str) -> Result<Finding, String> {
        let ids = self.bugs().flat_map(|bug| bug.ids.iter().map(move |id| (id.as_str(), bug)));
        finding::select(id, ids).map(|bug| self.whole(bug.finding()))
    }

    /// One of its findings with the contents of its support files.
    pub(crate) fn whole(&self, finding: &Finding) -> Finding {
        self.pool.restore(finding.clone())
    }

    /// The bug with a page that has a copy with this id.
    pub(crate) fn bug(&self, id: &str) -> Option<&Bug> {
        self.bugs().chain(&self.met_before).find(|bug| bug.ids.contains(id))
    }

    /// How many failing cells triage has not come to.
    pub(crate) fn undecided_cells(&self) -> u64 {
        self.toolchains.iter().filter_map(|column| column.decisions.get(&CellFate::Undecided)).sum()
    }

    pub(crate) fn bugs(&self) -> impl Iterator<Item = &Bug> + Clone {
        self.findings.iter().chain(&self.set_aside)
    }

    pub(crate) fn new_findings(&self) -> impl Iterator<Item = &Bug> {
        self.findings.iter().filter(|bug| bug.new)
    }

    pub(crate) fn cells(&self) -> u64 {
        self.campaigns.iter().map(|campaign| campaign.cells).sum()
    }
}
