//! One small program per dialect measures where regions run and whether memory is separate.

use std::fmt;

use serde::Serialize;

use super::{Launch, MESSAGE_CHARS, Outcome, Request, executable::Executable, station::Station};
use crate::{
    base::process::Cancelled,
    ir::{Dialect, Frontend, SourceFile},
    toolchain::{Target, Toolchain},
};

pub(super) const ON_HOST: &str = "its region ran on the host";

/// What one dialect's canary showed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
        /// What the program printed on standard error.
        said: Vec<String>,
    },
    /// It could not be built.
    Fails {
        /// The compiler's message.
        reason: String,
        /// What else the compiler printed.
        said: Vec<String>,
    },
}

/// The first lines of what was printed, which have the cause where the later ones have its effects.
fn excerpt(text: &str) -> Vec<String> {
    const LINES: usize = 10;
    let plain =
        |line: &str| line.trim_end().replace(char::is_control, " ").chars().take(MESSAGE_CHARS).collect();
    text.lines().filter(|line| !line.trim().is_empty()).take(LINES).map(plain).collect()
}

impl Reading {
    /// Why it does not run, and what was printed.
    pub(crate) fn trouble(&self) -> Option<(&str, &[String])> {
        match self {
            Self::Runs { .. } => None,
            Self::Builds { reason, said } | Self::Fails { reason, said } => Some((reason, said)),
        }
    }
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
            Self::Builds { reason, .. } => write!(f, "builds, but does not run: {reason}"),
            Self::Fails { reason, .. } => write!(f, "does not build: {reason}"),
        }
    }
}

/// A C++ driver is often installed without the headers or the library of its language.
const USES_CXX_LIBRARY: &str = "#include <new>\nint *from_library = new (std::nothrow) int;\n";

/// The build of a dialect's canary.
pub(crate) fn request(dialect: Dialect, frontend: Frontend) -> Request {
    let (name, text) = match dialect {
        Dialect::OmpF => ("canary.f90", include_str!("canaries/omp.f90")),
        Dialect::OmpC => ("canary.c", include_str!("canaries/omp.c")),
        Dialect::AccF => ("canary.f90", include_str!("canaries/acc.f90")),
        Dialect::AccC => ("canary.c", include_str!("canaries/acc.c")),
    };
    let (name, preamble) =
        if frontend == Frontend::Cxx { ("canary.cpp", USES_CXX_LIBRARY) } else { (name, "") };
    Request::new(dialect, [SourceFile { name: name.to_owned(), text: [preamble, text].concat().into() }])
}

/// Runs a canary's program, on the GPU with this index if one is given.
pub(super) fn read(
    station: &Station,
    toolchain: &Toolchain,
    program: &Executable,
    gpu: Option<usize>,
) -> Result<Reading, Cancelled> {
    let Some(run) = program.launch(station, toolchain, &Launch { gpu, ..Launch::default() }, None, &[])?
    else {
        return Ok(Reading::Fails {
            reason: program.result.message.clone(),
            said: excerpt(&program.result.log),
        });
    };
    let printed =
        run.finished.stdout.lines().find_map(|line| line.trim().strip_prefix("canary 7 ")?.split_once(' '));
    let result = program.judge_run(toolchain, &run, &Launch::default());
    let reason = match (result.outcome, printed) {
        (Outcome::HostFallback, _) => ON_HOST,
        (Outcome::Correct, Some(("0", _))) if toolchain.target != Target::Host => ON_HOST,
        (Outcome::Correct, Some((on_device @ ("0" | "1"), value @ ("7" | "8")))) => {
            return Ok(Reading::Runs { on_device: on_device == "1", separate_memory: value == "7" });
        }
        (Outcome::Correct, _) => "it gave a wrong answer",
        _ => &result.message,
    };
    Ok(Reading::Builds { reason: reason.to_owned(), said: excerpt(&result.stderr) })
}
