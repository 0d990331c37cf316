//! Changes to text, which can be combined.

use std::collections::{BTreeMap, BTreeSet};

use rangemap::RangeSet;

use super::fixed_form;
use super::lex::Span;
use super::syntax::{Cut, Syntax, contains};
use crate::ir::SourceKind;

/// Cuts that do not contradict each other.
#[derive(Clone, Default)]
pub(super) struct Cuts {
    texts: Vec<(Span, Vec<u8>)>,
    elements: BTreeMap<usize, BTreeSet<usize>>,
    /// All that they remove or replace.
    pub gone: RangeSet<usize>,
    /// Where they write new text.
    written: RangeSet<usize>,
}

impl Cuts {
    pub(crate) fn of(syntax: &Syntax, cuts: &[Cut]) -> Self {
        let mut all = Self::default();
        cuts.iter().for_each(|cut| all.insert(syntax, cut));
        all
    }

    /// Whether nothing is left of the text at `span`.
    pub(crate) fn covers(&self, span: &Span) -> bool {
        self.gone.get(&span.start).is_some_and(|cut| contains(cut, span))
    }

    /// Adds `cuts`, unless they would change nothing more, or overlap a replacement.
    pub(crate) fn add(&mut self, syntax: &Syntax, cuts: &[Cut]) -> bool {
        let collides = |cut: &Cut| {
            let (claim, writes) =
                (claim(&cut.span(syntax)), matches!(cut, Cut::Text(_, text) if !text.is_empty()));
            self.written.overlaps(&claim) || (writes && self.gone.overlaps(&claim))
        };
        let mut spans = cuts.iter().map(|cut| cut.span(syntax)).filter(|span| !span.is_empty());
        let is_new = spans.any(|span| !self.covers(&span)) && !cuts.iter().any(collides);
        cuts.iter().filter(|_| is_new).for_each(|cut| self.insert(syntax, cut));
        is_new
    }

    pub(crate) fn insert(&mut self, syntax: &Syntax, cut: &Cut) {
        self.gone.extend(Some(cut.span(syntax)).filter(|span| !span.is_empty()));
        match cut {
            Cut::Text(span, text) => {
                self.written.extend((!text.is_empty()).then(|| claim(span)));
                self.texts.push((span.clone(), text.clone()));
            }
            Cut::Element(index, element) => {
                let (list, gone) = (&syntax.lists[*index], self.elements.entry(*index).or_default());
                let was_needed = gone.insert(*element) && list.needed.binary_search(element).is_ok();
                if was_needed
                    && gone.len() >= list.needed.len()
                    && list.needed.iter().all(|needed| gone.contains(needed))
                {
                    list.when_empty.iter().for_each(|cut| self.insert(syntax, cut));
                }
            }
        }
    }

    /// The text of each file afterwards.
    pub(crate) fn apply(&self, syntax: &Syntax) -> Vec<Vec<u8>> {
        let mut texts = self.texts.clone();
        for (list, gone) in &self.elements {
            texts.extend(with_separators(&syntax.lists[*list].elements, gone).map(|span| (span, Vec::new())));
        }
        let sequence_number = |at: usize| match syntax.file_at(at) {
            (file, Some(SourceKind::FixedForm { columns })) => {
                fixed_form::sequence_number(&syntax.text, file, at, columns)
            }
            _ => None,
        };
        let numbers: Vec<_> =
            texts.iter().flat_map(|(span, _)| [span.start, span.end]).filter_map(sequence_number).collect();
        texts.extend(numbers.into_iter().map(|span| (span, Vec::new())));
        texts.sort_by_key(|(span, text)| (span.start, std::cmp::Reverse(span.end), text.len()));
        let file = |(file, kind): (&Span, &Option<SourceKind>)| {
            let (mut output, mut touched, mut at) = (Vec::new(), Vec::new(), file.start);
            for (span, text) in texts
                .iter()
                .filter(|(span, text)| contains(file, span) && !(span.is_empty() && text.is_empty()))
            {
                if span.start >= at {
                    output.extend_from_slice(&syntax.text[at..span.start]);
                    touched.push(output.len());
                    output.extend_from_slice(text);
                    touched.extend(text.contains(&b'\n').then_some(output.len()));
                }
                at = at.max(span.end);
            }
            output.extend_from_slice(&syntax.text[at..file.end]);
            mend_lines(&output, &touched, *kind)
        };
        syntax.files.iter().zip(&syntax.kinds).map(file).collect()
    }
}

/// The text that a cut at `span` depends on: for an insertion, the byte after it.
fn claim(span: &Span) -> Span {
    span.start..span.end.max(span.start + 1)
}

/// What to delete so that the elements that are not `gone` stay separated.
pub(super) fn with_separators<'l>(
    elements: &'l [Span],
    gone: &'l BTreeSet<usize>,
) -> impl Iterator<Item = Span> + 'l {
    let last_kept = (0..elements.len()).rfind(|index| !gone.contains(index));
    gone.iter().map(move |&index| match last_kept {
        Some(kept) if kept < index => elements[index - 1].end..elements[index].end,
        _ => elements[index].start..elements.get(index + 1).map_or(elements[index].end, |next| next.start),
    })
}

/// Drops the lines that cuts at the `touched` offsets left empty, and blanks at the ends of the rest.
fn mend_lines(text: &[u8], touched: &[usize], kind: Option<SourceKind>) -> Vec<u8> {
    let (mut mended, mut start) = (Vec::with_capacity(text.len()), 0);
    let mut touched = touched.iter().peekable();
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        start += line.len();
        let limit = start + usize::from(!line.ends_with(b"\n"));
        if std::iter::from_fn(|| touched.next_if(|offset| **offset < limit)).count() == 0 {
            mended.extend_from_slice(line);
            continue;
        }
        let mut code = line.trim_ascii_end();
        let line_end: &[u8] = if line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
        if let Some(SourceKind::FixedForm { columns }) = kind {
            mended.extend(
                fixed_form::mended(code, columns).iter().flat_map(|card| card.iter().chain(line_end)),
            );
            continue;
        }
        let indent = code.len() - code.trim_ascii_start().len();
        mended.extend_from_slice(&code[..indent]);
        code = &code[indent..];
        if kind == Some(SourceKind::FreeForm) {
            code = code.strip_prefix(b";").unwrap_or(code).trim_ascii_start();
            code = code.strip_suffix(b";").unwrap_or(code);
        }
        if code.is_empty() || code == b"!$" {
            mended.truncate(mended.len() - indent);
        } else {
            mended.extend_from_slice(code);
            mended.extend_from_slice(line_end);
        }
    }
    mended
}
