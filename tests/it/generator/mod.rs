//! What the generator makes, and what it throws away.

mod observability;
mod pages;
pub mod sanitizers;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use offsmith::internal::{
    emit,
    generate::{CaseId, GenerateError, Statistics, generate, generate_counted},
    grammar::Catalog,
    ir::{Dialect, Program, Version},
    oracle::{self, Checked},
};
use rayon::prelude::*;

use crate::support::Site;

fn case(stratum: &str, dialect: Dialect, seed: u64) -> CaseId {
    CaseId { stratum: stratum.into(), dialect, seed }
}

/// The first cases of a stratum in a dialect.
struct Population {
    cases: Vec<Checked>,
    statistics: Statistics,
}

/// Shared by the tests, since generating is most of their cost. `large` has a test of its own.
static POPULATIONS: LazyLock<BTreeMap<(String, Dialect), Population>> = LazyLock::new(|| {
    let catalog = Catalog::builtin();
    let populate = |(stratum, dialect): (String, Dialect)| {
        let mut statistics = Statistics::default();
        let seeds = if stratum == "core" { 150 } else { 30 };
        let cases = (1..=seeds)
            .map(|seed| generate_counted(&catalog, &case(&stratum, dialect, seed), &mut statistics).unwrap())
            .collect();
        ((stratum, dialect), Population { cases, statistics })
    };
    let strata =
        |dialect| catalog.strata().iter().filter(move |own| own.name != "large" && own.speaks(dialect));
    // Plain threads, because tests on rayon's may be waiting for this.
    std::thread::scope(|scope| {
        let of_dialect = |dialect| {
            strata(dialect).map(|stratum| populate((stratum.name.clone(), dialect))).collect::<Vec<_>>()
        };
        let threads = Dialect::ALL.map(|dialect| scope.spawn(move || of_dialect(dialect)));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
});

#[test]
fn few_finished_programs_are_discarded() {
    let mut by_stratum: BTreeMap<&str, Statistics> = BTreeMap::new();
    for ((stratum, _), population) in POPULATIONS.iter() {
        by_stratum.entry(stratum).or_default().merge(population.statistics.clone());
    }
    for (stratum, statistics) in by_stratum {
        let discarded: u64 = statistics.discards.values().sum();
        assert!(discarded * 20 < statistics.programs.max(1), "{stratum}: {:?}", statistics.discards);
    }
}

#[test]
fn core_has_all_its_features_and_no_others() {
    let catalog = Catalog::builtin();
    for dialect in Dialect::ALL {
        let menu = catalog.menu(catalog.stratum("core").unwrap(), dialect);
        let offered: BTreeSet<String> = menu.entries().map(|(feature, _)| feature.name.clone()).collect();
        let cases = &POPULATIONS[&("core".into(), dialect)].cases;
        let used = cases.iter().flat_map(|case| catalog.features(case.program(), case.traits())).collect();
        assert_eq!(offered, used, "{dialect}");
    }
}

#[test]
fn a_case_is_the_same_bytes_on_any_thread() {
    let catalog = Catalog::builtin();
    Dialect::ALL.into_par_iter().for_each(|dialect| {
        for (seed, known) in (1..=10).zip(&POPULATIONS[&("all".into(), dialect)].cases) {
            let again = generate(&catalog, &case("ALL", dialect, seed)).unwrap();
            assert_eq!(
                (emit::standalone(&again), again.expected()),
                (emit::standalone(known), known.expected())
            );
        }
    });
}

#[test]
fn a_stored_tree_gives_the_same_output() {
    for population in POPULATIONS.values() {
        let known = &population.cases[0];
        let stored: Program = serde_json::from_str(&serde_json::to_string(known.program()).unwrap()).unwrap();
        assert_eq!(&oracle::check(stored).unwrap(), known);
    }
}

#[test]
fn a_version_cap_keeps_later_features_out() {
    let site = Site::new();
    site.write(
        "strata/old.toml",
        "version = 1\ninclude = [\"all\"]\ncaps = { openmp = \"4.5\", openacc = \"2.6\" }\n",
    );
    let catalog = Catalog::load(&[site.path().to_owned()]).unwrap();
    for (dialect, cap) in
        [(Dialect::OmpF, (4, 5)), (Dialect::OmpC, (4, 5)), (Dialect::AccF, (2, 6)), (Dialect::AccC, (2, 6))]
    {
        for seed in 1..=20 {
            let old = generate(&catalog, &case("old", dialect, seed)).unwrap();
            let cap = Version::new(cap.0, cap.1);
            assert_eq!(old.program().version, cap);
            for name in catalog.features(old.program(), old.traits()) {
                assert!(
                    catalog.feature(&name).unwrap().since(dialect).is_none_or(|since| since <= cap),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn bad_names_are_explained() {
    let error = |text: &str| text.parse::<CaseId>().unwrap_err();
    assert!(error("core:1").contains("STRATUM:DIALECT:SEED"));
    assert!(error("core:omp-x:1").contains("omp-"));
    assert!(error("core:omp-f:-1").contains("`-1`"));
    assert_eq!("Core:OMP-F:7".parse(), Ok(case("core", Dialect::OmpF, 7)));
    let unknown = generate(&Catalog::builtin(), &case("cor", Dialect::OmpF, 1));
    assert!(matches!(unknown, Err(GenerateError::Stratum(text)) if text.contains("core")));
}
