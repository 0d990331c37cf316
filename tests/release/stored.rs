//! The files that release 0.1.0 wrote or read open whole, and the work in them goes on.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::site::{FIXTURES, Site};

const OF_BATCH: &str = "acme-omp-c-ice-a-batch-with-wide-safelen-on-target-simd-f82873";
const OF_TREE: &str = "acme-omp-c-ice-collapse-on-target-simd-d71474";
const OF_SOURCE: &str = "acme-omp-c-ice-thread-limit-on-target-teams-a6b46c";
const IN_CORPUS: &str = "gcc-acc-c-run-error-create-on-enter-data-3ac0dc";
const INTERRUPTED: &str = "internal compiler error: in count_teams";

/// These fields of each element of a list, sorted.
fn rows<'v>(list: impl IntoIterator<Item = &'v Value>, fields: &[&str]) -> Value {
    let row = |element: &Value| fields.iter().map(|field| element[field].clone()).collect();
    let mut rows: Vec<Value> = list.into_iter().map(row).collect();
    rows.sort_by_key(Value::to_string);
    rows.into()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The sum of a count over a list, since a toolchain may have a column for each of its builds.
fn total(elements: &Value, pointer: &str) -> u64 {
    list(elements).iter().filter_map(|element| element.pointer(pointer)?.as_u64()).sum()
}

/// The one finding of a report that has this message.
fn finding<'r>(report: &'r Value, message: &str) -> &'r Value {
    let found: Vec<_> = list(&report["findings"]).iter().filter(|one| one["message"] == message).collect();
    assert_eq!(found.len(), 1, "{message}: {:#}", report["findings"]);
    found[0]
}

#[test]
fn the_report_has_every_cell_and_finding() {
    let site = Site::new();
    let report = site.report("night own corpus");
    assert_eq!(total(&report["campaigns"], "/cells"), 10);
    assert_eq!(
        ["/outcomes/correct", "/outcomes/ice"].map(|count| total(&report["toolchains"], count)),
        [2, 8]
    );
    assert_eq!(
        rows(list(&report["undecided"]), &["case", "cells"]),
        json!([["mine:omp-c:10", 2], ["mine:omp-c:11", 3]])
    );
    assert_eq!(
        rows(list(&report["findings"]), &["id", "cells", "status", "affected", "witnesses"]),
        json!([
            [OF_BATCH, 2, "open", ["acme", "acme-O0-g"], ["plain"]],
            [OF_TREE, 1, "open", ["acme", "acme-O0-g"], ["plain"]],
            [OF_SOURCE, 0, "open", ["acme", "acme-O0-g"], ["plain"]],
            [IN_CORPUS, 0, "reported", ["plain-cpu"], []],
        ])
    );
}

#[test]
fn the_corpus_keeps_its_ticket_and_its_linked_files() {
    let site = Site::new();
    let entries = site.json("corpus list --json");
    assert_eq!(rows(&entries, &["id"]), json!([[IN_CORPUS]]));
    assert_eq!(rows([&entries[0]["tracking"]], &["status", "ticket"]), json!([["reported", "PR1234"]]));

    let plugin = format!("{IN_CORPUS}/cpu-device/plugin.c");
    let linked = Path::new(FIXTURES).join("stored/corpus").join(&plugin);
    assert!(linked.is_symlink());
    site.stdout(&format!("corpus add corpus/{IN_CORPUS} --corpus other"));
    assert!(fs::read(site.join("other").join(plugin)).unwrap() == fs::read(linked).unwrap());
}

#[test]
fn every_finding_still_fails_and_its_controls_pass() {
    let Some(site) = Site::with_compilers() else { return };
    let lines =
        [site.json("replay night own -t acme --json"), site.json("replay -t plain-cpu --json")].concat();
    let expected = [OF_BATCH, OF_TREE, OF_SOURCE, IN_CORPUS].map(|id| json!([id, "still-fails"]));
    assert_eq!(rows(&lines, &["case", "status"]), json!(expected));
    let controls = lines.iter().flat_map(|line| list(&line["controls"]));
    assert_eq!(rows(controls, &["outcome"]), json!(vec![["correct"]; 7]));
}

