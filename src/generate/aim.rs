//! Bends a stratum so that some features meet at one place in nearly every case.
//!
//! Nothing here knows what a feature needs. Rounds of pilot programs show which other features those
//! have that come closest, and the next round favours them. A case is then the first of its own series
//! of programs that hits.

use std::collections::{BTreeMap, BTreeSet};

use super::{CaseId, GenerateError, Statistics, generate_from};
use crate::{
    form,
    grammar::{Catalog, Stratum},
    ir::{Dialect, Meaning, Trait},
    oracle::Checked,
};

const ROUNDS: u64 = 10;
const ROUND_PROGRAMS: u64 = 160;
/// A round ends with this many hits, and so do the rounds if they took no more than [`GOOD_COST`] programs each.
const ENOUGH_HITS: usize = 16;
const GOOD_COST: usize = 8;
/// Features that have only enclosed each other in this many programs never share a statement.
const ENOUGH_NESTED: usize = 150;
/// The weight of the wanted features, and the most that another gets.
const HEAVY: u32 = 800;
/// How often programs grow because nothing comes close.
const MOST_GROWTH: u32 = 3;
/// The length of a case's series.
const SERIES: u64 = 2048;

/// How close together a program has the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Closeness {
    Apart,
    /// On statements that enclose each other.
    Nested,
    /// On one statement and one variable.
    Together,
}

/// What to aim at.
#[derive(Clone, Copy)]
pub(crate) struct Quarry<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) dialect: Dialect,
    /// For each thing that is wanted, the features of which any will do.
    pub(crate) parts: &'a [BTreeSet<String>],
    pub(crate) closeness: &'a dyn Fn(&Checked) -> Closeness,
}

/// A stratum as it has been bent.
#[derive(Debug)]
pub(crate) struct Aim {
    stratum: Stratum,
    /// The closest that the features come.
    pub(crate) closeness: Closeness,
    /// The features that they need and the stratum lacked.
    pub(crate) added: BTreeSet<String>,
}

/// The features and closeness of each program of one round.
struct Round(Vec<(Vec<String>, Closeness)>);

impl Round {
    fn hits(&self, closeness: Closeness) -> Vec<&Vec<String>> {
        self.0.iter().filter(|(_, own)| *own >= closeness).map(|(features, _)| features).collect()
    }

    /// The hits in a thousand programs.
    fn rate(&self, closeness: Closeness) -> usize {
        1000 * self.hits(closeness).len() / self.0.len().max(1)
    }

    fn closest(&self) -> Closeness {
        self.0.iter().map(|(_, closeness)| *closeness).max().unwrap_or(Closeness::Apart)
    }

    /// The features that the closest programs have in common; short of a meeting, those with a rare one of `parts`.
    fn promising(&self, parts: &[BTreeSet<String>]) -> BTreeSet<&String> {
        if self.closest() > Closeness::Apart {
            return shared_by(&self.hits(self.closest()), 75);
        }
        let with = |part: &BTreeSet<String>| {
            let all = self.hits(Closeness::Apart).into_iter();
            Vec::from_iter(all.filter(|features| features.iter().any(|name| part.contains(name))))
        };
        let rare = parts.iter().map(with).filter(|programs| 2 * programs.len() < self.0.len());
        rare.flat_map(|programs| shared_by(&programs, 75)).collect()
    }
}

/// The features that at least `percent` of some programs have.
fn shared_by<'r>(programs: &[&'r Vec<String>], percent: usize) -> BTreeSet<&'r String> {
    let mut counts = BTreeMap::<_, usize>::new();
    programs.iter().copied().flatten().for_each(|name| *counts.entry(name).or_default() += 1);
    counts
        .into_iter()
        .filter(|(_, count)| 100 * count >= percent * programs.len())
        .map(|(name, _)| name)
        .collect()
}

