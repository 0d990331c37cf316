//! What makes a finding fit to send: one for each cause, in its plainest form, with controls that prove something.

use std::{fs, process::Stdio};

use offsmith::internal::{
    finding::{Decision, Entry, Finding},
    ir::Dialect,
    run::Outcome,
};

use crate::{
    campaign::succeed,
    lab::{Lab, OFF_BY_A_DIGIT, SEGFAULT, nest, written},
    support::{self, Effect, Fault, Site, cases_with},
};

const CRASH: Effect<'_> = Effect::Program("kill -SEGV $$");

fn text(finding: &Finding) -> String {
    finding.reproducer.sources[0].text.to_string()
}

#[test]
fn ten_faults_over_all_dialects_give_ten_short_findings_that_name_their_places() {
    use Dialect::{AccC, AccF, OmpC, OmpF};
    let refuses = Effect::Compiler("echo 'a.c:1:1: error: that will not do' >&2; exit 1");
    // Each with the word that its title must have, and the dialects of the cases that meet it.
    let planted = [
        ("collapse", [OmpC, OmpF], Fault { when: &[r"omp .*collapse\("], effect: SEGFAULT }),
        ("dist_schedule", [OmpF, OmpC], Fault { when: &[r"omp .*dist_schedule\("], effect: SEGFAULT }),
        ("num_workers", [AccC, AccF], Fault { when: &[r"acc .*num_workers\("], effect: SEGFAULT }),
        ("thread_limit", [OmpF, OmpC], Fault { when: &[r"teams.*thread_limit\("], effect: CRASH }),
        ("vector_length", [AccF, AccC], Fault { when: &[r"vector_length\("], effect: CRASH }),
        ("num_gangs", [AccC, AccF], Fault { when: &[r"num_gangs\("], effect: OFF_BY_A_DIGIT }),
        ("num_threads", [OmpC, OmpF], Fault { when: &[r"num_threads\("], effect: OFF_BY_A_DIGIT }),
        ("reduction", [AccF, AccC], Fault { when: &[r"acc kernels loop.*reduction\("], effect: refuses }),
        (
            "firstprivate",
            [OmpC, OmpF],
            Fault { when: &[r"omp .*firstprivate\("], effect: Effect::Edit(r"s/firstprivate\(/private(/") },
        ),
        (
            "tile",
            [AccF, AccC],
            Fault { when: &[r"acc .*tile\("], effect: Effect::Program("echo 'libgomp: no' >&2; exit 1") },
        ),
    ];
    let faults: Vec<_> =
        planted.iter().map(|(.., fault)| Fault { when: fault.when, effect: fault.effect }).collect();
    let Some(lab) = Lab::new(&faults, "run-limit = '2s'") else { return };
    for (word, dialects, fault) in &planted {
        let others =
            faults.iter().filter(|other| other.when != fault.when).map(|other| format!("!{}", other.when[0]));
        let patterns: Vec<_> = others.chain([fault.when[0].to_owned()]).collect();
        let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
        let ids = dialects.map(|dialect| {
            // A case may also meet one of GCC's own bugs.
            let fails = |(name, checked): &_| {
                lab.cell(String::as_str(name), checked).outcome.is_failure() && lab.is_sound_on(checked)
            };
            lab.reduced(&cases_with("core", dialect, &patterns).find(fails).unwrap())
        });
        let finding = lab.finding(&Decision::New(ids[0].clone()));
        assert_eq!(ids[0], ids[1], "{word}");
        assert!(
            finding.reproducer.lines() <= 15 && finding.title.contains(word),
            "{}\n{}",
            finding.title,
            text(&finding)
        );
    }
    assert_eq!(Entry::read_all(&lab.site.path().join("findings")).unwrap().len(), 10);
}

#[test]
fn one_cause_gives_one_program_which_does_without_target_if_it_can() {
    let reduced = |when, construct| {
        let lab = Lab::new(&[Fault { when, effect: SEGFAULT }], "")?;
        Some(lab.finding(&lab.decide(&nest(Dialect::OmpC, construct))))
    };
    let anywhere = &[r"omp .*collapse\("][..];
    let Some(first) = reduced(anywhere, "target teams distribute") else { return };
    assert_eq!(text(&first), text(&reduced(anywhere, "target simd").unwrap()));
    assert!(!text(&first).contains("target") && first.title.ends_with("with no offloading"), "{first:?}");
    let offloaded = reduced(&[r"omp target.*collapse\("], "target teams distribute").unwrap();
    assert!(text(&offloaded).contains("target parallel for") && !offloaded.title.contains("offloading"));
}

