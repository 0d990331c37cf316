//! What a written program is: its languages, its folder, and what a script may be given.

use std::{fs, path::PathBuf, process::Command};

use crate::support::{self, Site};

const CRASH: &str = "echo \"$file:2:1: internal compiler error: in planted, at fault.cc:1\" >&2; exit 4";

/// A site whose only toolchain is `own`: wrappers of GCC in `bin`, which crash on a `$file` that has `collapse`
/// and matches a shell pattern.
fn site(dialect: &str, pattern: &str) -> Option<Site> {
    let site = Site::new();
    for driver in ["gcc", "g++", "gfortran"] {
        let real = support::program(&format!("{driver}-12"))?;
        let fault = format!(
            "for file; do case $file in {pattern}) if [[ $* == *-fopenmp* ]] && grep -qi collapse \"$file\"; then {CRASH}; fi; esac; done"
        );
        site.script(&format!("bin/{driver}"), &format!("{fault}\nexec {} \"$@\"", real.display()));
    }
    site.configure(&format!(
        "discover = false\n[[toolchain]]\nname = 'own'\npreset = 'gcc'\nc = 'bin/gcc'\nfortran = 'bin/gfortran'\n\
         optimize = '-O0'\ndialects = [{dialect}]"
    ));
    Some(site)
}

