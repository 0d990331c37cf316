//! A toolchain whose compilers have answered.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Cache, CompilerRecord, CompilerTable, Definition, Limits, Memory, Messages, Secrets, Target,
    ToolchainRecord, Unusable,
    banner::Banner,
    cpu_device::CpuDevice,
    libraries::OwnLibraries,
    parts,
    shell::{Errand, Shell},
    watch::Watch,
};
use crate::{
    base::{
        digest,
        process::{Cancel, Cancelled},
    },
    ir::{Dialect, Frontend, Version},
};

/// A compiler release with its target, flags and memory mode: one column of the matrix.
#[derive(Clone, Debug)]
pub struct Toolchain {
    /// Its name, such as `gcc-12-cpu`.
    pub name: String,
    /// The code base that it shares with others, which never witness for it.
    pub family: String,
    /// Where it runs regions.
    pub target: Target,
    /// How much memory its device shares with the host.
    pub memory: Memory,
    pub(super) definition: Definition,
    pub(super) shell: Shell,
    pub(super) compilers: BTreeMap<Dialect, Compiler>,
    /// The same for C++, where it has a driver for that.
    pub(super) cxx: BTreeMap<Dialect, Compiler>,
    pub(super) device: Option<CpuDevice>,
    /// The GPU's model and architecture.
    pub(super) gpu: Option<String>,
    pub(super) gpus: Vec<String>,
    /// The architecture that it builds for.
    pub(super) arch: Option<String>,
    /// Whether that is only its preset's usual one, since no GPU was seen and its entry names none.
    pub(super) guesses_arch: bool,
    /// A digest of what was asked for and what answered.
    pub(super) identity: String,
    pub(super) ingredients: Arc<Ingredients>,
    /// The digests of the run-time libraries that its programs load.
    pub(super) libraries: BTreeMap<PathBuf, String>,
    pub(super) watch: Arc<Watch>,
    /// The libraries that its preset can do without, and that this machine lacks.
    pub(super) absent: Vec<String>,
    pub(super) runs: bool,
}

/// What an identity is made of besides the level of optimisation, before any canary has run.
#[derive(Debug)]
pub(super) struct Ingredients {
    pub(super) compilers: Vec<String>,
    pub(super) surroundings: Vec<String>,
}

impl Ingredients {
    pub(super) fn digest(&self, definition: &Definition) -> String {
        digest(self.compilers.iter().chain(&definition.plain_flags()).chain(&self.surroundings))
    }
}

/// How one dialect is built.
#[derive(Clone, Debug)]
pub(super) struct Compiler {
    pub(super) command: String,
    /// Whether that is a script, which may do anything.
    pub(super) is_script: bool,
    pub(super) banner: Banner,
    pub(super) runtime: OwnLibraries,
    pub(super) flags: Vec<String>,
    pub(super) link: Vec<String>,
    pub(super) claimed: Option<Version>,
}

impl Toolchain {
    /// The dialects that it builds.
    pub fn dialects(&self) -> Vec<Dialect> {
        self.compilers.keys().copied().collect()
    }

    /// Whether it builds `dialect`.
    pub fn supports(&self, dialect: Dialect) -> bool {
        self.compilers.contains_key(&dialect)
    }

    /// Whether it has this driver for `dialect`.
    pub fn builds(&self, dialect: Dialect, frontend: Frontend) -> bool {
        self.compiler(dialect, frontend).is_some()
    }

    pub(super) fn compiler(&self, dialect: Dialect, frontend: Frontend) -> Option<&Compiler> {
        if frontend == Frontend::Cxx { &self.cxx } else { &self.compilers }.get(&dialect)
    }

    /// The version of the specification that its compiler for `dialect` claims.
    pub fn claimed(&self, dialect: Dialect) -> Option<Version> {
        self.compilers.get(&dialect)?.claimed
    }

    /// Whether programs run here; without a device they are only built.
    pub fn can_run(&self) -> bool {
        self.runs
    }

    /// Puts back what it keeps in the cache. If that fails the outage goes on, and is reported as one.
    pub(crate) fn restore_cached_files(&self) {
        let _ = self.device.as_ref().map(CpuDevice::restore);
    }

