//! Sends kills, outages and damaged caches to a running campaign at random moments.
//!
//! `cargo bench --bench soak -- [EVENTS [SEED]]` needs gcc-12, and takes about a second for each event.
//! It fails if they give a finding, or if a cell is lost or recorded twice. `OFFSMITH` names another binary.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use offsmith::internal::{
    base::write_file,
    finding::{FINDINGS, SET_ASIDE},
    generate::CaseId,
    journal::{CELLS, read_journals},
    run::{Cell, Outcome},
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use rustix::process::{Pid, Signal, kill_process};

/// Small cases in which GCC 12 has no bug, so that every failure comes from an event.
const STRATUM: &str = "version = 1
features = ['omp.teams', 'omp.distribute', 'omp.parallel', 'omp.for', 'omp.combined', 'omp.map-to']
main_share = 0.0
[sizes]
host_statements = [1, 2]
variables = [1, 3]
kernel_statements = [1, 2]
trip_counts = [[3, 1], [17, 1]]
";
const STUCK: Duration = Duration::from_secs(180);
const EVENTS: [&str; 6] = ["KILL", "TERM", "INT", "build-outage", "run-outage", "damaged cache"];

/// A folder with a campaign on a compiler that fails, or whose programs do, while a file of an outage's name exists.
struct Site(PathBuf);

impl Site {
    fn new() -> Self {
        let site = tempfile::tempdir().expect("a temporary folder").keep();
        let fail = |outage: &str, words: &str| {
            format!("#!/bin/sh\n[ -e {:?} ] && {{ echo '{words}' >&2; exit 1; }}\n", site.join(outage))
        };
        let compiler = fail("build-outage", "Error: the token dispenser is having a lie-down")
            + &format!(
                "gcc-12 \"$@\" || exit\n[ -x repro ] && ! [ -e real ] || exit 0\nmv repro real && cp {:?} repro\n",
                site.join("run")
            );
        let program =
            fail("run-outage", "nodewarden: come back after lunch") + "exec \"${0%repro}real\" \"$@\"\n";
        let config = format!(
            "version = 1\ndiscover = false\ngrammars = ['.']\n[[toolchain]]\nname = 'gcc'\npreset = 'gcc'\n\
             c = {:?}\ntarget = 'cpu'\noptimize = '-O0'\ndialects = ['omp-c']\n",
            site.join("cc")
        );
        let stratum = STRATUM.to_owned();
        for (name, text) in
            [("cc", compiler), ("run", program), ("offsmith.toml", config), ("strata/calm.toml", stratum)]
        {
            write_file(&site.join(name), text).expect("a writable folder");
        }
        Self(site)
    }

    fn fuzz(&self, end: &str) -> Child {
        let log = File::options().append(true).create(true).open(self.0.join("log")).expect("a log");
        Command::new(env::var_os("OFFSMITH").unwrap_or(env!("CARGO_BIN_EXE_offsmith").into()))
            .args(["fuzz", "calm", "--batch=2", "--jobs=2", "--out=out", end])
            .current_dir(&self.0)
            .env("OFFSMITH_CACHE", self.0.join("cache"))
            .env("OFFSMITH_DATA", self.0.join("data"))
            .stdout(Stdio::null())
            .stderr(log)
            .spawn()
            .expect("offsmith starts")
    }

    /// Every line of cells by seed, of which none may be damaged or there twice.
    fn cells(&self) -> BTreeMap<u64, Cell> {
        let mut cells = BTreeMap::new();
        let damage = read_journals(&self.0.join("out"), CELLS, |cell: Cell| {
            let seed = cell.case.parse::<CaseId>().expect("a case").seed;
            assert_eq!(cells.insert(seed, cell), None, "a cell is recorded twice");
        });
        assert_eq!(damage, Ok(Vec::new()));
        cells
    }

