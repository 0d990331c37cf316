//! From a failing case to a finding, with faults planted in GCC.

use std::{
    collections::BTreeSet,
    fs,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
};

use offsmith::internal::{
    base::process::Cancel,
    emit,
    finding::{Decision, Entry, SetAside, Standing, Tree},
    ir::{Block, Dialect, Program, StmtKind},
    oracle,
    reduce::{Cases, Progress, Stage, Workbench},
    run::{Cell, Launch, Outcome, Request, Sample},
    triage::{self, Audience},
};

use crate::{
    lab::{Lab, OFF_BY_A_DIGIT, SEGFAULT, case, decide, nest, written},
    support::{self, Effect, Fault, cases_with, notation},
};

/// `block` with each of its statements and clauses, at any depth, taken out in turn.
fn each_removal(block: &Block) -> Vec<Block> {
    let mut results = Vec::new();
    for (index, stmt) in block.iter().enumerate() {
        let mut variants = Vec::new();
        let mut within = |body: &Block, rebuild: &dyn Fn(Block) -> StmtKind| {
            variants.extend(each_removal(body).into_iter().map(rebuild))
        };
        match &stmt.kind {
            StmtKind::Loop(inner) => within(&inner.body, &|body| {
                StmtKind::Loop(offsmith::internal::ir::Loop { body, ..inner.clone() })
            }),
            StmtKind::Construct { directive, body } => {
                within(body, &|body| StmtKind::Construct { directive: directive.clone(), body });
                for clause in 0..directive.clauses.len() {
                    let mut directive = directive.clone();
                    directive.clauses.remove(clause);
                    variants.push(StmtKind::Construct { directive, body: body.clone() });
                }
            }
            _ => {
                assert_eq!(stmt.blocks().count(), 0, "a reproducer of these faults needs no {:?}", stmt.kind)
            }
        }
        results.push([&block[..index], &block[index + 1..]].concat());
        for kind in variants {
            results.push(block.clone());
            results.last_mut().unwrap()[index].kind = kind;
        }
    }
    results
}

#[test]
fn a_dropped_reduction_gives_a_minimal_reproducer_with_a_control_and_a_witness() {
    let drops = Fault { when: &[], effect: Effect::Edit(r"s/reduction\([^:]*: /firstprivate(/") };
    let Some(lab) = Lab::new(&[drops], "") else { return };
    let mut cases = cases_with("core", Dialect::OmpF, &[r"reduction\("]);
    let case = cases.find(|(name, checked)| lab.cell(name, checked).outcome == Outcome::WrongAnswer).unwrap();
    let finding = lab.finding(&lab.decide(&case));

    let text = &finding.reproducer.sources[0].text.to_string();
    assert!(text.contains("reduction(") && finding.reproducer.lines() <= 20, "{text}");
    assert!(finding.origin.compiler_runs < 150, "{:?}", finding.origin);
    assert!(!finding.controls.is_empty() && !finding.reproduction.is_flaky());
    assert_eq!(finding.row("gcc-12-host").unwrap().standing, Standing::Correct);
    assert_eq!(finding.witnesses().count(), 0, "one family does not witness for itself");
    assert!(finding.legality.checks[0].contains("sanitizers"), "{:?}", finding.legality);
    assert!(finding.legality.rules.iter().any(|rule| rule.feature.contains("reduction")));
    assert_eq!(finding.translation.as_ref().unwrap().matrix[0].standing, Standing::Incorrect);

    let program: Program = finding.program.as_ref().unwrap().programs()[0].clone();
    let checked = oracle::check(program.clone()).unwrap();
    assert_eq!(&emit::standalone(&checked)[0].text, text);
    assert_eq!(checked.expected(), finding.reproducer.expected.as_ref().unwrap().text);
    let removals = each_removal(&program.body);
    assert!(removals.len() >= 5);
    for smaller in
        removals.into_iter().filter_map(|body| oracle::check(Program { body, ..program.clone() }).ok())
    {
        let outcome = lab.cell("smaller", &smaller).outcome;
        assert_ne!(outcome, Outcome::WrongAnswer, "not minimal:\n{}", emit::standalone(&smaller)[0].text);
    }
}

