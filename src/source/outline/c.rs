//! The statements and declarations of C, and those that C++ shares with it.

use tree_sitter::Node;

use super::reader::{NodePlace, SourceOutline, children, declared_name, parameter_list};
use crate::ir::SourceKind;
use crate::source::lex::Span;
use crate::source::syntax::{Part, Role, Sort};

/// The nodes in which any child can go by itself.
const SEQUENCES: [&str; 6] = [
    "translation_unit",
    "compound_statement",
    "case_statement",
    "field_declaration_list",
    "template_declaration",
    "linkage_specification",
];

impl SourceOutline<'_> {
    /// After the `;` that follows `end`, if one does.
    pub(super) fn after_semicolon(&self, end: usize) -> usize {
        let rest = self.plain[end - self.base..].trim_ascii_start();
        if rest.starts_with(b";") { self.base + self.plain.len() - rest.len() + 1 } else { end }
    }

    pub(super) fn read_c(&mut self, place: &NodePlace<'_>, span: &Span) {
        let node = place.node;
        let mut item = Part::new(Sort::Statement, span.clone());
        item.is_bound = !SEQUENCES.contains(&place.parent);
        let own = |role| if place.in_class { Role::Member } else { role };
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
                let name = node.child_by_field_name("declarator").and_then(declared_name);
                let is_main = !place.in_class
                    && name.is_some_and(|name| self.syntax.slice(&self.span(name)) == b"main");
                let is_constructor = place.in_class && node.child_by_field_name("type").is_none();
                if let Some(name) = name {
                    if is_main {
                        self.syntax.mains.push(self.span(name));
                    } else if !is_constructor {
                        self.define(own(Role::Unit), name, span.clone(), None);
                    }
                    self.parameters(
                        name.child_by_field_name("name").unwrap_or(name),
                        parameter_list(node),
                        span,
                    );
                }
                self.push(Part { sort: Sort::Unit, is_bound: is_main, ..item });
            }
            "declaration" | "type_definition" => {
                self.declaration(place, &own(Role::Variable), Part { sort: Sort::Declaration, ..item })
            }
            "field_declaration" => {
                self.declaration(place, &Role::Member, Part { sort: Sort::Declaration, ..item })
            }
            "struct_specifier" | "union_specifier" | "class_specifier" | "enum_specifier" => {
                if !item.is_bound {
                    item.span.end = self.after_semicolon(span.end);
                }
                let is_declared = !item.is_bound || node.child_by_field_name("body").is_some();
                match node.child_by_field_name("name").filter(|_| is_declared) {
                    Some(name) if !item.is_bound || self.kind == SourceKind::Cxx => {
                        self.define(own(Role::Unit), name, item.span.clone(), None)
                    }
                    // In C, a tag may be the name of its `typedef` too.
                    Some(name) if place.scope.is_none() => self.outermost.push(self.span(name)),
                    _ => {}
                }
                if !item.is_bound {
                    self.push(Part { sort: Sort::Unit, ..item });
                }
            }
            "enumerator_list" => {
                let enumerators = children(node);
                let names =
                    enumerators.iter().filter_map(|enumerator| enumerator.child_by_field_name("name"));
                let names: Vec<_> = names
                    .filter(|_| place.scope.is_none() && !place.in_class)
                    .map(|name| self.span(name))
                    .collect();
                self.outermost.extend(names);
                let elements = enumerators.iter().map(|enumerator| self.span(*enumerator)).collect();
                self.syntax.add_list(elements, Vec::new());
            }
            "compound_statement" if ["function_definition", "lambda_expression"].contains(&place.parent) => {}
            "compound_statement" => {
                item.bodies.push(inside_braces(node));
                self.push(item);
            }
            "return_statement" => {
                let stub = if self.kind == SourceKind::Cxx { "return {};" } else { "return 0;" };
                self.push(Part { stub: if node.named_child_count() > 0 { stub } else { "" }, ..item })
            }
            kind if kind.ends_with("_statement") || kind == "for_range_loop" => {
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
}
