//! What probes, or the hazards of a campaign, say about a toolchain.

use std::{collections::BTreeMap, mem, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    grammar::Catalog,
    hazard::{Hazard, HazardKind},
    ir::Dialect,
    run::Outcome,
    toolchain::Toolchain,
};

/// The features that have been probed on one toolchain, and the combinations that it refuses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SupportTable {
    /// The format version, [`SupportTable::VERSION`].
    pub version: u32,
    /// The toolchain's name.
    pub toolchain: String,
    /// Its identity, as in its record.
    pub identity: String,
    /// By dialect and name. A feature that is absent has not been probed.
    pub features: BTreeMap<Dialect, BTreeMap<String, Probed>>,
    /// What it refuses although it has each part.
    pub combinations: Vec<Combination>,
    /// The hazards that held in a campaign, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hazards: BTreeMap<String, HazardNote>,
}

impl SupportTable {
    /// The format version that is written and read.
    pub const VERSION: u32 = 1;

    pub(super) fn empty(toolchain: &Toolchain) -> Self {
        Self {
            version: Self::VERSION,
            toolchain: toolchain.name.clone(),
            identity: toolchain.identity().to_owned(),
            features: BTreeMap::new(),
            combinations: Vec::new(),
            hazards: BTreeMap::new(),
        }
    }

    /// The table of a toolchain on which `hazards` hold.
    pub fn of_hazards(toolchain: &Toolchain, hazards: &[Arc<Hazard>], catalog: &Catalog) -> Self {
        let mut table = Self::empty(toolchain);
        for hazard in hazards {
            table.hazards.insert(hazard.id.clone(), HazardNote::of(hazard));
            let (dialect, outcome, message) =
                (hazard.dialect(), Outcome::Unsupported, hazard.message.clone());
            let features: Vec<_> = hazard.pattern.terms().into_iter().map(str::to_owned).collect();
            match &features[..] {
                _ if hazard.kind != HazardKind::Missing => {}
                [feature] if catalog.feature(feature).is_some() => {
                    table
                        .features
                        .entry(dialect)
                        .or_default()
                        .insert(feature.clone(), Probed { outcome, message, blocked_by: None });
                }
                _ => table.combinations.push(Combination { dialect, features, outcome, message }),
            }
        }
        table
    }

    /// Adds what only an earlier table of the same toolchain has.
    pub fn add_earlier(&mut self, mut earlier: Self) {
        for (dialect, mut features) in mem::take(&mut self.features) {
            earlier.features.entry(dialect).or_default().append(&mut features);
        }
        earlier.hazards.append(&mut self.hazards);
        earlier.combinations.retain(|old| !self.combinations.contains(old));
        self.combinations.append(&mut earlier.combinations);
        (self.features, self.hazards) = (earlier.features, earlier.hazards);
    }
}

/// What a report says a hazard is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HazardNote {
    /// Its pattern in words.
    pub pattern: String,
    /// Its finding, unless it is a missing feature.
    pub finding: Option<String>,
}

impl HazardNote {
    pub(crate) fn of(hazard: &Hazard) -> Self {
        Self { pattern: hazard.pattern.to_string(), finding: hazard.finding.clone() }
    }
}

/// What became of a feature's minimal program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probed {
    /// Its outcome.
    pub outcome: Outcome,
    /// Its message.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Another feature of that program which is refused by itself, so that nothing is known of this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<String>,
}

/// A refusal that no single feature explains.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Combination {
    /// The dialect.
    pub dialect: Dialect,
    /// What it takes together.
    pub features: Vec<String>,
    /// The refusal's outcome.
    pub outcome: Outcome,
    /// Its message.
    pub message: String,
}
