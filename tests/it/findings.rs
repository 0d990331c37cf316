//! What a user does with a finding: read it, paste it, send it, keep it and replay it.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use offsmith::internal::{finding::Entry, ir::Dialect};
use serde_json::Value;

use crate::support::{self, Effect, Fault, Site, cases_with};

/// Adds a digit to every line that a program with `num_gangs` prints.
const WRONG: Fault<'_> =
    Fault { when: &["num_gangs"], effect: Effect::Edit(r#"s/(printf\("[^"]*)\\n"/\11\\n"/"#) };

/// The exit status and standard output.
fn offsmith(site: &Site, arguments: &[&str]) -> (i32, String) {
    let output = site.offsmith().args(arguments).output().unwrap();
    let stream = if output.status.code() == Some(2) { output.stderr } else { output.stdout };
    (output.status.code().unwrap(), String::from_utf8(stream).unwrap())
}

fn clean_shell(folder: &Path, script: &str) -> Output {
    let mut shell = Command::new("/bin/bash");
    shell.args(["-c", script]).env_clear().env("PATH", "/usr/bin:/bin").current_dir(folder).output().unwrap()
}

/// A site with a finding of `faulty`, a GCC with the CPU device.
fn reduced() -> Option<(Site, Entry)> {
    let (site, base) = (Site::new(), support::toolchain("gcc-12-cpu")?);
    site.plant("faulty", &base, &[WRONG]);
    let (case, _) = cases_with("core", Dialect::AccC, WRONG.when).next().unwrap();
    let (status, said) = offsmith(&site, &["reduce", &case, "-t", "faulty", "--out", "out", "-j", "1"]);
    assert!(status == 0 && said.contains("new finding") && said.contains("Control: "), "{said}");
    let entry = Entry::read_all(&site.path().join("out/findings")).unwrap().remove(0);
    Some((site, entry))
}

#[test]
fn reducing_from_a_campaign_uses_the_toolchain_variant_that_it_ran_on() {
    let Some(base) = support::toolchain("gcc-12-cpu") else { return };
    let site = Site::new();
    site.plant("faulty", &base, &[WRONG]);
    let (case, _) = cases_with("core", Dialect::AccC, WRONG.when).next().unwrap();
    let seed = case.rsplit(':').next().unwrap();
    let fuzz = format!("fuzz core --dialect acc-c --seeds {seed}..{seed} -t faulty-O0 --no-reduce --out out");
    let (status, said) = offsmith(&site, &fuzz.split(' ').collect::<Vec<_>>());
    assert_eq!(status, 0, "{said}");

    let (status, said) = offsmith(&site, &["reduce", &case, "--from", "out", "-t", "gcc-12-cpu"]);
    assert!(status == 2 && said.contains("ran on faulty-O0"), "{said}");
    let (status, said) = offsmith(&site, &["reduce", &case, "--from", "out", "-j", "1"]);
    assert!(status == 0 && said.contains("on faulty-O0: new finding"), "{said}");
}

#[test]
fn a_finding_reproduces_without_offsmith() {
    let Some((site, Entry { folder, finding })) = reduced() else { return };
    let readme = fs::read_to_string(folder.join("README.md")).unwrap();
    for part in [
        "behaves incorrectly",
        "Wrong answer · C · OpenACC",
        "```diff",
        "OpenACC 3.3",
        "on a CPU device only",
    ] {
        assert!(readme.contains(part), "no `{part}` in\n{readme}");
    }
    let expected = &finding.reproducer.expected.as_ref().unwrap().text.to_string();
    let prefix = format!("export PREFIX1={}/wrappers", site.path().display());
    let pasted = readme.split("```sh\n").skip(1).map(|rest| {
        let stdout = clean_shell(&folder, &format!("{prefix}\n{}", rest.split("```").next().unwrap())).stdout;
        // The planted fault edits the source where it lies.
        fs::write(folder.join("repro.c"), &finding.reproducer.sources[0].text).unwrap();
        stdout
    });
    let pasted: Vec<_> = pasted.map(|stdout| String::from_utf8(stdout).unwrap()).collect();
    assert_eq!(pasted, [finding.home().unwrap().observed.as_str(), expected]);
    assert_ne!(&pasted[0], expected);

    let interesting = |file: &str| {
        let elsewhere = Site::new();
        elsewhere.write("repro.c", fs::read(folder.join(file)).unwrap());
        clean_shell(elsewhere.path(), &format!("{prefix}\n{}/test.sh", folder.display())).status.success()
    };
    assert!(interesting("repro.c") && !interesting("control1.c") && !interesting("expected.txt"));

    let vendor = Site::new();
    let archive = offsmith::internal::ticket::bundle(&finding, vendor.path()).unwrap();
    assert!(clean_shell(vendor.path(), &format!("tar xf {}", archive.display())).status.success());
    let unpacked = vendor.path().join(&finding.id);
    assert_eq!(clean_shell(&unpacked, &format!("grep -rF {} .", site.path().display())).stdout, b"");
    assert!(fs::read_to_string(unpacked.join("versions.txt")).unwrap().contains("12."));
    let ran = clean_shell(&unpacked, &format!("PREFIX1={}/wrappers ./run.sh", site.path().display()));
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(said.contains("reproducer: FAILS") && said.contains("control 1: correct"), "{ran:?}");
    assert_eq!(ran.status.code(), Some(1));
}

#[test]
fn the_corpus_follows_a_bug_across_toolchains() {
    let Some((site, Entry { finding, .. })) = reduced() else { return };
    assert_eq!(offsmith(&site, &["corpus", "add", "out", "--ticket", "PR <1>"]).0, 0);
    fs::remove_dir_all(site.path().join("out")).unwrap();
    let (_, listed) = offsmith(&site, &["corpus", "list"]);
    assert!(
        [&finding.id, "reported", "PR <1>", "gcc 12."].iter().all(|part| listed.contains(part)),
        "{listed}"
    );

    let replay = |arguments: &[&str]| {
        let (status, said) = offsmith(&site, &[&["replay", "--json"], arguments].concat());
        let line: Value =
            serde_json::from_str(said.lines().last().unwrap()).unwrap_or_else(|_| panic!("{said}"));
        (status, line["status"].as_str().unwrap().to_owned())
    };
    let base = support::toolchain("gcc-12-cpu").unwrap();
    let replant = |name, faults: &[Fault<'_>], keys| {
        let _ = fs::remove_file(site.path().join("offsmith.toml"));
        site.plant(name, &base, faults);
        site.configure(keys);
    };
    assert_eq!(replay(&["-t", "faulty", &finding.id[..12]]), (0, "still-fails".into()));
    assert_eq!(replay(&["-t", "gcc-12-cpu"]), (0, "correct".into()));
    assert_eq!(replay(&["-t", "gcc-12-cpu", "--baseline", "faulty"]), (0, "fixed".into()));
    replant("faulty", &[], "");
    assert_eq!(replay(&["-t", "faulty"]), (0, "fixed".into()));
    replant("stranger", &[WRONG], "family = 'other'");
    assert_eq!(replay(&["-t", "stranger"]), (1, "newly-fails".into()));
    assert_eq!(replay(&[]).1, "not-available");

    replant("faulty", &[Fault { when: &[], effect: Effect::Program("echo '<&>' >&2; exit 3") }], "");
    assert_eq!(replay(&["-t", "faulty", "--junit", "j.xml", "--record"]), (1, "fails-another-way".into()));
    let xml = fs::read_to_string(site.path().join("j.xml")).unwrap();
    assert_eq!(xml.matches("<failure").count(), 1 + finding.controls.len(), "{xml}");
    assert!(xml.contains("&lt;&amp;&gt;") && !xml.contains("<&>"), "{xml}");
    assert_eq!(replay(&["-t", "faulty"]), (0, "fails-another-way".into()), "it is on record now");
    let kept = Entry::read(&site.path().join("corpus").join(&finding.id)).unwrap().finding;
    assert_eq!((kept.tracking.cells.len(), kept.home()), (1, finding.home()));
}

#[test]
fn a_file_is_compared_by_value() {
    let Some(_) = support::toolchain("gcc-12-host") else { return };
    let site = Site::new();
    site.write("n.inc", "integer, parameter :: n = 3\n");
    site.write("a b.f90", b"! caf\xe9\r\ninclude 'n.inc'\r\n!$acc wait\r\nprint *, 'x', n / 2.0\r\nend\r\n");
    let replay =
        |expected| offsmith(&site, &["replay", "a b.f90", "-t", "gcc-12-host", "--expect", expected]);
    assert_eq!(replay("x 1.5"), (0, "a b.f90\n  gcc-12-host  correct\n".into()));
    let (status, said) = replay("x 2");
    assert!(status == 1 && said.contains("fails, wrong-answer: expected `x 2`"), "{said}");
    assert_eq!(
        offsmith(&site, &["replay", "core:acc-f:1", "-t", "gcc-12-host"]).1.lines().next(),
        Some("core:acc-f:1")
    );
}

#[test]
fn bad_input_is_named() {
    let site = Site::new();
    site.write("old/finding.json", r#"{"version": 7}"#);
    site.write("torn/finding.json", r#"{"version": 1, "id": "#);
    site.write("notes.txt", "");
    fs::create_dir(site.path().join("empty")).unwrap();
    for (arguments, cause) in [
        (&["replay", "--corpus", "corpus"][..], "corpus has no entries"),
        (&["replay", "old"], "format version 7"),
        (&["replay", "torn"], "finding.json: EOF"),
        (&["replay", "notes.txt"], "not a Fortran, C or C++ source"),
        (&["replay", "missing.c"], "missing.c: No such file"),
        (&["replay", "cor:omp-c:1"], "did you mean `core`"),
        (&["replay", "core:omp-c:1", "--expect", "1"], "--expect"),
        (&["corpus", "add", "empty"], "holds no finding"),
        (&["corpus", "add", "nothing"], "unknown finding `nothing`"),
    ] {
        let (status, said) = offsmith(&site, arguments);
        assert!(status == 2 && said.contains(cause), "{arguments:?}: {said}");
    }
}
