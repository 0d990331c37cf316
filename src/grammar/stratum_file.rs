//! The format of `strata/*.toml`.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::{
    Feature, Stratum, StratumSizes,
    format::{FORMAT_VERSION, MAX_WEIGHT},
    grammar_file::FeatureDraft,
};
use crate::{
    base::{self, Document, InputError},
    ir::{Dialect, Language, Model, Version},
};

/// The longest chain of `include`.
const MAX_INCLUDE_DEPTH: usize = 16;
/// What a file may say. A stratum that is used has lower limits: see [`StratumSizes::excess`].
const MAX_ITERATIONS: i64 = 100_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StratumFile {
    version: Spanned<u32>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    include: Vec<Spanned<String>>,
    #[serde(default)]
    features: Vec<Spanned<String>>,
    #[serde(default)]
    focus: Vec<Spanned<String>>,
    #[serde(default)]
    always: Vec<Spanned<String>>,
    language: Option<Language>,
    steered: Option<bool>,
    #[serde(default)]
    weights: BTreeMap<Spanned<String>, u32>,
    #[serde(default)]
    caps: BTreeMap<Model, Spanned<Version>>,
    main_share: Option<Spanned<f64>>,
    form_share: Option<Spanned<f64>>,
    #[serde(default)]
    sizes: SizesTable,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SizesTable {
    host_statements: Option<Spanned<[u32; 2]>>,
    variables: Option<Spanned<[u32; 2]>>,
    kernel_statements: Option<Spanned<[u32; 2]>>,
    expression_depth: Option<Spanned<[u32; 2]>>,
    trip_counts: Option<Spanned<Vec<(i64, u32)>>>,
    max_iterations: Option<Spanned<i64>>,
    large_share: Option<Spanned<f64>>,
    large_iterations: Option<Spanned<i64>>,
}

/// The strata of `documents`, which are keyed by name.
pub(super) fn read(
    documents: &BTreeMap<String, Document>,
    drafts: &[FeatureDraft],
) -> Result<BTreeMap<String, Stratum>, InputError> {
    for draft in drafts {
        if let Some(name) = draft.strata.iter().find(|name| !documents.contains_key(*name)) {
            return Err(draft.error(base::unknown("stratum", name, documents.keys())));
        }
    }
    let mut reader = Reader { documents, drafts, open: Vec::new(), done: BTreeMap::new() };
    for name in documents.keys() {
        reader.resolve(name)?;
    }
    Ok(reader.done)
}

struct Reader<'a> {
    documents: &'a BTreeMap<String, Document>,
    drafts: &'a [FeatureDraft<'a>],
    /// The chain of strata that wait for those they include.
    open: Vec<String>,
    done: BTreeMap<String, Stratum>,
}

impl<'a> Reader<'a> {
    fn resolve(&mut self, name: &str) -> Result<(), InputError> {
        if self.done.contains_key(name) {
            return Ok(());
        }
        let document = &self.documents[name];
        let file: StratumFile = document.parse()?;
        document.check_version(&file.version, FORMAT_VERSION)?;
        self.open.push(name.to_owned());
        let mut stratum = self.inherit(document, &file.include)?;
        self.open.pop();
        stratum.name = name.to_owned();
        stratum.description.clone_from(&file.description);
        stratum.language = file.language.or(stratum.language);
        stratum.is_steered = file.steered.unwrap_or(stratum.is_steered);
        self.add_features(&mut stratum, document, &file)?;
        for (model, cap) in &file.caps {
            let (oldest, latest) = (self.oldest_version(*model), model.latest());
            let why = format!("{model} versions go from {oldest} to {latest}");
            stratum.caps.insert(*model, within(document, cap, oldest..=latest, &why)?);
        }
        if let Some(share) = &file.main_share {
            stratum.main_share = read_share(document, share)?;
        }
        if let Some(share) = &file.form_share {
            stratum.form_share = read_share(document, share)?;
        }
        file.sizes.apply(&mut stratum.sizes, document)?;
        self.done.insert(name.to_owned(), stratum);
        Ok(())
    }

