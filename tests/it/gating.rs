//! A compiler engineer's commands: `fuzz --baseline`, `--with` and `--flags`, and `replay --bisect` and `--keep`.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use offsmith::internal::{
    finding::{Entry, FINDINGS, Standing},
    journal::read_cells,
    run::{Cell, Outcome},
};

use crate::support::{self, Effect, Fault, Site};

const TINY: &str = "version = 1\nfeatures = ['omp.teams', 'omp.distribute', 'omp.parallel', 'omp.for', 'omp.simd', \
                    'omp.combined', 'omp.implied-map', 'omp.map-to', 'omp.map-from', 'omp.private', 'omp.firstprivate']\n\
                    [sizes]\nhost_statements = [1, 1]\nvariables = [1, 2]\nexpression_depth = [0, 1]\n";
const FUZZ: &str = "fuzz tiny --dialect omp-c --rediscover --out out";
const KERNEL: &str =
    "int main(void) {\n  int s;\n#pragma omp target map(from: s)\n  s = 0;\n  return s;\n}\n";

/// A site with the stratum `tiny`, and only the toolchains that are configured there.
fn site() -> Site {
    let site = Site::new();
    site.configure("grammars = ['.']\ndiscover = false");
    site.write("strata/tiny.toml", TINY);
    site
}

/// The exit status, and all that the command printed.
fn run(site: &Site, line: &str) -> (i32, String) {
    let output = site.offsmith().args(shlex::split(line).unwrap()).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    )
}

fn cells(site: &Site) -> Vec<Cell> {
    let mut cells = Vec::new();
    read_cells(&site.path().join("out"), |cell| cells.push(cell)).unwrap();
    cells
}

fn crash_on<'a>(when: &'a [&'a str], commands: &'a str) -> Fault<'a> {
    Fault { when, effect: Effect::Compiler(commands) }
}

#[test]
fn only_what_a_patch_breaks_is_triaged_and_it_stays_a_failure_on_a_retry() {
    let (site, Some(real)) = (site(), support::toolchain("gcc-12-host")) else { return };
    let ice = |place: &str| format!("echo 'internal compiler error: in {place}' >&2; exit 4");
    let [old, new, mended] = ["old", "new", "mended"].map(ice);
    let both = || crash_on(&["omp.* simd"], &old);
    site.plant("before", &real, &[both(), crash_on(&["omp.* teams"], &mended)]);
    site.plant("after", &real, &[both(), crash_on(&["omp.* parallel", "!omp.* teams"], &new)]);
    // Each aim gives cases with one of the three.
    site.write(
        "strata/bare.toml",
        "version = 1\nfeatures = ['omp.combined']\n[sizes]\nhost_statements = [1, 1]",
    );
    let gate = "fuzz bare --dialect omp-c --rediscover --out out -t after --baseline before --seeds 1..2";
    let line = format!("{gate} --with simd --with teams --with parallel");

    let (status, said) = run(&site, &line);
    assert_eq!(status, 1, "{said}");
    assert!(said.contains("now ice: internal compiler error: in new"), "{said}");
    assert!(said.contains("was ice: internal compiler error: in mended"), "{said}");
    let cells = cells(&site);
    assert!(cells.iter().any(|cell| cell.message.ends_with("in old")));
    assert!(
        cells.chunks(2).all(|pair| (&pair[0].case, &pair[0].program) == (&pair[1].case, &pair[1].program))
    );
    let findings = Entry::read_all(&site.path().join("out").join(FINDINGS)).unwrap();
    assert_eq!(
        Vec::from_iter(findings.iter().map(|it| &*it.finding.message)),
        ["internal compiler error: in new"]
    );
    assert_eq!(findings[0].finding.row("before").unwrap().standing, Standing::Correct);
    let junit = fs::read_to_string(site.path().join("out/junit.xml")).unwrap();
    let regressions = cells.iter().filter(|cell| cell.message.ends_with("in new")).count();
    assert!(
        junit.contains("tests=\"6\"") && junit.contains(&format!("failures=\"{regressions}\"")),
        "{junit}"
    );
    assert!(!site.path().join("data").exists(), "a patch's bugs have reached the user's store");
    assert_eq!(run(&site, &line).0, 1);

    // The patch is put right, and the folder stays.
    fs::copy(site.path().join("wrappers/before-c"), site.path().join("wrappers/after-c")).unwrap();
    let (status, said) = run(&site, gate);
    assert!(status == 0 && said.contains("2 have the same outcome on both"), "{said}");
}

