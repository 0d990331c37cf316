//! What the grammars and strata make the generator do.

use offsmith::internal::{
    emit,
    generate::{self, CaseId, Coverage},
    grammar::Catalog,
    ir::Dialect,
    oracle::Checked,
};

use crate::{grammar::catalog_with, support::Site};

fn cases(catalog: &Catalog, stratum: &str, dialect: Dialect, count: u64) -> impl Iterator<Item = Checked> {
    (1..=count).map(move |seed| {
        generate::generate(catalog, &CaseId { stratum: stratum.into(), dialect, seed }).unwrap()
    })
}

/// How many of the first `core` programs contain `clause`.
fn programs_with(catalog: &Catalog, dialect: Dialect, clause: &str) -> usize {
    let has_it =
        |case: &Checked| emit::standalone(case).iter().any(|file| file.text.to_string().contains(clause));
    cases(catalog, "core", dialect, 40).filter(has_it).count()
}

#[test]
fn a_hint_in_a_grammar_file_alone_appears_unless_its_weight_is_zero() {
    let with_weight = |weight: u32| {
        let grammar = format!(
            "model = 'openmp'\n[feature.'omp.bare']\nmeans = 'hint'\non = ['teams', 'parallel']\nweight = {weight}\n\
             spelling = [{{ text = 'ompx_c({{n}})', language = 'c' }}, {{ text = 'ompx_f', language = 'fortran' }}]\n\
             arguments.n = [7]"
        );
        catalog_with(&[("grammars/mine.toml", &grammar)]).unwrap()
    };
    let (added, silenced) = (with_weight(100), with_weight(0));
    for (dialect, own, other) in [(Dialect::OmpC, "ompx_c(7)", "ompx_f"), (Dialect::OmpF, "ompx_f", "ompx_c")]
    {
        assert!(programs_with(&added, dialect, own) > 0);
        assert_eq!(programs_with(&added, dialect, other), 0);
        assert_eq!(programs_with(&silenced, dialect, own), 0);
    }
}

#[test]
fn a_built_in_clause_of_weight_zero_disappears() {
    let grammar = "[feature.'omp.dist_schedule']\nweight = 0\n[feature.'omp.dist_schedule-chunk']\nweight = 0\n\
                   [feature.'acc.tile']\nweight = 0";
    let silenced = catalog_with(&[("grammars/mine.toml", grammar)]).unwrap();
    for (dialect, clause) in [(Dialect::OmpF, "dist_schedule("), (Dialect::AccC, "tile(")] {
        assert!(programs_with(&Catalog::builtin(), dialect, clause) > 0, "{clause}");
        assert_eq!(programs_with(&silenced, dialect, clause), 0, "{clause}");
    }
}

#[test]
fn coverage_counts_the_cases_with_each_feature_and_pair() {
    let (catalog, dialect) = (Catalog::builtin(), Dialect::AccC);
    let lists: Vec<_> =
        cases(&catalog, "device", dialect, 12).map(|c| catalog.features(c.program(), c.traits())).collect();
    let having =
        |names: &[&String]| lists.iter().filter(|list| names.iter().all(|n| list.contains(n))).count() as u64;
    let coverage = Coverage::measure(&catalog, catalog.stratum("device").unwrap(), dialect, 1..=12).unwrap();
    assert_eq!(coverage.cases, 12);
    assert!(coverage.features().all(|(feature, count)| count == having(&[&feature.name])));
    assert!(coverage.pairs().all(|([a, b], count)| count == having(&[&a.name, &b.name])));
    let is_listed =
        |names: [&str; 2]| coverage.pairs().any(|(pair, _)| pair.map(|f| f.name.as_str()) == names);
    assert!(is_listed(["acc.acc_init", "acc.shutdown"]));
    assert!(!is_listed(["acc.acc_shutdown", "acc.shutdown"]), "a program shuts down once");
}

#[test]
fn the_command_names_what_is_missing() {
    let site = Site::new();
    let output = site
        .offsmith()
        .args(["features", "--coverage", "Core", "--seeds", "1..3", "--dialect", "acc-f"])
        .assert();
    let text = String::from_utf8(output.success().get_output().stdout.clone()).unwrap();
    assert!(text.starts_with("core:acc-f:1..3: 3 cases\n"), "{text}");
    for line in
        ["\n  pairs ", "\n  discarded ", "\n  rolled back ", "\n  missing, with all", "\n  missing with "]
    {
        assert!(text.contains(line), "{text}");
    }
    site.offsmith()
        .args(["features", "--coverage", "cor"])
        .assert()
        .code(2)
        .stderr("offsmith: unknown stratum `cor`; did you mean `core`?\n");
}
