//! The parts of a program's text that can be edited, over all of its files at once.

use std::sync::OnceLock;

use rangemap::{RangeMap, RangeSet};

use super::directive::WrittenDirective;
use super::fixed_form;
use super::lex::{Span, Token, TokenKind};
use super::top_level::{Namespace, TopLevel};
use crate::ir::{Language, SourceKind};

/// Parsed text. The files follow each other in `text`, so one offset names any place.
#[derive(Debug, Default)]
pub(super) struct Syntax {
    pub text: Vec<u8>,
    pub files: Vec<Span>,
    /// How each file is written; `None` is text in no known language.
    pub kinds: Vec<Option<SourceKind>>,
    /// They cover `text`.
    pub tokens: Vec<Token>,
    /// The words, literals and symbols, those inside directives and macros too, in order.
    pub code: Vec<Token>,
    /// In order; one that contains another comes first.
    pub items: Vec<Part>,
    pub directives: Vec<WrittenDirective>,
    pub lists: Vec<List>,
    /// The list and position of the innermost element at each place.
    pub elements: RangeMap<usize, (usize, usize)>,
    pub definitions: Vec<Declarator>,
    /// In order; one that contains another comes first.
    pub expressions: Vec<Expression>,
    /// The outermost declarations of C and C++, in order.
    pub top_level: Vec<TopLevel>,
    pub namespaces: Vec<Namespace>,
    /// Whether those of the system's headers have been left out of everything but `text` and `tokens`.
    pub hides_library: bool,
    pub cxx: CxxParts,
    /// The uses of macros that stand for directives, in order.
    pub hidden_directives: Vec<Span>,
    /// The branches of conditionals that are not compiled, as far as can be guessed.
    pub skipped: RangeSet<usize>,
    /// The preprocessor's notes of which file a line came from.
    pub line_markers: Vec<Span>,
    /// Where the names of its main programs are. Fortran's may have none.
    pub mains: Vec<Span>,
    /// How many levels its statements, expressions, directives or conditionals are nested.
    pub depth: usize,
    /// Whether it defers any work; found on first need.
    pub is_asynchronous: OnceLock<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    /// Replaces text.
    Text(Span, Vec<u8>),
    /// Removes an element of one of [`Syntax::lists`], with the right separator.
    Element(usize, usize),
}

impl Cut {
    pub(crate) fn delete(span: Span) -> Self {
        Self::Text(span, Vec::new())
    }

    pub(crate) fn replace(span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self::Text(span, text.into())
    }

    /// The cuts that leave only `inner` of `outer`.
    pub(crate) fn around(outer: &Span, inner: &Span) -> Vec<Self> {
        vec![Self::delete(outer.start..inner.start), Self::delete(inner.end..outer.end)]
    }

