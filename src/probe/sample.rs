//! The minimal program of a feature: a generated case that has it, shrunk under the oracle alone.
//!
//! It depends on no toolchain and on nothing that a campaign has met, so every machine probes with
//! the same programs.

use std::sync::LazyLock;

use super::{memo::Memo, method};
use crate::{
    edit,
    generate::{CaseId, generate},
    grammar::{Catalog, Feature, Stratum},
    input::digest,
    ir::{Dialect, Program},
    oracle::{self, Checked},
    process::Cancelled,
    run::Runner,
};

/// How many seeds of a stratum are searched for a feature.
const SEEDS: u64 = 600;

/// The names of a case's features.
pub(super) fn features_of(catalog: &Catalog, case: &Checked) -> Vec<String> {
    catalog.features(case.program(), case.traits())
}

/// Those that a case could do without.
pub(super) fn removable<'c>(catalog: &'c Catalog, case: &Checked) -> Vec<&'c Feature> {
    let features = features_of(catalog, case);
    features.iter().filter_map(|name| catalog.feature(name)).filter(|feature| !feature.essential).collect()
}

/// The feature's `nth` minimal program, each from another seed; `None` if no seed searched has it.
pub(super) fn sample(
    runner: &Runner,
    catalog: &Catalog,
    dialect: Dialect,
    feature: &Feature,
    nth: usize,
) -> Result<Option<Checked>, Cancelled> {
    // Toolchains ask for the same program at the same moment.
    static MAKING: LazyLock<Memo<String, ()>> = LazyLock::new(Memo::default);
    let key = format!("sample-{}", digest([method(catalog), format!("{dialect} {} {nth}", feature.name)]));
    let turn = MAKING.slot(&key);
    let _turn = turn.lock();
    if let Some(program) = runner.cache().get::<Option<Program>>(&key) {
        return Ok(program.and_then(|program| oracle::check(program).ok()));
    }
    let case = find(runner, catalog, dialect, feature, nth)?;
    let sample = case.map(|case| minimise(runner, catalog, feature, case)).transpose()?;
    runner.cache().put(&key, &sample.as_ref().map(Checked::program));
    Ok(sample)
}

/// Searches the stratum that uses the feature most densely.
fn find(
    runner: &Runner,
    catalog: &Catalog,
    dialect: Dialect,
    feature: &Feature,
    nth: usize,
) -> Result<Option<Checked>, Cancelled> {
    type FeaturesOfCases = Memo<(String, CaseId), Vec<String>>;
    static FEATURES: LazyLock<FeaturesOfCases> = LazyLock::new(Memo::default);
    let density = |stratum: &Stratum| {
        let menu = catalog.menu(stratum, dialect);
        menu.has(&feature.name).then(|| (!menu.is_focus(feature), menu.entries().len()))
    };
    let strata = catalog.strata().iter().filter_map(|stratum| Some((density(stratum)?, stratum)));
    let Some((_, stratum)) = strata.min_by_key(|&(density, _)| density) else { return Ok(None) };
    let (method, mut to_pass) = (method(catalog), nth);
    for seed in 1..=SEEDS {
        runner.cancel().check()?;
        let id = CaseId { stratum: stratum.name.clone(), dialect, seed };
        let slot = FEATURES.slot(&(method.clone(), id.clone()));
        let features = || generate(catalog, &id).map(|case| features_of(catalog, &case)).unwrap_or_default();
        if slot.lock().get_or_insert_with(features).contains(&feature.name) {
            if to_pass == 0 {
                return Ok(generate(catalog, &id).ok());
            }
            to_pass -= 1;
        }
    }
    Ok(None)
}

fn minimise(
    runner: &Runner,
    catalog: &Catalog,
    feature: &Feature,
    mut case: Checked,
) -> Result<Checked, Cancelled> {
    // A region and something printed stay, so that the probe can answer wrongly.
    let (regions, prints) = (case.device_regions() > 0, !case.expected().is_empty());
    let keeps = |case: &Checked| {
        (case.device_regions() > 0 || !regions)
            && (!case.expected().is_empty() || !prints)
            && features_of(catalog, case).contains(&feature.name)
    };
    // The test costs no more than an edit, so nothing is gained by trying edits in groups.
    let mut size = edit::size(case.program());
    let mut before = None;
    while before.replace(size) != Some(size) {
        for edit in edit::reductions(&case) {
            runner.cancel().check()?;
            let smaller = edit.apply(case.program()).filter(|program| edit::size(program) < size);
            if let Some(smaller) = smaller.and_then(|program| oracle::check(program).ok()).filter(keeps) {
                (size, case) = (edit::size(smaller.program()), smaller);
            }
        }
    }
    // Some features go only by a rewrite that is no smaller, such as an older spelling.
    for other in removable(catalog, &case).into_iter().filter(|other| other.name != feature.name) {
        let is_plainer = |plainer: &Checked| {
            keeps(plainer) && removable(catalog, plainer).len() < removable(catalog, &case).len()
        };
        if let Some(plainer) = edit::without(&case, catalog, &other.name).filter(is_plainer) {
            case = plainer;
        }
    }
    Ok(case)
}
