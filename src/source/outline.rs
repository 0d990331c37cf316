//! Finds the statements, declarations and expressions of the base language, with tree-sitter.

use std::{collections::HashSet, ops::ControlFlow};

use rangemap::RangeSet;
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::lex::{self, Span, Token, TokenKind};
use super::syntax::{Cut, Declarator, Expression, Macro, Part, Role, Sort, Syntax, contains};
use crate::ir::Language;

/// How often the parser may report progress, per kilobyte, before its file is taken line by line.
const PATIENCE: usize = 500;

impl Syntax {
    /// Reads the file at `file`, apart from the conditional branches that are `skipped`.
    pub(super) fn read_base_language(&mut self, file: Span, tokens: &[Token], skipped: &RangeSet<usize>) {
        let mut plain = self.text[file.clone()].to_vec();
        let mut hide = |span: &Span| {
            let bytes = &mut plain[span.start - file.start..span.end - file.start];
            bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        };
        let is_code = |token: &Token| {
            matches!(token.kind, TokenKind::Word | TokenKind::Number | TokenKind::Text | TokenKind::Symbol)
        };
        tokens
            .iter()
            .filter(|token| !is_code(token))
            .map(|token| &token.span)
            .chain(skipped.iter())
            .for_each(&mut hide);
        for statement in self.macro_statements(tokens, skipped) {
            hide(&statement);
            self.items.push(Part::new(Sort::Statement, statement));
        }
        plain.iter_mut().filter(|byte| !byte.is_ascii() || **byte == 0).for_each(|byte| *byte = b'x');
        plain.push(b'\n');

        let grammar = match self.language {
            Language::C => tree_sitter_c::LANGUAGE,
            Language::Fortran => tree_sitter_fortran::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars are built for this version of tree-sitter");
        let mut patience = PATIENCE * (1 + plain.len() / 1024);
        let mut progress = |_: &ParseState| {
            patience -= 1;
            if patience == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree =
            parser.parse_with_options(&mut |at, _| plain.get(at..).unwrap_or_default(), None, Some(options));
        let mut outline = SourceOutline { syntax: self, plain: &plain, base: file.start };
        let Some(tree) = tree else { return outline.lines(file) };
        let mut pending = vec![NodePlace { node: tree.root_node(), parent: "", scope: None, depth: 0 }];
        while let Some(place) = pending.pop() {
            let (scope, parent, depth) = (outline.read(&place), place.node.kind(), place.depth + 1);
            let inside = children(place.node).into_iter().rev();
            pending.extend(inside.map(|node| NodePlace { node, parent, scope: scope.clone(), depth }));
        }
    }

    /// The Fortran lines that start with a macro's name and assign nothing: the grammar has no rule
    /// for them.
    fn macro_statements(&self, tokens: &[Token], skipped: &RangeSet<usize>) -> Vec<Span> {
        let macros = self
            .definitions
            .iter()
            .filter(|found| found.role == Role::Macro && self.language == Language::Fortran);
        let names: HashSet<_> = macros.map(|found| self.slice(&found.name)).collect();
        let lines =
            tokens.split(|token| token.kind == TokenKind::Blank && self.slice(&token.span).contains(&b'\n'));
        let statements = lines.filter_map(|line| {
            let line: Vec<_> = line.iter().filter(|token| !token.is_trivia()).cloned().collect();
            let is_call = line.len() == lex::enclosed(&self.text, &line, 1).map_or(1, |(_, after)| after);
            lex::hull(&line).filter(|_| is_call && names.contains(self.slice(&line[0].span)))
        });
        statements.filter(|line| !skipped.contains(&line.start)).collect()
    }
}

struct NodePlace<'t> {
    node: Node<'t>,
    parent: &'static str,
    /// Where the names that are declared here are visible.
    scope: Option<Span>,
    depth: usize,
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The name that a declarator declares.
fn declared_name(mut node: Node<'_>) -> Option<Node<'_>> {
    while !node.kind().ends_with("identifier") {
        node = node.child_by_field_name("declarator").or_else(|| node.named_child(0))?;
    }
    Some(node)
}

struct SourceOutline<'s> {
    syntax: &'s mut Syntax,
    /// The text that tree-sitter saw.
    plain: &'s [u8],
    base: usize,
}

impl SourceOutline<'_> {
    /// Where `node` is, without the blanks and line ends that the grammar gives it.
    fn span(&self, node: Node<'_>) -> Span {
        self.trimmed(node.byte_range())
    }

    fn trimmed(&self, range: Span) -> Span {
        let text = &self.plain[range.start.min(self.plain.len() - 1)..range.end.min(self.plain.len() - 1)];
        let start =
            self.base + range.start.min(self.plain.len() - 1) + text.len() - text.trim_ascii_start().len();
        start..start + text.trim_ascii().len()
    }

    fn push(&mut self, item: Part) {
        if !item.span.is_empty() {
            self.syntax.items.push(item);
        }
    }

    /// Offers each line of `span` on its own.
    fn lines(&mut self, span: Span) {
        let mut start = span.start - self.base;
        for line in self.plain[start..span.end - self.base].split_inclusive(|byte| *byte == b'\n') {
            self.push(Part::new(Sort::Line, self.trimmed(start..start + line.len())));
            start += line.len();
        }
    }

    /// Records one node, and returns the scope inside it.
    fn read(&mut self, place: &NodePlace<'_>) -> Option<Span> {
        let (node, span) = (place.node, self.span(place.node));
        self.syntax.depth = place.depth.max(self.syntax.depth);
        if node.is_error() {
            self.lines(span.clone());
        }
        self.expression(node);
        match self.syntax.language {
            Language::C => self.read_c(place, &span),
            Language::Fortran => self.read_fortran(place, &span),
        }
        match node.kind() {
            "function_definition" | "compound_statement" | "for_statement" | "parameter_list" => Some(span),
            "program" | "subroutine" | "function" | "block_construct" => Some(span),
            _ => place.scope.clone(),
        }
    }

    fn expression(&mut self, node: Node<'_>) {
        let kind = node.kind();
        let computes =
            ["binary", "math", "logical", "relational", "conditional", "cast", "unary", "call", "subscript"];
        if kind.strip_suffix("_expression").is_some_and(|kind| computes.contains(&kind)) {
            let arguments =
                children(node).into_iter().find(|child| child.kind() == "argument_list").map(children);
            let operands = arguments.unwrap_or_else(|| children(node)).into_iter();
            let operands = operands
                .filter(|operand| kind != "subscript_expression" && operand.kind() != "type_descriptor");
            let expression = Expression {
                span: self.span(node),
                operands: operands.map(|operand| self.span(operand)).collect(),
            };
            self.syntax.expressions.push(expression);
        }
    }

    fn define(&mut self, role: Role, name: Node<'_>, span: Span, scope: Option<Span>) {
        self.syntax.definitions.push(Declarator::new(role, self.span(name), span, scope));
    }

    /// A declaration of one or more names, each of which can go by itself.
    fn declaration(&mut self, place: &NodePlace<'_>, role: &Role, item: Part) {
        let declarators = fields(place.node, "declarator");
        for declarator in &declarators {
            let Some(name) = declared_name(*declarator) else { continue };
            let is_global = *role == Role::Member || declarator.kind() == "function_declarator";
            let scope = place.scope.clone().filter(|_| !is_global);
            let alias = place
                .node
                .child_by_field_name("type")
                .filter(|_| place.node.kind() == "type_definition" && name == *declarator);
            let initial =
                declarator.child_by_field_name("value").or_else(|| declarator.child_by_field_name("right"));
            // Anything but a literal might have another value, or an effect, where the name is used.
            let initial = initial
                .filter(|value| declarator.named_child(0) == Some(name) && value.kind() == "number_literal");
            let value = alias.or(initial).map(|value| Macro {
                parameters: None,
                body: lex::inside(&self.syntax.text, self.span(value), self.syntax.language),
            });
            let definition = Declarator::new(role.clone(), self.span(name), self.span(*declarator), scope);
            self.syntax.definitions.push(Declarator { value, ..definition });
        }
        self.list(&declarators, item);
    }

    fn list(&mut self, elements: &[Node<'_>], item: Part) {
        if !item.is_bound {
            let elements = elements.iter().map(|element| self.span(*element)).collect();
            self.syntax.add_list(elements, vec![Cut::delete(item.span.clone())]);
        }
        self.push(item);
    }

    fn parameters(&mut self, procedure: Node<'_>, parameters: Option<Node<'_>>, scope: &Span) {
        for (position, parameter) in parameters.map(children).into_iter().flatten().enumerate() {
            if let Some(name) = declared_name(parameter).filter(|name| name.kind() == "identifier") {
                self.define(
                    Role::Parameter(self.span(procedure), position),
                    name,
                    self.span(parameter),
                    Some(scope.clone()),
                );
            }
        }
    }

    fn read_c(&mut self, place: &NodePlace<'_>, span: &Span) {
        let node = place.node;
        let mut item = Part::new(Sort::Statement, span.clone());
        item.is_bound =
            !["translation_unit", "compound_statement", "case_statement", "field_declaration_list"]
                .contains(&place.parent);
        let inside_braces = |body: Node<'_>| {
            let span = self.span(body);
            if body.kind() == "compound_statement" && span.len() > 1 {
                span.start + 1..span.end - 1
            } else {
                span
            }
        };
        match node.kind() {
            "function_definition" => {
                let Some(name) = declared_name(node) else { return };
                let is_main = self.syntax.slice(&self.span(name)) == b"main";
                self.syntax.has_main |= is_main;
                if !is_main {
                    self.define(Role::Unit, name, span.clone(), None);
                }
                self.parameters(
                    name,
                    name.next_named_sibling().filter(|list| list.kind() == "parameter_list"),
                    span,
                );
                self.push(Part { sort: Sort::Unit, is_bound: is_main, ..item });
            }
            "declaration" | "type_definition" => {
                self.declaration(place, &Role::Variable, Part { sort: Sort::Declaration, ..item })
            }
            "field_declaration" => {
                self.declaration(place, &Role::Member, Part { sort: Sort::Declaration, ..item })
            }
            "struct_specifier" | "union_specifier"
                if !item.is_bound && node.child_by_field_name("body").is_some() =>
            {
                item.span.end = node
                    .next_sibling()
                    .filter(|next| next.kind() == ";")
                    .map_or(span.end, |next| self.span(next).end);
                if let Some(name) = node.child_by_field_name("name") {
                    self.define(Role::Unit, name, item.span.clone(), None);
                }
                self.push(Part { sort: Sort::Unit, ..item });
            }
            "compound_statement" if place.parent == "function_definition" => {}
            "compound_statement" => {
                item.bodies.push(inside_braces(node));
                self.push(item);
            }
            "return_statement" => {
                self.push(Part { stub: if node.named_child_count() > 0 { "return 0;" } else { "" }, ..item })
            }
            kind if kind.ends_with("_statement") => {
                let otherwise =
                    node.child_by_field_name("alternative").and_then(|clause| clause.named_child(0));
                let bodies =
                    ["body", "consequence"].iter().filter_map(|field| node.child_by_field_name(field));
                item.bodies = bodies
                    .chain(otherwise)
                    .filter(|_| kind != "switch_statement")
                    .map(inside_braces)
                    .collect();
                self.push(item);
            }
            _ => {}
        }
    }

    fn read_fortran(&mut self, place: &NodePlace<'_>, span: &Span) {
        let node = place.node;
        let mut item = Part::new(Sort::Statement, span.clone());
        match node.kind() {
            kind @ ("program"
            | "module"
            | "subroutine"
            | "function"
            | "interface"
            | "derived_type_definition") => {
                let header = node.named_child(0);
                let name = header.and_then(|header| {
                    children(header).into_iter().find(|child| ["name", "type_name"].contains(&child.kind()))
                });
                self.syntax.has_main |= kind == "program";
                if let (Some(name), Some(header), false) = (name, header, kind == "program") {
                    self.define(Role::Unit, name, span.clone(), None);
                    self.parameters(name, fields(header, "parameters").first().copied(), span);
                }
                self.push(Part { sort: Sort::Unit, is_bound: kind == "program", ..item });
            }
            "variable_declaration" => {
                let role =
                    if place.parent == "derived_type_definition" { Role::Member } else { Role::Variable };
                self.declaration(place, &role, Part { sort: Sort::Declaration, ..item });
            }
            "contains_statement" if node.next_named_sibling().is_none() => {
                self.push(Part { sort: Sort::Line, ..item })
            }
            "output_item_list" | "included_items" => {
                let whole = node.parent().map(|statement| Cut::delete(self.span(statement)));
                let elements = children(node).into_iter().map(|element| self.span(element)).collect();
                self.syntax.add_list(elements, whole.into_iter().collect());
            }
            kind if is_fortran_statement(node, place.parent) => {
                item.is_bound = ["if_statement", "where_statement", "forall_statement"]
                    .contains(&place.parent)
                    && node.parent().is_some_and(|parent| {
                        parent.end_position().row == node.end_position().row
                            && parent.named_child(parent.named_child_count() as u32 - 1) == Some(node)
                    });
                let branches = children(node)
                    .into_iter()
                    .filter(|child| child.kind().ends_with("_clause") || child.kind() == "case_statement");
                item.bodies = [node]
                    .into_iter()
                    .chain(branches)
                    .filter_map(|branch| self.fortran_body(branch, span))
                    .collect();
                let elements = match kind {
                    "allocate_statement" => fields(node, "allocation"),
                    "variable_modification" => fields(node, "declarator"),
                    "deallocate_statement"
                    | "nullify_statement"
                    | "public_statement"
                    | "private_statement" => children(node),
                    _ => Vec::new(),
                };
                self.list(&elements, item);
            }
            _ => {}
        }
    }

    /// The statements directly in `node`, with the directives next to them, inside `limits`.
    fn fortran_body(&self, node: Node<'_>, limits: &Span) -> Option<Span> {
        let inner: Vec<_> =
            children(node).into_iter().filter(|child| is_fortran_statement(*child, node.kind())).collect();
        let (start, end) =
            (self.span(*inner.first()?).start - self.base, self.span(*inner.last()?).end - self.base);
        let line_start = |at: usize| {
            self.plain[at..start].iter().position(|byte| *byte == b'\n').map_or(start, |end| at + end)
        };
        let start = line_start(self.plain[..start].trim_ascii_end().len());
        let end = self.plain.len() - self.plain[end..].trim_ascii_start().len();
        Some(self.base + start..(self.base + end).min(limits.end))
            .filter(|body| contains(limits, body) && !body.is_empty())
    }
}

/// Whether `node` is a statement in a sequence, and not a part of the construct that holds it.
fn is_fortran_statement(node: Node<'_>, parent: &str) -> bool {
    const HOLDERS: &[&str] = &[
        "program",
        "module",
        "subroutine",
        "function",
        "do_loop",
        "if_statement",
        "else_clause",
        "elseif_clause",
        "block_construct",
        "associate_statement",
        "case_statement",
        "type_statement",
        "where_statement",
        "elsewhere_clause",
        "forall_statement",
    ];
    // Without `implicit none`, a removed declaration would silently change a variable's type.
    const FIXED: &[&str] = &["implicit_statement", "do_statement", "while_statement", "concurrent_statement"];
    let kind = node.kind();
    let is_header = kind.strip_suffix("_statement") == Some(parent) || kind.starts_with("end_");
    let is_statement = kind.ends_with("_statement")
        || ["do_loop", "block_construct", "subroutine_call", "variable_declaration", "variable_modification"]
            .contains(&kind);
    HOLDERS.contains(&parent) && is_statement && !is_header && !FIXED.contains(&kind)
}