    pub(crate) fn span(&self, syntax: &Syntax) -> Span {
        match self {
            Self::Text(span, _) => span.clone(),
            Self::Element(list, index) => syntax.lists[*list].elements[*index].clone(),
        }
    }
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
pub(super) struct Part {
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

impl Part {
    pub(crate) fn new(sort: Sort, span: Span) -> Self {
        Self { sort, span, parent: None, is_bound: false, bodies: Vec::new(), stub: "" }
    }
}

/// Things between separators.
#[derive(Clone, Debug)]
pub(super) struct List {
    pub elements: Vec<Span>,
    /// Whether any element can go by itself; a directive's clauses are offered one by one instead.
    pub is_loose: bool,
    /// The positions of the elements of which one must stay, in order.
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

/// A macro's replacement text.
#[derive(Clone, Debug)]
pub(super) struct Macro {
    /// `None` for a macro that takes no parentheses.
    pub parameters: Option<Vec<Span>>,
    pub body: Vec<Token>,
}

/// A place that declares a name.
#[derive(Clone, Debug)]
pub(super) struct Declarator {
    pub role: Role,
    pub name: Span,
    /// The text that goes with it.
    pub span: Span,
    /// Where it is visible; `None` is every file.
    pub scope: Option<Span>,
    /// What could be written instead of the name.
    pub value: Option<Macro>,
}

impl Declarator {
    pub(crate) fn new(role: Role, name: Span, span: Span, scope: Option<Span>) -> Self {
        Self { role, name, span, scope, value: None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub span: Span,
    pub operands: Vec<Span>,
}

/// How much of a program is open to edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EditScope {
    /// Not the system's headers that have been preprocessed into it.
    Own,
    All,
}

/// What only C++ has.
#[derive(Debug, Default)]
pub(super) struct CxxParts {
    /// With their keywords.
    pub classes: Vec<(Namespace, Span)>,
    pub templates: Vec<Template>,
    pub callables: Vec<Callable>,
    /// Qualifiers, attributes and the like, without which a declaration is still one.
    pub trimmings: Vec<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct Template {
    pub name: Span,
    pub span: Span,
    /// From `template` to `>`.
    pub header: Span,
    pub parameters: Vec<TemplateParameter>,
}

#[derive(Clone, Debug)]
pub(super) struct TemplateParameter {
    pub span: Span,
    pub name: Option<Span>,
    pub default: Option<Span>,
    pub is_type: bool,
}

/// A function, method or lambda whose body could stand where it is called.
#[derive(Clone, Debug)]
pub(super) struct Callable {
    /// Its own, or that of the variable which holds it.
    pub name: Option<Span>,
    pub span: Span,
    /// Their names.
    pub parameters: Vec<Option<Span>>,
    /// With its braces; or what it returns, if it does nothing else.
    pub body: Span,
    pub is_value: bool,
}

pub(super) fn contains(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Those of the `sorted` things that start within `span`.
pub(super) fn starting_in<'t, T>(sorted: &'t [T], span: &Span, start: impl Fn(&T) -> usize) -> &'t [T] {
    let rest = &sorted[sorted.partition_point(|one| start(one) < span.start)..];
    &rest[..rest.partition_point(|one| start(one) < span.end)]
}

impl Syntax {
    pub(crate) fn slice(&self, span: &Span) -> &[u8] {
        &self.text[span.clone()]
    }

    /// The file that holds the byte at `at`, or else the last one, and how it is written.
    pub(crate) fn file_at(&self, at: usize) -> (&Span, Option<SourceKind>) {
        let index = self.files.partition_point(|file| file.end <= at).min(self.files.len() - 1);
        (&self.files[index], self.kinds[index])
    }

    pub(crate) fn language_at(&self, at: usize) -> Language {
        self.file_at(at).1.map_or(Language::C, SourceKind::language)
    }

    pub(crate) fn is_cxx(&self, at: usize) -> bool {
        self.file_at(at).1 == Some(SourceKind::Cxx)
    }

    /// In fixed form, where the code starts on the line of `at`.
    pub(crate) fn margin_at(&self, at: usize) -> Option<usize> {
        let (file, Some(SourceKind::FixedForm { columns })) = self.file_at(at) else { return None };
        Some(fixed_form::code_start(&self.text, file, at, columns))
    }

    /// A name as the language compares it.
    pub(crate) fn name_at(&self, span: &Span) -> Vec<u8> {
        match self.language_at(span.start) {
            Language::Fortran => {
                self.slice(span).iter().filter(|byte| **byte != b' ').map(u8::to_ascii_lowercase).collect()
            }
            Language::C => self.slice(span).to_vec(),
        }
    }

    pub(crate) fn integer(&self, token: &Token) -> Option<u64> {
        str::from_utf8(self.slice(&token.span))
            .ok()
            .filter(|_| token.kind == TokenKind::Number)?
            .replace('\'', "")
            .parse()
            .ok()
    }

