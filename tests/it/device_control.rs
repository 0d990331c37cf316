//! `init`, `set` and `shutdown`, which GCC lacks. A wrapper gives it them, and stands for a vendor's compiler.

use std::{fs, process::Command};

use offsmith::internal::{
    base::process::shell_quote,
    edit, emit,
    finding::{Decision, Entry, Finding, SetAside},
    grammar::Catalog,
    ir::Dialect,
    oracle::Checked,
    run::Outcome,
};

use crate::{
    lab::{Lab, OFF_BY_A_DIGIT, written},
    support::{self, Effect, Fault, Site, cases_with},
};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/device_control");

/// A lab whose `faulty` is `base` as a family of its own, with the `bug` of that name in `runtime.c` and perhaps another fault.
fn vendor(base: &str, bug: &str, other: Option<Fault<'_>>) -> Option<Lab> {
    let (site, gcc) = (Site::new(), support::toolchain(base)?);
    support::program("perl")?;
    let sources = shell_quote(SOURCES);
    let build =
        format!("gcc-12 -c -D{bug} {sources}/runtime.c && gfortran-12 -fsyntax-only {sources}/vendor.f90");
    assert!(Command::new("sh").args(["-c", &build]).current_dir(site.path()).status().unwrap().success());
    // Its allocations are the library's business, so no optimiser may remove them.
    let compile = format!(
        r#"perl -0777 -pi {sources}/rewrite.pl "${{files[@]}}"
set -- "$@" -O0 -Wl,"$OFFSMITH_TEST_SITE/runtime.o",--wrap=malloc,--wrap=free
case ${{files[0]}} in
  *.c) set -- "$@" -include {sources}/vendor.h ;;
  *) set -- "$@" -I"$OFFSMITH_TEST_SITE" -ffree-line-length-none ;;
esac"#
    );
    let faults = [Fault { when: &[], effect: Effect::Compiler(&compile) }].into_iter().chain(other);
    site.plant("faulty", &gcc, &Vec::from_iter(faults));
    site.configure("family = 'vendor'\ndialects = ['acc-f', 'acc-c']");
    Some(Lab { toolchains: vec![site.toolchain("faulty"), gcc], site, catalog: Catalog::builtin() })
}

/// The smallest of a few generated Fortran cases with `patterns` that crashes.
fn crashing(lab: &Lab, patterns: &[&str]) -> (String, Checked) {
    let mut cases: Vec<_> = cases_with("device", Dialect::AccF, patterns).take(5).collect();
    cases.sort_by_cached_key(|(_, case)| edit::size(case.program()));
    cases
        .into_iter()
        .find(|(name, case)| lab.cell(name, case).outcome == Outcome::Crash)
        .expect("the bug shows")
}

/// The finding that all of `cases` belong to, and its page.
fn only_finding(lab: &Lab, cases: &[(String, Checked)]) -> (Finding, String) {
    let decisions: Vec<_> = cases.iter().map(|case| lab.decide(case)).collect();
    let entries = Entry::read_all(&lab.site.path().join("findings")).unwrap();
    let cells: Vec<_> = entries.iter().map(Entry::cell_count).collect();
    assert_eq!(cells, [cases.len()], "{decisions:?}");
    let page = decisions[0].folder(lab.site.path()).unwrap().join("README.md");
    (lab.finding(&decisions[0]), fs::read_to_string(page).unwrap())
}

fn directives(finding: &Finding) -> Vec<String> {
    let text = finding.reproducer.sources[0].text.to_string();
    text.lines().filter_map(|line| line.trim().strip_prefix("!$acc ")).map(str::to_owned).collect()
}

fn routine_witnesses(finding: &Finding) -> Vec<&str> {
    finding.routine_witnesses().map(|row| &*row.toolchain.name).collect()
}

#[test]
fn a_shutdown_that_frees_the_hosts_allocations_is_one_finding() {
    let Some(lab) = vendor("gcc-12-cpu", "FREES_MANAGED_MEMORY", None) else { return };
    let in_c = "let p ptr i32; allocate p; p^ = 1; !acc_shutdown; print p^";
    let cases = [crashing(&lab, &["acc shutdown", r"allocate\("]), written(Dialect::AccC, in_c)];
    let (finding, page) = only_finding(&lab, &cases);
    assert_eq!(directives(&finding), ["shutdown"], "{page}");
    let text = finding.reproducer.sources[0].text.to_string();
    assert!(text.contains("allocatable") && finding.reproducer.lines() <= 10, "{page}");
    assert!(finding.controls.iter().any(|control| control.description.contains("shutdown")), "{page}");
    assert_eq!(routine_witnesses(&finding), ["gcc-12-cpu"], "{page}");
    assert!(page.contains("call acc_shutdown(") && page.contains("with the matching routines"), "{page}");
}

