//! The device's sources, the commands that build it, and what a program needs to run on it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use regex::Regex;

use crate::ir::Language;

/// Starts the message with which the device reports trouble of its own, such as a failed `fork`.
/// A run that prints it says nothing about the compiler.
pub const FAULT_PREFIX: &str = "offsmith CPU device fault:";
/// Starts the message with which it says that a program does not get it.
pub const DECLINED_PREFIX: &str = "offsmith CPU device: the program runs on the host";

/// The only name under which libgomp looks for the plugin.
pub(super) const PLUGIN: &str = "libgomp-plugin-nvptx.so.1";
/// The one source that goes into the executable and not into the plugin.
const START_SOURCE: &str = "start.c";
pub(super) const START_OBJECT: &str = "start.o";

/// From this release gfortran folds the device queries, and accepts the flags that prevent it.
const FORTRAN_FOLDS_QUERIES: u32 = 15;

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!($name))),*] };
}

/// The name and text of every file that a [`recipe`] expects in its folder.
pub fn sources() -> &'static [(&'static str, &'static str)] {
    embed![
        "channel.c",
        "device.h",
        "device_side.c",
        "host_side.c",
        "isolation.c",
        "libgomp_abi.h",
        "memory.c",
        "openacc.c",
        "plugin.c",
        "queries.c",
        "queue.c",
        "start.c",
        "startup.c",
        "transfer.c",
        "variables.c",
    ]
}

/// When the device does the work on an OpenACC queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum QueueMode {
    /// Only when something waits for it, which exposes missing ordering.
    #[default]
    Late,
    /// As `Late`, and host memory is read as late too. GCC then fails most programs that pass a
    /// `firstprivate` value to an asynchronous region, all through one bug.
    Latest,
    /// As soon as it is queued.
    Eager,
}

/// The bytes of the plugin and of the start object.
pub(super) type BuiltFiles = [bstr::BString; 2];

/// What a program needs in order to run on a device that has been built in some folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CpuDevice {
    pub(super) folder: PathBuf,
    pub(super) gcc_major: u32,
    /// Kept, since a night's run must outlast the cache. A recipe's device has none yet.
    pub(super) built: Option<Arc<BuiltFiles>>,
}

impl CpuDevice {
    /// The flags for compiling, besides `-fopenmp` or `-fopenacc`.
    pub fn compile_flags(&self, language: Language) -> Vec<String> {
        let mut flags = vec!["-foffload=disable".to_owned()];
        if language == Language::C || self.gcc_major >= FORTRAN_FOLDS_QUERIES {
            flags.push("-fno-builtin-omp_is_initial_device".to_owned());
            flags.push("-fno-builtin-acc_on_device".to_owned());
        }
        flags
    }

    /// The arguments for linking, besides `-fopenmp` or `-fopenacc` and the compile flags.
    ///
    /// The plugin becomes a library of the executable, so libgomp finds it already loaded. The
    /// old kind of run path is searched before `LD_LIBRARY_PATH`, which may hold the real plugin.
    pub fn link_arguments(&self) -> Vec<String> {
        vec![
            self.file(START_OBJECT),
            self.file(PLUGIN),
            format!("-Wl,--wrap=main,--disable-new-dtags,-rpath,{}", self.folder.display()),
        ]
    }

    /// The variables to set for a run.
    pub fn run_environment(&self, queues: QueueMode) -> Vec<(&'static str, &'static str)> {
        let mut environment = vec![
            // The same teams on every machine, and no spinning while others need the core.
            ("OMP_NUM_THREADS", "4"),
            ("OMP_WAIT_POLICY", "passive"),
            // The device cannot flush the host's Fortran output: a region may run inside a PRINT.
            ("GFORTRAN_UNBUFFERED_PRECONNECTED", "y"),
        ];
        match queues {
            QueueMode::Late => {}
            QueueMode::Latest => environment.push(("OFFSMITH_DEVICE_QUEUES", "latest")),
            QueueMode::Eager => environment.push(("OFFSMITH_DEVICE_QUEUES", "eager")),
        }
        environment
    }

    /// The release of the `gcc` that built it, for [`recipe`].
    pub fn gcc_major(&self) -> u32 {
        self.gcc_major
    }

    fn file(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }
}

/// Further link arguments for a program with this source text.
///
/// An executable keeps no trace of `requires`, so the link tells the device when the program asks
/// for what it cannot give. The device then declines, and the program runs on the host.
pub fn requires_arguments(source: &str) -> Vec<String> {
    static UNMET: LazyLock<Regex> = LazyLock::new(|| {
        let directive = r"omp\s+requires\b(?:[\\&][ \t\r]*\n|.)*";
        let clause = r"\b(?:unified_shared_memory|self_maps|reverse_offload)\b";
        Regex::new(&format!("(?i){directive}{clause}")).expect("the pattern is valid")
    });
    let definition = "-Wl,--defsym=offsmith_unmet_requirement=__wrap_main";
    Vec::from_iter(UNMET.is_match(source).then(|| definition.to_owned()))
}

/// How to build the device without offsmith.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceRecipe {
    /// The commands to run in order, each a program and its arguments.
    pub steps: Vec<Vec<String>>,
    /// The device that they leave in the folder.
    pub device: CpuDevice,
}

/// The recipe for a `folder` that holds the [`sources`], and a `gcc` of release `gcc_major`.
///
/// If `folder` is relative, the steps, the link and the program all run in the folder that it is
/// relative to. A run path cannot contain a comma, a colon or a dollar sign, so neither can it.
pub fn recipe(gcc: &Path, gcc_major: u32, folder: &Path) -> DeviceRecipe {
    let device = CpuDevice { folder: folder.to_owned(), gcc_major, built: None };
    let step = |flags: &[&str], inputs: &[&str], output: &str| {
        let mut step = vec![gcc.display().to_string()];
        step.extend(["-O1", "-fPIC"].iter().chain(flags).map(|&f| f.to_owned()));
        step.extend(inputs.iter().map(|name| device.file(name)));
        step.extend(["-o".to_owned(), device.file(output)]);
        step
    };

    let plugin_sources: Vec<&str> = sources()
        .iter()
        .map(|&(name, _)| name)
        .filter(|&name| name.ends_with(".c") && name != START_SOURCE)
        .collect();
    let soname = format!("-Wl,-soname,{PLUGIN}");
    let mut plugin = step(&["-shared", "-fvisibility=hidden", "-pthread", &soname], &plugin_sources, PLUGIN);
    plugin.extend(["-lgomp", "-ldl"].map(str::to_owned));

    let steps = vec![plugin, step(&["-c"], &[START_SOURCE], START_OBJECT)];
    DeviceRecipe { steps, device }
}
