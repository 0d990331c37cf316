//! The built-in grammars and strata, and the user's files on top of them.

use offsmith::internal::{
    grammar::Catalog,
    ir::{
        BinaryOp, Combiner, CompatibleHints, Dialect, Flag, Implicit, Language, Leaf, Level, ListKind,
        Meaning, Modifier, Scalar, Setting, Trait, UnaryOp, Version,
    },
};
use strum::IntoEnumIterator;

use crate::support::Site;

/// The built-in files with `files`, each a path and its text after the version line, on top.
pub fn catalog_with(files: &[(&str, &str)]) -> Result<Catalog, String> {
    let folder = Site::new();
    for (path, text) in files {
        folder.write(path, format!("\u{feff}version = 1\r\n{}", text.replace('\n', "\r\n")));
    }
    let prefix = format!("{}/", folder.path().display());
    Catalog::load(&[folder.path()]).map_err(|error| error.to_string().replace(&prefix, ""))
}

fn weight(catalog: &Catalog, stratum: &str, dialect: Dialect, name: &str) -> Option<u32> {
    let menu = catalog.menu(catalog.stratum(stratum).unwrap(), dialect);
    menu.entries().find(|(feature, _)| feature.name == name).map(|(_, weight)| weight)
}

#[test]
fn every_meaning_has_a_feature() {
    let catalog = Catalog::builtin();
    let shared = (Scalar::iter().map(Meaning::Type))
        .chain(UnaryOp::iter().map(Meaning::Unary))
        .chain(BinaryOp::iter().map(Meaning::Binary))
        .chain(Combiner::iter().map(Meaning::Reduction));
    for meaning in shared {
        for dialect in Dialect::ALL {
            let exists = match meaning {
                Meaning::Type(scalar) if scalar.is_c_only() => dialect.language() == Language::C,
                Meaning::Binary(BinaryOp::Modulo) | Meaning::Reduction(Combiner::Eqv | Combiner::Neqv) => {
                    dialect.language() == Language::Fortran
                }
                _ => true,
            };
            assert_eq!(catalog.meaning(dialect, meaning).is_some(), exists, "{meaning:?} in {dialect}");
        }
    }
    let others = (Leaf::iter().filter(|leaf| *leaf != Leaf::Atomic).map(Meaning::Construct))
        .chain(ListKind::iter().map(Meaning::List))
        .chain(Modifier::iter().map(Meaning::Modifier))
        .chain(Flag::iter().map(Meaning::Flag))
        .chain(Setting::iter().map(Meaning::Setting))
        .chain(Level::iter().flat_map(|level| [Meaning::Level(level), Meaning::Routine(level)]))
        .chain(Implicit::iter().map(Meaning::Defaultmap))
        .chain(Trait::iter().map(Meaning::Trait));
    for meaning in others {
        assert!(Dialect::ALL.iter().any(|d| catalog.meaning(*d, meaning).is_some()), "{meaning:?}");
    }
}

#[test]
fn a_models_features_cite_it_and_have_a_version() {
    for feature in Catalog::builtin().all_features() {
        if feature.name.starts_with("omp.") || feature.name.starts_with("acc.") {
            for dialect in &feature.dialects {
                assert!(dialect.to_string().starts_with(&feature.name[..3]), "{}", feature.name);
                assert!(feature.since(*dialect).unwrap() <= dialect.model().latest(), "{}", feature.name);
                assert!(feature.citation(*dialect).is_some(), "{}", feature.name);
            }
        }
    }
}

#[test]
fn every_feature_is_in_a_stratum_besides_all() {
    let catalog = Catalog::builtin();
    let strata = || catalog.strata().iter().filter(|stratum| stratum.name != "all");
    for dialect in Dialect::ALL {
        let menus: Vec<_> = strata().map(|stratum| catalog.menu(stratum, dialect)).collect();
        let all = catalog.menu(catalog.stratum("ALL").unwrap(), dialect);
        for feature in catalog.all_features().iter().filter(|feature| feature.dialects.contains(&dialect)) {
            assert!(
                all.has(&feature.name) && menus.iter().any(|menu| menu.has(&feature.name)),
                "{}",
                feature.name
            );
        }
    }
}

