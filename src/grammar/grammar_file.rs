//! The format of `grammars/*.toml`.

use std::{collections::BTreeMap, fmt, marker::PhantomData, ops::Range};

use serde::{
    Deserialize, Deserializer,
    de::{self, IntoDeserializer, MapAccess, SeqAccess, value},
};
use toml::Spanned;

use super::{
    Fallback, Feature,
    feature::Spelling,
    format::{FORMAT_VERSION, MAX_WEIGHT, checked_name},
};
use crate::{
    base::{self, Document, InputError},
    form,
    ir::{Dialect, Language, Leaf, Meaning, Model, Precondition, Version},
};

/// The most spellings that a feature's arguments may expand to.
const MAX_SPELLINGS: usize = 1024;
/// A hint is never split over lines, and Fortran's have 132 columns.
const MAX_HINT_LENGTH: usize = 80;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GrammarFile {
    version: Spanned<u32>,
    model: Option<Model>,
    /// The first version of features that give none.
    since: Option<ByDialect<Version>>,
    #[serde(default)]
    feature: BTreeMap<Spanned<String>, FeatureTable>,
}

/// A feature as written. One that has an earlier feature's name changes only the keys that it gives.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FeatureTable {
    means: Option<Meaning>,
    dialects: Option<Vec<DialectGroup>>,
    weight: Option<u32>,
    essential: Option<bool>,
    cpu_device: Option<bool>,
    extension: Option<bool>,
    fallback: Option<Fallback>,
    rule: Option<String>,
    since: Option<ByDialect<Version>>,
    section: Option<ByDialect<String>>,
    spelling: Option<Spellings>,
    words: Option<ByDialect<String>>,
    arguments: Option<BTreeMap<String, Vec<toml::Value>>>,
    on: Option<Vec<Leaf>>,
    requires: Option<Vec<Precondition>>,
    excludes: Option<Vec<String>>,
    never_with: Option<Vec<String>>,
    strata: Option<Vec<String>>,
}

/// A feature while later files may still change it.
pub(super) struct FeatureDraft<'d> {
    pub feature: Feature,
    /// The strata that it joins by itself.
    pub strata: Vec<String>,
    templates: Vec<Spelling>,
    arguments: BTreeMap<String, Vec<toml::Value>>,
    /// The position of `document` among the files.
    rank: usize,
    document: &'d Document,
    span: Range<usize>,
}

impl FeatureDraft<'_> {
    /// An error at the entry that last changed it.
    pub(crate) fn error(&self, message: impl fmt::Display) -> InputError {
        self.document.error_at(self.span.clone(), format!("feature `{}`: {message}", self.feature.name))
    }

    /// The two, the one that was written first in front.
    pub(crate) fn ordered_with<'s>(&'s self, other: &'s Self) -> (&'s Self, &'s Self) {
        if (self.rank, self.span.start) < (other.rank, other.span.start) {
            (self, other)
        } else {
            (other, self)
        }
    }

    fn apply(&mut self, entry: FeatureTable, model: Option<Model>) {
        fn set<T>(place: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *place = value;
            }
        }
        let lower = |names: Vec<String>| names.iter().map(|name| name.to_ascii_lowercase()).collect();
        let feature = &mut self.feature;
        set(&mut feature.meaning, entry.means);
        if let Some(groups) = entry.dialects {
            // A language narrows the dialects that the feature has; a model or dialect sets them.
            let models: Vec<_> = feature.dialects.iter().map(|dialect| dialect.model()).collect();
            let listed = |dialect: &Dialect| {
                let narrowed =
                    |group: &&DialectGroup| !group.is_language() || models.contains(&dialect.model());
                groups.iter().filter(narrowed).any(|group| group.holds(*dialect))
            };
            feature.dialects = dialects_of(model).filter(listed).collect();
        }
        set(&mut feature.weight, entry.weight);
        set(&mut feature.essential, entry.essential);
        set(&mut feature.cpu_device, entry.cpu_device);
        set(&mut feature.extension, entry.extension);
        set(&mut feature.fallback, entry.fallback);
        set(&mut feature.rule, entry.rule.map(|rule| rule.split_whitespace().collect::<Vec<_>>().join(" ")));
        feature.since.extend(entry.since.into_iter().flat_map(|since| since.0));
        for (dialect, section) in entry.section.into_iter().flat_map(|section| section.0) {
            let model = dialect.model();
            feature.citations.insert(dialect, format!("{model} {}, section {section}", model.latest()));
        }
        feature.words.extend(entry.words.into_iter().flat_map(|words| words.0));
        set(&mut feature.on, entry.on);
        set(&mut feature.requires, entry.requires);
        set(&mut feature.excludes, entry.excludes.map(lower));
        set(&mut feature.never_with, entry.never_with.map(lower));
        set(&mut self.strata, entry.strata.map(lower));
        set(&mut self.templates, entry.spelling.map(|spellings| spellings.0));
        self.arguments.extend(entry.arguments.unwrap_or_default());
    }

    fn finish(&mut self) -> Result<(), String> {
        let feature = &mut self.feature;
        if feature.meaning == Meaning::Form {
            let names = || form::recipes().map(|recipe| recipe.name);
            let recipe =
                form::recipe(&feature.name).ok_or_else(|| base::unknown("form", &feature.name, names()))?;
            feature.dialects.retain(|dialect| recipe.dialects.contains(dialect));
        }
        feature.since.retain(|dialect, _| feature.dialects.contains(dialect));
        feature.citations.retain(|dialect, _| feature.dialects.contains(dialect));
        if feature.weight > MAX_WEIGHT {
            return Err(format!("a weight is at most {MAX_WEIGHT}"));
        }
        if feature.essential && feature.weight == 0 {
            return Err("programs cannot do without it, so its weight cannot be 0".to_owned());
        }
        if feature.meaning != Meaning::Hint {
            feature.spellings = self.templates.clone();
            return Ok(());
        }
        if feature.on.is_empty() || self.templates.is_empty() {
            return Err("a hint needs a `spelling`, and in `on` the constructs that take it".to_owned());
        }
        feature.spellings = expand(&self.templates, &self.arguments)?;
        Ok(())
    }
}