#[test]
fn five_faults_at_once_give_five_findings() {
    let faults = [
        Fault { when: &[r"omp .*collapse\("], effect: SEGFAULT },
        Fault { when: &[r"dist_schedule\("], effect: SEGFAULT },
        Fault { when: &[r"omp .*firstprivate\("], effect: OFF_BY_A_DIGIT },
        Fault { when: &[r"thread_limit\("], effect: Effect::Program("kill -SEGV $$") },
        Fault {
            when: &["pragma acc (parallel|kernels|serial)", "!num_gangs"],
            effect: Effect::Program("kill -SEGV $$"),
        },
    ];
    let Some(lab) = Lab::new(&faults, "") else { return };
    let omp = ["collapse", "dist_schedule", "firstprivate", "thread_limit"];
    let mut cases = Vec::new();
    for wanted in omp {
        // The first case has this fault alone; the others have whatever they have.
        let only = omp.map(|clause| if clause == wanted { clause.to_owned() } else { format!("!{clause}") });
        cases.push(case(Dialect::OmpC, &only.each_ref().map(String::as_str)));
    }
    // `serial` takes no `num_gangs`, so it would have no control.
    cases.extend(cases_with("core", Dialect::AccC, &[faults[4].when, &["!acc serial"]].concat()).take(3));
    cases.extend(cases_with("core", Dialect::OmpC, &["collapse", "dist_schedule"]).take(2));
    cases.push(case(Dialect::OmpF, &["collapse", "!dist_schedule"]));
    let decisions: Vec<_> = cases.iter().map(|case| lab.decide(case)).collect();

    let entries = Entry::read_all(&lab.site.path().join("findings")).unwrap();
    for Entry { finding, .. } in &entries {
        assert!(!finding.controls.is_empty(), "no control for\n{}", finding.reproducer.sources[0].text);
    }
    let cures: BTreeSet<_> = entries.iter().map(|entry| entry.finding.controls[0].kind.as_str()).collect();
    let wanted = [
        "add num_gangs",
        "remove collapse",
        "remove dist_schedule",
        "remove firstprivate",
        "remove thread_limit",
    ];
    assert_eq!((entries.len(), cures), (5, wanted.into()), "{decisions:?}");
    assert_eq!(decisions.iter().filter(|decision| matches!(decision, Decision::New(_))).count(), 5);
    assert_eq!(entries.iter().map(Entry::cell_count).sum::<usize>(), cases.len());
    assert_eq!(entries.iter().filter(|entry| entry.finding.outcome == Outcome::Ice).count(), 2);
    assert_eq!(lab.decide(&cases[0]), decisions[0], "asking again changes nothing");
}

#[test]
fn one_fault_in_two_languages_and_constructs_is_one_finding() {
    let faults = [Fault { when: &[r"omp .*collapse\("], effect: SEGFAULT }];
    let Some(lab) = Lab::new(&faults, "") else { return };
    let disguises = [
        (Dialect::OmpC, "target teams distribute"),
        (Dialect::OmpF, "target simd"),
        (Dialect::OmpC, "target parallel for"),
    ];
    let findings = disguises.map(|(dialect, construct)| lab.reduced(&nest(dialect, construct)));
    assert!(findings.iter().all(|id| *id == findings[0]), "{findings:?}");
}

#[test]
fn a_failure_is_not_blamed_on_a_bug_that_only_a_gpu_has() {
    let faults = [Fault { when: &["omp .*loop", "omp simd"], effect: Effect::Program("kill -SEGV $$") }];
    let Some(lab) = Lab::new(&faults, "") else { return };
    let program = "let a i32[4, 4]; fill a
        !target teams loop map_tofrom(a) do i = 0, 3 { !simd do j = 0, 3 { a[j, i] = i } }; print a";
    let decision = lab.decide(&written(Dialect::OmpC, program));
    assert!(matches!(decision, Decision::New(_)), "{decision}");
}

#[test]
fn two_faults_of_one_clause_with_one_message_stay_apart() {
    let on = [r"omp .*distribute .*collapse\(", r"omp .*simd .*collapse\("];
    let faults = on.each_ref().map(|pattern| Fault { when: std::slice::from_ref(pattern), effect: SEGFAULT });
    let Some(lab) = Lab::new(&faults, "") else { return };
    let [first, second] = ["target teams distribute", "target simd"]
        .map(|construct| lab.reduced(&nest(Dialect::OmpC, construct)));
    assert_ne!(first, second);
}

