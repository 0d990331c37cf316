//! `offsmith corpus mend`.

use std::io::{self, Write};

use super::{Error, Global, Result, decide};
use crate::{
    finding::{Entry, Origin},
    known::{HazardStore, Homes, Known},
    reduce::{Cases, Workbench},
    report,
    run::Signature,
    triage::{self, Audience, Failure},
};

/// Takes each entry's reproducer through triage again, and gives the entry the result.
pub(super) fn run(entries: &[Entry], global: &Global) -> Result<()> {
    let (catalog, runner) = (global.catalog()?, global.runner()?);
    let found_on: Vec<_> =
        entries.iter().filter_map(|entry| Some(&entry.finding.home()?.toolchain)).collect();
    let chosen = global.toolchains_with(&runner, &found_on)?;
    let toolchains = global.with_others(&runner, chosen.clone())?;
    for Entry { finding: old, folder } in entries {
        let cases =
            old.program.clone().and_then(|tree| Cases::vouched_for(tree, &catalog)).ok_or_else(|| {
                Error::new(format!(
                    "{} has no tree that the oracle accepts; `offsmith reduce FILE` takes its sources",
                    old.id
                ))
            })?;
        let mut kin: Vec<_> =
            chosen.iter().filter(|toolchain| toolchain.family == old.family()).cloned().collect();
        kin.sort_by_key(|toolchain| toolchain.name != old.toolchain);
        let cells = triage::sight(&runner, &old.origin.case, cases.sample(&catalog), &kin)?;
        let Some(cell) =
            cells.iter().find(|cell| Signature::new(cell.outcome, &cell.message) == old.signature())
        else {
            return Err(Error::new(format!(
                "{} fails on none of the toolchains in use; it was found on {}",
                old.id, old.toolchain
            )));
        };

        let scratch = runner.folder()?;
        let known = Known::new(HazardStore::open(scratch.path(), Homes::default(), &catalog)?, &catalog);
        let bench = Workbench::new(&runner, &toolchains, &catalog, scratch.path());
        let failure = Failure::Generated { cell, cases, is_new_to: Audience::Folder };
        let (decision, new) = decide::decide(&bench, &known, &old.id, failure)?;
        let Some(Entry { finding: mut new, .. }) = new else {
            return Err(Error::new(format!("{} stays as it is: {decision}", old.id)));
        };
        new.origin = Origin {
            lines: old.origin.lines,
            compiler_runs: old.origin.compiler_runs + new.origin.compiler_runs,
            ..new.origin
        };
        new.set_aside = new.set_aside.or(old.set_aside.clone());
        let renewed = Entry::renew(folder, &new)?;
        let users = decide::known(global, scratch.path(), &catalog)?;
        for hazard in renewed
            .finding
            .adopt(known.store.of_family(old.family()).iter().map(|hazard| (**hazard).clone()).collect())
        {
            users.store.remember(&hazard);
        }
        decide::warn_of_store(&users);
        writeln!(io::stdout(), "{}", report::finding_text(&renewed))?;
    }
    Ok(())
}
