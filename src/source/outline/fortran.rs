//! The statements and declarations of Fortran.

use tree_sitter::Node;

use super::reader::{NodePlace, SourceOutline, children, fields};
use crate::source::lex::Span;
use crate::source::syntax::{Cut, Part, Role, Sort, contains};

impl SourceOutline<'_> {
    pub(super) fn read_fortran(&mut self, place: &NodePlace<'_>, span: &Span) {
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
                self.syntax.mains.extend(
                    (kind == "program").then(|| name.map_or(span.start..span.start, |name| self.span(name))),
                );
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
            "block_data" | "submodule" | "module_procedure" | "enum" => {
                self.push(Part { sort: Sort::Unit, ..item })
            }
            // The label that ends a loop must stay.
            kind if place.parent == "end_do_label_loop_statement"
                && !["statement_label", "keyword_statement", "do_label_virtual"].contains(&kind) =>
            {
                self.push(Part { stub: "CONTINUE", ..Part::new(Sort::Statement, self.span(node)) })
            }
            "implicit_statement" if children(node).iter().all(|child| child.kind() != "none") => {
                self.push(Part { sort: Sort::Line, ..item })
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
        "block_data",
        "submodule",
        "module_procedure",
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