#[test]
fn one_fault_in_two_forms_of_a_hint_is_one_finding() {
    let Some(lab) = Lab::new(&[Fault { when: &[r"dist_schedule\("], effect: SEGFAULT }], "") else { return };
    let (plain, chunked) = (r"dist_schedule\(static\)", r"dist_schedule\(static, ");
    let [first, second] = [(plain, chunked), (chunked, plain)]
        .map(|(form, other)| lab.reduced(&case(Dialect::OmpC, &[form, &format!("!{other}")])));
    assert_eq!(first, second);
}

#[test]
fn a_failure_that_does_not_need_an_unclaimed_feature_is_a_finding() {
    let fault = Fault { when: &[r"acc .*reduction\("], effect: Effect::Program("kill -SEGV $$") };
    let Some(lab) = Lab::new(&[fault], "") else { return };
    // GCC 12 claims OpenACC 2.6, and a reduction implies `copy` since 2.7.
    let program =
        "let s i32; s = 0; !acc_parallel acc_loop reduction(add: s) do i = 0, 7 { s add= 1 }; print s";
    let checked = oracle::check(notation::program(Dialect::AccC, program)).unwrap();
    let decision = lab.decide(&("implied".to_owned(), checked));
    assert!(matches!(decision, Decision::New(_)), "{decision}");
}

#[test]
fn a_third_cell_costs_its_cure_and_the_witness_and_a_fourth_is_reduced() {
    let count = Effect::Compiler(r#"echo >>"$OFFSMITH_TEST_SITE/runs""#);
    let faults = [Fault { when: &[], effect: count }, Fault { when: &[r"num_teams\("], effect: SEGFAULT }];
    let Some(lab) = Lab::new(&faults, "") else { return };
    let runs = || fs::read(lab.site.path().join("runs")).unwrap().len();
    let costs = cases_with("core", Dialect::OmpC, &["num_teams"]).take(4).map(|(name, checked)| {
        let (cell, before) = (lab.cell(&name, &checked), runs());
        let is_known = AtomicBool::new(true);
        let note = |_| is_known.store(false, Ordering::Relaxed);
        lab.with(|bench| decide(&bench.with_progress(&note), &cell, Cases::one(checked), Audience::User))
            .unwrap();
        (is_known.into_inner(), runs() - before)
    });
    let (known, costs): (Vec<_>, Vec<_>) = costs.unzip();
    assert_eq!((known, costs[2]), (vec![false, true, true, false], 2));
    let entries = Entry::read_all(&lab.site.path().join("findings")).unwrap();
    assert_eq!(entries.iter().map(Entry::cell_count).collect::<Vec<_>>(), [4]);
}

#[test]
fn a_flaky_failure_of_long_loops_is_reduced_and_keeps_its_rate() {
    // Three runs in every ten, so that the test itself is not flaky.
    let sometimes = r#"echo >>"$OFFSMITH_TEST_SITE/runs"
case $(wc -l <"$OFFSMITH_TEST_SITE/runs") in *[258]) "$0.real" | sed 's/$/1/' ;; *) "$0.real" ;; esac"#;
    let long =
        r"for \(.* < (1000[1-9]|100[1-9][0-9]|10[1-9][0-9]{2}|1[1-9][0-9]{3}|[2-9][0-9]{4}|[0-9]{6,});";
    let fault = Fault { when: &["pragma omp target", long], effect: Effect::Program(sometimes) };
    let Some(lab) = Lab::new(&[fault], "") else { return };
    let program = "let a i32[8]; let s i32; let t i32
        fill a; s = 0; t = 0
        !target teams distribute map_tofrom(a)
        do i = 0, 7 { a[i] = a[i] + 2 }
        !target teams distribute map_tofrom(s) reduction(add: s)
        do j = 0, 49999 { s add= 1 }
        print a; print s; print t";
    let (name, checked) = ("long", oracle::check(notation::program(Dialect::OmpC, program)).unwrap());
    let cell = triage::sight(
        &support::runner(),
        name,
        Sample::generated(&lab.catalog, &checked),
        &lab.toolchains[..1],
    )
    .unwrap()
    .remove(0);
    let decision =
        lab.with(|bench| decide(&bench, &cell, Cases::one(checked.clone()), Audience::User)).unwrap();
    let finding = lab.finding(&decision);

    let text = &finding.reproducer.sources[0].text.to_string();
    let bound = regex::Regex::new(long).unwrap().captures(text).unwrap()[1].parse::<u32>().unwrap();
    assert!((10_001..20_002).contains(&bound) && finding.reproducer.lines() <= 20, "{text}");
    assert_eq!((finding.reproduction.failures, finding.reproduction.runs), (15, 50));
    let readme = fs::read_to_string(decision.folder(lab.site.path()).unwrap().join("README.md")).unwrap();
    assert!(readme.contains("Flaky, in 30% of runs"), "{readme}");
}

