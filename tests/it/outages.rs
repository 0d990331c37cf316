//! What the machine does to every program alike is no verdict on one of them.

use std::fs;

use offsmith::internal::{
    finding::Decision,
    grammar::Catalog,
    ir::{Dialect, SourceFile},
    known::{HazardStore, Homes, Known},
    probe::Support,
    reduce::{Cases, Progress, Stage, Workbench},
    run::{Cell, Launch, Outcome, Request, Rig, Sample},
    toolchain::Toolchain,
    triage::{self, Audience, Failure},
};

use crate::{
    run::{SUM, sum},
    support::{self, Site, cases_with},
};

const REFUSES: &str = "echo 'Error: the seat server is asleep' >&2; exit 1";

/// The toolchain `site`: `base` behind a script that runs the file `hook` before each build, the
/// canary's too. It crashes on `collapse`.
fn hooked(base: &str, keys: &str) -> Option<(Site, Toolchain)> {
    let (real, site) =
        (support::toolchain(base)?.record().compilers[&Dialect::OmpC].command.clone(), Site::new());
    site.write("hook", "");
    let script = format!(
        r#"site='{}'
[[ " $* " == *" -o repro "* ]] || exec {real} "$@"
ls *.c >>"$site/builds"
. "$site/hook"
grep -qs 'pragma.*collapse' *.c && {{ echo 'cc1: internal compiler error: in f' >&2; exit 4; }}
exec {real} "$@""#,
        site.path().display()
    );
    site.script("cc", &script);
    site.script("launch", r#"exec "$@""#);
    site.configure(&format!("[[toolchain]]\nname = 'site'\nlike = '{base}'\nc = './cc'\ndialects = ['omp-c']\noptimize = '-O0'\n{keys}"));
    let toolchain = site.toolchain("site");
    Some((site, toolchain))
}

fn canary_builds(site: &Site) -> usize {
    fs::read_to_string(site.path().join("builds")).unwrap_or_default().matches("canary").count()
}

fn program(text: &str) -> Request {
    Request::new(Dialect::OmpC, [SourceFile { name: "a.c".into(), text: text.into() }])
}

#[test]
fn a_refusal_of_every_program_is_the_environments_by_every_way_in() {
    let Some((site, toolchain)) = hooked("gcc-12-host", "") else { return };
    let (runner, catalog) = (support::runner(), Catalog::builtin());
    let cases = Vec::from_iter(cases_with("core", Dialect::OmpC, &[]).take(4).map(|(_, case)| case));
    site.write("hook", REFUSES);
    let batch = runner.run_cases(&toolchain, &catalog, &Vec::from_iter(&cases), None).unwrap();
    let sample = Sample::generated(&catalog, &cases[0]);
    let others = [
        runner.run(&toolchain, &sum(Dialect::OmpC), &Launch::default()).unwrap(),
        Rig::new(&runner, &toolchain, Outcome::Rejected).verdict(&sample, 1).unwrap(),
    ];
    for result in batch.into_iter().map(|result| result.execution).chain(others) {
        assert!(result.outcome == Outcome::Environment && result.message.contains("asleep"), "{result:?}");
    }
}

#[test]
fn a_crash_of_every_program_is_the_environments_and_costs_no_build() {
    let Some((site, toolchain)) = hooked("gcc-12-host", "launcher = ['./launch']") else { return };
    let runner = support::runner();
    let build = runner.build(&toolchain, &program("int *volatile p; int main(void) { return *p; }")).unwrap();
    assert_eq!(build.run(&Launch::default()).unwrap().outcome, Outcome::Crash);
    let before = canary_builds(&site);
    site.script("launch", "echo '@@offsmith launched'; exit 139");
    assert_eq!(build.run(&Launch::default()).unwrap().outcome, Outcome::Environment);
    assert_eq!(canary_builds(&site), before);
}

#[test]
fn an_outage_that_ends_before_the_sentinel_leaves_no_refusal_in_the_cache() {
    let Some((site, toolchain)) = hooked("gcc-12-host", "") else { return };
    let (runner, catalog) = (support::runner(), Catalog::builtin());
    site.write("hook", format!(r#"if [[ -e canary.c ]]; then : >"$site/hook"; else {REFUSES}; fi"#));
    let feature = catalog.feature("omp.num_teams").unwrap();
    Support::new(&runner, &toolchain, &catalog).probe(&runner, Dialect::OmpC, &[feature]).unwrap();
    let later = Support::new(&runner, &toolchain, &catalog);
    assert_eq!(later.table().features[&Dialect::OmpC][&feature.name].outcome, Outcome::Correct);
    later.probe(&runner, Dialect::OmpC, &[feature]).unwrap();
    assert!(later.take_failures().is_empty());
}

#[test]
fn an_outage_ends_a_reduction_which_then_resumes_with_few_sentinels() {
    let Some((site, toolchain)) = hooked("gcc-12-host", "") else { return };
    let (runner, catalog, toolchains) = (support::runner(), Catalog::builtin(), [toolchain]);
    let (name, case) = cases_with("core", Dialect::OmpC, &["collapse"]).next().unwrap();
    let cell = Cell::new(name, "site", Outcome::Ice, "");
    let bench = Workbench::new(&runner, &toolchains, &catalog, site.path()).width(1);
    let known = Known::new(HazardStore::open(site.path(), Homes::default(), &catalog).unwrap(), &catalog);
    let decide = |bench| {
        let failure =
            Failure::Generated { cell: &cell, cases: Cases::one(case.clone()), is_new_to: Audience::Folder };
        triage::decide(&bench, &known, failure).unwrap().save(&known).unwrap()
    };
    let go_down = |progress: Progress| {
        if progress.stage == Stage::Reduction && progress.compiler_runs == 6 {
            site.write("hook", REFUSES);
        }
    };
    let (decision, _) = decide(bench.with_progress(&go_down));
    assert!(matches!(&decision, Decision::Environment(why) if why.contains("asleep")), "{decision}");
    let folder = fs::read_dir(site.path().join("reducing")).unwrap().next().unwrap().unwrap().path();
    let mut state: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("state.json")).unwrap()).unwrap();
    assert_eq!(state["lost"], serde_json::json!([]));

    // As the first release would have left it: under another name, and with no identity.
    state.as_object_mut().unwrap().remove("identity");
    state["compiler_runs"] = 1000.into();
    fs::write(folder.join("state.json"), state.to_string()).unwrap();
    let old = format!("{}-00000000", folder.to_str().unwrap().rsplit_once('-').unwrap().0);
    fs::rename(folder, old).unwrap();
    site.write("hook", "");
    site.write("builds", "");
    let runs = decide(bench).1.unwrap().finding.origin.compiler_runs;
    assert!(runs > 1000 && !site.path().join("reducing").exists(), "it started again");
    assert!(canary_builds(&site) < runs - 1000, "{} sentinels", canary_builds(&site));
}

#[test]
fn a_program_is_not_correct_on_a_device_that_a_site_has_stopped_using() {
    for (base, hook) in [
        ("llvm-22-cpu", r#"set -- "${@/-fopenmp-targets=*/-g}""#),
        (
            "gcc-12-cpu",
            r#"set -- "${@/-fno-builtin-*/-g}" -Wl,--defsym=offsmith_unmet_requirement=__wrap_main"#,
        ),
    ] {
        let Some((site, toolchain)) = hooked(base, "env = { OMP_TARGET_OFFLOAD = 'default' }") else {
            continue;
        };
        let runner = support::runner();
        let outcome =
            || runner.run(&toolchain, &sum(Dialect::OmpC), &Launch::expecting(SUM)).unwrap().outcome;
        assert_eq!(outcome(), Outcome::Correct, "{base}");
        site.write("hook", hook);
        assert_eq!(outcome(), Outcome::HostFallback, "{base}");
    }
}

#[test]
fn a_campaign_outlasts_the_removal_of_its_cache() {
    let Some((site, _)) = hooked("gcc-12-cpu", "") else { return };
    site.write(
        "hook",
        r#"[[ $* == *canary* ]] || ! mkdir "$site/removed" 2>/dev/null || rm -r "$site/cache""#,
    );
    let arguments = "fuzz small -t site --seeds 1..3 --no-reduce --out out".split(' ');
    site.offsmith().env("OFFSMITH_CACHE", site.path().join("cache")).args(arguments).assert().success();
    let cells = fs::read_to_string(site.path().join("out/cells.jsonl")).unwrap();
    assert!(site.path().join("removed").exists());
    assert_eq!((cells.lines().count(), cells.contains("\"environment\"")), (3, false), "{cells}");
}

#[test]
fn a_canary_that_once_ran_on_the_device_is_run_again() {
    let Some(_) = support::toolchain("gcc-12-cpu") else { return };
    let site = Site::new();
    site.configure("[[toolchain]]\nname = 'gcc-12-cpu'\ndialects = ['acc-c']\nlauncher = ['./launch']");
    site.script("launch", r#"exec "$@""#);
    site.offsmith().args(["doctor", "-t", "gcc-12-cpu"]).assert().success();
    site.script("launch", r#"ACC_DEVICE_TYPE=host exec "$@""#);
    site.offsmith().args(["doctor", "-t", "gcc-12-cpu"]).assert().code(2);
}

#[test]
fn a_sanitizers_report_and_a_full_memory_are_not_correct() {
    let Some((_site, toolchain)) = hooked("gcc-12-host", "memory-limit-mib = 50") else { return };
    let run = |request| support::runner().run(&toolchain, &request, &Launch::default()).unwrap();
    let overflows = program("int main(int n, char **w) { volatile int big = n + 2147483647; }");
    let reported = run(Request { flags: vec!["-fsanitize=undefined".into()], ..overflows });
    assert!(reported.outcome == Outcome::RunError && reported.message.contains("overflow"), "{reported:?}");
    let swollen =
        run(program("char a[1 << 27];\nint main(void) { for (;;) __builtin_memset(a, 1, sizeof a); }"));
    assert!(swollen.outcome == Outcome::Environment && swollen.message.contains("50 MiB"), "{swollen:?}");
}

#[test]
fn inherited_settings_change_no_verdict() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    site.write("a.f90", "!$omp target\n!$omp end target\nwrite (6, *) 42\nend\n");
    let mut command = site.offsmith();
    command.env("GFORTRAN_STDOUT_UNIT", "7").args(["replay", "a.f90", "-t", "gcc-12-host", "--expect", "42"]);
    command.assert().success();
}
