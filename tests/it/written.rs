//! `offsmith reduce FILE...` on real compilers, with planted faults.

use std::{fs, path::PathBuf};

use crate::support::{self, Effect, Fault, Site};

const HEADER: &str = "\
#ifndef SIZES_H
#define SIZES_H
#include <stdio.h>
#define COUNT 16
int checksum(const int *values, int count);
#endif
";

const LIBRARY: &str = "\
#include \"sizes.h\"
int checksum(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}
";

const MAIN: &str = "\
#include \"sizes.h\"
/* The fault is in the second region. */
int main(void) {
  int other[COUNT], scale, got = 0;
  scale = START;
#pragma omp target teams distribute parallel for map(from: other)
  for (int i = 0; i < COUNT; i++)
    other[i] = i;
  printf(\"other %d\\n\", checksum(other, COUNT));
#pragma omp target firstprivate(scale) map(tofrom: got)
  got = got + scale;
  printf(\"got %d\\n\", got);
  return 0;
}
";

/// A site whose toolchain `faulty` is GCC's host fallback with one fault.
fn site(fault: Fault<'_>) -> Option<Site> {
    let site = Site::new();
    site.plant("faulty", &support::toolchain("gcc-12-host")?, &[fault]);
    Some(site)
}

/// Runs `offsmith reduce`, and returns its exit status and everything that it printed.
fn reduce(site: &Site, arguments: &[&str]) -> (Option<i32>, String) {
    let output = site.offsmith().arg("reduce").args(arguments).args(["--out", "out"]).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn only_finding(site: &Site) -> PathBuf {
    let findings: Vec<_> = fs::read_dir(site.path().join("out/findings")).unwrap().collect();
    assert_eq!(findings.len(), 1);
    findings[0].as_ref().unwrap().path()
}

#[test]
fn a_wrong_answer_in_several_files_becomes_a_valid_finding_with_a_control() {
    let miscompile = Effect::Edit("/printf/s/got\\)/got + 1)/");
    let Some(site) = site(Fault { when: &["firstprivate"], effect: miscompile }) else { return };
    site.write("include/sizes.h", HEADER);
    site.write("library.c", LIBRARY);
    site.write("main.c", MAIN);
    let (status, said) =
        reduce(&site, &["library.c", "main.c", "--flags", "-I include -DSTART=3", "-t", "faulty"]);
    assert_eq!(status, Some(0), "{said}");

    let finding = only_finding(&site);
    let read = |name| fs::read_to_string(finding.join(name)).unwrap();
    let reproducer = read("repro.c");
    assert!(reproducer.lines().count() <= 9 && !reproducer.contains("other"), "{reproducer}");
    // The fault would show without these, but the program would be undefined.
    assert!(reproducer.contains("got = 0") && reproducer.contains("<stdio.h>"), "{reproducer}");
    assert!(read("expected.txt").starts_with("got ") && !read("control1.c").contains("firstprivate"));
    let page = read("README.md");
    assert!(page.contains("oracle has not seen this program") && page.contains("AddressSanitizer"), "{page}");
    assert_eq!(fs::read_to_string(site.path().join("main.c")).unwrap(), MAIN);
    let script = std::process::Command::new(finding.join("test.sh"))
        .current_dir(&finding)
        .env("PREFIX1", site.path().join("wrappers"))
        .status()
        .unwrap();
    assert!(script.success(), "the finding's script rejects its own reproducer");
}

const ACC: &str = "\
PROGRAM MAIN\r
\tIMPLICIT NONE\r
\tINTEGER :: A(8), B(8), I\r
\tA = 1\r
\tB = 2\r
\t!$ACC PARALLEL LOOP COPY(A, B) &\r
\t!$ACC& NUM_WORKERS(2)\r
\tDO I = 1, 8\r
\t\tA(I) = A(I) + B(I)\r
\tEND DO\r
\tPRINT *, SUM(A)\r
END PROGRAM\r
";

#[test]
fn without_a_reference_it_says_so_and_keeps_the_directive() {
    let crash = Effect::Compiler("echo 'internal compiler error: in planted, at fault.cc:1' >&2; exit 4");
    let Some(site) = site(Fault { when: &["acc parallel", "num_workers"], effect: crash }) else { return };
    // The unknown clause leaves no toolchain to serve as a reference.
    site.write(
        "loop.f90",
        [b"! caf\xe9\r\n", ACC.replace("NUM_WORKERS(2)", "NUM_WORKERS(2) NO_SUCH_CLAUSE").as_bytes()]
            .concat(),
    );
    let (status, said) = reduce(&site, &["loop.f90", "-t", "faulty"]);
    assert_eq!(status, Some(0), "{said}");
    assert!(said.contains("only the safe steps"), "{said}");
    let finding = only_finding(&site);
    let reproducer = fs::read_to_string(finding.join("repro.f90")).unwrap();
    assert!(reproducer.contains("NO_SUCH_CLAUSE") && !reproducer.contains("SUM"), "{reproducer}");
    assert!(fs::read_to_string(finding.join("README.md")).unwrap().contains("No other toolchain accepts"));
}

#[test]
fn a_program_that_is_at_fault_or_does_not_fail_is_refused() {
    let Some(site) = site(Fault { when: &["overrun"], effect: Effect::Program("kill -SEGV $$") }) else {
        return;
    };
    site.write(
        "bad.c",
        "int main(int n, char **v) {\n  int overrun[2] = {0};\n  overrun[n + 1] = 1;\n  return 0;\n}\n",
    );
    site.write("good.c", "int main(void) { return 0; }\n");
    site.write("typo.c", "int main(void) { return missing; }\n");
    site.write("alone.c", "int elsewhere(void);\nint main(void) { return elsewhere(); }\n");
    site.write("old.f", "      END\n");
    for (file, why) in [
        ("bad.c", "a sanitizer reports"),
        ("good.c", "no failure to reduce"),
        ("typo.c", "no other toolchain accepts it"),
        ("alone.c", "no other toolchain accepts it"),
        ("old.f", "no failure to reduce"),
    ] {
        let (status, said) = reduce(&site, &[file, "-t", "faulty"]);
        assert!(status == Some(2) && said.contains(why), "{file}: {said}");
    }
    assert!(!site.path().join("out/findings").exists());
}

#[test]
fn a_script_can_be_the_predicate() {
    let site = Site::new();
    site.write("loop.f90", ACC);
    site.script("interesting.sh", "grep -q NUM_WORKERS loop.f90");
    let (status, said) = reduce(&site, &["loop.f90", "--test", "interesting.sh"]);
    assert_eq!(status, Some(0), "{said}");
    let reduced = fs::read_to_string(site.path().join("out/reduced/loop.f90")).unwrap();
    assert!(
        reduced.contains("NUM_WORKERS") && !reduced.contains("COPY") && reduced.lines().count() <= 8,
        "{reduced}"
    );

    site.script("never.sh", "echo 'no such luck' >&2; exit 1");
    let (status, said) = reduce(&site, &["loop.f90", "--test", "never.sh"]);
    assert!(
        status == Some(2) && said.contains("must succeed on the original") && said.contains("no such luck"),
        "{said}"
    );
}

#[test]
fn a_printed_variable_stays_defined_where_the_directives_change_the_output() {
    let longer = Effect::Program(r#""$0.real" | sed 's/$/1/'"#);
    let Some(site) = site(Fault { when: &["print.*got"], effect: longer }) else { return };
    let program = "program main
  implicit none
  integer :: got, kept
  kept = 5
  !$omp target firstprivate(kept) map(from: got)
  kept = 9
  got = kept
  !$omp end target
  print '(i0,1x,i0)', kept, got
end program
";
    site.write("main.f90", program);
    let (status, said) = reduce(&site, &["main.f90", "--expect", "5 9", "-t", "faulty"]);
    assert_eq!(status, Some(0), "{said}");
    let read = |name| fs::read_to_string(only_finding(&site).join(name)).unwrap();
    assert_eq!(read("expected.txt"), "5 9\n", "{}", read("repro.f90"));
    assert!(read("repro.f90").contains("map(from: got)"));
    assert!(read("README.md").contains("does not depend on undefined variables"));
}