#[test]
fn a_flaky_failure_of_both_is_no_regression() {
    let (site, Some(real)) = (site(), support::toolchain("gcc-12-host")) else { return };
    let effect = Effect::Program("((RANDOM % 2)) && exit 3; exec \"$0.real\" \"$@\"");
    site.plant("flaky", &real, &[Fault { when: &["omp.* parallel"], effect }]);
    let (status, said) = run(&site, &format!("{FUZZ} -t flaky --baseline flaky --seeds 1..12 --batch 1"));
    assert!(status == 0 && said.contains("0 regressions") && said.contains("0 fixed"), "{said}");
}

#[test]
fn aiming_finds_a_lost_feature_that_the_stratum_lacks() {
    let (site, Some(real)) = (site(), support::toolchain("gcc-12-host")) else { return };
    site.plant("before", &real, &[]);
    let sorry = "echo 'sorry, unimplemented: planted' >&2; exit 1";
    site.plant("after", &real, &[crash_on(&["collapse.*lastprivate|lastprivate.*collapse"], sorry)]);
    let (status, said) = run(
        &site,
        &format!("{FUZZ} -t after --baseline before --seeds 1..3 --no-reduce --with collapse+lastprivate"),
    );
    assert!(status == 1 && said.contains("now unsupported") && said.contains("3 of 3 on after"), "{said}");
    let (status, program) = run(&site, "gen tiny+collapse+lastprivate:omp-c:2");
    assert!(status == 0 && program.contains("lastprivate("), "{program}");

    let (status, said) = run(&site, "fuzz --with colapse+private");
    assert!(status == 2 && said.contains("did you mean `collapse`"), "{said}");
}

#[test]
fn a_patch_that_breaks_the_canary_is_a_regression() {
    let (site, Some(_)) = (site(), support::toolchain("gcc-12-host")) else { return };
    site.script("cc", "[[ $* == *canary.c* ]] && { echo 'internal compiler error: planted' >&2; exit 4; }\nexec gcc-12 \"$@\"");
    site.configure("[[toolchain]]\nname = 'before'\npreset = 'gcc'\nc = 'gcc-12'");
    site.configure("[[toolchain]]\nname = 'after'\npreset = 'gcc'\nc = './cc'");
    let (status, said) = run(&site, &format!("{FUZZ} -t after --baseline before --junit gate.xml"));
    assert!(status == 1 && said.contains("the omp-c canary"), "{said}");
    assert!(fs::read_to_string(site.path().join("gate.xml")).unwrap().contains("failures=\"2\""));
}

#[test]
fn a_focus_that_never_occurs_is_refused_with_what_it_needs() {
    let site = site();
    site.write("strata/blind.toml", "version = 1\ninclude = ['tiny']\nfocus = ['omp.mapper']");
    let (status, said) = run(&site, "fuzz blind");
    assert!(status == 2 && said.contains("`omp.mapper` as a focus") && said.contains("record"), "{said}");
}

#[test]
fn every_compiler_runs_the_same_cases_at_each_level() {
    let (site, Some(_)) = (site(), support::toolchain("gcc-12-host")) else { return };
    for name in ["one", "two"] {
        site.configure(&format!("[[toolchain]]\nname = '{name}'\npreset = 'gcc'\nc = 'gcc-12'"));
    }
    let (status, said) = run(&site, &format!("{FUZZ} --no-reduce --seeds 14..41"));
    assert!(status == 0 && said.contains("at -O0-g") && said.contains("at -O3"), "{said}");
    let cells = cells(&site);
    let cases = |name: &str| {
        BTreeSet::from_iter(cells.iter().filter(|cell| cell.toolchain == name).map(|cell| &cell.case))
    };
    for level in ["", "-O0-g", "-O3"] {
        assert!(!cases(&format!("one{level}")).is_empty(), "{level}");
        assert_eq!(cases(&format!("one{level}")), cases(&format!("two{level}")));
    }
    assert_eq!(cells.len(), 2 * 28);
    // Or else `reduce --from` would take it for another build.
    assert_eq!(site.toolchain("one").at_level("O3").unwrap().record(), site.toolchain("one-O3").record());
}

