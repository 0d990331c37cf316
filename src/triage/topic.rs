//! What a reproducer is about, for its title.

use super::{tree::Cases, trigger::is_telling};
use crate::{
    emit,
    grammar::{self, Catalog},
    ir::Meaning,
};

/// How many clauses, constructs or kinds of data a title names.
const MOST: usize = 3;

/// Such as "firstprivate on target (allocatable)".
pub(super) fn topic(cases: &Cases, catalog: &Catalog) -> String {
    let (mut clauses, mut constructs, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for program in cases.programs().map(|checked| checked.program()) {
        let mut bearers = Vec::new();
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
                    clauses.push(name.to_owned());
                    bearers.extend(found.node);
                }
                _ => data.push(name.to_owned()),
            }
        }
        let mut directives: Vec<_> =
            program.statements().into_iter().filter_map(|stmt| Some((stmt.id, stmt.directive()?))).collect();
        if directives.iter().any(|(node, _)| bearers.contains(node)) {
            directives.retain(|(node, _)| bearers.contains(node));
        }
        constructs.extend(directives.into_iter().map(|(_, directive)| emit::constructs(program, directive)));
    }
    let (clauses, constructs, data) = (list(clauses), list(constructs), list(data));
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

/// The first few different items, in their order.
fn list(items: Vec<String>) -> String {
    let firsts = items.iter().enumerate().filter(|(index, item)| !items[..*index].contains(item));
    firsts.map(|(_, item)| item.as_str()).take(MOST).collect::<Vec<_>>().join(", ")
}
