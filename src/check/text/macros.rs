//! Defines and expands macros.

use std::{collections::HashMap, sync::Arc};

use super::rows::{Stretch, group, spelt, split};
use crate::source::{Word, WordKind};

/// The most words that one file's macros may give.
pub(super) const MAX_EXPANDED_WORDS: usize = 4_000_000;
/// Macros in the arguments or bodies of more macros than this stay as they are.
const MAX_LEVELS: usize = 200;

struct MacroBody {
    /// `None` for a macro that takes no parentheses.
    parameters: Option<Vec<Arc<str>>>,
    words: Vec<Word>,
}

#[derive(Default)]
pub(super) struct Macros {
    defined: HashMap<Arc<str>, Arc<MacroBody>>,
    /// Those being expanded, which do not expand again.
    active: Vec<Arc<str>>,
    level: usize,
    spent: usize,
}

impl Macros {
    /// `line` is what follows `#define`.
    pub(super) fn define(&mut self, line: Stretch<'_>) {
        let Some((name, rest)) = line.split_first() else { return };
        let parameter = |words: Stretch<'_>| match words.first()? {
            first if first.kind == WordKind::Name => Some(first.text.clone()),
            _ => Some("__VA_ARGS__".into()),
        };
        let (parameters, words) = match group(rest, "(").filter(|_| rest[0].touches) {
            Some((inside, body)) => {
                (Some(split(inside, ",").into_iter().filter_map(parameter).collect()), body)
            }
            None => (None, rest),
        };
        self.defined.insert(name.text.clone(), Arc::new(MacroBody { parameters, words: words.to_vec() }));
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.spent > MAX_EXPANDED_WORDS
    }

    /// Appends `words` with their macros expanded. What a macro gives is on the line that names it.
    pub(super) fn expand(&mut self, mut words: Stretch<'_>, out: &mut Vec<Word>) {
        self.level += 1;
        while let Some(word) = words.split_off_first() {
            let may_expand = word.kind == WordKind::Name && self.level < MAX_LEVELS && !self.is_exhausted();
            let found = may_expand.then(|| self.defined.get(&word.text)).flatten();
            let found = found.filter(|_| !self.active.contains(&word.text)).cloned();
            let call = found.and_then(|body| match body.parameters {
                None => Some((body, Vec::new(), words)),
                Some(_) => group(words, "(").map(|(inside, rest)| (body, split(inside, ","), rest)),
            });
            let Some((body, arguments, rest)) = call else {
                out.push(word.clone());
                continue;
            };
            words = rest;
            let mut replaced = self.substitute(&body, &arguments);
            replaced.iter_mut().for_each(|new| (new.file, new.line) = (word.file, word.line));
            self.active.push(word.text.clone());
            self.expand(&replaced, out);
            self.active.pop();
        }
        self.level -= 1;
    }

    fn substitute(&mut self, body: &MacroBody, arguments: &[Stretch<'_>]) -> Vec<Word> {
        let parameters = body.parameters.as_deref().unwrap_or_default();
        let argument = |word: &Word| {
            let at = parameters.iter().position(|parameter| *parameter == word.text)?;
            // The last parameter takes all that are left.
            let end = if at + 1 == parameters.len() { arguments.len() } else { at + 1 };
            let comma = Word { kind: WordKind::Symbol, text: ",".into(), ..word.clone() };
            Some(arguments.get(at..end).unwrap_or_default().join(&comma))
        };
        let mut out: Vec<Word> = Vec::new();
        for (at, word) in body.words.iter().enumerate().filter(|(_, word)| !word.is("##")) {
            let follows = |text| at > 0 && body.words[at - 1].is(text);
            let is_pasted = follows("##") || body.words.get(at + 1).is_some_and(|next| next.is("##"));
            let start = out.len();
            match argument(word) {
                Some(given) if follows("#") => {
                    out.pop();
                    let text = format!("\"{}\"", spelt(&given)).into();
                    out.push(Word { kind: WordKind::Text, text, ..word.clone() });
                }
                Some(given) if is_pasted => out.extend(given),
                Some(given) => self.expand(&given, &mut out),
                None => out.push(word.clone()),
            }
            if follows("##") && (1..out.len()).contains(&start) && out[start - 1].kind != WordKind::Symbol {
                let second = out.remove(start);
                out[start - 1].text = format!("{}{}", out[start - 1].text, second.text).into();
                self.spent += out[start - 1].text.len();
            }
        }
        self.spent += out.len() + 1;
        out
    }
}
