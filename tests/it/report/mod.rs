//! `offsmith report`: what it counts, and what it refuses.

mod browser;
mod chromium;
mod merging;
pub mod records;

use std::fs;

use offsmith::internal::{
    finding::Decision,
    journal::{DECISIONS, Journal, Ruling, Shard},
    run::{Cell, Outcome},
};
use records::{campaign, cell, features, finding, keep, manifest, row};
use serde_json::{Value, json};

use crate::support::Site;

/// What `offsmith report --json` prints.
fn report(site: &Site, arguments: &[&str]) -> Value {
    let done = site.offsmith().args(["report", "--json"]).args(arguments).assert().success();
    serde_json::from_slice(&done.get_output().stdout).unwrap()
}

/// One field of each item of an array.
fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn refusal(site: &Site, arguments: &[&str]) -> String {
    let refused = site.offsmith().arg("report").args(arguments).assert().code(2);
    String::from_utf8_lossy(&refused.get_output().stderr).into_owned()
}

#[test]
fn a_misspelt_folder_is_refused_after_the_built_in_corpus_too() {
    assert!(refusal(&Site::new(), &["built-in", "nonesuch", "--json"]).contains("nonesuch"));
}

#[test]
fn cells_are_counted_by_toolchain_and_feature() {
    let site = Site::new();
    let variant = Cell {
        removed: vec!["teams".into(), "teams".into()],
        variant_features: features("map"),
        ..cell(2, "gcc-a", Outcome::Correct)
    };
    let crash = |seed, message: &str| Cell { message: message.into(), ..cell(seed, "gcc-a", Outcome::Ice) };
    let cells = [
        cell(1, "gcc-a", Outcome::WrongAnswer),
        variant,
        crash(3, "in scan, at a.cc:1"),
        crash(4, "in scan, at a.cc:2"),
        cell(5, "gcc-a", Outcome::NotApplicable),
        cell(6, "gcc-a", Outcome::Environment),
    ];
    let folder = campaign(&site, "night", &manifest(&["gcc-a"]), &cells);
    let ruling = Ruling::new(&cells[0], Decision::New("one".into()));
    Journal::open(&folder, DECISIONS, Shard::WHOLE).unwrap().append(&[ruling]).unwrap();

    let report = report(&site, &["night", "--out", "pages"]);
    let column = &report["toolchains"][0];
    assert_eq!(report["version"], 1);
    assert_eq!(["applicable", "executed", "unmodified"].map(|field| &column[field]), [4, 2, 1]);
    assert_eq!(column["removed"], json!({"teams": 1}));
    assert_eq!(column["decisions"], json!({"finding": 1, "undecided": 2}));
    let parity = &column["parity"]["omp-c"];
    assert_eq!(parity["map"], json!({"generated": 5, "ran": 2, "correct": 1, "removed": 0, "failed": 3}));
    // It went with the construct.
    assert_eq!(
        parity["reduction"],
        json!({"generated": 5, "ran": 1, "correct": 0, "removed": 1, "failed": 3})
    );
    assert_eq!(each(&report["undecided"], "cells"), json!([2]));

    let markdown = fs::read_to_string(site.path().join("pages/report.md")).unwrap();
    for line in ["| gcc-a | 4 | 50.0% | 25.0% | 3 |", "| teams | 1 (25.0%) |", "| map | works in 1 case |"] {
        assert!(markdown.contains(line), "{line} is not in:\n{markdown}");
    }
}

#[test]
fn parity_says_what_differed_and_because_of_which_bug() {
    let site = Site::new();
    let changed = Cell { variant: Some("v".into()), ..cell(2, "gcc-a", Outcome::Correct) };
    let outcomes = [
        (1, Outcome::WrongAnswer),
        (3, Outcome::Ice),
        (4, Outcome::Correct),
        (5, Outcome::Hang),
        (6, Outcome::Correct),
    ];
    let mut cells = Vec::from_iter(outcomes.map(|(seed, outcome)| cell(seed, "gcc-a", outcome)));
    cells.extend([changed, cell(5, "llvm-a", Outcome::Hang)]);
    cells.extend((1..=4).rev().map(|seed| cell(seed, "llvm-a", Outcome::Correct)));
    let folder = campaign(&site, "night", &manifest(&["llvm-a", "gcc-a"]), &cells);
    let ruling = Ruling::new(&cells[0], Decision::New("bug".into()));
    Journal::open(&folder, DECISIONS, Shard::WHOLE).unwrap().append(&[ruling]).unwrap();

    let parity = &report(&site, &["night"])["parity"];
    assert_eq!(
        ["unshared", "shared", "same_program", "same_outcome"].map(|field| &parity[field]),
        [1, 5, 4, 3]
    );
    assert_eq!(
        parity["pairs"],
        json!([{"toolchains": ["llvm-a", "gcc-a"], "only": [0, 1], "both": 5, "same_program": 4, "same_outcome": 3}])
    );
    let differences = ["cause", "decision", "case"].map(|field| each(&parity["differences"], field));
    assert_eq!(
        differences,
        [json!(["bug", null]), json!(["finding", "undecided"]), json!(["core:omp-c:1", "core:omp-c:3"])]
    );
}

