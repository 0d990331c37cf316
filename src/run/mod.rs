//! From sources and expected output to outcomes.

mod backtrace;
mod batch;
mod build;
mod case;
mod cell;
mod compare;
mod judge;
mod needs;
mod outcome;
mod rig;
mod sample;
mod signature;
mod sizes;
mod slots;
mod trace;
mod transcript;

use std::{
    env, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

pub use batch::CaseResult;
pub use build::Build;
pub use case::not_applicable;
pub(crate) use case::run_limits;
pub use cell::{BatchMember, Cell};
pub use compare::{Mismatch, compare};
pub use judge::MESSAGE_CHARS;
pub use needs::Needs;
pub use outcome::Outcome;
pub use rig::{Rig, SLOWER};
pub use sample::{REPRODUCER, Sample};
pub use signature::Signature;
use tempfile::TempDir;

use crate::{
    base::process::{Cancel, Cancelled, Scratch},
    ir::{Dialect, SourceFile},
    toolchain::{Cache, Toolchain},
};

/// What to build.
#[derive(Clone, Debug)]
pub struct Request {
    /// Chooses the driver and its flags.
    pub dialect: Dialect,
    /// The files, in compile order.
    pub sources: Vec<SourceFile>,
    /// Flags besides the toolchain's own, which they override.
    pub flags: Vec<String>,
    /// Where to make the build folder, instead of the scratch folder.
    pub folder: Option<PathBuf>,
    /// Never runs the program: a good build is [`Outcome::Compiled`].
    pub compile_only: bool,
    /// A plain host build, without the flags that turn directives on.
    pub directives_off: bool,
    /// The time limit, instead of the toolchain's.
    pub limit: Option<Duration>,
}

impl Request {
    /// The toolchain's usual build of `sources`.
    pub fn new(dialect: Dialect, sources: impl IntoIterator<Item = SourceFile>) -> Self {
        Self {
            dialect,
            sources: sources.into_iter().collect(),
            flags: Vec::new(),
            folder: None,
            compile_only: false,
            directives_off: false,
            limit: None,
        }
    }
}

/// How to run a program once.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The output to compare with. Without one, a program that ends well is correct.
    pub expected: Option<String>,
    /// Which of the toolchain's GPUs to use, counted round; the least busy by default.
    pub gpu: Option<usize>,
    /// The time limit, instead of the toolchain's.
    pub limit: Option<Duration>,
    /// Further environment variables.
    pub env: Vec<(String, String)>,
}

impl Launch {
    /// The usual run of a program that should print `expected`.
    pub fn expecting(expected: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), ..Self::default() }
    }
}

/// What became of a program, with the evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    /// What happened.
    pub outcome: Outcome,
    /// One line that says why, free of temporary names and addresses; empty when all went well.
    pub message: String,
    /// What the compiler printed.
    pub log: String,
    /// The program's standard output.
    pub stdout: String,
    /// The program's standard error.
    pub stderr: String,
    /// The first difference of a wrong answer.
    pub mismatch: Option<Mismatch>,
    /// How long the build took.
    pub build_time: Duration,
    /// How long the run took.
    pub run_time: Duration,
    /// The GPU that it was given, where there was a choice.
    pub gpu: Option<String>,
}

impl Execution {
    /// An outcome that comes with no output.
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            message: message.into(),
            log: String::new(),
            stdout: String::new(),
            stderr: String::new(),
            mismatch: None,
            build_time: Duration::ZERO,
            run_time: Duration::ZERO,
            gpu: None,
        }
    }

    fn lacking(toolchain: &Toolchain, dialect: Dialect) -> Self {
        Self::new(Outcome::NotApplicable, format!("{} does not build {dialect}", toolchain.name))
    }
}

/// What a [`Runner`] may use.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Where to build; the system's temporary folder by default.
    pub scratch: Option<PathBuf>,
    /// How many compilers run at once, and how many CPU programs; one per core by default.
    pub jobs: Option<NonZeroUsize>,
    /// Where measurements and the CPU device are kept; the user's cache folder by default.
    pub cache: Option<Cache>,
    /// Stops everything that the runner has started.
    pub cancel: Cancel,
}

/// Builds and runs programs for any number of threads, within one set of limits on parallelism.
/// Trouble with the machine is [`Outcome::Environment`], so the only error is [`Cancelled`].
#[derive(Clone, Debug)]
pub struct Runner {
    shared: Arc<Shared>,
    cancel: Cancel,
}

#[derive(Debug)]
struct Shared {
    scratch: Scratch,
    cache: Cache,
    jobs: usize,
    slots: slots::Slots,
    sizes: sizes::Sizes,
}

impl Runner {
    /// Makes a scratch folder, which goes with the last clone of the runner.
    pub fn new(settings: Settings) -> io::Result<Self> {
        let parent = settings.scratch.unwrap_or_else(env::temp_dir);
        let scratch = Scratch::new(&parent).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot make a scratch folder in {}: {error}", parent.display()),
            )
        })?;
        let cache = settings.cache.unwrap_or_else(|| Cache::of_user(scratch.path()));
        let jobs = settings.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
        let shared = Shared { scratch, cache, jobs, slots: Default::default(), sizes: Default::default() };
        Ok(Self { shared: Arc::new(shared), cancel: settings.cancel })
    }

    /// A runner within the same limits whose work `cancel` stops.
    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self { shared: Arc::clone(&self.shared), cancel }
    }

    /// What stops its work.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// How many compilers run at once. Programs are counted apart, so more threads than this keep
    /// both busy.
    pub fn jobs(&self) -> usize {
        self.shared.jobs
    }

    /// How many programs are running now. The threads that wait for them leave their cores free.
    pub(crate) fn programs_running(&self) -> usize {
        self.shared.slots.programs()
    }

    /// Where measurements are kept.
    pub fn cache(&self) -> &Cache {
        &self.shared.cache
    }

    /// Its scratch folder.
    pub fn scratch(&self) -> &Path {
        self.shared.scratch.path()
    }

    /// A new empty folder in its scratch folder.
    pub fn folder(&self) -> io::Result<TempDir> {
        tempfile::Builder::new().prefix("b").tempdir_in(self.scratch())
    }

    /// Builds a program and runs it once.
    pub fn run(
        &self,
        toolchain: &Toolchain,
        request: &Request,
        launch: &Launch,
    ) -> Result<Execution, Cancelled> {
        self.build(toolchain, request)?.run(launch)
    }
}
