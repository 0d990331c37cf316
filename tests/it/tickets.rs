//! `offsmith ticket`: texts for trackers, and tests for the compilers' suites.

use std::{fs, process::Command, sync::Arc};

use offsmith::internal::{
    finding::{self, Culprit, Finding, Optimisation, SetAside, Standing},
    grammar::Catalog,
    ir::Version,
    ticket::Ticket,
};

use crate::{
    report::records::{finding, keep, row},
    support::{self, Site},
};

fn text(finding: &Finding) -> String {
    Ticket::new(finding, &[]).unwrap().text()
}

fn entry(end: &str) -> &'static Finding {
    finding::built_in().iter().find(|finding| finding.id.ends_with(end)).unwrap()
}

/// The exit status of a line in a shell that has nothing of offsmith's, and all that it printed.
fn shell(site: &Site, folder: &str, line: &str) -> (i32, String) {
    let mut shell = Command::new("/bin/bash");
    shell.args(["-c", line]).env_clear().env("PATH", "/usr/bin:/bin").current_dir(site.path().join(folder));
    let output = shell.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

/// Runs `offsmith ticket` on an entry of the corpus.
fn ticket(site: &Site, end: &str, arguments: &str) {
    let folder = format!("{}/corpus/{}", env!("CARGO_MANIFEST_DIR"), entry(end).id);
    site.offsmith().args(["ticket", &folder]).args(arguments.split(' ')).assert().success();
}

#[test]
fn the_corpus_has_short_tickets_with_no_internal_name() {
    let catalog = Catalog::builtin();
    let last_parts = catalog.all_features().iter().filter_map(|feature| feature.name.rsplit('.').next());
    let mut internal =
        Vec::from_iter(last_parts.filter(|part| part.contains('-') || part.contains(char::is_numeric)));
    // These are English too.
    internal
        .retain(|name| !["assumed-shape", "explicit-shape", "zero-size", "non-rectangular"].contains(name));
    let mut lengths = Vec::new();
    for finding in finding::built_in() {
        let text = text(finding);
        let heading = format!("{} {}", finding.title, text.lines().next().unwrap());
        let mut words = heading.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        assert_eq!(words.find(|word| internal.contains(word)), None, "{heading}");
        let is_named = |feature: &&String| feature.contains('.') && text.contains(&format!(" {feature}"));
        assert_eq!(catalog.all_features().iter().map(|feature| &feature.name).find(is_named), None, "{text}");
        assert!(text.contains("\n$ ") && text.contains("\nExpected"), "{text}");
        lengths.push(text.lines().count());
    }
    lengths.sort();
    assert!(lengths[lengths.len() / 2] < 45, "{lengths:?}");
}

#[test]
fn each_tracker_gets_its_own_form() {
    let gcc = text(entry("2ace8b"));
    assert!(gcc.starts_with("Summary: [14/15/16/17 Regression] [OpenMP] 'target map(tofrom: r[4]"), "{gcc}");
    assert!(
        gcc.contains("Known to work: 12.2.0, 13.5.0")
            && gcc.contains("ice-on-valid-code")
            && !gcc.contains('`'),
        "{gcc}"
    );
    let llvm = text(entry("d23008"));
    assert!(
        llvm.starts_with("# [clang][OpenMP] `target parallel for lastprivate(s)`")
            && llvm.contains("```diff\n- "),
        "{llvm}"
    );
    assert!(llvm.contains("OpenMP 5.2, section 5.4.5, on `lastprivate`"), "{llvm}");

    let site = Site::new();
    ticket(&site, "b438dc", "--out mail");
    assert!(shell(&site, "mail", "head -1 ticket.txt").1.starts_with("Subject: Intel"));
    let packed = shell(&site, "mail", "tar tf reproducer.tar.gz").1;
    assert!(["/repro.f90", "/run.sh", "/README.md"].iter().all(|name| packed.contains(name)), "{packed}");
}

#[test]
fn the_cpu_device_is_the_last_choice_and_is_explained() {
    for (end, command) in
        [("d50a2b", "gcc-"), ("2ace8b", "gcc-"), ("97dccc", "gfortran-"), ("0809f2", "./run.sh")]
    {
        let text = text(entry(end));
        assert!(text.contains(&format!("\n$ {command}")), "{text}");
        assert_eq!(text.contains("cpu-device"), command == "./run.sh", "{text}");
        assert_eq!(text.contains("nvptx"), end == "97dccc", "{text}");
    }
}

#[test]
fn what_is_weak_is_said_and_what_is_private_is_not() {
    let mut weak = finding("bug", "program\n", vec![row("gcc-a", "a 2")]);
    (weak.reproduction.failures, weak.tracking.note) = (2, Some("private words".into()));
    weak.reproducer.needs.extension = Some("type.f16".into());
    weak.reproducer.needs.version = Some((Version::new(5, 1), "omp.present".into()));
    Arc::make_mut(&mut weak.matrix[0].toolchain.compilers)
        .values_mut()
        .for_each(|compiler| compiler.claimed = Some(Version::new(4, 5)));
    let culprit =
        Culprit { name: "-ftree-dse".into(), level: "-O2".into(), workaround: vec!["-fno-tree-dse".into()] };
    let levels = [("-O0".into(), Standing::Correct), ("-O2".into(), Standing::Incorrect)].into();
    weak.optimisation = Some(Optimisation { toolchain: "gcc-a".into(), levels, culprit: Some(culprit) });
    let site = Site::new();
    keep(&site.path().join("offsmith-out"), weak.clone());
    site.offsmith().args(["ticket", "bug", "--out", "mail"]).assert().success();
    let said = shell(&site, "mail", "cat ticket.txt").1;
    let weaknesses = [
        "'_Float16', which is an extension",
        "OpenMP 5.1; this compiler claims 4.5",
        "2 of 6",
        "No independent",
    ];
    for words in weaknesses.iter().chain(&["at '-O2', and not at '-O0'", "'-O2 -fno-tree-dse'"]) {
        assert!(said.contains(words), "{words} is not in {said}");
    }
    assert_eq!(shell(&site, "mail", "grep -r 'private words' .").0, 1);
    assert!(
        !text(&finding("bug", "program\n", vec![row("gcc-a", "a 2"), row("llvm-a", "a 1")]))
            .contains("Caveat")
    );

    site.write("mail/repro.c", "mine");
    for (arguments, cause) in
        [("bug --out mail", "holds something else"), ("bug -t llvm-a", "on record are: gcc-a")]
    {
        let refused = site.offsmith().arg("ticket").args(arguments.split(' ')).assert().code(2);
        assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains(cause));
    }
    assert_eq!(fs::read(site.path().join("mail/repro.c")).unwrap(), b"mine");
    weak.set_aside = Some(SetAside::SuspectOracle("Doubt.".into()));
    assert!(Ticket::new(&weak, &[]).is_err());
}

