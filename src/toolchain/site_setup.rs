//! The lines that give a reader a toolchain's surroundings, without the site's own values.

use super::{ToolchainRecord, gpu};
use crate::base::process::{STACK_KIB, shell_quote};

const PREFIX: &str = "OFFSMITH_PREFIX";
const LAUNCHER: &str = "OFFSMITH_LAUNCHER";

/// What a toolchain's commands need around them.
pub(super) struct SiteSetup<'a> {
    pub(super) record: &'a ToolchainRecord,
    /// Whether the site ran commands of its own first.
    pub(super) has_setup: bool,
    /// The lines that load modules and put an installation on the search paths.
    pub(super) installation: Vec<String>,
    /// The program that enters a container. Its arguments may name accounts and tokens.
    pub(super) prefix: Option<&'a str>,
    pub(super) launcher: Option<&'a str>,
}

impl SiteSetup<'_> {
    fn settings(&self) -> Option<String> {
        let settings = self.record.environment.iter();
        let words: Vec<_> = settings.map(|(name, value)| format!("{name}={}", shell_quote(value))).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }

    pub(super) fn setup(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.has_setup {
            lines.push(": 'The site first ran set-up commands of its own.'".to_owned());
        }
        if let Some(names) = self.record.withheld.as_ref().filter(|names| !names.is_empty()) {
            let note = format!("Set these as your site needs: {}", names.join(" "));
            lines.push(format!(": {}", shell_quote(&note)));
        }
        for (variable, program) in [(PREFIX, self.prefix), (LAUNCHER, self.launcher)] {
            let Some(program) = program.and_then(|path| path.rsplit('/').next()) else { continue };
            let advice = format!("export {variable} as your {program} command, or as nothing");
            lines.push(format!("test -n \"${{{variable}+set}}\" || ! echo {} >&2", shell_quote(&advice)));
        }
        lines.extend(self.installation.iter().cloned());
        lines.push(format!("ulimit -s {STACK_KIB}"));
        lines
            .extend(self.settings().filter(|_| self.prefix.is_none()).map(|words| format!("export {words}")));
        lines
    }

    /// The line for a command that is run in the container, if there is one.
    pub(super) fn inside(&self, command: &str) -> String {
        match self.prefix {
            None => command.to_owned(),
            Some(_) => format!(
                "${PREFIX} env {}{command}",
                self.settings().map_or(String::new(), |words| words + " ")
            ),
        }
    }

    /// The line that runs a program.
    pub(super) fn launched(&self, command: &str) -> String {
        // Each run sees one GPU, and some defects depend on that.
        let visible =
            gpu::visibility_variable(self.record.target).filter(|_| self.record.visible_gpus.len() > 1);
        let before =
            [visible.map(|variable| format!("{variable}=0")), self.launcher.map(|_| format!("${LAUNCHER}"))];
        Vec::from_iter(before.into_iter().flatten().chain([self.inside(command)])).join(" ")
    }
}
