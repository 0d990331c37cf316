//! The oracle, checked from outside: GCC's run-time checks find nothing, and its output agrees.

use std::process::Command;

use offsmith::internal::{
    edit, emit,
    ir::{Dialect, Frontend, Model},
    oracle::Checked,
};
use rayon::prelude::*;

use super::POPULATIONS;
use crate::support::{self, Site};

/// Builds cases into one sanitized host program, and compares all that it prints.
pub fn assert_clean(cases: &[&Checked], dialect: Dialect) {
    let (compiler, checks): (_, &[&str]) = match cases[0].source_kind().frontend() {
        Frontend::Fortran => ("gfortran", &["-fcheck=all,no-array-temps"]),
        Frontend::C => ("gcc", &[]),
        // The check of returns would put a variable into a device routine of `openacc.h`.
        Frontend::Cxx => ("g++", &["-std=c++17", "-pedantic-errors", "-fno-sanitize=return"]),
    };
    let Some(compiler) = support::program(compiler) else { return };
    let (site, batch) = (Site::new(), emit::batch(cases));
    let files = batch.files.iter().map(|file| site.write(&file.name, &file.text));
    let model = if dialect.model() == Model::OpenMp { "-fopenmp" } else { "-fopenacc" };
    let built = Command::new(compiler)
        .current_dir(site.path())
        .args([model, "-foffload=disable", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"])
        .args(checks)
        .args(files)
        .args(["-latomic", "-lm"])
        .output()
        .unwrap();
    assert!(built.status.success(), "{dialect}: {}", String::from_utf8_lossy(&built.stderr));

    // A program need not free what it allocates.
    let ran = Command::new(site.path().join("a.out"))
        .env("ASAN_OPTIONS", "detect_leaks=0")
        .env("OMP_WAIT_POLICY", "passive")
        .output()
        .unwrap();
    assert_eq!(
        (ran.status.code(), String::from_utf8_lossy(&ran.stderr).as_ref()),
        (Some(0), ""),
        "{dialect}"
    );
    let stdout = String::from_utf8(ran.stdout).unwrap();
    let printed: Vec<&str> = stdout.lines().filter(|line| !line.starts_with("@@")).collect();
    assert_eq!(
        printed,
        cases.iter().flat_map(|case| case.expected().lines()).collect::<Vec<_>>(),
        "{dialect}"
    );
}

fn batchable<'c>(cases: impl IntoIterator<Item = &'c Checked>, count: usize) -> Vec<&'c Checked> {
    let cases: Vec<_> = cases.into_iter().filter(|case| !case.program().runs_alone()).take(count).collect();
    assert_eq!(cases.len(), count);
    cases
}

#[test]
fn core_is_clean_on_host_threads() {
    let populations = &*POPULATIONS;
    Dialect::ALL.into_par_iter().for_each(|dialect| {
        assert_clean(&batchable(&populations[&("core".into(), dialect)].cases, 12), dialect);
    });
}

/// GCC's own offloading bugs would show in the other strata, so they run as plain programs.
#[test]
fn every_stratum_is_clean_without_its_directives() {
    let populations = &*POPULATIONS;
    Dialect::ALL.into_par_iter().for_each(|dialect| {
        let mut plain = Vec::new();
        for (_, population) in populations.iter().filter(|((_, own), _)| *own == dialect) {
            let erased = population.cases.iter().filter_map(edit::without_directives);
            // Forms have tests of their own.
            let erased = erased.filter(|case| case.program().all_forms().is_empty());
            plain.extend(erased.filter(|case| !case.program().runs_alone()).take(2));
        }
        assert_clean(&batchable(&plain, 20), dialect);
    });
}
