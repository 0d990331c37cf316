//! A file as a flat row of words, for readers that have no use for its layout.

use std::sync::Arc;

use super::directive::{Head, WrittenDirective};
use super::kinds;
use super::lex::{self, Token, TokenKind};
use super::vocabulary::{Body, Vocabulary};
use crate::{
    grammar::Catalog,
    ir::{Language, Leaf, Model, SourceKind},
};

const C_OPERATORS: &[&str] = &[
    "->", "::", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=",
    "^=", "<<", ">>", "<<=", ">>=", "##",
];
const FORTRAN_OPERATORS: &[&str] = &["::", "==", "/=", "<=", ">=", "=>", "**"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordKind {
    Name,
    Number,
    /// A string or character literal, with its quotes.
    Text,
    /// Punctuation, or a whole operator such as `->`.
    Symbol,
    /// Starts a directive, which runs to the next [`WordKind::End`].
    Sentinel(Model),
    /// Starts a preprocessor line, likewise.
    Hash,
    /// Ends one of those, or a line or statement of Fortran.
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub kind: WordKind,
    pub text: Arc<str>,
    /// The number that the caller gave its file.
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// Whether nothing stands between it and the word before.
    pub touches: bool,
}

impl Word {
    pub(crate) fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// The words that name a directive.
#[derive(Clone, Debug)]
pub(crate) struct DirectiveName {
    /// Such as `target teams`, without any `begin` or `end`.
    pub name: String,
    /// Whether it starts with `end`.
    pub closes: bool,
    /// Its constructs, up to the first that no grammar has.
    pub leaves: Vec<Leaf>,
    pub body: Body,
    /// How many words it takes.
    pub words: usize,
}

/// Splits the files of one language.
#[derive(Debug)]
pub(crate) struct Splitter {
    language: Language,
    vocabulary: Vocabulary,
}

impl Splitter {
    pub(crate) fn new(catalog: &Catalog, language: Language) -> Self {
        Self { language, vocabulary: Vocabulary::new(catalog, language) }
    }

    /// A Fortran line that is continued keeps its `&`, since conditionals decide what follows it.
    pub(crate) fn words(&self, text: &[u8], kind: SourceKind, file: u32) -> Vec<Word> {
        let mut row =
            WordRow { text, file, words: Vec::new(), line: 1, counted: 0, last_end: usize::MAX, ended: None };
        let is_fortran = self.language == Language::Fortran;
        for token in kinds::tokens(text, 0..text.len(), kind) {
            let (start, bytes) = (token.span.start, &text[token.span.clone()]);
            match token.kind {
                TokenKind::Directive(model) => {
                    row.mark(WordKind::Sentinel(model), "", start);
                    let directive = WrittenDirective::parse(text, token.span, model, kind, &self.vocabulary);
                    directive.tokens.iter().for_each(|inner| row.add(inner, self.language));
                    if kind == SourceKind::FreeForm && is_left_open(bytes) {
                        row.mark(WordKind::Symbol, "&", start);
                    }
                    row.mark(WordKind::End, "", start);
                }
                TokenKind::Preprocessor => {
                    row.mark(WordKind::Hash, "", start);
                    let inside = lex::inside(text, start + 1..token.span.end, Language::C);
                    inside.iter().for_each(|inner| row.add(inner, Language::C));
                    row.mark(WordKind::End, "", start);
                }
                TokenKind::Blank if is_fortran && bytes.contains(&b'\n') => row.end_statement(start),
                TokenKind::Symbol if is_fortran && bytes == b";" => row.end_statement(start),
                TokenKind::Continuation => row.continue_statement(),
                _ => row.add(&token, self.language),
            }
        }
        if is_fortran {
            row.end_statement(text.len());
        }
        row.words
    }

    /// The name at the start of `words`, which follow a sentinel.
    pub(crate) fn directive_name(&self, model: Model, words: &[Word]) -> DirectiveName {
        let names = words.iter().take_while(|word| word.kind == WordKind::Name).take(Head::MAX_WORDS);
        let text = names.map(|word| &*word.text).collect::<Vec<_>>().join(" ").into_bytes();
        let head =
            Head::read(&text, &lex::inside(&text, 0..text.len(), Language::C), model, &self.vocabulary);
        let constructs = || head.constructs.iter().map(|(construct, _)| construct);
        DirectiveName {
            name: constructs().map(|construct| &*construct.name).collect::<Vec<_>>().join(" "),
            closes: head.closes,
            leaves: constructs().map_while(|construct| construct.leaf).collect(),
            body: constructs().next_back().map_or(Body::Nothing, |construct| construct.body),
            words: head.words.min(words.len()),
        }
    }
}

/// Whether a directive of free form goes on after a preprocessor line.
fn is_left_open(directive: &[u8]) -> bool {
    let last = directive.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    // The first `!` is the sentinel's, and a second starts a comment.
    last.split(|byte| *byte == b'!').nth(1).is_some_and(|code| code.trim_ascii_end().ends_with(b"&"))
}

struct WordRow<'t> {
    text: &'t [u8],
    file: u32,
    words: Vec<Word>,
    /// The line of the byte at `counted`.
    line: u32,
    counted: usize,
    last_end: usize,
    /// Where among the words the latest statement ended.
    ended: Option<usize>,
}

impl WordRow<'_> {
    fn mark(&mut self, kind: WordKind, text: &str, at: usize) {
        let passed = self.text.get(self.counted..at).unwrap_or_default();
        self.line += passed.iter().filter(|byte| **byte == b'\n').count() as u32;
        self.counted = self.counted.max(at);
        let touches = self.last_end == at;
        self.words.push(Word { kind, text: text.into(), file: self.file, line: self.line, touches });
    }

    fn end_statement(&mut self, at: usize) {
        if self.words.last().is_some_and(|last| last.kind != WordKind::End) {
            self.ended = Some(self.words.len());
            self.mark(WordKind::End, "", at);
        }
    }

    /// Writes a continuation of fixed form as one of free form.
    fn continue_statement(&mut self) {
        if let Some(end) = self.ended.take() {
            self.words
                .insert(end, Word { kind: WordKind::Symbol, text: "&".into(), ..self.words[end].clone() });
        }
    }

    fn add(&mut self, token: &Token, language: Language) {
        let kind = match token.kind {
            TokenKind::Word => WordKind::Name,
            TokenKind::Number => WordKind::Number,
            TokenKind::Text => WordKind::Text,
            TokenKind::Symbol => WordKind::Symbol,
            _ => return,
        };
        let text = String::from_utf8_lossy(&self.text[token.span.clone()]);
        let operators = if language == Language::C { C_OPERATORS } else { FORTRAN_OPERATORS };
        let before = self.words.last_mut().filter(|last| {
            kind == WordKind::Symbol && last.kind == WordKind::Symbol && self.last_end == token.span.start
        });
        let longer = before.and_then(|last| {
            let is_both = |operator: &&&str| operator.strip_prefix(&*last.text) == Some(&text);
            Some((operators.iter().find(is_both)?, last))
        });
        match longer {
            Some((operator, last)) => last.text = (*operator).into(),
            None => self.mark(kind, &text, token.span.start),
        }
        self.last_end = token.span.end;
    }
}
