//! Generated cases, chosen by their text so that tests outlive changes to the generator.

use offsmith::internal::{
    emit,
    generate::{CaseId, generate},
    grammar::Catalog,
    ir::Dialect,
    oracle::Checked,
};
use regex::Regex;

/// The cases, with their names, that match `patterns` as a [`Fault`](super::Fault) does.
pub fn cases_with(
    stratum: &str,
    dialect: Dialect,
    patterns: &[&str],
) -> impl Iterator<Item = (String, Checked)> + use<> {
    let compile = |pattern: &&str| {
        (pattern.starts_with('!'), Regex::new(&format!("(?i){}", pattern.trim_start_matches('!'))).unwrap())
    };
    let patterns: Vec<_> = patterns.iter().map(compile).collect();
    let continuation = Regex::new(r"&\n *(!\$[a-z]+)?&?|\\\n").unwrap();
    let (catalog, stratum) = (Catalog::builtin(), stratum.to_owned());
    (1..=5000).filter_map(move |seed| {
        let case = CaseId { stratum: stratum.clone(), dialect, seed };
        let checked = generate(&catalog, &case).ok()?;
        let text: String = emit::standalone(&checked).into_iter().map(|file| file.text.to_string()).collect();
        let text = continuation.replace_all(&text, " ");
        patterns
            .iter()
            .all(|(absent, pattern)| pattern.is_match(&text) != *absent)
            .then(|| (case.to_string(), checked))
    })
}
