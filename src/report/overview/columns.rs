//! What a report says about one toolchain.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde::Serialize;

use crate::{
    base::{self, InputError},
    finding::Decision,
    ir::Dialect,
    journal::{Epoch, Ruling, Shard},
    probe::{Combination, HazardNote, Probed, SupportTable},
    run::{Cell, Outcome},
    toolchain::ToolchainRecord,
};

/// One toolchain's cells, in all campaigns that used the very same one.
#[derive(Debug, Serialize)]
pub(crate) struct Column {
    /// The toolchain's name, with a number if another has it too.
    pub name: String,
    pub record: ToolchainRecord,
    pub outcomes: BTreeMap<Outcome, u64>,
    pub applicable: u64,
    pub executed: u64,
    /// Executed as generated.
    pub unmodified: u64,
    /// How many cells each feature was taken out of.
    pub removed: BTreeMap<String, u64>,
    pub hazards: BTreeMap<String, HazardCost>,
    pub decisions: BTreeMap<CellFate, u64>,
    pub strata: BTreeMap<String, StratumShare>,
    pub parity: BTreeMap<Dialect, BTreeMap<String, FeatureCounts>>,
    pub support: BTreeMap<Dialect, BTreeMap<String, Probed>>,
    pub combinations: Vec<Combination>,
    /// The findings whose hazards held on it, or that explain one of its failures.
    #[serde(skip)]
    pub bugs: BTreeSet<String>,
}

/// What triage made of a failing cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum CellFate {
    Finding,
    /// A hazard from elsewhere explains it.
    Known,
    Unsupported,
    SuspectOracle,
    NotReproduced,
    /// Its toolchain has been replaced, and the new one does not fail.
    NotOnLaterBuild,
    /// Its campaign took only regressions to triage.
    NoRegression,
    Undecided,
}

impl From<&Ruling> for CellFate {
    fn from(ruling: &Ruling) -> Self {
        match ruling.decision {
            Decision::New(_) | Decision::Duplicate(_) => Self::Finding,
            Decision::Known(_) => Self::Known,
            Decision::Unsupported(_) => Self::Unsupported,
            Decision::SuspectOracle(_) | Decision::Disputed(_) => Self::SuspectOracle,
            Decision::NotReproduced if ruling.decided_on.is_some() => Self::NotOnLaterBuild,
            Decision::NotReproduced => Self::NotReproduced,
            Decision::NoRegression => Self::NoRegression,
            Decision::Environment(_) | Decision::Undecided(_) => Self::Undecided,
        }
    }
}

/// What avoiding one hazard cost in coverage.
#[derive(Debug, Default, Serialize)]
pub(crate) struct HazardCost {
    #[serde(flatten)]
    pub note: HazardNote,
    /// The cells whose case it changed.
    pub changed: u64,
    /// For each feature, the cells in which its cures took the last use.
    pub lost: BTreeMap<String, u64>,
    /// The cells that ran with it left in, and those of them that were correct.
    pub spared: u64,
    pub spared_correct: u64,
}

impl HazardCost {
    /// The features that it took from most cells, with their counts.
    pub(crate) fn main_losses(&self) -> String {
        let mut lost = Vec::from_iter(&self.lost);
        lost.sort_by_key(|(_, cells)| Reverse(**cells));
        lost.iter()
            .take(3)
            .map(|(feature, cells)| format!("{feature} ({cells})"))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// The applicable cells of one stratum.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct StratumShare {
    pub cells: u64,
    pub failed: u64,
}

/// The cells whose case has one feature.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct FeatureCounts {
    pub generated: u64,
    /// Executed with the feature.
    pub ran: u64,
    pub correct: u64,
    pub removed: u64,
    /// Failed with the feature, whether or not it is the cause.
    pub failed: u64,
}

impl Column {
    /// The position of a toolchain's column, which is added if it is new.
    pub(crate) fn position(columns: &mut Vec<Self>, record: &ToolchainRecord) -> usize {
        let is_namesake = |column: &Self| column.record.name == record.name;
        let known = columns.iter().position(|c| is_namesake(c) && c.record.identity == record.identity);
        known.unwrap_or_else(|| {
            let name = match columns.iter().filter(|column| is_namesake(column)).count() {
                0 => record.name.clone(),
                namesakes => format!("{} ({})", record.name, namesakes + 1),
            };
            columns.push(Self {
                name,
                record: record.clone(),
                outcomes: BTreeMap::new(),
                applicable: 0,
                executed: 0,
                unmodified: 0,
                removed: BTreeMap::new(),
                hazards: BTreeMap::new(),
                decisions: BTreeMap::new(),
                strata: BTreeMap::new(),
                parity: BTreeMap::new(),
                support: BTreeMap::new(),
                combinations: Vec::new(),
                bugs: BTreeSet::new(),
            });
            columns.len() - 1
        })
    }

