//! Ways to build that cost less than a toolchain's usual one, and often show the same failure.

use serde::Deserialize;

/// Where a build stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LastStage {
    /// After the front end's checks.
    Syntax,
    /// Before linking.
    Compile,
    /// With a program.
    #[default]
    Link,
}

/// What a build leaves out. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shortcut {
    /// Where it stops.
    pub stage: LastStage,
    /// Whether the optimiser is off.
    pub is_unoptimised: bool,
}

/// A preset's `[shortcuts]`. An empty list means that the compiler has no such way.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ShortcutFlags {
    syntax: Vec<String>,
    compile: Vec<String>,
    unoptimised: Vec<String>,
}

impl Default for ShortcutFlags {
    fn default() -> Self {
        Self { syntax: Vec::new(), compile: vec!["-c".to_owned()], unoptimised: vec!["-O0".to_owned()] }
    }
}

impl ShortcutFlags {
    /// Those that a shortcut adds, if the compiler has it.
    pub(super) fn of(&self, shortcut: Shortcut) -> Option<Vec<String>> {
        let stage = match shortcut.stage {
            LastStage::Syntax => Some(&self.syntax),
            LastStage::Compile => Some(&self.compile),
            LastStage::Link => None,
        };
        let lists: Vec<_> =
            stage.into_iter().chain(shortcut.is_unoptimised.then_some(&self.unoptimised)).collect();
        lists.iter().all(|list| !list.is_empty()).then(|| lists.into_iter().flatten().cloned().collect())
    }
}
