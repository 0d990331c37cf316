//! One named thing that a program can use.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    form,
    ir::{Dialect, Hint, Language, Leaf, Meaning, Precondition, Trait, Version},
};

/// A construct, clause, modifier, type, storage kind or other ingredient of programs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Feature {
    /// Its name in lower case, such as `omp.teams`.
    pub name: String,
    /// What it is in the tree.
    pub meaning: Meaning,
    /// The dialects that have it.
    pub dialects: Vec<Dialect>,
    /// How often it is chosen among its alternatives; 100 is normal and 0 is never.
    pub weight: u32,
    /// Whether every stratum has it and no seed switches it off.
    pub essential: bool,
    /// Whether it has its meaning on the CPU device.
    pub cpu_device: bool,
    /// Whether it lies outside the base language's standard, so that no compiler owes it.
    pub extension: bool,
    /// How a case does without it on a toolchain that lacks it.
    pub fallback: Fallback,
    /// The rule that programs rely on; empty where the base language says it all.
    pub rule: String,
    pub(super) since: BTreeMap<Dialect, Version>,
    pub(super) citations: BTreeMap<Dialect, String>,
    /// With every argument filled in.
    pub(super) spellings: Vec<Spelling>,
    pub(super) on: Vec<Leaf>,
    pub(super) requires: Vec<Precondition>,
    pub(super) excludes: Vec<String>,
    /// Only coverage reads it, so it is no part of the digest.
    #[serde(skip)]
    pub(super) never_with: Vec<String>,
    /// Only pages read it.
    #[serde(skip)]
    pub(super) words: BTreeMap<Dialect, String>,
}

impl Feature {
    /// The first version of the dialect's model that has it; `None` where the base language alone
    /// defines it. The oldest version that a grammar knows stands for all before it.
    pub fn since(&self, dialect: Dialect) -> Option<Version> {
        self.since.get(&dialect).copied()
    }

    /// Whether it exists in a version of a dialect's model.
    pub fn exists(&self, dialect: Dialect, version: Version) -> bool {
        self.dialects.contains(&dialect) && self.since(dialect).is_none_or(|since| since <= version)
    }

    /// Whether it is part of a directive, and no kind of data or statement, nor what shows only as the program runs.
    pub fn is_spelt_by_directives(&self) -> bool {
        if self.meaning == Meaning::Form {
            return form::recipe(&self.name).is_some_and(form::FormRecipe::is_directive);
        }
        let has_one_model = self.dialects.windows(2).all(|pair| pair[0].model() == pair[1].model());
        has_one_model && !matches!(self.meaning, Meaning::Trait(shown) if shown >= Trait::SeparateMemory)
    }

    /// Whether it is a clause, or a way to use one.
    pub fn is_clause(&self) -> bool {
        self.is_spelt_by_directives()
            && !matches!(
                self.meaning,
                Meaning::Construct(_) | Meaning::Form | Meaning::Trait(Trait::Combined)
            )
    }

    /// Whether an older compiler may accept it and mean something else, since it brings no new word.
    pub fn is_only_a_rule(&self) -> bool {
        use Trait::{
            ArrayReduction, AtomicSwap, MemberItem, NestedInSimd, NonRectangular, SectionReduction,
            StridedUpdate,
        };
        // A compiler may skip an attribute or a directive that it does not know, and a form may add one.
        self.meaning == Meaning::Form
            || !self.is_spelt_by_directives()
            || matches!(
                self.meaning,
                Meaning::Trait(
                    ArrayReduction
                        | AtomicSwap
                        | MemberItem
                        | NestedInSimd
                        | NonRectangular
                        | SectionReduction
                        | StridedUpdate
                )
            )
    }

    /// Where its rule stands, such as `OpenMP 5.2, section 10.2`.
    pub fn citation(&self, dialect: Dialect) -> Option<&str> {
        self.citations.get(&dialect).map(String::as_str)
    }

    /// What a programmer calls it, with code in backquotes: its `words`, or else its first spelling.
    pub fn in_words(&self, dialect: Dialect) -> Option<String> {
        self.words.get(&dialect).cloned().or_else(|| {
            let mut spellings = self.spellings(dialect.language(), dialect.model().latest());
            let first = spellings.next()?;
            // One argument of a hint must not stand for all.
            let name = first.split_once('(').filter(|_| spellings.next().is_some());
            Some(format!("`{}`", name.map_or(first, |(name, _)| name)))
        })
    }

    /// The ways to write it in a language and version.
    pub fn spellings(&self, language: Language, version: Version) -> impl Iterator<Item = &str> {
        let fits = move |spelling: &&Spelling| {
            spelling.language.is_none_or(|only| only == language)
                && spelling.since.is_none_or(|since| since <= version)
                && spelling.before.is_none_or(|before| version < before)
        };
        self.spellings.iter().filter(fits).map(|spelling| spelling.text.as_str())
    }

    /// Every spelling with every argument, if it is a hint.
    pub fn hints(&self, language: Language, version: Version) -> Vec<Hint> {
        let hint = |text: &str| Hint {
            feature: self.name.clone(),
            text: text.to_owned(),
            on: self.on.clone(),
            requires: self.requires.clone(),
            excludes: self.excludes.clone(),
        };
        self.spellings(language, version).filter(|_| self.meaning == Meaning::Hint).map(hint).collect()
    }

    /// Whether one program can have both.
    pub fn can_occur_with(&self, other: &Self) -> bool {
        !self.never_with.contains(&other.name) && !other.never_with.contains(&self.name)
    }
}

/// One way to write a feature, and where it holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spelling {
    pub text: String,
    pub language: Option<Language>,
    pub since: Option<Version>,
    pub before: Option<Version>,
}

/// The kind of edit that takes a feature out of a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fallback {
    /// Remove the clause, modifier, directive or statement.
    #[default]
    Remove,
    /// Give the variable a plainer type.
    SimplifyType,
    /// Give the variable a plainer shape, storage kind or scope.
    SimplifyStorage,
    /// Replace the expression by an operand or a value.
    SimplifyExpression,
    /// Put the body in place of the call or block.
    Inline,
    /// Say the same in an older or plainer way.
    Respell,
}
