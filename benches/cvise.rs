//! Reduces the same real failures with offsmith and with C-Vise, each on one core.
//!
//! `cargo bench --bench cvise -- [FAILURES [SECONDS]]` stops C-Vise after `SECONDS` on each failure.
//! Both tools' results stay under the target folder, to be read.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::{
    collections::BTreeSet,
    fs,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use offsmith::internal::{
    base::process::shell_quote,
    emit,
    finding::{Attachment, Entry},
    grammar::Catalog,
    ir::{Dialect, Language, SourceFile},
    known::{HazardStore, Homes, Known},
    oracle::Checked,
    reduce::{Cases, Workbench},
    run::{Cell, Outcome, Request, Runner, Signature},
    toolchain::Toolchain,
    triage::{self, Audience, Failure},
};

/// What one tool made of one failure.
struct Reduced {
    file: SourceFile,
    runs: usize,
    seconds: f64,
    is_finished: bool,
}

/// Crashes of the compiler with different messages: up to half of C, which has fewer, and the rest of
/// Fortran. C-Vise needs no reference for those, and can judge a candidate most quickly.
fn failures(runner: &Runner, toolchain: &Toolchain, count: usize) -> Vec<(Cell, Checked)> {
    let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
    for (language, total) in [(Language::C, count / 2), (Language::Fortran, count)] {
        let dialects = Dialect::ALL.into_iter().filter(|dialect| dialect.language() == language);
        let populations =
            dialects.flat_map(|dialect| ["all", "derived", "alloc"].map(|name| (name, dialect)));
        let mut cases: Vec<_> =
            populations.map(|(name, dialect)| support::cases_with(name, dialect, &[])).collect();
        let in_turn = (0..cases.len()).cycle().map_while(|turn| cases[turn].next());
        let crash = |(name, checked): (String, Checked)| {
            let request = Request { compile_only: true, ..Request::for_case(&checked) };
            let result = runner.build(toolchain, &request).unwrap().result().clone();
            let is_new = request.sources.len() == 1
                && result.outcome == Outcome::Ice
                && seen.insert((checked.program().dialect, Signature::of_result(&result)));
            is_new.then(|| (Cell::new(name, &toolchain.name, result.outcome, result.message), checked))
        };
        let wanted = total - found.len();
        found.extend(in_turn.take(2000).filter_map(crash).take(wanted));
    }
    found
}

fn by_offsmith(runner: &Runner, toolchain: &Toolchain, failure: &(Cell, Checked), out: &Path) -> Reduced {
    let (catalog, start) = (Catalog::builtin(), Instant::now());
    let bench = Workbench::new(runner, std::slice::from_ref(toolchain), &catalog, out).width(1);
    let failure = Failure::Generated {
        cell: &failure.0,
        cases: Cases::one(failure.1.clone()),
        is_new_to: Audience::Folder,
    };
    let known = Known::new(HazardStore::open(out, Homes::default(), &catalog).unwrap(), &catalog);
    let (decision, _) = triage::decide(&bench, &known, failure).unwrap().save(&known).unwrap();
    let mut finding = Entry::read(&decision.folder(out).expect("it is reproduced")).unwrap().finding;
    let source = finding.reproducer.sources.remove(0);
    Reduced {
        file: SourceFile { name: source.name, text: source.text },
        runs: finding.origin.compiler_runs,
        seconds: start.elapsed().as_secs_f64(),
        is_finished: true,
    }
}

fn by_cvise(toolchain: &Toolchain, (cell, checked): &(Cell, Checked), out: &Path, seconds: usize) -> Reduced {
    let (dialect, file) = (checked.program().dialect, emit::standalone(checked).remove(0));
    let build = toolchain.recipe(dialect, &[&file.name], &[]).build.join(" && ");
    let message = &cell.message[cell.message.find("internal compiler error").unwrap_or(0)..];
    let (counter, message) = (out.join("runs"), shell_quote(message));
    let count = format!("echo >>{}", shell_quote(&counter.to_string_lossy()));
    let test = format!("#!/bin/bash\n{count}\nLC_ALL=C {build} 2>&1 | grep -qF -e {message}\n");
    for (name, text) in [("test.sh", test.as_bytes()), (&file.name, &file.text)] {
        Attachment::new(name, text).write(out).unwrap();
    }
    let start = Instant::now();
    let status = Command::new("timeout")
        .args([&seconds.to_string(), "cvise", "--n", "1", "--tidy"])
        .args((dialect.language() == Language::Fortran).then_some("--not-c"))
        .args(["test.sh", &file.name])
        .current_dir(out)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .expect("timeout is installed");
    assert!(matches!(status.code(), Some(0 | 124)), "C-Vise failed: {status}");
    Reduced {
        file: SourceFile { text: fs::read(out.join(&file.name)).unwrap().into(), ..file },
        runs: fs::read_to_string(counter).unwrap().lines().count(),
        seconds: start.elapsed().as_secs_f64(),
        is_finished: status.success(),
    }
}

/// Whether a compiler of another family takes it as standard C or Fortran, with the directives off.
/// That is necessary for a valid program, and far from sufficient.
fn is_standard(runner: &Runner, judge: &Toolchain, language: Language, file: &SourceFile) -> bool {
    let (dialect, flags) = match language {
        Language::C => (Dialect::OmpC, &["-std=c17", "-Werror=implicit", "-Werror=visibility"][..]),
        Language::Fortran => (Dialect::OmpF, &[][..]),
    };
    let flags = flags.iter().map(|flag| flag.to_string()).collect();
    let request =
        Request { compile_only: true, directives_off: true, flags, ..Request::new(dialect, [file.clone()]) };
    runner.build(judge, &request).unwrap().result().outcome == Outcome::Compiled
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<usize>().ok());
    let (count, seconds) = (numbers.next().unwrap_or(10), numbers.next().unwrap_or(1800));
    let [toolchain, judge] = ["gcc-12-host-O0", "llvm-22-host"].map(support::toolchain);
    let (Some(toolchain), Some(judge), Some(_)) = (toolchain, judge, support::program("cvise")) else {
        return;
    };
    let (runner, out) = (support::runner(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("cvise"));
    let _ = fs::remove_dir_all(&out);

    for (index, failure) in failures(&runner, &toolchain, count).iter().enumerate() {
        let folder = |tool: &str| out.join(format!("{index}-{tool}"));
        let ours = by_offsmith(&runner, &toolchain, failure, &folder("offsmith"));
        let theirs = by_cvise(&toolchain, failure, &folder("cvise"), seconds);
        println!("{}: {}", failure.0.case, failure.0.message);
        for (tool, Reduced { file, runs, seconds, is_finished }) in [("offsmith", ours), ("C-Vise", theirs)] {
            let lines = offsmith::internal::base::non_blank_lines(&file.text);
            let bytes = file.text.iter().filter(|byte| !byte.is_ascii_whitespace()).count();
            let standard = is_standard(&runner, &judge, failure.1.program().dialect.language(), &file);
            println!(
                "  {tool:8} {runs:5} runs {seconds:6.1} s {lines:3} lines {bytes:5} characters; builds as \
                 standard code: {standard}; finished: {is_finished}"
            );
        }
    }
    println!("results: {}", out.display());
}
