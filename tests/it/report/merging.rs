//! Reports of several machines' campaigns.

use offsmith::internal::{
    edit,
    finding::Tree,
    finding::{Entry, Finding, SetAside, Standing},
    grammar::Catalog,
    ir::Dialect,
    journal::Epoch,
    oracle,
    run::{Cell, Outcome},
};
use serde_json::{Value, json};

use super::{
    each,
    records::{campaign, cell, finding, keep, manifest, row},
    report,
};
use crate::support::{Site, notation};

/// The report of two campaigns with a finding each, and the first page's merged finding.
fn merged(findings: [Finding; 2]) -> (Value, Finding) {
    let site = Site::new();
    for (name, finding) in ["one", "two"].into_iter().zip(findings) {
        let home = cell(1, &finding.toolchain, finding.outcome);
        keep(&campaign(&site, name, &manifest(&[]), &[]), finding).add_cell(&home).unwrap();
    }
    let report = report(&site, &["one", "two", "--out", "both"]);
    let first = report["findings"].get(0).unwrap_or(&report["set_aside"][0]);
    let page = site.path().join("both/pages").join(first["reproducers"][0]["page"].as_str().unwrap());
    let finding = Entry::read(&page).unwrap().finding;
    (report, finding)
}

#[test]
fn copies_that_share_no_toolchain_become_one_finding_with_all_witnesses() {
    let here = finding("bug", "program", vec![row("gcc-a", "a 2"), row("gcc-c", "a 1")]);
    let mut there = finding("renamed", "program", vec![row("gcc-b", "a 2"), row("cce-a", "a 1")]);
    there.controls[0].listing.sources[0].text = "cured otherwise\n".into();
    let (report, finding) = merged([here, there]);
    assert_eq!(each(&report["findings"], "ids"), json!([["bug", "renamed"]]));
    assert_eq!(each(&report["findings"], "affected"), json!([["gcc-a", "gcc-b"]]));
    assert_eq!(each(&report["findings"], "witnesses"), json!([["cce-a"]]));
    assert_eq!(each(&report["findings"], "cells"), json!([2]));
    // The other machine ran another control.
    assert_eq!(finding.matrix.iter().map(|row| row.controls.len()).collect::<Vec<_>>(), [0, 1, 0, 1]);
}

#[test]
fn a_result_for_another_reproducer_is_no_witness() {
    let here = finding("bug", "program", vec![row("gcc-a", "a 2"), row("llvm-a", "a 1")]);
    let there = finding("bug", "longer\nprogram", vec![row("gcc-b", "a 2"), row("cce-a", "a 1")]);
    let (report, finding) = merged([here, there]);
    assert_eq!(each(&report["findings"], "affected"), json!([["gcc-a", "gcc-b"]]));
    assert_eq!(each(&report["findings"], "witnesses"), json!([["llvm-a"]]));
    assert_eq!(each(&report["findings"][0]["reproducers"], "page"), json!(["bug", "bug.2"]));
    assert_eq!(finding.matrix.len(), 2);
}

#[test]
fn disguises_of_one_bug_are_merged_and_other_bugs_are_not() {
    let with = |id, clauses: &str, cure: &str| {
        let mut finding = finding(id, id, vec![row("gcc-a", "a 2")]);
        let text = format!(
            "let a i32[4]; fill a; !target teams distribute {clauses} do i = 0, 3 {{ a[i] = 1 }}; print a"
        );
        let checked = oracle::check(notation::program(Dialect::OmpC, &text)).unwrap();
        let (program, mut controls) =
            (checked.program(), edit::controls(&checked, &Catalog::builtin()).into_iter());
        finding.controls[0].description =
            controls.find(|edit| edit.kind(program) == cure).unwrap().describe(program);
        Finding { program: Some(Tree::One(Box::new(program.clone()))), ..finding }
    };
    let count = |other| {
        merged([with("a", "num_teams(2)", "remove num_teams"), other]).0["findings"].as_array().unwrap().len()
    };
    assert_eq!(count(with("b", "num_teams(2) thread_limit(4)", "remove num_teams")), 1);
    assert_eq!(count(with("b", "num_teams(2) thread_limit(4)", "remove thread_limit")), 2);
}

