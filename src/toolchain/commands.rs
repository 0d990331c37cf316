//! The commands that build and run a program: as jobs, and as lines for a person to paste.

use std::{path::Path, time::Duration};

use super::{
    LastStage, Shortcut, Target, Toolchain,
    cpu_device::{self, CpuDevice},
    gpu,
    shell::ALLOW_LEAKS,
    site_setup::SiteSetup,
};
use crate::{
    base::process::{Job, MEMORY_BYTES, STACK_KIB, shell_join, shell_quote},
    emit::MARKER,
    ir::{Dialect, FREE_FORM_FLAG, Frontend, SourceFile},
};

/// The name of every program that is built.
pub(crate) const EXECUTABLE: &str = "repro";
/// Printed just before a program starts under a launcher or in a container. Without it, whatever
/// went wrong is not the program's doing.
pub(crate) const LAUNCHED: &str = "@@offsmith launched\n";
/// Where a recipe keeps the CPU device.
const DEVICE_FOLDER: &str = "cpu-device";
/// Files with these extensions are only included by others.
const INCLUDED: [&str; 6] = ["h", "hh", "inc", "fh", "fi", "mod"];

/// How to build and run a program in a clean shell, in the folder that holds its sources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// Lines that load modules, set variables and limits, and build the CPU device.
    pub setup: Vec<String>,
    /// Lines that build the program.
    pub build: Vec<String>,
    /// Lines that run it.
    pub run: Vec<String>,
    /// Further files that those lines need, named by their relative paths.
    pub files: Vec<SourceFile>,
}

/// One build, as far as its command goes.
pub(crate) struct Compilation<'a> {
    pub(crate) dialect: Dialect,
    pub(crate) sources: Vec<&'a str>,
    pub(crate) flags: Vec<String>,
    pub(crate) directives_off: bool,
    pub(crate) shortcut: Shortcut,
}

impl Compilation<'_> {
    /// Whether it leaves [`EXECUTABLE`]. A lone source with `-c` gives its object that name, and several cannot.
    pub(crate) fn makes_executable(&self) -> bool {
        self.shortcut.stage == LastStage::Link
            && (self.sources.len() == 1 || self.flags.iter().all(|flag| flag != "-c"))
    }
}

impl Toolchain {
    fn compile_command(&self, what: &Compilation<'_>, device: Option<&CpuDevice>) -> Option<Vec<String>> {
        let compiler = self.compiler(what.dialect, Frontend::of(what.dialect, &what.sources))?;
        let is_input = |name: &&&str| {
            Path::new(name)
                .extension()
                .is_none_or(|extension| !INCLUDED.iter().any(|e| extension.eq_ignore_ascii_case(e)))
        };
        let as_operand =
            |name: &&str| if name.starts_with(['-', '@']) { format!("./{name}") } else { (*name).to_owned() };
        let mut command = vec![compiler.command.clone()];
        command.extend(self.definition.plain_flags());
        if !what.directives_off {
            command.extend(compiler.flags.iter().cloned());
        }
        command.extend(what.sources.iter().filter(is_input).map(as_operand));
        // After the sources, so that the user's libraries resolve them.
        let own_spelling =
            |flag: &String| self.definition.preset.file.free_form.clone().filter(|_| flag == FREE_FORM_FLAG);
        command.extend(what.flags.iter().map(|flag| own_spelling(flag).unwrap_or_else(|| flag.clone())));
        command.extend(self.shortcut_flags(what.shortcut)?);
        if !what.makes_executable() {
            return Some(command);
        }
        command.extend(["-o".to_owned(), EXECUTABLE.to_owned()]);
        if what.directives_off {
            command.push("-lm".to_owned());
        } else {
            command.extend(device.into_iter().flat_map(CpuDevice::link_arguments));
            command.extend(compiler.link.iter().cloned());
        }
        Some(command)
    }

    /// The flags that a shortcut adds, if the compiler has it.
    pub(crate) fn shortcut_flags(&self, shortcut: Shortcut) -> Option<Vec<String>> {
        self.definition.preset().file.shortcuts.of(shortcut)
    }

    /// Whether its usual build optimises.
    pub(crate) fn optimises(&self) -> bool {
        let off = self.shortcut_flags(Shortcut { is_unoptimised: true, ..Shortcut::default() });
        off.is_some_and(|off| !off.iter().all(|flag| self.definition.plain_flags().contains(flag)))
    }

    /// The job that builds [`EXECUTABLE`] in `folder`; `None` for a dialect that this lacks.
    pub(crate) fn compile_job(&self, what: &Compilation<'_>, folder: &Path) -> Option<Job> {
        let job = self.shell.job(&self.compile_command(what, self.device.as_ref())?, folder);
        Some(job.memory(self.limits().memory.max(MEMORY_BYTES)))
    }

    /// The flags that a program with this source text needs besides the toolchain's own.
    pub fn flags_for_source(&self, text: &str) -> Vec<String> {
        if self.is_cpu_device() { cpu_device::requires_arguments(text) } else { Vec::new() }
    }

    /// Whether programs start through a launcher or a container, and so print [`LAUNCHED`] first.
    pub(crate) fn is_wrapped(&self) -> bool {
        !self.definition.launcher().is_empty() || !self.definition.prefix().is_empty()
    }

