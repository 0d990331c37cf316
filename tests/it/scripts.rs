//! A finding's `run.sh` and `test.sh` judge as offsmith does.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use offsmith::internal::{
    finding::{self, Finding, Row, Standing},
    run::{Outcome, compare},
    ticket,
};
use rand::prelude::*;

use crate::support::{self, Site};

/// The exit status, and all that was printed.
fn shell(folder: &Path, script: &str) -> (i32, String) {
    let mut shell = Command::new("/bin/bash");
    shell.args(["-c", script]).env_clear().env("PATH", "/usr/bin:/bin").current_dir(folder);
    let output = shell.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

fn entry(end: &str) -> Finding {
    let mut finding = finding::built_in().iter().find(|finding| finding.id.ends_with(end)).unwrap().clone();
    finding.controls.truncate(1);
    finding
}

/// The wrong answer of GCC 12's `schedule(simd: static, 1)`, on the host alone.
fn on_host() -> Finding {
    let mut finding = entry("613b09");
    finding.toolchain = "gcc-12-host".into();
    finding.matrix.retain(|row| row.toolchain.name == "gcc-12-host");
    finding
}

fn compile_with(row: &mut Row, driver: &str) {
    row.commands.build[0] = row.commands.build[0].replacen("gcc-12", driver, 1);
    Arc::make_mut(&mut row.toolchain.compilers)
        .values_mut()
        .for_each(|compiler| compiler.command = driver.into());
}

fn unpacked(site: &Site, finding: &Finding) -> PathBuf {
    let archive = ticket::bundle(finding, &site.path().join("packed")).unwrap();
    assert_eq!(shell(site.path(), &format!("tar xf {0} && rm {0}", archive.display())).0, 0);
    site.path().join(&finding.id)
}

#[test]
fn the_shell_compares_output_as_offsmith_does() {
    let groups: [&[&str]; 10] = [
        &["42", "+42", "042", "42.0", "4.2D+01", "42.", "-42", "0x2a", "42.000001", "4.2e", "4_2"],
        &["0", "-0", "0.0", "-.0e5", "1e-999", ".", "-", "+"],
        &[
            ".1",
            "0.100000001",
            "0.1000000001",
            "1.00000009E-01",
            "0.10000000000000001",
            "-0.1",
            "-.100000001",
        ],
        &["9007199254740993", "9007199254740992", "9007199254740992.0"],
        &["16777217", "16777216.0", "16777217.0", "16777219.", "1.6777220e7", "16777218."],
        &["NaN", "nan", "-nan", "Infinity", "+inf", "-Inf", "1e999", "infinit"],
        &["1e300", "2e300", "1.00000001e300", "3.4e38", "3.40000001e38", "1e-40", "1.00000001e-40"],
        &["PASS", "pass", "é", "a\\b", "&"],
        &["x=1", "x = 1.0", "x 1", "(1,2)", "( 1. , 2 )", "[1;2]", "[ 1 ; 2 ]", "a:1", "a : 01"],
        &["", "\n", "1"],
    ];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut pairs = Vec::new();
    for group in groups {
        for (position, a) in group.iter().enumerate() {
            for b in &group[position..] {
                let mut lay_out = |word| {
                    let mut pick = |choices: &[&'static str]| *choices.choose(&mut random).unwrap();
                    let (start, gap) = (pick(&["", " ", "\u{feff}"]), pick(&[" ", "\t ", "\r\n", "\n\n"]));
                    format!("{start}s{gap}{word}{}", pick(&["", "\n", " \r\n"]))
                };
                pairs.push((lay_out(a), lay_out(b)));
            }
        }
    }
    for _ in 0..100 {
        let value = random.random::<f64>() * 10f64.powi(random.random_range(-30..30));
        let mut spell = || format!("{value:.*e}", random.random_range(6..10));
        pairs.push((spell(), spell()));
    }
    let site = Site::new();
    for (number, (a, b)) in pairs.iter().enumerate() {
        site.write(&format!("{number}a"), a);
        site.write(&format!("{number}b"), b);
    }
    let same = include_str!("../../src/finding/pages/scripts/same.sh");
    let each = format!("for ((n = 0; n < {}; n++)); do same ${{n}}a ${{n}}b; echo $?; done", pairs.len());
    let (_, said) = shell(site.path(), &format!("{same}{each}"));
    assert_eq!(said.lines().count(), pairs.len(), "{said}");
    for ((a, b), status) in pairs.iter().zip(said.lines()) {
        assert_eq!(status == "0", compare(a, b).is_none(), "{a:?} and {b:?}");
    }
}

#[test]
fn run_sh_tells_this_failure_from_others_and_from_a_run_on_the_host() {
    let (Some(_), site) = (support::toolchain("gcc-12-cpu"), Site::new()) else { return };
    let folder = unpacked(&site, &entry("97dccc"));
    let (status, said) = shell(&folder, "./run.sh");
    assert!(
        status == 1 && said.contains("reproducer: FAILS") && said.contains("control 1: correct"),
        "{said}"
    );
    let (status, said) = shell(&folder, "ACC_DEVICE_TYPE=host ./run.sh");
    assert!(status == 125 && said.contains("not on the device"), "{said}");
    let (status, said) = shell(&folder, "echo 'error stop 3; end' >repro.f90; ./run.sh");
    assert!(status == 125 && said.contains("reproducer: fails another way"), "{said}");
}

#[test]
fn run_sh_compares_values_and_cannot_tell_without_its_compiler() {
    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let mut finding = on_host();
    let driver = site.script("bin/cc", "exec gcc-12 \"$@\"");
    compile_with(&mut finding.matrix[0], driver.to_str().unwrap());
    let folder = unpacked(&site, &finding);
    let run = |before: &str| {
        shell(&folder, &format!("export PREFIX1={}; {before} ./run.sh", site.path().display()))
    };
    assert_eq!(run("").0, 1);
    for (before, cause) in [
        ("PREFIX1=", "set PREFIX1"),
        ("PREFIX1=/nowhere", "compiler is missing"),
        ("CPATH=$PWD; export CPATH; echo '#error no' >omp.h;", "a trivial program does not build"),
    ] {
        let (status, said) = run(before);
        assert!(status == 125 && said.contains(cause), "{said}");
    }
    let (status, said) =
        run("cp control1.c repro.c; sed -E 's/[0-9]+$/+&.0/' expected.control1.txt >expected.txt;");
    assert_eq!(status, 0, "{said}");
}

#[test]
fn run_sh_finds_a_private_installation_on_the_path() {
    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let mut finding = on_host();
    site.script("bin/vendor-cc", "exec gcc-12 \"$@\"");
    compile_with(&mut finding.matrix[0], "vendor-cc");
    finding.matrix[0].commands.setup.push(r#"export PATH="${PREFIX1}"/bin"${PATH:+:$PATH}""#.to_owned());
    let folder = unpacked(&site, &finding);
    let (status, said) = shell(&folder, &format!("PATH=$PATH:{}/bin ./run.sh", site.path().display()));
    assert_eq!(status, 1, "{said}");
    let (status, said) = shell(&folder, "./run.sh");
    assert!(status == 125 && said.contains("set PREFIX1"), "{said}");
}

#[test]
fn test_sh_wants_the_same_crash_and_takes_its_message_as_text() {
    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let mut finding = entry("9cea05");
    finding.toolchain = "gcc-12-host".into();
    finding.matrix.retain(|row| row.toolchain.name == "gcc-12-host");
    assert_eq!(shell(&unpacked(&site, &finding), "./test.sh").0, 0);

    finding.message = finding.message.replace("gfc_trans_omp_do", "gfc_trans_omp '$(touch \"$here\"/run)\n`");
    let folder = unpacked(&site, &finding);
    assert_eq!((shell(&folder, "./test.sh").0, folder.join("run").exists()), (1, false));
}

#[test]
fn test_sh_needs_no_final_newline_and_says_when_its_reference_is_missing() {
    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let mut finding = on_host();
    let folder = unpacked(&site, &finding);
    assert_eq!(shell(&folder, "truncate -s -1 expected.txt; ./test.sh").0, 0);

    let mut reference =
        Row { standing: Standing::Correct, outcome: Outcome::Correct, ..finding.matrix[0].clone() };
    compile_with(&mut reference, "absent-compiler");
    finding.matrix.push(reference);
    let (status, said) = shell(&unpacked(&site, &finding), "./test.sh");
    assert!(status == 125 && said.contains("the reference compiler is missing"), "{said}");
}

#[test]
fn the_reference_of_test_sh_needs_no_gpu_if_a_cpu_will_do() {
    for finding in finding::built_in() {
        let script = finding::pages(finding).into_iter().find(|page| page.name == "test.sh").unwrap().text;
        let has_cpu = finding.rows(Standing::Correct).any(|row| !row.toolchain.target.is_gpu());
        assert!(!has_cpu || !script.to_string().contains("nvptx must accept"), "{}", finding.id);
    }
}

#[test]
fn a_launchers_report_is_not_taken_for_the_programs_message() {
    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let mut finding = on_host();
    (finding.outcome, finding.message) = (Outcome::RunError, "exit status 3".into());
    finding.reproducer.sources[0].text = b"int main(void) { return 3; }".into();
    site.script(
        "srun",
        r#""$@" || { echo "srun: error: n$$: task 0: Exited with exit code 3" >&2; exit 3; }"#,
    );
    finding.matrix[0].commands.run = vec!["srun ./repro".into()];
    let line = format!("OFFSMITH_LAUNCHER={}/srun ./test.sh", site.path().display());
    let (status, said) = shell(&unpacked(&site, &finding), &line);
    assert_eq!(status, 0, "{said}");
}

#[test]
fn a_launcher_sees_the_program_and_its_queue_is_no_hang() {
    let (Some(_), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let mut finding = on_host();
    site.script("bin/queue", "echo queued; [[ $PWD != $TMPDIR* ]] && sleep ${WAIT?} && exec \"$@\"");
    finding.matrix[0].commands.run = vec!["queue ./repro".into()];
    let folder = unpacked(&site, &finding);
    fs::create_dir(site.path().join("local")).unwrap();
    let setting = format!(
        "export PATH={0}/bin:$PATH TMPDIR={0}/local RUN_LIMIT=2 OFFSMITH_LAUNCHER=queue",
        site.path().display()
    );
    let (status, said) = shell(&folder, &format!("{setting}; WAIT=2.5 ./test.sh"));
    assert_eq!(status, 0, "{said}");
    let (status, said) = shell(&folder, &format!("{setting}; ./run.sh"));
    assert!(status == 125 && said.contains("never launched"), "{said}");
}