#[test]
fn what_fails_only_with_the_optimiser_is_confirmed_with_it() {
    // Without the optimiser the clause is enough, so the cheap way leads to a program that is correct with it.
    let picky = r#"if [[ " $* " == *" -O0 "* ]] || has thread_limit; then echo 'cc1: internal compiler error: in planted, at a.cc:1' >&2; exit 4; fi"#;
    let Some(lab) = Lab::new(&[Fault { when: &["num_teams"], effect: Effect::Compiler(picky) }], "") else {
        return;
    };
    let case = cases_with("core", Dialect::OmpC, &["num_teams", "thread_limit"]).next().unwrap();
    let finding = lab.finding(&lab.decide(&case));
    assert!(
        text(&finding).contains("thread_limit") && finding.reproducer.lines() <= 10,
        "{}",
        text(&finding)
    );
}

#[test]
fn a_reproducer_expects_no_value_that_memory_holds_by_chance() {
    let Some(lab) = Lab::new(&[Fault { when: &["acc serial"], effect: OFF_BY_A_DIGIT }], "") else { return };
    let case = written(Dialect::AccC, "let a i32[2]; !acc_serial copyout(a) { a[0] = 0; a[1] = 0 }; print a");
    let expected = lab.finding(&lab.decide(&case)).reproducer.expected.unwrap().text.to_string();
    assert!(expected.trim().rsplit(' ').next().unwrap().parse::<i64>().unwrap() > 1, "{expected}");
}

