//! The value of a constant integer expression, in a conditional, an extent or a step.

use super::rows::{Stretch, take};
use crate::source::WordKind;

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
pub(in crate::check) fn constant(mut words: Stretch<'_>, names: NameValues<'_>) -> Option<i64> {
    let value = (words.len() <= MAX_WORDS).then(|| binary(&mut words, 0, names))??;
    words.is_empty().then_some(value)
}

fn binary(words: &mut Stretch<'_>, weakest: usize, names: NameValues<'_>) -> Option<i64> {
    let mut left = operand(words, names)?;
    while let Some((operator, rest)) = words.split_first()
        && let Some(level) = LEVELS.iter().position(|level| level.contains(&&*operator.text))
        && level >= weakest
    {
        *words = rest;
        left = apply(&operator.text, left, binary(words, level + 1, names)?)?;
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

fn operand(words: &mut Stretch<'_>, names: NameValues<'_>) -> Option<i64> {
    let first = words.split_off_first()?;
    match (first.kind, &*first.text) {
        (WordKind::Name, name) => names(name),
        (WordKind::Number, number) => {
            // The kind of a Fortran literal.
            if take(words, "_") {
                words.split_off_first();
            }
            let digits = number.trim_end_matches(['u', 'U', 'l', 'L']);
            digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i64::from_str_radix(hex, 16)).ok()
        }
        (_, "(") => binary(words, 0, names).filter(|_| take(words, ")")),
        (_, "+") => operand(words, names),
        (_, "-") => operand(words, names)?.checked_neg(),
        (_, "!") => Some((operand(words, names)? == 0).into()),
        _ => None,
    }
}