#[test]
fn two_families_with_the_same_other_answer_are_no_finding() {
    let pair = |answer| {
        let theirs = finding("cce-bug", "program", vec![row("cce-a", answer), row("llvm-a", "a 1")]);
        merged([finding("gcc-bug", "program", vec![row("gcc-a", "a 2")]), theirs])
    };
    let (report, finding) = pair("a 2");
    assert_eq!((&report["findings"], each(&report["set_aside"], "new")), (&json!([]), json!([false, false])));
    assert!(matches!(finding.set_aside, Some(SetAside::SuspectOracle(_))));

    let (report, finding) = pair("a 3");
    assert_eq!(each(&report["findings"], "affected"), json!([["cce-a"], ["gcc-a"]]));
    assert_eq!(finding.row("gcc-a").unwrap().standing, Standing::FailsAnotherWay);
}

#[test]
fn one_machines_doubt_about_a_program_holds_on_all() {
    let mut doubted = finding("bug", "program", vec![row("gcc-b", "a 2")]);
    doubted.set_aside = Some(SetAside::SuspectOracle("A sanitizer stops it.".into()));
    let (report, _) = merged([finding("bug", "program", vec![row("gcc-a", "a 2")]), doubted]);
    assert_eq!((&report["findings"], each(&report["set_aside"], "id")), (&json!([]), json!(["bug"])));
}

#[test]
fn a_cell_counts_once_and_only_with_its_own_compiler_and_generator() {
    let site = Site::new();
    let cells = |seeds: [u32; 2]| seeds.map(|seed| cell(seed, "gcc-a", Outcome::Correct));
    let mut rebuilt = manifest(&["gcc-a"]);
    rebuilt.toolchains[0].identity = "other flags".into();
    campaign(&site, "one", &manifest(&["gcc-a"]), &cells([1, 65]));
    campaign(&site, "two", &manifest(&["gcc-a"]), &cells([65, 2]));
    campaign(&site, "rebuilt", &rebuilt, &cells([1, 2]));
    campaign(&site, "newer", &Epoch { grammar: "newer".into(), ..manifest(&["gcc-a"]) }, &cells([1, 2]));

    let report = report(&site, &["one", "./one", "two", "rebuilt", "newer"]);
    assert_eq!(each(&report["campaigns"], "cells"), json!([2, 1, 2, 2]));
    assert_eq!(each(&report["toolchains"], "name"), json!(["gcc-a", "gcc-a (2)"]));
    assert_eq!(each(&report["toolchains"], "executed"), json!([5, 2]));
    let warning = "newer has other cases than one, and they are counted apart: the grammar has changed";
    assert_eq!(report["warnings"], json!([warning]));
}

#[test]
fn only_the_same_variant_speaks_for_the_original_case() {
    let site = Site::new();
    let here = campaign(&site, "here", &manifest(&["gcc-a"]), &[cell(1, "gcc-a", Outcome::WrongAnswer)]);
    keep(&here, finding("bug", "program", vec![row("gcc-a", "a 2")]));
    let variant = Cell { variant: Some("v".into()), ..cell(1, "llvm-a", Outcome::Correct) };
    campaign(&site, "there", &manifest(&["cce-a", "llvm-a"]), &[cell(1, "cce-a", Outcome::Correct), variant]);

    let bug = &report(&site, &["here", "there"])["findings"][0];
    assert_eq!(bug["reproducers"][0]["original"], json!({"cce-a": "correct", "gcc-a": "wrong-answer"}));
    assert_eq!(bug["witnesses"], json!([]));
}

#[test]
fn a_campaigns_own_reproducer_stands_for_a_bug_that_the_corpus_has_too() {
    let site = Site::new();
    let kept = finding("bug", "program", vec![row("gcc-b", "a 2"), row("cce-a", "a 1")]);
    keep(&campaign(&site, "earlier", &manifest(&[]), &[]), kept);
    site.offsmith().args(["corpus", "add", "earlier"]).assert().success();
    let own = finding("bug", "longer\nprogram", vec![row("gcc-a", "a 2")]);
    keep(&campaign(&site, "night", &manifest(&[]), &[]), Finding { title: "ours".into(), ..own });

    let findings = &report(&site, &["night"])["findings"];
    assert_eq!((each(findings, "title"), each(findings, "new")), (json!(["ours"]), json!([false])));
    assert_eq!(each(&findings[0]["reproducers"], "page"), json!(["bug", "bug.2"]));
}
