//! How often `fuzz --with` puts two features at one place.
//!
//! `cargo bench --bench aim -- [PAIRS [SEED]]` draws pairs at random from those that share a statement and a variable
//! in some unaimed case of `all`, and counts the aimed cases in which they do.

use std::{env, time::Instant};

use offsmith::internal::{
    casebook::Casebook,
    generate::CaseId,
    grammar::Catalog,
    hazard::{Outline, Phrase},
    ir::Dialect,
};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

const UNAIMED_SEEDS: u64 = 300;
const AIMED_SEEDS: u64 = 50;

fn main() {
    let mut numbers = env::args().skip(1).filter_map(|word| word.parse().ok());
    let (pairs, seed) = (numbers.next().unwrap_or(20), numbers.next().unwrap_or(1));
    let (catalog, mut random) = (Catalog::builtin(), ChaCha8Rng::seed_from_u64(seed));
    let casebook = Casebook::new(&catalog);
    let outlines = |stratum: &str, dialect, seeds| -> Vec<_> {
        let program = |seed| casebook.program(&CaseId { stratum: stratum.to_owned(), dialect, seed }).ok();
        (1..=seeds).filter_map(program).map(|program| Outline::of(&program, &catalog)).collect()
    };
    let unaimed = Dialect::ALL.map(|dialect| (dialect, outlines("all", dialect, UNAIMED_SEEDS)));
    let optional = Vec::from_iter(catalog.all_features().iter().filter(|feature| !feature.essential));
    let mut shares = Vec::new();
    println!("{:>8} {:>6} {:>8}  dialect and pair", "unaimed", "aimed", "seconds");
    while shares.len() < pairs as usize {
        let (dialect, usual) = unaimed.choose(&mut random).unwrap();
        let [a, b] = [(); 2].map(|()| &optional.choose(&mut random).unwrap().name);
        if a == b || !usual.iter().any(|outline| outline.has(a) && outline.has(b)) {
            continue;
        }
        let mut readings = Phrase::read(&format!("{a}+{b}"), &catalog).into_iter().flatten();
        let Some((_, phrase)) = readings.find(|(own, _)| own == dialect) else { continue };
        let percent = |outlines: &[Outline], all: u64| {
            100.0 * outlines.iter().filter(|outline| phrase.is_in(outline, true)).count() as f64 / all as f64
        };
        let (before, started) = (percent(usual, UNAIMED_SEEDS), Instant::now());
        if before > 0.0 {
            let after = percent(&outlines(&format!("small+{a}+{b}"), *dialect, AIMED_SEEDS), AIMED_SEEDS);
            println!("{before:7.1}% {after:5.0}% {:8.1}  {dialect} {a}+{b}", started.elapsed().as_secs_f64());
            shares.push(after);
        }
    }
    println!(
        "{} of {pairs} pairs meet in at least 90% of their cases",
        shares.iter().filter(|share| **share >= 90.0).count()
    );
}
