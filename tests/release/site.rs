//! A user's folder as release 0.1.0 left it.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/release/0.1.0");

pub struct Site(TempDir);

impl Site {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn new() -> Self {
        let site = Self::empty();
        let parts = ["written/.", "stored/."].map(|part| format!("{FIXTURES}/{part}"));
        assert!(Command::new("cp").arg("-RP").args(parts).arg(site.0.path()).status().unwrap().success());
        site
    }

    /// The same for a test that compiles. Without GCC 12 the test ends early, and in CI it fails.
    pub fn with_compilers() -> Option<Self> {
        if let Some(missing) = ["gcc-12", "gfortran-12"].iter().find(|name| which::which(name).is_err()) {
            assert!(env::var_os("CI").is_none(), "{missing} is missing");
            eprintln!("skipped, because {missing} is missing");
            return None;
        }
        Some(Self::new())
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs `offsmith` with the words of a shell's `line`.
    pub fn run(&self, line: &str) -> Output {
        let path = env::var_os("PATH").unwrap();
        Command::new(env!("CARGO_BIN_EXE_offsmith"))
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path())
            .env(
                "PATH",
                env::join_paths([self.join("bin")].into_iter().chain(env::split_paths(&path))).unwrap(),
            )
            .env("OFFSMITH_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-cache"))
            .env("OFFSMITH_DATA", self.join("data"))
            .output()
            .unwrap()
    }

    /// What a command prints, which must succeed without a warning.
    pub fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && !said.contains("warning"),
            "offsmith {line}: {}\n{said}",
            output.status
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The JSON values that a command prints.
    pub fn json(&self, line: &str) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.stdout(line)).into_iter().map(Result::unwrap).collect()
    }

    /// The report of some folders, which must leave nothing out.
    pub fn report(&self, folders: &str) -> Value {
        let report = self.json(&format!("report {folders} --json")).remove(0);
        assert_eq!(report["warnings"], serde_json::json!([]));
        report
    }
}
