//! The minimal program of a feature: a generated case that has it, shrunk under the oracle alone.
//!
//! It depends on no toolchain and on nothing that a campaign has met, so every machine probes with
//! the same programs.

use std::{collections::BTreeSet, env, fs, sync::LazyLock};

use strum::IntoEnumIterator;

use super::memo::Memo;
use crate::{
    base::{digest, process::Cancelled},
    edit::{self, Pass, Size},
    generate::{CaseId, generate},
    grammar::{Catalog, Fallback, Feature},
    hazard::{self, Outline, Phrase},
    ir::{Dialect, Program, Version},
    oracle::{self, Checked},
    run::Runner,
};

/// How many seeds of a stratum are searched for a feature.
const SEEDS: u64 = 300;
/// How many of those are searched even after a find, for a smaller case.
const FIRST_SEEDS: u64 = 12;
/// How many cases, of how many strata, are searched for several features together.
const PHRASE_CASES: usize = 1000;
const PHRASE_STRATA: usize = 2;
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
fn features_of(catalog: &Catalog, case: &Checked) -> Vec<String> {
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
    let has = |case: &Checked| features_of(catalog, case).contains(&feature.name);
    cached(runner, catalog, &format!("{dialect} {} {nth}", feature.name), || {
        let case = find(runner, catalog, dialect, feature, nth)?;
        case.map(|case| minimise(runner, catalog, feature.since(dialect), &has, case)).transpose()
    })
}

/// The same for features that are to meet at one place, as closely as any seed has them.
pub(super) fn phrase_sample(
    runner: &Runner,
    catalog: &Catalog,
    dialect: Dialect,
    phrase: &Phrase,
    nth: usize,
) -> Result<Option<Checked>, Cancelled> {
    cached(runner, catalog, &format!("{dialect} {:?} {nth}", phrase.parts()), || {
        let Some((case, is_strict)) = find_phrase(runner, catalog, dialect, phrase, nth)? else {
            return Ok(None);
        };
        let has = |case: &Checked| phrase.is_in(&Outline::of(case, catalog), is_strict);
        let earliest = |terms: &BTreeSet<String>| {
            terms.iter().filter_map(|term| catalog.feature(term)?.since(dialect)).min()
        };
        minimise(runner, catalog, phrase.parts().iter().filter_map(earliest).max(), &has, case).map(Some)
    })
}

fn cached(
    runner: &Runner,
    catalog: &Catalog,
    name: &str,
    make: impl FnOnce() -> Result<Option<Checked>, Cancelled>,
) -> Result<Option<Checked>, Cancelled> {
    // Toolchains ask for the same program at the same moment.
    static MAKING: Memo<String, ()> = Memo::new();
    let key = format!("sample-{}", digest([&*method(catalog), name]));
    let turn = MAKING.slot(key.clone());
    let _turn = turn.lock();
    if let Some(program) = runner.cache().get::<Option<Program>>(&key) {
        return Ok(program.and_then(|program| oracle::check(program).ok()));
    }
    let sample = make()?;
    runner.cache().put(&key, &sample.as_ref().map(Checked::program));
    Ok(sample)
}

/// The `nth` case that has a phrase, and whether it has it strictly. The strata that allow it take turns.
fn find_phrase(
    runner: &Runner,
    catalog: &Catalog,
    dialect: Dialect,
    phrase: &Phrase,
    nth: usize,
) -> Result<Option<(Checked, bool)>, Cancelled> {
    let mut strata: Vec<_> =
        catalog.strata().iter().map(|stratum| (stratum, catalog.menu(stratum, dialect))).collect();
    strata.retain(|(stratum, menu)| {
        let is_offered = |term: &String| catalog.feature(term).is_none() || menu.has(term);
        stratum.speaks(dialect) && phrase.parts().iter().all(|terms| terms.iter().any(is_offered))
    });
    // Those that may have large cases are a last resort.
    if strata.iter().any(|(stratum, _)| stratum.sizes.large_share == 0.0) {
        strata.retain(|(stratum, _)| stratum.sizes.large_share == 0.0);
    }
    strata.sort_by_key(|(_, menu)| menu.entries().len());
    strata.truncate(PHRASE_STRATA);
    let ids = (1..).flat_map(|seed| {
        strata.iter().map(move |(stratum, _)| CaseId { stratum: stratum.name.clone(), dialect, seed })
    });
    let (mut strict, mut loose) = (Vec::new(), Vec::new());
    for (id, tried) in ids.take(if strata.is_empty() { 0 } else { PHRASE_CASES }).zip(1..) {
        runner.cancel().check()?;
        let Ok(case) = generate(catalog, &id) else { continue };
        let outline = Outline::of(&case, catalog);
        if phrase.is_in(&outline, true) {
            strict.push(case);
        } else if loose.len() <= nth && phrase.is_in(&outline, false) {
            loose.push(case);
        }
        if strict.len() > nth || (strict.is_empty() && loose.len() > nth && tried >= SEEDS) {
            break;
        }
    }
    let is_strict = !strict.is_empty();
    Ok(if is_strict { strict } else { loose }.into_iter().nth(nth).map(|case| (case, is_strict)))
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
    static FEATURES: FeaturesOfCases = Memo::new();
    let Some(stratum) = catalog.densest_stratum(feature, dialect) else { return Ok(None) };
    let (method, mut found) = (method(catalog), Vec::new());
    for seed in 1..=SEEDS {
        runner.cancel().check()?;
        let id = CaseId { stratum: stratum.name.clone(), dialect, seed };
        let describe = |case: Checked| {
            let (program, work) = (case.program(), case.longest_region() / MANY_ITERATIONS);
            (features_of(catalog, &case), (work, program.runs_alone(), edit::size(program)))
        };
        let slot = FEATURES.slot((method.clone(), id.clone()));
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

/// `since` is the version that what it `has` belongs to.
fn minimise(
    runner: &Runner,
    catalog: &Catalog,
    since: Option<Version>,
    has: &dyn Fn(&Checked) -> bool,
    mut case: Checked,
) -> Result<Checked, Cancelled> {
    // A region and something printed stay, so that the probe can answer wrongly.
    let keeps = |case: &Checked| {
        case.device_regions() > 0
            && case.program().host_regions().is_empty()
            && !case.expected().is_empty()
            && has(case)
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
        let is_spelling = other.fallback == Fallback::Respell && other.since(case.program().dialect) > since;
        if is_spelling && let Some(plainer) = hazard::without(&case, catalog, &other.name).filter(keeps) {
            case = plainer;
        }
    }
    Ok(case)
}