    pub(crate) fn count(&mut self, cell: &Cell, stratum: &str) {
        *self.outcomes.entry(cell.outcome).or_default() += 1;
        if cell.outcome == Outcome::NotApplicable {
            return;
        }
        self.applicable += 1;
        self.executed += u64::from(cell.outcome.executed());
        self.unmodified +=
            u64::from(cell.outcome.executed() && cell.variant.is_none() && cell.removed.is_empty());
        // Removing one feature can bring back another, which is then removed again.
        for feature in BTreeSet::from_iter(&cell.removed) {
            *self.removed.entry(feature.clone()).or_default() += 1;
        }
        for (hazard, lost) in &cell.avoided {
            let cost = self.hazards.entry(hazard.clone()).or_default();
            cost.changed += 1;
            lost.iter().for_each(|feature| *cost.lost.entry(feature.clone()).or_default() += 1);
        }
        if let Some(hazard) = &cell.spared {
            let cost = self.hazards.entry(hazard.clone()).or_default();
            cost.spared += 1;
            cost.spared_correct += u64::from(cell.outcome == Outcome::Correct);
        }
        let share = self.strata.entry(stratum.to_owned()).or_default();
        share.cells += 1;
        share.failed += u64::from(cell.outcome.is_failure());
    }

    /// Adds counts that are in the order of an epoch's features.
    pub(crate) fn add_parity(&mut self, dialect: Dialect, epoch: &Epoch, counts: &[FeatureCounts]) {
        for (name, counts) in epoch.features.iter().zip(counts).filter(|(_, counts)| counts.generated > 0) {
            let total = self.parity.entry(dialect).or_default().entry(name.clone()).or_default();
            total.generated += counts.generated;
            total.ran += counts.ran;
            total.correct += counts.correct;
            total.removed += counts.removed;
            total.failed += counts.failed;
        }
    }

    /// Whether the toolchain has a dialect.
    pub(crate) fn speaks(&self, dialect: Dialect) -> bool {
        self.record.compilers.contains_key(&dialect)
    }
}

impl FeatureCounts {
    /// Counts a cell under each feature of its case; `counts` is in the order of the epoch's.
    pub(crate) fn count(counts: &mut [Self], epoch: &Epoch, cell: &Cell) {
        let variant: Vec<_> = epoch.unpack(&cell.variant_features).collect();
        let (ran, failed) = (u64::from(cell.outcome.executed()), u64::from(cell.outcome.is_failure()));
        epoch.unpack(&cell.features).for_each(|position| {
            let counts = &mut counts[position];
            counts.generated += 1;
            let is_lost = !variant.is_empty() && variant.binary_search(&position).is_err();
            if is_lost || cell.removed.contains(&epoch.features[position]) {
                counts.removed += 1;
            } else {
                counts.ran += ran;
                counts.correct += u64::from(cell.outcome == Outcome::Correct);
                counts.failed += failed;
            }
        });
    }
}

/// Adds a campaign's support tables to the columns that they describe.
pub(super) fn read_support(
    folder: &Path,
    columns: &mut [Column],
    warnings: &mut Vec<String>,
) -> Result<(), InputError> {
    for path in Shard::files(folder, "support-", "json")? {
        match base::read_json::<SupportTable>(&path, SupportTable::VERSION) {
            Err(error) => warnings.push(format!("{error}; this support table is left out")),
            Ok(table) => {
                let is_its = |column: &&mut Column| {
                    (&column.record.name, &column.record.identity) == (&table.toolchain, &table.identity)
                };
                let Some(column) = columns.iter_mut().find(is_its) else { continue };
                for (dialect, features) in table.features {
                    column.support.entry(dialect).or_default().extend(features);
                }
                for (id, note) in table.hazards {
                    column.bugs.extend(note.finding.clone());
                    column.hazards.entry(id).and_modify(|cost| cost.note = note);
                }
                for combination in table.combinations {
                    if !column.combinations.contains(&combination) {
                        column.combinations.push(combination);
                    }
                }
            }
        }
    }
    Ok(())
}
