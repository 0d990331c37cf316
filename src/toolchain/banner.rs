//! What a driver prints for `--version`.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

/// Where a build tree of LLVM has those of its OpenMP libraries and headers that are not in `lib`.
pub(super) const LLVM_RUNTIME_FOLDERS: [&str; 4] = [
    "runtimes/runtimes-bins/openmp/runtime/src",
    "runtimes/runtimes-bins/openmp/libomptarget",
    "runtimes/runtimes-bins/offload",
    "projects/openmp/runtime/src",
];

#[derive(Clone, Debug)]
pub(super) struct Banner {
    text: String,
    line: String,
    release: String,
    /// The compiler's own, where `release` is a vendor's.
    major: u32,
}

fn numbers(release: &str) -> Vec<u32> {
    release.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

/// The start of the commit that a line of a banner names, as those of builds from a checkout do.
pub(super) fn commit(line: &str) -> Option<&str> {
    static COMMIT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:-g|\b)([0-9a-f]{7,40})[\])+-]").expect("valid"));
    let mut found = COMMIT.captures_iter(line).filter_map(|found| Some(found.get(1)?.as_str()));
    // A date has digits alone.
    found.find(|hash| hash.contains(char::is_alphabetic)).map(|hash| &hash[..hash.len().min(10)])
}

impl Banner {
    /// `None` when the text holds no version number.
    pub(super) fn new(text: String) -> Option<Self> {
        // A packager's own version stands in brackets before the compiler's.
        static RELEASE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\([^)]*\)|(?:^|\s)v?(\d+(?:\.\d+)+)").expect("valid"));
        let (line, release) = text.lines().find_map(|line| {
            let release = RELEASE.captures_iter(line).find_map(|found| found.get(1))?;
            Some((line.trim().to_owned(), release.as_str().to_owned()))
        })?;
        // AMD's drops and ROCm's releases keep one number of LLVM's for months.
        static AMD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"AFAR drop #(?<drop>\d+(\.\d+)*)| roc-(?<rocm>\d+(\.\d+)+)").expect("valid")
        });
        let major = numbers(&release).first().copied().unwrap_or(0);
        let release = match AMD.captures(&text).map(|found| (found.name("drop"), found.name("rocm"))) {
            Some((Some(drop), _)) => drop.as_str().to_owned(),
            Some((_, Some(rocm))) => format!("{release}+rocm{}", rocm.as_str()),
            _ => release,
        };
        Some(Self { text, line, release, major })
    }

    pub(super) fn is_gcc(&self) -> bool {
        self.text.contains("Free Software Foundation")
    }

    /// The line that has the version.
    pub(super) fn line(&self) -> &str {
        &self.line
    }

    pub(super) fn release(&self) -> &str {
        &self.release
    }

    pub(super) fn commit(&self) -> Option<&str> {
        commit(&self.line)
    }

    pub(super) fn major(&self) -> u32 {
        self.major
    }

    pub(super) fn is_before(&self, release: &str) -> bool {
        numbers(&self.release) < numbers(release)
    }

    fn field(&self, name: &str) -> Option<&str> {
        self.text.lines().find_map(|line| line.strip_prefix(name)).map(str::trim)
    }

    /// The host's target triple, which LLVM's drivers give.
    pub(super) fn triple(&self) -> Option<&str> {
        self.field("Target:")
    }

    /// The folder that an LLVM driver says it is in.
    pub(super) fn installed_folder(&self) -> Option<&Path> {
        self.field("InstalledDir:").map(Path::new)
    }

    /// The library folder of an LLVM release that holds `file`.
    pub(super) fn library_folder(&self, file: &str) -> Option<PathBuf> {
        let root = self.installed_folder()?.parent()?;
        let folders = [root.join("lib"), root.join("lib").join(self.triple()?), root.join("lib64")];
        folders
            .into_iter()
            .chain(LLVM_RUNTIME_FOLDERS.map(|folder| root.join(folder)))
            .find(|folder| folder.join(file).exists())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_commit_and_takes_no_date_for_one() {
        for (line, found) in [
            ("xgcc (GCC) 16.0.0 20250601 (experimental) [master r16-1021-g0c1d2e3f4a5]", Some("0c1d2e3f4a")),
            (
                "clang version 22.0.0git (https://x/llvm-project.git 9f8e7d6c5b4a39281706f5e4d3c2b1a098765432)",
                Some("9f8e7d6c5b"),
            ),
            ("Debian clang version 23.0.0 (++20260101083000+abc123def456-1~exp1)", Some("abc123def4")),
            ("gcc (Debian 20250601-1) 16.0.0 20250601 (experimental)", None),
        ] {
            assert_eq!(commit(line), found, "{line}");
        }
    }

    #[test]
    fn finds_the_release_in_each_vendors_form() {
        for (text, release) in [
            ("gcc-13 (Ubuntu 13.1.0-8ubuntu1~22.04) 13.1.1\nCopyright", "13.1.1"),
            ("Debian flang version 21.1.8 (14)", "21.1.8"),
            ("\nnvc 24.7-0 64-bit target on x86-64 Linux", "24.7"),
            ("Cray Fortran : Version 18.0.1", "18.0.1"),
            ("Intel(R) oneAPI DPC++/C++ Compiler 2024.2.1 (2024.2.1.20240711)", "2024.2.1"),
            ("AMD clang version 20.0.0git", "20.0.0"),
            ("AMD AFAR drop #22.3.1 01/02/26 flang version 22.0.0git (ssh://x 1234)", "22.3.1"),
            ("AMD clang version 18.0.0git (https://x/llvm-project roc-6.3.2 25012 ab12)", "18.0.0+rocm6.3.2"),
        ] {
            assert_eq!(Banner::new(text.to_owned()).unwrap().release(), release);
        }
        assert!(Banner::new("usage: cc file".to_owned()).is_none());
    }
}
