//! Counts the cells of campaigns in one pass, each cell once.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use serde::Serialize;

use super::{
    Bug, InputFolder,
    columns::{self, CellFate, Column, FeatureCounts},
    parity::{CellResult, Marks, Parity},
};
use crate::{
    base::InputError,
    finding::Decision,
    ir::Dialect,
    journal::{DECISIONS, Epoch, Manifest, Ruling, read_cells, read_journals},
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
    /// Whether their programs were not stored, and their seeds have given others since.
    pub earlier_generator: bool,
    /// Whether the first one's program was stored, without which only the release that made it can decide it.
    #[serde(skip)]
    pub has_program: bool,
}

/// The cases of one stratum and dialect from one generator, in which a seed always means one program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Series(u32);

/// A case, the same in whichever campaign it ran.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SeriesCase {
    series: Series,
    seed: u64,
}

/// For each [`Series`], its stratum and dialect and the epochs that have it.
type AllSeries<'m> = Vec<(&'m str, Dialect, Vec<&'m Epoch>)>;

/// Turns the names in one epoch's cells into what they stand for.
struct EpochNames<'m> {
    epoch: &'m Epoch,
    /// The strata that have had other cases since.
    outdated: Vec<&'m str>,
    columns: HashMap<&'m str, usize>,
    /// By `STRATUM:DIALECT`.
    series: HashMap<String, (Series, &'m str, Dialect)>,
}

impl<'m> EpochNames<'m> {
    fn new(
        epoch: &'m Epoch,
        manifest: &Manifest,
        columns: &mut Vec<Column>,
        all: &mut AllSeries<'m>,
    ) -> Self {
        let mut series = HashMap::new();
        for (stratum, dialect) in
            epoch.strata.keys().flat_map(|name| Dialect::ALL.map(|d| (name.as_str(), d)))
        {
            let known = all.iter().position(|(name, its_dialect, epochs)| {
                (*name, *its_dialect) == (stratum, dialect)
                    && epochs.iter().all(|other| other.shares_cases(epoch, name))
            });
            let position = known.unwrap_or_else(|| {
                all.push((stratum, dialect, Vec::new()));
                all.len() - 1
            });
            all[position].2.push(epoch);
            series.insert(format!("{stratum}:{dialect}"), (Series(position as u32), stratum, dialect));
        }
        let is_outdated = |name: &&str| {
            let newest = manifest.epochs.iter().rfind(|other| other.strata.contains_key(*name));
            newest.is_some_and(|newest| !newest.shares_cases(epoch, name))
        };
        let outdated = epoch.strata.keys().map(String::as_str).filter(is_outdated).collect();
        let records = epoch.toolchains.iter();
        let columns = records.map(|record| (&*record.name, Column::position(columns, record))).collect();
        Self { epoch, outdated, columns, series }
    }

