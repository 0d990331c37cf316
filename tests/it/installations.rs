//! Compilers as sites install them: in other places, with parts missing, and beside other releases.

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use offsmith::internal::{
    finding::{Entry, FINDINGS},
    ir::Dialect,
    run::{Launch, Outcome},
};
use serde_json::Value;

use crate::{
    run::{SUM, sum},
    support::{self, Effect, Fault, Site},
};

fn system_file(name: &str) -> PathBuf {
    let output = Command::new("gcc-12").arg(format!("-print-file-name={name}")).output().unwrap();
    fs::canonicalize(String::from_utf8(output.stdout).unwrap().trim()).unwrap()
}

/// A site with GCC 12 under the prefix `gcc` as the toolchain `own`, and the folder of its private files. It has no libgomp yet.
fn relocated_gcc() -> Option<(Site, PathBuf)> {
    support::toolchain("gcc-12-host")?;
    let site = Site::new();
    let system = system_file("libgomp.spec").parent().unwrap().to_owned();
    let private = site.path().join("gcc").join(system.strip_prefix("/usr").unwrap());
    fs::create_dir_all(&private).unwrap();
    for name in fs::read_dir(&system).unwrap().map(|entry| entry.unwrap().file_name()) {
        if !name.to_string_lossy().starts_with("libgomp.") || name == "libgomp.spec" {
            symlink(system.join(&name), private.join(&name)).unwrap();
        }
    }
    // The driver finds the rest from where it really is.
    fs::create_dir(site.path().join("gcc/bin")).unwrap();
    fs::copy(support::program("gcc-12")?, site.path().join("gcc/bin/gcc")).unwrap();
    site.configure(
        "discover = false\n[[toolchain]]\nname = 'own'\npreset = 'gcc'\nc = 'gcc/bin/gcc'\ndialects = ['omp-c']",
    );
    Some((site, private))
}

/// Puts a libgomp that works, and that no other is equal to, into `folder`.
fn add_libgomp(site: &Site, folder: &str) {
    let library = fs::read(system_file("libgomp.so")).unwrap();
    site.write(&format!("{folder}/libgomp.so.1"), [&library[..], folder.as_bytes()].concat());
    symlink("libgomp.so.1", site.path().join(folder).join("libgomp.so")).unwrap();
}

fn first_row(command: &mut assert_cmd::Command) -> Value {
    let output = command.args(["doctor", "--json"]).output().unwrap();
    let survey: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    survey["toolchains"][0].clone()
}

#[test]
fn a_gcc_loads_its_own_libgomp_whatever_the_search_path_holds() {
    let Some((site, _)) = relocated_gcc() else { return };
    add_libgomp(&site, "gcc/lib");
    add_libgomp(&site, "other");
    let libraries = |name, path: &str| {
        let mut command = site.offsmith();
        command.env("LD_LIBRARY_PATH", site.path().join(path)).args(["-t", name]);
        first_row(&mut command)["record"]["libraries"].clone()
    };
    let own = libraries("own", "none");
    assert!(own["libgomp.so.1"].is_string(), "only the system's have a path: {own}");
    assert_eq!(libraries("own", "other"), own);

    site.configure("[[toolchain]]\nname = 'system'\nlike = 'own'\nc = 'gcc-12'");
    let system = libraries("system", "other");
    assert!(system.as_object().unwrap().keys().all(|file| file.starts_with('/')), "{system}");
}

#[test]
fn a_gcc_that_borrows_the_systems_libgomp_is_refused_unless_that_is_asked_for() {
    let Some((site, private)) = relocated_gcc() else { return };
    // A canary that was linked with a static library of its own must not speak for it later.
    symlink(system_file("libgomp.a"), private.join("libgomp.a")).unwrap();
    assert_eq!(first_row(&mut site.offsmith())["state"], "runs");
    symlink(system_file("libgomp.so"), private.join("libgomp.so")).unwrap();
    assert_eq!(first_row(&mut site.offsmith())["state"], "unusable");

    // As in Red Hat's gcc-toolset.
    fs::remove_file(private.join("libgomp.so")).unwrap();
    let system = system_file("libgomp.so");
    fs::write(private.join("libgomp.so"), format!("INPUT ( {} )\n", system.display())).unwrap();
    let row = first_row(&mut site.offsmith());
    assert_eq!(row["state"], "unusable");
    assert!(row["reason"].to_string().contains("libgomp.so.1, which is not that release's own"), "{row}");

    site.configure("system-libraries = true");
    let mut request = sum(Dialect::OmpC);
    request.sources[0].text = b"void GOMP_teams99(void);\nint main(void) { GOMP_teams99(); }".into();
    let result = support::runner().run(&site.toolchain("own"), &request, &Launch::default()).unwrap();
    assert!(result.outcome == Outcome::Environment && result.message.contains("GOMP_teams99"), "{result:?}");
}

#[test]
fn without_libatomic_only_the_programs_that_need_it_are_lost() {
    let Some((site, private)) = relocated_gcc() else { return };
    add_libgomp(&site, "gcc/lib");
    // Red Hat's compiler has this script, and another package has the file that it names.
    fs::remove_file(private.join("libatomic.so")).unwrap();
    fs::write(private.join("libatomic.so"), "INPUT ( /absent/libatomic.so.1.2.0 )\n").unwrap();
    let (toolchain, runner) = (site.toolchain("own"), support::runner());
    let mut request = sum(Dialect::OmpC);
    assert_eq!(runner.run(&toolchain, &request, &Launch::expecting(SUM)).unwrap().outcome, Outcome::Correct);
    request.sources[0].text = b"_Atomic struct { long a[4]; } x, y;\nint main(void) { x = y; }".into();
    let result = runner.run(&toolchain, &request, &Launch::default()).unwrap();
    assert!(result.outcome == Outcome::Environment && result.message.contains("libatomic"), "{result:?}");
}

