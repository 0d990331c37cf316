//! Clauses that cannot change a legal program's output.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Directive, Flag, Leaf};

/// A clause defined by the grammar alone. It carries its own restrictions, so that a stored
/// program can be checked and edited without the grammar that made it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hint {
    /// The feature's name; a directive has each at most once.
    pub feature: String,
    /// The clause as written, such as `schedule(static, 4)`.
    pub text: String,
    /// The directive needs one of these leaves.
    pub on: Vec<Leaf>,
    /// What else must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<Precondition>,
    /// The names of hints that cannot share its directive.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excludes: Vec<String>,
}

impl Hint {
    /// The clause's name, which its forms share.
    pub fn keyword(&self) -> &str {
        self.text.split_once('(').map_or(&self.text, |(keyword, _)| keyword)
    }

    /// Whether its preconditions hold on `directive`, whose loops are `rectangular` or not.
    pub(crate) fn fits(&self, directive: &Directive, rectangular: bool) -> bool {
        self.requires.iter().all(|precondition| match precondition {
            Precondition::Rectangular => rectangular,
            Precondition::Unordered => {
                !directive.has_flag(Flag::OrderConcurrent) && !directive.has_flag(Flag::Ordered)
            }
            Precondition::NoLoopLeaf => !directive.has(Leaf::Loop),
        })
    }
}

/// Hints that may share a directive.
#[derive(Default)]
pub struct CompatibleHints {
    features: HashSet<String>,
    keywords: HashSet<String>,
    excluded: HashSet<String>,
}

impl CompatibleHints {
    /// Adds `hint`, unless it is of the feature or clause of one that is here, or one excludes the other.
    pub fn admit(&mut self, hint: &Hint) -> bool {
        let conflicts = self.keywords.contains(hint.keyword())
            || self.excluded.contains(&hint.feature)
            || hint.excludes.iter().chain([&hint.feature]).any(|feature| self.features.contains(feature));
        if !conflicts {
            self.features.insert(hint.feature.clone());
            self.keywords.insert(hint.keyword().to_owned());
            self.excluded.extend(hint.excludes.iter().cloned());
        }
        !conflicts
    }
}

/// Something that must hold where a hint is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precondition {
    /// No bound of the directive's loops depends on another of its counters.
    Rectangular,
    /// The directive has no `order` clause.
    Unordered,
    /// The directive has no `loop` leaf.
    NoLoopLeaf,
}
