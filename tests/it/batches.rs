//! Batches on real compilers, with faults planted in single cases and in their company.

use std::fs;

use offsmith::internal::{
    grammar::Catalog,
    ir::Dialect,
    oracle::{self, Checked},
    run::{
        CaseResult,
        Outcome::{self, *},
    },
    toolchain::Toolchain,
};

use crate::support::{self, Effect, Fault, Site, notation};

/// A case whose source and output both hold `7000 + number`, which is how faults find it.
fn case(dialect: Dialect, number: usize, more: &str) -> Checked {
    let region = match dialect {
        Dialect::OmpF | Dialect::OmpC => "!target map_tofrom(a)",
        Dialect::AccF | Dialect::AccC => "!acc_serial copy(a)",
    };
    let text = format!("{more}\nlet a i32; a = 0\n{region} {{ a = {} }}\nprint a", 7000 + number);
    oracle::check(notation::program(dialect, &text)).unwrap()
}

fn run(toolchain: &Toolchain, cases: &[Checked]) -> Vec<CaseResult> {
    let cases: Vec<&Checked> = cases.iter().collect();
    support::runner().run_cases(toolchain, &Catalog::builtin(), &cases, None).unwrap()
}

fn outcomes(results: &[CaseResult]) -> Vec<Outcome> {
    results.iter().map(|result| result.execution.outcome).collect()
}

