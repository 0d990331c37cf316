//! Hazards: how they are learnt, kept, applied, and switched off.

use std::{collections::HashSet, fs, path::Path, sync::Arc};

use offsmith::internal::{
    edit, emit,
    finding::{Entry, built_in},
    grammar::Catalog,
    hazard::{self, Avoidance, Experience, Hazard, HazardKind, Lesson, Outline, Review},
    ir::Dialect,
    journal::read_cells,
    known::{HazardStore, Homes},
    oracle::{self, Checked},
    run::{Cell, Outcome},
};

use crate::{
    campaign::{run, succeed},
    support::{self, Effect, Fault, Site, notation},
};

/// Crashes the compiler for as long as the site has no file `mended`.
const CRASH: Effect<'_> = Effect::Compiler(
    r#"[ -e "$OFFSMITH_TEST_SITE/mended" ] || { echo 'x.c:1:1: internal compiler error: in planted, at omp.cc:1' >&2; exit 1; }"#,
);
const FUZZ: &str = "fuzz tiny --dialect omp-c -t mine --jobs 2";

/// A site whose toolchain `mine` has these faults, and whose stratum `tiny` has few features.
fn planted(faults: &[Fault<'_>]) -> Option<Site> {
    let site = Site::new();
    site.configure("discover = true\ngrammars = ['.']");
    site.write(
        "strata/tiny.toml",
        "version = 1\nmain_share = 0.0\n\
         features = ['omp.teams', 'omp.distribute', 'omp.num_teams', 'omp.thread_limit', 'omp.combined']\n\
         [weights]\n'omp.teams' = 1000\n'omp.num_teams' = 1000\n'omp.thread_limit' = 600\n\
         [sizes]\nhost_statements = [2, 2]\nvariables = [1, 2]\nkernel_statements = [1, 1]\nlarge_share = 0.0\n",
    );
    site.plant("mine", &support::toolchain("gcc-12-host")?, faults);
    site.configure("optimize = '-O0'");
    Some(site)
}

fn cells(site: &Site, folder: &str) -> Vec<Cell> {
    let mut cells = Vec::new();
    read_cells(&site.path().join(folder), |cell| cells.push(cell)).unwrap();
    cells
}

fn findings(site: &Site, folder: &str) -> Vec<Entry> {
    Entry::read_all(&site.path().join(folder).join("findings")).unwrap()
}

fn lost(cells: &[Cell], feature: &str) -> usize {
    cells.iter().filter(|cell| cell.removed.iter().any(|name| name == feature)).count()
}

fn program(text: &str) -> Checked {
    oracle::check(notation::program(Dialect::OmpC, text)).unwrap()
}

fn kernel(directive: &str) -> String {
    format!("!{directive} map_tofrom(a) do i = 0, 3 {{ a[i] = a[i] + 1 }}\n")
}

fn kernels(directives: &[&str]) -> Checked {
    program(&format!(
        "let a i32[4]; fill a\n{}print a",
        directives.iter().map(|one| kernel(one)).collect::<String>()
    ))
}

fn text(checked: &Checked) -> String {
    emit::standalone(checked).remove(0).text.to_string()
}

/// The hazard of a compiler that crashes on the programs that `fails` accepts.
fn learnt(witness: &Checked, fails: impl Fn(&str) -> bool) -> Hazard {
    learnt_as(Outcome::Ice, witness, fails)
}

fn learnt_as(outcome: Outcome, witness: &Checked, fails: impl Fn(&str) -> bool) -> Hazard {
    let catalog = Catalog::builtin();
    let (failing, passing): (Vec<_>, _) =
        hazard::experiments(witness, &catalog).into_iter().partition(|tried| fails(&text(&tried.program)));
    let lesson = Lesson::learn(witness, outcome, passing, &failing, None, &catalog);
    Hazard::new(HazardKind::Bug, "gcc", outcome, "in planted", witness, lesson)
}

#[test]
fn wrong_answers_that_share_only_a_construct_are_two_bugs() {
    let in_simd = |clause: &'static str, text: &str| {
        let fails = |text: &str| text.lines().any(|line| line.contains("simd") && line.contains(clause));
        learnt_as(Outcome::WrongAnswer, &program(text), fails)
    };
    let reduced = in_simd(
        "reduction",
        "let a i32[2]; a[1] = 1; !target simd reduction(add: a[1]) do i = 0, 1 { a[1] add= 1 }; print a[1]",
    );
    let linear = in_simd(
        "linear",
        "let a i32[2]; let x i32; x = 0; !target simd linear(2: x) do i = 0, 1 { a[i] = x; x = x + 2 }; print a",
    );
    let catalog = Catalog::builtin();
    assert!(!reduced.is_same_bug(&linear, &catalog) && !linear.is_same_bug(&reduced, &catalog));
    assert!(linear.is_same_bug(&linear, &catalog));
}