#[test]
fn new_findings_come_first() {
    let site = Site::new();
    let folder = campaign(&site, "night", &manifest(&["gcc-a"]), &[]);
    for (id, day) in [("early", 1), ("late", 2), ("kept", 3)] {
        let mut finding = finding(id, id, vec![row("gcc-a", "a 2")]);
        finding.found = format!("2020-01-0{day}T12:00:00Z");
        keep(&folder, finding);
    }
    site.offsmith().args(["corpus", "add", "night/findings/kept", "--ticket", "T1"]).assert().success();

    let findings = &report(&site, &["night"])["findings"];
    assert_eq!(each(findings, "id"), json!(["late", "early", "kept"]));
    assert_eq!(each(findings, "new"), json!([true, true, false]));
    assert_eq!((&findings[2]["status"], &findings[2]["ticket"]), (&json!("reported"), &json!("T1")));
    let findings = &report(&site, &["night", "--since", "2020-01-02"])["findings"];
    assert_eq!(each(findings, "new"), json!([true, false, false]));
}

#[test]
fn damage_is_named_and_the_rest_is_reported() {
    let site = Site::new();
    let cells = [cell(1, "gcc-a", Outcome::Correct), cell(1, "stranger", Outcome::Correct)];
    let folder = campaign(&site, "night", &manifest(&["gcc-a"]), &cells);
    keep(&folder, finding("whole", "program", vec![row("gcc-a", "a 2")]));
    site.write("night/findings/broken/finding.json", "{");
    site.write("night/support-gcc-a.json", r#"{"version": 9}"#);
    site.write("night/cells-2-of-2.jsonl", "nonsense\n{\"version\":1,\"ca");

    let report = report(&site, &["night"]);
    assert_eq!(
        (each(&report["findings"], "id"), each(&report["campaigns"], "cells")),
        (json!(["whole"]), json!([1]))
    );
    let warnings = report["warnings"].to_string();
    for cause in ["broken/finding.json", "cells-2-of-2.jsonl:1", "on stranger", "format version 9"] {
        assert!(warnings.contains(cause), "{cause} is not in {warnings}");
    }
}

#[test]
fn a_report_replaces_only_a_report() {
    let site = Site::new();
    let folder = campaign(&site, "night", &manifest(&["gcc-a"]), &[]);
    let entry = keep(&folder, finding("gone", "program", vec![row("gcc-a", "a 2")]));
    let page = folder.join("report/pages/gone.html");
    site.offsmith().args(["report", "night"]).assert().success();
    assert!(page.exists());
    fs::remove_dir_all(entry.folder).unwrap();
    site.offsmith().args(["report", "night"]).assert().success();
    assert!(!page.exists() && folder.join("report/index.html").exists());

    let own = site.write("site/pages/mine.html", "mine");
    site.write("site/report.json", r#"{"version": 1}"#);
    assert!(refusal(&site, &["night", "--out", "site"]).contains("something else than a report"));
    assert!(own.exists());
    assert!(refusal(&site, &["site"]).contains("site: this folder holds no campaign and no finding"));
    assert!(refusal(&site, &["absent"]).contains("absent: No such file"));
    assert!(refusal(&site, &["night", "--since", "yesterday"]).contains("such as 12h"));
}

#[test]
fn a_finding_is_bundled_by_the_start_of_its_id_or_by_its_folder() {
    let site = Site::new();
    let folder = campaign(&site, "offsmith-out", &manifest(&["gcc-a"]), &[]);
    for id in ["gcc-map", "gcc-teams"] {
        keep(&folder, finding(id, id, vec![row("gcc-a", "a 2")]));
    }
    site.offsmith().args(["report", "--bundle", "gcc-t"]).assert().stdout("./gcc-teams.tar.gz\n");
    site.offsmith()
        .args(["report", "--bundle", "offsmith-out/findings/gcc-map", "--out", "mail"])
        .assert()
        .success();
    assert!(["gcc-teams.tar.gz", "mail/gcc-map.tar.gz"].iter().all(|file| site.path().join(file).exists()));
    assert!(refusal(&site, &["--bundle", "gcc"]).contains("starts both"));
    assert!(refusal(&site, &["--bundle", "gcc-taems"]).contains("gcc-teams"));
}
