//! From a definition to a toolchain: loads modules, asks the drivers, looks for GPUs.

use std::{collections::BTreeMap, env, fs, path::Path, sync::Arc, time::Duration};

use super::{
    Cache, Definition, Toolchain, Unusable,
    banner::Banner,
    cpu_device::{self, CpuDevice, QueueMode},
    gpu,
    libraries::OwnLibraries,
    parts,
    prepared::{Compiler, Ingredients},
    preset::Runtime,
    shell::{ALLOW_LEAKS, Errand, Shell},
    watch::Watch,
};
use crate::{
    base::{
        digest,
        process::{Cancel, Cancelled, Finished},
    },
    ir::{Dialect, Frontend, Language, Model, Version},
    toolchain::Target,
};

const DEVICE_BUILD_LIMIT: Duration = Duration::from_secs(300);

/// The dates that `_OPENMP` and `_OPENACC` stand for.
const OPENMP_DATES: [(u32, Version); 7] = [
    (201107, Version::new(3, 1)),
    (201307, Version::new(4, 0)),
    (201511, Version::new(4, 5)),
    (201811, Version::new(5, 0)),
    (202011, Version::new(5, 1)),
    (202111, Version::new(5, 2)),
    (202411, Version::new(6, 0)),
];
const OPENACC_DATES: [(u32, Version); 10] = [
    (201111, Version::new(1, 0)),
    (201306, Version::new(2, 0)),
    (201510, Version::new(2, 5)),
    (201711, Version::new(2, 6)),
    (201811, Version::new(2, 7)),
    (201911, Version::new(3, 0)),
    (202011, Version::new(3, 1)),
    (202111, Version::new(3, 2)),
    (202211, Version::new(3, 3)),
    (202506, Version::new(3, 4)),
];

/// The questions to one definition's drivers.
struct Asker<'a> {
    definition: &'a Definition,
    errand: Errand<'a>,
    watch: &'a Watch,
}

/// One driver's answers.
struct Driver {
    frontend: Frontend,
    command: String,
    banner: Banner,
    runtime: OwnLibraries,
    /// A digest of its banner and of the files that do its work.
    stamp: String,
}

impl Definition {
    /// Whether a run could find its device, going by what the machine shows without any set-up.
    pub fn may_have_device(&self) -> bool {
        let device_file = match self.target {
            Target::Host | Target::Cpu => return true,
            Target::Nvptx => ["/dev/nvidiactl", "/dev/dxg"],
            Target::Amdgcn => ["/dev/kfd", "/dev/dxg"],
            Target::Spir64 if gpu::has_intel_card() => return true,
            Target::Spir64 => return !self.launcher().is_empty(),
        };
        !self.launcher().is_empty() || device_file.iter().any(|file| Path::new(file).exists())
    }

    /// Asks the compilers who they are and what they claim, working in the empty `folder`. Until
    /// canaries have measured the result, it is taken at its word.
    pub fn prepare(&self, folder: &Path, cache: &Cache, cancel: &Cancel) -> Result<Toolchain, Unusable> {
        let mut shell = Shell::new(self, cancel)?;
        let seen = match self.launcher() {
            [] => gpu::detect(self, &mut shell, folder, cancel)?,
            _ => None,
        };
        let watch = Watch::new(self.prefix().iter().map(Path::new).filter(|word| word.is_absolute()));
        let errand = Errand { shell: &shell, folder, limit: self.limits().compile, cache, cancel };
        let asker = Asker { definition: self, errand, watch: &watch };
        let drivers = asker.drivers()?;
        let arch = self.arch(seen.as_ref().map(|gpus| gpus.arch.as_str())).unwrap_or_default();
        let device = asker.cpu_device(&drivers)?;

        let (mut compilers, mut cxx) = (BTreeMap::new(), BTreeMap::new());
        let mut identity = vec![self.family.clone(), format!("{} {}", self.target, self.memory)];
        for dialect in self.dialects() {
            for driver in drivers.iter().filter(|driver| driver.frontend.language() == dialect.language()) {
                let compiler = asker.compiler(dialect, driver, &arch, device.as_ref())?;
                identity.extend([
                    dialect.to_string(),
                    driver.stamp.clone(),
                    format!("{:?}", compiler.claimed),
                ]);
                identity.extend(compiler.flags.iter().chain(&compiler.link).cloned());
                if driver.frontend == Frontend::Cxx { &mut cxx } else { &mut compilers }
                    .insert(dialect, compiler);
            }
        }
        if let Some(device) = &device {
            let queues =
                if self.entry.eager_queues == Some(true) { QueueMode::Eager } else { QueueMode::Late };
            for (name, value) in device.run_environment(queues) {
                shell.set_default(name, value);
            }
            identity.extend(cpu_device::sources().iter().map(|&(_, text)| text.to_owned()));
        }
        if self.sanitizes() {
            // As a setting it reaches containers, and the commands of findings.
            shell.set_default(ALLOW_LEAKS.0, ALLOW_LEAKS.1);
        }
        let mut surroundings = [self.setup(), self.installation(), self.prefix().to_vec()].concat();
        surroundings.extend(
            shell.variables.iter().chain(&shell.settings).map(|(name, value)| format!("{name}={value}")),
        );

        let ingredients = Ingredients { compilers: identity, surroundings };
        let gpus = match (&seen, &self.entry.gpus) {
            (Some(seen), _) => seen.ids.clone(),
            (None, chosen) => chosen.iter().flatten().map(u32::to_string).collect(),
        };
        let guesses_arch = seen.is_none() && self.entry.arch.is_none() && !arch.is_empty();
        let seen = seen.map(|gpus| format!("{} ({})", gpus.model, gpus.arch));
        let arch = (!arch.is_empty()).then_some(arch);
        let launched = arch.clone().filter(|_| !self.launcher().is_empty() && !guesses_arch);
        Ok(Toolchain {
            name: self.name().to_owned(),
            family: self.family.clone(),
            target: self.target,
            memory: self.memory,
            definition: self.clone(),
            shell,
            compilers,
            cxx,
            device,
            gpu: self.entry.gpu.clone().or(seen).or(launched),
            gpus,
            arch,
            guesses_arch,
            identity: ingredients.digest(self),
            ingredients: Arc::new(ingredients),
            libraries: BTreeMap::new(),
            watch: Arc::new(watch),
            absent: Vec::new(),
            runs: true,
        })
    }
}

