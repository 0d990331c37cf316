//! Where hazards are kept.

use std::{env, path::PathBuf};

/// Where a home keeps its hazards.
pub(super) const HAZARDS: &str = "hazards";

/// The homes of hazards besides a campaign's own folder. By default there are none.
#[derive(Clone, Debug, Default)]
pub struct Homes {
    /// Whether those in the binary count.
    pub built_in: bool,
    /// The user's store, which keeps what is learnt.
    pub user: Option<PathBuf>,
    /// Stores, campaigns or corpora that are only read.
    pub team: Vec<PathBuf>,
    /// Whether known bugs are neither read from these homes nor written to them.
    pub rediscovers: bool,
}

impl Homes {
    /// The binary, the user's store and a team's folders.
    pub fn usual(team: Vec<PathBuf>) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user = variable("OFFSMITH_DATA")
            .or_else(|| Some(variable("XDG_DATA_HOME")?.join("offsmith")))
            .or_else(|| Some(variable("HOME")?.join(".local/share/offsmith")));
        Self { built_in: true, user, team, rediscovers: false }
    }

    /// The same where nothing is written to the user's store.
    pub(crate) fn only_read(mut self) -> Self {
        self.team.extend(self.user.take().filter(|store| store.is_dir()));
        self
    }
}
