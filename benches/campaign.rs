//! Measures campaigns: their speed, how much of it is offsmith's own work, and what they cover.
//!
//! `cargo bench --bench campaign -- OPTION...` runs `offsmith fuzz OPTION...` with an empty cache and store, and then
//! the binary of release 0.1.0 if `OFFSMITH_0_1_0` names one. `OFFSMITH` names the first binary, for a benchmark that
//! was copied to another machine. With `--out DIR` the campaigns stay, in `DIR` and `DIR-0.1.0`. With `--read DIR` it
//! runs nothing, and counts what that campaign did.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use offsmith::internal::{
    casebook::Casebook,
    grammar::Catalog,
    hazard::HazardKind,
    journal::{self, DECISIONS, Manifest, Ruling},
    known::{HazardStore, Homes},
    run::{Cell, Outcome, Sample},
};
use rayon::prelude::*;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

/// What a campaign cost, in seconds.
struct Cost {
    wall: f64,
    own: f64,
    children: f64,
}

fn fuzz(binary: OsString, options: &[String], out: &Path) -> Cost {
    let (home, start) = (tempfile::tempdir().expect("a temporary folder"), Instant::now());
    let mut child = Command::new(binary)
        .arg("fuzz")
        .args(options)
        .arg("--out")
        .arg(out)
        .env("OFFSMITH_CACHE", home.path().join("cache"))
        .env("OFFSMITH_DATA", home.path().join("data"))
        .stderr(Stdio::null())
        .spawn()
        .expect("offsmith starts");
    // Its times can be read until it is reaped.
    waitid(WaitId::Pid(Pid::from_child(&child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
        .expect("offsmith ends");
    let stat = procfs::process::Process::new(child.id() as i32)
        .and_then(|ended| ended.stat())
        .expect("its statistics");
    let seconds = |ticks: f64| ticks / procfs::ticks_per_second() as f64;
    let (own, children) =
        (seconds((stat.utime + stat.stime) as f64), seconds((stat.cutime + stat.cstime) as f64));
    let wall = start.elapsed().as_secs_f64();
    child.wait().expect("offsmith ended");
    Cost { wall, own, children }
}

fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}% ({part} of {whole})", 100.0 * part as f64 / whole.max(1) as f64)
}

/// The features of some programs, and their pairs.
#[derive(Default)]
struct Reach {
    features: BTreeSet<usize>,
    pairs: HashSet<(usize, usize)>,
}

impl Reach {
    fn add(&mut self, features: &[usize]) {
        self.features.extend(features);
        for (at, first) in features.iter().enumerate() {
            self.pairs.extend(features[at + 1..].iter().map(|second| (*first, *second)));
        }
    }
}

/// Says how many of the features and pairs that were generated, without those that a toolchain lacks, ran on it.
fn coverage(out: &Path, catalog: &Catalog, toolchain: &str, cells: &[&Cell]) {
    let manifest = Manifest::read(out).expect("a manifest").expect("a campaign");
    let store =
        HazardStore::open(out, Homes { built_in: true, ..Homes::default() }, catalog).expect("hazards");
    let Some(epoch) = manifest.epochs.last() else { return };
    let mut by_dialect: BTreeMap<&str, (Reach, Reach, HashSet<&str>)> = BTreeMap::new();
    for cell in cells {
        let (generated, ran, lacking) =
            by_dialect.entry(cell.case.split(':').nth(1).unwrap_or_default()).or_default();
        generated.add(&Vec::from_iter(epoch.unpack(&cell.features)));
        if cell.outcome.executed() {
            ran.add(&Vec::from_iter(epoch.unpack(if cell.variant_features.is_empty() {
                &cell.features
            } else {
                &cell.variant_features
            })));
        }
        let missing = cell
            .avoided
            .iter()
            .filter(|(id, _)| store.get(id).is_some_and(|hazard| hazard.kind == HazardKind::Missing));
        lacking.extend(missing.flat_map(|(_, lost)| lost).map(String::as_str));
    }
    let (mut features, mut pairs, mut absent) = ([0; 2], [0; 2], BTreeSet::new());
    for (generated, ran, lacking) in by_dialect.values() {
        let has =
            |feature: &usize| ran.features.contains(feature) || !lacking.contains(&*epoch.features[*feature]);
        for feature in generated.features.iter().filter(|feature| has(feature)) {
            features = [features[0] + usize::from(ran.features.contains(feature)), features[1] + 1];
            absent.extend((!ran.features.contains(feature)).then(|| &*epoch.features[*feature]));
        }
        for pair in generated.pairs.iter().filter(|(first, second)| has(first) && has(second)) {
            pairs = [pairs[0] + usize::from(ran.pairs.contains(pair)), pairs[1] + 1];
        }
    }
    println!(
        "  {toolchain} ran {} of its features and {} of their pairs",
        percent(features[0], features[1]),
        percent(pairs[0], pairs[1])
    );
    println!("    never ran: {}", Vec::from_iter(absent).join(" "));
}

fn count(out: &Path, cost: Option<Cost>) {
    let (catalog, mut cells, mut decided) = (Catalog::builtin(), Vec::new(), HashSet::new());
    journal::read_cells(out, |cell| cells.push(cell)).expect("its cells");
    journal::read_journals(out, DECISIONS, |ruling: Ruling| {
        decided.insert((ruling.case, ruling.toolchain));
    })
    .expect("its decisions");
    cells.retain(|cell| cell.outcome != Outcome::NotApplicable);
    let cases: HashSet<&str> = cells.iter().map(|cell| &*cell.case).collect();
    let casebook = Casebook::new(&catalog);
    let built_in = HazardStore::built_in().filter_map(|hazard| hazard.as_parent().cloned());
    built_in
        .chain(journal::load_parents(out).expect("its parents"))
        .for_each(|parent| _ = casebook.adopt(parent));
    let lines =
        |case: &str| Some(Sample::generated(&catalog, &casebook.program(&case.parse().ok()?).ok()?).lines());
    let lines: HashMap<_, _> = cases.par_iter().filter_map(|case| Some((*case, lines(case)?))).collect();
    let (all, large) = (
        lines.values().sum::<usize>(),
        lines.iter().filter(|(case, _)| case.starts_with("all:")).map(|(_, lines)| lines).sum(),
    );
    let failing: Vec<_> = cells.iter().filter(|cell| cell.outcome.is_failure()).collect();
    let undecided =
        failing.iter().filter(|cell| !decided.contains(&(cell.case.clone(), cell.toolchain.clone()))).count();
    let correct = cells.iter().filter(|cell| cell.outcome == Outcome::Correct).count();

    println!(
        "{}: {} cases of {all} lines as generated, {} in `all`",
        out.display(),
        cases.len(),
        percent(large, all)
    );
    println!(
        "  correct: {}; failing and undecided: {}",
        percent(correct, cells.len()),
        percent(undecided, failing.len())
    );
    if let Some(Cost { wall, own, children }) = cost {
        println!("  {:.2} cases and {:.0} lines a second", cases.len() as f64 / wall, all as f64 / wall);
        println!(
            "  {:.2} correct cells per CPU second; offsmith's own share is {:.1}%",
            correct as f64 / (own + children),
            100.0 * own / (own + children)
        );
    }
    for toolchain in BTreeSet::from_iter(cells.iter().map(|cell| &*cell.toolchain)) {
        let own: Vec<_> = cells.iter().filter(|cell| cell.toolchain == toolchain).collect();
        println!(
            "  {toolchain} is correct in {}",
            percent(own.iter().filter(|cell| cell.outcome == Outcome::Correct).count(), own.len())
        );
        coverage(out, &catalog, toolchain, &own);
    }
}

fn main() {
    let mut options: Vec<String> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let mut take = |name: &str| {
        let at = options.iter().position(|option| option == name)?;
        options.drain(at..at + 2).nth(1).map(PathBuf::from)
    };
    if let Some(campaign) = take("--read") {
        return count(&campaign, None);
    }
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let out = take("--out").unwrap_or(scratch.path().join("campaign"));
    let binary = env::var_os("OFFSMITH").unwrap_or(env!("CARGO_BIN_EXE_offsmith").into());
    count(&out, Some(fuzz(binary, &options, &out)));
    if let Some(old) = env::var_os("OFFSMITH_0_1_0") {
        let out = PathBuf::from(format!("{}-0.1.0", out.display()));
        count(&out, Some(fuzz(old, &options, &out)));
    }
}
