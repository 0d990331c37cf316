//! The names of directives and clauses, from the grammars.

use crate::grammar::Catalog;
use crate::ir::{Dialect, Language, Leaf, Meaning, Model, Trait};

/// What a directive applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Nothing,
    /// The loop after it.
    Loop,
    /// In C the next statement; in Fortran everything up to its `end`.
    Block,
    /// The next statement, or in Fortran two that an `end` follows.
    Statement,
    /// The declarations up to its `end`, if it has one.
    Declarations,
}

/// The name of a construct or stand-alone directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Construct {
    /// In lower case, such as `target data`.
    pub name: String,
    /// What it is, if the grammar has it as a construct.
    pub leaf: Option<Leaf>,
    pub body: Body,
}

impl Construct {
    /// Whether it can follow another construct in a combined directive.
    pub(crate) fn joins(&self) -> bool {
        self.body == Body::Loop
            || ["teams", "parallel", "sections", "workshare", "masked", "master"].contains(&&*self.name)
    }
}

/// Directives that offsmith does not generate as constructs, but whose extent it must know.
const OTHERS: &[(&str, Body)] = &[
    ("atomic", Body::Statement),
    ("dispatch", Body::Statement),
    ("declare target", Body::Declarations),
    ("declare variant", Body::Declarations),
    ("declare mapper", Body::Nothing),
    ("declare reduction", Body::Nothing),
    ("declare simd", Body::Nothing),
    ("taskloop", Body::Loop),
    ("tile", Body::Loop),
    ("unroll", Body::Loop),
    ("taskgroup", Body::Block),
    ("masked", Body::Block),
    ("master", Body::Block),
    ("ordered", Body::Block),
    ("scope", Body::Block),
    ("workshare", Body::Block),
];

/// Words of directives that are in no construct's or clause's name.
const OTHER_WORDS: &str = "end begin read write capture compare threadprivate copyprivate routine link host";

/// The names of both models in one language.
#[derive(Clone, Debug)]
pub(super) struct Vocabulary {
    constructs: Vec<(Model, Construct)>,
    clauses: Vec<(Model, String, Meaning)>,
    /// Every word of those names, longest first.
    words: Vec<String>,
}

impl Vocabulary {
    pub(crate) fn new(catalog: &Catalog, language: Language) -> Self {
        let (mut constructs, mut clauses) = (Vec::new(), Vec::new());
        for model in [Model::OpenMp, Model::OpenAcc] {
            let dialect = Dialect::new(model, language);
            for feature in catalog.all_features().iter().filter(|feature| feature.dialects.contains(&dialect))
            {
                for spelling in feature.spellings(language, model.latest()) {
                    let name = spelling.split('(').next().unwrap_or(spelling).to_owned();
                    match feature.meaning {
                        Meaning::Construct(leaf) => {
                            let body = match leaf {
                                _ if leaf.takes_loop() => Body::Loop,
                                _ if leaf.stands_alone() || leaf == Leaf::Section => Body::Nothing,
                                _ => Body::Block,
                            };
                            constructs.push((model, Construct { name, leaf: Some(leaf), body }));
                        }
                        Meaning::Trait(shown) if shown != Trait::Linear => {}
                        Meaning::Modifier(_) | Meaning::Form => {}
                        meaning => clauses.push((model, name, meaning)),
                    }
                }
            }
            let others = OTHERS.iter().map(|(name, body)| Construct {
                name: (*name).to_owned(),
                leaf: None,
                body: *body,
            });
            constructs.extend(others.map(|construct| (model, construct)));
        }
        let names = constructs
            .iter()
            .map(|(_, construct)| &construct.name)
            .chain(clauses.iter().map(|(_, name, _)| name));
        let words = names.flat_map(|name| name.split(' ')).chain(OTHER_WORDS.split(' '));
        let mut words: Vec<_> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        words.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        words.dedup();
        Self { constructs, clauses, words }
    }

    /// Where each word starts in `letters`, which have no blanks, if they are all known words.
    pub(crate) fn word_starts(&self, letters: &[u8]) -> Option<Vec<usize>> {
        // The end of the word that starts at each place, where known words fill all the rest.
        let mut ends = vec![None; letters.len()];
        for start in (0..letters.len()).rev() {
            let fitting = self.words.iter().filter(|word| letters[start..].starts_with(word.as_bytes()));
            ends[start] = fitting.map(|word| start + word.len()).find(|end| ends.get(*end) != Some(&None));
        }
        let starts = std::iter::successors(Some(0), |start| ends[*start].filter(|end| *end < letters.len()));
        ends.first()?.map(|_| starts.collect())
    }

    /// The longest name that starts `letters`, which have no blanks, and how many letters it takes.
    pub(crate) fn construct(&self, model: Model, letters: &[u8]) -> Option<(&Construct, usize)> {
        let matching =
            self.constructs.iter().filter(|(own, _)| *own == model).filter_map(|(_, construct)| {
                let name = construct.name.bytes().filter(|byte| *byte != b' ');
                let length = name.clone().count();
                name.eq(letters.get(..length)?.iter().copied()).then_some((construct, length))
            });
        matching.max_by_key(|(_, length)| *length)
    }

    /// What a clause of this name means; for `map` or `reduction`, one of its meanings.
    pub(crate) fn clause(&self, model: Model, name: &str) -> Option<Meaning> {
        self.clauses
            .iter()
            .find(|(own, known, _)| *own == model && known == name)
            .map(|(.., meaning)| *meaning)
    }
}
