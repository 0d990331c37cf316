//! Small things to do with text.

/// What to say of a file in a format version that is not the `supported` one.
pub(crate) fn other_version(found: u32, supported: u32) -> String {
    format!("format version {found}; this offsmith reads version {supported}")
}

/// Says that `name` is no valid `kind` of thing, and which valid name is nearest.
pub(crate) fn unknown<S: AsRef<str>>(kind: &str, name: &str, valid: impl IntoIterator<Item = S>) -> String {
    let name: String = name.chars().take(100).collect();
    let folded = name.to_lowercase();
    let distance = |other: &S| strsim::osa_distance(&folded, &other.as_ref().to_lowercase());
    match valid.into_iter().min_by_key(distance) {
        Some(nearest) => format!("unknown {kind} `{name}`; did you mean `{}`?", nearest.as_ref()),
        None => format!("unknown {kind} `{name}`"),
    }
}

/// The measure of a program's length.
pub fn non_blank_lines(text: impl AsRef<[u8]>) -> usize {
    text.as_ref().split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty()).count()
}

/// The first words of `text` as a file name, in lower case and joined by hyphens.
pub(crate) fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut length = 0;
    let fits = |word: &&str| {
        length += word.len() + 1;
        length <= 60
    };
    words.take_while(fits).collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
