//! The surroundings that a toolchain's commands run in: modules, variables and a container.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    io::Read,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use regex::Regex;

use super::{Cache, Definition, Secrets, Unusable};
use crate::{
    base::{
        self,
        process::{Cancel, Cancelled, Finished, Job},
    },
    ir::Frontend,
};

/// These variables change what a compiler or a run-time library does, so none is inherited.
static STEERING: LazyLock<Regex> = LazyLock::new(|| {
    let offloading = "OMPX?|KMP|ACC|LIBOMP|LIBOMPTARGET|CRAY_ACC|CRAY_OMP|NVCOMPILER|NV_ACC|PGI_ACC|GOMP|GCN|OFFSMITH_DEVICE";
    let fortran = "GFORTRAN|FORT|FOR|FLANG_RT";
    let others =
        r"FORT\d+|FILENV|F_UFMTENDIAN|DEFAULT_UTF8|NO_STOP_MESSAGE|(A|UB|L|T|M)SAN_OPTIONS|GLIBC_TUNABLES";
    let tools = "LD_DEBUG|LD_TRACE_LOADED_OBJECTS|[CF]CC_OVERRIDE_OPTIONS|GCC_COMPARE_DEBUG|GCC_EXTRA_DIAGNOSTIC_OUTPUT";
    Regex::new(&format!("^(({offloading}|{fortran}|MALLOC)_|({others}|{tools})$)")).expect("valid")
});

/// This process's variables that no toolchain inherits, with their values.
pub(crate) fn cleared_variables() -> impl Iterator<Item = (String, String)> {
    let variables =
        env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    variables.filter(|(name, _)| STEERING.is_match(name))
}

/// The setting with which no sanitizer reports memory that is never freed, which is legal.
pub(super) const ALLOW_LEAKS: (&str, &str) = ("LSAN_OPTIONS", "detect_leaks=0");

type Variables = BTreeMap<OsString, OsString>;

#[derive(Clone, Debug)]
pub(super) struct Shell {
    /// The whole environment, worked out once: loading modules takes longer than most compiles.
    environment: Variables,
    /// The part of it that the toolchain sets, which a container has to be told.
    pub(super) variables: BTreeMap<String, String>,
    /// What the toolchain or its set-up sets, of the variables that its preset lists.
    pub(super) settings: BTreeMap<String, String>,
    /// The names of the others that its definition mentions.
    pub(super) withheld: Vec<String>,
    pub(super) secrets: Secrets,
    prefix: Vec<String>,
}

/// The environment after the site's own lines, and after those of the installation too.
fn set_up(
    definition: &Definition,
    inherited: &Variables,
    cancel: &Cancel,
) -> Result<[Variables; 2], Unusable> {
    let stages = [definition.setup(), definition.installation()];
    if stages.iter().all(Vec::is_empty) {
        return Ok([inherited.clone(), inherited.clone()]);
    }
    let step = |line: &String| format!("{{ {line}\n}} >&2 || exit\n");
    let script =
        stages.map(|lines| lines.iter().map(step).collect::<String>() + "env -0").join("; printf '\\0'\n");
    let job = Job::new("bash", Path::new(".")).args(["-c", &script]);
    let finished = job.env_clear().envs(inherited).limit(Duration::from_secs(300)).run(cancel)?;
    // Environment Modules 3 reports an error as `cce/19(7):ERROR:150: ...`, and succeeds.
    let is_done = finished.succeeded() && !finished.stderr.contains("):ERROR:");
    let Some((own, all)) = finished.stdout.split_once("\0\0").filter(|_| is_done) else {
        let said: Vec<&str> = finished.stderr.split_whitespace().take(80).collect();
        return Err(Unusable::Because(format!(
            "its set-up failed ({}): {}",
            finished.ending,
            said.join(" ")
        )));
    };
    Ok([own, all].map(|listing| {
        let pairs = listing.split('\0').filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }))
}

