//! What the words of clauses and the names of routines mean, by the grammars' spellings.

use std::collections::HashMap;

use crate::{
    grammar::Catalog,
    ir::{Dialect, Hint, Meaning, Modifier, Trait},
};

#[derive(Debug)]
pub(in crate::check) struct Lexicon {
    pub dialect: Dialect,
    /// By name and by the first word of the argument, which is empty where that does not matter.
    clauses: HashMap<(String, String), Meaning>,
    modifiers: HashMap<String, Modifier>,
    routines: HashMap<String, Trait>,
    hints: Vec<Hint>,
}

/// A clause's name, and what its parentheses hold without blanks.
fn parts(spelling: &str) -> (&str, String) {
    let (name, argument) = spelling.split_once('(').unwrap_or((spelling, ""));
    (name.rsplit(' ').next().unwrap_or(name), argument.trim_end_matches(')').replace(' ', ""))
}

impl Lexicon {
    pub(in crate::check) fn new(catalog: &Catalog, dialect: Dialect) -> Self {
        let (clauses, modifiers, routines, hints) = Default::default();
        let mut lexicon = Self { dialect, clauses, modifiers, routines, hints };
        let (language, version) = (dialect.language(), dialect.model().latest());
        for feature in catalog.all_features().iter().filter(|feature| feature.dialects.contains(&dialect)) {
            lexicon.hints.extend(feature.hints(language, version));
            for spelling in feature.spellings(language, version) {
                lexicon.add(spelling, feature.meaning);
            }
        }
        lexicon
    }

    fn add(&mut self, spelling: &str, meaning: Meaning) {
        let (name, argument) = parts(spelling);
        let first = argument.split([',', ':', '(']).next().unwrap_or_default().to_owned();
        match meaning {
            Meaning::Modifier(modifier) => self.modifiers.extend([(first, modifier)]),
            Meaning::Trait(Trait::Collapse | Trait::Tile | Trait::Linear | Trait::DeviceType)
            | Meaning::List(_)
            | Meaning::Flag(_)
            | Meaning::Setting(_)
            | Meaning::Level(_)
            | Meaning::Defaultmap(_)
            | Meaning::Reduction(_) => self.clauses.extend([((name.to_owned(), first), meaning)]),
            Meaning::Trait(shown) if spelling.starts_with("omp_") || spelling.starts_with("acc_") => {
                self.routines.extend(spelling.split(", ").map(|routine| (routine.to_owned(), shown)));
            }
            _ => {}
        }
    }

    /// What a clause means, given the word that tells its kinds apart, such as `to` for `map`.
    pub(super) fn clause(&self, name: &str, kind: &str) -> Option<Meaning> {
        [kind, ""].iter().find_map(|kind| self.clauses.get(&(name.to_owned(), (*kind).to_owned()))).copied()
    }

    pub(super) fn modifier(&self, word: &str) -> Option<Modifier> {
        self.modifiers.get(word).copied()
    }

    pub(super) fn routine(&self, name: &str) -> Option<Trait> {
        self.routines.get(name).copied()
    }

    /// The hint that is spelt like this. Where it has a number, any expression will do.
    pub(super) fn hint(&self, name: &str, arguments: &[String]) -> Option<&Hint> {
        self.hints.iter().filter(|hint| hint.keyword() == name).find(|hint| {
            let argument = parts(&hint.text).1;
            let fits = |(own, given): (&str, &String)| own == given || own.parse::<u32>().is_ok();
            argument.split(',').count() == arguments.len() && argument.split(',').zip(arguments).all(fits)
        })
    }
}
