//! A pattern made safe for programs that people wrote. In a campaign a pattern that is too wide costs a
//! little coverage; here it would cost a false warning.

use std::collections::{BTreeSet, HashSet};

use super::{
    fact::{Fact, Relation},
    outline::{Outline, Spot},
    pattern::Pattern,
    record::Hazard,
    terms::{self, Weight},
};
use crate::{
    grammar::{Catalog, Fallback, Feature},
    ir::{NodeId, VarId},
};

/// A hazard's pattern, with whatever else tells its witness from programs that are known to pass.
#[derive(Clone, Debug)]
pub(crate) struct Resemblance {
    pattern: Pattern,
    /// A place with one of these has the workaround already.
    unless: BTreeSet<Fact>,
}

/// A place that has a pattern.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    /// The place's own statement, if it has one, and then those that have the pattern's facts.
    pub nodes: Vec<NodeId>,
    pub var: Option<VarId>,
}

impl Resemblance {
    /// `None` if `witness` lacks the hazard's pattern, or no fact with a `usable` term tells it from one of `passing`.
    /// What tells it must also hold for the `reproducer` of its finding, if that has the pattern.
    pub(crate) fn learn(
        hazard: &Hazard,
        (witness, reproducer): (&Outline, Option<&Outline>),
        passing: &[&Outline],
        usable: &dyn Fn(&str) -> bool,
        catalog: &Catalog,
    ) -> Option<Self> {
        let facts_at = |outline: &Outline, place| -> BTreeSet<Fact> {
            outline.facts(place).into_iter().filter(|fact| usable(&fact.term)).collect()
        };
        let rank = |fact: &Fact| (fact.relation == Relation::Anywhere, fact.weight(catalog));
        let narrowed = |own: BTreeSet<Fact>| {
            // What the witness nests inside a directive is not known to fail when combined with it.
            let nested = hazard.pattern.0.iter().filter(|fact| fact.relation == Relation::Inside);
            let combined = nested.map(|fact| Fact { relation: Relation::Here, term: fact.term.clone() });
            let unless = combined.filter(|fact| !own.contains(fact)).collect();
            let mut learnt = Self { pattern: cautious(hazard, witness, &own, catalog), unless };
            let reproducer = reproducer.filter(|reproducer| !learnt.places(reproducer).is_empty());
            for other in passing {
                while let Some(place) = learnt.places(other).first() {
                    let theirs = facts_at(other, *place);
                    let needed = own.difference(&theirs).map(|fact| (rank(fact), false, fact));
                    let curing = theirs.difference(&own).map(|fact| (rank(fact), true, fact));
                    // That a program lacks something commonplace, or has it far away, is chance.
                    let is_telling = |((is_far, weight), is_cure, _): &((bool, Weight), bool, _)| {
                        let is_vouched_for = reproducer.is_some() && *weight == Weight::Plain;
                        *weight <= Weight::Telling || (!*is_far && (!*is_cure || is_vouched_for))
                    };
                    let candidates: BTreeSet<_> = needed.chain(curing).filter(is_telling).collect();
                    let mut narrower =
                        candidates.into_iter().map(|(_, is_cure, fact)| learnt.with(fact, is_cure));
                    learnt = narrower
                        .find(|narrower| reproducer.is_none_or(|own| !narrower.places(own).is_empty()))?;
                }
            }
            Some(learnt)
        };
        hazard.pattern.terms().into_iter().all(usable).then_some(())?;
        // The place with most facts has the variable that the bug is about.
        let facts = hazard.pattern.places(witness).map(|place| facts_at(witness, place));
        narrowed(facts.max_by_key(|facts| (facts.iter().any(is_peculiar), facts.len()))?)
    }

    fn with(&self, fact: &Fact, is_cure: bool) -> Self {
        let mut narrower = self.clone();
        if is_cure { &mut narrower.unless } else { &mut narrower.pattern.0 }.insert(fact.clone());
        narrower
    }