    /// The text at `span` on one line.
    pub(crate) fn quote(&self, span: &Span) -> String {
        let lines = match self.file_at(span.start) {
            (file, Some(SourceKind::FixedForm { columns })) => {
                fixed_form::code(&self.text, file, span, columns)
            }
            _ => vec![span.clone()],
        };
        let code = lines.iter().map(|line| self.slice(line)).collect::<Vec<_>>().join(&b' ');
        let text = String::from_utf8_lossy(&code).replace("!$omp&", "").replace("!$acc&", "");
        text.split_whitespace().filter(|word| !["&", "\\"].contains(word)).collect::<Vec<_>>().join(" ")
    }

    /// The tokens of `code` within `span`.
    pub(crate) fn code_in(&self, span: &Span) -> &[Token] {
        starting_in(&self.code, span, |token| token.span.start)
    }

    /// The directives that share some text with `span`.
    pub(crate) fn directives_at(&self, span: &Span) -> &[WrittenDirective] {
        let rest = &self.directives[self.directives.partition_point(|one| one.span.end <= span.start)..];
        &rest[..rest.partition_point(|one| one.span.start < span.end)]
    }

    pub(crate) fn is_in_directive(&self, span: &Span) -> bool {
        self.directives_at(span).first().is_some_and(|directive| contains(&directive.span, span))
    }

    /// The innermost list element that holds `span`: its list, its place and the cut that removes it.
    pub(crate) fn element_around(&self, span: &Span) -> Option<(&List, &Span, Cut)> {
        let &(index, position) = self.elements.get(&span.start)?;
        let (list, cut) = (&self.lists[index], Cut::Element(index, position));
        Some((list, &list.elements[position], cut)).filter(|(_, element, _)| contains(element, span))
    }

    /// The cut that removes the list element at `span`.
    pub(crate) fn element(&self, span: &Span) -> Option<Cut> {
        self.element_around(span).filter(|(_, element, _)| *element == span).map(|(.., cut)| cut)
    }

    /// The items around `span`, innermost first; one that it fills counts too.
    pub(crate) fn around(&self, span: &Span) -> impl Iterator<Item = &Part> {
        let last = self.items.partition_point(|item| item.span.start <= span.start).checked_sub(1);
        let chain = std::iter::successors(last, |index| self.items[*index].parent);
        chain.map(|index| &self.items[index]).filter(move |item| contains(&item.span, span))
    }

    /// The items directly in `item`.
    pub(crate) fn parts_of(&self, item: &Part) -> Vec<&Part> {
        let is_child =
            |part: &&Part| part.parent.is_some_and(|parent| std::ptr::eq(&self.items[parent], item));
        starting_in(&self.items, &item.span, |part| part.span.start).iter().filter(is_child).collect()
    }

    /// The directive that an item starts with.
    pub(crate) fn directive_of(&self, item: &Part) -> Option<&WrittenDirective> {
        match item.sort {
            Sort::Directive(index, _) => Some(&self.directives[index]),
            _ => None,
        }
    }

    /// Each item that starts with a directive, and that directive.
    pub(crate) fn directive_items(&self) -> impl Iterator<Item = (&Part, &WrittenDirective)> {
        self.items.iter().filter_map(|item| Some((item, self.directive_of(item)?)))
    }

    /// The directives of the items around `span`, innermost first; one that it fills counts too.
    pub(crate) fn directives_around(&self, span: &Span) -> impl Iterator<Item = &WrittenDirective> {
        self.around(span).filter_map(|item| self.directive_of(item))
    }

    /// Whether `span` lies in a compute region, and is not all of it.
    pub(crate) fn is_in_region(&self, span: &Span) -> bool {
        self.around(span)
            .any(|item| item.span != *span && self.directive_of(item).is_some_and(WrittenDirective::offloads))
    }

    pub(crate) fn add_list(&mut self, elements: Vec<Span>, when_empty: Vec<Cut>) -> usize {
        self.lists.push(List { needed: (0..elements.len()).collect(), elements, is_loose: true, when_empty });
        self.lists.len() - 1
    }
}