impl Quarry<'_> {
    /// `base` bent to it, or `None` if no pilot program has the features in one construct.
    pub(crate) fn aim(&self, base: &Stratum) -> Option<Aim> {
        let mut base = base.clone();
        for feature in self.parts.iter().flatten().filter_map(|name| self.catalog.feature(name)) {
            base.pin(&feature.name, HEAVY);
            form::recipe(&feature.name)
                .and_then(|recipe| recipe.needs)
                .inspect(|other| base.pin(other, HEAVY));
            match feature.meaning {
                Meaning::Trait(Trait::MainProgram) => base.main_share = 1.0,
                Meaning::Trait(Trait::Large) => base.sizes.large_share = 1.0,
                _ => {}
            }
        }
        let (bent, round) = self.search(&base)?;
        let (closeness, hits) = (round.closest(), round.hits(round.closest()));
        // The stratum gains as few features as keep the hits coming.
        for percent in [100, 50, 0] {
            let added = shared_by(&hits, percent).into_iter().filter(|name| !base.lists(name));
            let added: BTreeSet<_> = added.cloned().collect();
            let mut stratum = bent.clone();
            stratum.retain(|name| base.lists(name) || added.contains(name));
            if stratum == bent || 3 * self.round(&stratum, ROUNDS).rate(closeness) > round.rate(closeness) {
                return Some(Aim { stratum, closeness, added });
            }
        }
        Some(Aim { stratum: bent, closeness, added: BTreeSet::new() })
    }

    /// The best of the bent strata, which have every feature that `base` does not switch off, and its round.
    fn search(&self, base: &Stratum) -> Option<(Stratum, Round)> {
        let mut open = base.clone();
        // A form brings no other feature about.
        let features = self.catalog.all_features().iter().filter(|feature| feature.meaning != Meaning::Form);
        features.for_each(|feature| open.admit(feature));
        let (mut favoured, mut best) = (BTreeMap::<String, u32>::new(), None::<(Stratum, Round)>);
        let (mut nested, mut growth) = (0, 0);
        let merit = |round: &Round| (round.closest(), round.rate(round.closest()));
        for number in 0..ROUNDS {
            let mut stratum = open.clone();
            favoured.iter().for_each(|(name, weight)| stratum.pin(name, *weight));
            let round = self.round(&stratum, number);
            nested += round.hits(Closeness::Nested).len();
            // A feature that nearly all programs have anyway says nothing.
            let usual = shared_by(&round.hits(Closeness::Apart), 75);
            let promising = round.promising(self.parts).into_iter();
            let heavier =
                |name: &String| (name.clone(), (2 * stratum.weight(name)).min(HEAVY).max(open.weight(name)));
            favoured = promising
                .filter(|name| favoured.contains_key(*name) || !usual.contains(name))
                .map(heavier)
                .collect();
            if round.closest() == Closeness::Apart && growth < MOST_GROWTH {
                open.sizes.grow();
                growth += 1;
            }
            if best.as_ref().is_none_or(|(_, best)| merit(best) < merit(&round)) {
                best = Some((stratum, round));
            }
            let (closeness, rate) = merit(&best.as_ref()?.1);
            let is_settled = closeness == Closeness::Together
                || (closeness == Closeness::Nested && nested >= ENOUGH_NESTED);
            if is_settled && rate * GOOD_COST >= 1000 {
                break;
            }
        }
        best.filter(|(_, round)| round.closest() > Closeness::Apart)
    }

    fn round(&self, stratum: &Stratum, number: u64) -> Round {
        let mut pilot = stratum.clone();
        // Long loops cost the oracle seconds.
        if !self
            .parts
            .iter()
            .flatten()
            .filter_map(|name| self.catalog.feature(name))
            .any(|feature| feature.meaning == Meaning::Trait(Trait::Large))
        {
            pilot.sizes.large_share = 0.0;
        }
        let (mut round, mut hits) = (Round(Vec::new()), 0);
        for seed in number * ROUND_PROGRAMS..(number + 1) * ROUND_PROGRAMS {
            let Ok(program) = self.draw(&pilot, seed) else { continue };
            let closeness = (self.closeness)(&program);
            round.0.push((self.catalog.features(program.program(), program.traits()), closeness));
            hits += usize::from(closeness == Closeness::Together);
            if hits == ENOUGH_HITS {
                break;
            }
        }
        round
    }

    fn draw(&self, stratum: &Stratum, seed: u64) -> Result<Checked, GenerateError> {
        let case = CaseId { stratum: stratum.name.clone(), dialect: self.dialect, seed };
        generate_from(self.catalog, stratum, &case, &mut Statistics::default())
    }

    /// The first program of a seed's series that hits, or else the first that comes closest.
    pub(crate) fn program(&self, aim: &Aim, seed: u64) -> Result<Checked, GenerateError> {
        let seeds = seed.rotate_left(SERIES.ilog2());
        let mut best = self.draw(&aim.stratum, seeds).map(|program| ((self.closeness)(&program), program));
        for step in 1..SERIES {
            if best.as_ref().is_ok_and(|(closeness, _)| *closeness >= aim.closeness) {
                break;
            }
            let Ok(program) = self.draw(&aim.stratum, seeds ^ step) else { continue };
            let closeness = (self.closeness)(&program);
            if best.as_ref().ok().is_none_or(|(best, _)| *best < closeness) {
                best = Ok((closeness, program));
            }
        }
        best.map(|(_, program)| program)
    }
}
