//! How programs that people wrote are run and judged: nothing but a compiler's fault becomes a finding.

use std::{fs, process::Command};

use offsmith::internal::{
    finding::{self, Entry, SetAside},
    run::Leeway,
};

use crate::support::{self, Effect, Fault, Site};

/// A site with only these toolchains, which keeps each hearing short.
fn site(names: &[&str]) -> Option<Site> {
    let site = Site::new();
    site.configure("discover = false");
    for name in names {
        let record = support::toolchain(name)?.record();
        let (family, target) = (&record.family, record.target);
        site.configure(&format!("[[toolchain]]\nname = '{name}'\npreset = '{family}'\ntarget = '{target}'"));
        let drivers = if family == "gcc" { ["gcc-12", "gfortran-12"] } else { ["clang-22", "flang-22"] };
        site.configure(&format!("c = '{}'\nfortran = '{}'", drivers[0], drivers[1]));
    }
    Some(site)
}

/// The exit status, and all that was printed.
fn offsmith(site: &Site, line: &str) -> (i32, String) {
    let output =
        site.offsmith().env("OMP_NUM_TEAMS", "3").args(shlex::split(line).unwrap()).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

fn assert_says(site: &Site, line: &str, status: i32, words: &[&str]) {
    let (found, said) = offsmith(site, line);
    assert!(found == status && words.iter().all(|words| said.contains(words)), "{line}: {found}\n{said}");
}

fn only_entry(site: &Site, folder: &str) -> Entry {
    let mut entries = Entry::read_all(&site.path().join("offsmith-out").join(folder)).unwrap();
    assert_eq!(entries.len(), 1);
    entries.remove(0)
}

#[test]
fn the_shell_allows_what_offsmith_allows() {
    let groups: [&[&str]; 6] = [
        &[
            "e 0.125",
            "e .126",
            "e 1.25E-01",
            "e=0.125",
            "e 0.1250001",
            "e 0.12500000000001",
            "e 0.1250000100001",
        ],
        &["n 42", "n 42.0", "n 43", "n 42\nt 1s", "t 2.5s\r\nn 042", "n\n42", "t ***s\nn 42"],
        &["r 1e-16", "r 0.0", "r 3d-15", "r 1e-9", "r NaN", "r -nan"],
        &["Inf", "+Infinity", "-inf", "1e308"],
        &["caf\u{e9} 0x7f1", "caf\u{fffd} 0x7f1", "cafe 0x7f1", "\u{feff}caf\u{e9}  0x7f2"],
        &["1.0000-2.0000", "1.0 -2.0", "1.1 -2.0", ""],
    ];
    let learnt = Leeway {
        left_out: ["t # s".to_owned()].into(),
        slack: [("r #".to_owned(), 4e-15), ("n #".to_owned(), 1.0)].into(),
        ..Leeway::default()
    };
    let chosen = Leeway { tolerance: Some(1e-7), only: r"^[enr] ?\S".parse().ok(), ..Leeway::default() };
    let pairs = groups.iter().flat_map(|group| {
        group.iter().enumerate().flat_map(|(at, a)| group[at + 1..].iter().map(move |b| (*a, *b)))
    });
    let (pairs, site) = (Vec::from_iter(pairs), Site::new());
    for (number, (a, b)) in pairs.iter().enumerate() {
        site.write(&format!("{number}a"), a);
        site.write(&format!("{number}b"), b);
    }
    for leeway in [learnt, chosen] {
        let each = format!("for ((n = 0; n < {}; n++)); do same ${{n}}a ${{n}}b; echo $?; done", pairs.len());
        let script = finding::alike(&leeway) + &each;
        let output = Command::new("bash").args(["-c", &script]).current_dir(site.path()).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert_eq!(said.lines().count(), pairs.len());
        for ((a, b), status) in pairs.iter().zip(said.lines()) {
            assert_eq!(status == "0", leeway.compare(a, b).is_none(), "{a:?} and {b:?} with {leeway:?}");
        }
    }
}

#[test]
fn a_replayed_file_has_its_input_and_its_companions() {
    let Some(site) = site(&["gcc-12-host"]) else { return };
    site.write("work/grid.txt", "3\n");
    site.write("more/step.txt", "20\n");
    site.write("typed.txt", "100\n");
    site.write("work/twice.c", "int twice(int n) { return FACTOR * n; }\n");
    site.write(
        "work/main.c",
        r#"#include <stdio.h>
int twice(int);
int main(void) {
  int a, b, c;
  char name[20];
  sprintf(name, "more/%s.txt", "step");
  if (fscanf(fopen("grid.txt", "r"), "%d", &a) + fscanf(fopen(name, "r"), "%d", &b) + scanf("%d", &c) != 3) return 1;
  for (int i = 0; i < 500000; i++) puts("a long log");
  printf("sum %d\n", twice(a + b + c));
}
"#,
    );
    let files = "replay work/twice.c work/main.c --flags-for gcc=-DFACTOR=2";
    assert_says(
        &site,
        files,
        1,
        &["compiled (it has no main program)", "--together", "OMP_NUM_TEAMS is cleared"],
    );
    let whole = format!("{files} --together --input more --stdin typed.txt");
    assert_says(
        &site,
        &format!("{whole} --only ^sum --expect 'sum 246'"),
        0,
        &["host  correct", "work/grid.txt"],
    );
    let (status, said) = offsmith(&site, &whole);
    assert!(status == 0 && said.contains("runs to its end") && !said.contains("correct"), "{said}");
    site.write("work/thrice.c", "int thrice(int n) { return 3 * n; }\n");
    assert_says(&site, "replay work/twice.c work/thrice.c --together --flags -DFACTOR=2", 0, &["compiled"]);
    assert_says(&site, &files.replace("gcc=", "gnu="), 2, &["did you mean `gcc`"]);
    assert_says(&site, &format!("{files} --only ^x --expect 1"), 2, &["matches no line"]);
}

/// Its timing is too coarse to vary, and its error is all rounding.
const NOISY: &str = r#"#include <stdio.h>
#include <time.h>
int main(void) {
  time_t start = time(0);
  float sum = 0;
#pragma omp target parallel for reduction(+: sum) map(tofrom: sum)
  for (int i = 0; i < 20000; i++) sum += 0.1f;
  printf("error %e\ntook %d s\n", sum - 2000, (int)(time(0) - start));
  printf("steps %d\n", 7);
}
"#;

#[test]
fn rounding_and_timings_are_no_failure() {
    let Some(site) = site(&["gcc-12-host"]) else { return };
    site.write("noisy.c", NOISY);
    let expect = "--expect 'error 0.0\ntook 4 s\nsteps 7'";
    assert_says(
        &site,
        &format!("reduce noisy.c {expect}"),
        2,
        &["differs only by rounding", "`took # s` are left out"],
    );
    assert_says(&site, &format!("replay noisy.c {expect} --tolerance 1e-3"), 1, &["expected `error 0.0`"]);
}

#[test]
fn a_program_s_own_mistakes_are_named() {
    let Some(site) = site(&["gcc-12-host", "gcc-12-cpu"]) else { return };
    let stale = "#include <stdio.h>\nint main(void) {\n  int v[1] = {1};\n#pragma omp target map(to: v)\n  v[0] = 2;\n  \
                 printf(\"v %d\\n\", v[0]);\n}\n";
    site.write("stale.c", stale);
    assert_says(&site, "reduce stale.c -t gcc-12-cpu", 2, &["probably has a mapping error"]);
    site.write("wide.f90", format!("print *, {}1\nend\n", "1 + ".repeat(40)));
    assert_says(&site, "reduce wide.f90 -t gcc-12-host", 2, &["-ffree-line-length-none"]);
    // Fresh memory holds zeros, with which the loop does not run.
    site.write("unset.f90", "integer :: n, i, s\ns = 0\ndo i = 1, n\ns = 1\nend do\nprint *, 's', s\nend\n");
    assert_says(
        &site,
        "reduce unset.f90 -t gcc-12-host --expect 's 5'",
        2,
        &["with the directives off, ", "own"],
    );
    let heap = "#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n  int *v = malloc(4000000);\n\
                #pragma omp target map(v[900000:1])\n  v[900000]++;\n  printf(\"v %d\\n\", v[900000]);\n}\n";
    site.write("heap.c", heap);
    assert_says(&site, "reduce heap.c -t gcc-12-cpu", 2, &["gives no finding"]);
    assert!(!site.path().join("offsmith-out/findings").exists());
}

#[test]
fn a_known_bug_s_cure_rules_out_a_mapping_error() {
    let Some(site) = site(&["gcc-12-host", "gcc-12-cpu"]) else { return };
    let bug = finding::built_in().iter().find(|finding| finding.id.ends_with("0809f2")).unwrap();
    site.write("mine.c", &bug.reproducer.sources[0].text);
    assert_says(
        &site,
        "reduce mine.c -t gcc-12-cpu",
        0,
        &["new finding", &format!("the known bug {}", bug.id)],
    );
}

#[test]
fn compilers_that_disagree_are_said_to() {
    let Some(site) = site(&["gcc-12-host", "llvm-22-host"]) else { return };
    site.write("choice.c", "#include <stdio.h>\nint main(void) { printf(\"gnu %d\\n\", __GNUC__); }\n");
    assert_says(&site, "reduce choice.c -t llvm-22-host", 2, &["the compilers disagree", "directives off"]);
    // Only GCC has nested functions, and only Clang this flag.
    site.write("nested.c", "void f(void) { void g(void) {} }\n");
    assert_says(
        &site,
        "reduce nested.c -t llvm-22-host --flags -fno-vectorize",
        0,
        &["disagree", "-fno-vectorize"],
    );
    let Entry { finding, folder } = only_entry(&site, finding::SET_ASIDE);
    assert!(matches!(finding.set_aside, Some(SetAside::Disputed(_))) && finding.flags.is_empty());
    assert!(!fs::read_to_string(folder.join("README.md")).unwrap().contains("legal program"));
}

#[test]
fn what_a_reproducer_reads_travels_with_it() {
    let Some((real, site)) = support::toolchain("gcc-12-cpu").zip(site(&["gcc-12-cpu"])) else { return };
    let wrong = Effect::Program(r#""$0.real" | sed 's/^got 78/got 1/'"#);
    site.plant("faulty", &real, &[Fault { when: &["fgetc.*getchar"], effect: wrong }]);
    site.write("a.bin", b"\r\n");
    site.write("unread.txt", "private");
    site.write("typed.txt", "A");
    site.write(
        "main.c",
        "#include <stdio.h>\nint main(void) {\n  printf(\"got %d\\n\", fgetc(fopen(\"a.bin\", \"r\")) + getchar());\n}\n",
    );
    assert_says(
        &site,
        "reduce main.c -t faulty --stdin typed.txt --input unread.txt",
        0,
        &["input/a.bin, stdin.txt"],
    );
    let Entry { finding, folder } = only_entry(&site, finding::FINDINGS);
    assert_eq!(finding.reproducer.expected.as_ref().unwrap().text, "got 78\n");
    assert!(!folder.join("input/unread.txt").exists());
    fs::remove_file(site.path().join("a.bin")).unwrap();
    assert_says(&site, &format!("replay {} -t gcc-12-cpu", folder.display()), 0, &["correct"]);
    let mut script = Command::new(folder.join("test.sh"));
    let output = script.current_dir(&folder).env("PREFIX1", site.path().join("wrappers")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
