//! A named population of programs.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use serde::Serialize;

use super::Feature;
use crate::{
    base,
    ir::{Dialect, Language, Meaning, Model, Version},
};

/// The most host statements times kernel statements.
const MAX_STATEMENTS: i64 = 1000;
/// The oracle executes every iteration, and holds every element.
const MAX_NEST: i64 = 10_000_000;
/// The most statements times levels of expression times iterations: a little above the built-in strata.
const MAX_WORK: i64 = 200_000_000;

/// The features, weights, sizes and specification versions of a population of programs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stratum {
    /// Its name in lower case: that of its file.
    pub name: String,
    /// What it tests, in a line.
    #[serde(skip)]
    pub description: String,
    /// The share of cases that are main programs, from 0 to 1.
    pub main_share: f64,
    /// The share of cases that may have forms besides fixed form and those of C++, from 0 to 1.
    #[serde(skip_serializing_if = "is_whole")]
    pub form_share: f64,
    /// How large its programs are.
    pub sizes: StratumSizes,
    pub(super) caps: BTreeMap<Model, Version>,
    /// Its features by name, with their weights.
    pub(super) weights: BTreeMap<String, u32>,
    pub(super) focus: BTreeSet<String>,
    /// Each entry of its `focus` as written, with the features that it stands for.
    #[serde(skip)]
    pub(super) focus_entries: Vec<(String, BTreeSet<String>)>,
    /// The features that no seed switches off: those of `always`, and what it is aimed at.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) pinned: BTreeSet<String>,
    /// The only language in which it has cases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) language: Option<Language>,
    /// Whether its cases are the children of programs that have failed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_steered: bool,
}

fn is_whole(share: &f64) -> bool {
    *share >= 1.0
}

impl Stratum {
    /// The version of `model` that its programs keep to and are spelt in.
    pub fn version(&self, model: Model) -> Version {
        self.caps.get(&model).copied().unwrap_or(model.latest())
    }

    /// Whether `feature` exists in `dialect` and keeps to the cap. The oracle need not know a form, so only a cap limits its version.
    pub(super) fn reaches(&self, feature: &Feature, dialect: Dialect) -> bool {
        if feature.meaning == Meaning::Form && !self.caps.contains_key(&dialect.model()) {
            return feature.dialects.contains(&dialect);
        }
        feature.exists(dialect, self.version(dialect.model()))
    }

    /// Whether it has cases in `dialect`.
    pub fn speaks(&self, dialect: Dialect) -> bool {
        self.language.is_none_or(|language| language == dialect.language())
    }

    /// The same, with the reason if it has none.
    pub(crate) fn require_cases(&self, dialect: Dialect) -> Result<(), String> {
        if self.speaks(dialect) {
            return Ok(());
        }
        Err(format!("the stratum `{}` has no cases in {}", self.name, dialect.language()))
    }

    /// Whether its programs may use `feature` in some dialect.
    pub fn has(&self, feature: &Feature) -> bool {
        self.weights.get(&feature.name).is_some_and(|weight| *weight > 0)
            && feature.dialects.iter().any(|dialect| self.speaks(*dialect) && self.reaches(feature, *dialect))
    }

    /// Each entry of its `focus` as written, with the features that it stands for.
    pub(crate) fn focus_entries(&self) -> &[(String, BTreeSet<String>)] {
        &self.focus_entries
    }

    /// Whether it gives a feature a weight, even that of 0.
    pub(crate) fn lists(&self, feature: &str) -> bool {
        self.weights.contains_key(feature)
    }

    pub(crate) fn weight(&self, feature: &str) -> u32 {
        self.weights.get(feature).copied().unwrap_or(0)
    }

    /// Lists a feature with its usual weight, unless it is listed.
    pub(crate) fn admit(&mut self, feature: &Feature) {
        self.weights.entry(feature.name.clone()).or_insert(feature.weight);
    }

    /// Gives a feature a weight that it has with every seed.
    pub(crate) fn pin(&mut self, feature: &str, weight: u32) {
        self.weights.insert(feature.to_owned(), weight);
        self.pinned.insert(feature.to_owned());
    }

    /// Takes out the features that are not to be `kept`.
    pub(crate) fn retain(&mut self, kept: impl Fn(&str) -> bool) {
        self.weights.retain(|name, _| kept(name));
    }

    /// Identifies all that it contributes to a case; comments and layout do not count.
    pub fn digest(&self) -> String {
        base::digest([serde_json::to_vec(self).expect("a stratum has only string keys")])
    }
}

/// How large a stratum's programs are.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StratumSizes {
    /// Host statements that the generator aims for, not counting set-up and observations.
    pub host_statements: RangeInclusive<u32>,
    /// Variables that hold data.
    pub variables: RangeInclusive<u32>,
    /// Statements in the body of one kernel.
    pub kernel_statements: RangeInclusive<u32>,
    /// The depth of an expression; 0 is an operand alone.
    pub expression_depth: RangeInclusive<u32>,
    /// Trip counts with their weights, of which at least one is positive.
    pub trip_counts: Vec<(i64, u32)>,
    /// The most iterations of one loop nest.
    pub max_iterations: i64,
    /// The share of cases that are large, from 0 to 1.
    pub large_share: f64,
    /// The most iterations of one loop nest in a large case.
    pub large_iterations: i64,
}

impl StratumSizes {
    /// Makes room for a few more steps and variables, if that is within the limits.
    pub(crate) fn grow(&mut self) {
        let more = |size: &RangeInclusive<u32>| size.start() + 1..=size.end() + 2;
        let grown = Self {
            host_statements: more(&self.host_statements),
            variables: more(&self.variables),
            ..self.clone()
        };
        if grown.excess().is_none() {
            *self = grown;
        }
    }

    /// The limit that they pass together, beyond which one case would take too long to generate.
    pub(super) fn excess(&self) -> Option<String> {
        let statements = i64::from(self.host_statements.end() * self.kernel_statements.end());
        if statements > MAX_STATEMENTS {
            return Some(format!(
                "`host_statements` times `kernel_statements` is {statements}, and the limit is {MAX_STATEMENTS}"
            ));
        }
        let most = MAX_NEST.min(MAX_WORK / (statements * i64::from(self.expression_depth.end() + 1)));
        let large = (self.large_share > 0.0).then_some(("large_iterations", self.large_iterations));
        let (key, count) = [("max_iterations", self.max_iterations)]
            .into_iter()
            .chain(large)
            .find(|(_, count)| *count > most)?;
        Some(format!("`{key}` is {count}, and with its statements and expression depth the limit is {most}"))
    }
}
