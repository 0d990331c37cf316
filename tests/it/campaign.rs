//! `gen` and `fuzz`, as a user runs them.

use std::{
    collections::BTreeMap,
    fs,
    process::{Child, Output, Stdio},
    thread,
    time::Duration,
};

use offsmith::internal::{
    finding::Entry,
    run::{Cell, Outcome},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{self, Effect, Fault, Site, wait_until};

const GCC: &str = "gcc-12-host";
/// Cheap cases on the cheapest toolchain.
const FUZZ: &str = "fuzz core --dialect omp-c --no-reduce --jobs 2";

/// An empty site, if GCC is installed.
fn site() -> Option<Site> {
    support::toolchain(GCC).map(|_| Site::new())
}

pub fn run(site: &Site, line: &str) -> Output {
    site.command().args(line.split(' ')).output().unwrap()
}

pub fn succeed(site: &Site, line: &str) -> String {
    let output = run(site, line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn assert_refused(site: &Site, line: &str, reason: &str) {
    let output = run(site, line);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && stderr.contains(reason), "{line}: {stderr}");
}

pub fn start(site: &Site, line: &str) -> Child {
    site.command().args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

/// The finished lines of a folder's cells by case and toolchain, of which none may be there twice.
fn cells(site: &Site, folder: &str) -> BTreeMap<(String, String), Cell> {
    let mut cells = BTreeMap::new();
    let files = fs::read_dir(site.path().join(folder)).into_iter().flatten().flatten();
    for file in files.filter(|file| file.file_name().to_string_lossy().starts_with("cells")) {
        let text = fs::read_to_string(file.path()).unwrap_or_default();
        for line in text.split_inclusive('\n').filter(|line| line.len() > 1 && line.ends_with('\n')) {
            let cell: Cell = serde_json::from_str(line).unwrap();
            assert_eq!(cells.insert((cell.case.clone(), cell.toolchain.clone()), cell), None);
        }
    }
    cells
}

#[test]
fn gen_writes_the_same_folders_at_any_number_of_jobs() {
    let site = Site::new();
    succeed(&site, "gen core:omp-f:1..3 core:acc-c:7 --out one --jobs 1");
    succeed(&site, "gen CORE:omp-f:1..3 core:acc-c:7 --out two --jobs 2");
    let read = |path: &str| fs::read_to_string(site.path().join(path)).unwrap();
    assert_eq!(fs::read_dir(site.path().join("one")).unwrap().count(), 4);
    for file in ["core-omp-f-3/repro.f90", "core-acc-c-7/expected.txt", "core-acc-c-7/case.json"] {
        assert_eq!(read(&format!("one/{file}")), read(&format!("two/{file}")));
    }
    let description: serde_json::Value = serde_json::from_str(&read("one/core-acc-c-7/case.json")).unwrap();
    assert_eq!(
        (&description["case"], &description["sources"][0]),
        (&"core:acc-c:7".into(), &"repro.c".into())
    );
    assert_eq!(succeed(&site, "gen core:acc-c:7"), read("one/core-acc-c-7/repro.c"));
}

#[test]
fn bad_arguments_are_named() {
    let site = Site::new();
    assert_refused(&site, "gen cor:omp-f:1", "core");
    assert_refused(&site, "gen core:omp-f:5..1", "is empty");
    assert_refused(&site, "gen core:7", "STRATUM:DIALECT:SEED");
    assert_refused(&site, "fuzz aloc", "alloc");
    assert_refused(&site, "fuzz core=0", "weight");
    assert_refused(&site, "fuzz --dialect ompf", "omp-f");
    assert_refused(&site, "fuzz --time 10", "unit");
    assert_refused(&site, "fuzz --shard 5/4", "2/4");
    assert!(!site.path().join("offsmith-out").exists());
}

#[test]
fn twenty_kills_lose_no_cell_and_repeat_none() {
    let Some(site) = site() else { return };
    let line = |out| format!("{FUZZ} -t {GCC} --seeds 1..40 --batch 2 --out {out}");
    succeed(&site, &line("unbroken"));
    let mut random = ChaCha8Rng::seed_from_u64(9);
    for kill in 0..20 {
        let before = cells(&site, "broken").len();
        let mut child = start(&site, &line("broken"));
        // Half of the kills come while cells are being written, however slow the machine is.
        if kill % 2 == 1 {
            wait_until(|| cells(&site, "broken").len() > before.min(30));
        }
        thread::sleep(Duration::from_millis(random.random_range(0..150)));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    succeed(&site, &line("broken"));
    assert_eq!(cells(&site, "broken"), cells(&site, "unbroken"));
    assert!(cells(&site, "broken").len() > 35);
    site.assert_no_process_is_left();
}

#[test]
fn shards_and_other_machines_and_later_toolchains_run_the_same_cases() {
    let Some(site) = site().filter(|_| support::toolchain("gcc-12-cpu").is_some()) else { return };
    let shards =
        [1, 2].map(|shard| start(&site, &format!("{FUZZ} -t {GCC} --seeds 3..8 --shard {shard}/2 --out a")));
    assert!(shards.into_iter().all(|shard| shard.wait_with_output().unwrap().status.success()));
    assert!(site.path().join("a/cells-2-of-2.jsonl").exists());
    succeed(&site, &format!("fuzz --no-reduce -t {GCC} --like a --out b"));
    let first = cells(&site, "a");
    assert_eq!((first.len(), &first), (6, &cells(&site, "b")));

    let table = succeed(&site, &format!("{FUZZ} -t {GCC},gcc-12-cpu --seeds 3..8 --out a"));
    let row = table.lines().find(|line| line.starts_with("core")).unwrap();
    assert!(row.matches(" / ").count() == 2 && table.contains("6 cases and 6 cells in"), "{table}");
    let both = cells(&site, "a");
    assert!(first.keys().all(|(case, _)| both.contains_key(&(case.clone(), "gcc-12-cpu".into()))));
}

#[test]
fn a_second_run_is_kept_out_and_sigterm_stops_the_first_cleanly() {
    let Some(site) = site() else { return };
    let line = format!("{FUZZ} -t {GCC} --time 1h --batch 1");
    let first = start(&site, &line);
    wait_until(|| !cells(&site, "offsmith-out").is_empty());
    assert_refused(&site, &line, &format!("in use by process {}", first.id()));
    assert_refused(&site, &format!("{line} --shard 1/2"), "in use");

    kill_process(Pid::from_child(&first), Signal::TERM).unwrap();
    let output = first.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Interrupted"));
    assert_eq!(fs::read_dir(site.path().join("offsmith-out/locks")).unwrap().count(), 0);
    assert!(cells(&site, "offsmith-out").values().all(|cell| cell.outcome != Outcome::Environment));
    site.assert_no_process_is_left();
}

#[test]
fn a_torn_line_and_a_full_disk_lose_nothing() {
    const ROOM_KIB: usize = 8192;
    let Some(site) = site() else { return };
    let line = format!("{FUZZ} -t {GCC} --seeds 1..6 --batch 1");
    // The file starts just below a size limit that the compiler's files stay far from.
    let padding = (" ".repeat(1023) + "\n").repeat(ROOM_KIB - 1);
    let file = site.write("offsmith-out/cells.jsonl", format!("{padding}{{\"version\":1,\"case\":\"core:om"));
    let limited = site.script("limited", &format!("trap '' XFSZ; ulimit -f {ROOM_KIB}; exec \"$@\""));
    let offsmith = site.command();
    let mut command = std::process::Command::new("bash");
    command.arg(limited).arg(offsmith.get_program()).args(line.split(' ')).current_dir(site.path());
    let output =
        command.envs(offsmith.get_envs().map(|(name, value)| (name, value.unwrap()))).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && stderr.contains("cells.jsonl"), "{stderr}");

    let kept = fs::read_to_string(&file).unwrap().split_off(padding.len());
    assert!((1..6).contains(&kept.lines().count()) && kept.ends_with("}\n"), "{kept}");
    fs::write(file, kept).unwrap();
    succeed(&site, &line);
    assert_eq!(cells(&site, "offsmith-out").len(), 6);
}

#[test]
fn a_compiler_that_vanishes_loses_nothing_and_is_no_finding() {
    let Some(gcc) = support::toolchain(GCC) else { return };
    let site = Site::new();
    let vanish =
        Effect::Compiler(r#"[[ -e $OFFSMITH_TEST_SITE/stay ]] || mv "$0" "$OFFSMITH_TEST_SITE/gone""#);
    site.plant("mine", &gcc, &[Fault { when: &["@@offsmith"], effect: vanish }]);
    let line = "fuzz core --dialect omp-c -t mine --seeds 1..12 --batch 1 --jobs 1";
    assert_refused(&site, line, "mine stopped working");
    assert!(cells(&site, "offsmith-out").values().all(|cell| !cell.outcome.is_failure()));
    assert!(!site.path().join("offsmith-out/findings").exists());

    site.write("stay", "");
    fs::rename(site.path().join("gone"), site.path().join("wrappers/mine-c")).unwrap();
    succeed(&site, &format!("{line} --no-reduce"));
    let cells = cells(&site, "offsmith-out");
    assert!(cells.len() == 12 && cells.values().all(|cell| cell.outcome != Outcome::Environment));
}

#[test]
fn a_frequent_bug_is_one_finding_that_later_cases_avoid() {
    let Some(gcc) = support::toolchain(GCC) else { return };
    let site = Site::new();
    let crash =
        Effect::Compiler("echo 'x.c:1:1: internal compiler error: in planted, at omp.cc:1' >&2; exit 1");
    site.plant("mine", &gcc, &[Fault { when: &["omp.* teams"], effect: crash }]);
    let line = "fuzz core --dialect omp-c -t mine --jobs 2";
    let first = run(&site, &format!("{line} --seeds 1..24 --fail-on-new"));
    let summary = String::from_utf8_lossy(&first.stdout);
    let crashes = cells(&site, "offsmith-out").values().filter(|cell| cell.outcome == Outcome::Ice).count();
    assert!(first.status.code() == Some(1) && crashes >= 8, "{summary}");
    let findings = Entry::read_all(&site.path().join("offsmith-out/findings")).unwrap();
    let planted: Vec<_> = findings.iter().filter(|entry| entry.finding.message.contains("planted")).collect();
    assert!(planted.len() == 1 && planted[0].cell_count() >= crashes, "{summary}");
    succeed(&site, &format!("{line} --seeds 1..24 --fail-on-new"));

    // Every other seed of this shard is a multiple of 10, and so has the hazard left in.
    succeed(&site, &format!("{line} --seeds 25..104 --shard 5/5 --no-reduce"));
    let seed = |cell: &Cell| cell.case.rsplit(':').next().unwrap().parse::<u64>().unwrap();
    let later = cells(&site, "offsmith-out").into_values().filter(|cell| seed(cell) > 24);
    let (unmodified, others): (Vec<_>, Vec<_>) = later.partition(|cell| seed(cell) % 10 == 0);
    assert!(
        unmodified
            .iter()
            .filter(|cell| cell.spared.is_some())
            .all(|cell| !cell.removed.contains(&"omp.teams".into()))
    );
    assert!(unmodified.iter().any(|cell| cell.outcome == Outcome::Ice));
    assert!(others.iter().all(|cell| !cell.message.contains("planted")), "{others:?}");
    assert!(others.iter().any(|cell| cell.removed.contains(&"omp.teams".into()) && cell.variant.is_some()));
}
