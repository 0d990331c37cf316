//! What comes out of triage, and how it is saved.

use std::path::Path;

use crate::{
    base::InputError,
    finding::{Decision, Entry, FINDINGS, Facts, Finding, Newcomer, SET_ASIDE, kinship},
    reduce::Checkpoint,
    run::Cell,
};

/// What a failure turned out to be. No finding changes until it is saved.
#[must_use]
pub struct Verdict {
    pub(super) conclusion: Conclusion,
    /// The cell that counts towards the finding.
    pub(super) cell: Option<Cell>,
    /// Holds the reproducer until a finding does.
    pub(super) checkpoint: Option<Checkpoint>,
}

pub(super) enum Conclusion {
    /// A bug that the folder did not have, and what tells a disguise of it.
    Found(Box<Finding>, Option<Newcomer>),
    /// One that it has, with the trigger by which it showed this time.
    Known(Box<Entry>, Option<Facts>),
    /// Nothing is left to save.
    Settled(Decision),
}

impl Conclusion {
    /// The finding under `out` that a reproducer from `toolchain` is a disguise of.
    pub(super) fn twin(
        out: &Path,
        toolchain: &str,
        family: &str,
        newcomer: Option<&Newcomer>,
    ) -> Result<Option<Self>, InputError> {
        let Some(newcomer) = newcomer else { return Ok(None) };
        let mut known = Entry::relevant(out, toolchain, family)?.into_iter();
        let twin = known.find(|entry| newcomer.is_disguise_of(&entry.finding));
        Ok(twin.map(|entry| Self::Known(Box::new(entry), Some(newcomer.trigger.clone()))))
    }

    fn save(self, out: &Path) -> Result<(Decision, Option<Entry>), InputError> {
        let (is_new, entry) = match self {
            Self::Settled(decision) => {
                let entry = decision.folder(out).map(|folder| Entry::read(&folder)).transpose()?;
                return Ok((decision, entry));
            }
            Self::Known(entry, trigger) => {
                let lacks = |finding: &Finding, new: &Facts| {
                    !finding.triggers.iter().any(|known| known.is_subset(new))
                };
                match trigger.filter(|new| lacks(&entry.finding, new)) {
                    Some(new) => {
                        let add = |finding: &mut Finding| {
                            finding.triggers.extend(lacks(finding, &new).then_some(new));
                        };
                        (false, Entry::update(&entry.folder, add)?)
                    }
                    None => (false, *entry),
                }
            }
            Self::Found(finding, newcomer) => {
                // Another process may have found the same bug while the matrix ran.
                if let Some(twin) =
                    Self::twin(out, &finding.toolchain, &kinship(&finding).0, newcomer.as_ref())?
                {
                    return twin.save(out);
                }
                let parent = out.join(if finding.set_aside.is_some() { SET_ASIDE } else { FINDINGS });
                let folder = parent.join(&finding.id);
                match Entry::create(&parent, *finding)? {
                    Some(entry) => (true, entry),
                    None => (false, Entry::read(&folder)?),
                }
            }
        };
        Ok((Decision::about(&entry.finding, is_new), Some(entry)))
    }
}

impl Verdict {
    /// Stores it under `out`. Gives the decision to record, and the finding that it names.
    pub fn save(self, out: &Path) -> Result<(Decision, Option<Entry>), InputError> {
        let (decision, entry) = self.conclusion.save(out)?;
        if let Some((entry, cell)) = entry.as_ref().zip(self.cell) {
            entry.add_cell(&cell)?;
        }
        if let Some(checkpoint) = self.checkpoint {
            checkpoint.clear();
        }
        Ok((decision, entry))
    }
}
