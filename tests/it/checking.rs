//! `check`: what it reads from text, and what it warns of.

use std::{collections::BTreeSet, fs, sync::Arc};

use offsmith::internal::{
    base::process::Cancel,
    check::{CodeSurvey, Codebase, outlines},
    emit,
    finding::{self, Listing},
    generate::{CaseId, generate},
    grammar::Catalog,
    hazard::{Hazard, Outline},
    ir::{Dialect, Meaning, SourceFile, Trait},
    known::HazardStore,
};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::{self, Effect, Fault, Site, applications};

#[test]
fn most_reproducers_of_the_corpus_are_flagged_and_none_of_their_controls() {
    let (catalog, findings): (_, Vec<_>) = (Catalog::builtin(), finding::built_in().iter().collect());
    let hazards: Vec<Arc<Hazard>> = HazardStore::built_in().map(Arc::new).collect();
    let files = |folder: String, listing: &Listing| -> Vec<_> {
        let file = |source: &finding::Attachment| SourceFile {
            name: format!("{folder}/{}", source.name),
            text: source.text.clone(),
        };
        listing.sources.iter().map(file).collect()
    };
    let programs = findings.iter().flat_map(|finding| {
        let listings =
            [&finding.reproducer].into_iter().chain(finding.controls.iter().map(|control| &control.listing));
        listings.flat_map(|listing| files(finding.id.clone(), listing))
    });
    let survey =
        CodeSurvey::of(&Codebase::of_files(programs), &hazards, &findings, &catalog, (1, &Cancel::default()))
            .unwrap();
    assert_eq!(survey.problems, []);

    let mut flagged = 0;
    for finding in &findings {
        let toolchain = &finding.home().unwrap().toolchain;
        let matched = |stem: &str| -> Vec<&Hazard> {
            let own = survey.matches.iter().filter(|(place, _)| {
                place.file.to_string_lossy().starts_with(&format!("{}/{stem}", finding.id))
            });
            own.flat_map(|(_, matches)| matches)
                .map(|(hazard, _)| &**hazard)
                .filter(|hazard| hazard.family == toolchain.family)
                .collect()
        };
        // A reproducer must get its own bug, and a control none that its toolchain might have.
        let is_own = |hazard: &&Hazard| {
            hazard.finding.as_ref() == Some(&finding.id) && hazard.on_record(toolchain) != Some(false)
        };
        flagged += usize::from(matched("repro").iter().any(is_own));
        let wrong = matched("control").into_iter().find(|hazard| hazard.on_record(toolchain) != Some(false));
        assert_eq!(wrong.map(|hazard| &hazard.id), None, "a control of {}", finding.id);
    }
    println!("{flagged} of {} reproducers are flagged", findings.len());
    assert!(100 * flagged >= 70 * findings.len(), "{flagged} of {}", findings.len());
}

#[test]
fn the_text_of_a_generated_program_has_the_features_of_its_tree() {
    use Trait::*;
    let catalog = Catalog::builtin();
    let is_compared = |meaning| match meaning {
        Meaning::Construct(_)
        | Meaning::List(_)
        | Meaning::Modifier(_)
        | Meaning::Flag(_)
        | Meaning::Setting(_) => true,
        Meaning::Level(_) | Meaning::Defaultmap(_) | Meaning::Reduction(_) | Meaning::Routine(_) => true,
        Meaning::Trait(shown) => {
            (Allocatable..=Mapper).contains(&shown)
                && ![ScalarReference, RecordArray, Reallocation, ZeroSize].contains(&shown)
                || [
                    MemberItem,
                    Tile,
                    Linear,
                    ArrayReduction,
                    Combined,
                    StridedLoop,
                    NegativeStep,
                    NonRectangular,
                ]
                .contains(&shown)
                || (AtomicRead..=AtomicCompare).contains(&shown)
        }
        _ => false,
    };
    let (mut shared, mut lost) = (0, Vec::new());
    for id in Dialect::ALL
        .into_iter()
        .flat_map(|dialect| (1..=25).map(move |seed| CaseId { stratum: "small".into(), dialect, seed }))
    {
        let case = generate(&catalog, &id).unwrap();
        let files = emit::standalone(&case);
        let whole = SourceFile {
            name: files[0].name.clone(),
            text: bstr::join("\n", files.iter().map(|file| &file.text)).into(),
        };
        let (tree, text) = (
            Outline::of(&case, &catalog),
            outlines(&Codebase::of_files([whole]), id.dialect, &catalog).remove(0).unwrap(),
        );
        for name in catalog
            .all_features()
            .iter()
            .filter(|feature| is_compared(feature.meaning))
            .map(|feature| &feature.name)
        {
            assert!(tree.has(name) || !text.has(name), "the text of {id} seems to have {name}");
            shared += usize::from(text.has(name));
            lost.extend((tree.has(name) && !text.has(name)).then(|| format!("{id} {name}")));
        }
    }
    // A directive that is written as a routine, and a variable that nothing uses, are not read.
    assert!(lost.len() * 50 < shared, "{shared}: {lost:?}");
}

