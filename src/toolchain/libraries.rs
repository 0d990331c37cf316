//! Makes programs load their own release's run-time libraries, and checks that they do. With another
//! release's, a compiler would be blamed for entry points and fixes that the library lacks.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{Definition, banner::Banner, preset::Runtime, shell::Errand};
use crate::base::process::Cancelled;

/// Where one driver's run-time libraries are.
#[derive(Clone, Debug, Default)]
pub(super) struct OwnLibraries {
    /// The folder of the OpenMP library that the driver links with.
    folder: Option<PathBuf>,
    /// Whether that folder must be searched before `LD_LIBRARY_PATH`.
    is_pinned: bool,
    /// The folders with shared libraries that `-B` names, as in a GCC's build tree.
    named: Vec<PathBuf>,
    /// For a GCC, what it is a part of.
    owner: Option<LibraryOwner>,
}

#[derive(Clone, Debug)]
enum LibraryOwner {
    /// A distribution gives all its releases the newest one's libraries, which serve the older too.
    System,
    /// An installation under this prefix.
    Prefix(PathBuf),
}

/// Whether the dynamic loader looks in `folder` unasked. Debian's `/usr/lib/gcc-snapshot/lib` is not such a one.
fn is_system(folder: &Path) -> bool {
    let is_triple = folder.file_name().is_some_and(|name| name.to_string_lossy().contains("-linux-"));
    let folder = folder.parent().filter(|_| is_triple).unwrap_or(folder);
    ["/usr/lib", "/usr/lib64", "/lib", "/lib64"].iter().any(|system| folder == Path::new(system))
}

/// The real path of a file that exists where the toolchain's commands run.
fn resolve(errand: &Errand<'_>, path: &Path) -> Result<Option<PathBuf>, Cancelled> {
    if !path.is_absolute() {
        return Ok(None);
    } else if !errand.shell.is_container() {
        return Ok(fs::canonicalize(path).ok());
    }
    let finished = errand.run(&["readlink", "-e", &path.to_string_lossy()])?;
    Ok(finished.succeeded().then(|| finished.stdout.trim().into()))
}

/// Whether a toolchain's entry asks for the libraries in `folder`, as for a build of the library under test.
fn is_chosen(definition: &Definition, folder: &Path) -> bool {
    if is_system(folder) {
        return definition.entry.system_libraries == Some(true);
    }
    let entry = &definition.entry;
    let run_paths = entry.flags.iter().chain(&entry.link).flatten().filter(|flag| flag.starts_with("-Wl,"));
    let mut words = entry.env.iter().flat_map(|env| env.values()).chain(run_paths);
    let names_it = |path: &Path| path == folder || path.parent() == Some(folder);
    words.any(|word| word.split([':', ',', '=', ' ']).map(Path::new).any(names_it))
}

impl OwnLibraries {
    pub(super) fn of(
        definition: &Definition,
        errand: &Errand<'_>,
        command: &str,
        banner: &Banner,
    ) -> Result<Self, Cancelled> {
        let locating = definition.locating_flags();
        let (folder, owner, names) = match definition.preset.file.runtime {
            None => return Ok(Self::default()),
            Some(Runtime::InstalledDir) => {
                (banner.library_folder("libomp.so"), None, ["libomp.so", "libomp.so.5"])
            }
            Some(Runtime::Libgomp) => {
                let question =
                    [&[command.to_owned(), "-print-file-name=libgomp.so".to_owned()], &locating[..]].concat();
                let linked = errand.run(&question)?.stdout;
                let linked = resolve(errand, Path::new(linked.trim()))?;
                let folder = linked.and_then(|file| Some(file.parent()?.to_owned()));
                (folder, Self::owner(errand, command)?, ["libgomp.so.1", "libgfortran.so.5"])
            }
        };
        let searched = errand.shell.variable("LD_LIBRARY_PATH").filter(|_| !errand.shell.is_container());
        let rival = |name: &str| {
            let first = env::split_paths(searched?).find(|other| other.join(name).exists())?;
            let real = |folder: &Path| fs::canonicalize(folder.join(name)).ok();
            (real(&first) != real(folder.as_ref()?)).then_some(first)
        };
        let rivals = Vec::from_iter(names.into_iter().filter_map(rival));
        // libgomp finds its plugins only through the kind of run path that is searched first.
        let has_plugins = owner.is_some() && folder.as_deref().is_some_and(|folder| !is_system(folder));
        let is_pinned =
            (has_plugins || !rivals.is_empty()) && !rivals.iter().any(|rival| is_chosen(definition, rival));
        let has_libraries = |folder: &PathBuf| {
            let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
            !is_system(folder) && files.any(|file| file.file_name().to_string_lossy().contains(".so."))
        };
        let named = locating
            .iter()
            .filter(|_| owner.is_some())
            .filter_map(|flag| fs::canonicalize(flag.strip_prefix("-B")?).ok());
        Ok(Self { folder, is_pinned, named: named.filter(has_libraries).collect(), owner })
    }

