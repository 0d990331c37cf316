//! Single programs on real compilers, and on wrappers that plant each kind of fault.

use std::{fs, process::Command, time::Duration};

use offsmith::internal::{
    ir::{Dialect, SourceFile},
    run::{Launch, Outcome, Request},
    toolchain::Toolchain,
};

use crate::support::{self, Effect, Fault, Site};

const SUM_C: &str = r#"#include <stdio.h>
int main(void) {
  int s = 0, a[4] = {1, 2, 3, 4};
#pragma omp target teams distribute parallel for map(tofrom: a) reduction(+: s)
  for (int i = 0; i < 4; i++) { a[i] *= 2; s += a[i]; }
  printf("s %d\na %d\n", s, a[3]);
}
"#;
const SUM_F: &str = "program p
  integer :: s, i, a(4)
  s = 0
  a = [1, 2, 3, 4]
  !$acc parallel loop copy(a) reduction(+: s)
  do i = 1, 4
    a(i) = 2 * a(i)
    s = s + a(i)
  end do
  print *, 's', s
  print *, 'a', a(4)
end program
";
pub const SUM: &str = "s 20\na 8\n";

pub fn sum(dialect: Dialect) -> Request {
    let (name, text) = if dialect == Dialect::OmpC { ("sum.c", SUM_C) } else { ("sum.f90", SUM_F) };
    Request::new(dialect, [SourceFile { name: name.into(), text: text.into() }])
}

/// What the recipe prints when pasted into a shell that has only the system's search path.
pub fn paste(toolchain: &Toolchain, request: &Request) -> String {
    paste_after("", toolchain, request)
}