#[test]
fn a_statement_goes_even_if_a_slice_has_the_same_result() {
    let Some(lab) = Lab::new(&[Fault { when: &["pragma acc serial"], effect: OFF_BY_A_DIGIT }], "") else {
        return;
    };
    let program = "let s i32; proc idle() { }; s = 1; call idle(); !acc_serial copy(s) { s = 2 }; print s";
    let checked = oracle::check(notation::program(Dialect::AccC, program)).unwrap();
    let finding = lab.finding(&lab.decide(&("idle".to_owned(), checked)));
    let text = &finding.reproducer.sources[0].text.to_string();
    assert_eq!(text.matches("void").count(), 1, "{text}");
}

#[test]
fn a_hang_is_reduced() {
    let fault = Fault { when: &["num_workers"], effect: Effect::Program("exec sleep 60") };
    let Some(lab) = Lab::new(&[fault], "run-limit = '1s'") else { return };
    let finding = lab.finding(&lab.decide(&case(Dialect::AccC, &["num_workers"])));
    assert_eq!((finding.outcome, finding.controls[0].kind.as_str()), (Outcome::Hang, "remove num_workers"));
    assert!(finding.reproducer.lines() <= 10, "{}", finding.reproducer.sources[0].text);
    lab.site.assert_no_process_is_left();
}

#[test]
fn an_interrupted_reduction_leaves_its_best_and_resumes() {
    let Some(lab) = Lab::new(&[Fault { when: &[r"collapse\("], effect: SEGFAULT }], "") else { return };
    let (name, checked) = case(Dialect::AccC, &["collapse"]);
    let cell = lab.cell(&name, &checked);
    let (cancel, start) = (Cancel::new(), AtomicUsize::new(0));
    let stop_once_smaller = |Progress { stage, lines, .. }| {
        if start.fetch_max(lines, Ordering::Relaxed) > lines && stage == Stage::Reduction {
            cancel.cancel();
        }
    };
    let runner = support::runner().with_cancel(cancel.clone());
    let bench = Workbench::new(&runner, &lab.toolchains, &lab.catalog, lab.site.path());
    let decision =
        decide(&bench.with_progress(&stop_once_smaller), &cell, Cases::one(checked.clone()), Audience::User)
            .unwrap();
    let Decision::Undecided(Some(folder)) = decision else { panic!("{decision}") };
    let best = fs::read_to_string(folder.join("repro.c")).unwrap();
    assert!(best.contains("collapse(") && folder.join("expected.txt").exists());

    let longest = AtomicUsize::new(0);
    let note = |progress: Progress| _ = longest.fetch_max(progress.lines, Ordering::Relaxed);
    let decision = lab
        .with(|bench| decide(&bench.with_progress(&note), &cell, Cases::one(checked.clone()), Audience::User))
        .unwrap();
    assert!(matches!(decision, Decision::New(_)) && !folder.exists(), "{decision}");
    assert!(longest.into_inner() < start.into_inner(), "it started again");
}

