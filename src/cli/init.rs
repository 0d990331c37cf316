//! `offsmith init`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use super::{Error, Global, Result, Status};
use crate::{
    base::{self, Document},
    run::{self, Survey},
    toolchain::{CONFIG_NAME, Config, Draft, Memory, Registry, Target},
};

#[derive(clap::Args)]
pub(super) struct InitArgs {
    /// Add a vendor's compiler: nvhpc, cce, afar, intel, gcc, llvm, or a preset file
    #[arg(long, value_name = "P")]
    preset: Option<String>,
    /// Load this environment module for it
    #[arg(long = "module", value_name = "M", requires = "preset")]
    modules: Vec<String>,
    /// The folder that it is installed in, where no module puts it on the path
    #[arg(long, value_name = "DIR", requires = "preset")]
    root: Option<PathBuf>,
    /// Call it this [default: PRESET-RELEASE-ARCH]
    #[arg(long, requires = "preset")]
    name: Option<String>,
    /// host, cpu, nvptx, amdgcn or spir64 [default: the preset's]
    #[arg(long, requires = "preset")]
    target: Option<Target>,
    /// The GPU's architecture, such as sm_90 or gfx942 [default: this machine's, or the preset's]
    #[arg(long, requires = "preset")]
    arch: Option<String>,
    /// separate, managed or unified [default: separate]
    #[arg(long, value_name = "MODE", requires = "preset")]
    memory: Option<Memory>,
    /// Start each program with this, such as "srun -n1 --gpus-per-task=1"
    #[arg(long, value_name = "COMMAND", requires = "preset")]
    launcher: Option<String>,
    /// Put this before every command, such as "apptainer exec --nv image.sif"
    #[arg(long, value_name = "COMMAND", requires = "preset")]
    prefix: Option<String>,
}

fn words(command: Option<String>) -> Result<Vec<String>> {
    let command = command.unwrap_or_default();
    shlex::split(&command).ok_or_else(|| Error::new(format!("`{command}` has an unclosed quote")))
}

pub(super) fn run(args: InitArgs, global: &Global) -> Result<Status> {
    let path = global.config.clone().or_else(Config::in_current_folder).unwrap_or_else(|| CONFIG_NAME.into());
    let config = if path.exists() { Config::load(Some(&path))? } else { Config::empty(&path)? };
    let launcher = words(args.launcher)?;
    let runner = global.runner_in(config.scratch().or_else(|| (!launcher.is_empty()).then(|| ".".into())))?;
    let definitions = if let Some(preset) = args.preset {
        let root = args.root.map(std::path::absolute).transpose()?.map(|root| root.display().to_string());
        let InitArgs { name, modules, target, arch, memory, .. } = args;
        let draft = Draft {
            preset,
            name,
            modules,
            root,
            target,
            arch,
            memory,
            launcher,
            prefix: words(args.prefix)?,
        };
        vec![draft.define(&config, runner.folder()?.path(), runner.cache(), runner.cancel())?]
    } else {
        let registry = Registry::new(&config, runner.jobs(), runner.cancel())?;
        let named = global.named(&registry)?;
        let found =
            registry.definitions().iter().filter(|found| !found.configured && found.may_have_device());
        if named.is_empty() { found.cloned().collect() } else { named }
    };

    let examined = run::examine_all(&runner, &definitions)?;
    write!(io::stdout(), "{}", Survey::new(&examined, Vec::new()))?;
    // An entry that the user asked for is written even if its canaries fail: it is there to be corrected.
    let keep = examined
        .iter()
        .filter(|examination| examination.definition.configured || examination.toolchain.is_ok());
    let kept: Vec<_> = keep.map(|examination| examination.definition.clone()).collect();
    let (text, added) = config.extended(&kept)?;
    if added.is_empty() && !path.exists() {
        return Err(Error::new("found no toolchain to write; `offsmith doctor` says how to add one"));
    } else if added.is_empty() {
        writeln!(io::stdout(), "{} has them all already.", path.display())?;
        return Ok(Status::Done);
    }
    Config::parse(Document::new(path.display().to_string(), &text), &path)?;
    // The checks above took time, in which someone may have edited the file.
    if path.exists() && Config::load(Some(&path))?.text() != config.text() {
        return Err(Error::new(format!("{} was changed meanwhile; run this again", path.display())));
    }
    base::write_file(&path.canonicalize().unwrap_or_else(|_| path.clone()), text)?;
    writeln!(io::stdout(), "Added {} to {}.", added.join(", "), path.display())?;
    if kept.len() == 1 && examined.len() == 1 && examined[0].toolchain.is_err() {
        return Err(Error::new(
            "it does not work yet: correct the entry, and check it with `offsmith doctor`",
        ));
    }
    Ok(Status::Done)
}
