//! Reads stored JSON records.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{InputError, other_version, read_bytes};

/// How deep arrays and objects may nest. Reading recurses, and a program's tree takes four
/// levels for each construct.
const MAX_JSON_DEPTH: usize = 512;

/// The field that every stored format has.
#[derive(serde::Deserialize)]
pub(crate) struct Versioned {
    pub(crate) version: u32,
}

/// The record in a JSON file, whose `version` must be `supported`.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, supported: u32) -> Result<T, InputError> {
    let text = read_bytes(path)?;
    let malformed = |error| InputError::new(path, error);
    let Versioned { version } = parse_json(&text).map_err(malformed)?;
    if version != supported {
        return Err(InputError::new(path, other_version(version, supported)));
    }
    parse_json(&text).map_err(malformed)
}

/// Parses JSON that may hold a program's tree, which can be deeper than `serde_json` allows by itself.
pub(crate) fn parse_json<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<T> {
    if depth(text) > MAX_JSON_DEPTH {
        return Err(serde::de::Error::custom(format!("nested more than {MAX_JSON_DEPTH} levels deep")));
    }
    let mut deserializer = serde_json::Deserializer::from_slice(text);
    deserializer.disable_recursion_limit();
    let value = T::deserialize(&mut deserializer)?;
    deserializer.end().map(|()| value)
}

fn depth(text: &[u8]) -> usize {
    let (mut bytes, mut in_string, mut depth, mut deepest) = (text.iter(), false, 0_usize, 0);
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (_, b'"') => in_string = !in_string,
            (true, b'\\') => _ = bytes.next(),
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