    fn places(&self, outline: &Outline) -> Vec<Spot> {
        if !self.pattern.0.iter().all(|fact| outline.has(&fact.term)) {
            return Vec::new();
        }
        // A long file has too many places to search every occurrence of a term for each.
        let sieves: Vec<_> = self.pattern.0.iter().map(|fact| outline.sieve(fact)).collect();
        let mut places: Vec<_> =
            outline.places().filter(|place| sieves.iter().all(|may_hold| may_hold(*place))).collect();
        // A statement that has the pattern by itself comes first, and then its variables have nothing to do with it.
        let mut whole = None;
        places.retain(|place| {
            let has_it = whole.is_none_or(|whole| outline.node(*place) != Some(whole))
                && self.pattern.0.iter().all(|fact| outline.holds(*place, fact))
                && !self.unless.iter().any(|fact| outline.holds(*place, fact));
            whole = outline.node(*place).filter(|_| has_it && place.var.is_none()).or(whole);
            has_it
        });
        places
    }

    pub(crate) fn occurrences(&self, outline: &Outline) -> Vec<Occurrence> {
        let places = self.places(outline);
        // The lack of a feature holds everywhere, and shows where that is used.
        if self.pattern.0.iter().all(|fact| fact.relation == Relation::Anywhere) {
            let grounds =
                places.first().zip(self.pattern.0.first()).map(|(place, fact)| outline.grounds(*place, fact));
            let own =
                |spot: Spot| Occurrence { nodes: outline.node(spot).into_iter().collect(), var: spot.var };
            return grounds.into_iter().flatten().map(own).collect();
        }
        let occurrence = |place: Spot| {
            let near = self.pattern.0.iter().filter(|fact| fact.relation != Relation::Anywhere);
            let grounds =
                near.filter_map(|fact| outline.grounds(place, fact).find_map(|spot| outline.node(spot)));
            let mut seen = HashSet::new();
            let nodes = outline.node(place).into_iter().chain(grounds).filter(|node| seen.insert(*node));
            Occurrence { nodes: nodes.collect(), var: place.var }
        };
        places.into_iter().map(occurrence).collect()
    }
}

fn is_peculiar(fact: &Fact) -> bool {
    fact.relation == Relation::Data && terms::PECULIAR.contains(&&*fact.term)
}

/// A hazard's pattern with those of its witness's `facts` that generated programs give no reason to leave out.
fn cautious(hazard: &Hazard, witness: &Outline, facts: &BTreeSet<Fact>, catalog: &Catalog) -> Pattern {
    let mut pattern = hazard.pattern.clone();
    if let Some(lacked) = pattern.feature().and_then(|name| catalog.feature(name)) {
        // What a compiler refuses is the newest thing in a program, which may be only a spelling of the feature.
        let since = |feature: &Feature| feature.since(hazard.dialect());
        let is_newer = |term: &&str| {
            catalog
                .feature(term)
                .is_some_and(|other| since(other) > since(lacked) && other.fallback == Fallback::Respell)
        };
        let newer = witness.counts().map(|(term, _)| term).filter(is_newer);
        pattern.0.extend(newer.map(|term| Fact { relation: Relation::Anywhere, term: term.to_owned() }));
        return pattern;
    }
    // A long file has nearly everything somewhere, so a fact stays as near as the witness has it.
    for far in hazard.pattern.0.iter().filter(|fact| fact.relation == Relation::Anywhere) {
        pattern.0.extend(facts.iter().find(|fact| fact.term == far.term).cloned());
    }
    // What happens to data at run time depends on its kind, and people use kinds where the generator does not.
    let is_about_data = |fact: &Fact| {
        fact.relation == Relation::Data
            || Weight::of(&fact.term, catalog) == Weight::Role
            || catalog.feature(&fact.term).is_some_and(terms::is_dynamic)
    };
    let needs_kind = hazard.outcome.executed() && hazard.pattern.0.iter().any(is_about_data);
    let is_kind = |fact: &Fact| fact.relation == Relation::Data && terms::KINDS.contains(&&*fact.term);
    pattern.0.extend(facts.iter().filter(|fact| is_peculiar(fact) || (needs_kind && is_kind(fact))).cloned());
    pattern
}
