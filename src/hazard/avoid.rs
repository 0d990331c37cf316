//! Steers a case around hazards, by one local edit at each place that has a pattern.

use std::{
    collections::{BTreeMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use super::{
    census::Census,
    fact::Fact,
    outline::{Outline, Spot},
    pattern::{Cure, Pattern},
    record::Hazard,
    terms::{Weight, is_dynamic},
};
use crate::{
    edit::{self, Edit},
    grammar::Catalog,
    ir::Program,
    oracle::{self, Checked},
};

/// How many edits one case may take. Cures that undo each other would go on for ever.
const MOST_EDITS: usize = 300;
/// How many statements that an edit made illegal may be removed after it.
const MOST_CASUALTIES: usize = 8;
/// How many edits that lose statements are compared, where no other will do.
const COSTLY_TRIES: usize = 4;
/// A program whose regions are no longer than this is as quick to check as its miniature.
const FEW_ITERATIONS: u64 = 100;
/// One whose regions are longer than this is never cured at full size.
const MANY_ITERATIONS: u64 = 20_000;

/// A case as it is after the cures.
#[derive(Clone, Debug)]
pub struct Avoidance {
    /// The program. It has a pattern still where no legal edit takes that away.
    pub program: Checked,
    /// Its outline.
    pub outline: Outline,
    /// The hazards that changed it, each with the features of which its cures took the last use.
    pub avoided: BTreeMap<String, Vec<String>>,
}

impl Avoidance {
    /// `checked`, whose outline is given, without `hazards`. The same arguments give the same program.
    pub fn new(checked: &Checked, outline: &Outline, hazards: &[&Hazard], catalog: &Catalog) -> Self {
        let unwanted: Vec<_> = hazards
            .iter()
            .map(|hazard| Unwanted { id: &hazard.id, pattern: &hazard.pattern, cures: &hazard.cures })
            .collect();
        Self::of(checked, outline, &unwanted, catalog)
    }

    /// Whether it differs from `original`, and has all of its statements other than directives.
    pub fn keeps_the_work_of(&self, original: &Checked) -> bool {
        let work = |checked: &Checked| {
            checked.program().statements().iter().filter(|stmt| stmt.directive().is_none()).count()
        };
        !self.avoided.is_empty()
            && work(&self.program) >= work(original)
            && self.program.device_regions() >= original.device_regions()
    }

    fn of(checked: &Checked, outline: &Outline, unwanted: &[Unwanted<'_>], catalog: &Catalog) -> Self {
        let start = Self { program: checked.clone(), outline: outline.clone(), avoided: BTreeMap::new() };
        if !unwanted.iter().any(|one| one.pattern.matches(outline)) {
            return start;
        }
        // The oracle executes every candidate, so edits are chosen on a copy with small sizes.
        let fresh =
            |program: Checked, avoided| Self { outline: Outline::of(&program, catalog), program, avoided };
        let first_legal = || edit::miniatures(checked.program()).find_map(|small| oracle::check(small).ok());
        let Some(small) = (checked.longest_region() > FEW_ITERATIONS).then(first_legal).flatten() else {
            return start.cure(unwanted, catalog);
        };
        let cured = fresh(small, BTreeMap::new()).cure(unwanted, catalog);
        let mut program = cured.program.program().clone();
        for (id, size) in &mut program.sizes {
            *size = checked.program().sizes.get(id).copied().unwrap_or(*size);
        }
        let whole =
            oracle::check(program).ok().map(|program| fresh(program, cured.avoided.clone())).unwrap_or(start);
        let is_left = unwanted.iter().any(|one| one.pattern.matches(&whole.outline));
        // Seconds for each further edit are more than its size is worth.
        if is_left && !cured.avoided.is_empty() && checked.longest_region() > MANY_ITERATIONS {
            cured
        } else {
            whole.cure(unwanted, catalog)
        }
    }

    fn cure(mut self, unwanted: &[Unwanted<'_>], catalog: &Catalog) -> Self {
        let mut surgeon = Surgeon { catalog, hasher: RandomState::new(), seen: HashSet::new() };
        let mut open: Vec<_> = unwanted.iter().collect();
        for _ in 0..MOST_EDITS {
            let found =
                |(at, one): (usize, &&Unwanted<'_>)| Some((at, one.pattern.places(&self.outline).next()?));
            let Some((at, place)) = open.iter().enumerate().find_map(found) else { break };
            let Some(program) = surgeon.operate(&self, open[at], place) else {
                open.remove(at);
                continue;
            };
            let outline = Outline::of(&program, catalog);
            let terms = self.outline.counts().map(|(term, _)| term);
            let lost =
                terms.filter(|term| !outline.has(term) && catalog.feature(term).is_some()).map(str::to_owned);
            self.avoided.entry(open[at].id.to_owned()).or_default().extend(lost);
            (self.program, self.outline) = (program, outline);
        }
        self
    }
}

/// `checked` without a feature, or `None` if it cannot do without.
pub fn without(checked: &Checked, catalog: &Catalog, feature: &str) -> Option<Checked> {
    let unwanted = Unwanted { id: feature, pattern: &Pattern::of_feature(feature), cures: &[] };
    let cured = Avoidance::of(checked, &Outline::of(checked, catalog), &[unwanted], catalog);
    (!cured.outline.has(feature)).then_some(cured.program)
}

struct Unwanted<'a> {
    id: &'a str,
    pattern: &'a Pattern,
    cures: &'a [Cure],
}

/// Finds the gentlest legal edit that takes a ground of a pattern away.
struct Surgeon<'a> {
    catalog: &'a Catalog,
    hasher: RandomState,
    /// The programs that the case has been, to which no cure may lead back.
    seen: HashSet<u64>,
}

impl Surgeon<'_> {
    /// Tries the cures that worked on the witness, then any edit that keeps the statements, and
    /// then those that lose some.
    fn operate(&mut self, case: &Avoidance, unwanted: &Unwanted<'_>, place: Spot) -> Option<Checked> {
        let Avoidance { program: checked, outline, .. } = case;
        self.seen.insert(self.hasher.hash_one(checked.program()));
        let mut facts: Vec<_> = unwanted.pattern.0.iter().collect();
        // The rarest term is the likeliest cause, and the least to lose.
        facts.sort_by_cached_key(|fact| {
            (Weight::of(&fact.term, self.catalog) > Weight::Telling, outline.count(&fact.term))
        });
        // Most facts have the same ground, and applying an edit is what takes the time.
        let mut grounds: Vec<(_, Vec<&Fact>)> = Vec::new();
        for fact in facts {
            let Some(ground) = outline.grounds(place, fact).next() else { continue };
            let key = (outline.node(ground), ground.var.or(place.var));
            match grounds.iter_mut().find(|(other, _)| *other == key) {
                Some((_, facts)) => facts.push(fact),
                None => grounds.push((key, vec![fact])),
            }
        }
        let mut tries: Vec<(Edit, Vec<&Fact>)> = Vec::new();
        for ((node, var), facts) in grounds {
            for edit in edit::at(checked.program(), node, var, self.catalog) {
                match tries.iter_mut().find(|(other, _)| *other == edit) {
                    Some((_, all)) => all.extend(&facts),
                    None => tries.push((edit, facts.clone())),
                }
            }
        }
        tries.sort_by_cached_key(|(edit, facts)| {
            let kind = edit.operation();
            let is_cure =
                |cure: &Cure| cure.edit == kind && facts.iter().any(|fact| cure.breaks.contains(fact));
            (kind.loses_statements(), !unwanted.cures.iter().any(is_cure), kind.harshness())
        });

        let mut costly = Vec::new();
        for (edit, facts) in tries {
            let loses_statements = edit.operation().loses_statements();
            if loses_statements
                && costly.len() >= COSTLY_TRIES
                && let Some(best) = self.least_costly(case, &mut costly)
            {
                return Some(best);
            }
            let Some((fact, edited)) = self.edited(case, &facts, &edit) else { continue };
            if !loses_statements && let Ok(result) = oracle::check(edited.clone()) {
                if self.has_less(case, fact, &result) {
                    return Some(result);
                }
            } else if loses_statements || costly.len() < COSTLY_TRIES / 2 {
                costly.push((fact, edited));
            }
        }
        self.least_costly(case, &mut costly)
    }

    /// The result of an edit and the one of `facts` that it may take away, unless its tree alone shows that it does not help.
    fn edited<'f>(&self, case: &Avoidance, facts: &[&'f Fact], edit: &Edit) -> Option<(&'f Fact, Program)> {
        let edited = edit.apply(case.program.program())?;
        let census = Census::new(&edited, case.program.trait_places(), self.catalog);
        let fewer = facts.iter().find(|fact| census.count(&fact.term) < case.outline.count(&fact.term));
        let fact = fewer
            .or_else(|| facts.iter().find(|fact| self.catalog.feature(&fact.term).is_some_and(is_dynamic)))?;
        (!self.seen.contains(&self.hasher.hash_one(&edited))).then_some((*fact, edited))
    }

    fn has_less(&self, case: &Avoidance, fact: &Fact, result: &Checked) -> bool {
        let has_directive = result.program().statements().iter().any(|stmt| stmt.directive().is_some());
        let is_static = !self.catalog.feature(&fact.term).is_some_and(is_dynamic);
        let host_regions = |checked: &Checked| checked.program().host_regions().len();
        has_directive
            && host_regions(result) <= host_regions(&case.program)
            && (is_static
                || Census::new(result.program(), result.trait_places(), self.catalog).count(&fact.term)
                    < case.outline.count(&fact.term))
    }

    /// The one that keeps most, once the statements that it made illegal are gone.
    fn least_costly(&self, case: &Avoidance, costly: &mut Vec<(&Fact, Program)>) -> Option<Checked> {
        let mended = costly
            .drain(..)
            .filter_map(|(fact, program)| mend(program).filter(|result| self.has_less(case, fact, result)));
        mended.max_by_key(|result| (result.device_regions() > 0, edit::size(result.program())))
    }
}

/// Checks `program`, removing each statement that the oracle blames.
fn mend(mut program: Program) -> Option<Checked> {
    for _ in 0..MOST_CASUALTIES {
        // What has lost its `target` tests no offloading.
        if let Some(stranded) = program.host_regions().first().map(|stmt| stmt.id) {
            program = Edit::removal(stranded).apply(&program)?;
            continue;
        }
        match oracle::check(program.clone()) {
            Ok(checked) => return Some(checked),
            Err(refusal) => program = Edit::removal(refusal.node?).apply(&program)?,
        }
    }
    None
}