impl Asker<'_> {
    /// A driver that a preset names may be missing while the other works; one that the user names may not.
    fn drivers(&self) -> Result<Vec<Driver>, Unusable> {
        let entry = &self.definition.entry;
        let mut languages: Vec<Language> = self.definition.dialects().iter().map(|d| d.language()).collect();
        languages.sort();
        languages.dedup();
        let (mut drivers, mut missing) = (Vec::new(), None);
        for language in languages {
            match self.driver(language.into()) {
                Ok(driver) => drivers.push(driver),
                Err(error @ Unusable::Because(_)) if entry.fortran.is_none() && entry.c.is_none() => {
                    missing.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(c) = drivers.iter().find(|driver| driver.frontend == Frontend::C) {
            let cxx =
                if entry.cxx.is_some() { Some(self.driver(Frontend::Cxx)?) } else { self.cxx_beside(c)? };
            drivers.extend(cxx);
        }
        missing.filter(|_| drivers.is_empty()).map_or(Ok(drivers), Err)
    }

    /// The C++ driver of the same release as `c`, if there is one. They share their parts and libraries.
    fn cxx_beside(&self, c: &Driver) -> Result<Option<Driver>, Cancelled> {
        let Some(command) = self.definition.cxx_beside_c() else { return Ok(None) };
        let finished = self.errand.run(&[&command, "--version"])?;
        let banner = Banner::new(format!("{}{}", finished.stdout, finished.stderr))
            .filter(|banner| finished.succeeded() && banner.release() == c.banner.release());
        let (runtime, stamp) = (c.runtime.clone(), c.stamp.clone());
        Ok(banner.map(|banner| Driver { frontend: Frontend::Cxx, command, banner, runtime, stamp }))
    }

    fn driver(&self, frontend: Frontend) -> Result<Driver, Unusable> {
        let command = self.definition.driver(frontend).unwrap_or_default();
        // Or else the system's compiler would stand in for one that failed to install.
        if let Some((root, file)) = self.definition.drivers_root().zip(self.errand.shell.locate(command))
            && !file.starts_with(root)
        {
            return Err(Unusable::Because(format!("{root} has no `{command}`")));
        }
        let mut complaint = None;
        for flag in ["--version", "-V"] {
            let finished = self.errand.run(&[command, flag])?;
            let said = format!("{}{}", finished.stdout, finished.stderr);
            let first_line = said.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            complaint.get_or_insert(format!(
                "`{command} {flag}` gave no version: {} {first_line}",
                finished.ending
            ));
            if let Some(banner) = Banner::new(said).filter(|_| finished.succeeded()) {
                self.definition.accept(command, &banner).map_err(Unusable::Because)?;
                self.watch.add_version([command, flag], &banner);
                let stamp = self.stamp(command, &banner, frontend)?;
                let runtime = OwnLibraries::of(self.definition, &self.errand, command, &banner)?;
                return Ok(Driver { frontend, command: command.to_owned(), banner, runtime, stamp });
            }
        }
        Err(Unusable::Because(complaint.unwrap_or_default().trim().to_owned()))
    }

    fn stamp(&self, command: &str, banner: &Banner, frontend: Frontend) -> Result<String, Unusable> {
        let (definition, language) = (self.definition, frontend.language());
        let dialects = definition.dialects().into_iter().filter(|dialect| dialect.language() == language);
        let flags = dialects
            .flat_map(|dialect| definition.flags(dialect, frontend, banner).chain(definition.link_flags()))
            .cloned();
        let flags = Vec::from_iter(flags.chain(definition.plain_flags()));
        // Only `-B` moves a driver's parts, and another flag may be one that it refuses.
        let moves =
            |&(at, flag): &(usize, &String)| flag.starts_with("-B") || (at > 0 && flags[at - 1] == "-B");
        let moving = Vec::from_iter(flags.iter().enumerate().filter(moves).map(|(_, flag)| flag.clone()));
        let parts = parts::of_driver(&self.errand, command, banner, &moving, (language, definition.target))?;
        let mut digests = Vec::from_iter(self.watch.add(&self.errand, parts)?.into_values());
        digests.sort();
        Ok(digest(digests.iter().map(String::as_str).chain([banner.line()])))
    }

    fn cpu_device(&self, drivers: &[Driver]) -> Result<Option<CpuDevice>, Unusable> {
        let definition = self.definition;
        if definition.target != Target::Cpu || definition.preset.file.runtime != Some(Runtime::Libgomp) {
            return Ok(None);
        }
        let needs_c =
            || Unusable::Because("the CPU device needs `c`, the gcc of the same release".to_owned());
        let gcc = definition.driver(Frontend::C).ok_or_else(needs_c)?;
        let Errand { shell, cache, cancel, .. } = self.errand;
        // The device's own test must meet the libgomp that programs will.
        let own = drivers.iter().find_map(|driver| driver.runtime.special_folder());
        let search = own.and_then(|own| {
            let others = shell.variable("LD_LIBRARY_PATH").into_iter().flat_map(env::split_paths);
            Some(("LD_LIBRARY_PATH", env::join_paths([own.to_owned()].into_iter().chain(others)).ok()?))
        });
        let built = cpu_device::build_with(Path::new(gcc), cache.folder(), &|command, folder| {
            let locating = if command[0] == gcc { definition.locating_flags() } else { Vec::new() };
            let finished = shell
                .job(&[command, &locating].concat(), folder)
                .envs(search.clone())
                .limit(DEVICE_BUILD_LIMIT)
                .run(cancel);
            finished.unwrap_or_else(|cancelled| Finished::not_started(cancelled.to_string()))
        });
        cancel.check()?;
        built.map(Some).map_err(|error| Unusable::Because(error.to_string()))
    }

    fn compiler(
        &self,
        dialect: Dialect,
        driver: &Driver,
        arch: &str,
        device: Option<&CpuDevice>,
    ) -> Result<Compiler, Cancelled> {
        let fill = |flag: &String| {
            let triple = driver.banner.triple().unwrap_or_default();
            flag.replace("{arch}", arch)
                .replace("{cc}", arch.trim_start_matches("sm_"))
                .replace("{triple}", triple)
        };
        let mut flags = device.map(|device| device.compile_flags(dialect.language())).unwrap_or_default();
        let own: Vec<String> = self
            .definition
            .flags(dialect, driver.frontend, &driver.banner)
            .map(fill)
            .filter(|flag| !flags.contains(flag))
            .collect();
        flags.splice(..0, own);
        let link =
            driver.runtime.link_flags().into_iter().chain(self.definition.link_flags().map(fill)).collect();
        let entry = &self.definition.entry;
        let claimed = match if dialect.model() == Model::OpenMp { entry.openmp } else { entry.openacc } {
            Some(version) => Some(version),
            None => self.claim(dialect, driver, &flags)?,
        };
        let (command, is_script) = (driver.command.clone(), self.errand.shell.is_script(&driver.command));
        let (banner, runtime) = (driver.banner.clone(), driver.runtime.clone());
        Ok(Compiler { command, is_script, banner, runtime, flags, link, claimed })
    }

    /// Reads the model's macro through the preprocessor, which needs no device.
    fn claim(
        &self,
        dialect: Dialect,
        driver: &Driver,
        flags: &[String],
    ) -> Result<Option<Version>, Cancelled> {
        let Errand { cache, folder, .. } = self.errand;
        let key = format!("claim-{}", digest([&driver.stamp, &dialect.to_string()].into_iter().chain(flags)));
        if let Some(version) = cache.get(&key) {
            return Ok(Some(version));
        }
        let (name, dates) = match dialect.model() {
            Model::OpenMp => ("_OPENMP", &OPENMP_DATES[..]),
            Model::OpenAcc => ("_OPENACC", &OPENACC_DATES[..]),
        };
        let file = match driver.frontend {
            Frontend::Fortran => "claim.F90",
            Frontend::C => "claim.c",
            Frontend::Cxx => "claim.cpp",
        };
        let _ = fs::write(folder.join(file), format!("claims = {name}\n"));
        let command =
            [std::slice::from_ref(&driver.command), flags, &["-E".to_owned(), file.to_owned()]].concat();
        let text = self.errand.run(&command)?.stdout;
        let date =
            text.lines().find_map(|line| line.trim().strip_prefix("claims = ")?.trim().parse::<u32>().ok());
        let version = date
            .and_then(|date| dates.iter().rfind(|&&(since, _)| since <= date))
            .map(|&(_, version)| version);
        version.inspect(|version| cache.put(&key, version));
        Ok(version)
    }
}
