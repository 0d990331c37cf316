//! Takes a failure through triage for a command, and shows how that goes.

use std::{
    io::{self, Write},
    path::Path,
};

use super::{Error, Global, Result};
use crate::{
    finding::{Corpus, Decision, Entry},
    grammar::Catalog,
    known::{HazardStore, Homes, Known},
    reduce::Workbench,
    report::{self, ReductionMeter},
    triage::{self, Failure},
};

/// The hazards of `out` and of the usual homes.
pub(super) fn known<'a>(global: &Global, out: &Path, catalog: &'a Catalog) -> Result<Known<'a>> {
    let homes = Homes::usual(global.load_config()?.known_folders());
    Ok(Known::new(HazardStore::open(out, homes, catalog)?, catalog))
}

/// The same with a corpus, whose entries have the tickets.
pub(super) fn known_with_corpus<'a>(
    global: &Global,
    out: &Path,
    corpus: &Corpus,
    catalog: &'a Catalog,
) -> Result<Known<'a>> {
    let mut team = global.load_config()?.known_folders();
    team.extend(Some(corpus.folder().to_owned()).filter(|folder| folder.is_dir()));
    Ok(Known::new(HazardStore::open(out, Homes::usual(team), catalog)?, catalog))
}

/// Says which hazards could not be read or kept.
pub(super) fn warn_of_store(known: &Known<'_>) {
    known.store.take_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
}

/// Decides `failure` under a meter that calls it `subject`, and saves the verdict.
pub(super) fn decide(
    bench: &Workbench<'_>,
    known: &Known<'_>,
    subject: &str,
    failure: Failure<'_>,
) -> Result<(Decision, Option<Entry>)> {
    let meter = ReductionMeter::new(subject);
    let show = |progress| meter.show(progress);
    let decided = triage::decide(&bench.with_progress(&show), known, failure)?.save(known)?;
    drop(meter);
    warn_of_store(known);
    Ok(decided)
}

/// Prints what came of a reduction, and passes on its finding.
pub(super) fn conclude(subject: &str, decision: &Decision, entry: Option<Entry>) -> Result<Option<Entry>> {
    if matches!(decision, Decision::Undecided(_) | Decision::Environment(_)) {
        return Err(Error::new(format!("{subject}: {decision}")));
    }
    writeln!(io::stdout(), "{subject}: {decision}")?;
    if let Some(entry) = &entry {
        write!(io::stdout(), "\n{}", report::finding_text(entry))?;
    }
    Ok(entry)
}
