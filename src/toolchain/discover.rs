//! Finds GCC, LLVM and Intel's compilers on the search path.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::{
    Preset,
    banner::Banner,
    build_tree::is_llvm_tree,
    config_file::{ToolchainEntry, unplaced},
};
use crate::{
    base::process::{Cancel, Finished, Job, at_most},
    ir::Language,
    toolchain::Target,
};

/// One driver that answered as its family's own.
struct FoundDriver {
    family: &'static str,
    language: Language,
    command: String,
    banner: Banner,
}

/// What is on `PATH`.
#[derive(Default)]
pub(super) struct Discovery {
    /// Those of every release, one for each target that it is installed with.
    pub(super) entries: Vec<ToolchainEntry>,
    /// A line on each driver that does not work.
    pub(super) broken: Vec<String>,
}

pub(super) fn discover(jobs: usize, cancel: &Cancel) -> Discovery {
    let (mut drivers, mut found) = (Vec::new(), Discovery::default());
    for answer in at_most(jobs, candidates(), |name| identify(&name, cancel)) {
        match answer {
            Ok(driver) => drivers.extend(driver),
            Err(complaint) => found.broken.push(complaint),
        }
    }
    let mut releases: BTreeMap<(&str, u32, String), Vec<&FoundDriver>> = BTreeMap::new();
    for driver in &drivers {
        let (family, major, release) = (driver.family, driver.banner.major(), driver.banner.release());
        // Intel's two compilers are installed apart, and their names have no number.
        let apart = match releases.get(&(family, major, String::new())).map(|drivers| &drivers[0].banner) {
            Some(first) if family == "intel" && first.release() != release => release.to_owned(),
            Some(first) if first.commit() != driver.banner.commit() => {
                format!("{major}-{}", driver.banner.commit().unwrap_or(release))
            }
            _ => String::new(),
        };
        releases.entry((family, major, apart)).or_default().push(driver);
    }
    for ((family, major, apart), drivers) in releases {
        let first = drivers[0];
        let command = |language| {
            let same =
                |d: &&&FoundDriver| d.language == language && d.banner.release() == first.banner.release();
            drivers.iter().find(same).map(|driver| driver.command.clone())
        };
        let (fortran, c) = (command(Language::Fortran), command(Language::C));
        let number = if apart.is_empty() { major.to_string() } else { apart };
        for target in [Target::Host, Target::Cpu, Target::Nvptx, Target::Amdgcn, Target::Spir64] {
            if has_target(first, target, c.is_some(), cancel) {
                found.entries.push(ToolchainEntry {
                    preset: Some(unplaced(family)),
                    fortran: fortran.clone(),
                    c: c.clone(),
                    target: Some(target),
                    root: if family == "intel" {
                        intel_root(&first.command)
                    } else {
                        llvm_tree(&first.banner)
                    },
                    ..ToolchainEntry::named(format!("{family}-{number}-{target}"))
                });
            }
        }
    }
    found
}

/// The installation that holds one of Intel's drivers. Its programs have no run path to their libraries there.
fn intel_root(command: &str) -> Option<String> {
    let driver = which::which(command).ok()?.canonicalize().ok()?;
    let root = driver.ancestors().nth(2).filter(|root| root.join("lib/libiomp5.so").exists())?;
    root.to_str().map(str::to_owned)
}

/// The build tree that holds one of LLVM's drivers.
fn llvm_tree(banner: &Banner) -> Option<String> {
    banner.installed_folder()?.parent().filter(|root| is_llvm_tree(root))?.to_str().map(str::to_owned)
}

/// The presets that are not discovered, and whose first driver is on `PATH`; each with that driver.
pub(super) fn vendors_at_hand() -> impl Iterator<Item = (&'static str, String)> {
    Preset::names().filter(|name| !["gcc", "llvm", "intel"].contains(name)).filter_map(|name| {
        let driver = Preset::built_in(name).ok()?.file.fortran.clone()?;
        which::which(&driver).is_ok().then_some((name, driver))
    })
}

/// Driver names in search order, one for each file. Within a folder `gcc-12` comes before `gcc`,
/// because it keeps its meaning in a finding's commands.
fn candidates() -> Vec<String> {
    static DRIVER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(gcc|gfortran|clang|flang|flang-new)(-?\d+(\.\d+)*)?$|^i[cf]x$").expect("valid")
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

fn ask(command: &str, argument: &str, cancel: &Cancel) -> Option<Finished> {
    Job::new(command, Path::new(".")).args([argument]).envs([("LC_ALL", "C")]).run(cancel).ok()
}

/// Nothing for another compiler that goes by the name, and a line for the user if it does not start.
fn identify(command: &str, cancel: &Cancel) -> Result<Option<FoundDriver>, String> {
    let Some(answer) = ask(command, "--version", cancel) else { return Ok(None) };
    if !answer.succeeded() {
        let said = answer.stderr.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        return Err(format!(
            "`{command}` is on PATH, but `{command} --version` fails ({}) {said}",
            answer.ending
        ));
    }
    let Some(banner) = Banner::new(answer.stdout) else { return Ok(None) };
    let is_vendors = ["AMD", "Cray", "Intel", "Apple"].iter().any(|vendor| banner.line().contains(vendor));
    let family = match command {
        "ifx" | "icx" if banner.line().contains("(IFX)") || banner.line().contains("Intel") => "intel",
        _ if command.starts_with('g') && banner.is_gcc() => "gcc",
        _ if command.contains("lang") && banner.installed_folder().is_some() && !is_vendors => "llvm",
        _ => return Ok(None),
    };
    let is_c = ["gcc", "clang", "icx"].iter().any(|name| command.starts_with(name));
    let language = if is_c { Language::C } else { Language::Fortran };
    Ok(Some(FoundDriver { family, language, command: command.to_owned(), banner }))
}

/// Whether the parts for a target are installed. Whether they work is for the canaries to say.
fn has_target(driver: &FoundDriver, target: Target, has_c: bool, cancel: &Cancel) -> bool {
    let accelerator = |triple: &str| {
        let answer = ask(&driver.command, &format!("-print-prog-name=accel/{triple}/mkoffload"), cancel);
        answer.is_some_and(|path| path.stdout.starts_with('/'))
    };
    let library = |names: &[&str]| names.iter().any(|name| driver.banner.library_folder(name).is_some());
    match (driver.family, target) {
        (_, Target::Host) | ("intel", Target::Cpu | Target::Spir64) => true,
        ("intel", _) => false,
        ("gcc", Target::Cpu) => has_c,
        ("gcc", _) => target.gcc_triple().is_some_and(accelerator),
        (_, Target::Cpu) => has_c && library(&["libomptarget.so"]),
        (_, _) => library(target.llvm_device_libraries()),
    }
}
