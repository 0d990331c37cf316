//! Counts the distinct bugs of campaigns that ran with `--rediscover`.
//!
//! `cargo bench --bench steering -- FOLDER...` prints a line for each. Steering could make one bug look like many, so
//! findings that a built-in hazard of one corpus entry explains count as one, and those that need a batch as none.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::Path,
};

use offsmith::internal::{
    finding::{Entry, FINDINGS},
    grammar::Catalog,
    hazard::{Hazard, HazardKind, Outline},
    known::{HazardStore, Homes},
};

/// The corpus entry that `found` is a disguise of.
fn entry_of<'h>(found: &Hazard, corpus: &'h [Hazard], catalog: &Catalog) -> Option<&'h String> {
    let outline = Outline::of(&found.witness(catalog)?, catalog);
    let explains = |known: &&Hazard| {
        let is_alike = known.dialect() == found.dialect() && known.signature() == found.signature();
        known.family == found.family
            && ((is_alike && known.pattern.matches(&outline)) || known.is_same_bug(found, catalog))
    };
    corpus.iter().filter(explains).find_map(|known| known.finding.as_ref())
}

fn main() {
    let (catalog, corpus) = (Catalog::builtin(), Vec::from_iter(HazardStore::built_in()));
    for folder in env::args().skip(1).filter(|argument| argument != "--bench") {
        let store = HazardStore::open(Path::new(&folder), Homes::default(), &catalog).expect("a campaign");
        let (mut bugs, mut findings) = (BTreeMap::<String, BTreeSet<String>>::new(), 0);
        for path in Path::new(&folder).join(FINDINGS).read_dir().into_iter().flatten().flatten() {
            let finding = Entry::read(&path.path()).expect("a finding").finding;
            let mut own = store.all();
            own.retain(|hazard| {
                hazard.kind == HazardKind::Bug && hazard.finding.as_ref() == Some(&finding.id)
            });
            if !own.is_empty() {
                let entry = own.iter().find_map(|hazard| entry_of(hazard, &corpus, &catalog));
                let stratum = finding.origin.case.split(':').next().unwrap_or_default();
                bugs.entry(entry.unwrap_or(&finding.id).clone()).or_default().insert(stratum.to_owned());
                findings += 1;
            }
        }
        let steered = bugs.values().filter(|strata| strata.iter().all(|stratum| stratum == "near")).count();
        println!("{folder}: {} bugs in {findings} findings; {steered} only from `near`", bugs.len());
    }
}
