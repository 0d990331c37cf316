//! Builds the device once per compiler, checks that it works, and keeps it in a cache folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::device::{BuiltFiles, CpuDevice, PLUGIN, START_OBJECT, recipe, sources};
use crate::{
    base::{
        self, digest,
        process::{Finished, shell_join},
    },
    ir::Language,
};

const SELF_TEST: &str = include_str!("self_test.c");
/// The file with the digest of what was built, which shows damage.
const SEAL: &str = "digest";

/// Why a compiler has no CPU device.
#[derive(Debug, thiserror::Error)]
pub enum CpuDeviceError {
    /// The compiler keeps no tables for offloading.
    #[error("this GCC was configured without offload targets, so its libgomp loads no plugin")]
    NoOffloading,
    /// The program that checks the device ran on the host.
    #[error("the libgomp that this GCC's programs use loads no nvptx plugin")]
    PluginNotLoaded,
    /// libgomp has a plugin interface that the device does not know.
    #[error("this GCC's libgomp has a plugin interface that offsmith does not know: {0}")]
    UnknownInterface(String),
    /// The program that checks the device ran there, with the wrong result.
    #[error("the CPU device fails its self-test with this GCC: {0}")]
    SelfTest(String),
    /// The compiler or the self-test could not run to a good end.
    #[error("`{command}` failed: {reason}")]
    Command {
        /// What was run.
        command: String,
        /// How it ended, and what it said.
        reason: String,
    },
    /// The cache folder is unusable.
    #[error("cannot keep the CPU device in {}: {cause}", folder.display())]
    Folder {
        /// The cache folder.
        folder: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
}

/// The device for `gcc`, which is compiled into `cache_dir` unless it is there already.
/// `run` runs a program with its arguments in a folder.
///
/// Any number of threads and processes may call this at once.
pub fn build_with(
    gcc: &Path,
    cache_dir: &Path,
    run: &dyn Fn(&[String], &Path) -> Finished,
) -> Result<CpuDevice, CpuDeviceError> {
    let unusable = |cause| CpuDeviceError::Folder { folder: cache_dir.to_owned(), cause };
    let cache_dir = open_cache(cache_dir).map_err(unusable)?;

    let compiler = Gcc { gcc, run };
    let (major, identity) = compiler.identify(&cache_dir)?;
    let here = recipe(gcc, major, Path::new("."));
    let texts = sources().iter().map(|&(_, text)| text).chain([SELF_TEST, &identity]);
    let key = digest(texts.chain(here.steps.iter().flatten().map(String::as_str)));
    let folder = cache_dir.join(format!("cpu-device-{key}"));
    let device = |built| CpuDevice { folder: folder.clone(), gcc_major: major, built: Some(Arc::new(built)) };
    if let Some(built) = intact(&folder) {
        return Ok(device(built));
    }

    let draft = tempfile::tempdir_in(&cache_dir).map_err(unusable)?;
    for (name, text) in sources().iter().chain(&[("self_test.c", SELF_TEST)]) {
        fs::write(draft.path().join(name), text).map_err(unusable)?;
    }
    compiler.require_offloading(draft.path())?;
    for step in &here.steps {
        compiler.succeed(step, draft.path())?;
    }
    compiler.self_test(&here.device, draft.path())?;
    let built = read_built(draft.path());
    install(&built, &folder).map_err(unusable)?;
    Ok(device(built))
}

impl CpuDevice {
    /// Puts its files back if the cache has been damaged or removed since it was built.
    pub(crate) fn restore(&self) -> io::Result<()> {
        match &self.built {
            Some(built) if intact(&self.folder).is_none() => install(built, &self.folder),
            _ => Ok(()),
        }
    }
}

fn read_built(folder: &Path) -> BuiltFiles {
    [PLUGIN, START_OBJECT].map(|name| base::read_bytes(&folder.join(name)).unwrap_or_default())
}

/// The files in `folder`, if its seal vouches for them.
fn intact(folder: &Path) -> Option<BuiltFiles> {
    let (built, seal) = (read_built(folder), base::read_bytes(&folder.join(SEAL)).ok()?);
    (seal == digest(&built)).then_some(built)
}

/// Replaces each file in one step. Others may be using the folder, or putting the same files there.
fn install(built: &BuiltFiles, folder: &Path) -> io::Result<()> {
    // Damage may have left a file for the folder, or a folder for a file.
    if !folder.is_dir() {
        let _ = fs::remove_file(folder);
    }
    fs::create_dir_all(folder)?;
    let (draft, seal) = (tempfile::tempdir_in(folder)?, digest(built));
    for (name, bytes) in [(PLUGIN, &built[0][..]), (START_OBJECT, &built[1]), (SEAL, seal.as_bytes())] {
        fs::write(draft.path().join(name), bytes)?;
        let _ = fs::remove_dir(folder.join(name));
        fs::rename(draft.path().join(name), folder.join(name))?;
    }
    Ok(())
}

fn open_cache(folder: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    if folder.to_str().is_none_or(|text| text.contains([',', ':', '$'])) {
        return Err(io::Error::other("a run path must be UTF-8 without `,`, `:` or `$`"));
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

struct Gcc<'a> {
    gcc: &'a Path,
    run: &'a dyn Fn(&[String], &Path) -> Finished,
}

impl Gcc<'_> {
    fn command(&self, arguments: &[&str]) -> Vec<String> {
        let arguments = arguments.iter().map(|&argument| argument.to_owned());
        [self.gcc.display().to_string()].into_iter().chain(arguments).collect()
    }

    fn succeed(&self, command: &[String], folder: &Path) -> Result<Finished, CpuDeviceError> {
        let finished = (self.run)(command, folder);
        if finished.succeeded() {
            return Ok(finished);
        }
        let reason = format!("{}\n{}", finished.ending, finished.stderr).trim_end().to_owned();
        Err(CpuDeviceError::Command { command: shell_join(command), reason })
    }

    /// The major version, and a text that differs between builds of GCC.
    fn identify(&self, folder: &Path) -> Result<(u32, String), CpuDeviceError> {
        let command = self.command(&["-dumpversion"]);
        let version = self.succeed(&command, folder)?.stdout;
        let major = version.trim().split(['.', '-']).next().and_then(|major| major.parse().ok());
        let major = major.ok_or_else(|| CpuDeviceError::Command {
            command: shell_join(&command),
            reason: format!("{:?} is not a version", version.trim()),
        })?;
        Ok((major, self.succeed(&self.command(&["-v"]), folder)?.stderr))
    }

    /// GCC prints a bare name for a file that it does not have.
    fn require_offloading(&self, folder: &Path) -> Result<(), CpuDeviceError> {
        let found = self.succeed(&self.command(&["-print-file-name=crtoffloadbegin.o"]), folder)?;
        if found.stdout.contains('/') { Ok(()) } else { Err(CpuDeviceError::NoOffloading) }
    }

    fn self_test(&self, device: &CpuDevice, folder: &Path) -> Result<(), CpuDeviceError> {
        let mut link = self.command(&["-fopenmp", "self_test.c", "-o", "self_test"]);
        link.extend(device.compile_flags(Language::C));
        link.extend(device.link_arguments());
        self.succeed(&link, folder)?;

        // The user's settings for offloading are not what is being tested.
        let program = ["env", "OMP_TARGET_OFFLOAD=default", "OMP_DEFAULT_DEVICE=0", "./self_test"];
        let finished = self.succeed(&program.map(str::to_owned), folder)?;
        let complaint = finished.stderr.lines().find(|line| line.contains(PLUGIN));
        match (finished.stdout.trim(), complaint) {
            ("ok", _) => Ok(()),
            ("host", Some(line)) => Err(CpuDeviceError::UnknownInterface(line.to_owned())),
            ("host", None) => Err(CpuDeviceError::PluginNotLoaded),
            (wrong, _) => Err(CpuDeviceError::SelfTest(wrong.to_owned())),
        }
    }
}
