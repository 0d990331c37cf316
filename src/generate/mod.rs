//! Seed to program.
//!
//! The generator has no templates. It adds one host statement at a time, choosing from what the
//! oracle says is present, defined or pending, and takes back any step that the oracle refuses.

mod aim;
mod case;
mod choices;
mod coverage;
mod data;
mod forms;
mod generator;
mod growing;
mod host;
mod kernel;
mod magnitudes;
mod near;
mod populate;
mod records;
mod statistics;
mod variables;

pub(crate) use self::{
    aim::{Aim, Closeness, Quarry},
    case::parse_dialect,
    near::child,
};
pub use self::{case::CaseId, coverage::Coverage, near::ParentId, statistics::Statistics};
use self::{choices::Choices, generator::Generator};
use crate::{
    grammar::{Catalog, Stratum},
    oracle::{self, Checked},
};

/// Finished programs are rarely discarded, so this many failures mean that a stratum allows none.
const ATTEMPTS: u32 = 50;

/// Why a case has no program.
#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    /// The stratum does not exist, is too large, has no cases in the language, or lacks the case's parent.
    #[error("{0}")]
    Stratum(String),
    /// The stratum's features are not enough for a legal program.
    #[error("no legal program for {case} in {ATTEMPTS} attempts; the last failed with: {reason}")]
    NoProgram {
        /// The case.
        case: CaseId,
        /// Why the last attempt was discarded.
        reason: String,
    },
}

/// The program of a case: the same on every machine.
pub fn generate(catalog: &Catalog, case: &CaseId) -> Result<Checked, GenerateError> {
    generate_counted(catalog, case, &mut Statistics::default())
}

/// As [`generate`], adding what it took to `statistics`.
pub fn generate_counted(
    catalog: &Catalog,
    case: &CaseId,
    statistics: &mut Statistics,
) -> Result<Checked, GenerateError> {
    generate_from(catalog, catalog.stratum(&case.stratum).map_err(GenerateError::Stratum)?, case, statistics)
}

/// The same from a stratum that the catalog need not have.
pub(crate) fn generate_from(
    catalog: &Catalog,
    stratum: &Stratum,
    case: &CaseId,
    statistics: &mut Statistics,
) -> Result<Checked, GenerateError> {
    stratum.require_cases(case.dialect).map_err(GenerateError::Stratum)?;
    let menu = catalog.menu(stratum, case.dialect);
    let mut reason = String::new();
    for attempt in 0..ATTEMPTS {
        let choices = Choices::new(&menu, &stratum.name, case, attempt);
        let finished = Generator::new(choices, stratum, case.dialect, statistics).program();
        let finished = finished.and_then(|tree| forms::with_forms(tree, &menu, &stratum.name, case, attempt));
        // A fresh check of the whole program has the last word.
        let checked =
            finished.and_then(|program| oracle::check(program).map_err(|refusal| refusal.rule.to_string()));
        statistics.programs += 1;
        reason = match checked {
            Ok(checked) => match catalog
                .features(checked.program(), checked.traits())
                .into_iter()
                .find(|name| !menu.has(name))
            {
                Some(foreign) => format!("{foreign} is not in the stratum"),
                None if checked.expected().is_empty() => "nothing is observed".into(),
                None if checked.device_regions() == 0 => "nothing runs on the device".into(),
                None => return Ok(checked),
            },
            Err(reason) => reason,
        };
        *statistics.discards.entry(reason.clone()).or_default() += 1;
    }
    Err(GenerateError::NoProgram { case: case.clone(), reason })
}