fn dialects_of(model: Option<Model>) -> impl Iterator<Item = Dialect> {
    Dialect::ALL.into_iter().filter(move |dialect| model.is_none_or(|model| dialect.model() == model))
}

/// The features of all `documents`, later ones changing earlier ones, sorted by name.
pub(super) fn read(documents: &[Document]) -> Result<Vec<FeatureDraft<'_>>, InputError> {
    let mut drafts = BTreeMap::<String, FeatureDraft>::new();
    for (rank, document) in documents.iter().enumerate() {
        let file: GrammarFile = document.parse()?;
        document.check_version(&file.version, FORMAT_VERSION)?;
        for (name, entry) in file.feature {
            let span = name.span();
            let error = |message| document.error_at(span.clone(), message);
            let name = checked_name("feature", name.get_ref()).map_err(error)?;
            let mut draft = match (drafts.remove(&name), entry.means) {
                (Some(earlier), _) => FeatureDraft { rank, document, span, ..earlier },
                (None, Some(meaning)) => FeatureDraft {
                    feature: plain_feature(&name, meaning, file.model, file.since.as_ref()),
                    strata: if meaning == Meaning::Hint { vec!["core".to_owned()] } else { Vec::new() },
                    templates: Vec::new(),
                    arguments: BTreeMap::new(),
                    rank,
                    document,
                    span,
                },
                (None, None) => {
                    let unknown = base::unknown("feature", &name, drafts.keys());
                    return Err(error(format!("{unknown} (a new feature needs `means`)")));
                }
            };
            draft.apply(entry, file.model);
            drafts.insert(name, draft);
        }
    }
    let mut drafts: Vec<_> = drafts.into_values().collect();
    for draft in &mut drafts {
        draft.finish().map_err(|message| draft.error(message))?;
    }
    let features = || drafts.iter().map(|draft| &draft.feature);
    let all: Vec<_> = features().map(|feature| &feature.name).collect();
    let hints: Vec<_> = features().filter(|f| f.meaning == Meaning::Hint).map(|f| &f.name).collect();
    for draft in &drafts {
        let Feature { excludes, never_with, .. } = &draft.feature;
        for (kind, names, known) in [("hint", excludes, &hints), ("feature", never_with, &all)] {
            if let Some(name) = names.iter().find(|name| !known.contains(name)) {
                return Err(draft.error(base::unknown(kind, name, known)));
            }
        }
    }
    Ok(drafts)
}

fn plain_feature(
    name: &str,
    meaning: Meaning,
    model: Option<Model>,
    since: Option<&ByDialect<Version>>,
) -> Feature {
    Feature {
        name: name.to_owned(),
        meaning,
        dialects: dialects_of(model).collect(),
        weight: 100,
        essential: false,
        cpu_device: true,
        extension: false,
        fallback: Fallback::default(),
        rule: String::new(),
        since: since.map(|since| since.0.clone()).unwrap_or_default(),
        citations: BTreeMap::new(),
        spellings: Vec::new(),
        on: Vec::new(),
        requires: Vec::new(),
        excludes: Vec::new(),
        never_with: Vec::new(),
        words: BTreeMap::new(),
    }
}