#[test]
fn a_tickets_command_and_script_show_the_bug_without_offsmith() {
    let (Some(_), Some(_), site) =
        (support::toolchain("gcc-12-cpu"), support::program("clang-22"), Site::new())
    else {
        return;
    };
    let shown = [
        ("9cea05", "gcc-12-cpu", "in gfc_trans_omp_do"),
        ("613b09", "gcc-12-host", "a "),
        ("d23008", "llvm-22-cpu", "s "),
    ];
    for (end, toolchain, sign) in shown {
        ticket(&site, end, &format!("-t {toolchain} --out {end}"));
        let command = shell(&site, end, r"sed -n '/^\$ cat /d; s/^\$ //p' ticket.*").1;
        let (printed, expected) = (shell(&site, end, &command).1, shell(&site, end, "cat expected.txt").1);
        assert!(printed.contains(sign) && printed != expected, "{command}: {printed}");
        assert!(!site.path().join(end).join("cpu-device").exists());
    }
    // Its own toolchain has a GPU, so the script goes on to one that is here.
    ticket(&site, "97dccc", "--out gpu");
    assert_eq!(shell(&site, "gpu", "./run.sh").0, 1);
    assert_eq!(shell(&site, "613b09", "COMPILER=absent ./run.sh").0, 125);
}

