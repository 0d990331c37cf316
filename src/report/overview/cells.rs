//! Counts the cells of campaigns in one pass, each cell once.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use serde::Serialize;

use super::{
    Bug, InputFolder,
    columns::{self, Column, Parity, Verdict},
};
use crate::{
    base::InputError,
    ir::Dialect,
    journal::{DECISIONS, Manifest, Ruling, read_cells, read_journals},
    run::{Cell, Outcome, Signature},
};

/// How many kinds of undecided failures are told apart, and how many messages' kinds are remembered.
const MOST_KINDS: usize = 1000;

/// Failing cells that look alike, and that triage has not come to.
#[derive(Debug, Serialize)]
pub(crate) struct Undecided {
    pub toolchain: String,
    pub outcome: Outcome,
    pub cells: u64,
    /// The first one's case and message.
    pub case: String,
    pub message: String,
}

/// The cases of one stratum and dialect from one generator, in which a seed always means one program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Series(u32);

/// A case, the same in whichever campaign it ran.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Case {
    series: Series,
    seed: u64,
}

/// Turns the names in one campaign's files into what they stand for.
struct Names<'m> {
    manifest: &'m Manifest,
    columns: HashMap<&'m str, usize>,
    /// By `STRATUM:DIALECT`.
    series: HashMap<String, (Series, &'m str, Dialect)>,
}

impl<'m> Names<'m> {
    fn new(manifest: &'m Manifest, columns: &mut Vec<Column>, all: &mut HashMap<String, Series>) -> Self {
        let mut series = HashMap::new();
        for (stratum, record) in &manifest.strata {
            for dialect in Dialect::ALL {
                let name = format!("{stratum}:{dialect}");
                let meaning = format!("{name} {} {} {}", manifest.generator, manifest.grammar, record.digest);
                let next = Series(all.len() as u32);
                series.insert(name, (*all.entry(meaning).or_insert(next), stratum.as_str(), dialect));
            }
        }
        let records = manifest.toolchains.iter();
        let columns = records.map(|record| (&*record.name, Column::position(columns, record))).collect();
        Self { manifest, columns, series }
    }

    /// A cell's case, stratum, dialect and column.
    fn resolve(&self, case: &str, toolchain: &str) -> Option<(Case, &'m str, Dialect, usize)> {
        let (name, seed) = case.rsplit_once(':')?;
        let &(series, stratum, dialect) = self.series.get(name)?;
        Some((Case { series, seed: seed.parse().ok()? }, stratum, dialect, *self.columns.get(toolchain)?))
    }
}

/// What one column did with a case that a reproducer came from.
struct Sighting {
    column: usize,
    variant: Option<String>,
    outcome: Outcome,
}

#[derive(Default)]
struct Counter {
    columns: Vec<Column>,
    verdicts: HashMap<(Case, usize), Verdict>,
    /// A bit for each cell that has been counted, 64 seeds to an entry.
    seen: HashMap<(Case, usize), u64>,
    signatures: HashMap<(Outcome, String), Signature>,
    undecided: BTreeMap<(usize, Signature), Undecided>,
    originals: HashMap<Case, Vec<Sighting>>,
}

/// The columns and the undecided failures. It also gives campaigns their counts, and reproducers the
/// results of their original cases.
pub(super) fn count(
    campaigns: &mut [InputFolder],
    bugs: &mut [Bug],
    warnings: &mut Vec<String>,
) -> Result<(Vec<Column>, Vec<Undecided>), InputError> {
    let (mut counter, mut series) = (Counter::default(), HashMap::new());
    let manifests: Vec<_> = campaigns.iter_mut().map(|campaign| campaign.manifest.take()).collect();
    let names = manifests.iter().map(Option::as_ref);
    let names: Vec<_> = names.map(|m| Some(Names::new(m?, &mut counter.columns, &mut series))).collect();
    warnings.extend(differences(campaigns, &manifests));

    let mut origins = Vec::new();
    for reproducer in bugs.iter_mut().flat_map(|bug| &mut bug.reproducers) {
        let (names, finding) = (reproducer.campaign.and_then(|at| names[at].as_ref()), &reproducer.finding);
        let origin = names.and_then(|names| names.resolve(&finding.origin.case, &finding.toolchain));
        if let Some((case, _, _, home)) = origin {
            counter.originals.entry(case).or_default();
            origins.push((reproducer, case, home));
        }
    }
    // All decisions come first, since a cell may be undecided in one folder and decided in the next.
    for (campaign, names) in campaigns.iter().zip(&names) {
        let Some(names) = names else { continue };
        let damage = read_journals(&campaign.path, DECISIONS, |ruling: Ruling| {
            if let Some((case, _, _, column)) = names.resolve(&ruling.case, &ruling.toolchain) {
                let verdict = Verdict::from(&ruling.decision);
                let known = counter.verdicts.entry((case, column)).or_insert(verdict);
                *known = verdict.min(*known);
            }
        })?;
        warnings.extend(damage.iter().map(InputError::to_string));
    }
    for (campaign, names) in campaigns.iter_mut().zip(&names) {
        let Some(names) = names else { continue };
        counter.read(campaign, names, warnings)?;
        columns::read_support(&campaign.path, &mut counter.columns, warnings)?;
    }
    for (reproducer, case, home) in origins {
        reproducer.original = counter.original(case, home);
    }
    let mut undecided: Vec<_> = counter.undecided.into_values().collect();
    undecided.sort_by_key(|kind| Reverse(kind.cells));
    counter.columns.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((counter.columns, undecided))
}