/// The exit status of `check -t gcc-12-cpu`, what it prints, and what it remarks.
fn check(site: &Site, arguments: &str) -> (i32, String, String) {
    let output =
        site.offsmith().args(["check", "-t", "gcc-12-cpu"]).args(arguments.split(' ')).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn lines_of(json: &str) -> Vec<Value> {
    json.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each as `FILE:LINE` and the end of its finding's id.
fn places(json: &str) -> BTreeSet<String> {
    let place = |line: &Value| {
        let finding = line["finding"].as_str().unwrap();
        format!("{}:{} {}", line["file"].as_str().unwrap(), line["line"], &finding[finding.len() - 6..])
    };
    lines_of(json).iter().map(place).collect()
}

const STRIDED: &str = "subroutine thin(a, n)\n  integer :: n, i, j\n  real :: a(n, n)\n  !$omp simd &\n  !$omp& collapse(2)\n  \
    do j = 1, n, 2\n    do i = 1, n\n      a(i, j) = 0\n    end do\n  end do\nend subroutine\n";

#[test]
fn a_warning_has_its_place_its_finding_its_ticket_and_a_workaround() {
    let (site, Some(_)) = (Site::new(), support::toolchain("gcc-12-cpu")) else { return };
    site.write("src/a b[1].f90", STRIDED);
    site.write("src/cured.f90", STRIDED.replace("n, 2", "n"));
    site.offsmith()
        .args([
            "corpus",
            "add",
            concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/corpus/gcc-omp-f-ice-collapse-on-target-simd-strided-9cea05"
            ),
            "--ticket",
            "PR1234",
        ])
        .assert()
        .success();
    let (status, text, remarks) = check(&site, "src --sarif out/log.sarif");
    let lines: Vec<_> = text.lines().collect();
    assert_eq!((status, lines.len()), (1, 3), "{text}{remarks}");
    assert!(
        lines[0].starts_with("src/a b[1].f90:4: warning: ")
            && lines[0].contains("gcc-12-cpu")
            && lines[0].ends_with("-9cea05]")
    );
    assert!(
        lines[1].starts_with("src/a b[1].f90:4: note: workaround")
            && lines[1].contains("a step of 1 instead")
    );
    assert!(lines[2].contains("ticket PR1234; fixed in gcc 13.5.0"), "{text}");
    assert!(
        remarks.contains("1 warning in 2 files of 22 lines")
            && remarks.contains("could not be judged from text"),
        "{remarks}"
    );

    let log: Value = serde_json::from_slice(&fs::read(site.path().join("out/log.sarif")).unwrap()).unwrap();
    let (run, place) = (
        &log["runs"][0],
        json!({"artifactLocation": {"uri": "src/a%20b%5B1%5D.f90"}, "region": {"startLine": 4}}),
    );
    assert_eq!(
        (&log["version"], &run["results"][0]["locations"][0]["physicalLocation"]),
        (&json!("2.1.0"), &place)
    );
    assert_eq!(run["results"][0]["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    let line = lines_of(&check(&site, "src --json").1).remove(0);
    assert_eq!([&line["toolchains"], &line["variables"]], [&json!(["gcc-12-cpu"]), &json!([])]);
    assert_eq!(check(&site, "src/cured.f90").0, 0);
    assert_eq!(check(&site, "src --sarif src/cured.f90").0, 2);
}

#[test]
fn a_hazard_counts_only_where_its_witness_fails() {
    let (site, Some(real)) = (Site::new(), support::toolchain("gcc-12-host")) else { return };
    site.write("thin.f90", STRIDED);
    // No result is on record for this level, so the witness is run.
    site.plant("mended", &real, &[Fault { when: &["collapse"], effect: Effect::Edit("s/collapse.2.//") }]);
    for (toolchain, status) in [("gcc-12-host-O1", 1), ("mended-O3", 0)] {
        site.offsmith().args(["check", "thin.f90", "-t", toolchain]).assert().code(status);
    }
}

#[test]
fn every_way_to_write_a_place_is_read() {
    let (site, Some(_)) = (Site::new(), support::toolchain("gcc-12-cpu")) else { return };
    site.write(
        "crlf.F90",
        [b"\xef\xbb\xbf! caf\xe9\r\n", STRIDED.to_uppercase().replace('\n', "\r\n").trim_end().as_bytes()]
            .concat(),
    );
    site.write(
        "fixed.f",
        "      SUBROUTINE THIN(A, N)\n      REAL A(N,\n     & N)\nC$OMP SIMD\nC$OMP+COLLAPSE(2)\n      DO 10 J = 1, N, 2\n      \
         DO 10 I = 1, N\n   10 A(I, J) = 0\n      END\n",
    );
    site.write(
        "lib/types.f90",
        "module types\n  type t\n    integer :: u, v\n  end type\n  type(t) :: shared\nend module\n",
    );
    site.write(
        "user.f90",
        "subroutine s\n  use types, only: r => shared\n  !$acc serial\n  !$acc atomic\n  r%u = r%u + r%v\n  !$acc end serial\nend\n",
    );
    site.write("include/loops.h", "#define DO(x) _Pragma(#x)\n#define SUM(v) DO(acc parallel loop reduction(+: v))\ntypedef int bins[4];\n");
    site.write(
        "macro.cpp",
        "#include <loops.h>\nnamespace n { template <class T> struct S { void f() {\n  bins b{};\n#if LEVEL > 1\n  SUM(b)\n#endif\n  \
         for (int i = 0; i < 4; i++) b[i]++;\n} }; }\n",
    );
    site.write("lone.hpp", "inline void g() { int a[2] = {};\n#pragma omp simd reduction(+: a[1:1])\n  for (int i = 0; i < 9; i++) a[1] += i;\n}\n");
    let (_, json, remarks) = check(&site, ". --json");
    let found = ["crlf.F90:5 9cea05", "fixed.f:4 9cea05", "lone.hpp:2 d50a2b", "user.f90:4 ff9ae4"];
    assert_eq!(places(&json), found.map(str::to_owned).into(), "{remarks}");

    let command = json!([{"directory": site.path().join("lib"), "file": "../macro.cpp", "command": "g++ -I ../include '-DLEVEL=1 + 1' -c ../macro.cpp"}]);
    site.write("build/compile_commands.json", command.to_string());
    for arguments in ["build/compile_commands.json --json", "macro.cpp include --json --flags -DLEVEL=2"] {
        assert!(places(&check(&site, arguments).1).contains("macro.cpp:5 b59978"), "{arguments}");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let (site, Some(_)) = (Site::new(), support::toolchain("gcc-12-cpu")) else { return };
    site.write("src/good.f90", STRIDED);
    site.write(
        "src/off.F90",
        format!("#ifdef GPU\n{STRIDED}#endif\nsubroutine s\n use absent\n !$omp barrier\nend\n"),
    );
    site.write("src/wide.c", b"i\0n\0t\0");
    site.write("src/open.c", "void f() {\n#pragma omp barrier\n");
    site.write("src/cut.f90", STRIDED.replacen("end do", "", 1));
    site.write(
        "src/deep.c",
        format!("void f() {{\n#pragma omp barrier\n{}{}}}", "{".repeat(9000), "}".repeat(9000)),
    );
    let (status, text, remarks) = check(&site, "src");
    assert!(status == 2 && text.starts_with("src/good.f90:4: warning"), "{text}");
    for remark in [
        "wide.c: not a text file",
        "open.c:1: this `{` has no partner",
        "cut.f90:6: this `do` has no `end do`",
        "256 levels",
        "(src/off.F90:5)",
        "module absent",
    ] {
        assert!(remarks.contains(remark), "{remark}: {remarks}");
    }
    site.write("notes/plan.txt", "");
    site.write("bad.json", "{}");
    for (path, why) in [
        ("notes", "holds no C"),
        ("notes/plan.txt", "not a C"),
        ("bad.json", "not a compilation database"),
        ("none.c", "No such file"),
    ] {
        let (status, _, said) = check(&site, path);
        assert!(status == 2 && said.contains(why), "{said}");
    }
}

#[test]
fn a_directive_goes_on_past_conditionals_and_ends_before_its_comment() {
    let terms = |directive: &str| {
        let text = format!("integer :: a(9)\n{directive}\ndo i = 1, 9\n  a(i) = 0\nend do\nend\n").into();
        let codebase = Codebase::of_files([SourceFile { name: "a.F90".into(), text }]);
        let outline = outlines(&codebase, Dialect::AccF, &Catalog::builtin()).remove(0).unwrap();
        ["acc.copyin", "acc.copyout", "acc.gang"].map(|term| outline.has(term))
    };
    let split = "!$acc parallel loop & ! why\n#if 0\n!$acc copyin(a) &\n#else\n!$acc copyout(a) &\n#endif\n!$acc gang";
    assert_eq!(terms(split), [false, true, true]);
    assert_eq!(terms("!$acc parallel loop copyin(a) ! gang &"), [true, false, false]);
    assert_eq!(terms(&split.replace("#if 0", "#if 010 + 0X10 + 0b10 == 26u")), [true, false, true]);
}

#[test]
fn no_damage_to_a_source_makes_the_reader_panic_or_hang() {
    let (catalog, mut random) = (Catalog::builtin(), ChaCha8Rng::seed_from_u64(1));
    let folder =
        walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/applications")).sort_by_file_name();
    let (mut files, pieces) = (Vec::new(), Regex::new(r"\w+|\W").unwrap());
    for path in folder.into_iter().flatten().map(|entry| entry.into_path()).filter(|path| path.is_file()) {
        let text = fs::read_to_string(&path).unwrap();
        for round in 0..std::env::var("ROUNDS").map_or(5, |r| r.parse().unwrap()) {
            let mut pieces: Vec<_> = pieces.find_iter(&text).map(|piece| piece.as_str()).collect();
            // Brackets stay in pairs, or the reader would give up at once.
            let loose: Vec<_> = (0..pieces.len()).filter(|at| !" ()[]{}".contains(pieces[*at])).collect();
            for at in loose.sample(&mut random, 1 + loose.len() / 30) {
                pieces[*at] = if at % 2 == 0 { "" } else { pieces[*loose.choose(&mut random).unwrap()] };
            }
            files.push(SourceFile {
                name: format!("{round}-{}", path.file_name().unwrap().display()),
                text: pieces.concat().into(),
            });
        }
    }
    let read = outlines(&Codebase::of_files(files), Dialect::OmpC, &catalog);
    assert!(read.iter().flatten().count() > 10);
}

#[test]
fn applications_are_flagged_only_with_a_bug_in_them() {
    let (site, Some(_), Some(_)) =
        (Site::new(), support::toolchain("gcc-12-cpu"), support::toolchain("llvm-22-host"))
    else {
        return;
    };
    let all = applications::all();
    for (name, application) in &all {
        applications::install(&site, &format!("correct/{name}"), name, None);
        applications::install(&site, &format!("planted/{name}"), name, application.bug.as_ref());
    }
    assert_eq!(check(&site, "correct -t llvm-22-host --flags -DOFFLOAD").1, "");
    let found = places(&check(&site, "planted -t llvm-22-host --json").1);
    for (name, bug) in all.iter().filter_map(|(name, application)| Some((name, application.bug.as_ref()?))) {
        let is_it =
            |place: &String| place.starts_with(&format!("planted/{name}/")) && place.ends_with(&bug.entry);
        assert!(found.iter().any(is_it), "{name}: {found:?}");
    }
}