    /// What a stratum takes from those that it includes. The first gives the sizes, and wins where
    /// weights differ; focus is never inherited.
    fn inherit(&mut self, document: &Document, include: &[Spanned<String>]) -> Result<Stratum, InputError> {
        let mut inherited = None;
        for written in include {
            let name = written.get_ref().to_ascii_lowercase();
            let error = |message: String| Err(document.error_at(written.span(), message));
            if !self.documents.contains_key(&name) {
                return error(base::unknown("stratum", written.get_ref(), self.documents.keys()));
            } else if self.open.contains(&name) {
                return error(format!("strata include each other: {} -> {name}", self.open.join(" -> ")));
            } else if self.open.len() > MAX_INCLUDE_DEPTH {
                return error(format!("strata include each other more than {MAX_INCLUDE_DEPTH} deep"));
            }
            self.resolve(&name)?;
            let other = &self.done[&name];
            let stratum = inherited.get_or_insert_with(|| Stratum {
                focus: BTreeSet::new(),
                focus_entries: Vec::new(),
                ..other.clone()
            });
            for (feature, weight) in &other.weights {
                stratum.weights.entry(feature.clone()).or_insert(*weight);
            }
            for (model, cap) in &other.caps {
                stratum.caps.insert(*model, stratum.version(*model).min(*cap));
            }
        }
        Ok(inherited.unwrap_or_else(default_stratum))
    }

    fn add_features(
        &self,
        stratum: &mut Stratum,
        document: &Document,
        file: &StratumFile,
    ) -> Result<(), InputError> {
        let joins = |draft: &&FeatureDraft| draft.feature.essential || draft.strata.contains(&stratum.name);
        let mut members: Vec<_> = self.drafts.iter().filter(joins).map(|draft| &draft.feature).collect();
        for pattern in &file.features {
            members.extend(self.matching(document, pattern)?);
        }
        for pattern in &file.focus {
            let features = self.matching(document, pattern)?;
            let names = BTreeSet::from_iter(features.iter().map(|feature| feature.name.clone()));
            stratum.focus.extend(names.clone());
            stratum.focus_entries.push((pattern.get_ref().clone(), names));
            members.extend(features);
        }
        for pattern in &file.always {
            let features = self.matching(document, pattern)?;
            stratum.pinned.extend(features.iter().map(|feature| feature.name.clone()));
            members.extend(features);
        }
        for feature in members {
            stratum.weights.entry(feature.name.clone()).or_insert(feature.weight);
        }

        let mut weights: Vec<_> = file.weights.iter().collect();
        weights.sort_by_key(|(pattern, _)| pattern.span().start);
        for (pattern, &weight) in weights {
            let error = |message: String| Err(document.error_at(pattern.span(), message));
            if weight > MAX_WEIGHT {
                return error(format!("a weight is at most {MAX_WEIGHT}"));
            }
            let is_glob = pattern.get_ref().contains('*');
            for Feature { name, essential, .. } in self.matching(document, pattern)? {
                let indispensable = *essential && weight == 0;
                if is_glob && (indispensable || !stratum.weights.contains_key(name)) {
                    continue;
                } else if indispensable {
                    return error(format!("programs cannot do without `{name}`, so its weight cannot be 0"));
                }
                stratum.weights.insert(name.clone(), weight);
            }
        }
        Ok(())
    }

