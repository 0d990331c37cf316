//! When the failure of a replayed program came and went.

use super::{
    judge::{Showing, rules_out},
    line::Replayed,
    record::record,
};
use crate::{
    finding::{Finding, ReleaseHistory, release_order},
    ir::Dialect,
    run::Signature,
};

/// Gives each line the history of its family: for a finding from its matrix too.
pub(super) fn add_history(
    lines: &mut [Replayed],
    showings: &[Showing],
    finding: Option<&Finding>,
    dialect: Dialect,
) {
    let recorded = finding.cloned().map(|mut finding| {
        record(&mut finding, lines);
        (finding.home().map(|row| row.toolchain.family.clone()), finding.history())
    });
    for (line, Showing { toolchain, .. }) in lines.iter_mut().zip(showings) {
        line.history = match &recorded {
            Some((family, history)) => history.clone().filter(|_| family.as_ref() == Some(&toolchain.family)),
            None => of_family(&toolchain.family, showings, dialect),
        };
    }
}

/// Without a finding, the failure in question is that of the latest release to have one.
fn of_family(family: &str, showings: &[Showing], dialect: Dialect) -> Option<ReleaseHistory> {
    let own = || showings.iter().filter(|showing| showing.toolchain.family == family);
    let failed = own().filter(|showing| showing.result.outcome.is_failure());
    let failure = &failed.max_by_key(|showing| release_order(&showing.toolchain.release))?.result;
    let signature = Signature::of_result(failure);
    let bad = own().filter(|showing| Signature::of_result(&showing.result) == signature);
    let good = own().filter(|showing| rules_out(showing.result.outcome, &signature));
    let (bad, good) =
        (Vec::from_iter(bad.map(|it| &it.toolchain)), Vec::from_iter(good.map(|it| &it.toolchain)));
    ReleaseHistory::of(&bad, &good, dialect, &signature)
}
