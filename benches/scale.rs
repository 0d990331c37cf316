//! The time and memory that resuming and reporting take as a campaign grows to 2.6 million cells.
//!
//! `cargo bench --bench scale` runs a small real campaign on GCC's two CPU toolchains, and repeats
//! its cells under further seeds. Its 500 findings are made from the corpus's. Each measurement is a process of its own, for its peak memory.

use std::{env, fs, path::Path, process::Command, process::ExitCode, time::Instant};

use offsmith::internal::{
    finding::{Decision, Entry, FINDINGS, built_in},
    journal::{CELLS, DECISIONS, Journal, Ruling, Shard, read_cells},
    run::{Cell, Outcome},
};

/// With this variable set, the benchmark is offsmith, and writes its peak memory to the file it names.
const PEAK_FILE: &str = "OFFSMITH_BENCH_PEAK";
const SIZES: [u64; 3] = [650_000, 1_300_000, 2_600_000];
const FINDING_COUNT: usize = 500;
const REAL_SEEDS: u64 = 10;
/// One cell in this many is made to fail, and every other failure has a decision.
const FAILING: u64 = 20;
const FUZZ: &str = "fuzz core --dialect omp-c --no-reduce";

fn main() -> ExitCode {
    if let Some(file) = env::var_os(PEAK_FILE) {
        let status = offsmith::cli::main();
        let memory = fs::read_to_string("/proc/self/status").expect("Linux");
        let peak = memory.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        fs::write(file, peak.expect("a peak").trim()).expect("a writable folder");
        return status;
    }
    let site = tempfile::tempdir().expect("a temporary folder");
    let (site, out) = (site.path(), site.path().join("offsmith-out"));
    let version = Command::new("gcc").arg("-dumpversion").output().expect("GCC").stdout;
    let major = String::from_utf8_lossy(&version).trim().split('.').next().unwrap_or_default().to_owned();
    let fuzz = |seeds| format!("{FUZZ} -t gcc-{major}-host,gcc-{major}-cpu --seeds 1..{seeds}");
    measure(site, &fuzz(REAL_SEEDS));
    let mut real = Vec::new();
    read_cells(&out, |cell| real.push(cell)).expect("the cells");

    for (finding, number) in built_in().iter().cycle().take(FINDING_COUNT).zip(0..) {
        // Another family and another text make it a bug of its own.
        let mut finding = finding.clone();
        finding.id = format!("{}-{number:06x}", finding.id);
        finding.matrix.iter_mut().for_each(|row| row.toolchain.family += &number.to_string());
        finding.reproducer.sources[0].text.extend(format!("{:number$}\n", "").bytes());
        Entry::create(&out.join(FINDINGS), finding).expect("room on the disk");
    }

    println!("{:>9} {:>8} {:>19} {:>19}", "cells", "file", "resume", "report");
    let mut rounds = 1;
    for size in SIZES {
        let wanted = size.div_ceil(real.len() as u64);
        grow(&out, &real, rounds..wanted);
        rounds = wanted;
        let bytes = || fs::metadata(out.join("cells.jsonl")).expect("the cells").len();
        let before = bytes();
        let (resume, report) = (measure(site, &fuzz(rounds * REAL_SEEDS)), measure(site, "report"));
        assert_eq!(bytes(), before, "every cell was there already");
        println!("{:>9} {:>5} MB {resume} {report}", rounds * real.len() as u64, before / 1_000_000);
    }
    ExitCode::SUCCESS
}

/// Adds the real cells again in each round, with the seeds of that round.
fn grow(out: &Path, real: &[Cell], rounds: std::ops::Range<u64>) {
    let [mut cells, mut decisions] =
        [CELLS, DECISIONS].map(|stem| Journal::open(out, stem, Shard::WHOLE).expect("a journal"));
    for round in rounds {
        let (mut copies, mut rulings) = (real.to_vec(), Vec::new());
        for (cell, number) in copies.iter_mut().zip(round * real.len() as u64..) {
            let (series, seed) = cell.case.rsplit_once(':').expect("a case");
            cell.case = format!("{series}:{}", seed.parse::<u64>().expect("a seed") + round * REAL_SEEDS);
            if number % FAILING == 0 {
                cell.outcome = Outcome::RunError;
                cell.message = format!("libgomp: [{:#x},+400] is not mapped", 16 * number);
            }
            if number % (2 * FAILING) == 0 {
                rulings.push(Ruling::new(cell, Decision::NotReproduced));
            }
        }
        cells.append(&copies).and_then(|()| decisions.append(&rulings)).expect("room on the disk");
    }
}

/// The wall time and peak memory of one offsmith command.
fn measure(site: &Path, line: &str) -> String {
    let (peak, start) = (site.join("peak"), Instant::now());
    let mut command = Command::new(env::current_exe().expect("this program"));
    command
        .args(line.split(' '))
        .current_dir(site)
        .env(PEAK_FILE, &peak)
        .env("OFFSMITH_CACHE", site.join("cache"))
        .env("OFFSMITH_DATA", site.join("data"));
    let output = command.output().expect("a process");
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    let kib: f64 = fs::read_to_string(peak).expect("the peak").parse().expect("a number");
    format!("{seconds:>8.2} s {:>5.0} MB", kib * 1024.0 / 1e6)
}
