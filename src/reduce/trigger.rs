//! The pattern by which a bug is recognised in other programs.
//!
//! A program's facts are its dialect, its telling features, each clause with the construct that it
//! is on, each hint's keyword, and each pair of features that meet on one variable.
//! A trigger is a set of facts.

use std::collections::{BTreeMap, BTreeSet};

use super::Cases;
use crate::{
    finding::Facts,
    grammar::{self, Catalog, Feature},
    ir::{Clause, Meaning, Program, Stmt, Trait, VarId},
};

/// Joins two features of one variable in a fact.
const MEETS: &str = " & ";

/// Whether a feature says something about a bug. The plainest ones are in a reproducer only because
/// a program needs some type, some operator and some construct.
pub(super) fn is_telling(feature: &Feature) -> bool {
    let is_incidental = matches!(
        feature.meaning,
        Meaning::Unary(_) | Meaning::Binary(_) | Meaning::Trait(Trait::MainProgram | Trait::Combined)
    );
    !feature.essential && !is_incidental
}

pub(crate) fn facts(cases: &Cases, catalog: &Catalog) -> Facts {
    gather(cases, catalog, true)
}

/// A filler is a leaf such as `target` in a combined directive: a reproducer has it there because
/// that is shorter, not because the clauses need it.
fn gather(cases: &Cases, catalog: &Catalog, with_fillers: bool) -> Facts {
    let mut facts = Facts::new();
    for program in cases.programs().map(|checked| checked.program()) {
        facts.insert(program.dialect.to_string());
        let (mut constructs, mut others) = (Vec::new(), Vec::new());
        for found in grammar::uses(program) {
            let Some(feature) = catalog.feature_of(program.dialect, &found) else { continue };
            facts.extend(is_telling(feature).then(|| feature.name.clone()));
            match (feature.meaning, found.node) {
                (Meaning::Construct(_), Some(node)) => constructs.push((node, feature)),
                (_, Some(node)) if is_telling(feature) => others.push((node, &feature.name)),
                _ => {}
            }
        }
        for (node, clause) in others {
            let leaves: Vec<_> = constructs.iter().filter(|(other, _)| *other == node).collect();
            let counts = |leaf: &Feature| with_fillers || !leaf.essential || leaves.len() == 1;
            let leaves = leaves.iter().filter(|(_, leaf)| counts(leaf));
            facts.extend(leaves.map(|(_, leaf)| format!("{clause} on {}", leaf.name)));
        }
        facts.extend(meetings(program, catalog).into_values().flatten());
        let directives = program.statements().into_iter().filter_map(Stmt::directive);
        facts.extend(directives.flat_map(|directive| &directive.clauses).filter_map(|clause| match clause {
            Clause::Hint(hint) => Some(format!("{} clause", hint.keyword())),
            _ => None,
        }));
    }
    facts.extend(cases.is_batch().then(|| "batch".to_owned()));
    facts
}

/// For each variable, the facts about pairs of its features.
pub(crate) fn meetings(program: &Program, catalog: &Catalog) -> BTreeMap<VarId, Facts> {
    let mut features: BTreeMap<VarId, BTreeSet<&str>> = BTreeMap::new();
    for found in grammar::uses(program) {
        if let Some((var, feature)) = found.var.zip(catalog.feature_of(program.dialect, &found)) {
            features.entry(var).or_default().extend(is_telling(feature).then_some(feature.name.as_str()));
        }
    }
    let pairs = |names: BTreeSet<&str>| {
        let after = |(index, a)| names.iter().skip(index + 1).map(move |b| format!("{a}{MEETS}{b}"));
        names.iter().enumerate().flat_map(after).collect()
    };
    features.into_iter().map(|(var, names)| (var, pairs(names))).collect()
}

/// A reproducer's trigger: its facts, less those that only the reduction of `original` brought in.
pub(super) fn trigger(reproducer: &Cases, original: &Facts, catalog: &Catalog) -> Facts {
    let dialects = reproducer.programs().map(|checked| checked.program().dialect.to_string());
    gather(reproducer, catalog, false).intersection(original).cloned().chain(dialects).collect()
}

/// Whether a trigger says which variables it is about.
pub(crate) fn names_variables(trigger: &Facts) -> bool {
    trigger.iter().any(|fact| fact.contains(MEETS))
}