/// Replaces each `{name}` by every value of that argument.
fn expand(
    templates: &[Spelling],
    arguments: &BTreeMap<String, Vec<toml::Value>>,
) -> Result<Vec<Spelling>, String> {
    let mut spellings = Vec::new();
    for template in templates {
        let mut texts = vec![String::new()];
        let mut rest = template.text.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').ok_or("a `{` in its spelling is not closed")?;
            let (_, values) = arguments
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(name))
                .ok_or_else(|| base::unknown("argument", name, arguments.keys()))?;
            if values.is_empty() || spellings.len() + texts.len() * values.len() > MAX_SPELLINGS {
                return Err(format!("its arguments must give between 1 and {MAX_SPELLINGS} spellings"));
            }
            let values = values.iter().map(argument_text).collect::<Result<Vec<_>, _>>()?;
            let append =
                |text: &String| values.iter().map(|v| format!("{text}{before}{v}")).collect::<Vec<_>>();
            texts = texts.iter().flat_map(append).collect();
            texts.iter().try_for_each(|text| check_hint_text(text))?;
            rest = after;
        }
        for text in texts {
            let text = text + rest;
            check_hint_text(&text)?;
            spellings.push(Spelling { text, ..template.clone() });
        }
    }
    Ok(spellings)
}

fn argument_text(value: &toml::Value) -> Result<String, String> {
    match value {
        toml::Value::String(text) => Ok(text.clone()),
        toml::Value::Integer(number) => Ok(number.to_string()),
        other => Err(format!("an argument is a string or an integer, not {}", other.type_str())),
    }
}

/// The text goes into a directive as it is, so it must not end, continue or comment out the line.
fn check_hint_text(text: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_alphanumeric() || " _(),:*+-.".contains(c);
    if !text.trim().is_empty() && text.len() <= MAX_HINT_LENGTH && text.chars().all(plain) {
        return Ok(());
    }
    Err(format!("a hint is 1 to {MAX_HINT_LENGTH} letters, digits, spaces and characters of `_(),:*+-.`"))
}

/// Some dialects, widest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum DialectGroup {
    Fortran,
    C,
    Openmp,
    Openacc,
    OmpF,
    OmpC,
    AccF,
    AccC,
}

impl DialectGroup {
    fn is_language(self) -> bool {
        matches!(self, Self::Fortran | Self::C)
    }

    fn holds(self, dialect: Dialect) -> bool {
        match self {
            Self::Fortran => dialect.language() == Language::Fortran,
            Self::C => dialect.language() == Language::C,
            Self::Openmp => dialect.model() == Model::OpenMp,
            Self::Openacc => dialect.model() == Model::OpenAcc,
            Self::OmpF => dialect == Dialect::OmpF,
            Self::OmpC => dialect == Dialect::OmpC,
            Self::AccF => dialect == Dialect::AccF,
            Self::AccC => dialect == Dialect::AccC,
        }
    }
}

/// One string for all dialects, or a table by group in which the narrowest wins.
struct ByDialect<T>(BTreeMap<Dialect, T>);

// Visitors, because `#[serde(untagged)]` would hide the cause of every error.
impl<'de, T: Deserialize<'de> + Clone> Deserialize<'de> for ByDialect<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByDialectVisitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de> + Clone> de::Visitor<'de> for ByDialectVisitor<T> {
            type Value = ByDialect<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string, or a table of strings by language, model or dialect")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                let value = T::deserialize(IntoDeserializer::<E>::into_deserializer(text))?;
                Ok(ByDialect(Dialect::ALL.map(|dialect| (dialect, value.clone())).into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                let groups =
                    BTreeMap::<DialectGroup, T>::deserialize(value::MapAccessDeserializer::new(map))?;
                let narrowest = |dialect| {
                    let (_, value) = groups.iter().rfind(|(group, _)| group.holds(dialect))?;
                    Some((dialect, value.clone()))
                };
                Ok(ByDialect(Dialect::ALL.into_iter().filter_map(narrowest).collect()))
            }
        }
        deserializer.deserialize_any(ByDialectVisitor(PhantomData))
    }
}

/// A string, a table that limits one to a language or versions, or a list of those.
struct Spellings(Vec<Spelling>);

impl<'de> Deserialize<'de> for Spellings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct SpellingsVisitor;
        impl<'de> de::Visitor<'de> for SpellingsVisitor {
            type Value = Spellings;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string, a table with `text`, or a list of those")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Spellings, E> {
                Ok(Spellings(vec![Spelling { text: text.to_owned(), ..Spelling::default() }]))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Spellings, A::Error> {
                Ok(Spellings(vec![Spelling::deserialize(value::MapAccessDeserializer::new(map))?]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Spellings, A::Error> {
                let lists = Vec::<Spellings>::deserialize(value::SeqAccessDeserializer::new(list))?;
                Ok(Spellings(lists.into_iter().flat_map(|spellings| spellings.0).collect()))
            }
        }
        deserializer.deserialize_any(SpellingsVisitor)
    }
}