#[test]
fn a_failure_of_batches_only_is_reduced_as_a_batch() {
    let fault = Fault { when: &[r"collapse\(", "offsmith_probe"], effect: SEGFAULT };
    let Some(lab) = Lab::new(&[fault], "") else { return };
    let members = |patterns| {
        cases_with("core", Dialect::AccC, patterns).filter(|(_, checked)| !checked.program().runs_alone())
    };
    let (name, guilty) = members(&["collapse"]).next().unwrap();
    let batch = [members(&["!collapse"]).next().unwrap().1, guilty.clone()];
    let cell = Cell::new(name, "faulty", Outcome::Ice, "internal compiler error: Segmentation fault");
    assert_eq!(
        lab.with(|bench| decide(&bench, &cell, Cases::one(guilty.clone()), Audience::User)).unwrap(),
        Decision::NotReproduced
    );
    let finding =
        lab.finding(&lab.with(|bench| decide(&bench, &cell, Cases::batch(batch), Audience::User)).unwrap());
    assert!(matches!(&finding.program, Some(Tree::Batch(members)) if members.len() == 1));
    assert_eq!(finding.row("gcc-12-host").unwrap().standing, Standing::Correct);
}

#[test]
fn trouble_with_the_machine_is_no_finding() {
    let full = Effect::Compiler(
        "echo 'cc1: fatal error: error writing to x.s: No space left on device' >&2; exit 1",
    );
    let Some(lab) = Lab::new(&[Fault { when: &[], effect: full }], "") else { return };
    let (name, checked) = case(Dialect::OmpC, &[]);
    let decision = lab
        .with(|bench| {
            decide(
                &bench,
                &Cell::new(name, "faulty", Outcome::Ice, ""),
                Cases::one(checked.clone()),
                Audience::User,
            )
        })
        .unwrap();
    assert!(matches!(&decision, Decision::Environment(why) if why.contains("No space")), "{decision}");
    assert!(!lab.site.path().join("findings").exists());
}

#[test]
fn two_families_that_agree_on_another_answer_make_the_oracle_suspect() {
    let fault = || [Fault { when: &["num_gangs"], effect: OFF_BY_A_DIGIT }];
    let Some(mut lab) = Lab::new(&fault(), "") else { return };
    lab.site.plant("stranger", &lab.toolchains[1], &fault());
    lab.site.configure("family = 'other'");
    lab.toolchains.push(lab.site.toolchain("stranger"));
    let decision = lab.decide(&case(Dialect::AccC, &["num_gangs"]));
    assert!(matches!(decision, Decision::SuspectOracle(_)), "{decision}");
    assert!(
        matches!(lab.finding(&decision).set_aside, Some(SetAside::SuspectOracle(why)) if why.contains("stranger"))
    );
    assert!(!lab.site.path().join("findings").exists());
}

#[test]
fn what_an_older_release_accepts_it_must_get_right_unless_the_rule_is_newer() {
    // GCC 12 claims OpenMP 4.5. `loop` came with 5.0, and so did the rule that a reduction's result is copied back.
    let newer_word =
        "let a i32[4]; fill a; !target teams loop map_tofrom(a) do i = 0, 3 { a[i] = 5 }; print a";
    let newer_rule =
        "let s i32; s = 2; !target teams distribute reduction(add: s) do i = 0, 3 { s add= 1 }; print s";
    let refuses = Effect::Compiler("echo 'a.c:1:1: error: expected a clause' >&2; exit 1");
    let decided = |when, effect, program| {
        let lab = Lab::new(&[Fault { when, effect }], "")?;
        let (name, checked) = written(Dialect::OmpC, program);
        let result = support::runner()
            .run(&lab.toolchains[0], &Request::for_case(&checked), &Launch::expecting(checked.expected()))
            .unwrap();
        let cell = Cell::new(name, "faulty", result.outcome, result.message);
        lab.with(|bench| decide(&bench, &cell, Cases::one(checked), Audience::Folder)).ok()
    };
    let (with_loop, unmapped) = (&[r"pragma omp .*\bloop\b"][..], &["target.*reduction", r"!map\("][..]);
    let Some(crash) = decided(with_loop, Effect::Program("kill -SEGV $$"), newer_word) else { return };
    let decisions = [
        crash,
        decided(with_loop, SEGFAULT, newer_word).unwrap(),
        decided(with_loop, refuses, newer_word).unwrap(),
        decided(unmapped, OFF_BY_A_DIGIT, newer_rule).unwrap(),
    ];
    assert!(
        matches!(
            decisions,
            [Decision::New(_), Decision::New(_), Decision::Unsupported(_), Decision::Unsupported(_)]
        ),
        "{decisions:?}"
    );
}