    /// The job that runs the [`EXECUTABLE`] in `folder`, `under` a tool unless it is wrapped. It has `start` to reach its first
    /// [`MARKER`], and `limit` afresh from each.
    pub(crate) fn run_job(
        &self,
        folder: &Path,
        under: &[String],
        arguments: &[String],
        variables: &[(String, String)],
        gpu: Option<&str>,
        [start, limit]: [Duration; 2],
    ) -> Job {
        let visible = gpu::visibility_variable(self.target).zip(gpu);
        let variables = variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(visible);
        let job = if self.is_wrapped() {
            let choice = if self.target == Target::Amdgcn { gpu::HONOUR_CUDA_VARIABLE } else { "" };
            let script = format!(
                "{choice}ulimit -c 0; ulimit -s {STACK_KIB} 2>/dev/null; echo '{}'; exec env \"$@\"",
                LAUNCHED.trim()
            );
            let mut command = ["sh", "-c", &script, "sh"].map(str::to_owned).to_vec();
            command.extend(variables.map(|(name, value)| format!("{name}={value}")));
            command.push(format!("./{EXECUTABLE}"));
            self.shell
                .launched_job(self.definition.launcher(), &command, folder)
                .heartbeat(MARKER, self.limits().queue)
                // The launcher's own marker comes before the program has started.
                .limit(start.max(limit))
        } else {
            self.shell
                .job(&[under, &[folder.join(EXECUTABLE).to_string_lossy().into_owned()]].concat(), folder)
                .envs(variables)
                .heartbeat(MARKER, start)
                .limit(limit)
        };
        job.args(arguments).memory(self.limits().memory)
    }

    /// Scripts that build and run `what` in `folder` with the very commands that offsmith uses, by their names. Unlike a
    /// recipe they have the site's own settings.
    pub(crate) fn scripts(
        &self,
        what: &Compilation<'_>,
        folder: &Path,
        stdin: Option<&str>,
    ) -> Option<[(&'static str, String); 2]> {
        let mut start = vec!["#!/bin/bash".to_owned(), "cd -- \"$(dirname -- \"$0\")\" || exit".to_owned()];
        start.extend([self.definition.setup(), self.definition.installation()].concat());
        let own = self.shell.variables.iter().map(|(name, value)| (&**name, &**value));
        let variables = [("LC_ALL", "C"), ALLOW_LEAKS].into_iter().chain(own);
        start.extend(variables.map(|(name, value)| format!("export {name}={}", shell_quote(value))));
        start.push(format!("ulimit -s {STACK_KIB}\n"));
        let (start, inside) = (start.join("\n"), self.shell.prefix(&folder.to_string_lossy()));
        let build = shell_join(inside.iter().chain(&self.compile_command(what, self.device.as_ref())?));
        let launcher =
            self.definition.launcher().iter().chain(&inside).map(|word| format!("{} ", shell_quote(word)));
        let stdin = stdin.map(|file| format!(" <{file}")).unwrap_or_default();
        Some([
            ("build.sh", format!("{start}# Arguments are further flags.\nexec {build} \"$@\"\n")),
            (
                "launch.sh",
                format!(
                    "{start}# Arguments come before the program, as in: ./launch.sh gdb\nexec {}\"$@\" ./{EXECUTABLE}{stdin}\n",
                    String::from_iter(launcher)
                ),
            ),
        ])
    }

    /// The lines that do what offsmith does with `sources` and these extra `flags`. They build and
    /// run nothing for a dialect that the toolchain lacks.
    pub fn recipe(&self, dialect: Dialect, sources: &[impl AsRef<str>], flags: &[String]) -> Recipe {
        let definition = &self.definition;
        let around = SiteSetup {
            record: &self.record(),
            has_setup: !definition.setup().is_empty(),
            installation: definition.installation(),
            prefix: definition.prefix().first().map(String::as_str),
            launcher: definition.launcher().first().map(String::as_str),
        };
        let mut recipe = Recipe { setup: around.setup(), ..Recipe::default() };
        let device = self.device.as_ref().zip(self.definition.driver(Frontend::C)).map(|(device, gcc)| {
            let local = cpu_device::recipe(Path::new(gcc), device.gcc_major(), Path::new(DEVICE_FOLDER));
            let located = |step: &Vec<String>| shell_join(step.iter().chain(&definition.locating_flags()));
            recipe.setup.extend(local.steps.iter().map(|step| around.inside(&located(step))));
            recipe.files.extend(cpu_device::sources().iter().map(|&(name, text)| SourceFile {
                name: format!("{DEVICE_FOLDER}/{name}"),
                text: text.into(),
            }));
            local.device
        });
        let sources = sources.iter().map(AsRef::as_ref).collect();
        let what = Compilation {
            dialect,
            sources,
            flags: flags.to_vec(),
            directives_off: false,
            shortcut: Shortcut::default(),
        };
        if let Some(command) = self.compile_command(&what, device.as_ref()) {
            recipe.build.push(around.inside(&shell_join(command)));
            recipe.run.push(around.launched(&format!("./{EXECUTABLE}")));
        }
        recipe
    }
}