    /// Whether it uses offsmith's own device, where some features have no meaning.
    pub fn is_cpu_device(&self) -> bool {
        self.device.is_some()
    }

    /// The architecture that it builds for, if that is a guess.
    pub(crate) fn guessed_arch(&self) -> Option<&str> {
        self.arch.as_deref().filter(|_| self.guesses_arch)
    }

    /// How many GPUs a run can choose from.
    pub fn gpu_count(&self) -> usize {
        self.gpus.len()
    }

    /// The id, as the visibility variable takes it, of the GPU that `index` chooses.
    pub fn gpu_id(&self, index: usize) -> Option<&str> {
        self.gpus.get(index.checked_rem(self.gpus.len())?).map(String::as_str)
    }

    /// Whether its programs meet on this machine's GPUs. A launcher gives each its own.
    pub(crate) fn shares_gpus(&self) -> bool {
        self.target.is_gpu() && self.definition.launcher().is_empty()
    }

    /// How many programs may be on one GPU at once. A GPU starts few processes a second however many wait.
    pub fn runs_per_gpu(&self) -> usize {
        // Most of a run is the driver compiling the program, on one core.
        let cores = || std::thread::available_parallelism().map_or(4, usize::from).clamp(4, 16);
        self.definition.entry.runs_per_gpu.map_or_else(cores, usize::from)
    }

    /// Its time limits.
    pub fn limits(&self) -> Limits {
        self.definition.limits()
    }

    /// The patterns of its messages.
    pub fn messages(&self) -> &Messages {
        self.definition.preset.messages()
    }

    /// What it was prepared from.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// A digest of its compilers' files, run-time libraries, flags, modules and settings; the same on every node.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Takes the run-time libraries that `executables` load into its identity, and refuses another release's.
    pub(crate) fn identify_libraries(
        &mut self,
        executables: &[(Dialect, PathBuf)],
        cache: &Cache,
        cancel: &Cancel,
    ) -> Result<(), Unusable> {
        for (dialect, executable) in executables {
            let folder = executable.parent().unwrap_or(executable);
            let errand = Errand { shell: &self.shell, folder, limit: self.limits().compile, cache, cancel };
            let loaded = parts::libraries(&errand, executable)?;
            if let Some(compiler) = self.compilers.get(dialect)
                && let Some(stranger) = compiler.runtime.stranger(&self.definition, &errand, &loaded)?
            {
                return Err(Unusable::Because(format!(
                    "programs of `{}` load {}, which is not that release's own library",
                    compiler.command,
                    stranger.display()
                )));
            }
            let parts = parts::of_program(&errand, loaded, self.target);
            self.libraries.extend(self.watch.add(&errand, parts)?);
        }
        self.identity = self.with_libraries(&self.identity);
        Ok(())
    }

    fn with_libraries(&self, identity: &String) -> String {
        let mut digests = Vec::from_iter(self.libraries.values());
        digests.sort();
        digest([identity].into_iter().chain(digests))
    }

    /// A measured toolchain at another level, such as `O0-g`, without the cost of measuring it again. Its sentinel
    /// still vouches for each of its results.
    pub fn at_level(&self, suffix: &str) -> Option<Self> {
        let definition = self.definition.variant(suffix)?;
        let without = |identity: String, library| digest([&identity, library]);
        let identity =
            self.with_libraries(&self.absent.iter().fold(self.ingredients.digest(&definition), without));
        Some(Self { name: definition.name().to_owned(), definition, identity, ..self.clone() })
    }

