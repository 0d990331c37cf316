//! The name of a case.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{base, ir::Dialect};

/// One program, written `STRATUM:DIALECT:SEED`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CaseId {
    /// The stratum's name, in lower case.
    pub stratum: String,
    /// The model and language.
    pub dialect: Dialect,
    /// Which of the stratum's programs.
    pub seed: u64,
}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.stratum, self.dialect, self.seed)
    }
}

/// A dialect by its name, or a message with the nearest one.
pub(crate) fn parse_dialect(text: &str) -> Result<Dialect, String> {
    text.parse().map_err(|_| base::unknown("dialect", text, Dialect::ALL.map(|dialect| dialect.to_string())))
}

impl FromStr for CaseId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [stratum, dialect, seed] = text.split(':').collect::<Vec<_>>()[..] else {
            return Err(format!(
                "`{text}` is not a case; write STRATUM:DIALECT:SEED, such as core:omp-f:1052"
            ));
        };
        Ok(Self {
            stratum: stratum.to_ascii_lowercase(),
            dialect: parse_dialect(dialect)?,
            seed: seed.parse().map_err(|_| {
                format!("the seed `{seed}` in `{text}` is not a whole number from 0 to 2^64 - 1")
            })?,
        })
    }
}

impl TryFrom<String> for CaseId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<CaseId> for String {
    fn from(case: CaseId) -> Self {
        case.to_string()
    }
}
