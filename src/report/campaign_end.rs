//! What a run of a campaign ends with. It counts findings as the report does.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets::NOTHING};
use strum::VariantArray;

use super::{
    Overview,
    numbers::count,
    overview::{Bug, CellFate},
};
use crate::{
    campaign::{Duty, LEVELS, OutcomeCounts, Summary, Tally},
    casebook::aimed_at,
    finding::{BugStatus, Entry, Finding},
    run::{Cell, Outcome, Signature},
};

/// How many kinds of undecided failure are listed.
const LISTED_KINDS: usize = 12;

/// How many hazards are.
const LISTED_HAZARDS: usize = 5;

/// A run's summary beside the report of its folder.
pub(crate) struct CampaignEnd<'a> {
    /// The run.
    pub summary: &'a Summary,
    /// The folder, with what the corpus knows of its findings.
    pub overview: &'a Overview,
}

impl CampaignEnd<'_> {
    /// In words, the failures that neither the folder's earlier findings nor `corpus` explain.
    pub(crate) fn unexplained(&self, corpus: &[Entry]) -> Option<String> {
        let found = self.overview.findings.iter().filter(|bug| self.is_from_this_run(bug));
        let found = found.filter(|bug| bug.new || bug.status == BugStatus::Fixed).count();
        let known = self.overview.bugs().map(Bug::finding).chain(corpus.iter().map(|entry| &entry.finding));
        let known = known.filter(|finding| finding.tracking.status != BugStatus::Fixed);
        // Short of triage, only a message that names its cause ties a failure to a finding.
        let known: Vec<_> = known.map(Finding::signature).filter(Signature::is_specific).collect();
        let is_known = |cell: &Cell| known.contains(&Signature::new(cell.outcome, &cell.message));
        let undecided =
            self.summary.undecided.iter().filter(|(_, cell)| !is_known(cell)).map(|(cells, _)| cells).sum();
        let parts = [(found, "finding"), (undecided, "undecided failing cell")].into_iter();
        let parts: Vec<_> = parts.filter(|(n, _)| *n > 0).map(|(n, noun)| count(n as u64, noun)).collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }

    fn is_from_this_run(&self, bug: &Bug) -> bool {
        self.summary.new.iter().any(|id| bug.ids.contains(id))
    }

    fn hazards(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.overview.hazards().rows;
        if !rows.is_empty() {
            writeln!(
                f,
                "\n{} avoided; these changed most cells, and `offsmith report` lists all:",
                count(rows.len() as u64, "hazard")
            )?;
        }
        for row in rows.iter().take(LISTED_HAZARDS) {
            let [toolchain, changed, pattern, lost, ..] = &row[..] else { continue };
            let lost = if lost.is_empty() { "no feature" } else { lost };
            writeln!(f, "{changed:>13}  {toolchain}: {pattern}; lost {lost}")?;
        }
        let known: u64 =
            self.overview.toolchains.iter().filter_map(|column| column.decisions.get(&CellFate::Known)).sum();
        if known > 0 {
            writeln!(f, "\n{} showed bugs that were known before.", count(known, "failing cell"))?;
        }
        Ok(())
    }

    fn findings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, new) = (&self.overview.findings, self.overview.new_findings().count());
        if !all.is_empty() {
            let now = all.iter().filter(|bug| self.is_from_this_run(bug)).count();
            writeln!(
                f,
                "\n{} ({new} new); this run found {now}, marked *:",
                count(all.len() as u64, "finding")
            )?;
        }
        for bug in all {
            let (now, new) =
                (if self.is_from_this_run(bug) { "*" } else { "" }, if bug.new { "new" } else { "" });
            writeln!(f, "{now:1} {new:3} {:>11}  {}", count(bug.cells as u64, "cell"), bug.title)?;
            let own = bug.reproducers.iter().filter(|reproducer| reproducer.campaign.is_some());
            own.flat_map(|own| own.copies.first()).try_for_each(|folder| writeln!(f, "{:19}{folder}", ""))?;
        }
        Ok(())
    }

    /// How many cases ran with the features that each stratum is aimed at. A hazard's cure may take those out.
    fn aims(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tally = &self.summary.tally;
        for (stratum, words) in tally.strata.keys().filter_map(|name| Some((name, aimed_at(name)?))) {
            writeln!(f, "\nCases of {stratum} that ran with {words} at one place:")?;
            for at in (0..tally.duties.len()).filter(|at| tally.duties[*at].leads()) {
                let sum =
                    |count: fn(&OutcomeCounts) -> u64| tally.with_levels(stratum, at).map(count).sum::<u64>();
                let (hits, all) = (sum(|counts| counts.on_target), sum(|counts| counts.of(is_applicable)));
                writeln!(f, "{hits:>6} of {all} on {}", tally.toolchains[at])?;
            }
        }
        Ok(())
    }

    fn undecided(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { undecided, stranded, out, .. } = self.summary;
        if let cells @ 1.. = undecided.iter().map(|(cells, _)| *cells as u64).sum() {
            let advice = format!("`offsmith reduce CASE --from {}` decides one", out.display());
            writeln!(f, "\n{} undecided; {advice}:", count(cells, "failing cell"))?;
        }
        for (cells, cell) in undecided.iter().take(LISTED_KINDS) {
            let message: String = cell.message.chars().filter(|c| !c.is_control()).take(100).collect();
            writeln!(f, "{cells:>6} like {} on {}: {}: {message}", cell.case, cell.toolchain, cell.outcome)?;
        }
        if let Some(more @ 1..) = undecided.len().checked_sub(LISTED_KINDS) {
            writeln!(f, "       and {}", count(more as u64, "other kind"))?;
        }
        if *stranded > 0 {
            writeln!(f, "{stranded} of them cannot be decided, for want of the program that ran.")?;
        }
        Ok(())
    }
}