    /// A cell's case, stratum, dialect and column.
    fn resolve(&self, case: &str, toolchain: &str) -> Option<(SeriesCase, &'m str, Dialect, usize)> {
        let (name, seed) = case.rsplit_once(':')?;
        let &(series, stratum, dialect) = self.series.get(name)?;
        Some((
            SeriesCase { series, seed: seed.parse().ok()? },
            stratum,
            dialect,
            *self.columns.get(toolchain)?,
        ))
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
    /// Each decided cell's fate, and the position in `causes` of what explains it.
    verdicts: HashMap<(SeriesCase, usize), (CellFate, Option<u32>)>,
    causes: Vec<String>,
    marks: Marks,
    /// A bit for each cell that has been counted, 64 seeds to an entry.
    seen: HashMap<(SeriesCase, usize), u64>,
    signatures: HashMap<(Outcome, String), Signature>,
    undecided: BTreeMap<(usize, bool, Signature), Undecided>,
    originals: HashMap<SeriesCase, Vec<Sighting>>,
}

/// The columns, the undecided failures and the parity. It also gives campaigns their counts, and reproducers the
/// results of their original cases.
pub(super) fn count(
    campaigns: &mut [InputFolder],
    bugs: &mut [Bug],
    warnings: &mut Vec<String>,
) -> Result<(Vec<Column>, Vec<Undecided>, Parity), InputError> {
    let (mut counter, mut series) = (Counter::default(), AllSeries::new());
    let manifests: Vec<_> = campaigns.iter_mut().map(|campaign| campaign.manifest.take()).collect();
    let mut names: Vec<Vec<EpochNames<'_>>> = Vec::new();
    for manifest in &manifests {
        let epochs =
            manifest.iter().flat_map(|manifest| manifest.epochs.iter().map(move |epoch| (epoch, manifest)));
        let of_epoch =
            |(epoch, manifest)| EpochNames::new(epoch, manifest, &mut counter.columns, &mut series);
        names.push(epochs.map(of_epoch).collect());
    }
    warnings.extend(differences(campaigns, &manifests));

    // All decisions come first, since a cell may be undecided in one folder and decided in the next.
    let mut firsts = HashMap::new();
    for (position, (campaign, names)) in campaigns.iter().zip(&names).enumerate() {
        let damage = read_journals(&campaign.path, DECISIONS, |ruling: Ruling| {
            let names = names.iter().find(|names| names.epoch.id == ruling.epoch);
            if let Some((case, _, _, column)) =
                names.and_then(|names| names.resolve(&ruling.case, &ruling.toolchain))
            {
                let verdict = (CellFate::from(&ruling), counter.cause(&ruling.decision, column));
                let known = counter.verdicts.entry((case, column)).or_insert(verdict);
                *known = verdict.min(*known);
                if let Decision::New(id) | Decision::Unsupported(id) | Decision::SuspectOracle(id) =
                    ruling.decision
                {
                    firsts.entry((position, id, ruling.case)).or_insert((case, column));
                }
            }
        })?;
        warnings.extend(damage.iter().map(InputError::to_string));
    }
    let mut origins = Vec::new();
    for reproducer in bugs.iter_mut().flat_map(|bug| &mut bug.reproducers) {
        let (Some(at), finding) = (reproducer.campaign, &reproducer.finding) else { continue };
        // Without a decision to name the epoch, the case's name will do only if it has had one meaning.
        let by_name = || {
            let all =
                names[at].iter().filter_map(|names| names.resolve(&finding.origin.case, &finding.toolchain));
            let all: Vec<_> = all.map(|(case, _, _, home)| (case, home)).collect();
            all.last().copied().filter(|last| all.iter().all(|other| other.0 == last.0))
        };
        let first = firsts.get(&(at, finding.id.clone(), finding.origin.case.clone())).copied();
        if let Some((case, home)) = first.or_else(by_name) {
            counter.originals.entry(case).or_default();
            origins.push((reproducer, case, home));
        }
    }
    for (campaign, names) in campaigns.iter_mut().zip(&names).filter(|(_, names)| !names.is_empty()) {
        counter.read(campaign, names, warnings)?;
        columns::read_support(&campaign.path, &mut counter.columns, warnings)?;
    }
    for (reproducer, case, home) in origins {
        reproducer.original = counter.original(case, home);
    }
    let mut undecided: Vec<_> = counter.undecided.into_values().collect();
    undecided.sort_by_key(|kind| Reverse(kind.cells));
    let series = Vec::from_iter(series.iter().map(|(stratum, dialect, _)| (*stratum, *dialect)));
    let parity = counter.marks.compare(&counter.columns, &series, &counter.causes);
    counter.columns.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((counter.columns, undecided, parity))
}

/// A warning for each campaign whose cases are, in every epoch, other programs than an earlier one's.
fn differences(campaigns: &[InputFolder], manifests: &[Option<Manifest>]) -> Vec<String> {
    let both = campaigns.iter().zip(manifests);
    let known: Vec<_> = both.filter_map(|(c, m)| Some((&c.folder, &m.as_ref()?.epochs))).collect();
    let warning = |(position, (folder, epochs)): (usize, &(&String, &Vec<Epoch>))| {
        known[..position].iter().find_map(|(earlier, others)| {
            let pairs = others.iter().flat_map(|other| epochs.iter().map(|epoch| other.changed_cases(epoch)));
            let changes = pairs.min_by_key(Vec::len).filter(|changes| !changes.is_empty())?.join("; ");
            Some(format!("{folder} has other cases than {earlier}, and they are counted apart: {changes}"))
        })
    };
    known.iter().enumerate().filter_map(warning).collect()
}

impl Counter {
    fn read(
        &mut self,
        campaign: &mut InputFolder,
        epochs: &[EpochNames<'_>],
        warnings: &mut Vec<String>,
    ) -> Result<(), InputError> {
        let mut parity: BTreeMap<(usize, usize, Dialect), Vec<FeatureCounts>> = BTreeMap::new();
        let mut stray = None;
        let damage = read_cells(&campaign.path, |cell| {
            let at = epochs.iter().position(|names| names.epoch.id == cell.epoch);
            let resolved = at.and_then(|at| Some((at, epochs[at].resolve(&cell.case, &cell.toolchain)?)));
            let Some((at, (case, stratum, dialect, column))) = resolved else {
                stray.get_or_insert(cell);
                return;
            };
            if !self.is_first_sight(case, column) {
                return;
            }
            campaign.cells += 1;
            self.columns[column].count(&cell, stratum);
            let (names, counts) = (&epochs[at], parity.entry((at, column, dialect)));
            let counts = counts.or_insert_with(|| vec![FeatureCounts::default(); names.epoch.features.len()]);
            FeatureCounts::count(counts, names.epoch, &cell);
            if let Some(sightings) = self.originals.get_mut(&case) {
                sightings.push(Sighting { column, variant: cell.variant.clone(), outcome: cell.outcome });
            }
            let verdict = self.verdicts.get(&(case, column)).copied().unwrap_or((CellFate::Undecided, None));
            if self.columns.len() > 1 && self.columns[column].speaks(dialect) {
                let verdict = cell.outcome.is_failure().then_some(verdict);
                self.marks.add(
                    (case.series.0, case.seed),
                    column,
                    &cell,
                    CellResult { outcome: cell.outcome, verdict },
                );
            }
            if cell.outcome.is_failure() {
                let is_stranded = cell.tree.is_none() && names.outdated.contains(&stratum);
                self.count_failure(cell, verdict.0, column, is_stranded);
            }
        })?;
        for ((at, column, dialect), counts) in parity {
            self.columns[column].add_parity(dialect, epochs[at].epoch, &counts);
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

    /// The position of the finding or hazard that a decision names, which is thereby one of the column's.
    fn cause(&mut self, decision: &Decision, column: usize) -> Option<u32> {
        use Decision::{Disputed, Duplicate, Known, New, SuspectOracle, Unsupported};
        let (New(id) | Duplicate(id) | Known(id) | Unsupported(id) | SuspectOracle(id) | Disputed(id)) =
            decision
        else {
            return None;
        };
        self.columns[column].bugs.insert(id.clone());
        let known = self.causes.iter().position(|other| other == id);
        self.causes.extend(known.is_none().then(|| id.clone()));
        Some(known.unwrap_or(self.causes.len() - 1) as u32)
    }

    fn is_first_sight(&mut self, case: SeriesCase, column: usize) -> bool {
        let word = self.seen.entry((SeriesCase { seed: case.seed / 64, ..case }, column)).or_default();
        let before = *word;
        *word |= 1 << (case.seed % 64);
        *word != before
    }

    fn count_failure(&mut self, cell: Cell, verdict: CellFate, column: usize, earlier_generator: bool) {
        *self.columns[column].decisions.entry(verdict).or_default() += 1;
        if verdict != CellFate::Undecided {
            return;
        }
        if self.signatures.len() >= MOST_KINDS {
            self.signatures.clear();
        }
        let Cell { case, outcome, message, tree, .. } = cell;
        let signature = self.signatures.entry((outcome, message.clone()));
        let key = (
            column,
            earlier_generator,
            signature.or_insert_with(|| Signature::new(outcome, &message)).clone(),
        );
        if self.undecided.len() < MOST_KINDS || self.undecided.contains_key(&key) {
            let toolchain = self.columns[column].name.clone();
            let first = Undecided {
                toolchain,
                outcome,
                cells: 0,
                case,
                message,
                earlier_generator,
                has_program: tree.is_some(),
            };
            self.undecided.entry(key).or_insert(first).cells += 1;
        }
    }

    /// The outcomes of the program that `home` ran for a case. Another variant is another program.
    fn original(&self, case: SeriesCase, home: usize) -> BTreeMap<String, Outcome> {
        let sightings = &self.originals[&case];
        let variant = sightings.iter().find(|sighting| sighting.column == home).map(|home| &home.variant);
        let same = sightings.iter().filter(|sighting| Some(&sighting.variant) == variant);
        let applicable = same.filter(|sighting| sighting.outcome != Outcome::NotApplicable);
        applicable.map(|sighting| (self.columns[sighting.column].name.clone(), sighting.outcome)).collect()
    }
}
