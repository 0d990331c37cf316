//! A GCC or an LLVM that has been built and not installed.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    banner::LLVM_RUNTIME_FOLDERS,
    config_file::ToolchainEntry,
    preset::{FlagScope, Layer, Runtime},
};

/// The drivers in a build tree, and the flags with which they find its other parts.
#[derive(Clone, Debug)]
pub(super) struct BuildTree {
    pub(super) fortran: Option<String>,
    pub(super) c: Option<String>,
    pub(super) layer: Layer,
}

impl BuildTree {
    /// The tree that an entry's `root` is, or that its drivers are in. It is known by what configuring it left,
    /// so that a failed build does not make way for the system's compiler.
    pub(super) fn of(entry: &ToolchainEntry, runtime: Runtime) -> Option<Self> {
        let drivers =
            entry.c.iter().chain(&entry.fortran).filter_map(|path| Path::new(path).ancestors().nth(2));
        let mut roots = entry.root.iter().map(Path::new).chain(drivers).filter(|root| root.is_absolute());
        match runtime {
            Runtime::Libgomp => roots
                .find(|root| ["gcc/config.status", "gcc/xgcc"].iter().any(|file| root.join(file).exists()))
                .map(Self::of_gcc),
            Runtime::InstalledDir => roots.find(|root| is_llvm_tree(root)).map(Self::of_llvm),
        }
    }

    /// The folders are those that libgomp's own test suite gives to the compiler.
    fn of_gcc(root: &Path) -> Self {
        let mut layer = Layer { flags: vec![format!("-B{}/gcc/", root.display())], ..Layer::default() };
        if let Some(libraries) = gcc_libraries(root) {
            let existing = |option: &str, folders: &[PathBuf]| -> Vec<_> {
                let folders =
                    folders.iter().map(|folder| libraries.join(folder)).filter(|folder| folder.is_dir());
                folders.map(|folder| format!("{option}{}/", folder.display())).collect()
            };
            // `openacc.h` and some headers of C++ stay among the sources.
            let source = |library: &str| {
                let makefile =
                    fs::read_to_string(libraries.join(library).join("Makefile")).unwrap_or_default();
                let folder = makefile.lines().find_map(|line| line.strip_prefix("srcdir = "));
                Path::new(library).join(folder.unwrap_or_default().trim())
            };
            let searched = "libgomp libgomp/.libs libatomic/.libs libgfortran libgfortran/.libs libquadmath/.libs \
                            libstdc++-v3/src/.libs";
            layer.flags.extend(existing("-B", &Vec::from_iter(searched.split(' ').map(PathBuf::from))));
            layer.flags.extend(existing("-I", &["libgomp".into(), source("libgomp")]));
            let (headers, triple) =
                (Path::new("libstdc++-v3/include"), libraries.file_name().unwrap_or_default());
            let cxx = [headers.join(triple), headers.to_owned(), source("libstdc++-v3").join("libsupc++")];
            layer.flags_for = [
                (FlagScope::Fortran, existing("-fintrinsic-modules-path=", &["libgomp".into()])),
                (FlagScope::Cxx, existing("-I", &cxx)),
            ]
            .into();
        }
        Self::with_drivers(root, ["gcc/gfortran", "gcc/xgcc"], layer)
    }

    fn of_llvm(root: &Path) -> Self {
        let mut layer = Layer::default();
        for folder in LLVM_RUNTIME_FOLDERS.map(|folder| root.join(folder)) {
            let (has, shown) = (|file: &str| folder.join(file).exists(), folder.display());
            layer.flags.extend(has("omp.h").then(|| format!("-I{shown}")));
            if has("libomptarget.so") {
                layer.link.extend([format!("-L{shown}"), format!("-Wl,-rpath,{shown}")]);
            }
        }
        Self::with_drivers(root, ["bin/flang", "bin/clang"], layer)
    }

    fn with_drivers(root: &Path, drivers: [&str; 2], layer: Layer) -> Self {
        let [fortran, c] = drivers.map(|driver| Some(root.join(driver).display().to_string()));
        Self { fortran, c, layer }
    }
}

/// Whether CMake builds in this folder.
pub(super) fn is_llvm_tree(root: &Path) -> bool {
    root.join("CMakeCache.txt").exists()
}

/// The folder of the target's libraries, which is named after its triple. A bootstrap keeps earlier stages' beside it.
fn gcc_libraries(root: &Path) -> Option<PathBuf> {
    let folders = fs::read_dir(root).ok()?.flatten().filter(|folder| {
        !["prev-", "stage", "build-"]
            .iter()
            .any(|start| folder.file_name().to_string_lossy().starts_with(start))
    });
    folders.map(|folder| folder.path()).filter(|folder| folder.join("libgomp").is_dir()).min()
}