#[test]
fn init_and_set_that_abort_without_a_device_type_are_one_finding() {
    let Some(lab) = vendor("gcc-12-cpu", "NEEDS_A_DEVICE_TYPE", None) else { return };
    let (finding, page) = only_finding(&lab, &[crashing(&lab, &["acc init", "!acc set"])]);
    assert_eq!(lab.reduced(&written(Dialect::AccC, "!acc_set default_async(2)")), finding.id);
    assert_eq!(directives(&finding), ["init"], "{page}");
    assert!(finding.message.contains("not the hardware's"), "{page}");
    let names = |name| finding.controls.iter().any(|control| control.description.contains(name));
    assert!(names("device_type(nvidia)") && !names("radeon"), "{page}");
    assert_eq!(routine_witnesses(&finding), ["gcc-12-cpu"], "{page}");
}

#[test]
fn a_finding_about_the_default_queue_says_that_it_has_no_witness() {
    let Some(lab) = vendor("gcc-12-host", "FORGETS_THE_QUEUE", None) else { return };
    let case = written(Dialect::AccF, "!acc_init; !acc_set default_async(2); query_queue");
    let (finding, page) = only_finding(&lab, &[case]);
    assert_eq!((finding.outcome, directives(&finding).len()), (Outcome::WrongAnswer, 1), "{page}");
    assert_eq!(finding.witnesses().chain(finding.routine_witnesses()).count(), 0);
    assert!(page.contains("It has no witness"), "{page}");
}

#[test]
fn the_same_other_answer_with_routines_makes_the_oracle_suspect() {
    let wrong = |when| Fault { when, effect: OFF_BY_A_DIGIT };
    let Some(mut lab) = vendor("gcc-12-host", "NONE", Some(wrong(&["acc init"]))) else { return };
    lab.site.plant("stranger", &lab.toolchains[1], &[wrong(&["acc_init"])]);
    lab.site.configure("dialects = ['acc-f']");
    lab.toolchains[1] = lab.site.toolchain("stranger");
    let decision = lab.decide(&written(Dialect::AccF, "let x i32; x = 5; !acc_init; print x"));
    assert!(matches!(decision, Decision::SuspectOracle(_)), "{decision}");
    let reason = lab.finding(&decision).set_aside;
    assert!(matches!(&reason, Some(SetAside::SuspectOracle(why)) if why.contains("routines")), "{reason:?}");
}

#[test]
fn gcc_agrees_with_the_oracle_once_the_directives_are_routines() {
    let Some(gcc) = support::toolchain("gcc-12-cpu") else { return };
    let program = "let a i32[4]; let n i32; fill a; n = 3
        !acc_init device_type(radeon) current_device
        !acc_enter_data copyin(a)
        !acc_set device_type(radeon) if(n == 3)
        !acc_serial present(a) { a[0] = 5 }
        !acc_set current_device
        !acc_update update_host(a)
        !acc_shutdown current_device if(n == 4)
        !acc_serial present(a) { a[1] = 7 }
        !acc_update update_host(a)
        !acc_shutdown device_type(radeon)
        print a";
    for dialect in [Dialect::AccF, Dialect::AccC] {
        let (_, case) = written(dialect, program);
        let outcome = |case| support::runner().run_case(&gcc, &Catalog::builtin(), case).unwrap().outcome;
        let routines = edit::with_routines(&case).unwrap();
        let text = &emit::standalone(&routines)[0].text;
        assert_eq!(
            [outcome(&case), outcome(&routines)],
            [Outcome::NotApplicable, Outcome::Correct],
            "{text}"
        );
        assert_eq!((routines.expected(), edit::with_routines(&routines)), ("a 19\n", None));
    }
}

#[test]
fn generated_directives_can_be_written_as_routines() {
    for dialect in [Dialect::AccF, Dialect::AccC] {
        for (name, case) in cases_with("device", dialect, &["acc (init|set|shutdown)"]).take(5) {
            let routines = edit::with_routines(&case).expect(&name);
            assert!(routines.program().device_controls().all(|directive| directive.as_routine), "{name}");
        }
    }
}

#[test]
fn the_host_is_not_shut_down() {
    let Some(host) = support::toolchain("gcc-12-host") else { return };
    let (_, case) = written(Dialect::AccC, "!routine acc_init; !routine acc_shutdown");
    let result = support::runner().run_case(&host, &Catalog::builtin(), &case).unwrap();
    assert_eq!(result.outcome, Outcome::NotApplicable, "{}", result.message);
}
