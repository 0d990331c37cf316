//! What the tests share: real toolchains, and folders to run the command in.

pub mod applications;
mod cases;
mod faults;
pub mod notation;

use std::{
    collections::HashMap,
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::Mutex,
    thread,
    time::Duration,
};

pub use cases::cases_with;
pub use faults::{Effect, Fault};
use offsmith::internal::{
    run::{self, Runner, Settings},
    toolchain::{Cache, Config, Registry, Toolchain},
};
use tempfile::TempDir;

const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");

/// A runner whose cache is not the user's.
pub fn runner() -> Runner {
    Runner::new(Settings { cache: Cache::at(Path::new(CACHE)), ..Settings::default() }).unwrap()
}

fn examine(config: &Config, name: &str) -> Result<Toolchain, String> {
    let runner = runner();
    let definition = Registry::new(config, runner.jobs(), runner.cancel()).unwrap().find(name)?;
    run::examine(&runner, &definition).unwrap().toolchain
}

/// Passes on what a test needs. Where that is missing the test ends early, and in CI it fails.
pub fn require<T>(what: &str, found: Result<T, String>) -> Option<T> {
    found
        .inspect_err(|reason| {
            assert!(env::var_os("CI").is_none(), "{what} is missing: {reason}");
            eprintln!("skipped, because {what} is missing: {reason}");
        })
        .ok()
}

/// A program on the `PATH` or among the system's daemons, through [`require`].
pub fn program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places = env::split_paths(&path).chain(["/usr/sbin".into()]).map(|folder| folder.join(name));
    require(name, places.find(|place| place.is_file()).ok_or("it is not on the PATH".to_owned()))
}

/// A discovered toolchain with all its dialects, such as `gcc-12-cpu`, through [`require`].
pub fn toolchain(name: &str) -> Option<Toolchain> {
    static FOUND: Mutex<Option<HashMap<String, Result<Toolchain, String>>>> = Mutex::new(None);
    let find = || {
        let toolchain = examine(&Config::empty(Path::new("none.toml")).unwrap(), name)?;
        let wanted = if name.starts_with("gcc") { 4 } else { 2 - usize::from(name.ends_with("cpu")) };
        let dialects = toolchain.dialects();
        if dialects.len() == wanted { Ok(toolchain) } else { Err(format!("it has only {dialects:?}")) }
    };
    let found =
        FOUND.lock().unwrap().get_or_insert_default().entry(name.to_owned()).or_insert_with(find).clone();
    require(name, found)
}

/// A user's folder, with an `offsmith.toml` once something is configured.
pub struct Site(TempDir);

impl Site {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, contents).unwrap();
        file
    }

    /// Writes an executable bash script.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let file = self.write(name, format!("#!/bin/bash\n{body}\n"));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
        file
    }

    /// Appends to `offsmith.toml`; plain keys join the last toolchain.
    pub fn configure(&self, text: &str) {
        let before =
            fs::read_to_string(self.path().join("offsmith.toml")).unwrap_or_else(|_| "version = 1\n".into());
        self.write("offsmith.toml", format!("{before}{text}\n"));
    }

    /// A toolchain of this site, measured.
    pub fn toolchain(&self, name: &str) -> Toolchain {
        examine(&Config::load(Some(&self.path().join("offsmith.toml"))).unwrap(), name).unwrap()
    }

    /// The `offsmith` command, to be run here.
    pub fn offsmith(&self) -> assert_cmd::Command {
        assert_cmd::Command::from_std(self.command())
    }

    /// The same, for a test that needs the child itself.
    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_offsmith"));
        command
            .current_dir(self.path())
            .env("OFFSMITH_CACHE", CACHE)
            .env("OFFSMITH_DATA", self.path().join("data"))
            .env("OFFSMITH_TEST_SITE", self.path());
        command
    }

    /// The command lines of the live processes that came from this site's command or wrappers.
    pub fn processes(&self) -> Vec<String> {
        let mark = format!("OFFSMITH_TEST_SITE={}\0", self.path().display());
        let read = |file: PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        let entries = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        entries
            .filter(|entry| read(entry.join("environ")).contains(&mark))
            .map(|entry| read(entry.join("cmdline")))
            .collect()
    }

    /// Fails if one of those is left, after the moment that killed processes take to go.
    pub fn assert_no_process_is_left(&self) {
        wait_until(|| self.processes().is_empty());
        assert_eq!(self.processes(), Vec::<String>::new());
    }
}

/// Waits for a condition, for half a minute at most.
pub fn wait_until(condition: impl Fn() -> bool) {
    for _ in (0..1500).take_while(|_| !condition()) {
        thread::sleep(Duration::from_millis(20));
    }
}
