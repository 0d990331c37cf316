//! The project's own corpus stays readable, legal and true to the compilers that are here.

use std::{fs, path::Path};

use offsmith::internal::{
    emit,
    finding::{Corpus, Entry, Standing},
    oracle,
    replay::{Replay, ReplayStatus},
};
use rayon::prelude::*;

use crate::{
    report::records::{finding, keep, row},
    support::{self, Site},
};

fn entries() -> Vec<Entry> {
    let entries = Corpus::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus")).entries().unwrap();
    assert!(!entries.is_empty());
    entries
}

/// An oracle rule that is added later may show an entry to be a false finding.
#[test]
fn every_entry_passes_the_oracle_and_has_a_control() {
    for Entry { finding, .. } in entries() {
        let program = finding.program.as_ref().unwrap().programs()[0].clone();
        let checked = oracle::check(program).unwrap_or_else(|refusal| panic!("{}: {refusal}", finding.id));
        assert_eq!(checked.expected(), finding.reproducer.expected.as_ref().unwrap().text);
        assert_eq!(emit::standalone(&checked).len(), finding.reproducer.sources.len());
        assert!(!finding.controls.is_empty(), "{}", finding.id);
    }
}

#[test]
fn an_entry_stores_only_its_own_files_and_is_whole_when_written_out() {
    for Entry { folder, finding } in entries() {
        for file in fs::read_dir(&folder).unwrap().flatten() {
            let name = file.file_name();
            let is_own = name == "finding.json" || finding.attachments().any(|own| name == *own.name);
            assert!(is_own, "{}", file.path().display());
        }
    }
    let site = Site::new();
    let kept = Corpus::built_in("none").entry("0809f2").unwrap();
    site.write("lean/offsmith-corpus.json", r#"{"version": 1, "lean": true}"#);
    let (lean, _) = Corpus::new(site.path().join("lean")).add(&kept).unwrap();
    let (whole, _) = Corpus::new(site.path().join("whole")).add(&Entry::read(&lean).unwrap()).unwrap();
    for name in ["README.md", "test.sh", "cpu-device/plugin.c"] {
        assert!(whole.join(name).is_file() && !lean.join(name).exists(), "{name}");
    }
    assert_eq!(Entry::read(&whole).unwrap().finding, kept.finding);
}

#[test]
fn an_entry_is_set_and_removed_by_the_end_of_its_id() {
    let site = Site::new();
    let run = |words: &[&str]| {
        let output = site.offsmith().arg("corpus").args(words).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    for change in [&["set", "0809f2", "--note", "n"][..], &["remove", "0809f2"]] {
        assert!(matches!(run(change), (2, said) if said.contains("is built in")));
    }
    let found = finding("gcc-omp-c-ice-x-12ab34", "program", vec![row("gcc-a", "a 2")]);
    let folder = site.path().join("corpus").join(&found.id);
    keep(&site.path().join("offsmith-out"), found);
    assert_eq!(run(&["add", "12ab34"]).0, 0);
    let set = |words: &[&str]| {
        assert_eq!(run(&[&["set", "12ab34"], words].concat()).0, 0);
        let tracking = Entry::read(&folder).unwrap().finding.tracking;
        format!("{} {:?} {:?}", tracking.status, tracking.ticket, tracking.note)
    };
    assert_eq!(set(&["--ticket", "PR1", "--note", "mine"]), r#"reported Some("PR1") Some("mine")"#);
    assert_eq!(set(&["--status", "confirmed"]), r#"confirmed Some("PR1") Some("mine")"#);
    assert_eq!(set(&["--ticket", "", "--note", ""]), "confirmed None None");
    assert_eq!(run(&["set", "12ab34"]).0, 2);

    fs::write(folder.join("mail.txt"), "mine").unwrap();
    for other in ["", "offsmith-out/findings/gcc-omp-c-ice-x-12ab34"] {
        assert!(run(&["remove", other]).0 == 2 && folder.exists());
    }
    assert!(run(&["remove", "12ab34"]).1.contains("your files are in corpus/removed/") && !folder.exists());
    let rest = fs::read_dir(site.path().join("corpus/removed/gcc-omp-c-ice-x-12ab34")).unwrap();
    assert_eq!(Vec::from_iter(rest.flatten().map(|file| file.file_name())), ["mail.txt"]);
    assert!(run(&["list"]).1.contains("has no entries"));
}

#[test]
fn every_entry_does_what_is_on_record() {
    let names = ["gcc-12-cpu", "llvm-22-cpu", "llvm-22-host"];
    let Some(toolchains) = names.into_iter().map(support::toolchain).collect::<Option<Vec<_>>>() else {
        return;
    };
    let runner = support::runner();
    let replay = |Entry { finding, .. }: Entry| {
        let mut affected = toolchains.clone();
        affected
            .retain(|here| finding.row(&here.name).is_some_and(|row| row.standing == Standing::Incorrect));
        Replay::of(finding).run(&runner, &affected, &[], &[]).unwrap()
    };
    let changed = |entry: Entry| -> Vec<String> {
        let id = entry.finding.id.clone();
        let lines = replay(entry)
            .into_iter()
            .filter(|line| line.status != ReplayStatus::StillFails || line.is_alarming());
        lines
            .map(|line| {
                format!(
                    "{id} on {}: {}, {}; {:?}",
                    line.cell.toolchain, line.status, line.cell.message, line.controls
                )
            })
            .collect()
    };
    // Some of these bugs are races, in the reproducer's favour or a control's, so one odd result is tried again.
    let twice = |entry: Entry| if changed(entry.clone()).is_empty() { Vec::new() } else { changed(entry) };
    let on_record = |entry: &Entry| names.iter().any(|name| entry.finding.row(name).is_some());
    assert!(entries().iter().any(on_record));
    let changed: Vec<_> = entries().into_par_iter().flat_map(twice).collect();
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}