    /// Says so if it is no longer what its identity stands for. This costs a look at each of its files,
    /// and after a build by a script, a question in `folder` too.
    pub fn change(
        &self,
        built: Option<(Dialect, Frontend)>,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<Option<String>, Cancelled> {
        let script = built
            .and_then(|(dialect, frontend)| self.compiler(dialect, frontend))
            .filter(|compiler| compiler.is_script);
        let change = self.watch.change(&self.shell, script.map(|script| &*script.command), folder, cancel)?;
        Ok(change.map(|change| format!("{} changed during the run: {change}", self.name)))
    }

    /// Whether it builds `dialect` through a script, whose programs may change while its files do not.
    pub(crate) fn is_scripted(&self, dialect: Dialect, frontend: Frontend) -> bool {
        self.compiler(dialect, frontend).is_some_and(|compiler| compiler.is_script)
    }

    /// The site's values, to mask in whatever its compilers and programs print.
    pub fn secrets(&self) -> &Secrets {
        &self.shell.secrets
    }

    /// The key under which a measurement of `kind` is cached; `method` is what else it depends on.
    pub fn cache_key(&self, kind: &str, method: &[&str]) -> String {
        let place =
            [self.identity.as_str(), self.gpu.as_deref().unwrap_or_default(), env!("CARGO_PKG_VERSION")];
        let launcher = self.definition.launcher().iter().map(String::as_str);
        // A program that was linked with other libraries says nothing of today's.
        let linked = self.compilers.values().filter_map(|compiler| compiler.runtime.folder()?.to_str());
        format!(
            "{kind}-{}",
            digest(place.into_iter().chain(launcher).chain(linked).chain(method.iter().copied()))
        )
    }

    /// The description that results keep.
    pub fn record(&self) -> ToolchainRecord {
        let describe = |compiler: &Compiler| CompilerRecord {
            command: compiler.command.clone(),
            version: self.secrets().mask(compiler.banner.line()),
            flags: [self.definition.plain_flags(), compiler.flags.clone(), compiler.link.clone()].concat(),
            claimed: compiler.claimed,
        };
        let library = |(file, digest): (&PathBuf, &String)| {
            let is_system =
                ["/usr/lib", "/usr/lib64", "/lib", "/lib64"].iter().any(|root| file.starts_with(root));
            let name = if is_system { file.as_os_str() } else { file.file_name().unwrap_or_default() };
            (name.display().to_string(), digest.clone())
        };
        let table = |compilers: &BTreeMap<Dialect, Compiler>| {
            CompilerTable::new(
                compilers.iter().map(|(&dialect, compiler)| (dialect, describe(compiler))).collect(),
            )
        };
        ToolchainRecord {
            name: self.name.clone(),
            family: self.family.clone(),
            release: self
                .compilers
                .values()
                .next()
                .map(|c| c.banner.release().to_owned())
                .unwrap_or_default(),
            identity: self.identity.clone(),
            target: self.target,
            memory: self.memory,
            compilers: table(&self.compilers),
            cxx: table(&self.cxx),
            added_flags: self.definition.added_flags.clone(),
            modules: self.definition.modules().to_vec(),
            environment: self.shell.settings.clone(),
            withheld: Some(self.shell.withheld.clone()),
            libraries: self.libraries.iter().map(library).collect(),
            gpu: self.gpu.clone(),
            visible_gpus: self.gpus.clone(),
            node: node_name(),
        }
    }

    /// Stops linking a library that few programs need, if a failed canary's `complaint` names one.
    pub(crate) fn do_without(&mut self, complaint: &str) -> bool {
        let is_named = |name: &&String| {
            [format!("lib{name}.so"), format!("-l{name}")].iter().any(|word| complaint.contains(word))
        };
        let optional = self.definition.preset.file.optional_libraries.iter();
        let Some(name) = optional.filter(|name| !self.absent.contains(name)).find(is_named) else {
            return false;
        };
        for compiler in self.compilers.values_mut().chain(self.cxx.values_mut()) {
            compiler.link.retain(|flag| flag.strip_prefix("-l") != Some(name));
        }
        self.identity = digest([&self.identity, name]);
        self.absent.push(name.clone());
        true
    }

    /// The names of the libraries that it does without.
    pub(crate) fn absent_libraries(&self) -> &[String] {
        &self.absent
    }

    /// Takes out a dialect whose canary failed.
    pub(crate) fn drop_dialect(&mut self, dialect: Dialect) {
        self.compilers.remove(&dialect);
        self.cxx.remove(&dialect);
    }

    /// Notes that its canaries found no device.
    pub(crate) fn set_compile_only(&mut self) {
        self.runs = false;
    }
}

/// This machine's name.
pub(crate) fn node_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
