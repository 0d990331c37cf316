//! What a run of a campaign ends with.

use std::{fmt, path::PathBuf, time::Duration};

use super::{CampaignError, Tally};
use crate::{finding::Entry, run::Cell};

/// How many kinds of undecided failure are listed.
const LISTED_KINDS: usize = 12;

/// The state of a campaign after a run.
#[derive(Debug)]
pub struct Summary {
    /// The campaign's folder.
    pub out: PathBuf,
    /// The cells of the cases that were asked for, those of earlier runs included.
    pub tally: Tally,
    /// The cells that this run made, without those that do not apply.
    pub cells: u64,
    /// The cases that this run made cells of.
    pub cases: u64,
    /// How long that took.
    pub elapsed: Duration,
    /// The folder's findings.
    pub findings: Vec<Entry>,
    /// The ids of those that this run found.
    pub new: Vec<String>,
    /// How many failing cells have no decision.
    pub undecided: usize,
    /// Those by kind: how many, and one of them.
    pub kinds: Vec<(usize, Cell)>,
    /// Whether a signal stopped it.
    pub interrupted: bool,
    /// Why it fell short, if it did.
    pub trouble: Option<CampaignError>,
}

pub(super) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.elapsed.as_secs_f64();
        let rate = |count: u64| count as f64 / seconds.max(0.001);
        writeln!(f, "{}", self.tally)?;
        writeln!(
            f,
            "{} and {} in {seconds:.1} s: {:.1} cases/s, {:.1} cells/s",
            counted(self.cases, "case"),
            counted(self.cells, "cell"),
            rate(self.cases),
            rate(self.cells)
        )?;
        if !self.findings.is_empty() {
            writeln!(f, "\n{}, {} new:", counted(self.findings.len(), "finding"), self.new.len())?;
        }
        for entry in &self.findings {
            let mark = if self.new.contains(&entry.finding.id) { "new" } else { "" };
            writeln!(f, "{mark:3} {:>11}  {}", counted(entry.cell_count(), "cell"), entry.finding.title)?;
            writeln!(f, "{:17}{}", "", entry.folder.display())?;
        }
        if self.undecided > 0 {
            let advice = format!("`offsmith reduce CASE --from {}` decides one", self.out.display());
            writeln!(f, "\n{} undecided; {advice}:", counted(self.undecided, "failing cell"))?;
        }
        for (count, cell) in self.kinds.iter().take(LISTED_KINDS) {
            let message: String = cell.message.chars().filter(|c| !c.is_control()).take(100).collect();
            writeln!(f, "{count:>6} like {} on {}: {}: {message}", cell.case, cell.toolchain, cell.outcome)?;
        }
        if let Some(more @ 1..) = self.kinds.len().checked_sub(LISTED_KINDS) {
            writeln!(f, "       and {}", counted(more, "other kind"))?;
        }
        let state = if self.interrupted { "Interrupted. " } else { "" };
        writeln!(f, "\n{state}The results are in {}; the same command continues.", self.out.display())
    }
}
