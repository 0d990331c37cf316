//! Writes entries for `offsmith.toml`.

use std::path::Path;

use serde::Serialize;

use super::{
    Cache, Config, Definition, Unusable,
    config_file::{CONFIG_VERSION, ToolchainEntry, unplaced},
};
use crate::{
    base::process::Cancel,
    toolchain::{Memory, Target},
};

/// What the user says about a vendor's compiler; its preset has the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    /// The preset's name, or its file.
    pub preset: String,
    /// The toolchain's name, instead of one made from its release, architecture and memory mode.
    pub name: Option<String>,
    /// The modules to load.
    pub modules: Vec<String>,
    /// The folder that the compiler is installed in.
    pub root: Option<String>,
    /// The target, instead of the preset's usual one.
    pub target: Option<Target>,
    /// The GPU's architecture.
    pub arch: Option<String>,
    /// The memory mode.
    pub memory: Option<Memory>,
    /// The command that runs each program on a node with a GPU.
    pub launcher: Vec<String>,
    /// The command that enters a container.
    pub prefix: Vec<String>,
}

impl Draft {
    /// Asks the compiler for its release, working in `folder`, and names the toolchain after it.
    pub(crate) fn define(
        &self,
        config: &Config,
        folder: &Path,
        cache: &Cache,
        cancel: &Cancel,
    ) -> Result<Definition, Unusable> {
        let given = |words: &Vec<String>| (!words.is_empty()).then(|| words.clone());
        // Cray's modules name the architecture, and no flag does.
        let module_arch = self.modules.iter().find_map(|module| {
            let accelerator = module.strip_prefix("craype-accel-")?;
            let nvidia = accelerator.strip_prefix("nvidia").map(|cc| (Target::Nvptx, format!("sm_{cc}")));
            nvidia.or_else(|| Some((Target::Amdgcn, accelerator.strip_prefix("amd-")?.to_owned())))
        });
        let arch = self.arch.clone().or(module_arch.clone().map(|(_, arch)| arch));
        let arch_target = arch.as_ref().and_then(|arch| {
            [("sm_", Target::Nvptx), ("gfx", Target::Amdgcn)]
                .into_iter()
                .find(|(start, _)| arch.starts_with(start))
        });
        let mut entry = ToolchainEntry {
            preset: Some(unplaced(&self.preset)),
            modules: given(&self.modules),
            root: self.root.clone(),
            target: self.target.or(arch_target.map(|(_, target)| target)),
            arch,
            memory: self.memory,
            launcher: given(&self.launcher),
            prefix: given(&self.prefix),
            ..ToolchainEntry::named(self.name.as_deref().unwrap_or("new"))
        };
        let define = |entry: &ToolchainEntry| {
            // The entry is in no file yet, so only a preset's errors have a place to name.
            config.define(entry.clone(), true).map_err(|error| {
                Unusable::Because(if error.file.ends_with(&self.preset) {
                    error.to_string()
                } else {
                    error.message
                })
            })
        };
        let definition = define(&entry)?;
        let toolchain = definition.prepare(folder, cache, cancel)?;
        // A guess in the file would overrule the GPU of the node that runs the job.
        entry.arch = entry.arch.or(toolchain.arch.clone().filter(|_| !toolchain.guesses_arch));
        if self.name.is_none() {
            let vendor =
                Path::new(&self.preset).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            let place = entry.arch.clone().unwrap_or_else(|| toolchain.target.to_string());
            let mode = matches!(toolchain.memory, Memory::Managed | Memory::Unified)
                .then(|| format!("-{}", toolchain.memory));
            entry.name = unplaced(format!(
                "{vendor}-{}-{place}{}",
                toolchain.record().release,
                mode.unwrap_or_default()
            ));
        }
        define(&entry)
    }
}

impl Config {
    /// The file's text with entries added for those `definitions` that it does not name yet, and their names.
    pub fn extended<'a>(
        &self,
        definitions: &'a [Definition],
    ) -> Result<(String, Vec<&'a str>), toml::ser::Error> {
        #[derive(Serialize)]
        struct EntryTable<'a> {
            toolchain: [&'a ToolchainEntry; 1],
        }
        let mut text = self.text().map_or_else(|| format!("version = {CONFIG_VERSION}\n"), str::to_owned);
        let mut added = Vec::new();
        for definition in definitions.iter().filter(|definition| !self.has_entry(definition.name())) {
            text.push_str(if text.ends_with('\n') { "\n" } else { "\n\n" });
            if !definition.preset().tried() {
                text.push_str(
                    "# This preset has never met the real compiler: check it with `offsmith doctor`.\n",
                );
            }
            text.push_str(&toml::to_string(&EntryTable { toolchain: [&definition.entry] })?);
            added.push(definition.name());
        }
        Ok((text, added))
    }
}
