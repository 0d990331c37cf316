//! Compilers and the targets that they build for.
//!
//! A [`Registry`] names [`Definition`]s, discovered or configured. Preparing one asks its compilers
//! and gives a [`Toolchain`], which the canaries of `probe` then measure.

mod banner;
mod cache;
mod commands;
mod config;
mod config_file;
pub mod cpu_device;
mod definition;
mod discover;
mod gpu;
mod init;
mod messages;
mod prepare;
mod preset;
mod record;
mod registry;
mod shell;

use std::collections::BTreeMap;

pub use cache::Cache;
pub use commands::Recipe;
pub(crate) use commands::{Compilation, EXECUTABLE, LAUNCHED};
pub use config::Config;
pub use config_file::CONFIG_NAME;
pub use definition::{Definition, Limits};
pub use init::Draft;
pub use messages::{Class, Messages, Phase};
pub use preset::Preset;
pub use record::{CompilerRecord, Memory, Target, ToolchainRecord};
pub use registry::Registry;

use crate::{
    base::{digest, process::Cancelled},
    ir::{Dialect, Version},
};

/// Why a toolchain cannot be used here.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unusable {
    /// It is missing or broken.
    #[error("{0}")]
    Because(String),
    /// Nobody waited to find out.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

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
    definition: Definition,
    shell: shell::Shell,
    compilers: BTreeMap<Dialect, Compiler>,
    device: Option<cpu_device::CpuDevice>,
    /// The GPU's model and architecture.
    gpu: Option<String>,
    gpus: Vec<String>,
    /// The architecture that it builds for.
    arch: Option<String>,
    /// A digest of what was asked for and what answered, before any canary ran.
    identity: String,
    runs: bool,
}

/// How one dialect is built.
#[derive(Clone, Debug)]
struct Compiler {
    command: String,
    banner: banner::Banner,
    flags: Vec<String>,
    link: Vec<String>,
    claimed: Option<Version>,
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

    /// The version of the specification that its compiler for `dialect` claims.
    pub fn claimed(&self, dialect: Dialect) -> Option<Version> {
        self.compilers.get(&dialect)?.claimed
    }

    /// Whether programs run here; without a device they are only built.
    pub fn can_run(&self) -> bool {
        self.runs
    }

    /// Whether it uses offsmith's own device, where some features have no meaning.
    pub fn is_cpu_device(&self) -> bool {
        self.device.is_some()
    }

    /// How many GPUs a run can choose from.
    pub fn gpu_count(&self) -> usize {
        self.gpus.len()
    }

    /// The id, as the visibility variable takes it, of the GPU that `index` chooses.
    pub fn gpu_id(&self, index: usize) -> Option<&str> {
        self.gpus.get(index.checked_rem(self.gpus.len())?).map(String::as_str)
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

    /// A digest of its drivers, versions, flags, modules and settings; the same on every node.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// The key under which a measurement of `kind` is cached; `method` is what else it depends on.
    pub fn cache_key(&self, kind: &str, method: &[&str]) -> String {
        let place =
            [self.identity.as_str(), self.gpu.as_deref().unwrap_or_default(), env!("CARGO_PKG_VERSION")];
        let launcher = self.definition.launcher().iter().map(String::as_str);
        format!("{kind}-{}", digest(place.into_iter().chain(launcher).chain(method.iter().copied())))
    }

    /// The description that results keep.
    pub fn record(&self) -> ToolchainRecord {
        let describe = |compiler: &Compiler| CompilerRecord {
            command: compiler.command.clone(),
            version: compiler.banner.line().to_owned(),
            flags: [self.definition.plain_flags(), compiler.flags.clone(), compiler.link.clone()].concat(),
            claimed: compiler.claimed,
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
            compilers: self
                .compilers
                .iter()
                .map(|(&dialect, compiler)| (dialect, describe(compiler)))
                .collect(),
            modules: self.definition.modules().to_vec(),
            environment: self.shell.variables.clone(),
            gpu: self.gpu.clone(),
            visible_gpus: self.gpus.clone(),
            node: node_name(),
        }
    }

    /// Takes out a dialect whose canary failed.
    pub(crate) fn drop_dialect(&mut self, dialect: Dialect) {
        self.compilers.remove(&dialect);
    }

    /// Notes that its canaries found no device.
    pub(crate) fn set_compile_only(&mut self) {
        self.runs = false;
    }
}

/// This machine's name.
pub fn node_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