#[test]
fn every_corpus_entry_has_a_hazard_and_every_built_in_bug_an_entry() {
    let (catalog, hazards) = (Catalog::builtin(), HazardStore::built_in().collect::<Vec<_>>());
    let entries: HashSet<_> = built_in().iter().map(|finding| &finding.id).collect();
    for hazard in &hazards {
        let witness = hazard.witness(&catalog).unwrap_or_else(|| panic!("the oracle refuses {}", hazard.id));
        assert!(hazard.pattern.matches(&Outline::of(&witness, &catalog)), "{}", hazard.id);
        assert!(Path::new("hazards").join(format!("{}.json", hazard.id)).exists(), "{}", hazard.id);
        match &hazard.finding {
            Some(finding) => assert!(entries.contains(finding), "{} names no entry", hazard.id),
            None => {
                assert_eq!(hazard.kind, HazardKind::Missing, "{} hides a bug that has no entry", hazard.id)
            }
        }
    }
    let covered: HashSet<_> = hazards.iter().filter_map(|hazard| hazard.finding.as_ref()).collect();
    assert_eq!(&entries - &covered, HashSet::new());
}

#[test]
fn a_pattern_is_what_meets_at_one_place_and_its_cure_stays_there() {
    let catalog = Catalog::builtin();
    let meets =
        |text: &str| text.lines().any(|line| line.contains("num_teams") && line.contains("thread_limit"));
    let hazard = learnt(&program("!target teams num_teams(2) thread_limit(4) { }"), meets);
    assert_eq!(hazard.pattern.terms(), ["omp.num_teams", "omp.teams", "omp.thread_limit"].into());

    let apart = ["target teams distribute num_teams(2)", "target teams distribute thread_limit(4)"];
    assert!(!hazard.pattern.matches(&Outline::of(&kernels(&apart), &catalog)));
    let case =
        kernels(&[apart[0], "target teams distribute parallel for num_teams(3) thread_limit(5)", apart[1]]);
    let cured = Avoidance::new(&case, &Outline::of(&case, &catalog), &[&hazard], &catalog);
    let (before, after) = (text(&case), text(&cured.program));
    assert!(!meets(&after) && after.contains("target teams distribute parallel for"), "{after}");
    assert_eq!(before.lines().zip(after.lines()).filter(|(a, b)| a != b).count(), 1, "{after}");
    assert_eq!(cured.avoided, [(hazard.id, Vec::new())].into(), "no feature is lost");
}

#[test]
fn roles_that_meet_in_one_variable_can_be_avoided() {
    let catalog = Catalog::builtin();
    let text = "let x i32; let y i32; x = 2; y = 3; !target depend_out(x) { x = y }; print x";
    let case = oracle::check(notation::program(Dialect::OmpF, text)).unwrap();
    let outline = Outline::of(&case, &catalog);
    let hazards: Vec<_> = HazardStore::built_in()
        .filter(|hazard| hazard.family == "llvm" && hazard.dialect() == Dialect::OmpF)
        .filter(|hazard| hazard.is_avoidable(&catalog) && hazard.pattern.terms().contains("is.written"))
        .collect();
    let cured = Avoidance::new(&case, &outline, &Vec::from_iter(&hazards), &catalog);
    assert!(self::text(&cured.program).contains("private(x)"), "{}", self::text(&cured.program));
    assert_eq!(cured.program.expected(), case.expected());
}

