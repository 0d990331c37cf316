//! A toolchain as it is written down: an entry resolved against its preset.

use std::{collections::BTreeMap, env, path::Path, sync::Arc, time::Duration};

use super::{
    added_flags::label,
    banner::Banner,
    build_tree::BuildTree,
    config_file::{Limit, ToolchainEntry, unplaced},
    preset::{Layer, Preset},
};
use crate::{
    base::process::shell_quote,
    ir::{Dialect, Frontend},
    toolchain::{Memory, Target},
};

const DEFINE_MODULE: &str = "command -v module >/dev/null || . /etc/profile";

/// A toolchain that has not been tried yet. [`Definition::prepare`] asks its compilers.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The code base that it shares with others.
    pub family: String,
    /// Where it runs regions.
    pub target: Target,
    /// The memory mode that it asks for.
    pub memory: Memory,
    /// Whether it comes from the configuration file and not from discovery.
    pub configured: bool,
    pub(super) entry: ToolchainEntry,
    pub(super) preset: Arc<Preset>,
    /// What the command line has added to its flags.
    pub(super) added_flags: Vec<String>,
    layers: Vec<Layer>,
    tree: Option<BuildTree>,
}

/// How long each step may take, and how much memory.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Building one program.
    pub compile: Duration,
    /// Running one program.
    pub run: Duration,
    /// Waiting for a launcher to start it.
    pub queue: Duration,
    /// The bytes of memory that one program may hold.
    pub memory: u64,
}

/// The line that loads `module`, which the shell knows as `word`. Lmod replaces another version of it, and
/// the Tcl modules must be told to.
pub(crate) fn load_module(module: &str, word: &str) -> String {
    let switch = if module.contains('/') { format!(" || module switch {word}") } else { String::new() };
    format!("module load {word}{switch}")
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Names become parts of file names and shell commands.
fn check_name(name: &str) -> Result<(), String> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c));
    if plain && name.len() <= 100 && name.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err("a name has up to 100 letters, digits and `-_.+`, and starts with a letter or digit".to_owned())
}

fn check_variable(name: &str) -> Result<(), String> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if plain && name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Ok(());
    }
    Err(format!("`{name}` is not the name of an environment variable"))
}

impl Definition {
    pub(super) fn new(entry: ToolchainEntry, preset: Arc<Preset>, configured: bool) -> Result<Self, String> {
        check_name(entry.name.get_ref())?;
        let file = &preset.file;
        let family = entry.family.as_ref().or(file.family.as_ref());
        let family = family.ok_or("needs `preset`, `like` or `family`")?.to_lowercase();
        let target =
            entry.target.or(file.target).ok_or("needs `target`: host, cpu, nvptx, amdgcn or spir64")?;
        let default_memory = if target == Target::Host { Memory::Shared } else { Memory::Separate };
        let memory = entry.memory.unwrap_or(default_memory);

        let mut layers = vec![file.base.clone()];
        if !file.targets.is_empty() {
            let layer = file.targets.get(&target).ok_or_else(|| {
                format!("{} has no target `{target}`; it has {}", preset.title(), listed(file.targets.keys()))
            })?;
            let mode = layer.modes.get(&memory);
            if mode.is_none() && !layer.modes.is_empty() {
                let modes = listed(layer.modes.keys());
                return Err(format!("{} has no memory mode `{memory}`; it has {modes}", preset.title()));
            }
            layers.extend([Some(layer), mode].into_iter().flatten().cloned());
        }
        let mut own = Layer {
            dialects: entry.dialects.clone(),
            flags: entry.flags.clone().unwrap_or_default(),
            flags_for: entry.flags_for.clone().unwrap_or_default(),
            link: entry.link.clone().unwrap_or_default(),
            env: entry.env.clone().unwrap_or_default(),
            ..Layer::default()
        };
        if entry.preset.is_none() {
            // `-fopenmp` and `-fopenacc` are only a guess for a compiler that has no preset.
            own.flags_for = layers[0].flags_for.clone().into_iter().chain(own.flags_for).collect();
            layers[0].flags_for.clear();
        }
        let tree = file.runtime.and_then(|runtime| BuildTree::of(&entry, runtime));
        layers.extend(tree.iter().map(|tree| tree.layer.clone()).chain([own]));
        let variables = layers.iter().flat_map(|layer| layer.env.keys());
        variables.chain(file.root.keys()).try_for_each(|name| check_variable(name))?;

        if entry.cxx.is_some() && entry.c.is_none() {
            return Err("`cxx` needs `c`, the C driver of the same release".to_owned());
        }

        let definition =
            Self { family, target, memory, configured, entry, preset, added_flags: Vec::new(), layers, tree };
        if definition.dialects().is_empty() {
            return Err(
                "has no dialect: it needs `fortran` or `c`, a compiler for one of its `dialects`".to_owned()
            );
        }
        Ok(definition)
    }

    /// Itself with the settings of a suffix such as `O3-g`.
    pub(super) fn variant(&self, suffix: &str) -> Option<Self> {
        Some(Self { entry: self.entry.variant(suffix)?, ..self.clone() })
    }