#[test]
fn a_crash_gives_way_to_the_wrong_answer_that_it_hides() {
    let effect = Effect::Program(r#""$0.real" | sed 's/$/1/' | grep . || kill -SEGV $$"#);
    let Some(lab) = Lab::new(&[Fault { when: &[r"copyin\("], effect }], "") else { return };
    let case = written(Dialect::AccC, "let a i32[2]; fill a; !acc_data copyin(a) { }");
    assert_eq!(lab.cell("loud", &case.1).outcome, Outcome::Crash);
    assert_eq!(lab.finding(&lab.decide(&case)).outcome, Outcome::WrongAnswer);
}

#[test]
fn no_control_passes_by_doing_less_and_the_title_names_what_controls_change() {
    let fault = Fault { when: &[r"target teams.*private\(", r"double", r"\] = "], effect: SEGFAULT };
    let Some(lab) = Lab::new(&[fault], "") else { return };
    let program = "let a f64[4]; let s i32; fill a
        !target teams distribute map_tofrom(a) private(s) do i = 0, 3 { s = 1; a[i] = a[i] }; print a";
    let finding = lab.finding(&lab.decide(&written(Dialect::OmpC, program)));
    let stores = |text: &str| text.matches(" = ").count();
    for control in &finding.controls {
        assert!(
            stores(&control.listing.sources[0].text.to_string()) >= stores(&text(&finding)),
            "{}",
            control.description
        );
    }
    let is_touched = |word: &str| finding.controls.iter().any(|control| control.kind.contains(word));
    assert!(finding.title.contains("`double`") && is_touched("f64"), "{}", finding.title);
    assert_eq!(finding.title.contains("private"), is_touched("private"), "{}", finding.title);
}

#[test]
fn a_claimed_feature_that_is_always_refused_is_missing_and_one_use_of_it_a_bug() {
    let refuses = Effect::Compiler("echo 'a.c:1:1: error: that will not do' >&2; exit 1");
    let program = "let a i32[4]; fill a; !target teams distribute simd map_tofrom(a) num_teams(2) do i = 0, 3 { a[i] = 5 }; print a";
    let decided = |when| {
        let lab = Lab::new(&[Fault { when, effect: refuses }], "")?;
        Some((lab.decide(&written(Dialect::OmpC, program)), lab.site.path().join("findings").exists()))
    };
    let Some(always) = decided(&["num_teams"]) else { return };
    assert!(matches!(always, (Decision::Known(_), false)), "{always:?}");
    assert!(matches!(decided(&["distribute simd.*num_teams"]), Some((Decision::New(_), true))));
}

#[test]
fn two_families_that_refuse_a_program_make_it_suspect_only_for_one_reason() {
    let refuses = Effect::Compiler("echo 'a.c:1:1: error: that will not do' >&2; exit 1");
    let decided = |theirs| {
        let mut lab = Lab::new(&[Fault { when: &[r"distribute simd.*collapse\("], effect: refuses }], "")?;
        lab.site.plant("stranger", &lab.toolchains[1], &[Fault { when: theirs, effect: refuses }]);
        lab.site.configure("family = 'other'");
        lab.toolchains[1] = lab.site.toolchain("stranger");
        Some(lab.decide(&nest(Dialect::OmpC, "target teams distribute simd")))
    };
    let Some(unrelated) = decided(&["teams"]) else { return };
    assert!(matches!(unrelated, Decision::New(_)), "{unrelated}");
    assert!(matches!(decided(&[r"distribute simd.*collapse\("]), Some(Decision::SuspectOracle(_))));
}

/// The findings of a shard on the node `first`, while one on `second` is at work. The fault needs `when`.
fn with_a_neighbour(when: &str) -> Option<Vec<Entry>> {
    let site = Site::new();
    let crash = format!(
        r#"if {when}; then echo 'cc1: internal compiler error: in planted, at a.cc:1' >&2; exit 4; fi"#
    );
    site.plant(
        "mine",
        &support::toolchain("gcc-12-host")?,
        &[Fault { when: &["num_teams"], effect: Effect::Compiler(&crash) }],
    );
    let seeds = |patterns| {
        cases_with("core", Dialect::OmpC, patterns)
            .map(|(name, _)| name.rsplit(':').next().unwrap().parse::<u64>().unwrap())
    };
    let fails = seeds(&["num_teams"]).find(|seed| seed % 2 == 1).unwrap();
    let fuzz = |node: &str, shard: &str, seeds: String| {
        let mut command = site.command();
        command.env("SLURMD_NODENAME", node).env("NODE", node).stdout(Stdio::null()).stderr(Stdio::null());
        command.args([
            "fuzz",
            "core",
            "--dialect",
            "omp-c",
            "-t",
            "mine",
            "--jobs",
            "1",
            "--batch",
            "1",
            "--out",
            "out",
            "--shard",
            shard,
            "--seeds",
            &seeds,
        ]);
        command.spawn().unwrap()
    };
    let mut second = fuzz("second", "2/2", "1000..999999".to_owned());
    support::wait_until(|| {
        fs::read_dir(site.path().join("out/nodes")).is_ok_and(|mut files| files.next().is_some())
    });
    fuzz("first", "1/2", format!("{fails}..{fails}")).wait().unwrap();
    second.kill().and_then(|()| second.wait()).unwrap();
    Some(Entry::read_all(&site.path().join("out/findings")).unwrap())
}

#[test]
fn another_node_confirms_a_failure_or_blames_the_first() {
    let Some(everywhere) = with_a_neighbour("[[ $(wc -l <<<\"$sources\") -lt 9 || $NODE == first ]]") else {
        return;
    };
    let environments = &everywhere[0].finding.reproduction.environments;
    assert!(environments.iter().any(|environment| environment == "on another node"), "{environments:?}");
    assert_eq!(with_a_neighbour("[[ $NODE == first ]]").unwrap(), []);
}

#[test]
fn a_mended_entry_keeps_its_id_ticket_notes_and_earlier_program() {
    let Some(lab) = Lab::new(&[Fault { when: &[r"omp target.*collapse\("], effect: SEGFAULT }], "") else {
        return;
    };
    let old = lab.finding(&lab.decide(&nest(Dialect::OmpC, "target simd")));
    succeed(&lab.site, "corpus add . --ticket PR1");
    lab.site.write(&format!("corpus/{}/notes.txt", old.id), "mine");
    // The bug turns out not to need `target`.
    let wrapper = lab.site.path().join("wrappers/faulty-c");
    fs::write(&wrapper, fs::read_to_string(&wrapper).unwrap().replace("omp target", "omp ")).unwrap();
    succeed(&lab.site, &format!("corpus mend {}", old.id));

    let Entry { folder, finding } = Entry::read(&lab.site.path().join("corpus").join(&old.id)).unwrap();
    assert!(!text(&finding).contains("target") && finding.title != old.title, "{}", finding.title);
    assert_eq!((&finding.id, finding.tracking.ticket.as_deref()), (&old.id, Some("PR1")));
    assert_eq!(fs::read_to_string(folder.join("earlier/repro.c")).unwrap(), text(&old));
    assert!(folder.join("notes.txt").exists());
}