#[test]
fn a_construct_inside_its_like_is_told_from_one_alone() {
    let catalog = Catalog::builtin();
    let nest = "let a i32[4, 4]; fill a
        !target teams loop map_tofrom(a) do i = 0, 3 { !loop do j = 0, 3 { a[i, j] = i + j } }
        print a";
    let hazard = learnt(&program(nest), |text| text.matches(" loop").count() == 2);
    assert!(hazard.pattern.to_string().contains("(outside)"), "{}", hazard.pattern);
    assert!(!hazard.pattern.matches(&Outline::of(&kernels(&["target teams loop"; 2]), &catalog)));

    let case = program(nest);
    let cured = Avoidance::new(&case, &Outline::of(&case, &catalog), &[&hazard], &catalog);
    assert_eq!(text(&cured.program).matches(" loop").count(), 1);
}

#[test]
fn a_pattern_whose_programs_mostly_pass_is_narrowed() {
    let catalog = Catalog::builtin();
    let witness = kernels(&["target teams distribute simd num_teams(2)"]);
    let wide = learnt(&witness, |text| text.contains("num_teams"));
    let outline = |directive| Outline::of(&kernels(&[directive]), &catalog);
    let (sound, mut experience) = ("target teams distribute num_teams(3)", Experience::default());
    experience.add(outline("target teams distribute parallel for simd num_teams(4)"), Some(wide.signature()));
    experience.add(outline(sound), None);
    assert!(matches!(experience.review(&wide, &wide.signature(), &catalog), Review::Fair));
    (0..8).for_each(|_| experience.add(outline(sound), None));
    let Review::Narrowed(narrow) = experience.review(&wide, &wide.signature(), &catalog) else { panic!() };
    assert_eq!(&narrow.pattern.terms() - &wide.pattern.terms(), ["omp.simd"].into());
    assert_eq!((&narrow.id, narrow.revision), (&wide.id, 1));
}

