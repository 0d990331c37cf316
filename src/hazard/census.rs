//! How often a program has a term, wherever that is.
//!
//! A cure is chosen among dozens of edits by this alone, and an outline of each would take a third of that time.

use std::cell::OnceCell;

use super::{
    outline::Outline,
    terms::{CLASS, Weight, class_names},
};
use crate::{
    grammar::{self, Catalog, Feature},
    ir::{Meaning, Program},
    oracle::TraitPlaces,
};

/// The counts of [`Outline::new`] with the same arguments.
pub(super) struct Census<'a> {
    program: &'a Program,
    shown: &'a TraitPlaces,
    catalog: &'a Catalog,
    /// Once for each use.
    features: Vec<&'a Feature>,
    outline: OnceCell<Outline>,
}

impl<'a> Census<'a> {
    pub(super) fn new(program: &'a Program, shown: &'a TraitPlaces, catalog: &'a Catalog) -> Self {
        let written =
            grammar::uses(program).into_iter().map(|found| catalog.feature_of(program.dialect, &found));
        let executed =
            shown.iter().map(|(shown, _)| catalog.meaning(program.dialect, Meaning::Trait(*shown)));
        let features = written.chain(executed).flatten().collect();
        Self { program, shown, catalog, features, outline: OnceCell::new() }
    }

    pub(super) fn count(&self, term: &str) -> usize {
        if Weight::of(term, self.catalog) == Weight::Role {
            return self
                .outline
                .get_or_init(|| Outline::new(self.program, self.shown, self.catalog))
                .count(term);
        }
        self.features.iter().filter(|feature| is_named(feature, term)).count()
    }
}

fn is_named(feature: &Feature, term: &str) -> bool {
    match term.strip_prefix(CLASS) {
        Some(class) => class_names(feature).any(|own| own == class),
        None => feature.name == term,
    }
}
