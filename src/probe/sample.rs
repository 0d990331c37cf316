//! The minimal program of a feature: a generated case that has it, shrunk under the oracle alone.
//!
//! It depends on no toolchain and on nothing that a campaign has met, so every machine probes with
//! the same programs.

use std::{env, fs, sync::LazyLock};

use strum::IntoEnumIterator;

use super::memo::Memo;
use crate::{
    base::{digest, process::Cancelled},
    edit::{self, Pass, Size},
    generate::{CaseId, generate},
    grammar::{Catalog, Fallback, Feature},
    hazard,
    ir::{Dialect, Program},
    oracle::{self, Checked},
    run::Runner,
};

/// How many seeds of a stratum are searched for a feature.
const SEEDS: u64 = 300;
/// How many of those are searched even after a find, for a smaller case.
const FIRST_SEEDS: u64 = 12;
/// Fewer iterations than this make no case dearer to shrink than another.
const MANY_ITERATIONS: u64 = 2000;

/// What decides the probes' programs: the grammars, the strata, and this build of the generator.
pub(super) fn method(catalog: &Catalog) -> String {
    static BUILD: LazyLock<String> = LazyLock::new(|| {
        let file = env::current_exe().and_then(fs::metadata);
        format!("{:?}", file.map(|file| (file.len(), file.modified().ok())).ok())
    });
    let strata = catalog.strata().iter().map(|stratum| stratum.digest());
    digest([BUILD.clone(), catalog.digest()].into_iter().chain(strata))
}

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

/// Searches the stratum that uses the feature most densely. Shrinking runs the oracle hundreds of
/// times, so large cases are a last resort.
fn find(
    runner: &Runner,
    catalog: &Catalog,
    dialect: Dialect,
    feature: &Feature,
    nth: usize,
) -> Result<Option<Checked>, Cancelled> {
    type FeaturesOfCases = Memo<(String, CaseId), Option<(Vec<String>, (u64, bool, Size))>>;
    static FEATURES: LazyLock<FeaturesOfCases> = LazyLock::new(Memo::default);
    let Some(stratum) = catalog.densest_stratum(feature, dialect) else { return Ok(None) };
    let (method, mut found) = (method(catalog), Vec::new());
    for seed in 1..=SEEDS {
        runner.cancel().check()?;
        let id = CaseId { stratum: stratum.name.clone(), dialect, seed };
        let describe = |case: Checked| {
            let (program, work) = (case.program(), case.longest_region() / MANY_ITERATIONS);
            (features_of(catalog, &case), (work, program.runs_alone(), edit::size(program)))
        };
        let slot = FEATURES.slot(&(method.clone(), id.clone()));
        let mut known = slot.lock();
        let known = known.get_or_insert_with(|| generate(catalog, &id).ok().map(describe));
        if let Some((_, cost)) = known.as_ref().filter(|(features, _)| features.contains(&feature.name)) {
            // Later finds go last, so that the first sample is the same whichever is asked for.
            found.push((seed.max(FIRST_SEEDS), *cost, id));
        }
        if seed >= FIRST_SEEDS && found.len() > nth {
            break;
        }
    }
    found.sort();
    Ok(found.get(nth).and_then(|(.., id)| generate(catalog, id).ok()))
}

fn minimise(
    runner: &Runner,
    catalog: &Catalog,
    feature: &Feature,
    mut case: Checked,
) -> Result<Checked, Cancelled> {
    // A region and something printed stay, so that the probe can answer wrongly.
    let keeps = |case: &Checked| {
        case.device_regions() > 0
            && case.program().host_regions().is_empty()
            && !case.expected().is_empty()
            && features_of(catalog, case).contains(&feature.name)
    };
    let runs_alone = case.program().runs_alone();
    // The test costs no more than an edit, so nothing is gained by trying edits in groups.
    let mut size = edit::size(case.program());
    for pass in
        Pass::iter().chain(Pass::iter().filter(|pass| (Pass::Statements..=Pass::Clauses).contains(pass)))
    {
        for edit in edit::untried_reductions(case.program(), pass) {
            runner.cancel().check()?;
            let is_better =
                |program: &Program| edit::size(program) < size && (runs_alone || !program.runs_alone());
            let smaller = edit.apply(case.program()).filter(is_better);
            if let Some(smaller) = smaller.and_then(|program| oracle::check(program).ok()).filter(keeps) {
                (size, case) = (edit::size(smaller.program()), smaller);
            }
        }
    }
    // An older spelling is no smaller, but more compilers have it.
    for other in removable(catalog, &case) {
        let is_spelling = other.fallback == Fallback::Respell
            && other.since(case.program().dialect) > feature.since(case.program().dialect);
        if is_spelling && let Some(plainer) = hazard::without(&case, catalog, &other.name).filter(keeps) {
            case = plainer;
        }
    }
    Ok(case)
}
