//! A tree with a field that this version does not know would mean something else without it.

use std::collections::BTreeMap;

use offsmith::internal::{
    generate::{CaseId, generate},
    grammar::Catalog,
    ir::{Dialect, Program},
};
use serde::Deserialize;
use serde_json::Value;

/// The JSON pointer of one object of each form, which its own key and its fields make.
fn objects(value: &Value, pointer: String, found: &mut BTreeMap<String, String>) {
    let without_ids = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
    match value {
        Value::Array(all) => {
            all.iter().enumerate().for_each(|(at, inner)| objects(inner, format!("{pointer}/{at}"), found));
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, inner)| objects(inner, format!("{pointer}/{key}"), found));
            let keys = pointer.rsplit('/').take(1).chain(fields.keys().map(String::as_str));
            found.entry(keys.map(without_ids).collect()).or_insert(pointer);
        }
        _ => {}
    }
}

#[test]
fn a_field_that_is_not_known_is_refused_anywhere_in_a_tree() {
    let catalog = Catalog::builtin();
    let mut tried = BTreeMap::new();
    for (seed, dialect) in (1..=12).zip(Dialect::ALL.into_iter().cycle()) {
        let case = generate(&catalog, &CaseId { stratum: "all".into(), dialect, seed }).unwrap();
        let stored = serde_json::to_value(case.program()).unwrap();
        assert_eq!(Program::deserialize(&stored).unwrap(), *case.program());
        let mut found = BTreeMap::new();
        objects(&stored, String::new(), &mut found);
        found.retain(|form, _| !tried.contains_key(form));
        for pointer in found.values() {
            let mut newer = stored.clone();
            newer.pointer_mut(pointer).unwrap()["newer"] = true.into();
            assert!(Program::deserialize(&newer).is_err(), "seed {seed}: {pointer}");
        }
        tried.extend(found);
    }
    assert!(tried.len() > 50, "{tried:?}");
}
