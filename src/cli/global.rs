//! The options of every command, and the runner and toolchains that they choose.

use std::{cell::OnceCell, collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use super::{Error, Result};
use crate::{
    base::process::Cancel,
    finding::is_harmless,
    grammar::Catalog,
    run::{self, Examination, Reading, Runner, Settings},
    toolchain::{Config, Definition, Registry, Toolchain, ToolchainRecord},
};

#[derive(clap::Args)]
pub(super) struct Global {
    /// Use this toolchain, not all that run here; a name may end in a variant such as -O0 or -O3-g
    #[arg(long = "toolchain", short = 't', value_name = "NAME", global = true, value_delimiter = ',')]
    pub(super) toolchains: Vec<String>,
    /// Read this file instead of ./offsmith.toml
    #[arg(long, value_name = "FILE", global = true)]
    pub(super) config: Option<PathBuf>,
    /// Compile and run this many programs at once [default: one per core]
    #[arg(long, short = 'j', value_name = "N", global = true, value_parser = parse_jobs)]
    pub(super) jobs: Option<NonZeroUsize>,
    /// Build in this folder [default: the system's temporary folder]
    #[arg(long, value_name = "DIR", global = true)]
    pub(super) scratch: Option<PathBuf>,
    #[arg(skip)]
    registry: OnceCell<Registry>,
}

fn parse_jobs(text: &str) -> std::result::Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|jobs: &NonZeroUsize| jobs.get() <= 4096)
        .ok_or("expected a number from 1 to 4096")
}

impl Global {
    pub(super) fn load_config(&self) -> Result<Config> {
        Ok(Config::load(self.config.as_deref())?)
    }

    /// The built-in grammars and strata, with those of the configuration's folders.
    pub(super) fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog::load(&self.load_config()?.grammar_folders())?)
    }

    /// Threads for generating cases, as many as `--jobs` allows.
    pub(super) fn thread_pool(&self) -> Result<rayon::ThreadPool> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, NonZeroUsize::get)).build()?)
    }

    /// A runner that Ctrl-C and SIGTERM cancel.
    pub(super) fn runner(&self) -> Result<Runner> {
        self.runner_in(self.load_config()?.scratch())
    }

    pub(super) fn runner_in(&self, default_scratch: Option<PathBuf>) -> Result<Runner> {
        let scratch = self.scratch.clone().or(default_scratch);
        Ok(Runner::new(Settings { scratch, jobs: self.jobs, cache: None, cancel: Cancel::on_signals()? })?)
    }

    pub(super) fn registry(&self, runner: &Runner) -> Result<&Registry> {
        if let Some(registry) = self.registry.get() {
            return Ok(registry);
        }
        let registry = Registry::new(&self.load_config()?, runner.jobs(), runner.cancel());
        runner.cancel().check()?;
        let registry = registry?;
        Ok(self.registry.get_or_init(|| registry))
    }

    /// The definitions that `--toolchain` names, each once.
    pub(super) fn named(&self, registry: &Registry) -> Result<Vec<Definition>> {
        let mut named: Vec<Definition> = Vec::new();
        for name in &self.toolchains {
            let definition =
                registry.find(name).map_err(|error| Error::new(format!("{error} {SEE_DOCTOR}")))?;
            if named.iter().all(|known| known.name() != definition.name()) {
                named.push(definition);
            }
        }
        Ok(named)
    }

    /// The toolchains to work on, measured: those named, which must work, or else all that run
    /// here. Never empty.
    pub(super) fn toolchains(&self, runner: &Runner) -> Result<Vec<Toolchain>> {
        let registry = self.registry(runner)?;
        let named = self.named(registry)?;
        let chosen = if named.is_empty() { registry.default_choice() } else { Some(&named[..]) };
        let toolchains = match chosen {
            None => runnable(runner, registry.definitions().iter())?,
            Some(chosen) => run::examine_all(runner, chosen)?
                .into_iter()
                .map(|examination| {
                    warn_of_shortfalls(&examination);
                    let name = examination.definition.name();
                    examination
                        .toolchain
                        .map_err(|reason| Error::new(format!("{name} cannot be used: {reason}")))
                })
                .collect::<Result<_>>()?,
        };
        if toolchains.is_empty() {
            return Err(Error::new(format!("no toolchain runs here. {SEE_DOCTOR}")));
        }
        Ok(toolchains)
    }

    /// [`Global::toolchains`] and, unless `--toolchain` chooses, those of `recorded` that run here.
    /// A campaign may have used a variant such as `-O0`, which only its name selects, or further flags. Those may
    /// be someone else's, so they must be known to be harmless.
    pub(super) fn toolchains_with(
        &self,
        runner: &Runner,
        recorded: &[&ToolchainRecord],
    ) -> Result<Vec<Toolchain>> {
        let mut toolchains = self.toolchains(runner)?;
        if self.toolchains.is_empty() {
            let registry = self.registry(runner)?;
            let trusted =
                recorded.iter().filter(|record| record.added_flags.iter().all(|flag| is_harmless(flag)));
            let by_name = BTreeMap::from_iter(trusted.map(|record| (&record.name, record)));
            let found: Vec<_> = by_name.values().filter_map(|record| registry.recorded(record)).collect();
            add_runnable(runner, &mut toolchains, &found)?;
        }
        Ok(toolchains)
    }

    /// [`Global::toolchains`], then every other that runs here: the columns of a matrix.
    pub(super) fn all_toolchains(&self, runner: &Runner) -> Result<Vec<Toolchain>> {
        self.with_others(runner, self.toolchains(runner)?)
    }

    /// The same, for a command that has the first part already.
    pub(super) fn with_others(
        &self,
        runner: &Runner,
        mut toolchains: Vec<Toolchain>,
    ) -> Result<Vec<Toolchain>> {
        let registry = self.registry(runner)?;
        if !self.toolchains.is_empty() || registry.default_choice().is_some() {
            add_runnable(runner, &mut toolchains, registry.definitions())?;
        }
        Ok(toolchains)
    }
}

