//! Finds GCC and LLVM on the search path.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::{
    banner::Banner,
    config_file::{ToolchainEntry, unplaced},
};
use crate::{
    base::process::{Cancel, Job, at_most},
    ir::Language,
    toolchain::Target,
};

/// One driver that answered as GCC's or LLVM's own.
struct FoundDriver {
    family: &'static str,
    language: Language,
    command: String,
    banner: Banner,
}

/// The entries of every release on `PATH`, one for each target that it is installed with.
pub(super) fn discover(jobs: usize, cancel: &Cancel) -> Vec<ToolchainEntry> {
    let drivers: Vec<FoundDriver> =
        at_most(jobs, candidates(), |name| identify(&name, cancel)).into_iter().flatten().collect();
    let mut releases: BTreeMap<(&str, u32), Vec<&FoundDriver>> = BTreeMap::new();
    for driver in &drivers {
        releases.entry((driver.family, driver.banner.major())).or_default().push(driver);
    }
    let mut entries = Vec::new();
    for ((family, major), drivers) in releases {
        let first = drivers[0];
        let command = |language| {
            let same =
                |d: &&&FoundDriver| d.language == language && d.banner.release() == first.banner.release();
            drivers.iter().find(same).map(|driver| driver.command.clone())
        };
        let (fortran, c) = (command(Language::Fortran), command(Language::C));
        for target in [Target::Host, Target::Cpu, Target::Nvptx, Target::Amdgcn] {
            if has_target(first, target, c.is_some(), cancel) {
                entries.push(ToolchainEntry {
                    preset: Some(unplaced(family)),
                    fortran: fortran.clone(),
                    c: c.clone(),
                    target: Some(target),
                    ..ToolchainEntry::named(format!("{family}-{major}-{target}"))
                });
            }
        }
    }
    entries
}

/// Driver names in search order, one for each file. Within a folder `gcc-12` comes before `gcc`,
/// because it keeps its meaning in a finding's commands.
fn candidates() -> Vec<String> {
    static DRIVER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(gcc|gfortran|clang|flang|flang-new)(-?\d+(\.\d+)*)?$").expect("valid")
    });
    let mut found: Vec<(String, PathBuf)> = Vec::new();
    for folder in env::split_paths(&env::var_os("PATH").unwrap_or_default()) {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|n| DRIVER.is_match(n))
            .collect();
        names.sort_by_key(|name| (!name.ends_with(|c: char| c.is_ascii_digit()), name.clone()));
        for name in names {
            let Some(file) = which::which(folder.join(&name)).ok().and_then(|file| file.canonicalize().ok())
            else {
                continue;
            };
            // A compiler cache is one file under every driver's name.
            let same_driver = |(known, path): &(String, PathBuf)| *path == file && known[..2] == name[..2];
            let is_cache = file.file_name().is_some_and(|file| file.to_string_lossy().ends_with("ccache"));
            if !found.iter().any(|known| known.0 == name || (!is_cache && same_driver(known))) {
                found.push((name, file));
            }
        }
    }
    found.into_iter().map(|(name, _)| name).collect()
}

fn ask(command: &str, argument: &str, cancel: &Cancel) -> Option<String> {
    let finished =
        Job::new(command, Path::new(".")).args([argument]).envs([("LC_ALL", "C")]).run(cancel).ok()?;
    finished.succeeded().then_some(finished.stdout)
}

fn identify(command: &str, cancel: &Cancel) -> Option<FoundDriver> {
    let banner = Banner::new(ask(command, "--version", cancel)?)?;
    let is_vendors = ["AMD", "Cray", "Intel", "Apple"].iter().any(|vendor| banner.line().contains(vendor));
    let family = match command.starts_with('g') {
        true if banner.is_gcc() => "gcc",
        false if banner.installed_folder().is_some() && !is_vendors => "llvm",
        _ => return None,
    };
    let is_c = command.starts_with("gcc") || command.starts_with("clang");
    let language = if is_c { Language::C } else { Language::Fortran };
    Some(FoundDriver { family, language, command: command.to_owned(), banner })
}

/// Whether the parts for a target are installed. Whether they work is for the canaries to say.
fn has_target(driver: &FoundDriver, target: Target, has_c: bool, cancel: &Cancel) -> bool {
    let accelerator = |triple: &str| {
        let answer = ask(&driver.command, &format!("-print-prog-name=accel/{triple}/mkoffload"), cancel);
        answer.is_some_and(|path| path.starts_with('/'))
    };
    let library = |names: &[&str]| names.iter().any(|name| driver.banner.library_folder(name).is_some());
    match (driver.family, target) {
        (_, Target::Host) => true,
        ("gcc", Target::Cpu) => has_c,
        ("gcc", _) => target.gcc_triple().is_some_and(accelerator),
        (_, Target::Cpu) => has_c && library(&["libomptarget.so"]),
        (_, _) => library(target.llvm_device_libraries()),
    }
}
