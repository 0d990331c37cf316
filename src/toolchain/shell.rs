//! The surroundings that a toolchain's commands run in: modules, variables and a container.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    time::Duration,
};

use super::{Unusable, definition::Definition};
use crate::base::process::{Cancel, Job};

/// Variables with these beginnings change what a run-time library does, so none is inherited.
const RUNTIME_SETTINGS: [&str; 11] = [
    "OMP_",
    "OMPX_",
    "KMP_",
    "ACC_",
    "LIBOMPTARGET_",
    "CRAY_ACC_",
    "NVCOMPILER_",
    "NV_ACC_",
    "GOMP_",
    "GCN_",
    "OFFSMITH_DEVICE_",
];

#[derive(Clone, Debug)]
pub(super) struct Shell {
    /// The whole environment, worked out once: loading modules takes longer than most compiles.
    environment: BTreeMap<OsString, OsString>,
    /// The part of it that the toolchain sets, which a container has to be told.
    pub(super) variables: BTreeMap<String, String>,
    prefix: Vec<String>,
}

impl Shell {
    pub(super) fn new(definition: &Definition, cancel: &Cancel) -> Result<Self, Unusable> {
        let is_setting = |name: &OsStr| {
            RUNTIME_SETTINGS.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
        };
        let mut environment: BTreeMap<_, _> = env::vars_os().filter(|(name, _)| !is_setting(name)).collect();
        let setup = definition.setup();
        if !setup.is_empty() {
            let steps: String = setup.iter().map(|line| format!("{{ {line}\n}} >&2 || exit\n")).collect();
            let job = Job::new("bash", Path::new(".")).args(["-c", &(steps + "exec env -0")]);
            let finished = job.env_clear().envs(&environment).limit(Duration::from_secs(300)).run(cancel)?;
            if !finished.succeeded() {
                let said: Vec<&str> = finished.stderr.split_whitespace().take(40).collect();
                return Err(Unusable::Because(format!(
                    "its set-up failed ({}): {}",
                    finished.ending,
                    said.join(" ")
                )));
            }
            let pairs = finished.stdout.split('\0').filter_map(|pair| pair.split_once('='));
            environment = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        }
        let variables = definition.variables();
        environment.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
        // Messages are recognised in English.
        environment.insert("LC_ALL".into(), "C".into());
        Ok(Self { environment, variables, prefix: definition.prefix().to_vec() })
    }

    /// Sets a variable that the toolchain's definition leaves open.
    pub(super) fn set_default(&mut self, name: &str, value: &str) {
        let value = self.variables.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        self.environment.insert(name.into(), value.as_str().into());
    }

    fn variable(&self, name: &str) -> Option<&OsStr> {
        self.environment.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// The file that a command stands for, unless it is inside a container.
    pub(super) fn locate(&self, command: &str) -> Option<PathBuf> {
        let folders = env::split_paths(self.variable("PATH").filter(|_| self.prefix.is_empty())?);
        folders.map(|folder| folder.join(command)).find(|file| file.is_file())
    }

    /// The words that run a command in the container; none without one.
    pub(super) fn prefix(&self, folder: &str) -> Vec<String> {
        let mut words: Vec<String> = self.prefix.iter().map(|word| word.replace("{dir}", folder)).collect();
        if !words.is_empty() {
            words.extend(["env".to_owned(), "LC_ALL=C".to_owned()]);
            words.extend(self.variables.iter().map(|(name, value)| format!("{name}={value}")));
        }
        words
    }

    /// `command` in `folder`, which also takes its temporary files.
    pub(super) fn job(&self, command: &[impl AsRef<str>], folder: &Path) -> Job {
        self.launched_job(&[], command, folder)
    }

    pub(super) fn launched_job(
        &self,
        launcher: &[String],
        command: &[impl AsRef<str>],
        folder: &Path,
    ) -> Job {
        let prefix = self.prefix(&folder.to_string_lossy());
        let mut words =
            launcher.iter().chain(&prefix).map(String::as_str).chain(command.iter().map(AsRef::as_ref));
        let job = Job::new(words.next().unwrap_or_default(), folder).args(words);
        let job = job.env_clear().envs(&self.environment).envs([("TMPDIR", folder), ("PWD", folder)]);
        if launcher.is_empty() && prefix.is_empty() { job } else { job.grace(Duration::from_secs(10)) }
    }
}
