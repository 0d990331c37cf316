//! The oracle, checked from outside: GCC's run-time checks find nothing, and its output agrees.

use std::{env, process::Command};

use offsmith::internal::{
    edit, emit,
    ir::{Dialect, Frontend, Model},
    oracle::Checked,
};
use rayon::prelude::*;

use super::POPULATIONS;
use crate::support::{self, Site};

/// How a sanitized program went wrong.
#[derive(Debug, PartialEq, Eq)]
pub enum Complaint {
    /// The compiler's messages.
    Unbuilt(String),
    /// What it reported, or the first line of its output that differs.
    Unclean(String),
}

/// Builds cases into one sanitized host program, and compares all that it prints.
///
/// `OFFSMITH_FC`, `OFFSMITH_CC` and `OFFSMITH_CXX` may name the drivers of another GCC.
pub fn complaint(cases: &[&Checked]) -> Option<Complaint> {
    let (variable, compiler, checks): (_, _, &[&str]) = match cases[0].source_kind().frontend() {
        Frontend::Fortran => ("FC", "gfortran", &["-fcheck=all,no-array-temps"]),
        Frontend::C => ("CC", "gcc", &[]),
        // The check of returns would put a variable into a device routine of `openacc.h`.
        Frontend::Cxx => ("CXX", "g++", &["-std=c++17", "-pedantic-errors", "-fno-sanitize=return"]),
    };
    let compiler =
        support::program(&env::var(format!("OFFSMITH_{variable}")).unwrap_or(compiler.to_owned()))?;
    let (site, batch) = (Site::new(), emit::batch(cases));
    let files = batch.files.iter().map(|file| site.write(&file.name, &file.text));
    let model = if cases[0].program().dialect.model() == Model::OpenMp { "-fopenmp" } else { "-fopenacc" };
    let built = Command::new(compiler)
        .current_dir(site.path())
        .args([model, "-foffload=disable", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"])
        .args(checks)
        .args(files)
        .args(["-latomic", "-lm"])
        .output()
        .unwrap();
    if !built.status.success() {
        return Some(Complaint::Unbuilt(String::from_utf8_lossy(&built.stderr).into()));
    }

    // A program need not free what it allocates.
    let ran = Command::new(site.path().join("a.out"))
        .env("ASAN_OPTIONS", "detect_leaks=0")
        .env("OMP_WAIT_POLICY", "passive")
        .output()
        .unwrap();
    if !ran.status.success() || !ran.stderr.is_empty() {
        return Some(Complaint::Unclean(format!("{}\n{}", String::from_utf8_lossy(&ran.stderr), ran.status)));
    }
    let stdout = String::from_utf8_lossy(&ran.stdout);
    let printed = stdout.lines().filter(|line| !line.starts_with("@@")).map(Some).chain([None]);
    let expected = cases.iter().flat_map(|case| case.expected().lines()).map(Some).chain([None]);
    let (printed, expected) = printed.zip(expected).find(|(printed, expected)| printed != expected)?;
    Some(Complaint::Unclean(format!("it printed {printed:?} instead of {expected:?}")))
}

fn assert_clean(cases: &[&Checked], dialect: Dialect) {
    assert_eq!(complaint(cases), None, "{dialect}");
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
