//! What must meet at one place for a hazard to strike.

use std::{collections::BTreeSet, fmt};

use serde::{Deserialize, Serialize};

use super::{
    fact::{Fact, Relation},
    outline::{Outline, Spot},
    terms::{COMMON_CLASSES, SCENERY, Weight},
};
use crate::{edit::EditKind, grammar::Catalog};

/// Nearly every program has each role of a variable, but so many at one place single out a kind of use.
const ROLES_OF_A_KIND: usize = 3;

/// Facts that hold together at one place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern(pub(super) BTreeSet<Fact>);

/// A control of a witness: a change that made it pass, and so a way to avoid the hazard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Cure {
    pub(super) edit: EditKind,
    /// What it makes false, among the pattern's facts and those that they imply.
    pub(super) breaks: BTreeSet<Fact>,
}

impl Pattern {
    /// That of a feature, wherever it is.
    pub fn of_feature(name: &str) -> Self {
        Self([Fact { relation: Relation::Anywhere, term: name.to_owned() }].into())
    }

    /// The feature, if it is [`Pattern::of_feature`].
    pub fn feature(&self) -> Option<&str> {
        self.0
            .first()
            .filter(|fact| self.0.len() == 1 && fact.relation == Relation::Anywhere)
            .map(|fact| &*fact.term)
    }

    /// Whether some place of a program has all its facts.
    pub fn matches(&self, outline: &Outline) -> bool {
        self.places(outline).next().is_some()
    }

    /// The features, classes and roles that it names, each once.
    pub fn terms(&self) -> BTreeSet<&str> {
        self.0.iter().map(|fact| &*fact.term).collect()
    }

    /// Its terms, and the classes of those.
    pub fn vocabulary(&self, catalog: &Catalog) -> BTreeSet<String> {
        self.closure(catalog).into_iter().map(|fact| fact.term).collect()
    }

    /// Whether nearly every program has it.
    pub(super) fn is_commonplace(&self, catalog: &Catalog) -> bool {
        let is_common = |term: &&str| {
            catalog
                .feature(term)
                .map_or_else(|| Weight::of(term, catalog) == Weight::Role, |feature| feature.essential)
                || COMMON_CLASSES.contains(term)
                || SCENERY.contains(term)
        };
        let terms = self.terms();
        let roles = terms.iter().filter(|term| Weight::of(term, catalog) == Weight::Role);
        terms.iter().all(is_common) && roles.count() < ROLES_OF_A_KIND
    }

    pub(super) fn places<'a>(&'a self, outline: &'a Outline) -> impl Iterator<Item = Spot> {
        // Most programs lack a term altogether, which is quick to tell.
        let is_possible = self.0.iter().all(|fact| outline.has(&fact.term));
        let places = outline.places().take_while(move |_| is_possible);
        places.filter(|place| self.0.iter().all(|fact| outline.holds(*place, fact)))
    }

    /// Its facts, and all that they imply.
    pub(super) fn closure(&self, catalog: &Catalog) -> BTreeSet<Fact> {
        self.0.iter().flat_map(|fact| fact.implied(catalog)).collect()
    }

    /// The pattern of `facts`, without those that others imply.
    pub(super) fn tightest(facts: &BTreeSet<Fact>, catalog: &Catalog) -> Self {
        let weaker: BTreeSet<_> =
            facts.iter().flat_map(|fact| fact.implied(catalog).into_iter().skip(1)).collect();
        Self(facts - &weaker)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |fact: &Fact| match fact.relation {
            Relation::Here | Relation::Anywhere => fact.term.clone(),
            _ => format!("{} ({})", fact.term, fact.relation),
        };
        f.write_str(&self.0.iter().map(word).collect::<Vec<_>>().join(" + "))
    }
}
