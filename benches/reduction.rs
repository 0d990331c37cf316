//! Reduces failures, real ones first and planted ones for the rest, and sums up the reproducers.
//!
//! `cargo bench --bench reduction -- [FAILURES [SEEDS]]` looks for real failures among the first
//! `SEEDS` cases of `all` in each dialect. The findings stay under the target folder, to be read.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::{collections::BTreeMap, fs, path::Path, time::Instant};

use offsmith::internal::{
    finding::{Entry, Finding},
    grammar::Catalog,
    ir::Dialect,
    known::{HazardStore, Homes, Known},
    oracle::{self, Checked},
    reduce::{Cases, Workbench},
    replay::{Replay, ReplayStatus},
    run::{Cell, Signature},
    triage::{self, Audience, Failure},
};
use support::{Effect, Fault, Site, cases_with};

/// How many real failures of one toolchain and signature are taken.
const ALIKE: usize = 2;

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

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<usize>().ok());
    let (wanted, seeds) = (numbers.next().unwrap_or(30), numbers.next().unwrap_or(40));
    let (runner, catalog, site) = (support::runner(), Catalog::builtin(), Site::new());
    let mut toolchains: Vec<_> =
        ["gcc-12-cpu", "llvm-22-cpu", "llvm-22-host"].into_iter().filter_map(support::toolchain).collect();
    let real = toolchains.len();
    for (index, fault) in FAULTS.iter().enumerate() {
        site.plant(&format!("planted-{index}"), &toolchains[0], std::slice::from_ref(fault));
        // A fault can turn a loop's bound into garbage, and the program is then slow without end.
        site.configure("run-limit = '1s'");
    }
    toolchains.extend((0..FAULTS.len()).map(|index| site.toolchain(&format!("planted-{index}"))));
    let cell = |toolchain: usize, (name, checked): &(String, Checked)| {
        let result = runner.run_case(&toolchains[toolchain], &catalog, checked).unwrap();
        Some(Cell::new(name, &toolchains[toolchain].name, result.outcome, result.message))
            .filter(|cell| cell.outcome.is_failure())
    };

    let mut failures = Vec::new();
    let mut seen = BTreeMap::new();
    let mut cases = Dialect::ALL.map(|dialect| cases_with("all", dialect, &[]));
    for turn in 0..seeds * cases.len() {
        if failures.len() == wanted / 2 {
            break;
        }
        let Some(case) = cases[turn % Dialect::ALL.len()].next() else { continue };
        let Some(cell) = (0..real).find_map(|toolchain| cell(toolchain, &case)) else { continue };
        let count =
            seen.entry((cell.toolchain.clone(), Signature::new(cell.outcome, &cell.message))).or_insert(0);
        *count += 1;
        failures.extend((*count <= ALIKE).then_some((cell, case.1)));
    }
    for round in 0..wanted - failures.len() {
        let (fault, dialect) = (round % FAULTS.len(), Dialect::ALL[(round + round / FAULTS.len()) % 4]);
        let mut cases = cases_with("all", dialect, FAULTS[fault].when).skip(round);
        failures.extend(cases.find_map(|case| {
            Some((cell(real + fault, &case).filter(|_| cell(0, &case).is_none())?, case.1))
        }));
    }

    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reduction");
    let _ = fs::remove_dir_all(&out);
    let mut findings = Vec::new();
    for (index, (cell, checked)) in failures.iter().enumerate() {
        let home: Vec<_> =
            toolchains.iter().filter(|toolchain| toolchain.name == cell.toolchain).cloned().collect();
        let (folder, start) = (out.join(index.to_string()), Instant::now());
        let bench = Workbench::new(&runner, &home, &catalog, &folder).width(1);
        let failure = Failure::Generated {
            cell: cell,
            cases: Cases::one(checked.clone()),
            is_new_to: Audience::Folder,
        };
        let known = Known::new(HazardStore::open(&folder, Homes::default(), &catalog).unwrap(), &catalog);
        let (decision, _) = triage::decide(&bench, &known, failure).unwrap().save(&known).unwrap();
        print!("{index:2} {:16} {:13} {:13}", cell.case, cell.toolchain, cell.outcome.to_string());
        let Some(folder) = decision.folder(&folder) else {
            println!(" {decision}");
            continue;
        };
        let finding = Entry::read(&folder).unwrap().finding;
        let (origin, lines) = (&finding.origin, finding.reproducer.lines());
        println!(
            " {:3} to {lines:2} lines, {:3} runs, {} controls, {:.0?}",
            origin.lines,
            origin.compiler_runs,
            finding.controls.len(),
            start.elapsed()
        );
        let mut replay = Replay::of(finding.clone());
        replay.sample.needs = Default::default();
        let keeps = replay.run(&runner, &home, None).unwrap()[0].status == ReplayStatus::StillFails
            && finding.signature() == Signature::new(cell.outcome, &cell.message);
        findings.push((finding, keeps));
    }

    let spread = |name: &str, measure: fn(&Finding) -> usize| {
        let mut values: Vec<_> = findings.iter().map(|(finding, _)| measure(finding)).collect();
        values.sort_unstable();
        let at = |percent: usize| values[(values.len() * percent).div_ceil(100) - 1];
        println!("{name}: median {}, 90th percentile {}, most {}", at(50), at(90), at(100));
    };
    let count = |test: fn(&(Finding, bool)) -> bool| findings.iter().filter(|finding| test(finding)).count();
    println!(
        "\n{} of {} failures reduced, {} real",
        findings.len(),
        failures.len(),
        count(|(finding, _)| !finding.toolchain.starts_with("planted"))
    );
    spread("lines before", |finding| finding.origin.lines);
    spread("lines after", |finding| finding.reproducer.lines());
    spread("compiler runs", |finding| finding.origin.compiler_runs);
    let is_legal = |(finding, _): &(Finding, bool)| {
        oracle::check(finding.program.as_ref().unwrap().programs()[0].clone()).is_ok()
    };
    println!("pass the oracle: {}", count(is_legal));
    println!("keep their signature: {}", count(|(_, keeps)| *keeps));
    println!("have a control: {}", count(|(finding, _)| !finding.controls.is_empty()));
    println!("findings: {}", out.display());
}
