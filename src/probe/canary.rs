//! One small program per dialect measures where regions run and whether memory is separate.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{
    base::process::{Cancelled, side_by_side},
    ir::{Dialect, SourceFile},
    run::{Launch, Outcome, Request, Runner},
    toolchain::{Definition, Memory, Target, Toolchain, Unusable},
};

/// What one dialect's canary showed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "state")]
pub enum Reading {
    /// It ran where the toolchain is meant to run it.
    Runs {
        /// Whether the region ran on a device.
        on_device: bool,
        /// Whether a write there left the host's heap as it was.
        separate_memory: bool,
    },
    /// It was built, and did not run on the device.
    Builds {
        /// What happened instead.
        reason: String,
    },
    /// It could not be built.
    Fails {
        /// The compiler's message.
        reason: String,
    },
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runs { on_device, separate_memory } => {
                let place = if *on_device { "device" } else { "host" };
                write!(
                    f,
                    "runs on the {place}, {} memory",
                    if *separate_memory { "separate" } else { "shared" }
                )
            }
            Self::Builds { reason } => write!(f, "builds, but does not run: {reason}"),
            Self::Fails { reason } => write!(f, "does not build: {reason}"),
        }
    }
}

/// What is known about a definition after trying it.
#[derive(Clone, Debug)]
pub struct Examination {
    /// What was tried.
    pub definition: Definition,
    /// The toolchain, cut down to what works, or why nothing does.
    pub toolchain: Result<Toolchain, String>,
    /// Each dialect's canary.
    pub readings: BTreeMap<Dialect, Reading>,
}

fn source(dialect: Dialect) -> SourceFile {
    let (name, text) = match dialect {
        Dialect::OmpF => ("canary.f90", include_str!("canaries/omp.f90")),
        Dialect::OmpC => ("canary.c", include_str!("canaries/omp.c")),
        Dialect::AccF => ("canary.f90", include_str!("canaries/acc.f90")),
        Dialect::AccC => ("canary.c", include_str!("canaries/acc.c")),
    };
    SourceFile { name: name.to_owned(), text: text.into() }
}

/// [`examine`] for several definitions at once.
pub fn examine_all(runner: &Runner, definitions: &[Definition]) -> Result<Vec<Examination>, Cancelled> {
    side_by_side(definitions, |definition| examine(runner, definition)).into_iter().collect()
}

/// Prepares a toolchain and runs its canaries. Only a canary that ran is cached, so a missing GPU
/// is looked for again every time.
pub fn examine(runner: &Runner, definition: &Definition) -> Result<Examination, Cancelled> {
    let prepared = runner
        .folder()
        .map_err(|error| Unusable::Because(format!("cannot make a build folder: {error}")))
        .and_then(|folder| definition.prepare(folder.path(), runner.cache(), runner.cancel()));
    let (toolchain, readings) = match prepared {
        Err(Unusable::Cancelled(cancelled)) => return Err(cancelled),
        Err(Unusable::Because(reason)) => (Err(reason), BTreeMap::new()),
        Ok(toolchain) => {
            let readings = side_by_side(toolchain.dialects(), |dialect| {
                Ok((dialect, read(runner, &toolchain, dialect)?))
            });
            let readings = readings.into_iter().collect::<Result<_, Cancelled>>()?;
            (apply(toolchain, &readings), readings)
        }
    };
    Ok(Examination { definition: definition.clone(), toolchain, readings })
}

fn read(runner: &Runner, toolchain: &Toolchain, dialect: Dialect) -> Result<Reading, Cancelled> {
    let source = source(dialect);
    let key = toolchain.cache_key("canary", &[&source.text.to_string()]);
    // The cache may be shared with a machine that has the GPU which this one lacks.
    if let Some(reading) = runner.cache().get(&key).filter(|_| toolchain.definition().may_have_device()) {
        return Ok(reading);
    }
    let build = runner.build(toolchain, &Request::new(dialect, [source]))?;
    if !build.is_runnable() {
        return Ok(Reading::Fails { reason: build.result().message.clone() });
    }
    let run = build.run(&Launch::default())?;
    let printed = run.stdout.lines().find_map(|line| line.trim().strip_prefix("canary 7 ")?.split_once(' '));
    let reading = match printed {
        _ if run.outcome != Outcome::Correct => Reading::Builds { reason: run.message },
        Some(("0", _)) if toolchain.target != Target::Host => {
            Reading::Builds { reason: "its region ran on the host".to_owned() }
        }
        Some((on_device @ ("0" | "1"), value @ ("7" | "8"))) => {
            Reading::Runs { on_device: on_device == "1", separate_memory: value == "7" }
        }
        _ => Reading::Builds { reason: "it gave a wrong answer".to_owned() },
    };
    if matches!(reading, Reading::Runs { .. }) {
        runner.cache().put(&key, &reading);
    }
    Ok(reading)
}

/// Keeps the dialects that run. If none does, a toolchain for a GPU keeps those that build.
fn apply(mut toolchain: Toolchain, readings: &BTreeMap<Dialect, Reading>) -> Result<Toolchain, String> {
    let compile_only =
        toolchain.target.is_gpu() && !readings.values().any(|r| matches!(r, Reading::Runs { .. }));
    if compile_only {
        toolchain.set_compile_only();
    }
    for (&dialect, reading) in readings {
        match reading {
            Reading::Runs { separate_memory: false, .. } if toolchain.memory == Memory::Separate => {
                toolchain.memory = Memory::Unified;
            }
            Reading::Runs { .. } => {}
            Reading::Builds { .. } if compile_only => {}
            Reading::Builds { .. } | Reading::Fails { .. } => toolchain.drop_dialect(dialect),
        }
    }
    match readings.iter().next() {
        Some((dialect, reading)) if toolchain.dialects().is_empty() => {
            Err(format!("its {dialect} canary {reading}"))
        }
        _ => Ok(toolchain),
    }
}