const SEE_DOCTOR: &str = "`offsmith doctor` lists the toolchains and says how to add more.";

/// Adds those of `definitions` that are [`runnable`] and not among `toolchains` yet.
fn add_runnable(runner: &Runner, toolchains: &mut Vec<Toolchain>, definitions: &[Definition]) -> Result<()> {
    let is_new = |definition: &&Definition| toolchains.iter().all(|known| known.name != definition.name());
    let others = runnable(runner, definitions.iter().filter(is_new))?;
    toolchains.extend(others);
    Ok(())
}

/// Those that run, and configured ones that only build. Discovered ones with no GPU are not even tried.
fn runnable<'a>(
    runner: &Runner,
    definitions: impl Iterator<Item = &'a Definition>,
) -> Result<Vec<Toolchain>> {
    let worth_trying: Vec<Definition> =
        definitions.filter(|d| d.configured || d.may_have_device()).cloned().collect();
    let mut toolchains = Vec::new();
    for examination in run::examine_all(runner, &worth_trying)? {
        let Definition { configured, target, .. } = examination.definition;
        // Where there is a GPU, the user expects it to be used.
        let is_expected = configured || target.is_gpu();
        if is_expected {
            warn_of_shortfalls(&examination);
        }
        match examination.toolchain {
            Ok(toolchain) if configured || toolchain.can_run() => toolchains.push(toolchain),
            Err(reason) if is_expected => {
                eprintln!("warning: {} is left out: {reason}", examination.definition.name())
            }
            _ => {}
        }
    }
    Ok(toolchains)
}

fn warn_of_shortfalls(examination: &Examination) {
    let Ok(toolchain) = &examination.toolchain else { return };
    for (&dialect, reading) in &examination.readings {
        if !toolchain.supports(dialect) {
            eprintln!("warning: {} leaves out {dialect}: its canary {reading}", toolchain.name);
        }
    }
    let no_device = examination.readings.values().find_map(|reading| match reading {
        Reading::Builds { reason, .. } if !toolchain.can_run() => Some(reason),
        _ => None,
    });
    if let Some(reason) = no_device {
        eprintln!("warning: {} can only compile here: {reason}", toolchain.name);
    }
}