    /// Itself with further flags, which override its own, and a name that shows them.
    pub(crate) fn with_flags(&self, flags: &[String]) -> Self {
        let mut other = Self { added_flags: flags.to_vec(), ..self.clone() };
        other.entry.name = unplaced(format!("{}+{}", self.name(), label(flags)));
        other.layers.push(Layer { flags: flags.to_vec(), ..Layer::default() });
        other
    }

    /// Whether someone has chosen its level of optimisation.
    pub(crate) fn has_own_level(&self) -> bool {
        self.entry.optimize.is_some() || !self.added_flags.is_empty()
    }

    /// Whether its programs are built with a sanitizer.
    pub(super) fn sanitizes(&self) -> bool {
        let mut flags =
            self.layers.iter().flat_map(|layer| layer.flags_for.values().flatten().chain(&layer.flags));
        flags.any(|flag| flag.starts_with("-fsanitize="))
    }

    /// For a GCC whose parts `-B` names, the flags that it needs to build anything at all.
    pub(super) fn locating_flags(&self) -> Vec<String> {
        let mut flags = self.layers.iter().flat_map(|layer| layer.flags.iter().chain(&layer.link));
        let mut locating = Vec::new();
        while let Some(flag) = flags.next() {
            if ["-B", "-I", "-L"].iter().any(|option| flag.starts_with(option)) {
                let folder = (flag.len() == 2).then(|| flags.next()).flatten();
                locating.push(format!("{flag}{}", folder.map_or("", String::as_str)));
            }
        }
        if locating.iter().any(|flag| flag.starts_with("-B")) { locating } else { Vec::new() }
    }

    /// The installation that must hold its drivers, since it names none itself.
    pub(super) fn drivers_root(&self) -> Option<&str> {
        let is_searched = self.entry.fortran.is_none()
            && self.entry.c.is_none()
            && self.preset.file.root.contains_key("PATH");
        self.entry.root.as_deref().filter(|_| is_searched)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.entry.name.get_ref()
    }

    /// Its preset.
    pub fn preset(&self) -> &Preset {
        &self.preset
    }

    /// Whether its device compiler runs inside each program, so that only a run shows that compiler's failures.
    pub(crate) fn compiles_at_start(&self) -> bool {
        self.layers.iter().any(|layer| layer.compiles_at_start)
    }

    /// Whether a program takes long to start, as it also does while a GPU's driver compiles it.
    pub(crate) fn starts_slowly(&self) -> bool {
        self.target.is_gpu() || self.compiles_at_start()
    }

    /// The dialects that it has a compiler for.
    pub fn dialects(&self) -> Vec<Dialect> {
        let listed = self.layers.iter().rev().find_map(|layer| layer.dialects.as_ref());
        let wanted = |dialect: &Dialect| listed.is_none_or(|listed| listed.contains(dialect));
        Dialect::ALL
            .into_iter()
            .filter(wanted)
            .filter(|dialect| self.driver(dialect.language().into()).is_some())
            .collect()
    }

    /// An entry that names one driver has no other, so that two releases never mix by accident.
    pub(super) fn driver(&self, frontend: Frontend) -> Option<&str> {
        let (entry, preset) = (&self.entry, &self.preset.file);
        let (fortran, c) = match (&entry.fortran, &entry.c) {
            (None, None) => {
                self.tree.as_ref().map_or((&preset.fortran, &preset.c), |tree| (&tree.fortran, &tree.c))
            }
            named => named,
        };
        match frontend {
            Frontend::Fortran => fortran.as_deref(),
            Frontend::C => c.as_deref(),
            Frontend::Cxx => entry.cxx.as_deref(),
        }
    }

    /// Where the preset's C++ driver would be beside the C one: `bin/g++-12` for `bin/gcc-12`, and `xg++` for `xgcc`.
    pub(super) fn cxx_beside_c(&self) -> Option<String> {
        let preset = &self.preset.file;
        let (before, version) = self.driver(Frontend::C)?.rsplit_once(preset.c.as_deref()?)?;
        let is_whole = (before.is_empty() || before.ends_with(['/', '-']) || before.ends_with("/x"))
            && version.chars().all(|c| c.is_ascii_digit() || "-.".contains(c));
        Some(format!("{before}{}{version}", preset.cxx.as_deref().filter(|_| is_whole)?))
    }

    /// The optimisation level and `-g`.
    pub(super) fn plain_flags(&self) -> Vec<String> {
        let level = self.entry.optimize.as_deref().unwrap_or("-O2");
        let debug = (self.entry.debug == Some(true)).then_some("-g");
        level.split_whitespace().chain(debug).map(str::to_owned).collect()
    }

    /// Refuses a driver that is not its preset's compiler, or is too old for its flags.
    pub(super) fn accept(&self, command: &str, banner: &Banner) -> Result<(), String> {
        if self.preset.banner.as_ref().is_some_and(|own| !own.is_match(banner.line())) {
            return Err(format!(
                "`{command}` is not {}'s compiler, but {}",
                self.preset.title(),
                banner.line()
            ));
        }
        let binding = self.layers.iter().filter(|layer| layer.flags_before.is_none());
        match binding.filter_map(|layer| layer.since.as_ref()).find(|since| banner.is_before(since)) {
            Some(since) => Err(format!(
                "`{command}` is release {}, and the oldest that works for {} is {since}",
                banner.release(),
                self.target
            )),
            None => Ok(()),
        }
    }