impl fmt::Display for CampaignEnd<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { tally, made, cases, elapsed, interrupted, out, .. } = self.summary;
        let (seconds, cells) = (elapsed.as_secs_f64(), made.of(is_applicable));
        let rate = |count: u64| count as f64 / seconds.max(0.001);
        writeln!(f, "{}\n", tally_table(tally).trim_fmt())?;
        writeln!(
            f,
            "{} and {} in {seconds:.1} s: {:.1} cases/s, {:.1} cells/s",
            count(*cases, "case"),
            count(cells, "cell"),
            rate(*cases),
            rate(cells)
        )?;
        self.hazards(f)?;
        self.findings(f)?;
        self.undecided(f)?;
        self.aims(f)?;
        let state = if *interrupted { "Interrupted. " } else { "" };
        writeln!(f, "\n{state}The results are in {}; the same command continues.", out.display())
    }
}

fn is_applicable(outcome: Outcome) -> bool {
    outcome != Outcome::NotApplicable
}

/// The failed cells of each stratum and toolchain, and each toolchain's outcomes. Its levels count towards it.
fn tally_table(tally: &Tally) -> Table {
    let Tally { toolchains, duties, strata } = tally;
    let shown = || (0..toolchains.len()).filter(|at| !matches!(duties[*at], Duty::Level { .. }));
    let row = |title: &str, entry: &dyn Fn(usize) -> String| {
        Vec::from_iter([title.to_owned()].into_iter().chain(shown().map(entry)))
    };
    let failed_of_all = |counts: Vec<&OutcomeCounts>| {
        let sum = |wanted: fn(Outcome) -> bool| counts.iter().map(|counts| counts.of(wanted)).sum::<u64>();
        match sum(is_applicable) {
            0 => "n/a".to_owned(),
            all => format!("{} / {all}", sum(Outcome::is_failure)),
        }
    };
    let of_stratum = |name: &String| row(name, &|at| failed_of_all(tally.with_levels(name, at).collect()));
    let of_level = |level| {
        let counts = |usual| {
            let at = duties.iter().position(|duty| *duty == Duty::Level { level, usual });
            Vec::from_iter(strata.values().filter_map(|row| row.get(at?)))
        };
        shown()
            .any(|at| !counts(at).is_empty())
            .then(|| row(&format!("of those, at -{level}"), &|at| failed_of_all(counts(at))))
    };
    let totals = |title: &str, count: &dyn Fn(&OutcomeCounts) -> u64| {
        let total = |at| strata.keys().flat_map(|name| tally.with_levels(name, at)).map(count).sum::<u64>();
        shown().any(|at| total(at) > 0).then(|| row(title, &|at| total(at).to_string()))
    };
    let outcomes = Outcome::VARIANTS.iter();
    let mut table = Table::new();
    table
        .load_style(NOTHING)
        .add_row(row("failed / cells", &|at| toolchains[at].clone()))
        .add_rows(strata.keys().map(of_stratum))
        .add_rows(LEVELS.into_iter().filter_map(of_level))
        .add_row([""])
        .add_rows(outcomes.filter_map(|o| totals(&o.to_string(), &|counts| counts.of(|other| other == *o))))
        .add_rows(totals("ran as a variant", &|counts| counts.modified));
    for (position, column) in table.column_iter_mut().enumerate() {
        let alignment = if position == 0 { CellAlignment::Left } else { CellAlignment::Right };
        column.set_padding((0, 2)).set_cell_alignment(alignment);
    }
    table
}
