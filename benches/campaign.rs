//! Runs the same cases of `all` with and without batches, and measures offsmith's own CPU time.
//!
//! `cargo bench --bench campaign -- [SEEDS [TOOLCHAIN]...]` runs `SEEDS` cases of each dialect on each
//! toolchain. `OFFSMITH` names the binary, for a benchmark that was copied to another machine.

use std::{
    collections::BTreeMap,
    env, fs,
    process::{Command, Stdio},
    time::Instant,
};

use offsmith::internal::{journal, run, run::Cell};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

/// One campaign.
struct Run {
    cells: BTreeMap<String, Cell>,
    seconds: f64,
    /// offsmith's share of the CPU time that it and its children took.
    own_share: f64,
}

impl Run {
    fn new(toolchain: &str, seeds: &str, further: &[&str]) -> Self {
        let binary = env::var_os("OFFSMITH").unwrap_or(env!("CARGO_BIN_EXE_offsmith").into());
        let out = tempfile::tempdir().expect("a temporary folder");
        let start = Instant::now();
        let mut child = Command::new(binary)
            .args(["fuzz", "all", "--no-reduce", "-t", toolchain, "--seeds", &format!("1..{seeds}"), "--out"])
            .arg(out.path())
            .args(further)
            // The driver would otherwise remember the programs that an earlier run had it compile.
            .env("CUDA_CACHE_DISABLE", "1")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("offsmith starts");
        // Its times can be read until it is reaped.
        waitid(WaitId::Pid(Pid::from_child(&child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
            .expect("offsmith ends");
        let (seconds, own_share) = (start.elapsed().as_secs_f64(), own_share(child.id()));
        assert!(child.wait().expect("offsmith ended").success(), "the campaign on {toolchain} failed");
        let mut cells = BTreeMap::new();
        journal::read_cells(out.path(), |cell| drop(cells.insert(cell.case.clone(), cell)))
            .expect("its cells");
        cells.retain(|_, cell| cell.outcome != run::Outcome::NotApplicable);
        Self { cells, seconds, own_share }
    }

    fn rate(&self) -> f64 {
        self.cells.len() as f64 / self.seconds
    }
}

fn own_share(process: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).expect("a process has statistics");
    // After the name come 11 fields, and then the user and system times of itself and of its children.
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
    let ticks: Vec<f64> = fields.map(|field| field.parse().expect("a number")).collect();
    (ticks[0] + ticks[1]) / ticks.iter().sum::<f64>()
}

fn main() {
    let mut arguments = env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let seeds = arguments.next().unwrap_or("50".into());
    let mut toolchains: Vec<String> = arguments.collect();
    if toolchains.is_empty() {
        toolchains.extend(["gcc-12-cpu", "llvm-22-cpu"].map(String::from));
    }
    for toolchain in toolchains {
        // Probing is paid for once, and decides which variants run.
        let first = Run::new(&toolchain, &seeds, &[]);
        let failed = first.cells.values().filter(|cell| cell.outcome.is_failure()).count();
        println!("{toolchain}: {} cases, of which {failed} fail", first.cells.len());
        let [batched, alone] =
            [("batched", &[][..]), ("--batch 1", &["--batch", "1"])].map(|(name, further)| {
                let run = Run::new(&toolchain, &seeds, further);
                println!("  {name}: {:.2} cases/s, own CPU time {:.1}%", run.rate(), 100.0 * run.own_share);
                run
            });
        println!("  gain: {:.2} times", batched.rate() / alone.rate());
        for (case, cell) in &batched.cells {
            let Some(other) = alone.cells.get(case).filter(|other| other.outcome != cell.outcome) else {
                continue;
            };
            let why = if cell.batch_only() {
                ", recorded as the batch's"
            } else if cell.removed != other.removed {
                ", another variant"
            } else {
                ""
            };
            println!("  {case}: {} in a batch and {} alone{why}", cell.outcome, other.outcome);
        }
    }
}
