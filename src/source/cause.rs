//! What a control shows to have a part in a failure, and the title that follows from that.

use super::directive::{WrittenClause, WrittenDirective};
use super::syntax::Syntax;
use crate::ir::{ListKind, Meaning};

/// How many causes of each kind a title names.
const MOST: usize = 2;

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
    /// That a variable is allocatable. One in a `declare` directive gets its device copy as it is allocated, and so
    /// is mapped just as one of fixed shape is.
    Allocatable {
        is_declared: bool,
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
            Self::Allocatable { is_declared } => !is_declared,
            Self::Member => false,
        }
    }
}

impl Syntax {
    /// Whether an OpenACC `declare` directive keeps a device copy of the variable `name`.
    pub(super) fn is_declared_on_device(&self, name: &[u8]) -> bool {
        let declarations = self.directives.iter().filter(|directive| directive.name() == "declare");
        let clauses = declarations.flat_map(|directive| &directive.clauses);
        let resident = clauses.filter(|clause| ["create", "device_resident"].contains(&&*clause.name));
        resident.flat_map(|clause| &clause.items).any(|item| self.name_at(item) == name)
    }

    /// Such as `firstprivate on target (allocatable)`. It blames only `causes`, or else a clause that keeps threads
    /// apart, which no control may remove.
    pub(super) fn topic(&self, causes: &[Cause]) -> String {
        let directives = self.items.iter().filter_map(|item| Some((item, self.directive_of(item)?)));
        let directives = Vec::from_iter(directives.filter(|(_, directive)| !directive.closes));
        let untested = directives.iter().flat_map(|(item, directive)| {
            let protecting = directive.clauses.iter().filter(|clause| self.protects(item, clause));
            protecting.map(|clause| Cause::of_clause(directive, clause))
        });
        let is_clause = |cause: &Cause| matches!(cause, Cause::Clause { .. });
        let mut clauses = Vec::from_iter(causes.iter().cloned().filter(is_clause));
        if clauses.is_empty() {
            clauses.extend(untested);
        }
        clauses.sort_by_key(Cause::moves_data);
        let (mut names, mut constructs, mut data) = (Vec::new(), Vec::new(), Vec::new());
        for cause in clauses.iter().chain(causes.iter().filter(|cause| !is_clause(cause))) {
            match cause {
                Cause::Clause { name, construct, .. } => {
                    names.push(name.clone());
                    constructs.push(construct.clone());
                }
                Cause::Directive { name, .. } => constructs.push(name.clone()),
                Cause::Allocatable { .. } => data.push("allocatable".to_owned()),
                Cause::Member => data.push("member".to_owned()),
            }
        }
        if constructs.is_empty() {
            constructs.extend(directives.iter().map(|(_, directive)| directive.name()));
        }
        let [names, constructs, data] = [names, constructs, data].map(list);
        let topic = if names.is_empty() { constructs } else { format!("{names} on {constructs}") };
        if data.is_empty() || topic.is_empty() { topic + &data } else { format!("{topic} ({data})") }
    }
}

/// The first few different items, in their order.
fn list(items: Vec<String>) -> String {
    let firsts = items.iter().enumerate().filter(|(index, item)| !items[..*index].contains(item));
    Vec::from_iter(firsts.map(|(_, item)| item.as_str()).take(MOST)).join(", ")
}