    /// The features that a name or a glob with `*` stands for; at least one.
    fn matching(
        &self,
        document: &Document,
        pattern: &Spanned<String>,
    ) -> Result<Vec<&'a Feature>, InputError> {
        let lower = pattern.get_ref().to_ascii_lowercase();
        let glob = lower.contains('*').then(|| {
            let pieces: Vec<_> = lower.split('*').map(regex::escape).collect();
            Regex::new(&format!("^{}$", pieces.join(".*"))).ok()
        });
        let matches = |feature: &&Feature| match &glob {
            Some(glob) => glob.as_ref().is_some_and(|glob| glob.is_match(&feature.name)),
            None => feature.name == lower,
        };
        let features = || self.drafts.iter().map(|draft| &draft.feature);
        let found: Vec<_> = features().filter(matches).collect();
        if found.is_empty() {
            let message = base::unknown("feature", pattern.get_ref(), features().map(|f| &f.name));
            return Err(document.error_at(pattern.span(), message));
        }
        Ok(found)
    }

    /// The first version that has every essential feature.
    fn oldest_version(&self, model: Model) -> Version {
        let essentials = self.drafts.iter().map(|draft| &draft.feature).filter(|feature| feature.essential);
        let dialects = Dialect::ALL.into_iter().filter(|dialect| dialect.model() == model);
        let versions = essentials.flat_map(|feature| dialects.clone().filter_map(|d| feature.since(d)));
        versions.max().unwrap_or(model.latest())
    }
}

impl SizesTable {
    fn apply(&self, sizes: &mut StratumSizes, document: &Document) -> Result<(), InputError> {
        for (written, size, least, most) in [
            (&self.host_statements, &mut sizes.host_statements, 1, 200),
            (&self.variables, &mut sizes.variables, 1, 64),
            (&self.kernel_statements, &mut sizes.kernel_statements, 1, 32),
            (&self.expression_depth, &mut sizes.expression_depth, 0, 8),
        ] {
            let Some(written) = written else { continue };
            let [low, high] = *written.get_ref();
            if low < least || high < low || most < high {
                let message = format!("expected [low, high] with {least} <= low <= high <= {most}");
                return Err(document.error_at(written.span(), message));
            }
            *size = low..=high;
        }
        for (written, size) in [
            (&self.max_iterations, &mut sizes.max_iterations),
            (&self.large_iterations, &mut sizes.large_iterations),
        ] {
            let Some(written) = written else { continue };
            let why = format!("a nest has between 1 and {MAX_ITERATIONS} iterations at most");
            *size = within(document, written, 1..=MAX_ITERATIONS, &why)?;
        }
        if let Some(share) = &self.large_share {
            sizes.large_share = read_share(document, share)?;
        }
        if let Some(written) = &self.trip_counts {
            let counts = written.get_ref();
            let fits =
                |&(count, weight): &(i64, u32)| (0..=MAX_ITERATIONS).contains(&count) && weight <= MAX_WEIGHT;
            let usable = |&(count, weight): &(i64, u32)| count > 0 && weight > 0;
            if counts.len() > 1000 || !counts.iter().all(fits) || !counts.iter().any(usable) {
                let message = format!(
                    "expected at most 1000 pairs [count, weight], with counts from 0 to {MAX_ITERATIONS}, \
                     weights up to {MAX_WEIGHT}, and both above 0 in one pair"
                );
                return Err(document.error_at(written.span(), message));
            }
            sizes.trip_counts.clone_from(counts);
        }
        Ok(())
    }
}

fn read_share(document: &Document, share: &Spanned<f64>) -> Result<f64, InputError> {
    within(document, share, 0.0..=1.0, "a share is between 0 and 1")
}

fn within<T: PartialOrd + Copy>(
    document: &Document,
    written: &Spanned<T>,
    range: RangeInclusive<T>,
    why: &str,
) -> Result<T, InputError> {
    let value = *written.get_ref();
    if range.contains(&value) { Ok(value) } else { Err(document.error_at(written.span(), why)) }
}

/// What a stratum that includes no other starts from: small programs.
fn default_stratum() -> Stratum {
    Stratum {
        name: String::new(),
        description: String::new(),
        main_share: 0.0,
        form_share: 1.0,
        sizes: StratumSizes {
            host_statements: 1..=3,
            variables: 2..=4,
            kernel_statements: 1..=2,
            expression_depth: 0..=2,
            trip_counts: vec![(5, 100), (33, 100)],
            max_iterations: 2000,
            large_share: 0.0,
            large_iterations: 10_000_000,
        },
        caps: BTreeMap::new(),
        weights: BTreeMap::new(),
        focus: BTreeSet::new(),
        focus_entries: Vec::new(),
        pinned: BTreeSet::new(),
        language: None,
        is_steered: false,
    }
}
