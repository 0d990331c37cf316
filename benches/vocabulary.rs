//! How many tests of a validation suite use only directives and clauses that offsmith generates, with and without forms.
//!
//! `cargo bench --bench vocabulary -- FOLDER...` takes folders of tests, such as OpenACCV-V's `Tests`. A test counts if it has an
//! OpenACC directive or OpenMP's `target`. Names are compared; arguments, modifiers and routines are not.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    path::Path,
    sync::LazyLock,
};

use offsmith::internal::{
    emit,
    generate::{CaseId, generate},
    grammar::Catalog,
    ir::{Dialect, Language, SourceKind},
};
use regex::Regex;
use walkdir::WalkDir;

const SEEDS: u64 = 100;

/// The words of a source's directives outside parentheses, each after its model. A directive's first is marked with `!`.
fn words(text: &str, kind: SourceKind) -> BTreeSet<String> {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)/\*.*?\*/|//[^\n]*|\\\n|&\s*\n\s*(!\$[a-z]+)?\s*&?").expect("valid")
    });
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*(?:#\s*pragma\s+|!\$)(omp|acc)[ \t]+([^\n]*)").expect("valid"));
    let text = if kind.language() == Language::Fortran { text.to_lowercase() } else { text.to_owned() };
    let mut found = BTreeSet::new();
    for directive in DIRECTIVE.captures_iter(&NOISE.replace_all(&text, " ")) {
        let mut depth = 0;
        let outside = String::from_iter(directive[2].chars().map(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            if depth > 0 { ' ' } else { letter }
        }));
        let names = outside
            .split('!')
            .take(1)
            .flat_map(|code| code.split(|letter: char| !letter.is_alphabetic() && letter != '_'));
        let names = names.filter(|name| !["", "begin", "end"].contains(name)).enumerate();
        found.extend(
            names.map(|(at, name)| format!("{} {}{name}", &directive[1], if at == 0 { "!" } else { "" })),
        );
    }
    found
}

fn generated(catalog: &Catalog, strata: &[&str]) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for (stratum, dialect) in
        strata.iter().flat_map(|stratum| Dialect::ALL.map(|dialect| (*stratum, dialect)))
    {
        for seed in 1..=SEEDS {
            let case = generate(catalog, &CaseId { stratum: stratum.into(), dialect, seed }).expect("a case");
            let texts = emit::standalone(&case).into_iter().map(|file| file.text.to_string());
            all.extend(texts.flat_map(|text| words(&text, case.source_kind())));
        }
    }
    all
}

fn test_words(path: &Path) -> Option<BTreeSet<String>> {
    let kind = SourceKind::of_name(path.file_name()?.to_str()?)?;
    let found = words(&String::from_utf8_lossy(&fs::read(path).ok()?), kind);
    found.iter().any(|word| word.starts_with("acc ") || word == "omp !target").then_some(found)
}

fn main() {
    let catalog = Catalog::builtin();
    let plain = generated(&catalog, &["small", "async", "declare", "device", "derived", "parallel"]);
    let with_forms = &plain | &generated(&catalog, &["spellings"]);
    for folder in env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let files = WalkDir::new(&folder).into_iter().map(|entry| entry.expect("a readable folder"));
        let tests = Vec::from_iter(files.filter_map(|file| test_words(file.path())));
        let within = |known| tests.iter().filter(|test| test.is_subset(known)).count();
        println!(
            "{folder}: {} tests, {} without forms, {} with them",
            tests.len(),
            within(&plain),
            within(&with_forms)
        );
        let mut missing = BTreeMap::<_, usize>::new();
        tests
            .iter()
            .flat_map(|test| test - &with_forms)
            .for_each(|word| *missing.entry(word).or_default() += 1);
        println!("  not generated: {missing:?}");
    }
}