#[test]
fn doctor_gives_the_compilers_own_words_and_what_to_do() {
    let Some((site, private)) = relocated_gcc() else { return };
    add_libgomp(&site, "gcc/lib");
    fs::remove_file(private.join("include")).unwrap();
    site.write("offsmith.toml", "version = 1");
    site.script("gcc/bin/gfortran", "echo 'gfortran: libisl.so.23 is nowhere' >&2; exit 127");
    site.script("gcc/bin/nvfortran", "");
    let output = site
        .offsmith()
        .env("PATH", site.path().join("gcc/bin"))
        .args(["doctor", "-t", "gcc-12-host"])
        .assert()
        .code(2);
    let text = String::from_utf8_lossy(&output.get_output().stdout).into_owned();
    for words in [
        "omp.h: No such file",
        "| #include <omp.h>",
        "To do: A part of this release is missing",
        "libisl.so.23 is nowhere",
        "offsmith init --preset nvhpc",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
}

#[test]
fn intels_compilers_are_discovered_and_a_failure_at_the_start_is_asked_for_its_cause() {
    let site = Site::new();
    site.write("intel/lib/libiomp5.so", "");
    // Its programs need its libraries, and say why they do not start only when they are asked.
    site.write(
        "intel/canary.f90",
        "#!/bin/bash\n[[ $LD_LIBRARY_PATH == */intel/lib* ]] && echo canary 7 $([[ $LIBOMPTARGET_DEVICETYPE ]] && echo 1 7 || echo 0 8)",
    );
    site.write(
        "intel/sum.f90",
        "#!/bin/bash\n[[ $LIBOMPTARGET_DEBUG ]] && echo 'JIT: Symbols not found: [ g ]' >&2\necho 'Failed to link program: -17' >&2; exit 1",
    );
    let compile = r#"PATH+=:/usr/bin:/bin; for word; do [[ $word == *.f90 ]] && install "${0%/bin/*}/$word" repro; done; true"#;
    site.script(
        "intel/bin/ifx",
        &format!("[[ $1 == --version ]] && echo 'ifx (IFX) 2031.1.0 20310101' && exit\n{compile}"),
    );
    site.script("other/icx", "echo 'Intel(R) oneAPI DPC++/C++ Compiler 2031.0.4 (2031.0.4.1)'");
    let path = format!("{0}/intel/bin:{0}/other:/usr/bin:/bin", site.path().display());
    let offsmith = |line: &str| {
        let output = site.offsmith().env("PATH", &path).args(line.split(' ')).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    };
    let text = offsmith("doctor -t intel-2031-cpu,intel-2031-host,intel-2031.0.4-host");
    assert!(
        text.contains("on the device, separate memory") && text.contains("on the host, shared"),
        "{text}"
    );

    site.write("sum.f90", "!$omp target\n!$omp end target\nend\n");
    let text = offsmith("replay sum.f90 -t intel-2031-cpu");
    assert!(
        text.contains("link-error: as the program starts, Failed to link program: Symbols not found: [ g ]"),
        "{text}"
    );
}

#[test]
fn a_compiler_that_fails_as_its_program_starts_gives_a_finding_whose_script_runs_the_program() {
    let (Some(gcc), site) = (support::toolchain("gcc-12-host"), Site::new()) else { return };
    let program =
        "[[ $WHY ]] && echo 'LLVM ERROR: planted' >&2; echo 'Failed to build program: -11' >&2; exit 1";
    site.plant("late", &gcc, &[Fault { when: &["omp .*teams"], effect: Effect::Program(program) }]);
    site.configure("preset = 'late.toml'\ndialects = ['omp-c']");
    site.write(
        "late.toml",
        "version = 1\ntitle = 'Late'\nfamily = 'late'\nmessages-of = 'intel'\nexplain-start = { WHY = '1' }\n\
         [targets.host]\nflags = ['-fopenmp', '-foffload=disable']\ncompiles-at-start = true",
    );
    site.write(
        "kernel.c",
        "int a[4];\nint main(void) {\n  a[0] = 1;\n#pragma omp target teams map(a)\n  ;\n}\n",
    );
    site.offsmith().args("reduce kernel.c -t late --out out".split(' ')).assert().success();
    let [Entry { finding, .. }] = &Entry::read_all(&site.path().join("out").join(FINDINGS)).unwrap()[..]
    else {
        panic!("there is not one finding")
    };
    let message = "as the program starts, Failed to build program: LLVM ERROR: planted";
    assert_eq!((finding.outcome, &*finding.message), (Outcome::Ice, message));
    let folder = site.path().join("out").join(FINDINGS).join(&finding.id);
    assert!(!fs::read_to_string(folder.join("README.md")).unwrap().contains("no device is needed"));
    let test = Command::new("./test.sh")
        .env("PREFIX1", site.path().join("wrappers"))
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(test.status.success(), "{test:?}");
}