#[test]
fn flags_are_columns_and_a_leak_is_no_failure() {
    let (site, Some(_)) = (site(), support::toolchain("gcc-12-cpu")) else { return };
    site.configure("[[toolchain]]\nname = 'gcc'\nlike = 'gcc-12-cpu'\ndialects = ['omp-f']");
    let fuzz = "fuzz tiny -t gcc --rediscover --no-reduce --seeds 1..2 --out out --flags";
    let (status, said) = run(&site, &format!("{fuzz} -fsanitize=address"));
    let columns = BTreeSet::from_iter(cells(&site).into_iter().map(|cell| (cell.toolchain, cell.outcome)));
    let wanted = ["gcc", "gcc+fsanitize-address"].map(|name| (name.to_owned(), Outcome::Correct));
    assert_eq!((status, columns), (0, wanted.into()), "{said}");
    for (flags, complaint) in
        [("-fdefault-real-8", "changes the size of types"), ("-fnonesuch", "no toolchain works")]
    {
        let (status, said) = run(&site, &format!("{fuzz} {flags}"));
        assert!(status == 2 && said.contains(complaint), "{said}");
    }
}

#[test]
fn a_flag_that_crashes_the_compiler_on_the_canary_is_a_finding() {
    let (site, Some(_)) = (site(), support::toolchain("gcc-12-host")) else { return };
    let crash = "[[ $* == *-fno-common* && $* == *.c* ]] && { echo 'internal compiler error: in planted' >&2; exit 4; }";
    site.script("cc", &format!("{crash}\nexec gcc-12 \"$@\""));
    site.configure("[[toolchain]]\nname = 'gcc'\npreset = 'gcc'\nc = './cc'\ndialects = ['omp-c']");
    let (status, said) = run(&site, &format!("{FUZZ} -t gcc --seeds 1..1 --fail-on-new --flags -fno-common"));
    let findings = Entry::read_all(&site.path().join("out").join(FINDINGS)).unwrap();
    assert!(status == 1 && findings.len() == 1, "{said}");
    assert_eq!(findings[0].finding.flags, ["-fno-common"]);
}