    fn correct(&self) -> BTreeMap<u64, Cell> {
        self.cells().into_iter().filter(|(_, cell)| cell.outcome == Outcome::Correct).collect()
    }

    fn damage_cache(&self, random: &mut ChaCha8Rng) {
        let Some(file) = files(&self.0.join("cache")).choose(random).cloned() else { return };
        let mut bytes = fs::read(&file).unwrap_or_default();
        // The campaign may be replacing the file just now.
        let _ = match random.random_range(0..3) {
            0 => fs::remove_file(file),
            1 => fs::write(file, &bytes[..bytes.len() / 2]),
            _ => {
                bytes.reverse();
                fs::write(file, bytes)
            }
        };
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths: BTreeSet<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
    paths.into_iter().flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn main() {
    let mut numbers = env::args().skip(1).filter(|word| !word.starts_with("--"));
    let mut number = |default| numbers.next().map_or(default, |word| word.parse().expect("a number"));
    let (events, mut random) = (number(200), ChaCha8Rng::seed_from_u64(number(1)));
    let site = Site::new();
    println!("in {}, which stays if a check fails", site.0.display());
    assert!(site.fuzz("--seeds=1..2").wait().expect("its status").success(), "see its log");

    let (mut child, mut correct) = (site.fuzz("--time=1h"), site.correct());
    for number in 1..=events {
        // Two events in three come while cells are being made, however long a slow machine takes to start.
        let began = Instant::now();
        while number % 3 != 0 && site.correct().len() == correct.len() {
            assert!(began.elapsed() < STUCK, "the campaign has not recovered; see its log");
            if child.try_wait().expect("its status").is_some() {
                child = site.fuzz("--time=1h");
            }
            thread::sleep(Duration::from_millis(100));
        }
        thread::sleep(Duration::from_millis(random.random_range(0..600)));
        let event = *EVENTS.choose(&mut random).expect("there are events");
        let signals = [("KILL", Signal::KILL), ("TERM", Signal::TERM), ("INT", Signal::INT)];
        if let Some((_, signal)) = signals.iter().find(|(name, _)| *name == event) {
            kill_process(Pid::from_child(&child), *signal).expect("it has not been reaped");
            child.wait().expect("its status");
        } else if event.ends_with("outage") {
            fs::write(site.0.join(event), "").expect("a writable folder");
            thread::sleep(Duration::from_millis(random.random_range(50..1500)));
            fs::remove_file(site.0.join(event)).expect("a writable folder");
        } else {
            site.damage_cache(&mut random);
        }
        if child.try_wait().expect("its status").is_some() {
            child = site.fuzz("--time=1h");
        }
        let cells = site.cells();
        assert!(correct.iter().all(|(seed, cell)| cells.get(seed) == Some(cell)), "a cell is lost");
        println!("{number:4} {event:14} {} cells", cells.len());
        correct.extend(site.correct());
    }
    child.kill().and_then(|()| child.wait()).expect("it ends");

    let last = *site.cells().keys().last().expect("the first run made cells");
    assert!(site.fuzz(&format!("--seeds=1..{last}")).wait().expect("its status").success(), "see its log");
    for kind in [FINDINGS, SET_ASIDE] {
        assert_eq!(files(&site.0.join("out").join(kind)), Vec::<PathBuf>::new());
    }
    let cells = site.cells();
    assert!(cells.keys().copied().eq(1..=last), "a cell is lost");
    assert!(correct.iter().all(|(seed, cell)| cells[seed] == *cell), "a cell was replaced");
    let spoilt: Vec<_> = cells.values().filter(|cell| cell.outcome != Outcome::Correct).collect();
    assert!(spoilt.is_empty(), "spoilt cells were not run again: {spoilt:?}");
    assert!(!fs::read_to_string(site.0.join("log")).expect("a log").contains("panicked"));
    println!("{events} events: {last} cells, each once and correct, and no finding");
    fs::remove_dir_all(site.0).expect("a writable folder");
}