/// What GCC's suites add to DejaGnu's own directives, as far as these tests use it.
const TOOL: &str = r#"load_lib dg.exp
proc dg-additional-options { line flags } { upvar dg-extra-tool-flags extra; append extra " $flags" }
proc cc-dg-test { source action flags } {
  set output [file rootname [file tail $source]].[expr {$action eq "compile" ? "o" : "exe"}]
  set said [lindex [remote_exec host "$::env(DRIVER) -fopenmp $flags [expr {$action eq "compile" ? "-c" : ""}] $source -o $output"] 1]
  return [list $said $output]
}
proc cc_load { program args } { return [list [expr {[catch {exec ./$program} said] ? "fail" : "pass"}] $said] }
dg-init
dg-runtest [glob $srcdir/$subdir/$::env(TEST)] "" ""
dg-finish
"#;

#[test]
fn exported_tests_fail_under_dejagnu_and_lit_only_where_the_bug_is() {
    let tools = ["runtest", "lit-22", "gfortran-12", "flang-22"].map(support::program);
    let (true, site) = (tools.iter().all(Option::is_some), Site::new()) else { return };
    site.write("dg/cc.dg/cc.exp", TOOL);
    for (end, bad, good) in [("d50a2b", "gcc-12", "clang-22"), ("9cea05", "gfortran-12", "flang-22")] {
        ticket(&site, end, "--as dejagnu --out dg/cc.dg");
        for (driver, status) in [(bad, 1), (good, 0)] {
            let (ended, said) = shell(
                &site,
                "dg",
                &format!("DRIVER={driver} TEST='bug-{end}.*' runtest --tool cc --srcdir $PWD"),
            );
            assert!(
                ended == status && said.contains(["expected passes", "unexpected failures"][status as usize]),
                "{driver}: {said}"
            );
        }
    }

    site.script("gcc", r#"exec gcc-12 "${@/-fopenmp-version=*/-w}""#);
    site.write(
        "lit/lit.cfg",
        "import lit.formats\ndriver = lit_config.params['driver']\nconfig.name = 'suite'\nconfig.suffixes = ['.c']\n\
         config.test_format = lit.formats.ShTest()\nconfig.substitutions += [('%libomp-compile', driver + ' -fopenmp %s -o %t'), \
         ('%libomp-run', '%t'), ('%clang', driver), ('FileCheck', 'FileCheck-22')]\n",
    );
    for end in ["61c3d7", "125a1d"] {
        ticket(&site, end, "--as lit -t llvm-22-host --out lit");
    }
    for (driver, verdict) in [("clang-22", "Failed: 2"), ("$PWD/gcc", "Passed: 2")] {
        let said = shell(&site, "", &format!("lit-22 -v -j1 --param driver={driver} lit")).1;
        assert!(said.contains(verdict), "{said}");
    }
}

#[test]
fn a_test_is_marked_where_it_needs_a_device() {
    let site = Site::new();
    for (end, suite, mark) in [
        ("ab1349", "dejagnu", "dg-require-effective-target offload_device_nonshared_as"),
        ("0809f2", "dejagnu", "-DACC_MEM_SHARED=0"),
        ("3fcf24", "dejagnu", "openacc_nvidia_accel_selected"),
        ("541b67", "dejagnu", "offload_target_nvptx"),
        ("205c2f", "lit", "REQUIRES: nvidiagpu"),
    ] {
        ticket(&site, end, &format!("--as {suite} --out {end}"));
        assert!(shell(&site, end, "cat bug-*").1.contains(mark), "{end}");
    }
}
