//! Runs `reduce` on the programs of `tests/applications`: a correct one must give no finding, and one with a
//! corpus bug in it must reduce to that bug, as valid code.
//!
//! `cargo bench --bench applications -- [NAME | NAME+bug]...` runs all, or those named. `OFFSMITH` names another
//! binary. The findings stay under the target folder, to be read.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::{
    env, fs,
    path::Path,
    process::{Command, ExitCode},
    time::Instant,
};

use offsmith::internal::finding::{self, Entry, FINDINGS, Finding, SET_ASIDE};
use support::{
    Site,
    applications::{self, PlantedBug},
};

const RESULTS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/applications");

/// What `reduce` said, and what it stored.
fn reduce(label: &str, name: &str, arguments: &str, bug: Option<&PlantedBug>) -> (String, Vec<Finding>) {
    let (site, out) = (Site::new(), Path::new(RESULTS).join(label));
    applications::install(&site, ".", name, bug);
    let _ = fs::remove_dir_all(&out);
    let output = Command::new(env::var_os("OFFSMITH").unwrap_or(env!("CARGO_BIN_EXE_offsmith").into()))
        .current_dir(site.path())
        .env("OFFSMITH_DATA", "data")
        .env("OFFSMITH_CACHE", Path::new(RESULTS).join("cache"))
        .arg("reduce")
        .args(arguments.split(' '))
        .args(bug.iter().flat_map(|bug| ["-t", &bug.toolchain]))
        .arg("--out")
        .arg(&out)
        .output()
        .expect("offsmith starts");
    let stored =
        [FINDINGS, SET_ASIDE].iter().flat_map(|kind| Entry::read_all(&out.join(kind)).expect("findings"));
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (said, stored.map(|entry| entry.finding).collect())
}

/// How `finding` falls short of being `bug`.
fn shortfall(finding: &Finding, bug: &PlantedBug) -> Option<String> {
    let entry =
        finding::built_in().iter().find(|entry| entry.id.ends_with(&bug.entry)).expect("a corpus entry");
    let sources = finding.reproducer.sources.iter().map(|source| source.text.to_string());
    let text = sources.collect::<String>().to_lowercase().replace(' ', "");
    if let Some(reason) = &finding.set_aside {
        Some(format!("set aside: {reason:?}"))
    } else if finding.outcome != entry.outcome {
        Some(format!("{}, where the entry has {}", finding.outcome, entry.outcome))
    } else {
        bug.keeps.iter().find(|kept| !text.contains(*kept)).map(|lost| format!("`{lost}` is gone"))
    }
}

fn main() -> ExitCode {
    let chosen: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let (mut tried, mut missed) = (0, 0);
    for (name, application) in applications::all() {
        for bug in [None].into_iter().chain(application.bug.as_ref().map(Some)) {
            let (label, start) = (format!("{name}{}", bug.map_or("", |_| "+bug")), Instant::now());
            if !chosen.is_empty() && !chosen.contains(&label) {
                continue;
            }
            let (said, findings) = reduce(&label, &name, &application.arguments, bug);
            let result = match (findings.first(), bug) {
                // Any other refusal would mean that the program was not judged to the end.
                (None, None) if said.contains("has no failure to reduce") => Ok("no finding".to_owned()),
                (Some(finding), Some(bug)) => shortfall(finding, bug).map_or_else(
                    || {
                        Ok(format!(
                            "{} lines, {} runs: {}",
                            finding.reproducer.lines(),
                            finding.origin.compiler_runs,
                            finding.title
                        ))
                    },
                    Err,
                ),
                (Some(_), None) => Err("a false finding".to_owned()),
                (None, _) => Err("no verdict".to_owned()),
            };
            (tried, missed) = (tried + 1, missed + usize::from(result.is_err()));
            let line = result.unwrap_or_else(|why| format!("MISSED, {why}\n{said}"));
            println!("{label:14} {:5.0} s  {line}", start.elapsed().as_secs_f64());
        }
    }
    println!("\n{} of {tried} ended as they should", tried - missed);
    if missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