/// Runs cases 0 to `count - 1` under `faults`; also gives the number of builds.
fn run_planted(count: usize, faults: Vec<Fault<'_>>) -> Option<(Vec<CaseResult>, usize)> {
    let (base, site) = (support::toolchain("gcc-12-cpu")?, Site::new());
    let counter = Fault { when: &[], effect: Effect::Compiler(r#"echo >>"$OFFSMITH_TEST_SITE/builds""#) };
    site.plant("faulty", &base, &Vec::from_iter([counter].into_iter().chain(faults)));
    site.configure("dialects = ['omp-c']\nrun-limit = '2s'");
    let cases: Vec<Checked> = (0..count).map(|number| case(Dialect::OmpC, number, "")).collect();
    let results = run(&site.toolchain("faulty"), &cases);
    site.assert_no_process_is_left();
    Some((results, fs::read(site.path().join("builds")).unwrap().len()))
}

#[test]
fn dialects_and_main_programs_can_be_mixed() {
    for name in ["gcc-12-cpu", "llvm-22-host"] {
        let Some(toolchain) = support::toolchain(name) else { continue };
        let cases: Vec<Checked> =
            (0..10).map(|n| case(Dialect::ALL[n % 4], n, if n < 2 { "main" } else { "" })).collect();
        let wanted = cases
            .iter()
            .map(|c| if toolchain.supports(c.program().dialect) { Correct } else { NotApplicable });
        let results = run(&toolchain, &cases);
        assert_eq!(outcomes(&results), Vec::from_iter(wanted), "{name}: {results:#?}");
    }
}

#[test]
fn the_process_starts_again_after_a_crash_a_hang_and_a_flood() {
    let edits = [
        "s/= 7001;/= 7001; __builtin_trap();/",
        "s/= 7002;/= 7002; for (;;) {}/",
        "s/= 7003;/= 1;/",
        r#"s/= 7005;/= 7005; for (;;) puts("a flood of more than a few bytes in every line that it prints, and then some more");/"#,
    ];
    let Some((results, builds)) =
        run_planted(7, vec![Fault { when: &[], effect: Effect::Edit(&edits.join(";")) }])
    else {
        return;
    };
    assert_eq!(outcomes(&results), [Correct, Crash, Hang, WrongAnswer, Correct, WrongAnswer, Correct]);
    assert_eq!(builds, 1 + 4, "one batch, and each failure alone");
    assert!(results.iter().all(|result| result.batch.is_empty()));
}

#[test]
fn a_rejection_is_traced_by_its_line() {
    let fault = Fault { when: &[], effect: Effect::Edit("s/= 700[25];/= undeclared;/") };
    let Some((results, builds)) = run_planted(8, vec![fault]) else { return };
    assert_eq!(
        outcomes(&results),
        [Correct, Correct, Rejected, Correct, Correct, Rejected, Correct, Correct]
    );
    assert_eq!(builds, 1 + 2 + 1, "the batch, the two alone, and the rest together");
}

#[test]
fn a_crash_with_no_line_is_found_by_halves() {
    let fault = Fault { when: &["7005"], effect: Effect::Compiler("kill -SEGV $$") };
    let Some((results, builds)) = run_planted(8, vec![fault]) else { return };
    assert_eq!(outcomes(&results), [Correct, Correct, Correct, Correct, Correct, Ice, Correct, Correct]);
    assert_eq!((builds, results[5].batch.len()), (8, 0));
}

#[test]
fn a_failure_that_needs_company_is_kept_with_its_batch() {
    for (effect, outcomes_wanted, at) in [
        (Effect::Edit("s/= 7002;/= 1;/"), [Correct, Correct, WrongAnswer, Correct], 2),
        (Effect::Compiler("kill -SEGV $$"), [Ice, Correct, Correct, Correct], 0),
        (Effect::Program(r#""$0.real" "$@"; kill -SEGV $$"#), [Crash, Correct, Correct, Correct], 0),
    ] {
        let Some((results, _)) = run_planted(4, vec![Fault { when: &["7001", "7002"], effect }]) else {
            return;
        };
        assert_eq!(
            (outcomes(&results), &results[at].batch[..]),
            (outcomes_wanted.to_vec(), &[0, 1, 2, 3][..])
        );
    }
}

#[test]
fn a_fall_back_to_the_host_is_measured_and_a_lost_device_is_no_failure() {
    for (script, outcome) in [
        (r#"OMP_TARGET_OFFLOAD=disabled exec "$0.real" "$@""#, HostFallback),
        ("echo 'libgomp: cuInit error: unknown error' >&2; exit 1", Environment),
    ] {
        let Some((results, builds)) =
            run_planted(3, vec![Fault { when: &[], effect: Effect::Program(script) }])
        else {
            return;
        };
        assert_eq!((outcomes(&results), builds), (vec![outcome; 3], 1));
    }
}

#[test]
fn only_a_refusal_of_an_unclaimed_feature_is_unsupported() {
    let Some(base) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    let reject = Fault { when: &["700[01]"], effect: Effect::Compiler("echo 'error: no' >&2; exit 1") };
    site.plant(
        "strict",
        &base,
        &[reject, Fault { when: &["7002"], effect: Effect::Compiler("kill -SEGV $$") }],
    );
    site.configure("dialects = ['omp-c']");
    // GCC 12 claims OpenMP 4.5, and `loop` came with 5.0.
    let newer = "let b i32[4]\n!target teams loop map_from(b) do i = 0, 3 { b[i] = i }\nprint b";
    let cases = [case(Dialect::OmpC, 0, ""), case(Dialect::OmpC, 1, newer), case(Dialect::OmpC, 2, newer)];
    assert_eq!(outcomes(&run(&site.toolchain("strict"), &cases)), [Rejected, Unsupported, Ice]);
}

#[test]
fn a_stale_copy_is_read_only_where_memory_is_separate() {
    let stale = "let b i32; b = 1\n!acc_serial copyin(b) { b = 2 }\nprint b";
    for (name, outcome) in [("gcc-12-host", NotApplicable), ("gcc-12-cpu", Correct)] {
        let Some(toolchain) = support::toolchain(name) else { continue };
        assert_eq!(outcomes(&run(&toolchain, &[case(Dialect::AccC, 0, stale)])), [outcome]);
    }
}

#[test]
fn the_other_results_are_handed_over_before_a_failure_is_tried_alone() {
    let Some(gcc) = support::toolchain("gcc-12-host") else { return };
    let (site, cases) = (Site::new(), [0, 1, 2].map(|number| case(Dialect::OmpC, number, "")));
    let stalls = r#""$0.real" "$@" | sed '/begin 1/q'; [ "$1" = 2 ] || kill -SEGV $$"#;
    site.plant("faulty", &gcc, &[Fault { when: &["offsmith_probe"], effect: Effect::Program(stalls) }]);
    let mut order = Vec::new();
    let mut note =
        |settled: Vec<(usize, CaseResult)>| order.push(Vec::from_iter(settled.iter().map(|(at, _)| *at)));
    let (toolchain, cases) = (site.toolchain("faulty"), cases.each_ref());
    support::runner().stream_cases(&toolchain, &Catalog::builtin(), &cases, None, &mut note).unwrap();
    assert_eq!(order, [[0], [2], [1]]);
}
