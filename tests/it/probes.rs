//! Support tables, from real GCC 12 and from wrappers that take features away.

use std::fs;

use offsmith::internal::{
    base::non_blank_lines,
    grammar::Catalog,
    hazard::Phrase,
    ir::Dialect,
    probe::{Support, SupportTable},
    run::Outcome,
    toolchain::Toolchain,
};

use crate::{
    campaign::succeed,
    support::{self, Effect, Fault, Site},
};

const COUNT_BUILDS: Fault =
    Fault { when: &[], effect: Effect::Compiler(r#"echo >>"$OFFSMITH_TEST_SITE/builds""#) };
const REJECT: Effect = Effect::Compiler("echo 'a.c:1:1: error: expected another clause' >&2; exit 1");
const LACK: Effect = Effect::Compiler("echo 'a.c:1:1: sorry, unimplemented: that' >&2; exit 1");

fn builds(site: &Site) -> usize {
    fs::read(site.path().join("builds")).map_or(0, |marks| marks.len())
}

fn planted(site: &Site, faults: &[Fault<'_>]) -> Option<Toolchain> {
    site.plant("faulty", &support::toolchain("gcc-12-cpu")?, faults);
    site.configure("dialects = ['omp-c']");
    Some(site.toolchain("faulty"))
}

#[test]
fn the_command_prints_a_table_and_the_second_time_builds_nothing() {
    let site = Site::new();
    let Some(_) = planted(&site, &[COUNT_BUILDS]) else { return };
    let probe = |more: &[&str]| {
        let arguments = ["probe", "-t", "faulty", "omp.collapse", "OMP.LOOP", "omp.present"];
        site.offsmith().args(arguments).args(more).assert().success().get_output().stdout.clone()
    };
    let table: SupportTable = serde_json::from_slice(&probe(&["--json"])).unwrap();
    let outcome = |name: &str| table.features[&Dialect::OmpC][name].outcome;
    // GCC 12 claims OpenMP 4.5; of later versions it has `loop` and not `present`.
    let outcomes = ["omp.collapse", "omp.loop", "omp.present"].map(outcome);
    assert_eq!(outcomes, [Outcome::Correct, Outcome::Correct, Outcome::Unsupported]);
    let before = builds(&site);
    let text = String::from_utf8(probe(&[])).unwrap();
    assert!(text.contains("2 of 3 features work") && text.contains("omp.present   unsupported"), "{text}");
    assert!(before > 0 && builds(&site) == before);
    let misspelt =
        site.offsmith().args(["probe", "omp.colapse"]).assert().code(2).get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&misspelt).contains("did you mean `omp.collapse`?"));
}

#[test]
fn crashes_and_rejections_of_claimed_features_are_handed_on_once() {
    let site = Site::new();
    let faults = [
        Fault { when: &["num_teams"], effect: Effect::Compiler("kill -SEGV $$") },
        Fault { when: &["collapse"], effect: REJECT },
        Fault { when: &["safelen"], effect: LACK },
        Fault { when: &["num_threads"], effect: Effect::Compiler("kill -KILL $$") },
    ];
    let Some(toolchain) = planted(&site, &faults) else { return };
    let (runner, catalog) = (support::runner(), Catalog::builtin());
    let features = ["omp.num_teams", "omp.collapse", "omp.safelen", "omp.num_threads"]
        .map(|f| catalog.feature(f).unwrap());
    // The second round is served by the cache.
    for round in 0..2 {
        let table = Support::new(&runner, &toolchain, &catalog);
        let is_cached = |name: &str| {
            table.table().features.get(&Dialect::OmpC).is_some_and(|known| known.contains_key(name))
        };
        assert_eq!((is_cached("omp.collapse"), is_cached("omp.num_threads")), (round == 1, false));
        table.probe(&runner, Dialect::OmpC, &features).unwrap();
        let failures = table.take_failures();
        let found: Vec<_> =
            failures.iter().map(|failure| (failure.name.as_str(), failure.execution.outcome)).collect();
        assert_eq!(
            found,
            [("probe:omp-c:omp.collapse", Outcome::Rejected), ("probe:omp-c:omp.num_teams", Outcome::Ice)]
        );
        for failure in &failures {
            let text = &offsmith::internal::emit::standalone(&failure.program)[0].text;
            assert!(non_blank_lines(text) <= 20, "a probe is minimal:\n{text}");
        }
        table.probe(&runner, Dialect::OmpC, &features).unwrap();
        assert!(table.take_failures().is_empty());
    }
}

#[test]
fn a_missing_feature_is_kept_for_later_campaigns() {
    let site = Site::new();
    let Some(_) = planted(&site, &[Fault { when: &["num_teams"], effect: LACK }]) else { return };
    succeed(&site, "probe -t faulty omp.num_teams");
    let summary = succeed(&site, "fuzz core -t faulty --seeds 1..12 --no-reduce");
    assert!(summary.contains("lost omp.num_teams") && !summary.contains("unsupported"), "{summary}");
}

#[test]
fn features_are_read_as_people_write_them() {
    let catalog = Catalog::builtin();
    let terms = |text: &str, dialect| {
        let (_, phrase) =
            Phrase::read(text, &catalog).unwrap().into_iter().find(|(own, _)| *own == dialect).unwrap();
        phrase
            .parts()
            .iter()
            .map(|terms| Vec::from_iter(terms.clone()).join("|"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    for (text, dialect, read) in [
        ("collapse+lastprivate", Dialect::OmpC, "omp.collapse omp.lastprivate"),
        (
            "Allocatable FIRSTPRIVATE",
            Dialect::OmpF,
            "storage.allocatable omp.firstprivate|omp.target-firstprivate",
        ),
        (
            "#pragma omp target data map(always, to: a[0:n])",
            Dialect::OmpC,
            "omp.target-data omp.always omp.map-to",
        ),
        (
            "!$acc parallel loop reduction(max:x) on arrays",
            Dialect::AccF,
            "acc.parallel acc.loop acc.reduction-max is.array",
        ),
        ("derived type with num_gangs(4)", Dialect::AccF, "record acc.num_gangs"),
        ("omp.simd assumed-shape", Dialect::OmpF, "omp.simd proc.assumed-shape"),
    ] {
        assert_eq!(terms(text, dialect), read, "{text}");
    }
    let dialects = |text| {
        Phrase::read(text, &catalog).map(|all| Vec::from_iter(all.into_iter().map(|(dialect, _)| dialect)))
    };
    assert_eq!(dialects("fortran gang"), Ok(vec![Dialect::AccF]));
    assert!(dialects("collapse lastprivat").unwrap_err().contains("did you mean `lastprivate`?"));
    assert!(dialects("gang teams").unwrap_err().contains("no dialect has all"));
    assert!(dialects("the (").is_err() && dialects("").is_err());
}

#[test]
fn words_are_answered_with_works_missing_or_a_known_bug() {
    let (site, Some(_)) = (Site::new(), support::toolchain("gcc-12-cpu")) else { return };
    let questions = ["collapse num_teams", "map(present, to: a)", "collapse simd"];
    let probe = |more: &[&str]| {
        let mut command = site.offsmith();
        command.args(["probe", "-t", "gcc-12-cpu", "--dialect", "omp-f", "--no-reduce"]).args(more);
        String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
    };
    let json = probe(&[&questions[..], &["--json"]].concat());
    let lines: Vec<serde_json::Value> =
        json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| &line["answer"])),
        ["works", "missing", "known-bug"],
        "{json}"
    );
    let text = probe(&["collapse", "simd"]);
    assert!(
        text.contains("gcc-12-cpu omp-f: known bug")
            && text.contains("a step of 1 instead")
            && text.contains("-9cea05"),
        "{text}"
    );
}
