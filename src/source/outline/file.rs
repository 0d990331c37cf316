//! Gives one file to tree-sitter, and its nodes to the reader of its language.

use std::{collections::HashSet, ops::ControlFlow};

use bstr::ByteSlice;
use rangemap::RangeSet;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Point, Range};

use super::reader::{NodePlace, SourceOutline, children};
use crate::ir::{Frontend, Language, SourceKind};
use crate::source::fixed_form;
use crate::source::lex::{self, Span, Token, TokenKind};
use crate::source::syntax::{EditScope, Part, Role, Sort, Syntax, starting_in};
use crate::source::top_level::{self, Namespace, TopLevel};

/// How often the parser may report progress, per kilobyte, before its text is taken line by line.
const PATIENCE: usize = 500;
/// In tokens. An error in such a declaration leaves its names as they are.
const SHORT_DECLARATION: usize = 40;

impl Syntax {
    /// Reads the file at `file`, apart from the conditional branches that are `skipped`.
    pub(in crate::source) fn read_base_language(
        &mut self,
        file: Span,
        kind: SourceKind,
        tokens: &[Token],
        skipped: &RangeSet<usize>,
        extent: EditScope,
    ) {
        let is_code = |token: &&Token| {
            matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::Text | TokenKind::Symbol)
        };
        let mut hidden = skipped.clone();
        hidden.extend(self.read_macro_statements(tokens, skipped, kind.language()));
        let code: Vec<_> = tokens
            .iter()
            .filter(is_code)
            .filter(|token| !hidden.contains(&token.span.start))
            .cloned()
            .collect();
        let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
        let mut plain: Vec<u8> = self.slice(&file).iter().map(blank).chain([b'\n']).collect();
        for Token { span, .. } in &code {
            let own = &mut plain[span.start - file.start..span.end - file.start];
            own.copy_from_slice(self.slice(span));
            own.iter_mut().filter(|byte| !byte.is_ascii() || **byte == 0).for_each(|byte| *byte = b'x');
        }
        if let SourceKind::FixedForm { columns } = kind {
            fixed_form::join_lines(&mut plain, file.start, tokens, columns);
        }

        let grammar = match kind.frontend() {
            Frontend::C => tree_sitter_c::LANGUAGE,
            Frontend::Cxx => tree_sitter_cpp::LANGUAGE,
            Frontend::Fortran => tree_sitter_fortran::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars are built for this version of tree-sitter");
        let mut outline =
            SourceOutline { syntax: self, kind, plain: &plain, base: file.start, outermost: Vec::new() };
        if kind.language() == Language::Fortran {
            outline.read_part(&mut parser, file.start..file.end + 1);
            return;
        }
        let (declarations, mut namespaces) = top_level::split(&outline.syntax.text, &code);
        let mut library = RangeSet::new();
        if extent == EditScope::Own {
            let system = top_level::of_system(&outline.syntax.text, &code, &declarations, &namespaces);
            library.extend(system.into_iter().filter(|span| outline.syntax.directives_at(span).is_empty()));
            outline.syntax.hides_library |= !library.is_empty();
            outline.syntax.code.retain(|token| !library.contains(&token.span.start));
            let is_empty = |namespace: &Namespace| {
                !library.is_empty()
                    && starting_in(&declarations, &namespace.span, |span| span.start).is_empty()
            };
            namespaces.retain(|namespace| !library.overlaps(&namespace.span) && !is_empty(namespace));
        }
        outline
            .syntax
            .items
            .extend(namespaces.iter().map(|namespace| Part::new(Sort::Unit, namespace.span.clone())));
        outline.syntax.namespaces.extend(namespaces);
        for span in declarations.into_iter().filter(|span| !library.contains(&span.start)) {
            let first_item = outline.syntax.items.len();
            let is_understood = outline.read_part(&mut parser, span.clone());
            if outline.syntax.items[first_item..].iter().all(|item| item.span != span) {
                outline.push(Part::new(Sort::Unit, span.clone()));
            }
            let mut names = std::mem::take(&mut outline.outermost);
            let tokens = starting_in(&code, &span, |token| token.span.start);
            if !is_understood
                || tokens
                    .iter()
                    .take(SHORT_DECLARATION)
                    .any(|token| outline.syntax.slice(&token.span) == b"__typeof")
            {
                // What the parser makes of the pieces may be anything.
                names.retain(|_| tokens.len() < SHORT_DECLARATION);
                names.extend(top_level::guessed_name(&outline.syntax.text, tokens));
            }
            outline.syntax.top_level.push(TopLevel { span, names });
        }
    }