/// The same after the lines with which a reader supplies what a recipe leaves out.
pub fn paste_after(own: &str, toolchain: &Toolchain, request: &Request) -> String {
    let site = Site::new();
    let names: Vec<&str> = request.sources.iter().map(|source| source.name.as_str()).collect();
    let recipe = toolchain.recipe(request.dialect, &names, &request.flags);
    for source in request.sources.iter().cloned().chain(recipe.files) {
        site.write(&source.name, source.text);
    }
    let script = [vec![own.to_owned()], recipe.setup, recipe.build, recipe.run].concat().join("\n");
    let mut shell = Command::new("/bin/bash");
    let output = shell
        .args(["-c", &script])
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .current_dir(site.path())
        .output();
    let output = output.unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn real_toolchains_run_a_program_and_so_do_their_recipes() {
    let runner = support::runner();
    for name in ["gcc-12-host", "gcc-12-cpu", "llvm-22-host", "llvm-22-cpu"] {
        let Some(toolchain) = support::toolchain(name) else { continue };
        let mut request = sum(Dialect::OmpC);
        request.sources[0].name = "-it's a $(sum).c".into();
        let build = runner.build(&toolchain, &request).unwrap();
        assert_eq!(build.run(&Launch::expecting(SUM)).unwrap().outcome, Outcome::Correct, "{name}");
        let wrong = build.run(&Launch::expecting("s 20\na 9\n")).unwrap();
        assert_eq!((wrong.outcome, &*wrong.message), (Outcome::WrongAnswer, "expected `a 9`, got `a 8`"));
        assert_eq!(paste(&toolchain, &request), SUM, "{name}");
    }
}

#[test]
fn real_refusals_and_faults_get_their_outcomes() {
    let runner = support::runner();
    for name in ["gcc-12-host", "llvm-22-host"] {
        let Some(toolchain) = support::toolchain(name) else { continue };
        for (dialect, file, text, outcome) in [
            (Dialect::OmpC, "a.c", &b"int main(void) { return x; }"[..], Outcome::Rejected),
            (Dialect::OmpF, "a.f90", b"implicit none\nx = 1\nend", Outcome::Rejected),
            (Dialect::OmpC, "a.c", b"int f(void); int main(void) { return f(); }", Outcome::LinkError),
            (Dialect::OmpC, "a.c", b"int *volatile p; int main(void) { return *p; }", Outcome::Crash),
            (Dialect::OmpC, "a.c", b"/* caf\xe9 */ int main(void) { return 3; }", Outcome::RunError),
            (Dialect::OmpC, "../a.c", b"int main(void) {}", Outcome::Environment),
        ] {
            let request = Request::new(dialect, [SourceFile { name: file.into(), text: text.into() }]);
            let execution = runner.run(&toolchain, &request, &Launch::default()).unwrap();
            assert_eq!(execution.outcome, outcome, "{name}: {execution:?}");
        }
    }
}

#[test]
fn a_directive_that_the_compiler_drops_is_unsupported_unless_it_is_the_other_models() {
    let Some(toolchain) = support::toolchain("gcc-12-host") else { return };
    let text = "int main(void) {\n#pragma acc shutdown\n#pragma other\n}";
    for (dialect, outcome) in [(Dialect::AccC, Outcome::Unsupported), (Dialect::OmpC, Outcome::Correct)] {
        let request = Request::new(dialect, [SourceFile { name: "a.c".into(), text: text.into() }]);
        assert_eq!(support::runner().run(&toolchain, &request, &Launch::default()).unwrap().outcome, outcome);
    }
}

#[test]
fn requests_choose_the_folder_and_whether_to_run() {
    let Some(toolchain) = support::toolchain("llvm-22-cpu") else { return };
    let (runner, site) = (support::runner(), Site::new());
    let outcome = |request| runner.run(&toolchain, &request, &Launch::expecting(SUM)).unwrap().outcome;
    assert_eq!(outcome(sum(Dialect::AccF)), Outcome::NotApplicable);
    assert_eq!(outcome(Request { compile_only: true, ..sum(Dialect::OmpC) }), Outcome::Compiled);
    let flags = vec!["-D_OPENMP=0".into(), "-Werror".into()];
    assert_eq!(outcome(Request { directives_off: true, flags, ..sum(Dialect::OmpC) }), Outcome::Correct);
    let build = runner.build(&toolchain, &Request { folder: Some(site.path().into()), ..sum(Dialect::OmpC) });
    assert_eq!(fs::read_dir(site.path()).unwrap().count(), 1);
    drop(build);
    assert_eq!(fs::read_dir(site.path()).unwrap().count(), 0);
}

#[test]
fn planted_faults_get_their_outcomes_and_leave_no_process() {
    use Outcome::*;
    let Some(base) = support::toolchain("gcc-12-cpu") else { return };
    let faults = [
        (Effect::Edit(r"s/reduction\([^)]*\)//"), WrongAnswer),
        (Effect::Edit(r"s/tofrom:/to:/; s/copy\(/copyin(/"), WrongAnswer),
        (Effect::Compiler("kill -SEGV $$"), Ice),
        (Effect::Compiler("sleep 1000 & sleep 1000"), CompileTimeout),
        (Effect::Compiler("yes"), CompileTimeout),
        (Effect::Compiler("yes warning | head -c 9000000"), Correct),
        (Effect::Compiler("kill -KILL $$"), Environment),
        (Effect::Compiler("echo 'fatal error: No space left on device' >&2; kill -ABRT $$"), Environment),
        (Effect::Compiler("echo 'a.c:1:1: sorry, unimplemented: this' >&2; exit 1"), Unsupported),
        (Effect::Program("kill -SEGV $$"), Crash),
        (Effect::Program("setsid sleep 1000 & sleep 1000"), Hang),
        (Effect::Program("yes"), WrongAnswer),
        (Effect::Program("yes >&2"), RunError),
        (Effect::Program("kill -KILL $$"), Environment),
        (Effect::Program(r#"sleep 1000 & "$0.real""#), Correct),
    ];
    let (runner, site) = (support::runner(), Site::new());
    let patterns: Vec<String> = (0..faults.len()).map(|number| format!("fault {number}[.]")).collect();
    let patterns: Vec<[&str; 1]> = patterns.iter().map(|pattern| [pattern.as_str()]).collect();
    let planted: Vec<_> =
        faults.iter().zip(&patterns).map(|(&(effect, _), when)| Fault { when, effect }).collect();
    site.plant("faulty", &base, &planted);
    let toolchain = site.toolchain("faulty");
    for (number, (effect, outcome)) in faults.into_iter().enumerate() {
        let both = matches!(effect, Effect::Edit(_)).then_some((Dialect::AccF, "!"));
        for (dialect, comment) in [(Dialect::OmpC, "//")].into_iter().chain(both) {
            let short = |stalls: Outcome| (outcome == stalls).then_some(Duration::from_secs(1));
            let mut request = Request { limit: short(CompileTimeout), ..sum(dialect) };
            request.sources[0].text.extend(format!("{comment} fault {number}.\n").bytes());
            let launch = Launch { limit: short(Hang), ..Launch::expecting(SUM) };
            let execution = runner.run(&toolchain, &request, &launch).unwrap();
            assert_eq!(execution.outcome, outcome, "fault {number} in {dialect}: {}", execution.message);
            site.assert_no_process_is_left();
        }
    }
    fs::remove_dir_all(site.path().join("wrappers")).unwrap();
    assert_eq!(runner.run(&toolchain, &sum(Dialect::OmpC), &Launch::default()).unwrap().outcome, Environment);
}