#[test]
fn git_bisect_finds_the_planted_commit_among_broken_builds() {
    let (site, Some(_), Some(git)) = (site(), support::toolchain("gcc-12-host"), support::program("git"))
    else {
        return;
    };
    let git = |words: &[&str]| {
        let mut command = Command::new(&git);
        command
            .current_dir(site.path())
            .envs(site.command().get_envs().filter_map(|(name, value)| Some((name, value?))));
        let identity =
            ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
        let output = command.args(identity).args(words).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let ice = |place| {
        format!(
            "[[ $* == *.c* && $* != *canary* && $* != *claim* ]] && {{ echo 'internal compiler error: in {place}' >&2; exit 4; }}"
        )
    };
    git(&["init", "-q"]);
    for number in 0..12 {
        let start = match number {
            2 | 9 => "exit 1".to_owned(),
            4 => ice("other"),
            5 => "[[ $* == *-o* ]] && { echo \"cannot execute 'cc1'\" >&2; exit 1; }".to_owned(),
            7.. => ice("planted"),
            _ => String::new(),
        };
        site.script("cc", &format!("# {number}\n{start}\nexec gcc-12 \"$@\""));
        git(&["add", "cc"]);
        git(&["commit", "-qm", &format!("commit {number}")]);
    }
    site.configure("[[toolchain]]\nname = 'trunk'\npreset = 'gcc'\nc = './cc'\ndialects = ['omp-c']");
    site.write("kernel.c", KERNEL);
    assert_eq!(run(&site, "reduce kernel.c --out out").0, 0);
    let entry = Entry::read_all(&site.path().join("out").join(FINDINGS)).unwrap().remove(0);

    git(&["bisect", "start", "HEAD", "HEAD~11"]);
    let said = git(&[
        "bisect",
        "run",
        env!("CARGO_BIN_EXE_offsmith"),
        "replay",
        entry.folder.to_str().unwrap(),
        "--bisect",
    ]);
    assert_eq!(git(&["log", "-1", "--format=%s", "refs/bisect/bad"]), "commit 7\n", "{said}");
    assert!(git(&["bisect", "log"]).contains("# skip"), "{said}");
    for slip in ["replay nonesuch --bisect", "replay --bisect --nonesuch"] {
        assert_eq!(run(&site, slip).0, 125);
    }
}

#[test]
fn a_kept_build_can_be_made_again_and_stopped_in_a_region() {
    let (site, Some(_), Some(_)) = (Site::new(), support::toolchain("gcc-12-cpu"), support::program("gdb"))
    else {
        return;
    };
    site.write("kernel.c", KERNEL);
    let line = "replay kernel.c -t gcc-12-cpu-O0-g --keep kept";
    assert_eq!(run(&site, line).0, 0);
    let script = |name: &str, words: &[&str]| {
        Command::new(site.path().join("kept").join(name)).args(words).output().unwrap()
    };
    fs::remove_file(site.path().join("kept/repro")).unwrap();
    assert!(script("build.sh", &[]).status.success() && script("launch.sh", &[]).status.success());
    let steps =
        ["set follow-fork-mode child", "break main._omp_fn.0", "run"].map(|step| ["-ex", step]).concat();
    let session = script("launch.sh", &[&["gdb", "-nx", "-batch"], &steps[..]].concat());
    assert!(String::from_utf8_lossy(&session.stdout).contains("s = 0;"), "{session:?}");

    let (status, said) = run(&site, line);
    assert!(status == 2 && said.contains("not empty"), "{said}");
}

/// Links each file of `from` into `to`, or into the folder that `elsewhere` gives for its name.
fn spread(from: &Path, to: &Path, elsewhere: impl Fn(&str) -> Option<&'static str>) {
    for file in fs::read_dir(from).unwrap().flatten() {
        let folder = to.join(elsewhere(&file.file_name().to_string_lossy()).unwrap_or_default());
        fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(file.path(), folder.join(file.file_name())).unwrap();
    }
}

#[test]
fn a_gcc_build_tree_runs_its_own_compiler_and_libraries_on_the_cpu_device() {
    let (site, Some(_)) = (site(), support::toolchain("gcc-12-cpu")) else { return };
    let ask = |question: String| {
        String::from_utf8(Command::new("gcc-12").arg(question).output().unwrap().stdout).unwrap()
    };
    let cc1 = ask("-print-prog-name=cc1".to_owned());
    let crash = "[[ $* == *kernel.c* ]] && { echo 'internal compiler error: in the_tree' >&2; exit 4; }";
    site.script("build/gcc/cc1", &format!("{crash}\nexec {} \"$@\"", cc1.trim()));
    site.script("build/gcc/xgcc", "exec gcc-12 \"$@\"");
    site.script("build/gcc/gfortran", "exec gfortran-12 \"$@\"");
    for (library, number) in [("libgomp", 1), ("libgfortran", 5)] {
        let (name, folder) =
            (format!("{library}.so.{number}"), format!("build/x86_64-pc-linux-gnu/{library}/.libs"));
        let file = site.write(
            &format!("{folder}/{name}"),
            fs::read(ask(format!("-print-file-name={name}")).trim()).unwrap(),
        );
        std::os::unix::fs::symlink(&name, file.with_file_name(format!("{library}.so"))).unwrap();
    }
    site.configure("[[toolchain]]\nname = 'tree'\npreset = 'gcc'\ntarget = 'cpu'\nroot = 'build'\ndialects = ['omp-c', 'omp-f']");
    let tree = site.toolchain("tree");
    assert!(tree.is_cpu_device() && tree.dialects().len() == 2);
    // Only the system's have a path.
    assert!(
        ["libgomp.so.1", "libgfortran.so.5"].iter().all(|name| tree.record().libraries.contains_key(*name)),
        "{tree:?}"
    );
    site.write("kernel.c", KERNEL);
    assert!(run(&site, "replay kernel.c").1.contains("in the_tree"));

    // A failed build must not leave the system's compiler to answer.
    site.write("build/gcc/config.status", "");
    ["xgcc", "gfortran"]
        .iter()
        .for_each(|driver| fs::remove_file(site.path().join("build/gcc").join(driver)).unwrap());
    assert_eq!(run(&site, "replay kernel.c -t tree --bisect").0, 125);
}

#[test]
fn an_llvm_build_tree_finds_its_run_time_libraries() {
    let (site, Some(_), Some(clang)) =
        (site(), support::toolchain("llvm-22-cpu"), support::program("clang-22"))
    else {
        return;
    };
    let (clang, build) = (clang.canonicalize().unwrap(), site.path().join("build"));
    let installed = clang.ancestors().nth(2).unwrap();
    spread(&installed.join("bin"), &build.join("bin"), |name| {
        ["clang", "flang"].contains(&name).then_some("unused")
    });
    fs::copy(&clang, build.join("bin/clang")).unwrap();
    spread(&installed.join("lib"), &build.join("lib"), |name| match name.split('.').next()? {
        "libomp" => Some("../runtimes/runtimes-bins/openmp/runtime/src"),
        "libomptarget" => Some("../runtimes/runtimes-bins/offload"),
        _ => None,
    });
    site.write("build/CMakeCache.txt", "");
    site.configure("[[toolchain]]\nname = 'tree'\npreset = 'llvm'\ntarget = 'cpu'\nroot = 'build'");
    let record = site.toolchain("tree").record();
    assert!(record.libraries.keys().any(|name| name.starts_with("libomptarget")), "{record:?}");
}
