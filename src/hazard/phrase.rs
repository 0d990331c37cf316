//! Features as people name them: `collapse lastprivate`, `map(always, to: a)`, `fortran pointer+reduction`.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    fact::{Fact, Relation},
    outline::Outline,
    record::Hazard,
    terms::{self, classes},
};
use crate::{
    base,
    grammar::{Catalog, Feature},
    ir::{Dialect, Language, Meaning, Model, Trait},
};

/// Words that say nothing.
const FILLERS: &[&str] = &[
    "a",
    "an",
    "and",
    "the",
    "with",
    "on",
    "of",
    "in",
    "inside",
    "pragma",
    "clause",
    "construct",
    "directive",
    "variable",
    "argument",
    "derived",
];
/// No name of a feature has more words.
const LONGEST_NAME: usize = 5;

/// Features that are to meet at one place, in one dialect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// For each thing that was named, the terms of which any will do.
    parts: Vec<BTreeSet<String>>,
}

/// The terms by each row of words that names them.
type Glossary = BTreeMap<Vec<String>, BTreeSet<String>>;

/// The words of a name or a spelling. An operator is a word only within parentheses.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut depth) = (vec![String::new()], 0);
    for letter in text.to_lowercase().chars() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        match letter {
            '(' | ')' | ':' => words.extend([letter.to_string(), String::new()]),
            _ if letter.is_alphanumeric() || (depth > 0 && "+*&|^".contains(letter)) => {
                words.last_mut().into_iter().for_each(|word| word.push(letter));
            }
            _ => words.push(String::new()),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn glossary(catalog: &Catalog, dialect: Dialect) -> Glossary {
    let mut glossary = Glossary::new();
    let mut add =
        |name: &[String], term: &str| _ = glossary.entry(name.to_vec()).or_default().insert(term.to_owned());

    for feature in catalog.all_features().iter().filter(|feature| feature.dialects.contains(&dialect)) {
        // With and without a prefix such as `omp.` or `storage.`.
        add(&words(&feature.name), &feature.name);
        add(&words(feature.name.split_once('.').map_or(&feature.name, |(_, rest)| rest)), &feature.name);
        for class in classes(feature).iter().filter(|_| !matches!(feature.meaning, Meaning::Construct(_))) {
            add(&words(class)[1..], &feature.name);
        }
        // These are spelt with the words of other features.
        let is_borrowed = matches!(
            feature.meaning,
            Meaning::Trait(
                Trait::Combined | Trait::HostParallel | Trait::LevelSize | Trait::DefaultmapCategory
            )
        );
        let spellings =
            feature.spellings(dialect.language(), dialect.model().latest()).filter(|_| !is_borrowed);
        for spelling in spellings
            .flat_map(|text| if text.contains('(') { vec![text] } else { text.split(", ").collect() })
        {
            // A clause is known by its name and its first argument, unless that only stands for a variable.
            let mut name: Vec<_> = words(spelling)
                .into_iter()
                .filter(|word| word != "(")
                .take_while(|word| word != ":" && word != ")")
                .collect();
            name.truncate(if spelling.contains('(') { 2 } else { name.len() });
            if name.iter().all(|word| word.len() > 1 || !word.starts_with(char::is_alphabetic))
                && !name.is_empty()
            {
                add(&name, &feature.name);
            }
        }
    }
    for role in [terms::ARRAY, terms::SCALAR, terms::DUMMY, terms::IMPLICIT] {
        glossary.insert(words(role)[1..].to_vec(), [role.to_owned()].into());
    }
    glossary
}

/// Whether a word that names a model or a language allows `dialect`.
fn allows(word: &str, dialect: Dialect) -> Option<bool> {
    match word {
        "omp" | "openmp" => Some(dialect.model() == Model::OpenMp),
        "acc" | "openacc" => Some(dialect.model() == Model::OpenAcc),
        "fortran" => Some(dialect.language() == Language::Fortran),
        "c" | "cpp" | "cxx" => Some(dialect.language() == Language::C),
        _ => None,
    }
}

impl Phrase {
    /// The phrase in each dialect that has all its words, or else a message that names the word at fault.
    pub fn read(text: &str, catalog: &Catalog) -> Result<Vec<(Dialect, Self)>, String> {
        let (words, glossaries) =
            (words(text), Dialect::ALL.map(|dialect| (dialect, glossary(catalog, dialect))));
        let readings = glossaries
            .iter()
            .map(|(dialect, glossary)| Ok((*dialect, Self::of(&words, glossary, *dialect)?)));
        let (read, stuck): (Vec<_>, Vec<Result<_, usize>>) = readings.partition(Result::is_ok);
        let read: Vec<_> =
            read.into_iter().flatten().filter(|(_, phrase)| !phrase.parts.is_empty()).collect();
        let Some(word) =
            stuck.into_iter().filter_map(Result::err).max().filter(|_| read.is_empty()).map(|at| &words[at])
        else {
            return if read.is_empty() { Err(format!("`{text}` names no feature")) } else { Ok(read) };
        };
        let names = || glossaries.iter().flat_map(|(_, glossary)| glossary.keys());
        if names().any(|name| name[0] == *word) {
            return Err(format!("no dialect has all of `{text}`: `{word}` does not go with the rest"));
        }
        // It is corrected in the way that it was written.
        Err(
            match text.split([' ', '+']).find(|name| name.contains('.') && name.to_lowercase().contains(word))
            {
                Some(name) => {
                    base::unknown("feature", name, catalog.all_features().iter().map(|feature| &feature.name))
                }
                None => {
                    let strata = catalog.strata().iter().map(|stratum| &stratum.name);
                    base::unknown("feature or stratum", word, names().map(|name| &name[0]).chain(strata))
                }
            },
        )
    }

    /// That of one feature.
    pub fn of_feature(feature: &Feature) -> Self {
        Self { parts: vec![[feature.name.clone()].into()] }
    }

    /// That of any one of some features.
    pub(crate) fn of_any(features: BTreeSet<String>) -> Self {
        Self { parts: vec![features] }
    }

    /// Fails with the position of the word that does not fit.
    fn of(words: &[String], glossary: &Glossary, dialect: Dialect) -> Result<Self, usize> {
        let starting = |name: &[String]| -> BTreeSet<String> {
            let longer = glossary.range(name.to_vec()..).take_while(|(known, _)| known.starts_with(name));
            longer.flat_map(|(_, terms)| terms.iter().cloned()).collect()
        };
        let (mut parts, mut at) = (Vec::new(), 0);
        while let Some(word) = words.get(at) {
            let rest = &words[at..words.len().min(at + LONGEST_NAME)];
            let exact = (1..=rest.len())
                .rev()
                .find_map(|length| Some((length, glossary.get(&rest[..length])?.clone())));
            let singular = [word.strip_suffix('s').unwrap_or(word).to_owned()];
            let (length, terms) = match (exact, allows(word, dialect)) {
                (_, Some(false)) => return Err(at),
                (Some(found), _) if found.0 > 1 || !FILLERS.contains(&&**word) => found,
                (_, allowed)
                    if allowed.is_some()
                        || FILLERS.contains(&&**word)
                        || FILLERS.contains(&&*singular[0]) =>
                {
                    (1, BTreeSet::new())
                }
                _ => {
                    let loose = [glossary.get(&singular[..]).cloned(), Some(starting(&rest[..1]))];
                    (1, loose.into_iter().flatten().find(|terms| !terms.is_empty()).ok_or(at)?)
                }
            };
            at += length;
            // What stands in a clause's parentheses before any colon may say which of its kinds is meant.
            let end = words[at..]
                .iter()
                .position(|word| word == ")")
                .filter(|_| words[at] == "(")
                .map_or(at, |end| at + end + 1);
            let arguments = words[at..end].iter().take_while(|word| *word != ":");
            let kinds: Vec<_> = arguments
                .filter_map(|argument| glossary.get(&[word.clone(), argument.clone()][..]).cloned())
                .collect();
            parts.extend(if kinds.is_empty() { vec![terms] } else { kinds });
            at = end;
        }
        parts.retain(|terms| !terms.is_empty());
        Ok(Self { parts })
    }

    /// For each thing that it names, the features and roles of which any will do.
    pub fn parts(&self) -> &[BTreeSet<String>] {
        &self.parts
    }

    /// Whether one place of a program has it all: on one statement and one variable, or unless `is_strict`
    /// also on statements that enclose each other.
    pub fn is_in(&self, outline: &Outline, is_strict: bool) -> bool {
        let has = |place, term: &String| {
            let holds = |relation| outline.holds(place, &Fact { relation, term: term.clone() });
            let declared = Fact { relation: Relation::Data, term: term.clone() };
            holds(Relation::Here)
                || outline.grounds(place, &declared).any(|spot| !is_strict || outline.node(spot).is_none())
                || (!is_strict && (holds(Relation::Around) || holds(Relation::Inside)))
        };
        self.parts.iter().all(|terms| terms.iter().any(|term| outline.has(term)))
            && outline
                .places()
                .any(|place| self.parts.iter().all(|terms| terms.iter().any(|term| has(place, term))))
    }

    /// Whether a hazard's pattern names all of it, apart from what nearly every program has.
    pub fn concerns(&self, hazard: &Hazard, catalog: &Catalog) -> bool {
        let own = hazard.pattern.terms();
        let is_named = |term: &String| {
            let classes = catalog
                .feature(term)
                .filter(|feature| !matches!(feature.meaning, Meaning::Construct(_)))
                .map(classes);
            own.contains(&**term)
                || classes
                    .into_iter()
                    .flatten()
                    .any(|class| own.contains(&*class) && !terms::COMMON_CLASSES.contains(&&*class))
        };
        let is_common = |term: &String| catalog.feature(term).is_none_or(|feature| feature.essential);
        let (named, others): (Vec<_>, Vec<_>) =
            self.parts.iter().partition(|terms| terms.iter().any(is_named));
        !named.is_empty() && others.iter().all(|terms| terms.iter().any(is_common))
    }
}
