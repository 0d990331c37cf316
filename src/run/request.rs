//! What to build, and how to run it.

use std::{path::PathBuf, time::Duration};

use super::{FamilyFlags, Outcome, Usage};
use crate::{
    ir::{Dialect, Frontend, SourceFile},
    toolchain::{Compilation, Shortcut, Toolchain},
};

/// What to build.
#[derive(Clone, Debug)]
pub struct Request {
    /// With the names of the sources, chooses the driver and its flags.
    pub dialect: Dialect,
    /// The files, in compile order.
    pub sources: Vec<SourceFile>,
    /// The files that they include.
    pub includes: Vec<SourceFile>,
    /// Flags besides the toolchain's own, which they override.
    pub flags: Vec<String>,
    /// Further flags, which override those, for the compilers of some families.
    pub flags_for: FamilyFlags,
    /// Where to make the build folder, instead of the scratch folder.
    pub folder: Option<PathBuf>,
    /// Never runs the program: a good build is [`Outcome::Compiled`].
    pub compile_only: bool,
    /// A plain host build, without the flags that turn directives on.
    pub directives_off: bool,
    /// What the build leaves out. One that does not link is never run.
    pub shortcut: Shortcut,
    /// One of many alike, whose result may stay in doubt if it is of a familiar kind. Whatever is then
    /// kept must pass `Runner::vouch`.
    pub in_series: bool,
    /// The time limit, instead of the toolchain's.
    pub limit: Option<Duration>,
}

impl Request {
    /// The toolchain's usual build of `sources`.
    pub fn new(dialect: Dialect, sources: impl IntoIterator<Item = SourceFile>) -> Self {
        Self {
            dialect,
            sources: sources.into_iter().collect(),
            includes: Vec::new(),
            flags: Vec::new(),
            flags_for: FamilyFlags::new(),
            folder: None,
            compile_only: false,
            directives_off: false,
            shortcut: Shortcut::default(),
            in_series: false,
            limit: None,
        }
    }

    pub(super) fn frontend(&self) -> Frontend {
        Frontend::of(self.dialect, self.sources.iter().map(|source| &source.name))
    }

    /// What `toolchain` makes its command from.
    pub(super) fn compilation(&self, toolchain: &Toolchain) -> Compilation<'_> {
        let mut flags = self.flags_on(&toolchain.family);
        if !self.directives_off {
            let texts = self.sources.iter().chain(&self.includes).map(|source| source.text.to_string());
            flags.extend(toolchain.flags_for_source(&texts.collect::<Vec<_>>().join("\n")));
        }
        let sources = self.sources.iter().map(|source| source.name.as_str()).collect();
        Compilation {
            dialect: self.dialect,
            sources,
            flags,
            directives_off: self.directives_off,
            shortcut: self.shortcut,
        }
    }

    /// The flags that a compiler of `family` gets besides its toolchain's own.
    pub fn flags_on(&self, family: &str) -> Vec<String> {
        self.flags.iter().chain(self.flags_for.get(family).into_iter().flatten()).cloned().collect()
    }
}

/// How to run a program once.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The output to compare with. Without one, a program that ends well is correct.
    pub expected: Option<String>,
    /// Which of the toolchain's GPUs to use, counted round; the least busy by default.
    pub gpu: Option<usize>,
    /// The time limit, instead of the toolchain's.
    pub limit: Option<Duration>,
    /// Further environment variables.
    pub env: Vec<(String, String)>,
    /// For a written program: what it reads, and how its output is compared.
    pub usage: Option<Usage>,
    /// The command that watches it, such as a memory checker. A launcher or a container does without.
    pub under: Vec<String>,
    /// Whether others may be on its GPU.
    pub company: Company,
}

/// Whether a program shares its GPU. A kernel that spins stalls every other program there, so only one that had the GPU to itself can be said to hang.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Company {
    /// It does, and runs again alone if it passes its time limit.
    #[default]
    UnlessLate,
    /// It does, since passing its time limit decides nothing.
    Welcome,
    /// It does not, since it is likely to hang.
    Unwelcome,
}

impl Company {
    /// What suits a program that is like one with this outcome.
    pub(super) fn after(outcome: Outcome) -> Self {
        if outcome == Outcome::Hang { Self::Unwelcome } else { Self::UnlessLate }
    }
}

impl Launch {
    /// The usual run of a program that should print `expected`.
    pub fn expecting(expected: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), ..Self::default() }
    }
}
