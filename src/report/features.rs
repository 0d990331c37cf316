//! The table of features by dialect.

use std::collections::HashSet;

use super::columns::columns;
use crate::{
    base::markdown,
    grammar::{Catalog, Feature},
    ir::{Dialect, Model},
};

/// The features as lines of aligned text.
pub(crate) fn feature_table(catalog: &Catalog) -> String {
    let row =
        |name: &str, cells: [String; 4], strata: String| [&[name.to_owned()], &cells[..], &[strata]].concat();
    let header = row("feature", Dialect::ALL.map(|dialect| dialect.to_string()), "strata".to_owned());
    let line = |feature: &Feature| {
        row(
            &feature.name,
            Dialect::ALL.map(|dialect| availability(feature, dialect)),
            strata(catalog, feature),
        )
    };
    columns([header].into_iter().chain(catalog.all_features().iter().map(line)))
}

/// The page `docs/features.md`.
pub(crate) fn feature_page(catalog: &Catalog) -> String {
    let mut page = String::from(
        "# Features\n\n\
         `offsmith features --markdown` writes this page from the [grammars](strata.md).\n\
         [feature-gaps.md](feature-gaps.md) lists what offsmith does not generate.\n\n\
         A dialect's column has the first specification version with the feature (4.5 and 2.6 stand for\n\
         all before them), `yes` if the base language alone defines it, or `-`. What `core` has, the other\n\
         built-in strata have too, and `all` has everything.\n",
    );
    for model in [None, Some(Model::OpenMp), Some(Model::OpenAcc)] {
        let dialects = || Dialect::ALL.into_iter().filter(|d| model.is_none_or(|model| d.model() == model));
        let (title, section) = match model {
            Some(model) => (model.to_string(), format!("Section in {}", model.latest())),
            None => ("Fortran and C".to_owned(), "Section".to_owned()),
        };
        let header: Vec<_> = (["Feature", "Spelling"].map(str::to_owned).into_iter())
            .chain(dialects().map(|dialect| dialect.to_string()))
            .chain(["Strata".to_owned(), section, "Rule".to_owned()])
            .collect();
        let row = |feature: &Feature| {
            let citations = dialects().filter_map(|dialect| feature.citation(dialect)).map(|citation| {
                citation.split_once("section ").filter(|_| model.is_some()).map_or(citation, |(_, rest)| rest)
            });
            let prose = [strata(catalog, feature), distinct(citations).join("; "), rule(feature)];
            ([markdown::code(&feature.name), spelling(feature)].into_iter())
                .chain(dialects().map(|dialect| availability(feature, dialect)))
                .chain(prose.map(|cell| markdown::text(&cell)))
                .collect()
        };
        let features = catalog.all_features().iter().filter(|feature| only_model(feature) == model);
        page += &format!("\n## {title}\n\n{}\n", markdown::table(&header, features.map(row)));
    }
    page
}

fn only_model(feature: &Feature) -> Option<Model> {
    let model = feature.dialects.first()?.model();
    feature.dialects.iter().all(|dialect| dialect.model() == model).then_some(model)
}

fn availability(feature: &Feature, dialect: Dialect) -> String {
    match feature.since(dialect) {
        Some(since) => since.to_string(),
        None if feature.dialects.contains(&dialect) => "yes".to_owned(),
        None => "-".to_owned(),
    }
}

/// The strata that have it, without those that go without saying.
fn strata(catalog: &Catalog, feature: &Feature) -> String {
    let having = catalog.strata().iter().filter(|stratum| stratum.has(feature));
    let names: Vec<_> = having.map(|stratum| stratum.name.as_str()).collect();
    match names.as_slice() {
        ["core", ..] | ["all"] => names[0].to_owned(),
        _ => names.into_iter().filter(|name| *name != "all").collect::<Vec<_>>().join(", "),
    }
}

/// One example per language, as the latest version spells it.
fn spelling(feature: &Feature) -> String {
    let example = |dialect: &Dialect| feature.spellings(dialect.language(), dialect.model().latest()).next();
    let examples = distinct(feature.dialects.iter().filter_map(example));
    examples.into_iter().map(markdown::code).collect::<Vec<_>>().join(", ")
}

fn rule(feature: &Feature) -> String {
    let notes = [
        (!feature.rule.is_empty()).then_some(feature.rule.as_str()),
        feature.extension.then_some("A compiler extension."),
        (!feature.cpu_device).then_some("Not applicable on the CPU device."),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(*text)).collect()
}
