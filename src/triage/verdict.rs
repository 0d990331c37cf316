//! What comes out of triage, and how it is saved.

use crate::{
    base::InputError,
    finding::{BugStatus, Decision, Entry, FINDINGS, Finding, SET_ASIDE},
    hazard::Hazard,
    known::Known,
    reduce::Checkpoint,
    run::{Cell, Outcome},
    toolchain::Toolchain,
};

/// What a failure turned out to be. No finding or hazard changes until it is saved.
#[must_use]
pub struct Verdict<'a> {
    pub(super) conclusion: Conclusion<'a>,
    /// The cell that counts towards the finding.
    pub(super) cell: Option<Cell>,
    /// Holds the reproducer until a finding or a hazard does.
    pub(super) checkpoint: Option<Checkpoint>,
}

pub(super) enum Conclusion<'a> {
    /// A bug that nobody knew, with its hazards.
    Found { finding: Box<Finding>, hazards: Vec<Hazard>, toolchain: &'a Toolchain, is_new_to: Audience },
    /// What `hazard` stands for. `learnt` are the hazards by which it is avoided from now on.
    Recognised { hazard: Box<Hazard>, learnt: Vec<Hazard>, toolchain: &'a Toolchain },
    /// Nothing is left to save.
    Settled(Decision),
}

/// To whom a bug must be new to get a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The output folder, as when someone asks for a reduction.
    Folder,
    /// The user, and so every home of hazards.
    User,
}

impl<'a> Conclusion<'a> {
    /// The known bug that the first of `hazards` is a disguise of, if any.
    pub(super) fn twin(
        known: &Known<'_>,
        hazards: &[Hazard],
        toolchain: &'a Toolchain,
        audience: Audience,
    ) -> Option<Self> {
        let mut kin = known.store.of_family(&toolchain.family);
        // A bug that this toolchain is known not to have, such as a GPU's, cannot be the cause.
        let may_hold = |other: &Hazard| known.presumed(toolchain, other) != Some(false);
        kin.retain(|other| {
            (audience == Audience::User && may_hold(other)) || known.store.own_finding(other).is_some()
        });
        kin.sort_by_cached_key(|other| known.store.own_finding(other).is_none());
        let is_same = |other: &Hazard| hazards.iter().any(|own| own.is_same_bug(other, known.catalog));
        let twin = kin.into_iter().find(|other| other.finding.is_some() && is_same(other))?;
        let disguise = |own: &Hazard| {
            let mut own = own.clone();
            (own.kind, own.finding) = (twin.kind, twin.finding.clone());
            own
        };
        Some(Self::Recognised {
            learnt: hazards.iter().map(disguise).collect(),
            hazard: Box::new(Hazard::clone(&twin)),
            toolchain,
        })
    }

    /// Whether this is a wrong answer, and its finding in the output folder, which nobody has been told of, shows only a crash.
    pub(super) fn is_outdone(&self, known: &Known<'_>) -> bool {
        let Self::Recognised { hazard, learnt, .. } = self else { return false };
        let is_loud = |entry: Entry| {
            matches!(entry.finding.outcome, Outcome::Crash | Outcome::RunError)
                && entry.finding.tracking.status == BugStatus::Open
        };
        learnt.first().is_some_and(|own| own.outcome == Outcome::WrongAnswer)
            && known
                .store
                .own_finding(hazard)
                .and_then(|folder| Entry::read(&folder).ok())
                .is_some_and(is_loud)
    }

    fn save(self, known: &Known<'_>) -> Result<(Decision, Option<Entry>), InputError> {
        let out = known.store.out();
        match self {
            Self::Settled(decision) => {
                let entry = decision.folder(out).map(|folder| Entry::read(&folder)).transpose()?;
                Ok((decision, entry))
            }
            Self::Recognised { hazard, learnt, toolchain } => {
                learnt.into_iter().try_for_each(|hazard| known.learn(toolchain, hazard))?;
                let entry =
                    known.store.own_finding(&hazard).map(|folder| Entry::read(&folder)).transpose()?;
                let elsewhere = || Decision::Known(hazard.finding.unwrap_or(hazard.id));
                Ok((
                    entry.as_ref().map_or_else(elsewhere, |entry| Decision::about(&entry.finding, false)),
                    entry,
                ))
            }
            Self::Found { finding, hazards, toolchain, is_new_to } => {
                let hazards = finding.adopt(hazards);
                // Another worker may have found the same bug while the matrix ran.
                if let Some(twin) = Self::twin(known, &hazards, toolchain, is_new_to) {
                    if let Self::Recognised { hazard, .. } = &twin
                        && let Some(folder) = known.store.own_finding(hazard)
                        && twin.is_outdone(known)
                        && finding.set_aside.is_none()
                    {
                        Entry::renew(&folder, &finding)?;
                    }
                    return twin.save(known);
                }
                let parent = out.join(if finding.set_aside.is_some() { SET_ASIDE } else { FINDINGS });
                let folder = parent.join(&finding.id);
                let created = Entry::create(&parent, *finding)?;
                let is_new = created.is_some();
                let entry = created.map_or_else(|| Entry::read(&folder), Ok)?;
                known.store.keep(&entry.finding);
                hazards.into_iter().try_for_each(|hazard| known.learn(toolchain, hazard))?;
                Ok((Decision::about(&entry.finding, is_new), Some(entry)))
            }
        }
    }
}

impl Verdict<'_> {
    /// Stores it in the output folder and the user's store. Gives the decision to record, and the
    /// finding that it names if the output folder has that.
    pub fn save(self, known: &Known<'_>) -> Result<(Decision, Option<Entry>), InputError> {
        let (decision, entry) = self.conclusion.save(known)?;
        if let Some((entry, cell)) = entry.as_ref().zip(self.cell).filter(|(_, cell)| cell.is_fault()) {
            entry.add_cell(&cell)?;
        }
        if let Some(checkpoint) = self.checkpoint {
            checkpoint.clear();
        }
        Ok((decision, entry))
    }
}