#[test]
fn a_witness_that_smuggles_code_in_is_never_run() {
    let witness = kernels(&["target teams distribute num_teams(2)"]);
    let json = learnt(&witness, |text| text.contains("num_teams")).to_json();
    let read = |json: &str| serde_json::from_str::<Hazard>(json).unwrap().witness(&Catalog::builtin());
    assert_eq!(read(&json), Some(witness));
    let hint = r#""clauses":[{"hint":{"feature":"omp.dist_schedule","on":["teams"],"text":"HINT"}},"#;
    let with_hint = |text: &str| json.replacen(r#""clauses":["#, &hint.replace("HINT", text), 1);
    assert!(read(&with_hint("dist_schedule(static)")).is_some());
    for smuggled in [r"\nabort();", "if(abort())", r#"if(system(\"x\"))"#] {
        assert_eq!(read(&with_hint(smuggled)), None, "{smuggled}");
    }
    assert_eq!(read(&json.replace(r#""name":"a""#, r#""name":"b; abort(); int a""#)), None);
}

#[test]
fn what_one_campaign_learns_the_next_avoids_until_it_is_mended() {
    let Some(site) = planted(&[Fault { when: &["num_teams"], effect: CRASH }]) else { return };
    let status = |line: &str| run(&site, &format!("{FUZZ} --fail-on-new {line}")).status.code();
    assert_eq!(status("--seeds 1..9 --out first"), Some(1));
    assert_eq!((findings(&site, "first").len(), findings(&site, "data").len()), (1, 1));

    let summary = succeed(&site, &format!("{FUZZ} --fail-on-new --seeds 11..30 --out second"));
    let second = cells(&site, "second");
    assert!(findings(&site, "second").is_empty() && lost(&second, "omp.num_teams") >= 4, "{summary}");
    assert!(second.iter().all(|cell| cell.outcome.is_failure() == cell.spared.is_some()), "{second:?}");
    assert!(summary.contains("mine: omp.num_teams + omp.teams; lost omp.num_teams"), "{summary}");
    succeed(&site, "report second");
    let report = fs::read_to_string(site.path().join("second/report/report.md")).unwrap();
    assert!(report.contains("Why cases were changed") && report.contains("omp.num_teams ("), "{report}");

    let stored = || fs::read_dir(site.path().join("data/hazards")).unwrap().count();
    let before = stored();
    succeed(&site, &format!("{FUZZ} --seeds 11..19 --no-reduce --rediscover --out blind"));
    assert!(cells(&site, "blind").iter().any(|cell| cell.outcome == Outcome::Ice) && stored() == before);

    site.write("mended", "");
    assert_eq!(status("--seeds 11..30 --out third"), Some(0));
    assert_eq!(lost(&cells(&site, "third"), "omp.num_teams"), 0);
}

#[test]
fn a_second_bug_behind_the_same_clause_is_still_found() {
    let behind = r#"[ ! -e "$OFFSMITH_TEST_SITE/deeper" ] || { echo 'x.c:1:1: internal compiler error: in behind, at omp.cc:2' >&2; exit 1; }"#;
    let faults = [
        Fault {
            when: &["num_teams.*thread_limit|thread_limit.*num_teams"],
            effect: Effect::Compiler(behind),
        },
        Fault { when: &["num_teams"], effect: CRASH },
    ];
    let Some(site) = planted(&faults) else { return };
    succeed(&site, &format!("{FUZZ} --seeds 1..9 --out first"));
    site.write("deeper", "");
    // The seeds of this shard are those that spare a hazard.
    succeed(&site, &format!("{FUZZ} --seeds 1..100 --shard 10/10 --out second"));
    let messages: Vec<_> = findings(&site, "second").into_iter().map(|entry| entry.finding.message).collect();
    assert!(messages.len() == 1 && messages[0].contains("in behind"), "{messages:?}");
}

#[test]
fn a_refused_combination_is_learnt_without_a_finding_and_spares_its_parts() {
    let lack = Effect::Compiler("echo 'a.c:1:1: sorry, unimplemented: that' >&2; exit 1");
    let both = "num_teams.*thread_limit|thread_limit.*num_teams";
    let Some(site) = planted(&[Fault { when: &[both], effect: lack }]) else { return };
    succeed(&site, &format!("{FUZZ} --seeds 1..16 --fail-on-new --out first"));
    assert!(cells(&site, "first").iter().any(|cell| cell.outcome == Outcome::Unsupported));
    assert!(findings(&site, "first").is_empty());

    // A missing feature is no bug, so it is not discovered again.
    succeed(&site, &format!("{FUZZ} --seeds 1..16 --no-reduce --rediscover --out second"));
    let second = cells(&site, "second");
    assert!(
        second.iter().all(|cell| cell.outcome == Outcome::Correct || cell.spared.is_some()),
        "{second:?}"
    );
    let one_part_only = |cell: &&Cell| cell.removed.iter().filter(|name| name.contains('_')).count() < 2;
    assert_eq!(second.iter().filter(one_part_only).count(), second.len());
}

#[test]
fn a_teams_folder_counts_and_a_store_that_cannot_be_written_only_warns() {
    let Some(site) = planted(&[Fault { when: &["num_teams"], effect: CRASH }]) else { return };
    // Permissions would not stop root.
    site.write("data", "");
    let first = run(&site, &format!("{FUZZ} --seeds 1..9 --out first"));
    let warnings = String::from_utf8_lossy(&first.stderr);
    assert!(first.status.success() && warnings.contains("what this run learns stays in first"), "{warnings}");

    // A corpus has findings alone.
    succeed(&site, "corpus add first --corpus team");
    let config = fs::read_to_string(site.path().join("offsmith.toml")).unwrap();
    for (home, out) in [("first", "a"), ("team", "b")] {
        site.write("offsmith.toml", format!("known = ['{home}']\n{config}"));
        succeed(&site, &format!("{FUZZ} --seeds 11..19 --fail-on-new --out {out}"));
        assert!(lost(&cells(&site, out), "omp.num_teams") > 0, "{home}");
    }
    site.write("offsmith.toml", format!("known = ['absent']\n{config}"));
    crate::campaign::assert_refused(&site, FUZZ, "`known` names this folder");
}

#[test]
fn writers_share_a_store_and_a_damaged_file_costs_only_itself() {
    let (site, catalog) = (Site::new(), Catalog::builtin());
    let homes = || Homes { user: Some(site.path().join("data")), ..Homes::default() };
    let open = |out: &str| HazardStore::open(&site.path().join(out), homes(), &catalog).unwrap();
    let hazard =
        learnt(&kernels(&["target teams distribute num_teams(2)"]), |text| text.contains("num_teams"));
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let mut own = hazard.clone();
            own.id = format!("{}{}", own.id, writer % 4);
            scope.spawn(move || {
                (0..10).for_each(|_| open(&format!("out{writer}")).learn(own.clone()).unwrap())
            });
        }
    });
    site.write("data/hazards/torn.json", &hazard.to_json()[..99]);
    site.write("data/hazards/later.json", r#"{"version": 7}"#);
    let store = open("reader");
    let warnings = store.take_warnings().join("\n");
    assert_eq!(store.of_family("gcc").len(), 4);
    assert!(
        warnings.contains("torn.json") && warnings.contains("later.json: format version 7"),
        "{warnings}"
    );
}

#[test]
fn new_seeds_differ_between_folders_and_stay_within_one() {
    let Some(site) = planted(&[]) else { return };
    let seeds = |out: &str| {
        succeed(&site, &format!("{FUZZ} --seeds new --time 3s --no-reduce --out {out}"));
        let seed = |cell: &Cell| cell.case.rsplit(':').next().unwrap().parse::<u64>().unwrap();
        cells(&site, out).iter().map(seed).map(|seed| seed / 100_000_000).collect::<HashSet<_>>()
    };
    let (first, again, other) = (seeds("a"), seeds("a"), seeds("b"));
    assert!(
        first.len() == 1 && first == again && first != other && !first.contains(&0),
        "{first:?} {other:?}"
    );
}

#[test]
fn a_development_build_is_not_taken_on_trust() {
    let Some(gcc) = support::toolchain("gcc-12-host") else { return };
    let mut hazard = learnt(&kernels(&["target teams distribute num_teams(2)"]), |_| false);
    let mut record = gcc.record();
    hazard.record(&record, true);
    assert_eq!(hazard.on_record(&record), Some(true));
    Arc::make_mut(&mut record.compilers)
        .values_mut()
        .for_each(|compiler| compiler.version += " 20300101 (experimental)");
    assert_eq!(hazard.on_record(&record), None);
}

#[test]
fn no_control_that_a_corpus_entrys_pattern_names_has_the_pattern() {
    let catalog = Catalog::builtin();
    let (mut told, mut all) = (0, 0);
    for finding in built_in() {
        let hazard = finding.hazards(&catalog).remove(0);
        let witness = hazard.witness(&catalog).unwrap();
        let is_first =
            |edit: &edit::Edit| edit.describe(witness.program()) == finding.controls[0].description;
        let Some(edit) = edit::controls(&witness, &catalog).into_iter().find(is_first) else { continue };
        let control = oracle::check(edit.apply(witness.program()).unwrap()).unwrap();
        all += 1;
        told += usize::from(!hazard.pattern.matches(&Outline::of(&control, &catalog)));
    }
    // The others only add a clause or change a number.
    assert!(10 * told >= 8 * all && 10 * all >= 9 * built_in().len(), "{told} of {all}");
}
