//! Made-up records, for results that no compiler here would give.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use offsmith::internal::{
    finding::{
        Attachment, Commands, Control, Entry, FINDINGS, Finding, Legality, Listing, Origin, Reproduction,
        Row, Standing,
    },
    ir::Dialect,
    journal::{CELLS, Epoch, Journal, Manifest, Shard, StratumRecord},
    run::{Cell, Outcome},
    toolchain::{CompilerRecord, Memory, Target, ToolchainRecord},
};

use crate::support::Site;

/// A toolchain with both OpenMP dialects, whose family is its name up to the first hyphen.
pub fn toolchain(name: &str) -> ToolchainRecord {
    let compiler =
        CompilerRecord { command: "cc".into(), version: format!("{name} 1.0"), flags: vec![], claimed: None };
    ToolchainRecord {
        cxx: Default::default(),
        added_flags: Vec::new(),
        name: name.into(),
        family: name.split('-').next().unwrap().into(),
        release: "1.0".into(),
        identity: name.into(),
        target: Target::Nvptx,
        memory: Memory::Separate,
        compilers: Arc::new([Dialect::OmpC, Dialect::OmpF].map(|dialect| (dialect, compiler.clone())).into()),
        modules: Vec::new(),
        environment: Default::default(),
        withheld: None,
        libraries: Default::default(),
        gpu: None,
        visible_gpus: Vec::new(),
        node: "n1".into(),
    }
}

/// The stratum `core`, with the features `map`, `reduction` and `teams`.
pub fn manifest(toolchains: &[&str]) -> Epoch {
    Epoch {
        id: String::new(),
        sources: None,
        baselines: Default::default(),
        offsmith: "1.0.0".into(),
        started: "2020-01-01T00:00:00Z".into(),
        generator: "generator".into(),
        grammar: "grammar".into(),
        strata: [("core".into(), StratumRecord { digest: "core".into(), weight: 1 })].into(),
        toolchains: toolchains.iter().map(|name| toolchain(name)).collect(),
        features: ["map", "reduction", "teams"].map(String::from).into(),
    }
}

/// The packed form of some of those features, given with spaces between them.
pub fn features(names: &str) -> String {
    manifest(&[]).pack(&names.split(' ').map(String::from).collect::<Vec<_>>())
}

/// A cell of a case with all three features.
pub fn cell(seed: u32, toolchain: &str, outcome: Outcome) -> Cell {
    let cell = Cell::new(format!("core:omp-c:{seed}"), toolchain, outcome, "");
    Cell { features: features("map reduction teams"), ..cell }
}

pub fn campaign(site: &Site, name: &str, epoch: &Epoch, cells: &[Cell]) -> PathBuf {
    let folder = site.path().join(name);
    Manifest::new(vec![epoch.clone()]).write(&folder, Shard::WHOLE).unwrap();
    Journal::open(&folder, CELLS, Shard::WHOLE).unwrap().append(cells).unwrap();
    folder
}

fn listing(stem: &str, text: &str) -> Listing {
    Listing {
        dialect: Dialect::OmpC,
        sources: vec![Attachment::new(format!("{stem}.c"), text)],
        expected: Some(Attachment::new(format!("expected.{stem}.txt"), "a 1\n")),
        compile_only: false,
        needs: Default::default(),
    }
}

/// A toolchain's row if it prints `observed` where `a 1` is expected, and is correct on the control.
pub fn row(name: &str, observed: &str) -> Row {
    let is_correct = observed == "a 1";
    Row {
        toolchain: toolchain(name),
        standing: if is_correct { Standing::Correct } else { Standing::Incorrect },
        outcome: if is_correct { Outcome::Correct } else { Outcome::WrongAnswer },
        message: String::new(),
        observed: if is_correct { String::new() } else { format!("{observed}\n") },
        commands: Commands {
            setup: vec![],
            build: vec!["cc repro.c -o repro".into()],
            run: vec!["./repro".into()],
        },
        controls: vec![Outcome::Correct],
    }
}

/// A wrong answer on the first row's toolchain, reduced from seed 1 to `program`.
pub fn finding(id: &str, program: &str, matrix: Vec<Row>) -> Finding {
    let control = Control {
        description: "`teams` removed".into(),
        kind: format!("cure of {id}"),
        listing: listing("control1", "cured\n"),
    };
    Finding {
        version: Finding::VERSION,
        id: id.into(),
        title: format!("title of {id}"),
        causes: None,
        toolchain: matrix[0].toolchain.name.clone(),
        outcome: Outcome::WrongAnswer,
        message: String::new(),
        signature: String::new(),
        found: "2020-01-01T01:00:00Z".into(),
        origin: Origin {
            case: "core:omp-c:1".into(),
            lines: 90,
            compiler_runs: 40,
            also_met: Vec::new(),
            is_trimmed: true,
        },
        set_aside: None,
        reproducer: listing("repro", program),
        includes: Vec::new(),
        flags: Vec::new(),
        usage: None,
        support: Vec::new(),
        reproduction: Reproduction { failures: 6, runs: 6, environments: vec!["as before".into()] },
        legality: Legality { oracle: true, ..Legality::default() },
        controls: vec![control],
        optimisation: None,
        matrix,
        translation: None,
        routines: None,
        tracking: Default::default(),
        program: None,
    }
}

pub fn keep(campaign: &Path, finding: Finding) -> Entry {
    Entry::create(&campaign.join(FINDINGS), finding).unwrap().unwrap()
}
