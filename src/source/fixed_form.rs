//! Fixed-form Fortran, in which a character's column says what it is.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::lex::{self, Span, Token, TokenKind};
use crate::ir::{Language, Model};

/// The label and the continuation mark come before the code.
const MARGIN: usize = 6;

/// `CDIR$` and its like, which compilers read.
static VENDOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^[cC*!](\$[A-Za-z]|[A-Za-z]{2,4}\$)").expect("a valid pattern"));

#[derive(Clone, Copy, PartialEq, Eq)]
enum CardSort {
    /// Nothing that a compiler reads.
    Remark,
    Vendor,
    Preprocessor,
    Statement,
    Directive(Model),
}

/// One line, without its end.
struct Card {
    sort: CardSort,
    line: Span,
    label: Span,
    /// Where its continuation mark is.
    mark: Option<usize>,
    /// Up to its comment, or to the last column.
    code: Span,
    /// Where the columns end that a compiler reads.
    edge: usize,
    /// The quote of a string that the card before has left open.
    inside: Option<u8>,
}

impl Card {
    /// `quote` is that of the string which is open, before the card and after it.
    fn new(text: &[u8], line: Span, columns: usize, quote: &mut Option<u8>) -> Self {
        let (own, start) = (&text[line.clone()], line.start);
        let tab = own.iter().take(MARGIN).position(|byte| *byte == b'\t');
        let (label_end, mark) = match tab {
            Some(tab) => (tab, matches!(own.get(tab + 1), Some(b'1'..=b'9')).then_some(tab + 1)),
            None => {
                (own.len().min(MARGIN - 1), own.get(MARGIN - 1).filter(|c| !b" 0".contains(c)).map(|_| 5))
            }
        };
        let first = mark.or(tab).map_or(MARGIN, |before| before + 1).min(own.len());
        let edge = first.saturating_add(columns.saturating_sub(MARGIN)).min(own.len());
        let indent = own.len() - own.trim_ascii_start().len();
        let is_label = |field: &[u8]| field.iter().all(|byte| matches!(byte, b' ' | b'0'..=b'9'));
        let model = own.get(2..5).and_then(lex::model);
        let (mut sort, label_start) = match (own, model) {
            ([b'c' | b'C' | b'*' | b'!', b'$', ..], Some(model)) => (CardSort::Directive(model), label_end),
            ([b'c' | b'C' | b'*' | b'!', b'$', ..], _) if is_label(&own[2..label_end]) => {
                (CardSort::Statement, 2)
            }
            _ if VENDOR.is_match(own) => (CardSort::Vendor, label_end),
            ([b'c' | b'C' | b'*' | b'd' | b'D', ..], _) => (CardSort::Remark, 0),
            _ if mark == Some(indent) => (CardSort::Statement, 0),
            _ if own.get(indent) == Some(&b'#') => (CardSort::Preprocessor, 0),
            _ if own.get(indent) == Some(&b'!') => (CardSort::Remark, 0),
            _ => (CardSort::Statement, 0),
        };
        let inside = quote.filter(|_| mark.is_some());
        let mut open = inside;
        let length = own[first..edge].iter().position(|byte| {
            open = match (open, *byte) {
                (None, b'\'' | b'"') => Some(*byte),
                _ => open.filter(|open| open != byte),
            };
            open.is_none() && *byte == b'!'
        });
        let end = length.map_or(edge, |length| first + length);
        let is_empty =
            own[first..end].trim_ascii().is_empty() && own[label_start..label_end].trim_ascii().is_empty();
        match sort {
            CardSort::Statement | CardSort::Directive(_) if is_empty => sort = CardSort::Remark,
            CardSort::Statement => *quote = open,
            _ => {}
        }
        let (label, code) = (start + label_start..start + label_end, start + first..start + end);
        Self { sort, line, label, mark: mark.map(|mark| start + mark), code, edge: start + edge, inside }
    }

    /// What a compiler passes over: its comment and its sequence number.
    fn remark(&self, text: &[u8]) -> Option<Span> {
        let start = match self.sort {
            CardSort::Remark => self.line.start,
            CardSort::Preprocessor => return None,
            _ => self.code.end,
        };
        let rest = &text[start..self.line.end];
        Some(self.line.end - rest.trim_ascii_start().len()..self.line.end).filter(|span| !span.is_empty())
    }
}

/// The lines at `span`, which starts one.
fn cards(text: &[u8], span: Span, columns: usize) -> impl Iterator<Item = Card> {
    let (mut start, mut quote) = (span.start, None);
    text[span].lines_with_terminator().map(move |line| {
        let end = start + line.trim_end_with(|c| c == '\n' || c == '\r').len();
        let card = Card::new(text, start..end, columns, &mut quote);
        start += line.len();
        card
    })
}

/// The card on which `at` lies, in the file at `file`.
fn card_at(text: &[u8], file: &Span, at: usize, columns: usize) -> Option<Card> {
    let start = text[file.start..at].rfind_byte(b'\n').map_or(file.start, |end| file.start + end + 1);
    cards(text, start..file.end, columns).next()
}

