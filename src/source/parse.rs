//! Puts the readers of directives, preprocessor lines and the base language together.

use std::cmp::Reverse;

use super::directive::WrittenDirective;
use super::kinds;
use super::lex::{Span, Token, TokenKind};
use super::syntax::{EditScope, Syntax, contains};
use super::vocabulary::Vocabulary;
use crate::ir::SourceKind;

/// A file's text, and how it is written. One without a kind is plain text.
pub(super) type KindedText<'t> = (&'t [u8], Option<SourceKind>);

/// Parses `files`, in which the macros `defined` are set from outside.
pub(super) fn parse(
    files: &[KindedText<'_>],
    vocabulary: &Vocabulary,
    defined: &[String],
    scope: EditScope,
) -> Syntax {
    let mut syntax = Syntax::default();
    for (text, kind) in files {
        let span = add_file(&mut syntax, text, *kind);
        let Some(kind) = *kind else {
            syntax.read_plain_text(span);
            continue;
        };
        let (first_item, first_directive) = (syntax.items.len(), syntax.directives.len());
        let tokens = read_words(&mut syntax, &span, kind, vocabulary);
        let skipped = syntax.read_preprocessor(&tokens, defined);
        syntax.read_base_language(span, kind, &tokens, &skipped, scope);
        syntax.attach_directives(&tokens, first_item, first_directive);
        syntax.tokens.extend(tokens);
    }
    syntax.code.sort_by_key(|token| token.span.start);
    nest_items(&mut syntax);
    index_elements(&mut syntax);
    syntax
}

/// Only the words, directives and macros of `files`, which costs far less.
pub(super) fn skim(files: &[KindedText<'_>], vocabulary: &Vocabulary, defined: &[String]) -> Syntax {
    let mut syntax = Syntax::default();
    for (text, kind) in files.iter().filter_map(|(text, kind)| Some((text, (*kind)?))) {
        let span = add_file(&mut syntax, text, Some(kind));
        let tokens = read_words(&mut syntax, &span, kind, vocabulary);
        syntax.read_preprocessor(&tokens, defined);
        syntax.tokens.extend(tokens);
    }
    syntax.code.sort_by_key(|token| token.span.start);
    syntax
}

fn add_file(syntax: &mut Syntax, text: &[u8], kind: Option<SourceKind>) -> Span {
    let span = syntax.text.len()..syntax.text.len() + text.len();
    syntax.text.extend_from_slice(text);
    syntax.files.push(span.clone());
    syntax.kinds.push(kind);
    span
}

/// Reads the code and the directives of the file at `span`, and gives its tokens.
fn read_words(syntax: &mut Syntax, span: &Span, kind: SourceKind, vocabulary: &Vocabulary) -> Vec<Token> {
    let tokens = kinds::tokens(&syntax.text, span.clone(), kind);
    for token in tokens.iter().filter(|token| !token.is_trivia()) {
        match token.kind {
            TokenKind::Directive(model) => {
                let directive =
                    WrittenDirective::parse(&syntax.text, token.span.clone(), model, kind, vocabulary);
                let name_end = directive.constructs.last().map_or(0, |(_, end)| *end);
                syntax
                    .code
                    .extend(directive.tokens.iter().filter(|inner| inner.span.start >= name_end).cloned());
                syntax.directives.push(directive);
            }
            TokenKind::Preprocessor => {}
            _ => syntax.code.push(token.clone()),
        }
    }
    tokens
}

/// Sorts the items into a tree. One that straddles another, as a conditional may, is dropped.
fn nest_items(Syntax { items, depth, .. }: &mut Syntax) {
    let mut unsorted = std::mem::take(items);
    unsorted.sort_by_key(|item| (item.span.start, Reverse(item.span.end)));
    let mut open: Vec<usize> = Vec::new();
    for mut item in unsorted {
        while open.pop_if(|outer| items[*outer].span.end <= item.span.start).is_some() {}
        item.parent = open.last().copied();
        if item.parent.is_none_or(|parent| contains(&items[parent].span, &item.span)) {
            open.push(items.len());
            items.push(item);
            *depth = open.len().max(*depth);
        }
    }
}

fn index_elements(Syntax { lists, elements, .. }: &mut Syntax) {
    let mut all = Vec::new();
    for (index, list) in lists.iter().enumerate() {
        all.extend(
            list.elements.iter().enumerate().map(|(position, span)| (span.clone(), (index, position))),
        );
    }
    // Inner ones are written over outer ones.
    all.sort_by_key(|(span, place)| Reverse((span.len(), *place)));
    elements.extend(all.into_iter().filter(|(span, _)| !span.is_empty()));
}
