//! Finds brackets and separators in a row of words.

use crate::source::{Word, WordKind};

/// Words that follow each other.
pub(in crate::check) type Stretch<'w> = &'w [Word];

fn nesting(word: &Word) -> isize {
    match word.text.as_bytes() {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

/// If `words` start with the bracket `open`: what it encloses, and what follows its partner.
pub(in crate::check) fn group<'w>(words: Stretch<'w>, open: &str) -> Option<(Stretch<'w>, Stretch<'w>)> {
    words.first().filter(|first| first.is(open))?;
    let mut depth = 0;
    let close = words.iter().position(|word| {
        depth += nesting(word);
        depth == 0
    });
    Some(close.map_or((&words[1..], &[]), |close| (&words[1..close], &words[close + 1..])))
}

/// Steps over such a group, and gives what it encloses.
pub(in crate::check) fn take_group<'w>(words: &mut Stretch<'w>, open: &str) -> Option<Stretch<'w>> {
    let (inside, rest) = group(words, open)?;
    *words = rest;
    Some(inside)
}

/// The first `wanted` word that no bracket encloses. It may open one.
pub(in crate::check) fn position(words: Stretch<'_>, wanted: impl Fn(&Word) -> bool) -> Option<usize> {
    let mut depth = 0;
    words.iter().position(|word| {
        let is_found = depth <= 0 && wanted(word);
        depth += nesting(word);
        is_found
    })
}

/// The parts between the separators that no bracket encloses.
pub(in crate::check) fn split<'w>(words: Stretch<'w>, separator: &str) -> Vec<Stretch<'w>> {
    let mut depth = 0;
    let separates = |word: &Word| {
        depth += nesting(word);
        depth == 0 && word.is(separator)
    };
    words.split(separates).collect()
}

/// Steps over the first word if it is `text`.
pub(in crate::check) fn take(words: &mut Stretch<'_>, text: &str) -> bool {
    let is_there = words.first().is_some_and(|first| first.is(text));
    *words = &words[usize::from(is_there)..];
    is_there
}

/// The words with no blank but those between names.
pub(in crate::check) fn spelt(words: Stretch<'_>) -> String {
    let mut text = String::new();
    let mut was_name = false;
    for word in words {
        let is_name = matches!(word.kind, WordKind::Name | WordKind::Number);
        text.extend((was_name && is_name).then_some(' '));
        text.push_str(&word.text);
        was_name = is_name;
    }
    text
}