#[test]
fn the_configuration_and_its_preset_give_their_toolchains() {
    let Some(site) = Site::with_compilers() else { return };
    let doctor = site.json("doctor --json").remove(0);
    let toolchains = list(&doctor["toolchains"]);
    assert_eq!(
        rows(toolchains, &["name", "state", "dialects"]),
        json!([
            ["acme", "runs", ["omp-c"]],
            ["acme-O0-g", "runs", ["omp-c"]],
            ["plain", "runs", ["omp-f", "omp-c", "acc-f", "acc-c"]],
            ["plain-cpu", "runs", ["acc-c"]],
        ])
    );
    assert_eq!(
        rows(
            toolchains.iter().map(|toolchain| &toolchain["record"]),
            &["name", "family", "target", "memory"]
        ),
        json!([
            ["acme", "acme", "host", "shared"],
            ["acme-O0-g", "acme", "host", "shared"],
            ["plain", "gcc", "host", "shared"],
            ["plain-cpu", "gcc", "cpu", "separate"],
        ])
    );
    assert_eq!(
        rows([&toolchains[1]["record"]["compilers"]["omp-c"]], &["command", "flags"]),
        json!([["acmecc", ["-O0", "-g", "-fopenmp", "-foffload=disable", "-lm"]]])
    );
}

#[test]
fn the_campaign_continues_and_keeps_its_cells() {
    let Some(site) = Site::with_compilers() else { return };
    let before = fs::read(site.join("night/cells.jsonl")).unwrap();
    // A saved reduction must be older than the new epoch, whose start is kept to the second; this copy is fresh.
    let saved = fs::File::open(site.join("night/reducing/mine-omp-c-10-7e47273c")).unwrap();
    saved.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    // It had come to seed 15. Of the further ones, 17 to 19 pass.
    let output = site.run("fuzz mine --seeds 6..19 --out night");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = site.report("night");
    assert!(fs::read(site.join("night/cells.jsonl")).unwrap().starts_with(&before));
    assert!(total(&report["toolchains"], "/outcomes/correct") >= 5, "{:#}", report["toolchains"]);
    assert!(total(&report["toolchains"], "/outcomes/ice") >= 8, "{:#}", report["toolchains"]);
    // That release stored no programs, and the grammar has grown since. Its open cells are counted, and never guessed at.
    let open = report["undecided"].as_array().unwrap();
    assert!(open.iter().all(|kind| kind["earlier_generator"] == true), "{open:#?}");
    let open_cells = |message: &str| {
        open.iter()
            .filter(|kind| kind["message"] == message)
            .filter_map(|kind| kind["cells"].as_u64())
            .sum::<u64>()
    };
    assert_eq!(open_cells("internal compiler error: in join_cases"), 3);
    assert_eq!(finding(&report, "internal compiler error: in fold_nest")["id"], OF_TREE);
    assert_eq!(finding(&report, "internal compiler error: in join_cases")["id"], OF_BATCH);
    // Of its two cells, the one with a saved reduction is decided.
    assert_eq!(open_cells(INTERRUPTED), 1);
    assert!(finding(&report, INTERRUPTED)["cells"].as_u64() >= Some(1));
}

#[test]
fn the_interrupted_reduction_is_finished() {
    let Some(site) = Site::with_compilers() else { return };
    let saved = site.join("night/reducing/mine-omp-c-10-7e47273c");
    assert!(saved.join("state.json").is_file());
    site.stdout("reduce mine:omp-c:10 --from night");
    assert!(!saved.exists(), "the saved reduction was not taken up");
    let report = site.report("night");
    let id = finding(&report, INTERRUPTED)["id"].as_str().unwrap();
    let reproducer = fs::read_to_string(site.join(&format!("night/findings/{id}/repro.c"))).unwrap();
    assert!(reproducer.contains("num_teams") && reproducer.lines().count() <= 8, "{reproducer}");
}
