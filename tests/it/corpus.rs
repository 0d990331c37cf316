//! The project's own corpus stays readable, legal and true to the compilers that are here.

use std::path::Path;

use offsmith::internal::{
    emit,
    finding::{Corpus, Entry, Standing},
    oracle,
    replay::{Replay, ReplayStatus},
};
use rayon::prelude::*;

use crate::support;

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
    let lines: Vec<_> = entries().into_par_iter().flat_map(replay).collect();
    assert!(!lines.is_empty());
    let changed: Vec<_> =
        lines.iter().filter(|line| line.status != ReplayStatus::StillFails || line.is_alarming()).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}
