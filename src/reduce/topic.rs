//! What a reproducer is about, for its title.

use std::collections::BTreeMap;

use super::Cases;
use crate::{
    emit,
    grammar::{self, Catalog, Feature},
    ir::{Meaning, Trait},
};

/// How many clauses, constructs or kinds of data a title names.
const MOST: usize = 3;

/// Whether a feature says something about a bug. The plainest ones are in a reproducer only because
/// a program needs some type, some operator and some construct.
fn is_telling(feature: &Feature) -> bool {
    let is_incidental = matches!(
        feature.meaning,
        Meaning::Unary(_) | Meaning::Binary(_) | Meaning::Trait(Trait::MainProgram | Trait::Combined)
    );
    !feature.essential && !is_incidental
}

/// Such as "firstprivate on target (allocatable)". `cures` are the kinds of the reproducer's
/// controls: where they name some of its clauses, the others are only scenery.
pub(super) fn topic(cases: &Cases, catalog: &Catalog, cures: &[&str]) -> String {
    let (mut clauses, mut all_constructs, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for program in cases.programs().map(|checked| checked.program()) {
        let constructs: BTreeMap<_, _> = (program.statements().into_iter())
            .filter_map(|stmt| Some((stmt.id, emit::constructs(program, stmt.directive()?))))
            .collect();
        for found in grammar::uses(program) {
            let Some(feature) =
                catalog.feature_of(program.dialect, &found).filter(|feature| is_telling(feature))
            else {
                continue;
            };
            let (group, name) = feature.name.split_once('.').unwrap_or(("", &feature.name));
            match (feature.meaning, group) {
                (Meaning::Construct(_), _) => {}
                (_, "omp" | "acc") => {
                    clauses
                        .push((name.to_owned(), found.node.and_then(|node| constructs.get(&node).cloned())));
                }
                _ => data.push(name.to_owned()),
            }
        }
        all_constructs.extend(constructs.into_values());
    }
    let is_cured = |(name, _): &(String, _)| cures.iter().any(|cure| names(cure, name));
    if clauses.iter().any(is_cured) {
        clauses.retain(is_cured);
    }
    let (clauses, bearers): (Vec<_>, Vec<_>) = clauses.into_iter().unzip();
    let bearers: Vec<_> = bearers.into_iter().flatten().collect();
    let constructs = list(if bearers.is_empty() { all_constructs } else { bearers });
    let (clauses, data) = (list(clauses), list(data));
    let mut topic = if clauses.is_empty() || constructs.is_empty() {
        clauses + &constructs
    } else {
        format!("{clauses} on {constructs}")
    };
    if !data.is_empty() {
        topic = if topic.is_empty() { data } else { format!("{topic} ({data})") };
    }
    if cases.is_batch() { format!("a batch with {topic}") } else { topic }
}

/// Whether a kind of control is about the feature. It calls `declare mapper` by the second word.
fn names(cure: &str, feature: &str) -> bool {
    let keywords = [feature.split('-').next(), feature.strip_prefix("declare-")];
    cure.split([' ', '(']).any(|word| keywords.contains(&Some(word)))
}

/// The first few different items, in their order.
fn list(items: Vec<String>) -> String {
    let firsts = items.iter().enumerate().filter(|(index, item)| !items[..*index].contains(item));
    firsts.map(|(_, item)| item.as_str()).take(MOST).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn a_control_names_a_feature_by_its_keyword() {
        assert!(names("remove reduction", "reduction-add"));
        assert!(names("remove mapper", "declare-mapper"));
        assert!(!names("add map(to)", "reduction-add"));
    }
}
