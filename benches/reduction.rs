//! Times triage on 30 frozen failures: 15 real ones of GCC 12 and LLVM 22, and 15 that wrappers plant.
//!
//! `cargo bench --bench reduction -- [NUMBER]...` runs all, or those named. `OFFSMITH` names another binary, and
//! `OFFSMITH_0_1_0` one of that release to run in its place, which generates these very programs. The findings
//! stay under the target folder, to be read. Three maps of number 19 have gained the `always` that the oracle demands.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::{env, fs, io::Read, path::Path, process::Command};

use flate2::read::GzDecoder;
use offsmith::internal::{
    finding::{Entry, FINDINGS, SET_ASIDE, Tree},
    ir::Program,
    journal::{CELLS, Journal, Shard, store_tree},
    run::{Cell, Outcome},
};
use support::{Effect, Fault, Site};

/// A failure that release 0.1.0's benchmark chose.
#[derive(serde::Deserialize)]
struct Frozen {
    case: String,
    /// A real one, or `planted-N` for GCC 12 with the fault at that position.
    toolchain: String,
    outcome: Outcome,
    message: String,
    program: Program,
}

const CRASH: Effect<'_> = Effect::Program("kill -SEGV $$");
const ICE: Effect<'_> = Effect::Compiler("echo 'internal compiler error: Segmentation fault' >&2; exit 4");
const FAULTS: [Fault<'_>; 6] = [
    Fault { when: &[r"reduction\("], effect: Effect::Edit(r"s/reduction\([^:]*: /firstprivate(/") },
    Fault {
        when: &[r"map\(from:|copyout\("],
        effect: Effect::Edit(r"s/map\(from:/map(alloc:/; s/copyout\(/create(/"),
    },
    Fault { when: &[r"firstprivate\("], effect: Effect::Edit(r"s/firstprivate\(/private(/") },
    Fault {
        when: &[r"map\(to:|copyin\("],
        effect: Effect::Edit(r"s/map\(to:/map(alloc:/; s/copyin\(/create(/"),
    },
    Fault { when: &[r"collapse\(.*reduction\(|reduction\(.*collapse\("], effect: ICE },
    Fault { when: &["(omp target|acc) data", "num_teams|num_gangs"], effect: CRASH },
];

/// The CPU time of all children that have ended, and of theirs.
fn core_seconds() -> f64 {
    let stat = procfs::process::Process::myself().and_then(|myself| myself.stat()).expect("our statistics");
    (stat.cutime + stat.cstime) as f64 / procfs::ticks_per_second() as f64
}

/// A site whose only toolchain, `mine`, has the failure, with a campaign in which it failed.
fn site(frozen: &Frozen) -> Site {
    let site = Site::new();
    if let Some(fault) = frozen.toolchain.strip_prefix("planted-") {
        let fault = &FAULTS[fault.parse::<usize>().expect("a number")];
        site.plant("mine", &support::toolchain("gcc-12-cpu").expect("GCC 12"), std::slice::from_ref(fault));
        // A fault can turn a loop's bound into garbage, and the program is then slow without end.
        site.configure("run-limit = '1s'");
    } else {
        site.configure(&format!("[[toolchain]]\nname = 'mine'\nlike = '{}'", frozen.toolchain));
    }
    let campaign = site.path().join("campaign");
    let tree = store_tree(&campaign, &Tree::One(Box::new(frozen.program.clone()))).expect("a stored tree");
    let cell = Cell { tree: Some(tree), ..Cell::new(&frozen.case, "mine", frozen.outcome, &frozen.message) };
    Journal::open(&campaign, CELLS, Shard::WHOLE)
        .and_then(|mut cells| cells.append(&[cell]))
        .expect("a cell");
    site
}

fn main() {
    let chosen: Vec<usize> = env::args().filter_map(|argument| argument.parse().ok()).collect();
    let old = env::var_os("OFFSMITH_0_1_0");
    let binary = old.clone().or(env::var_os("OFFSMITH")).unwrap_or(env!("CARGO_BIN_EXE_offsmith").into());
    let results = Path::new(env!("CARGO_TARGET_TMPDIR")).join(if old.is_some() {
        "reduction-0.1.0"
    } else {
        "reduction"
    });
    let mut text = String::new();
    GzDecoder::new(&include_bytes!("reduction.jsonl.gz")[..])
        .read_to_string(&mut text)
        .expect("the failures");

    let (mut seconds, mut lines, mut with_control) = (Vec::new(), Vec::new(), 0);
    for (number, line) in text.lines().enumerate().filter(|(at, _)| chosen.is_empty() || chosen.contains(at))
    {
        let frozen: Frozen = serde_json::from_str(line).expect("a frozen failure");
        let (site, out) = (site(&frozen), results.join(number.to_string()));
        let _ = fs::remove_dir_all(&out);
        let offsmith = || {
            let mut command = Command::new(&binary);
            command
                .current_dir(site.path())
                .env("OFFSMITH_DATA", "data")
                .env("OFFSMITH_CACHE", results.join("cache"));
            command
        };
        // A toolchain is examined once, not for each finding.
        offsmith().arg("doctor").output().expect("offsmith starts");
        let before = core_seconds();
        let from = ["--from", "campaign"].into_iter().filter(|_| old.is_none());
        let output = offsmith()
            .args(["reduce", &frozen.case, "-t", "mine", "--jobs", "1", "--out"])
            .arg(&out)
            .args(from)
            .output()
            .expect("offsmith starts");
        seconds.push(core_seconds() - before);

        print!(
            "{number:2} {:14} {:13} {:13} {:5.1} s",
            frozen.case,
            frozen.toolchain,
            frozen.outcome.to_string(),
            seconds[seconds.len() - 1]
        );
        match [FINDINGS, SET_ASIDE]
            .iter()
            .flat_map(|kind| Entry::read_all(&out.join(kind)).expect("findings"))
            .next()
        {
            Some(Entry { finding, .. }) => {
                let (runs, controls) = (finding.origin.compiler_runs, finding.controls.len());
                println!(
                    " {:2} lines {runs:3} runs {controls} controls {}",
                    finding.reproducer.lines(),
                    finding.title
                );
                lines.push(finding.reproducer.lines());
                with_control += usize::from(controls > 0);
            }
            None => println!(" {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim()),
        }
    }
    lines.sort_unstable();
    println!("\n{} of {} reduced, {with_control} with a control", lines.len(), seconds.len());
    println!("core-seconds for each: {:.2}", seconds.iter().sum::<f64>() / lines.len() as f64);
    println!(
        "lines: {} in all, median {}, most {}",
        lines.iter().sum::<usize>(),
        lines[lines.len() / 2],
        lines[lines.len() - 1]
    );
}
