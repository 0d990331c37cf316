//! The parts of a program's text that can be edited, over all of its files at once.

use super::cuts::Cut;
use super::directive::Directive;
use super::lex::{self, Kind, Span, Token};
use super::preprocessor::Macro;
use super::vocabulary::Vocabulary;
use crate::ir::Language;

/// Parsed text. The files follow each other in `text`, so one offset names any place.
#[derive(Clone, Debug)]
pub(super) struct Syntax {
    pub language: Language,
    pub text: Vec<u8>,
    pub files: Vec<Span>,
    /// They cover `text`.
    pub tokens: Vec<Token>,
    /// The words, literals and symbols, those inside directives and macros too, in order.
    pub code: Vec<Token>,
    /// In order; one that contains another comes first.
    pub items: Vec<Item>,
    pub directives: Vec<Directive>,
    pub lists: Vec<List>,
    pub definitions: Vec<Definition>,
    pub expressions: Vec<Expression>,
    pub has_main: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// A procedure, module, interface, type or main program.
    Unit,
    Declaration,
    Statement,
    /// A directive with all that it applies to; the second number is its `end` directive.
    Directive(usize, Option<usize>),
    /// From `#if` to `#endif`.
    Conditional,
    /// Another preprocessor line, or a line that the parser did not understand.
    Line,
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub sort: Sort,
    pub span: Span,
    pub parent: Option<usize>,
    /// Whether it can go only with its parent, as a directive's loop can.
    pub is_bound: bool,
    /// What could stand in its place: its branches, or what it repeats.
    pub bodies: Vec<Span>,
    /// What must be left where it was.
    pub stub: &'static str,
}

impl Item {
    pub fn new(sort: Sort, span: Span) -> Self {
        Self { sort, span, parent: None, is_bound: false, bodies: Vec::new(), stub: "" }
    }
}

/// Things between separators.
#[derive(Clone, Debug)]
pub(super) struct List {
    pub elements: Vec<Span>,
    /// Whether any element can go by itself; a directive's clauses are offered one by one instead.
    pub is_loose: bool,
    /// The elements of which one must stay.
    pub needed: Vec<usize>,
    /// What goes when none does.
    pub when_empty: Vec<Cut>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Variable,
    Member,
    /// A procedure, module or type.
    Unit,
    Macro,
    /// The name of its procedure, and its position.
    Parameter(Span, usize),
}

/// A place that declares a name.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub role: Role,
    pub name: Span,
    /// The text that goes with it.
    pub span: Span,
    /// Where it is visible; `None` is every file.
    pub scope: Option<Span>,
    /// What could be written instead of the name.
    pub value: Option<Macro>,
}

impl Definition {
    pub fn new(role: Role, name: Span, span: Span, scope: Option<Span>) -> Self {
        Self { role, name, span, scope, value: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub span: Span,
    pub operands: Vec<Span>,
}

pub(super) fn contains(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Syntax {
    /// Parses `files`, in which the macros `defined` are set from outside.
    pub fn parse(files: &[&[u8]], language: Language, vocabulary: &Vocabulary, defined: &[String]) -> Self {
        let mut syntax = Self {
            language,
            text: files.concat(),
            files: Vec::new(),
            tokens: Vec::new(),
            code: Vec::new(),
            items: Vec::new(),
            directives: Vec::new(),
            lists: Vec::new(),
            definitions: Vec::new(),
            expressions: Vec::new(),
            has_main: false,
        };
        for file in files {
            let start = syntax.files.last().map_or(0, |before| before.end);
            let span = start..start + file.len();
            let tokens = lex::file(&syntax.text, span.clone(), language);
            let (first_item, first_directive) = (syntax.items.len(), syntax.directives.len());
            for token in tokens.iter().filter(|token| !token.is_trivia()) {
                match token.kind {
                    Kind::Directive(model) => {
                        let directive =
                            Directive::parse(&syntax.text, token.span.clone(), model, language, vocabulary);
                        syntax.code.extend(
                            directive
                                .tokens
                                .iter()
                                .filter(|inner| {
                                    inner.span.start >= directive.constructs.last().map_or(0, |(_, end)| *end)
                                })
                                .cloned(),
                        );
                        syntax.directives.push(directive);
                    }
                    Kind::Preprocessor => {}
                    _ => syntax.code.push(token.clone()),
                }
            }
            let skipped = syntax.read_preprocessor(&tokens, defined);
            syntax.read_base_language(span.clone(), &tokens, &skipped);
            syntax.attach_directives(&tokens, first_item, first_directive);
            syntax.tokens.extend(tokens);
            syntax.files.push(span);
        }
        syntax.code.sort_by_key(|token| token.span.start);
        syntax.nest_items();
        syntax
    }

    /// Sorts the items into a tree. One that straddles another, as a conditional may, is dropped.
    fn nest_items(&mut self) {
        let mut items = std::mem::take(&mut self.items);
        items.sort_by_key(|item| (item.span.start, std::cmp::Reverse(item.span.end)));
        let mut open: Vec<usize> = Vec::new();
        for mut item in items {
            while open.pop_if(|outer| self.items[*outer].span.end <= item.span.start).is_some() {}
            item.parent = open.last().copied();
            if item.parent.is_none_or(|parent| contains(&self.items[parent].span, &item.span)) {
                open.push(self.items.len());
                self.items.push(item);
            }
        }
    }

    /// The text, put together again from its tokens.
    #[cfg(test)]
    pub fn print(&self) -> Vec<u8> {
        self.tokens.iter().flat_map(|token| self.slice(&token.span)).copied().collect()
    }

    pub fn slice(&self, span: &Span) -> &[u8] {
        &self.text[span.clone()]
    }

    /// The text at `span` on one line.
    pub fn quote(&self, span: &Span) -> String {
        let text = String::from_utf8_lossy(self.slice(span)).replace("!$omp&", "").replace("!$acc&", "");
        text.split_whitespace().filter(|word| !["&", "\\"].contains(word)).collect::<Vec<_>>().join(" ")
    }

    /// The tokens of `code` within `span`.
    pub fn code_in(&self, span: &Span) -> &[Token] {
        let start = self.code.partition_point(|token| token.span.start < span.start);
        &self.code[start..self.code.partition_point(|token| token.span.start < span.end).max(start)]
    }

    /// The items around `span`, innermost first; one that it fills counts too.
    pub fn around(&self, span: &Span) -> impl Iterator<Item = &Item> {
        let last = self.items.partition_point(|item| item.span.start <= span.start).checked_sub(1);
        let chain = std::iter::successors(last, |index| self.items[*index].parent);
        chain.map(|index| &self.items[index]).filter(move |item| contains(&item.span, span))
    }

    /// The directive that an item starts with.
    pub fn directive_of(&self, item: &Item) -> Option<&Directive> {
        match item.sort {
            Sort::Directive(index, _) => Some(&self.directives[index]),
            _ => None,
        }
    }

    pub fn add_list(&mut self, elements: Vec<Span>, when_empty: Vec<Cut>) -> usize {
        self.lists.push(List { needed: (0..elements.len()).collect(), elements, is_loose: true, when_empty });
        self.lists.len() - 1
    }
}
