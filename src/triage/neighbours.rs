//! Has another node of a campaign confirm a failure, through files in the folder that they share.
//!
//! Each shard keeps a file fresh under `nodes/`, and answers the questions of those on other nodes.

use std::{
    env, fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{controls::MISS, gate::Evidence};
use crate::{
    base::{self, process::Cancelled},
    finding::Tree,
    reduce::{Cases, Stop, Subject, Symptom, Trees, Workbench},
    run::{Outcome, Rig},
    toolchain::{Toolchain, node_name},
};

const FOLDER: &str = "nodes";
const VERSION: u32 = 1;
/// How often the folder is looked at.
const POLL: Duration = Duration::from_millis(500);
/// A shard whose file is older than this has ended. Clocks and attribute caches lag by seconds.
const ALIVE: Duration = Duration::from_secs(60);
/// How often a steady failure is tried on the other node.
const RUNS: u32 = 3;
const OTHER_NODE: &str = "on another node";

/// "Does this fail on your node too?"
#[derive(Serialize, Deserialize)]
struct Enquiry {
    version: u32,
    node: String,
    toolchain: String,
    /// Another build or another model of GPU may rightly differ.
    identity: (String, Option<String>),
    program: Tree,
    failure: Symptom,
    runs: u32,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    version: u32,
    /// `None` if that node cannot tell.
    fails: Option<bool>,
}

/// Stands for this node. Slurm's name for it holds inside a container too.
fn this_node() -> String {
    base::digest([env::var("SLURMD_NODENAME").unwrap_or_else(|_| node_name())])
}

fn identity(toolchain: &Toolchain) -> (String, Option<String>) {
    (toolchain.identity().to_owned(), toolchain.record().gpu)
}

fn files(out: &Path, extension: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    let all = fs::read_dir(out.join(FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
    all.filter(move |path| path.extension().is_some_and(|own| own == extension))
}

fn has_neighbour(out: &Path) -> bool {
    let is_fresh = |path: &PathBuf| {
        fs::metadata(path)
            .and_then(|file| file.modified())
            .is_ok_and(|time| time.elapsed().unwrap_or_default() < ALIVE)
    };
    let is_other = |path: &PathBuf| {
        path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with(&this_node()))
    };
    files(out, "alive").filter(is_other).any(|path| is_fresh(&path))
}

/// Asks another node, if one is at work in the folder. A failure that it does not have is this node's fault.
pub(super) fn confirm(
    bench: &Workbench<'_>,
    cases: &Cases,
    toolchain: &Toolchain,
    evidence: &mut Evidence,
) -> Result<(), Stop> {
    if !has_neighbour(bench.out) {
        return Ok(());
    }
    let runs = evidence.reproduction.runs_to_see(MISS).max(RUNS);
    let (program, failure) = (cases.tree(), evidence.failure.clone());
    let question = Enquiry {
        version: VERSION,
        node: this_node(),
        toolchain: toolchain.name.clone(),
        identity: identity(toolchain),
        program,
        failure,
        runs,
    };
    let text = serde_json::to_string(&question).expect("a question is plain data");
    let asked = bench.out.join(FOLDER).join(base::digest([&text])).with_extension("question");
    let answered = asked.with_extension("answer");
    base::write_file(&asked, text)?;
    let limits = toolchain.limits();
    let deadline = Instant::now() + ALIVE + limits.compile + limits.run;
    let is_worth_waiting =
        || Instant::now() < deadline && has_neighbour(bench.out) && !bench.runner.cancel().is_cancelled();
    while !answered.exists() && is_worth_waiting() {
        thread::sleep(POLL);
    }
    let answer = base::read_json::<Answer>(&answered, VERSION).ok();
    // They only take room.
    let _ = [asked, answered].map(fs::remove_file);
    bench.runner.cancel().check()?;
    match answer.and_then(|answer| answer.fails) {
        Some(false) => return Err(Stop::Environment("it fails on this node and not on another".to_owned())),
        Some(true) => evidence.reproduction.environments.push(OTHER_NODE.to_owned()),
        None => {}
    }
    Ok(())
}

/// Answers the questions of other nodes for as long as `is_at_work`. `shard` tells this process from others here.
pub(crate) fn serve(bench: &Workbench<'_>, shard: &str, is_at_work: impl Fn() -> bool) {
    let alive = bench.out.join(FOLDER).join(format!("{}-{}.alive", this_node(), base::slug(shard)));
    let mut renewed: Option<Instant> = None;
    while is_at_work() {
        if renewed.is_none_or(|time| time.elapsed() > ALIVE / 12) {
            // Without it, no node waits for this one.
            let _ = base::write_file(&alive, "");
            renewed = Some(Instant::now());
        }
        let open = files(bench.out, "question").filter(|asked| !asked.with_extension("answer").exists());
        for asked in open {
            let question = base::read_json::<Enquiry>(&asked, VERSION)
                .ok()
                .filter(|question| question.node != this_node());
            if let Some(Ok(fails)) =
                question.map(|question| answer(bench, question)).filter(|_| asked.exists())
            {
                let text = serde_json::to_string(&Answer { version: VERSION, fails })
                    .expect("an answer is plain data");
                let _ = base::write_file(&asked.with_extension("answer"), text);
            }
        }
        thread::sleep(POLL);
    }
    let _ = fs::remove_file(alive);
}

fn answer(bench: &Workbench<'_>, question: Enquiry) -> Result<Option<bool>, Cancelled> {
    let is_same = |own: &&Toolchain| own.name == question.toolchain && identity(own) == question.identity;
    let cases = Cases::vouched_for(question.program, bench.catalog);
    let Some((toolchain, cases)) = bench.toolchains.iter().find(is_same).zip(cases) else { return Ok(None) };
    let (specimen, outcome) = (Trees::on(bench).specimen(&cases), question.failure.signature.outcome);
    let result = Rig::watching_for(bench.runner, toolchain, outcome)
        .verdict(&specimen.sample, question.runs.min(200))?;
    Ok(match result.outcome {
        passed if passed.passed() => Some(false),
        Outcome::Environment => None,
        // The members of a batch are numbered anew there, so its lines have other names.
        _ => specimen
            .failure(&result)
            .filter(|failure| failure.signature == question.failure.signature)
            .map(|_| true),
    })
}
