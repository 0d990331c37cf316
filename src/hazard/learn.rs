//! Works out a pattern from a reproducer and from what single changes do to it.

use std::collections::{BTreeSet, HashSet};

use super::{
    fact::{Fact, Relation},
    outline::{Outline, Spot},
    pattern::{Cure, Pattern},
    terms::Weight,
};
use crate::{
    edit::{self, Edit, EditKind},
    grammar::Catalog,
    oracle::{self, Checked},
    run::Outcome,
};

/// Each experiment costs a build.
const MOST_EXPERIMENTS: usize = 28;

/// A reproducer with one change.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The kind of change.
    pub edit: EditKind,
    /// The result.
    pub program: Checked,
}

impl Experiment {
    /// `witness` with `edit` made, if that is legal and leaves the device some work.
    pub fn new(witness: &Checked, edit: &Edit) -> Option<Self> {
        let program = oracle::check(edit.apply(witness.program())?).ok()?;
        (program.device_regions() > 0 || witness.device_regions() == 0)
            .then(|| Self { edit: edit.operation(), program })
    }
}

/// The changes of `witness` that are worth a try: each takes other terms away.
pub fn experiments(witness: &Checked, catalog: &Catalog) -> Vec<Experiment> {
    let before = Outline::of(witness, catalog);
    let sideways = edit::alternatives(witness, catalog)
        .into_iter()
        .flat_map(|choice| [choice.plainer, choice.others])
        .flatten()
        .map(|edit| (edit, true));
    let others = edit::controls(witness, catalog).into_iter().map(|edit| (edit, false));
    let mut seen = HashSet::new();
    let worthwhile = sideways.chain(others).filter_map(|(edit, is_sideways)| {
        let experiment = Experiment::new(witness, &edit)?;
        let after = Outline::of(&experiment.program, catalog);
        let (lost, gained) = (before.beyond(&after), is_sideways.then(|| after.beyond(&before)));
        (!lost.is_empty() && seen.insert((lost, gained))).then_some(experiment)
    });
    worthwhile.take(MOST_EXPERIMENTS).collect()
}

/// A pattern with the controls that it tells from its witness.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    pub(super) pattern: Pattern,
    pub(super) cures: Vec<Cure>,
}

impl Lesson {
    /// The pattern that matches `witness` and none of `passing`, at the place where it is simplest.
    ///
    /// It matches `failing` too unless that would take in a
    /// control. It always tries to match `original`, the case that was reduced to the witness: whatever
    /// that lacks came from the reduction. A control that only adds a clause or changes a number has no
    /// fact to be told by, and is left out.
    pub fn learn(
        witness: &Checked,
        outcome: Outcome,
        mut passing: Vec<Experiment>,
        failing: &[Experiment],
        original: Option<&Checked>,
        catalog: &Catalog,
    ) -> Self {
        // A change that keeps a wrong answer's expected output is a workaround; another may merely look away.
        let is_workaround = |tried: &Experiment| tried.program.expected() == witness.expected();
        if outcome == Outcome::WrongAnswer && passing.iter().any(is_workaround) {
            passing.retain(is_workaround);
        }
        let workload = edit::Workload::of(witness);
        let (live, idle): (Vec<_>, _) =
            passing.into_iter().partition(|tried| workload.is_kept_by(&tried.program));
        let passing = if live.is_empty() { idle } else { live };
        let passing = &passing;
        let atlases =
            |tried: &[Experiment]| tried.iter().map(|tried| Atlas::of(&tried.program, catalog)).collect();
        let evidence = Results { catalog, passing, controls: atlases(passing), failing: atlases(failing) };
        let (own, original) =
            (Atlas::of(witness, catalog), original.map(|original| Atlas::of(original, catalog)));
        let fits = own.places.iter().map(|(_, facts)| {
            let whole = evidence.fit(facts, None);
            // If nothing that cures it is in the original, the reduction has slipped to another bug.
            let shared = original.as_ref().map(|original| evidence.fit(facts, Some(original)));
            let rank = (std::cmp::Reverse(whole.cures.len()), evidence.cost(&whole.pattern, facts));
            let is_of_use =
                |shared: &Self| !shared.cures.is_empty() && !shared.pattern.is_commonplace(catalog);
            (rank, shared.filter(is_of_use).unwrap_or(whole))
        });
        fits.min_by_key(|(rank, _)| *rank).map(|(_, lesson)| lesson).unwrap_or_default()
    }

    /// That of a toolchain without a feature. Whatever takes the feature out of `witness` is a cure.
    pub fn of_missing(feature: &str, witness: &Checked, catalog: &Catalog) -> Self {
        let pattern = Pattern::of_feature(feature);
        let lacks_it = |tried: &Experiment| !Outline::of(&tried.program, catalog).has(feature);
        let cures = experiments(witness, catalog).into_iter().filter(lacks_it);
        let cures = cures.map(|tried| Cure { edit: tried.edit, breaks: pattern.0.clone() }).collect();
        Self { pattern, cures }
    }
}

