//! What a reproducer is about, for its id and its title.

use std::collections::{BTreeMap, BTreeSet};

use super::Cases;
use crate::{
    emit,
    grammar::{self, Catalog},
    hazard,
    ir::{Meaning, StmtKind, Trait},
    source::Topic,
};

/// How many clauses, constructs or kinds of data a title names.
const MOST: usize = 3;

/// Such as "firstprivate on target (allocatable)". It names only `causes`, and the constructs that bear them.
pub(super) fn topic(cases: &Cases, catalog: &Catalog, causes: &BTreeSet<String>) -> String {
    let (mut clauses, mut all_constructs, mut data) = (Vec::new(), Vec::new(), Vec::new());
    let word = |term: &str| term.rsplit('.').next().unwrap_or(term).to_owned();
    for program in cases.programs().map(|checked| checked.program()) {
        let constructs: BTreeMap<_, _> = (program.statements().into_iter())
            .filter_map(|stmt| match &stmt.kind {
                StmtKind::Atomic { .. } => Some((stmt.id, "atomic".to_owned())),
                _ => Some((stmt.id, emit::constructs(program, stmt.directive()?))),
            })
            .collect();
        for found in grammar::uses(program) {
            let Some(feature) = catalog.feature_of(program.dialect, &found) else { continue };
            let mut terms = [feature.name.clone()].into_iter().chain(hazard::classes(feature));
            let Some(cause) = terms.find(|term| causes.contains(term)) else { continue };
            // A clause is best named as the program has it.
            let cause = if feature.is_clause() { feature.name.clone() } else { cause };
            match feature.meaning {
                Meaning::Construct(_)
                | Meaning::Trait(Trait::MainProgram | Trait::Combined | Trait::HostParallel) => {}
                _ if feature.essential && !feature.is_clause() => {}
                _ if feature.is_spelt_by_directives() => {
                    clauses.push((word(&cause), found.node.and_then(|node| constructs.get(&node).cloned())));
                }
                _ => data.push(word(&cause)),
            }
        }
        all_constructs.extend(constructs.into_values());
    }
    let roles = [hazard::ARRAY, hazard::IMPLICIT].into_iter().filter(|role| causes.contains(*role));
    data.extend(roles.map(word));
    let (clauses, bearers): (Vec<_>, Vec<_>) = clauses.into_iter().unzip();
    let bearers: Vec<_> = bearers.into_iter().flatten().collect();
    let constructs = if bearers.is_empty() { all_constructs } else { bearers };
    let topic = Topic { clauses, constructs, data }.title(MOST);
    if cases.is_batch() { format!("a batch with {topic}") } else { topic }
}
