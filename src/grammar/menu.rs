//! What the generator may use in one stratum and dialect.

use super::{Feature, Stratum};
use crate::ir::{Dialect, Meaning, Version};

/// A focus feature's weight is multiplied by this.
const FOCUS_FACTOR: u32 = 2;

/// The features of a stratum that exist in a dialect at the stratum's version and have a weight.
#[derive(Clone, Debug)]
pub struct FeatureMenu<'c> {
    stratum: &'c Stratum,
    dialect: Dialect,
    entries: Vec<(&'c Feature, u32)>,
}

impl<'c> FeatureMenu<'c> {
    pub(super) fn new(features: &'c [Feature], stratum: &'c Stratum, dialect: Dialect) -> Self {
        let version = stratum.version(dialect.model());
        let usable = |feature: &&Feature| {
            stratum.reaches(feature, dialect)
                && (feature.meaning != Meaning::Hint
                    || feature.spellings(dialect.language(), version).next().is_some())
        };
        let weighted = |feature: &'c Feature| {
            let weight = *stratum.weights.get(&feature.name).filter(|weight| **weight > 0)?;
            Some((
                feature,
                if stratum.focus.contains(&feature.name) { weight * FOCUS_FACTOR } else { weight },
            ))
        };
        Self { stratum, dialect, entries: features.iter().filter(usable).filter_map(weighted).collect() }
    }

    /// The features with their weights, sorted by name. Those of the focus are already weighted up.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&'c Feature, u32)> + Clone {
        self.entries.iter().copied()
    }

    /// The version that programs keep to: the stratum's cap, or else the latest.
    pub fn version(&self) -> Version {
        self.stratum.version(self.dialect.model())
    }

    /// The share of cases that may have forms besides fixed form and those of C++.
    pub(crate) fn form_share(&self) -> f64 {
        self.stratum.form_share
    }

    /// Whether it has the feature of this name.
    pub fn has(&self, name: &str) -> bool {
        self.entries.binary_search_by(|(feature, _)| feature.name.as_str().cmp(name)).is_ok()
    }

    /// Whether no seed may switch `feature` off.
    pub fn is_always_on(&self, feature: &Feature) -> bool {
        feature.essential || self.stratum.pinned.contains(&feature.name)
    }

    /// Whether the stratum is about `feature`, so that seeds should seldom switch it off.
    pub fn is_focus(&self, feature: &Feature) -> bool {
        self.stratum.focus.contains(&feature.name)
    }
}