/// The tokens of a file, which lies at `span` in `text`.
pub(super) fn tokens(text: &[u8], span: Span, columns: usize) -> Vec<Token> {
    let mut found: Vec<Token> = Vec::new();
    // The directive that a card would continue, and whether a preprocessor line is continued.
    let (mut directive, mut is_spliced) = (None, false);
    for card in cards(text, lex::after_byte_order_mark(text, &span)..span.end, columns) {
        let continued = match card.sort {
            _ if is_spliced => found.len().checked_sub(1),
            CardSort::Directive(_) if card.mark.is_some() => directive,
            _ => None,
        };
        is_spliced =
            (is_spliced || card.sort == CardSort::Preprocessor) && text[card.line.clone()].ends_with(b"\\");
        if let Some(index) = continued {
            found.truncate(index + 1);
            found[index].span.end = card.line.end;
            continue;
        }
        let token = |kind, span| Token { kind, span };
        match card.sort {
            CardSort::Remark => found.extend(card.remark(text).map(|span| token(TokenKind::Comment, span))),
            CardSort::Vendor => found.push(token(TokenKind::Comment, card.line)),
            CardSort::Preprocessor => {
                let start = card.line.end - text[card.line.clone()].trim_ascii_start().len();
                found.push(token(TokenKind::Preprocessor, start..card.line.end));
                directive = None;
            }
            CardSort::Directive(model) => {
                directive = Some(found.len());
                found.push(token(TokenKind::Directive(model), card.line));
            }
            CardSort::Statement => {
                directive = None;
                found.extend(lex::inside(text, card.label.clone(), Language::Fortran));
                found.extend(card.mark.map(|mark| token(TokenKind::Continuation, mark..mark + 1)));
                let Span { start, end } = card.code;
                let rest = card.inside.map_or(start, |quote| {
                    text[start..end].find_byte(quote).map_or(end, |close| start + close + 1)
                });
                found.extend((rest > start).then(|| token(TokenKind::Text, start..rest)));
                found.extend(lex::inside(text, rest..end, Language::Fortran));
                found.extend(card.remark(text).map(|span| token(TokenKind::Comment, span)));
            }
        }
    }
    lex::with_blanks(found, span)
}

/// The comments and sequence numbers of the file at `span`.
pub(super) fn remarks(text: &[u8], span: Span, columns: usize) -> Vec<Span> {
    cards(text, lex::after_byte_order_mark(text, &span)..span.end, columns)
        .filter_map(|card| card.remark(text))
        .collect()
}

/// The code on each line of `span`, which may start and end within a line of the file at `file`.
pub(super) fn code(text: &[u8], file: &Span, span: &Span, columns: usize) -> Vec<Span> {
    let start = card_at(text, file, span.start, columns).map_or(span.start, |card| card.line.start);
    let read = cards(text, start..file.end, columns).take_while(|card| card.line.start < span.end);
    read.filter(|card| matches!(card.sort, CardSort::Statement | CardSort::Directive(_)))
        .map(|card| card.code.start.max(span.start)..card.code.end.min(span.end))
        .filter(|code| !code.is_empty())
        .collect()
}

/// Where the code starts on the line of `at`.
pub(super) fn code_start(text: &[u8], file: &Span, at: usize, columns: usize) -> usize {
    card_at(text, file, at, columns).map_or(at, |card| card.code.start)
}

/// What lies beyond the last column on the line of `at`. A cut on that line would pull it into the code.
pub(super) fn sequence_number(text: &[u8], file: &Span, at: usize, columns: usize) -> Option<Span> {
    let card = card_at(text, file, at, columns)?;
    matches!(card.sort, CardSort::Statement | CardSort::Directive(_)).then_some(card.edge..card.line.end)
}

/// Joins each continuation line to the one before, in `plain`: the file at `base` with all but its code blanked out.
pub(super) fn join_lines(plain: &mut [u8], base: usize, tokens: &[Token], columns: usize) {
    for mark in tokens.iter().filter(|token| token.kind == TokenKind::Continuation) {
        let (next, last) = (mark.span.end - base, plain[..mark.span.start - base].trim_ascii_end().len());
        let is_full = last >= columns && (last == columns || plain[last - columns - 1] == b'\n');
        let is_split = is_full
            && [plain.get(last - 1), plain.get(next)]
                .iter()
                .all(|byte| byte.is_some_and(u8::is_ascii_alphanumeric));
        // A digit goes on with a name and with a number.
        plain[last..next].fill(if is_split { b'0' } else { b' ' });
    }
}

/// A line that an edit has touched, without its end: no line if it has no code left, and several if it has too much.
pub(super) fn mended(line: &[u8], columns: usize) -> Vec<Vec<u8>> {
    let whole = Card::new(line, 0..line.len(), usize::MAX, &mut None);
    let margin: &[u8] = match whole.sort {
        CardSort::Remark if line.len() <= MARGIN => return Vec::new(),
        CardSort::Remark | CardSort::Vendor | CardSort::Preprocessor => return vec![line.to_vec()],
        CardSort::Directive(_) => &line[..MARGIN - 1],
        CardSort::Statement if whole.label.start > 0 => b"!$   ",
        CardSort::Statement => b"     ",
    };
    // Blanks mean nothing, so a line can be broken anywhere.
    let mut pieces = line[whole.code.clone()].trim_ascii_end().chunks(columns.saturating_sub(MARGIN).max(1));
    match pieces.next() {
        Some(first) if pieces.len() > 0 => {
            let rest = pieces.map(|piece| [margin, b"&", piece].concat());
            [[&line[..whole.code.start], first].concat()].into_iter().chain(rest).collect()
        }
        _ => vec![line.to_vec()],
    }
}
