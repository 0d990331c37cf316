//! The commands that the docs of release 0.1.0 gave.

use std::fs;

use crate::site::{FIXTURES, Site};

/// Each command, after its exit status if it is quick enough to run.
fn commands() -> Vec<(Option<i32>, String)> {
    let text = fs::read_to_string(format!("{FIXTURES}/commands.txt")).unwrap();
    let lines = text.lines().filter_map(|line| line.split_once(' ')).filter(|(status, _)| *status != "#");
    lines.map(|(status, command)| (status.parse().ok(), command.to_owned())).collect()
}

#[test]
fn the_quick_commands_end_as_they_did() {
    let Some(site) = Site::with_compilers() else { return };
    for (status, command) in commands().into_iter().filter(|(status, _)| status.is_some()) {
        let output = site.run(&command);
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), status, "offsmith {command}\n{said}");
        assert!(!said.contains("Usage:") && !said.contains("panicked"), "offsmith {command}\n{said}");
    }
    let bundle = "acme-omp-c-ice-collapse-on-target-simd-d71474.tar.gz";
    let pages = ["offsmith-out/report/index.html", "both/report.json", "corpus.xml", bundle];
    for written in pages.into_iter().chain(["cases/mine-acc-c-2/case.json", "smaller/reduced/kernel.c"]) {
        assert!(site.join(written).is_file(), "{written} was not written");
    }
}

#[test]
fn the_arguments_of_the_other_commands_are_understood() {
    let site = Site::empty();
    // `--help` ends a command once the arguments before it have been read.
    let is_understood = |command: &str| {
        let ours = command.split(" -- ").next().unwrap();
        site.run(&format!("{ours} --help")).status.success()
    };
    assert!(!is_understood("fuzz --nonesuch") && !is_understood("fuzz --time soon"));
    for (_, command) in commands().into_iter().filter(|(status, _)| status.is_none()) {
        assert!(is_understood(&command), "offsmith {command}");
    }
}
