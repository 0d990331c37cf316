//! Which cases each of a campaign's toolchains runs.

use crate::{generate::CaseId, ir::Dialect, toolchain::Toolchain};

/// The variants that get a share of the cases.
pub(crate) const LEVELS: [&str; 2] = ["O0-g", "O3"];
/// So many seeds in a row go to one level, and can share an executable.
const BLOCK_SEEDS: u64 = 8;
/// Each of [`LEVELS`] gets one block in this many.
const CYCLE_BLOCKS: u64 = 8;

/// What a toolchain does in a campaign. Others are named by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Duty {
    /// It runs every case.
    Every,
    /// It runs those that fall to none of [`LEVELS`].
    Rest,
    /// It is the variant `level` of the toolchain `usual`, and runs the cases that fall to that level.
    Level { level: &'static str, usual: usize },
    /// It runs every case, and has its baseline run the same program.
    Against { baseline: usize },
    /// It runs what another toolchain gives it.
    Baseline,
}

impl Duty {
    /// Whether the plan hands it a case.
    pub(super) fn takes(self, case: &CaseId) -> bool {
        match self {
            Self::Every | Self::Against { .. } => true,
            Self::Rest => level_of(case).is_none(),
            Self::Level { level, .. } => level_of(case) == Some(level),
            Self::Baseline => false,
        }
    }

    /// Whether it stands for a compiler, with any levels and baseline that go with it.
    pub(crate) fn leads(self) -> bool {
        !matches!(self, Self::Level { .. } | Self::Baseline)
    }
}

/// It depends on the case alone, which keeps parity. The dialects are out of step, so that a short campaign has each level.
fn level_of(case: &CaseId) -> Option<&'static str> {
    let lead = 2 * Dialect::ALL.iter().position(|dialect| *dialect == case.dialect)? as u64;
    let (block, half) = ((case.seed / BLOCK_SEEDS + lead) % CYCLE_BLOCKS, CYCLE_BLOCKS / 2);
    (block % half == half - 1).then(|| LEVELS[(block / half) as usize])
}

/// A campaign's toolchains, each with its duty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lineup {
    pub(crate) toolchains: Vec<Toolchain>,
    pub(crate) duties: Vec<Duty>,
}

impl Lineup {
    /// Toolchains that run every case. If `shares_levels`, each has its variants run some instead, unless someone has
    /// chosen its level or given it such a variant already.
    pub(crate) fn of(toolchains: Vec<Toolchain>, shares_levels: bool) -> Self {
        let mut lineup = Self::default();
        for toolchain in &toolchains {
            let variants = LEVELS.map(|level| Some((level, toolchain.at_level(level)?)));
            let is_new =
                |(_, variant): &(_, Toolchain)| toolchains.iter().all(|other| other.name != variant.name);
            let shares = shares_levels
                && !toolchain.definition().has_own_level()
                && variants.iter().flatten().all(is_new);
            let usual = lineup.add(toolchain.clone(), if shares { Duty::Rest } else { Duty::Every });
            for (level, variant) in variants.into_iter().flatten().filter(|_| shares) {
                lineup.add(variant, Duty::Level { level, usual });
            }
        }
        lineup
    }

    /// Adds a toolchain with its baseline. One that has a duty already serves again under a numbered name, since it
    /// will be given other programs.
    pub(crate) fn add_pair(&mut self, toolchain: Toolchain, mut baseline: Toolchain, taken: &[&str]) {
        let is_free =
            |name: &String| !taken.contains(&&**name) && self.toolchains.iter().all(|own| own.name != *name);
        let names = (2..).map(|number| format!("{}.{number}", baseline.name));
        baseline.name = [baseline.name.clone()].into_iter().chain(names).find(is_free).unwrap_or_default();
        self.add(toolchain, Duty::Against { baseline: self.toolchains.len() + 1 });
        self.add(baseline, Duty::Baseline);
    }

    fn add(&mut self, toolchain: Toolchain, duty: Duty) -> usize {
        self.toolchains.push(toolchain);
        self.duties.push(duty);
        self.toolchains.len() - 1
    }

    /// Whether a toolchain builds `dialect`, as does any baseline of it.
    pub(super) fn supports(&self, dialect: Dialect) -> bool {
        self.toolchains.iter().zip(&self.duties).any(|(toolchain, duty)| match duty {
            Duty::Baseline => false,
            Duty::Against { baseline } => {
                toolchain.supports(dialect) && self.toolchains[*baseline].supports(dialect)
            }
            _ => toolchain.supports(dialect),
        })
    }

    /// Each toolchain that has a baseline, and that.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = [&Toolchain; 2]> {
        self.toolchains.iter().zip(&self.duties).filter_map(|(toolchain, duty)| match duty {
            Duty::Against { baseline } => Some([toolchain, &self.toolchains[*baseline]]),
            _ => None,
        })
    }

    /// Those that run every finding. A finding says how it fares at other levels anyway.
    pub(crate) fn witnesses(&self) -> Vec<Toolchain> {
        let all = self.toolchains.iter().zip(&self.duties);
        all.filter(|(_, duty)| !matches!(duty, Duty::Level { .. }))
            .map(|(toolchain, _)| toolchain.clone())
            .collect()
    }
}
