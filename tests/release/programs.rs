//! A seed gives the program that it gave before, unless CHANGELOG.md says otherwise. `digests.txt` pins them.

use sha2::{Digest, Sha256};

use crate::site::Site;

fn assert_pinned(site: &Site, cases: &str) {
    let hash = Sha256::digest(site.stdout(&format!("gen {cases}")));
    let digest: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let line = format!("{cases} {digest}");
    assert!(
        include_str!("digests.txt").lines().any(|pinned| pinned == line),
        "`offsmith gen {cases}` gives other programs than before, so users' campaigns would start a new epoch. \
         If you mean that, say so in CHANGELOG.md and make this its line in tests/release/digests.txt:\n{line}"
    );
}

#[test]
fn openmp_fortran() {
    assert_pinned(&Site::empty(), "all:omp-f:1..200");
}

#[test]
fn openmp_c() {
    assert_pinned(&Site::empty(), "all:omp-c:1..200");
}

#[test]
fn openacc_fortran() {
    assert_pinned(&Site::empty(), "all:acc-f:1..200");
}

#[test]
fn openacc_c() {
    assert_pinned(&Site::empty(), "all:acc-c:1..200");
}

#[test]
fn a_users_stratum_and_grammar() {
    let site = Site::new();
    for dialect in ["omp-f", "omp-c", "acc-f", "acc-c"] {
        assert_pinned(&site, &format!("mine:{dialect}:1..20"));
    }
}