/// The exit status of a command line, and everything that it printed.
fn offsmith(site: &Site, line: &str) -> (Option<i32>, String) {
    let output = site.offsmith().args(shlex::split(line).unwrap()).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn succeeds(site: &Site, line: &str) -> String {
    let (status, said) = offsmith(site, line);
    assert_eq!(status, Some(0), "{line}: {said}");
    said
}

/// Reduces to a finding, and checks that it replays, that its scripts work and that it names no folder of the site.
fn finding(site: &Site, arguments: &str) -> PathBuf {
    succeeds(site, &format!("reduce {arguments} --out out"));
    let folder = fs::read_dir(site.path().join("out/findings")).unwrap().next().unwrap().unwrap().path();
    assert!(succeeds(site, "replay out").contains("still fails"));
    let id = folder.file_name().unwrap().to_str().unwrap();
    succeeds(site, &format!("report out --bundle {id} --out sent"));
    let shell = |line: &str| {
        Command::new("bash")
            .args(["-c", line])
            .current_dir(site.path())
            .env("PREFIX1", site.path())
            .output()
            .unwrap()
    };
    let packed = shell(&format!(
        "tar xf sent/*.tar.gz && cd {id} && ! grep -r \"$PREFIX1\" . && ./test.sh && ./run.sh"
    ));
    let said = String::from_utf8_lossy(&packed.stdout);
    assert!(said.contains("reproducer: FAILS") && said.contains("control 1: correct"), "{packed:?}");
    folder
}

#[test]
fn cxx_is_built_by_the_driver_beside_the_c_one_and_becomes_a_finding() {
    let Some(site) = site("'omp-c'", "*.cpp") else { return };
    site.write(
        "src/row.hpp",
        "#pragma once\nnamespace grid {\ntemplate <class T> class Row {\n public:\n  void fill(T value) {\n\
         #pragma omp simd collapse(1)\n    for (int i = 0; i < 1; i++) cell = value;\n  }\n  T cell;\n};\n}\n",
    );
    site.write("src/solver.cpp", "#include \"row.hpp\"\nint main() {\n#pragma omp simd collapse(1)\n  for (int i = 0; i < 1; i++) grid::Row<int>().fill(i);\n}\n");
    let folder = finding(&site, "src/solver.cpp");
    let reproducer = fs::read_to_string(folder.join("repro.cpp")).unwrap();
    assert!(reproducer.contains("collapse") && !reproducer.contains("grid"), "{reproducer}");
    let page = fs::read_to_string(folder.join("README.md")).unwrap();
    assert!(page.contains("OpenMP C++") && page.contains("/bin/g++") && !page.contains("src/"), "{page}");
}

#[test]
fn a_failure_that_needs_its_path_keeps_it() {
    let Some(site) = site("'omp-f'", "src/*.f") else { return };
    let cards = [
        "      PROGRAM P",
        "      INCLUDE 'size.inc'",
        "C$OMP SIMD",
        "C$OMP+COLLAPSE(1)",
        "      DO 10 I = 1, 1",
        "   10 CONTINUE",
        "      END",
    ];
    site.write("src/old.f", cards.map(|card| format!("{card:<72}OLD00010\n")).concat());
    site.write("src/size.inc", "C     PRIVATE\n      PARAMETER (N = 1)\n");
    let folder = finding(&site, "src/old.f");
    let reproducer = fs::read_to_string(folder.join("src/old.f")).unwrap();
    assert!(
        reproducer.contains("COLLAPSE") && !reproducer.contains("OLD0") && !reproducer.contains("INCLUDE"),
        "{reproducer}"
    );
    assert!(folder.join("control1/src/old.f").exists() && !folder.join("src/size.inc").exists());
}

#[test]
fn a_program_is_built_as_by_hand() {
    let Some(site) = site("'omp-c', 'omp-f'", "none") else { return };
    site.write("include/one.h", "static const char *one = __FILE__;\n");
    site.write("src/two.c", "int two = 2;\n");
    site.write("common/three.h", "enum { three = 3 };\n");
    site.write("src/four.h", "enum { four = 4 };\n");
    site.write(
        "src/main.c",
        "\u{feff}#include <stdio.h>\n#include <one.h>\n#include \"two.c\"\n#include \"../common/three.h\"\n#define FOUR \"four.h\"\n#include FOUR\n\
         int main(void) { printf(\"%s %s %d %d\\n\", __FILE__, one, __LINE__, two + three + four); }\n",
    );
    let said =
        succeeds(&site, "replay src/main.c --flags '-I include' --expect 'src/main.c include/one.h 7 9'");
    assert!(said.contains("correct"), "{said}");

    site.write("free.F", "program p\n  print *, &\n    7\nend program\n");
    site.write("vendor.i90", "# 1 \"/home/p.F90\"\nprint *, 7\nend\n");
    site.write("flang.i", "#line \"./p.F\" 1\n      PRINT *,\n     & 7\n      END\n");
    site.write("c.ii", "# 1 \"p.cpp\"\nextern \"C\" int puts(const char *);\nint main() { puts(\"7\"); }\n");
    let said = succeeds(&site, "replay free.F vendor.i90 flang.i c.ii --expect 7");
    assert_eq!(said.matches("own  correct").count(), 4, "{said}");
}

#[test]
fn a_cxx_driver_that_cannot_work_gives_no_failure() {
    let Some(site) = site("'omp-c'", "none") else { return };
    site.write("p.cpp", "#include <cstdio>\nint main() {}\n");
    fs::rename(site.path().join("bin/g++"), site.path().join("bin/other")).unwrap();
    let (status, said) = offsmith(&site, "replay p.cpp");
    assert!(status == Some(2) && said.contains("no C++ driver"), "{said}");
    site.configure("cxx = 'bin/other'\nflags-for.cxx = ['-nostdinc++']");
    let (status, said) = offsmith(&site, "replay p.cpp");
    assert!(status == Some(2) && said.contains("a trivial program fails"), "{said}");
}

#[test]
fn a_script_gets_any_text_in_its_own_folders() {
    let site = Site::new();
    site.write("src/a.c", "#include \"a.h\"\nint keep_a;\nint other;\n");
    site.write("src/a.h", "int keep_h;\nint spare;\n");
    site.write("lib/b.f90", "subroutine s\n  call keep_b\n  call other\nend\n");
    site.write("rules.mk", "all:\n\tkeep rule\nclean:\n\trm a\n");
    // It has no `#!`, and never ends on a file that lacks what it looks for.
    let test = "grep -q keep_a src/a.c && grep -q keep_h src/a.h && grep -q keep_b lib/b.f90 || exit 1\n\
                test -e \"$OFFSMITH_TEST_SITE/slept\" || grep -q keep rules.mk || { touch \"$OFFSMITH_TEST_SITE/slept\"; sleep 600; }\n\
                grep -q keep rules.mk\n";
    fs::write(site.script("test.sh", ""), test).unwrap();
    succeeds(&site, "reduce src/a.c lib/b.f90 rules.mk --test test.sh --out out");
    let reduced = |name: &str| fs::read_to_string(site.path().join("out/reduced").join(name)).unwrap();
    let all = ["src/a.c", "src/a.h", "lib/b.f90", "rules.mk"].map(reduced);
    assert_eq!(all, ["int keep_a;\n", "int keep_h;\n", "subroutine s\n  call keep_b\nend\n", "\tkeep\n"]);
    assert!(site.path().join("slept").exists());

    site.script("flat.sh", "grep -q keep_h a.c");
    succeeds(&site, "reduce src/a.c --test flat.sh --out out");
    assert_eq!(reduced("a.c"), "int keep_h;\n");
    site.script("wrong.sh", "echo 'cc: error: no b.c' >&2; echo 'compilation terminated.' >&2; exit 1");
    let (status, said) = offsmith(&site, "reduce src/a.c --test wrong.sh");
    assert!(status == Some(2) && said.contains("only src/a.c, src/a.h") && said.contains("no b.c"), "{said}");
}

#[test]
fn a_preprocessed_file_takes_few_runs_and_loses_its_paths() {
    let (site, Some(gcc)) = (Site::new(), support::program("gcc-12")) else { return };
    let source = site.write(
        "p.c",
        "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n  int s = abs(1);\n\
         #pragma omp target map(s)\n  assert(s);\n  printf(\"%d\", s);\n}\n",
    );
    assert!(
        Command::new(gcc)
            .args(["-fopenmp", "-E", "-o", "p.i"])
            .arg(source)
            .current_dir(site.path())
            .status()
            .unwrap()
            .success()
    );
    site.script("test.sh", "echo >>\"$OFFSMITH_TEST_SITE/runs\"\ngrep -q 'omp target' p.i && grep -q 'p\\.c\", ' p.i && gcc-12 -fopenmp -fsyntax-only p.i");
    succeeds(&site, "-j1 reduce p.i --test test.sh --out out");
    let read = |name: &str| fs::read_to_string(site.path().join(name)).unwrap();
    let (reduced, runs) = (read("out/reduced/p.i"), read("runs").len());
    assert!(runs < 200 && reduced.lines().count() < 20 && !reduced.contains('/'), "{runs} runs: {reduced}");
}
