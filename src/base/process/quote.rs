//! Words for a POSIX shell.

use std::borrow::Cow;

/// `word` as one word of a POSIX shell command.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    // Flags are full of `=` and `,`, which shlex would quote.
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,:+@%".contains(c)) {
        return word.into();
    }
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
}

/// `words` as a POSIX shell command.
pub(crate) fn shell_join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| shell_quote(word.as_ref()).into_owned()).collect::<Vec<_>>().join(" ")
}
