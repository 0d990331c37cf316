//! How fast `check` reads validation suites, and how many of their passing tests it flags.
//!
//! `cargo bench --bench suites -- FOLDER... [TOOLCHAIN]...` takes the folders of the suites' tests, such as
//! OpenACCV-V's `Tests` and OpenMP_VV's `tests` and `ompvv`. A test is a source that ends with status 0 if it passes.
//! Every flagged test is run, and a sample of the others, from which the number of passing tests is estimated.
//! Without a toolchain only the reading is timed. `OFFSMITH` names another binary.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::{Duration, Instant},
};

use offsmith::internal::{
    ir::{Dialect, Model, SourceFile, SourceKind},
    run::{Launch, Request},
    toolchain::Toolchain,
};
use rand::{SeedableRng, seq::IndexedRandom};
use rayon::prelude::*;

/// How many of the tests that are not flagged are run.
const SAMPLE: usize = 120;
const RUN_LIMIT: Duration = Duration::from_secs(10);

/// The findings that each file is flagged with, and the time that took on one core.
fn check(folders: &[PathBuf], toolchain: &str) -> (BTreeMap<PathBuf, BTreeSet<String>>, Duration) {
    let mut command = Command::new(env::var_os("OFFSMITH").unwrap_or(env!("CARGO_BIN_EXE_offsmith").into()));
    command.args(["check", "--json", "-j", "1", "-t", toolchain]).args(folders);
    let start = Instant::now();
    let output = command
        .env("OFFSMITH_DATA", concat!(env!("CARGO_TARGET_TMPDIR"), "/suites"))
        .output()
        .expect("offsmith");
    let time = start.elapsed();
    assert!(output.status.code() < Some(2), "{}", String::from_utf8_lossy(&output.stderr));
    let mut flagged: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for line in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>() {
        let line = line.expect("JSON");
        let field = |name: &str| line[name].as_str().expect("a string").to_owned();
        flagged.entry(field("file").into()).or_default().insert(field("finding"));
    }
    (flagged, time)
}

struct SuiteTest {
    path: PathBuf,
    dialect: Dialect,
    source: SourceFile,
}

impl SuiteTest {
    fn read(path: &Path) -> Option<Self> {
        let (name, text) = (path.file_name()?.to_str()?.to_owned(), fs::read(path).ok()?);
        let lower = String::from_utf8_lossy(&text).to_lowercase();
        let model = if lower.contains("acc_testsuite") { Model::OpenAcc } else { Model::OpenMp };
        let dialect = Dialect::new(model, SourceKind::of_name(&name)?.language());
        let has_main = lower.contains("main") || lower.contains("program");
        has_main.then(|| Self {
            path: path.to_owned(),
            dialect,
            source: SourceFile { name, text: text.into() },
        })
    }

    /// The answer is cached, since it takes far longer than the check.
    fn passes(&self, toolchain: &Toolchain, folders: &[PathBuf]) -> bool {
        let (runner, key) =
            (support::runner(), toolchain.cache_key("suite", &[&self.source.text.to_string()]));
        runner.cache().get(&key).unwrap_or_else(|| {
            let mut request = Request::new(self.dialect, [self.source.clone()]);
            request.flags = folders.iter().map(|folder| format!("-I{}", folder.display())).collect();
            let is_gfortran =
                toolchain.family == "gcc" && matches!(self.dialect, Dialect::OmpF | Dialect::AccF);
            request.flags.extend(is_gfortran.then(|| "-ffree-line-length-none".to_owned()));
            let launch = Launch { limit: Some(RUN_LIMIT), ..Launch::default() };
            let passes = runner.run(toolchain, &request, &launch).expect("not cancelled").outcome.passed();
            runner.cache().put(&key, &passes);
            passes
        })
    }
}

fn main() {
    let arguments = env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let (folders, names): (Vec<_>, Vec<_>) = arguments.partition(|argument| Path::new(argument).is_dir());
    let folders: Vec<_> = folders.iter().map(|folder| fs::canonicalize(folder).expect("a folder")).collect();
    assert!(!folders.is_empty(), "name the folders of the suites");
    let files = folders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()).flatten();
    let tests: Vec<_> = files.filter_map(|entry| SuiteTest::read(entry.path())).collect();
    let lines: usize = tests.iter().map(|test| test.source.text.split(|byte| *byte == b'\n').count()).sum();

    // The first check also runs witnesses.
    let seconds = [(); 2].map(|()| check(&folders, "gcc-12-cpu").1.as_secs_f64())[1];
    println!(
        "{} tests, {lines} lines in {seconds:.1} s: {:.0} lines a second",
        tests.len(),
        lines as f64 / seconds
    );
    for name in &names {
        let (toolchain, (findings, _)) =
            (support::toolchain(name).expect("a toolchain"), check(&folders, name));
        let own = tests.iter().filter(|test| toolchain.supports(test.dialect));
        let (flagged, others): (Vec<_>, Vec<_>) = own.partition(|test| findings.contains_key(&test.path));
        let sample: Vec<_> =
            others.sample(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1), SAMPLE).copied().collect();
        let passing = |tests: &[&SuiteTest]| -> Vec<PathBuf> {
            tests
                .par_iter()
                .filter(|test| test.passes(&toolchain, &folders))
                .map(|test| test.path.clone())
                .collect()
        };
        let (wrongly, sampled) = (passing(&flagged), passing(&sample).len());
        let all = wrongly.len() + others.len() * sampled / sample.len().max(1);
        wrongly.iter().for_each(|path| println!("  {}: {:?}", path.display(), findings[path]));
        println!(
            "{name}: {} flagged, of which {} pass; {sampled} of {} others pass; so {:.1}% of about {all} passing tests",
            flagged.len(),
            wrongly.len(),
            sample.len(),
            100.0 * wrongly.len() as f64 / all as f64
        );
    }
}
