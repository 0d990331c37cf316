//! When two hazards are disguises of one bug.

use std::collections::BTreeSet;

use super::{
    outline::Outline,
    pattern::Cure,
    record::{Hazard, HazardKind},
    terms::{DEVICE_SETUP, SCENERY, Weight},
};
use crate::{
    grammar::Catalog,
    ir::Meaning,
    run::{Outcome, Signature},
};

/// Whether two signatures say the same. gfortran's library announces a signal that kills a C program in silence.
fn is_same_symptom(a: &Signature, b: &Signature) -> bool {
    fn signal(Signature { text, .. }: &Signature) -> Option<&str> {
        let rest =
            text.strip_prefix("killed by ").or_else(|| text.strip_prefix("Program received signal "))?;
        rest.split(':').next()
    }
    a == b || (a.outcome == b.outcome && signal(a).is_some_and(|own| signal(b) == Some(own)))
}

fn is_construct(term: &str, catalog: &Catalog) -> bool {
    catalog.feature(term).is_some_and(|feature| matches!(feature.meaning, Meaning::Construct(_)))
}

impl Hazard {
    /// Whether it and another of its family are one bug. Both witnesses are minimal, so each needs all that it has.
    pub fn is_same_bug(&self, other: &Self, catalog: &Catalog) -> bool {
        let is_apart = |kind| (self.kind == kind) != (other.kind == kind);
        if is_apart(HazardKind::Missing) || is_apart(HazardKind::Batch) {
            return false;
        }
        let (ours, theirs) = (self.causes(catalog), other.causes(catalog));
        let has_same_causes = !ours.is_empty() && ours == theirs;
        let signature = self.signature();
        if !is_same_symptom(&signature, &other.signature()) {
            // One fault in the code may show as any symptom, and one gap may trip several checks.
            let sort =
                |hazard: &Self| (hazard.outcome.executed(), hazard.outcome.is_refusal(), hazard.dialect());
            return sort(self) == sort(other)
                && has_same_causes
                && (self.takes_in(other, catalog) || other.takes_in(self, catalog));
        }
        if self.dialect().model() != other.dialect().model() {
            return has_same_causes || (signature.is_specific() && !ours.is_disjoint(&theirs));
        }
        // Taking a construct away cures every wrong answer in it, whatever the cause.
        let tells = |term: &str| {
            let is_scenery = is_construct(term, catalog) || SCENERY.contains(&term);
            Weight::of(term, catalog) <= Weight::Telling
                && !(self.outcome == Outcome::WrongAnswer && is_scenery && !has_same_causes)
        };
        let is_alike = |a: &Cure, b: &Cure| {
            let is_shared = |term: &str| tells(term) && b.breaks.iter().any(|fact| fact.term == term);
            // `set` goes with its last clause, and `init` by itself: two edits for one change.
            let drops_setup = |cure: &Cure| cure.breaks.iter().any(|fact| fact.term == DEVICE_SETUP);
            (a.edit == b.edit && a.breaks.iter().any(|fact| is_shared(&fact.term)))
                || (drops_setup(a) && drops_setup(b))
        };
        let shares_a_cure = self.cures.iter().any(|a| other.cures.iter().any(|b| is_alike(a, b)));
        // This checks both witnesses, so it is asked last.
        let contains = || {
            [(self, other), (other, self)]
                .iter()
                .any(|(a, b)| a.takes_in(b, catalog) || a.stretches_to(b, catalog))
        };
        self.pattern == other.pattern
            || if signature.is_specific() { shares_a_cure || contains() } else { shares_a_cure && contains() }
    }

    fn outline(&self, catalog: &Catalog) -> Option<Outline> {
        self.witness(catalog).map(|witness| Outline::of(&witness, catalog))
    }

    fn takes_in(&self, other: &Self, catalog: &Catalog) -> bool {
        self.is_avoidable(catalog)
            && other.outline(catalog).is_some_and(|outline| self.pattern.matches(&outline))
    }

    /// Whether it can be widened to take in `other`, and still no control.
    fn stretches_to(&self, other: &Self, catalog: &Catalog) -> bool {
        other
            .outline(catalog)
            .and_then(|outline| self.stretched(&outline, catalog))
            .is_some_and(|(change, _)| change > 0)
    }

    /// The telling things that its cures take away, by names that both models share: the class, where there is one.
    fn causes(&self, catalog: &Catalog) -> BTreeSet<String> {
        let name = |term: &str| {
            let feature = catalog.feature(term);
            let class = feature.and_then(|feature| super::classes(feature).into_iter().next());
            let term = class.filter(|_| !is_construct(term, catalog)).unwrap_or(term.to_owned());
            term.split_once('.').map_or(&*term, |(_, name)| name).to_owned()
        };
        let own = self.pattern.terms();
        let broken = self.cures.iter().flat_map(|cure| &cure.breaks).map(|fact| &*fact.term);
        let telling = broken.filter(|term| {
            own.contains(term) && !SCENERY.contains(term) && Weight::of(term, catalog) <= Weight::Telling
        });
        telling.map(name).collect()
    }
}