    pub(super) fn flags(
        &self,
        dialect: Dialect,
        frontend: Frontend,
        banner: &Banner,
    ) -> impl Iterator<Item = &String> {
        self.layers.iter().flat_map(move |layer| {
            let is_older = layer.since.as_ref().is_some_and(|since| banner.is_before(since));
            let plain = layer.flags_before.as_ref().filter(|_| is_older).unwrap_or(&layer.flags);
            let scoped = layer.flags_for.iter().filter(move |(scope, _)| scope.covers(dialect, frontend));
            plain.iter().chain(scoped.flat_map(|(_, flags)| flags))
        })
    }

    pub(super) fn link_flags(&self) -> impl Iterator<Item = &String> {
        self.layers.iter().rev().flat_map(|layer| &layer.link)
    }

    pub(super) fn variables(&self) -> BTreeMap<String, String> {
        self.layers.iter().flat_map(|layer| layer.env.clone()).collect()
    }

    /// The architecture to build for, given the one that the machine has.
    pub(super) fn arch(&self, seen: Option<&str>) -> Option<String> {
        let number = |arch: &str| arch.strip_prefix("sm_")?.parse::<u32>().ok();
        let known: Vec<&String> = self.layers.iter().flat_map(|layer| &layer.arches).collect();
        let wanted = self
            .entry
            .arch
            .as_deref()
            .or(seen)
            .or_else(|| self.layers.iter().find_map(|l| l.arch.as_deref()))?;
        let older = known.into_iter().rfind(|arch| number(arch) <= number(wanted));
        Some(older.map_or(wanted, String::as_str).to_owned())
    }

    pub(super) fn modules(&self) -> &[String] {
        self.entry.modules.as_deref().unwrap_or_default()
    }

    pub(super) fn prefix(&self) -> &[String] {
        self.entry.prefix.as_deref().unwrap_or_default()
    }

    /// The command that starts each run, such as `srun`; empty when runs are local.
    pub fn launcher(&self) -> &[String] {
        self.entry.launcher.as_deref().unwrap_or_default()
    }

    /// The site's own shell lines, which come before those of [`Definition::installation`].
    pub(super) fn setup(&self) -> Vec<String> {
        let lines = self.entry.setup.clone().unwrap_or_default();
        let needs_module = lines.iter().any(|line| line.starts_with("module "));
        needs_module.then(|| DEFINE_MODULE.to_owned()).into_iter().chain(lines).collect()
    }

    /// The shell lines that load its modules and put its root on the search paths.
    pub(super) fn installation(&self) -> Vec<String> {
        let mut lines = self.module_lines();
        if let Some(root) = &self.entry.root {
            lines.extend(self.preset.file.root.iter().map(|(variable, folders)| {
                let folders: Vec<_> =
                    folders.iter().map(|f| Path::new(root).join(f).display().to_string()).collect();
                format!(
                    "export {variable}={}\"${{{variable}:+:${variable}}}\"",
                    shell_quote(&folders.join(":"))
                )
            }));
        }
        lines
    }

    fn module_lines(&self) -> Vec<String> {
        // A preset cannot know whether the site has modules at all.
        let has_modules =
            !self.modules().is_empty() || env::var_os("LOADEDMODULES").is_some_and(|all| !all.is_empty());
        let unload = self.entry.unload.as_ref().or(has_modules.then_some(&self.preset.file.unload));
        let unload = unload.map_or(&[][..], Vec::as_slice);
        let unloading = |module: &String| format!("module unload {}", shell_quote(module));
        let mut lines = Vec::from_iter(unload.iter().map(unloading));
        if !self.modules().is_empty() {
            lines.extend(self.modules().iter().map(|module| load_module(module, &shell_quote(module))));
            // One module may have loaded another that is not wanted.
            let package = |module: &str| module.split('/').next().map(str::to_owned);
            let is_wanted =
                |module: &String| self.modules().iter().any(|own| package(own) == package(module));
            lines.extend(unload.iter().filter(|module| !is_wanted(module)).map(unloading));
        }
        (!lines.is_empty()).then(|| DEFINE_MODULE.to_owned()).into_iter().chain(lines).collect()
    }

    pub(super) fn limits(&self) -> Limits {
        let or_seconds = |limit: Option<Limit>, seconds| limit.map_or(Duration::from_secs(seconds), |l| l.0);
        let usual_gib = if self.target.is_gpu() { 4 } else { 2 };
        Limits {
            compile: or_seconds(self.entry.compile_limit, 180),
            run: or_seconds(self.entry.run_limit, if self.starts_slowly() { 60 } else { 20 }),
            queue: or_seconds(self.entry.queue_limit, 1800),
            memory: self.entry.memory_limit_mib.map_or(usual_gib << 30, |mib| u64::from(mib.get()) << 20),
        }
    }
}