    /// The uses of macros that the grammar has no rule for: those that stand for a directive, and in
    /// Fortran any that fills a line.
    fn read_macro_statements(
        &mut self,
        tokens: &[Token],
        skipped: &RangeSet<usize>,
        language: Language,
    ) -> Vec<Span> {
        let macros = self.definitions.iter().filter(|found| found.role == Role::Macro);
        let names: HashSet<_> = macros.map(|found| self.slice(&found.name)).collect();
        let directives = self.directive_macros();
        let lines =
            tokens.split(|token| token.kind == TokenKind::Blank && self.slice(&token.span).contains(&b'\n'));
        let (mut statements, mut hidden) = (Vec::new(), Vec::new());
        for line in lines.filter(|_| !names.is_empty()) {
            let line: Vec<_> = line.iter().filter(|token| !token.is_trivia()).cloned().collect();
            let Some(first) = line.first().filter(|first| !skipped.contains(&first.span.start)) else {
                continue;
            };
            let (name, length) =
                (self.slice(&first.span), lex::enclosed(&self.text, &line, 1).map_or(1, |(_, after)| after));
            let is_statement = language == Language::Fortran && names.contains(name);
            if length == line.len() && (is_statement || directives.contains(name)) {
                statements.extend(lex::hull(&line));
                hidden.extend(lex::hull(&line).filter(|_| directives.contains(name)));
            }
        }
        self.items.extend(statements.iter().map(|span| Part::new(Sort::Statement, span.clone())));
        self.hidden_directives.extend(hidden);
        statements
    }
}

impl SourceOutline<'_> {
    /// Reads the text at `span` by itself. Whether the parser understood all of it.
    fn read_part(&mut self, parser: &mut Parser, span: Span) -> bool {
        let (start_byte, end_byte) = (span.start - self.base, span.end - self.base);
        let [start_point, end_point] = [start_byte, end_byte].map(|column| Point { row: 0, column });
        parser.reset();
        parser
            .set_included_ranges(&[Range { start_byte, end_byte, start_point, end_point }])
            .expect("one range");
        let mut patience = PATIENCE * (1 + span.len() / 1024);
        let mut progress = |_: &ParseState| {
            patience = patience.saturating_sub(1);
            if patience == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let plain = self.plain;
        let Some(tree) =
            parser.parse_with_options(&mut |at, _| plain.get(at..).unwrap_or_default(), None, Some(options))
        else {
            self.lines(span);
            return false;
        };
        let root = NodePlace {
            node: tree.root_node(),
            parent: "",
            scope: None,
            start: None,
            in_class: false,
            depth: 0,
        };
        let mut pending = vec![root];
        while let Some(place) = pending.pop() {
            let (scope, parent, depth) = (self.read(&place), place.node.kind(), place.depth + 1);
            let in_class = match parent {
                "field_declaration_list" => self.kind == SourceKind::Cxx,
                _ => place.in_class && parent != "compound_statement",
            };
            let inside = children(place.node);
            for (index, node) in inside.iter().enumerate().rev() {
                let label = index
                    .checked_sub(1)
                    .map(|before| inside[before])
                    .filter(|before| before.kind() == "statement_label");
                let is_headed = ["template_declaration", "linkage_specification"].contains(&parent)
                    && index + 1 == inside.len();
                let start = |node: Node<'_>| self.span(node).start;
                let start = label.map(start).or(is_headed.then(|| place.start.unwrap_or(start(place.node))));
                pending.push(NodePlace { node: *node, parent, scope: scope.clone(), start, in_class, depth });
            }
        }
        !tree.root_node().has_error()
    }

    fn whole_lines(&self, span: &Span) -> Span {
        let start = self.plain[..span.start - self.base].rfind_byte(b'\n').map_or(0, |end| end + 1);
        self.base + start..span.end + self.plain[span.end - self.base..].find_byte(b'\n').unwrap_or(0)
    }

    /// Records one node, and returns the scope inside it.
    fn read(&mut self, place: &NodePlace<'_>) -> Option<Span> {
        let (node, mut span) = (place.node, self.span(place.node));
        span.start = place.start.unwrap_or(span.start).min(span.start);
        self.syntax.depth = place.depth.max(self.syntax.depth);
        if node.is_error() {
            self.lines(if self.kind.language() == Language::Fortran {
                self.whole_lines(&span)
            } else {
                span.clone()
            });
        }
        self.expression(node);
        match self.kind.language() {
            Language::C => self.read_c(place, &span),
            Language::Fortran => self.read_fortran(place, &span),
        }
        if self.kind == SourceKind::Cxx {
            self.read_cxx(place, &span);
        }
        match node.kind() {
            "function_definition" | "compound_statement" | "for_statement" | "parameter_list" => Some(span),
            "lambda_expression" | "for_range_loop" => Some(span),
            "if_statement" if self.kind == SourceKind::Cxx => Some(span),
            "program" | "subroutine" | "function" | "block_construct" => Some(span),
            _ => place.scope.clone(),
        }
    }
}