    fn owner(errand: &Errand<'_>, gcc: &str) -> Result<Option<LibraryOwner>, Cancelled> {
        let listing = errand.run(&[gcc, "-print-search-dirs"])?.stdout;
        let Some(installed) = listing.lines().find_map(|line| line.strip_prefix("install: ")) else {
            return Ok(None);
        };
        // That is PREFIX/lib/gcc/TRIPLE/RELEASE.
        let installed = resolve(errand, Path::new(installed))?.unwrap_or_else(|| installed.into());
        Ok(installed.ancestors().nth(4).map(|prefix| match prefix.to_str() {
            Some("/usr" | "/") => LibraryOwner::System,
            _ => LibraryOwner::Prefix(prefix.to_owned()),
        }))
    }

    /// The folder of the OpenMP library that the driver links with, if that is a shared one.
    pub(super) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Its folder, where the dynamic loader would not choose that by itself.
    pub(super) fn special_folder(&self) -> Option<&Path> {
        let is_plain = |folder: &Path| self.owner.is_some() && is_system(folder) && !self.is_pinned;
        self.folder.as_deref().filter(|folder| !is_plain(folder))
    }

    /// The flags that make a program load them.
    pub(super) fn link_flags(&self) -> Vec<String> {
        let Some(folder) = self.special_folder().map(Path::display) else { return Vec::new() };
        let tags = if self.is_pinned { "--disable-new-dtags," } else { "" };
        let others = self.named.iter().filter(|other| Some(*other) != self.folder.as_ref());
        let others = others.map(|other| format!("-Wl,-rpath,{}", other.display()));
        [format!("-L{folder}"), format!("-Wl,{tags}-rpath,{folder}")].into_iter().chain(others).collect()
    }

    /// The first library of a GCC, among those that its program has `loaded`, that is another installation's.
    pub(super) fn stranger<'a>(
        &self,
        definition: &Definition,
        errand: &Errand<'_>,
        loaded: &'a [PathBuf],
    ) -> Result<Option<&'a Path>, Cancelled> {
        let Some(owner) = &self.owner else { return Ok(None) };
        for file in loaded {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if !name.starts_with("libgomp.so") && !name.starts_with("libgfortran.so") {
                continue;
            }
            let real = resolve(errand, file)?.unwrap_or_else(|| file.clone());
            let (Some(named), Some(folder)) = (file.parent(), real.parent()) else { continue };
            let is_own = match owner {
                LibraryOwner::System if is_system(folder) => true,
                LibraryOwner::Prefix(prefix) if folder.starts_with(prefix) => true,
                _ => self.folder.iter().chain(&self.named).any(|own| own == folder) && !is_system(folder),
            };
            if !is_own && !is_chosen(definition, if is_system(folder) { folder } else { named }) {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}

#[test]
fn only_the_loaders_own_folders_are_the_systems() {
    for folder in ["/usr/lib64", "/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu/"] {
        assert!(is_system(Path::new(folder)), "{folder}");
    }
    for folder in ["/usr/lib/gcc-snapshot/lib", "/usr/local/lib64", "/usr/lib/gcc/x86_64-pc-linux-gnu/14"] {
        assert!(!is_system(Path::new(folder)), "{folder}");
    }
}
