//! How often a stratum's features occur in its cases, alone and in pairs.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::{CaseId, GenerateError, Statistics, generate_counted};
use crate::{
    grammar::{Catalog, Feature, Stratum},
    ir::Dialect,
};

/// The features of some cases of one stratum and dialect.
#[derive(Clone, Debug)]
pub struct Coverage<'c> {
    /// What generating the cases took.
    pub statistics: Statistics,
    /// The number of cases.
    pub cases: u64,
    /// Sorted by name.
    features: Vec<&'c Feature>,
    /// At `i * features.len() + j`, for `i <= j`: the cases that have both features.
    together: Vec<u64>,
}

impl<'c> Coverage<'c> {
    /// Generates the cases of `seeds` on the current thread pool, and counts their features.
    pub fn measure(
        catalog: &'c Catalog,
        stratum: &'c Stratum,
        dialect: Dialect,
        seeds: RangeInclusive<u64>,
    ) -> Result<Self, GenerateError> {
        let features: Vec<_> = catalog.menu(stratum, dialect).entries().map(|(feature, _)| feature).collect();
        let empty = || Self {
            statistics: Statistics::default(),
            cases: 0,
            together: vec![0; features.len().pow(2)],
            features: features.clone(),
        };
        let count = |mut coverage: Self, seed| {
            let case = CaseId { stratum: stratum.name.clone(), dialect, seed };
            let checked = generate_counted(catalog, &case, &mut coverage.statistics)?;
            coverage.add(&catalog.features(checked.program(), checked.traits()));
            Ok(coverage)
        };
        seeds.into_par_iter().try_fold(empty, count).try_reduce(empty, |left, right| Ok(left.merge(right)))
    }

    fn add(&mut self, sorted_names: &[String]) {
        let position = |name: &String| self.features.binary_search_by(|feature| feature.name.cmp(name)).ok();
        let positions: Vec<_> = sorted_names.iter().filter_map(position).collect();
        for (nth, first) in positions.iter().enumerate() {
            for second in &positions[nth..] {
                self.together[first * self.features.len() + second] += 1;
            }
        }
        self.cases += 1;
    }

    fn merge(mut self, other: Self) -> Self {
        self.together.iter_mut().zip(other.together).for_each(|(own, theirs)| *own += theirs);
        self.statistics.merge(other.statistics);
        self.cases += other.cases;
        self
    }

    /// Each feature of the stratum, with the number of cases that have it.
    pub fn features(&self) -> impl Iterator<Item = (&'c Feature, u64)> {
        let diagonal = self.together.iter().step_by(self.features.len() + 1);
        self.features.iter().copied().zip(diagonal.copied())
    }

    /// Each pair of features that one program can have, with the number of cases that have both.
    pub fn pairs(&self) -> impl Iterator<Item = ([&'c Feature; 2], u64)> {
        let count = self.features.len();
        (0..count)
            .flat_map(move |first| (first + 1..count).map(move |second| (first, second)))
            .map(move |(first, second)| {
                ([self.features[first], self.features[second]], self.together[first * count + second])
            })
            .filter(|([first, second], _)| first.can_occur_with(second))
    }
}
