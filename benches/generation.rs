//! Generation and the oracle, on one core: `cargo bench --bench generation`.

use std::{fs, hint::black_box, process::Command, time::Instant};

use offsmith::internal::{
    emit,
    generate::{CaseId, generate},
    grammar::Catalog,
    ir::Dialect,
    oracle::{self, Checked},
};

// As in the `offsmith` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn case(catalog: &Catalog, stratum: &str, dialect: Dialect, seed: u64) -> Checked {
    generate(catalog, &CaseId { stratum: stratum.into(), dialect, seed })
        .expect("a built-in stratum has every case")
}

/// Prints the rate of `program`, which gives the lines that it made.
fn rate(name: &str, count: u64, mut program: impl FnMut(u64) -> usize) {
    let start = Instant::now();
    let lines: usize = (1..=count).map(&mut program).sum();
    let seconds = start.elapsed().as_secs_f64();
    println!("{name}: {:.0} programs/s, {:.0} lines/s", count as f64 / seconds, lines as f64 / seconds);
}

/// The rate of `core` with each size at ten times its own or at its limit, and with many hints. If
/// time grows as the text does, the lines per second stay the same.
fn growth() {
    let sizes = [
        ("usual sizes", [6, 7, 4, 3], 0),
        ("10 times the host statements", [60, 7, 4, 3], 0),
        ("64 variables", [6, 64, 4, 3], 0),
        ("32 kernel statements", [6, 7, 32, 3], 0),
        ("expression depth 8", [6, 7, 4, 8], 0),
        ("all four, most host statements", [200, 64, 5, 8], 0),
        ("all four, most kernel statements", [31, 64, 32, 8], 0),
        ("500 hints", [6, 7, 4, 3], 500),
        ("5000 hints", [6, 7, 4, 3], 5000),
    ];
    for (name, [host, variables, kernel, depth], hints) in sizes {
        let stratum = format!(
            "include = ['core']\n[sizes]\nhost_statements = [{host}, {host}]\nvariables = [{variables}, {variables}]\n\
             kernel_statements = [{kernel}, {kernel}]\nexpression_depth = [{depth}, {depth}]"
        );
        let hint = |n| {
            format!(
                "feature.h{n} = {{ means = 'hint', spelling = 'h{n}', on = ['teams'], strata = ['core'] }}\n"
            )
        };
        let grammar =
            format!("model = 'openmp'\nsince = '4.5'\n{}", (0..hints).map(hint).collect::<String>());
        let folder = tempfile::tempdir().expect("a temporary folder");
        for (kind, text) in [("strata", stratum), ("grammars", grammar)] {
            fs::create_dir(folder.path().join(kind)).expect("a folder");
            fs::write(folder.path().join(kind).join("grown.toml"), format!("version = 1\n{text}"))
                .expect("a file");
        }
        let catalog = Catalog::load(&[folder.path()]).expect("the files are valid");
        rate(name, 20, |seed| lines(&case(&catalog, "grown", Dialect::ALL[seed as usize % 4], seed)));
    }
}

fn lines(case: &Checked) -> usize {
    emit::standalone(case).iter().map(|file| file.text.iter().filter(|byte| **byte == b'\n').count()).sum()
}

fn peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().to_owned()
}

fn main() {
    let catalog = Catalog::builtin();
    for stratum in ["core", "all"] {
        rate(stratum, 1000, |seed| lines(&case(&catalog, stratum, Dialect::ALL[seed as usize % 4], seed)));
    }
    growth();
    // Csmith leaves a file in the folder that it runs in.
    let folder = tempfile::tempdir().expect("a temporary folder");
    let csmith =
        |seed: u64| Command::new("csmith").args(["--seed", &seed.to_string()]).current_dir(&folder).output();
    match csmith(0) {
        Ok(_) => rate("csmith", 30, |seed| {
            csmith(seed).map_or(0, |output| output.stdout.split(|byte| *byte == b'\n').count())
        }),
        Err(_) => println!("csmith: not installed"),
    }

    let full_size = (1..)
        .map(|seed| case(&catalog, "large", Dialect::AccF, seed))
        .filter(|case| case.device_regions() == 1 && case.longest_region() >= 9_900_000);
    for large in full_size.take(5) {
        let (iterations, start) = (large.longest_region(), Instant::now());
        black_box(oracle::check(large.into_program())).expect("it passed once");
        println!("oracle, {iterations} iterations: {:.2} s", start.elapsed().as_secs_f64());
    }
    println!("peak memory, generation included: {}", peak_memory());
}
