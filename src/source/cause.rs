//! What a control shows to have a part in a failure, and the title that follows from that.

use super::directive::{WrittenClause, WrittenDirective};
use super::syntax::Syntax;
use crate::ir::{ListKind, Meaning};

/// What a failure is about. Each list has the most telling first, and may repeat itself.
pub(crate) struct Topic {
    pub clauses: Vec<String>,
    pub constructs: Vec<String>,
    /// Kinds of data, such as `allocatable`.
    pub data: Vec<String>,
}

impl Topic {
    /// Such as `firstprivate on target (allocatable)`, with at most `most` different items of each list.
    pub(crate) fn title(&self, most: usize) -> String {
        let [clauses, constructs, data] = [&self.clauses, &self.constructs, &self.data].map(|items| {
            let firsts = items.iter().enumerate().filter(|(index, item)| !items[..*index].contains(item));
            Vec::from_iter(firsts.map(|(_, item)| item.as_str()).take(most)).join(", ")
        });
        let title = if clauses.is_empty() || constructs.is_empty() {
            clauses + &constructs
        } else {
            format!("{clauses} on {constructs}")
        };
        if data.is_empty() || title.is_empty() { title + &data } else { format!("{title} ({data})") }
    }
}

/// What a control takes away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Clause {
        name: String,
        construct: String,
        moves_data: bool,
    },
    /// A directive, or some of its constructs.
    Directive {
        name: String,
        moves_data: bool,
    },
    Allocatable,
    /// That only this clause of OpenACC's `declare` gives an allocatable its device copy.
    Declared {
        clause: String,
    },
    Member,
}

impl Cause {
    pub(super) fn of_clause(directive: &WrittenDirective, clause: &WrittenClause) -> Self {
        let moves_data = match clause.meaning {
            _ if directive.only_moves_data() => true,
            Some(Meaning::List(ListKind::Private | ListKind::Firstprivate | ListKind::Lastprivate)) => false,
            Some(Meaning::Reduction(_)) => false,
            // Without some of these, a region runs on the host or waits for its data.
            _ => {
                !clause.items.is_empty()
                    || ["default", "if", "self", "device", "nowait", "async"]
                        .iter()
                        .any(|start| clause.name.starts_with(start))
            }
        };
        Self::Clause { name: clause.name.clone(), construct: directive.name(), moves_data }
    }

    pub(super) fn of_directive(directive: &WrittenDirective) -> Self {
        Self::Directive { name: directive.name(), moves_data: directive.only_moves_data() }
    }

    /// Whether the change may alter what is mapped or copied, and so might cure a mapping error.
    pub(crate) fn moves_data(&self) -> bool {
        match *self {
            Self::Clause { moves_data, .. } | Self::Directive { moves_data, .. } => moves_data,
            Self::Allocatable => true,
            Self::Declared { .. } | Self::Member => false,
        }
    }
}

impl Syntax {
    /// It blames only `causes`, or else a clause that keeps threads apart, which no control may remove.
    pub(super) fn topic(&self, causes: &[Cause]) -> Topic {
        let directives = Vec::from_iter(self.directive_items().filter(|(_, directive)| !directive.closes));
        let untested = directives.iter().flat_map(|(item, directive)| {
            let protecting = directive.clauses.iter().filter(|clause| self.protects(item, clause));
            protecting.map(|clause| Cause::of_clause(directive, clause))
        });
        let is_clause = |cause: &Cause| matches!(cause, Cause::Clause { .. } | Cause::Declared { .. });
        let mut clauses = Vec::from_iter(causes.iter().filter(|cause| is_clause(cause)).cloned());
        if clauses.is_empty() {
            clauses.extend(untested);
        }
        // Many a failure goes with the data that it strikes.
        if !clauses.iter().all(Cause::moves_data) {
            clauses.retain(|cause| !cause.moves_data());
        }
        let (mut names, mut constructs, mut data) = (Vec::new(), Vec::new(), Vec::new());
        for cause in clauses.iter().chain(causes.iter().filter(|cause| !is_clause(cause))) {
            match cause {
                Cause::Clause { name, construct, .. } => {
                    names.push(name.clone());
                    constructs.push(construct.clone());
                }
                Cause::Directive { name, .. } => constructs.push(name.clone()),
                Cause::Declared { clause } => {
                    names.push(clause.clone());
                    constructs.push("declare".to_owned());
                    data.push("allocatable".to_owned());
                }
                Cause::Allocatable => data.push("allocatable".to_owned()),
                Cause::Member => data.push("member".to_owned()),
            }
        }
        if constructs.is_empty() {
            constructs.extend(directives.iter().map(|(_, directive)| directive.name()));
        }
        Topic { clauses: names, constructs, data }
    }
}