/// The facts of each place of a program.
struct Atlas {
    outline: Outline,
    places: Vec<(Spot, BTreeSet<Fact>)>,
}

impl Atlas {
    fn of(checked: &Checked, catalog: &Catalog) -> Self {
        let outline = Outline::of(checked, catalog);
        Self { places: outline.places().map(|place| (place, outline.facts(place))).collect(), outline }
    }

    /// The facts of the place that is most like `facts`, among those that have all of `pattern`.
    fn likest(&self, facts: &BTreeSet<Fact>, pattern: &BTreeSet<Fact>) -> Option<&BTreeSet<Fact>> {
        let places = self.places.iter().map(|(_, theirs)| theirs).filter(|theirs| pattern.is_subset(theirs));
        places.max_by_key(|theirs| facts.intersection(theirs).count())
    }
}

/// What the experiments on one witness gave.
struct Results<'a> {
    catalog: &'a Catalog,
    passing: &'a [Experiment],
    controls: Vec<Atlas>,
    failing: Vec<Atlas>,
}

impl Results<'_> {
    fn weight(&self, fact: &Fact) -> Weight {
        fact.weight(self.catalog)
    }

    /// Lower for a place that has the pattern close by, and then for one with more that is telling.
    fn cost(&self, pattern: &Pattern, facts: &BTreeSet<Fact>) -> (usize, std::cmp::Reverse<usize>) {
        let distance = |fact: &Fact| match fact.relation {
            Relation::Here | Relation::Data => 0,
            Relation::Around | Relation::Inside | Relation::Outside => 1,
            Relation::Anywhere => 3,
        };
        let telling = facts.iter().filter(|fact| distance(fact) == 0 && self.weight(fact) == Weight::Telling);
        (pattern.0.iter().map(distance).sum(), std::cmp::Reverse(telling.count()))
    }

    /// The lesson at the place with `facts`.
    fn fit(&self, facts: &BTreeSet<Fact>, original: Option<&Atlas>) -> Lesson {
        let none = BTreeSet::new();
        let lost_in = |atlas: &Atlas| facts - atlas.likest(facts, &none).unwrap_or(&none);
        let lost: Vec<_> = self.controls.iter().map(lost_in).collect();
        let mut usable = original.map_or_else(|| facts.clone(), |original| facts - &lost_in(original));
        for other in &self.failing {
            // A change that fails although a like one passes may have met a second bug.
            let rest = &usable - &lost_in(other);
            if lost.iter().all(|lost| lost.is_disjoint(&usable) == lost.is_disjoint(&rest)) {
                usable = rest;
            }
        }

        let mut order: Vec<_> = (0..lost.len()).collect();
        order.sort_by_cached_key(|at| Pattern(&lost[*at] & &usable).terms().len());
        let best = |candidates: BTreeSet<Fact>| {
            let is_far = |fact: &Fact| fact.relation == Relation::Anywhere;
            candidates.into_iter().min_by_key(|fact| (self.weight(fact), is_far(fact), fact.relation))
        };
        // The reproducer is minimal, so its place needs all that is telling until a failure does without. A pattern that
        // is too narrow is widened for a few runs; one that is too wide costs coverage until it is noticed.
        let mut pattern: BTreeSet<_> = usable
            .iter()
            .filter(|fact| self.weight(fact) <= Weight::Telling && fact.relation != Relation::Anywhere)
            .cloned()
            .collect();
        for lost in order.iter().map(|at| &lost[*at]) {
            if pattern.is_disjoint(lost) {
                pattern.extend(best(lost & &usable));
            }
        }
        // A control may still have the pattern at another of its places.
        for control in &self.controls {
            let mut tighter = pattern.clone();
            while let Some(fact) = control.likest(facts, &tighter).and_then(|theirs| best(&usable - theirs)) {
                tighter.insert(fact);
            }
            if control.likest(facts, &tighter).is_none() {
                pattern = tighter;
            }
        }

        let pattern = Pattern::tightest(&pattern, self.catalog);
        let closure = pattern.closure(self.catalog);
        let mut cures = Vec::new();
        for ((tried, control), lost) in self.passing.iter().zip(&self.controls).zip(&lost) {
            let cure = Cure { edit: tried.edit, breaks: lost & &closure };
            if !pattern.matches(&control.outline) && !cure.breaks.is_empty() && !cures.contains(&cure) {
                cures.push(cure);
            }
        }
        Lesson { pattern, cures }
    }
}