#[test]
fn claims_follow_the_language_and_leave_out_extensions() {
    let catalog = Catalog::builtin();
    let claimed = |name, dialect, major, minor| {
        let feature = catalog.feature(name).unwrap();
        !feature.extension && feature.exists(dialect, Version::new(major, minor))
    };
    assert!(claimed("acc.acc_malloc", Dialect::AccC, 2, 6));
    assert!(!claimed("acc.acc_malloc", Dialect::AccF, 3, 2));
    assert!(claimed("ACC.acc_malloc", Dialect::AccF, 3, 3));
    assert!(claimed("type.f32", Dialect::OmpC, 3, 1));
    assert!(!claimed("type.f16", Dialect::OmpC, 5, 2));
    let teams = catalog.feature("omp.teams").unwrap();
    assert_eq!(teams.citation(Dialect::OmpF), Some("OpenMP 5.2, section 10.2"));
}

#[test]
fn a_cap_drops_later_features_and_picks_spellings() {
    let catalog =
        catalog_with(&[("strata/Old.toml", "include = ['Parallel']\ncaps.OpenMP = '4.5'")]).unwrap();
    assert_eq!(weight(&catalog, "old", Dialect::OmpC, "omp.loop"), None);
    assert!(weight(&catalog, "old", Dialect::OmpC, "omp.section-reduction").is_some());
    assert_eq!(weight(&catalog, "old", Dialect::OmpF, "omp.section-reduction"), None);
    let has_master = |stratum| {
        let version = catalog.menu(catalog.stratum(stratum).unwrap(), Dialect::OmpC).version();
        let hints = catalog.feature("omp.proc_bind").unwrap().hints(Language::C, version);
        hints.iter().any(|hint| hint.text == "proc_bind(master)")
    };
    assert!(has_master("old") && !has_master("parallel"));
}

#[test]
fn hints_expand_their_arguments_and_exclude_each_other() {
    let catalog = Catalog::builtin();
    let hints = |name| catalog.feature(name).unwrap().hints(Language::C, Version::new(5, 2));
    assert_eq!(hints("omp.schedule-chunk").len(), 27);
    assert_eq!(hints("omp.schedule-chunk")[1].text, "schedule(static, 2)");
    assert!(hints("omp.teams").is_empty());
    let conflict = |a, b| {
        let mut both = CompatibleHints::default();
        !(both.admit(&hints(a)[0]) && both.admit(&hints(b)[0]))
    };
    assert!(conflict("omp.schedule", "omp.schedule-chunk"));
    assert!(conflict("omp.simdlen", "omp.safelen") && conflict("omp.relaxed", "omp.seq_cst"));
    assert!(!conflict("omp.schedule", "omp.dist_schedule"));
}

#[test]
fn user_files_add_and_change_by_name() {
    let grammar = "model = 'openmp'\n[feature.'omp.untied']\nmeans = 'hint'\nspelling = 'untied'\non = ['task']\n\
                   [feature.'OMP.simd']\nweight = 0";
    let stratum = "include = ['core']\nfocus = ['type.i*']\n[weights]\n'op.*' = 0\n'op.div' = 7";
    let catalog = catalog_with(&[("grammars/mine.toml", grammar), ("strata/ints.toml", stratum)]).unwrap();
    let in_ints = |name| weight(&catalog, "ints", Dialect::OmpF, name);
    assert_eq!(in_ints("omp.untied"), Some(100));
    assert_eq!(weight(&catalog, "core", Dialect::AccF, "omp.untied"), None);
    assert_eq!([in_ints("omp.simd"), in_ints("op.min"), in_ints("op.div")], [None, None, Some(7)]);
    assert!(in_ints("op.add").is_some(), "a glob spares what is essential");
    assert_eq!(in_ints("type.i8"), Some(2 * catalog.feature("type.i8").unwrap().weight));
    assert_eq!(catalog.stratum("ints").unwrap().sizes, catalog.stratum("core").unwrap().sizes);
}