impl Shell {
    pub(super) fn new(definition: &Definition, cancel: &Cancel) -> Result<Self, Unusable> {
        let inherited =
            env::vars_os().filter(|(name, _)| !STEERING.is_match(&name.to_string_lossy())).collect();
        let [after_own_lines, mut environment] = set_up(definition, &inherited, cancel)?;
        let variables = definition.variables();
        let set_in = |environment: &Variables| -> BTreeMap<String, String> {
            let changed = environment.iter().filter(|&(name, value)| inherited.get(name) != Some(value));
            let changed =
                changed.map(|(name, value)| (name.display().to_string(), value.display().to_string()));
            let is_the_shells =
                |name: &str| ["_", "PWD", "OLDPWD", "SHLVL"].contains(&name) || name.starts_with("BASH_");
            changed.filter(|(name, _)| !is_the_shells(name)).chain(variables.clone()).collect()
        };
        let mut settings = set_in(&environment);
        settings.retain(|name, _| definition.preset.lists(name));

        let (mut secrets, mut withheld) = (Secrets::default(), Vec::new());
        let drivers =
            [Frontend::C, Frontend::Cxx, Frontend::Fortran].map(|frontend| definition.driver(frontend));
        let lines = definition.setup().concat();
        for (name, value) in
            set_in(&after_own_lines).into_iter().filter(|(name, _)| !settings.contains_key(name))
        {
            // Results show the drivers anyway, and their names start most messages.
            if !drivers.contains(&Some(&value)) {
                secrets.insert(&name, &value);
            }
            if variables.contains_key(&name) || lines.contains(&format!("{name}=")) {
                withheld.push(name);
            }
        }
        environment.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
        // Messages are recognised in English.
        environment.insert("LC_ALL".into(), "C".into());
        environment.entry(ALLOW_LEAKS.0.into()).or_insert(ALLOW_LEAKS.1.into());
        Ok(Self { environment, variables, settings, withheld, secrets, prefix: definition.prefix().to_vec() })
    }

    /// Makes a run-time setting that the toolchain's definition leaves open.
    pub(super) fn set_default(&mut self, name: &str, value: &str) {
        let value = self.variables.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        self.environment.insert(name.into(), value.as_str().into());
        self.settings.insert(name.to_owned(), value.clone());
    }

    /// A variable's value, as commands outside a container see it.
    pub(super) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.environment.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// Sets or removes a variable that depends on the node, and so is no part of the toolchain's identity.
    pub(super) fn set_variable(&mut self, name: &str, value: Option<&str>) {
        match value {
            Some(value) => self.environment.insert(name.into(), value.into()),
            None => self.environment.remove(OsStr::new(name)),
        };
    }

    pub(super) fn is_container(&self) -> bool {
        !self.prefix.is_empty()
    }

    /// The file that a command stands for, unless it is inside a container.
    pub(super) fn locate(&self, command: &str) -> Option<PathBuf> {
        which::which_in(command, self.variable("PATH"), "/").ok().filter(|_| !self.is_container())
    }

    pub(super) fn is_script(&self, command: &str) -> bool {
        let mut start = [0; 2];
        let file = self.locate(command).and_then(|file| base::open_file(&file).ok());
        file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && start == *b"#!"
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

    /// The same with a variable that only `command` may see, and not the program that enters a container.
    pub(super) fn job_with(&self, command: &str, (name, value): (&str, &str), folder: &Path) -> Job {
        if self.is_container() {
            self.job(&[&format!("{name}={value}"), command], folder)
        } else {
            self.job(&[command], folder).envs([(name, value)])
        }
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
        if launcher.is_empty() && prefix.is_empty() { job } else { job.grace(Duration::from_secs(5)) }
    }
}

/// What the questions to a toolchain share.
pub(super) struct Errand<'a> {
    pub(super) shell: &'a Shell,
    pub(super) folder: &'a Path,
    pub(super) limit: Duration,
    pub(super) cache: &'a Cache,
    pub(super) cancel: &'a Cancel,
}

impl Errand<'_> {
    pub(super) fn run(&self, command: &[impl AsRef<str>]) -> Result<Finished, Cancelled> {
        // Entering a container can take longer than a short limit on builds allows.
        self.shell.job(command, self.folder).limit(self.limit.max(Duration::from_secs(60))).run(self.cancel)
    }
}