/// A warning for each campaign whose cases are other programs than an earlier one's of the same names.
fn differences(campaigns: &[InputFolder], manifests: &[Option<Manifest>]) -> Vec<String> {
    let cases_only = |manifest: &Manifest| Manifest { toolchains: Vec::new(), ..manifest.clone() };
    let both = campaigns.iter().zip(manifests);
    let known: Vec<_> = both.filter_map(|(c, m)| Some((&c.folder, cases_only(m.as_ref()?)))).collect();
    let warning = |(position, (folder, manifest)): (usize, &(&String, Manifest))| {
        known[..position].iter().find_map(|(earlier, other)| {
            let changes = other.clone().extend(manifest.clone()).err()?;
            Some(format!("{folder} has other cases than {earlier}, and they are counted apart: {changes}"))
        })
    };
    known.iter().enumerate().filter_map(warning).collect()
}

impl Counter {
    fn read(
        &mut self,
        campaign: &mut InputFolder,
        names: &Names<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<(), InputError> {
        let mut parity: BTreeMap<(usize, Dialect), Vec<Parity>> = BTreeMap::new();
        let mut stray = None;
        let damage = read_cells(&campaign.path, |cell| {
            let Some((case, stratum, dialect, column)) = names.resolve(&cell.case, &cell.toolchain) else {
                stray.get_or_insert(cell);
                return;
            };
            if !self.is_first_sight(case, column) {
                return;
            }
            campaign.cells += 1;
            self.columns[column].count(&cell, stratum);
            let counts = parity.entry((column, dialect));
            let counts = counts.or_insert_with(|| vec![Parity::default(); names.manifest.features.len()]);
            Parity::count(counts, names.manifest, &cell);
            if let Some(sightings) = self.originals.get_mut(&case) {
                sightings.push(Sighting { column, variant: cell.variant.clone(), outcome: cell.outcome });
            }
            if cell.outcome.is_failure() {
                self.count_failure(cell, case, column);
            }
        })?;
        for ((column, dialect), counts) in parity {
            self.columns[column].add_parity(dialect, names.manifest, &counts);
        }
        warnings.extend(damage.iter().map(InputError::to_string));
        warnings.extend(stray.map(|Cell { case, toolchain, .. }| {
            let folder = &campaign.folder;
            format!(
                "{folder}: cells that are not of this campaign are left out, such as {case} on {toolchain}"
            )
        }));
        Ok(())
    }

    fn is_first_sight(&mut self, case: Case, column: usize) -> bool {
        let word = self.seen.entry((Case { seed: case.seed / 64, ..case }, column)).or_default();
        let before = *word;
        *word |= 1 << (case.seed % 64);
        *word != before
    }

    fn count_failure(&mut self, cell: Cell, case: Case, column: usize) {
        let verdict = self.verdicts.get(&(case, column)).copied().unwrap_or(Verdict::Undecided);
        *self.columns[column].decisions.entry(verdict).or_default() += 1;
        if verdict != Verdict::Undecided {
            return;
        }
        if self.signatures.len() >= MOST_KINDS {
            self.signatures.clear();
        }
        let Cell { case, outcome, message, .. } = cell;
        let signature = self.signatures.entry((outcome, message.clone()));
        let key = (column, signature.or_insert_with(|| Signature::new(outcome, &message)).clone());
        if self.undecided.len() < MOST_KINDS || self.undecided.contains_key(&key) {
            let toolchain = self.columns[column].name.clone();
            let first = Undecided { toolchain, outcome, cells: 0, case, message };
            self.undecided.entry(key).or_insert(first).cells += 1;
        }
    }

    /// The outcomes of the program that `home` ran for a case. Another variant is another program.
    fn original(&self, case: Case, home: usize) -> BTreeMap<String, Outcome> {
        let sightings = &self.originals[&case];
        let variant = sightings.iter().find(|sighting| sighting.column == home).map(|home| &home.variant);
        let same = sightings.iter().filter(|sighting| Some(&sighting.variant) == variant);
        let applicable = same.filter(|sighting| sighting.outcome != Outcome::NotApplicable);
        applicable.map(|sighting| (self.columns[sighting.column].name.clone(), sighting.outcome)).collect()
    }
}