#[test]
fn digests_follow_meaning_and_not_prose() {
    let digests = |catalog: Catalog| (catalog.digest(), catalog.stratum("core").unwrap().digest());
    let changed = |entry: &str| {
        digests(catalog_with(&[("grammars/g.toml", &format!("[feature.'omp.simd']\n{entry}"))]).unwrap())
    };
    let built_in = digests(Catalog::builtin());
    assert_eq!(changed("rule = 'Other words.'"), built_in);
    let reweighted = changed("weight = 1");
    assert!(reweighted.0 != built_in.0 && reweighted.1 != built_in.1);
    assert_eq!(digests(Catalog::load(&[env!("CARGO_MANIFEST_DIR")]).unwrap()), built_in);
}

#[test]
fn a_folder_without_grammars_or_strata_is_refused() {
    let error = Catalog::load(&["no/such/folder"]).unwrap_err().to_string();
    assert_eq!(error, "no/such/folder: expected a folder that holds `grammars/` or `strata/`");
}

#[test]
fn bad_files_name_the_line_and_the_cause() {
    let hint = |rest: &str| format!("[feature.h]\nmeans = 'hint'\non = ['for']\n{rest}");
    let digits = "arguments.n = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
    for (text, expected) in [
        ("[feature.'omp.simd']\nwieght = 1".to_owned(), "3: unknown key `wieght`; did you mean `weight`?"),
        (
            "[feature.'omp.sind']\nweight = 1".to_owned(),
            "2: unknown feature `omp.sind`; did you mean `omp.simd`?",
        ),
        (
            "[feature.'omp.target']\nweight = 0".to_owned(),
            "2: feature `omp.target`: programs cannot do without",
        ),
        (
            "[feature.z]\nmeans.type = 'f32'".to_owned(),
            "2: feature `z`: in omp-f it means the same as `type.f32`",
        ),
        ("[feature.'a b']\nmeans = 'hint'".to_owned(), "2: a feature's name is"),
        (hint("since = 'five'"), "5: `five` is not a specification version"),
        (hint("since.fortan = '5.0'"), "5: unknown value `fortan`; did you mean `fortran`?"),
        (hint(""), "2: feature `h`: a hint needs a `spelling`"),
        (hint("spelling = \"a\\nb\""), "2: feature `h`: a hint is 1 to 80 letters"),
        (
            hint(&format!("spelling = 'a({{m}})'\n{digits}")),
            "2: feature `h`: unknown argument `m`; did you mean `n`?",
        ),
        (
            hint(&format!("spelling = 'a({{n}}{{n}}{{n}}{{n}})'\n{digits}")),
            "2: feature `h`: its arguments must give",
        ),
        (
            hint("spelling = 'a'\nstrata = ['cor']"),
            "2: feature `h`: unknown stratum `cor`; did you mean `core`?",
        ),
        (hint("spelling = 'a'\nexcludes = ['omp.simdln']"), "2: feature `h`: unknown hint `omp.simdln`"),
    ] {
        let error = catalog_with(&[("grammars/g.toml", &text)]).unwrap_err();
        assert!(error.starts_with(&format!("grammars/g.toml:{expected}")), "{error}");
    }
    for (text, expected) in [
        ("include = ['s']", "2: strata include each other: s -> s"),
        ("include = ['aloc']", "2: unknown stratum `aloc`; did you mean `alloc`?"),
        ("features = [\n'acc.gnag']", "3: unknown feature `acc.gnag`; did you mean `acc.gang`?"),
        ("caps.openmp = '4.0'", "2: OpenMP versions go from 4.5 to 5.2"),
        ("main_share = nan", "2: a share is between 0 and 1"),
        ("sizes.variables = [5, 2]", "2: expected [low, high]"),
        ("sizes.trip_counts = [[4, 0]]", "2: expected at most 1000 pairs"),
        ("[weights]\n'acc.copy' = 0", "3: programs cannot do without `acc.copy`"),
    ] {
        let error = catalog_with(&[("strata/s.toml", text)]).unwrap_err();
        assert!(error.starts_with(&format!("strata/s.toml:{expected}")), "{error}");
    }
}

#[test]
fn the_page_of_features_is_current() {
    let output = Site::new().offsmith().args(["features", "--markdown"]).assert().success();
    assert!(
        output.get_output().stdout
            == std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/features.md")).unwrap(),
        "run `cargo run -- features --markdown > docs/features.md`"
    );
}
