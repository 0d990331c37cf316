//! The value of a constant integer expression, in a conditional, an extent or a step.

use super::rows::{Stretch, take};
use crate::{ir::Language, source::WordKind};

/// Weakest first.
const LEVELS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];
/// Longer expressions are not evaluated, which bounds the recursion.
const MAX_WORDS: usize = 1000;

type NameValues<'a> = &'a dyn Fn(&str) -> Option<i64>;

/// `None` unless all of `words` is such an expression, and `names` knows each name in it.
pub(in crate::check) fn constant(
    mut words: Stretch<'_>,
    language: Language,
    names: NameValues<'_>,
) -> Option<i64> {
    let value = (words.len() <= MAX_WORDS).then(|| binary(&mut words, 0, language, names))??;
    words.is_empty().then_some(value)
}

fn binary(words: &mut Stretch<'_>, weakest: usize, language: Language, names: NameValues<'_>) -> Option<i64> {
    let mut left = operand(words, language, names)?;
    while let Some((operator, rest)) = words.split_first()
        && let Some(level) = LEVELS.iter().position(|level| level.contains(&&*operator.text))
        && level >= weakest
    {
        *words = rest;
        left = apply(&operator.text, left, binary(words, level + 1, language, names)?)?;
    }
    Some(left)
}

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        "<=" => (left <= right).into(),
        ">" => (left > right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.checked_shl(right.try_into().ok()?)?,
        ">>" => left.checked_shr(right.try_into().ok()?)?,
        "+" => left.checked_add(right)?,
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        _ => left.checked_pow(right.try_into().ok()?)?,
    })
}

fn operand(words: &mut Stretch<'_>, language: Language, names: NameValues<'_>) -> Option<i64> {
    let first = words.split_off_first()?;
    match (first.kind, &*first.text) {
        (WordKind::Name, name) => names(name),
        (WordKind::Number, number) => {
            // The kind of a Fortran literal.
            if take(words, "_") {
                words.split_off_first();
            }
            if language == Language::C { c_integer(number) } else { number.parse().ok() }
        }
        (_, "(") => binary(words, 0, language, names).filter(|_| take(words, ")")),
        (_, "+") => operand(words, language, names),
        (_, "-") => operand(words, language, names)?.checked_neg(),
        (_, "!") => Some((operand(words, language, names)? == 0).into()),
        _ => None,
    }
}

fn c_integer(literal: &str) -> Option<i64> {
    let literal = literal.to_ascii_lowercase().replace('\'', "");
    let literal = literal.trim_end_matches(['u', 'l']);
    let (digits, radix) = match literal.as_bytes() {
        [b'0', b'x', ..] => (&literal[2..], 16),
        [b'0', b'b', ..] => (&literal[2..], 2),
        [b'0', ..] => (literal, 8),
        _ => (literal, 10),
    };
    i64::from_str_radix(digits, radix).ok()
}
