//! What C++ adds to C: classes, templates, lambdas and aliases.

use tree_sitter::Node;

use super::reader::{NodePlace, SourceOutline, children, declared_name, parameter_list};
use crate::ir::Language;
use crate::source::lex::{self, Span};
use crate::source::syntax::{
    Callable, Cut, Declarator, Macro, Part, Role, Sort, Template, TemplateParameter,
};
use crate::source::top_level::Namespace;

const TRIMMINGS: [&str; 12] = [
    "storage_class_specifier",
    "type_qualifier",
    "virtual_specifier",
    "explicit_function_specifier",
    "noexcept",
    "throw_specifier",
    "attribute_specifier",
    "attribute_declaration",
    "requires_clause",
    "ref_qualifier",
    "bitfield_clause",
    "trailing_return_type",
];

impl SourceOutline<'_> {
    pub(super) fn read_cxx(&mut self, place: &NodePlace<'_>, span: &Span) {
        let node = place.node;
        let role = if place.in_class { Role::Member } else { Role::Variable };
        let scope = place.scope.clone().filter(|_| !place.in_class);
        match node.kind() {
            kind @ ("alias_declaration" | "using_declaration" | "concept_definition") => {
                let is_directive = node.child(1).is_some_and(|word| word.kind() == "namespace");
                if let Some(mut name) = node.named_child(0).filter(|_| !is_directive) {
                    while let Some(last) = name.child_by_field_name("name") {
                        name = last;
                    }
                    let is_plain = kind == "alias_declaration" && place.start.is_none() && !place.in_class;
                    let value = node.child_by_field_name("type").filter(|_| is_plain).map(|value| Macro {
                        parameters: None,
                        body: lex::inside(&self.syntax.text, self.span(value), Language::C),
                    });
                    let definition = Declarator::new(role, self.span(name), span.clone(), scope);
                    self.add_definition(Declarator { value, ..definition }, name);
                }
                self.push(Part::new(Sort::Declaration, span.clone()));
            }
            "static_assert_declaration"
            | "friend_declaration"
            | "namespace_alias_definition"
            | "template_instantiation" => {
                self.push(Part::new(Sort::Declaration, span.start..self.after_semicolon(span.end)))
            }
            "access_specifier" if place.parent == "field_declaration_list" => {
                let end = node.next_sibling().map_or(span.end, |colon| self.span(colon).end);
                self.syntax.cxx.trimmings.push(span.start..end);
            }
            "field_initializer_list" | "base_class_clause" | "lambda_capture_specifier" => {
                let tokens = lex::inside(&self.syntax.text, self.span(node), Language::C);
                let is_bracketed = node.kind() == "lambda_capture_specifier";
                let inside =
                    tokens.get(1..tokens.len().saturating_sub(is_bracketed.into())).unwrap_or_default();
                let elements =
                    lex::split(&self.syntax.text, inside, b',').into_iter().filter_map(lex::hull).collect();
                let whole = if is_bracketed { lex::hull(inside) } else { Some(span.clone()) };
                self.syntax.add_list(elements, whole.clone().map(Cut::delete).into_iter().collect());
                self.syntax.cxx.trimmings.extend(whole.filter(|_| node.kind() != "field_initializer_list"));
            }
            "class_specifier" | "struct_specifier" => {
                if let (Some(keyword), Some(body)) = (node.child(0), node.child_by_field_name("body")) {
                    let (name, body) =
                        (node.child_by_field_name("name").map(|name| self.span(name)), self.span(body));
                    let inside = (body.start + 1).min(body.end)
                        ..body.end.saturating_sub(1).max(body.start + 1).min(body.end);
                    let class = Namespace { name, span: span.start..self.after_semicolon(span.end), inside };
                    let keyword = self.span(keyword);
                    self.syntax.cxx.classes.push((class, keyword));
                }
            }
            "template_declaration" => {
                let template = self.template(node);
                self.syntax.cxx.templates.extend(template);
            }
            "function_definition" => {
                let name = node.child_by_field_name("declarator").and_then(declared_name);
                if let Some(name) = name.map(|name| name.child_by_field_name("name").unwrap_or(name)) {
                    self.callable(node, Some(name), span);
                }
            }
            "init_declarator" => {
                if let Some(lambda) =
                    node.child_by_field_name("value").filter(|value| value.kind() == "lambda_expression")
                {
                    self.callable(lambda, declared_name(node), &self.span(lambda));
                }
            }
            "lambda_expression" => {
                for name in parameter_names(node).into_iter().flatten() {
                    // Calls have no name by which their arguments could be found.
                    let nameless = Role::Parameter(span.start..span.start, 0);
                    self.define(nameless, name, self.span(name), Some(span.clone()));
                }
                self.callable(node, None, span);
            }
            "for_range_loop" => {
                if let Some(name) = node.child_by_field_name("declarator").and_then(declared_name) {
                    self.define(Role::Variable, name, self.span(name), Some(span.clone()));
                }
            }
            kind if TRIMMINGS.contains(&kind) => self.syntax.cxx.trimmings.push(span.clone()),
            _ => {}
        }
    }

    fn template(&self, node: Node<'_>) -> Option<Template> {
        let (list, declared) = (node.child_by_field_name("parameters")?, children(node).pop()?);
        let mut name = declared
            .child_by_field_name("name")
            .or_else(|| declared_name(declared.child_by_field_name("declarator")?))?;
        // A member that is defined outside its class has the class's parameters.
        while let Some(inner) = name.child_by_field_name("scope").or(name.child_by_field_name("name")) {
            name = inner;
        }
        let parameter = |parameter: Node<'_>| {
            let is_type = parameter.kind().contains("type_parameter");
            let name =
                if is_type { parameter.named_child(0) } else { parameter.child_by_field_name("declarator") };
            let default = parameter
                .child_by_field_name("default_type")
                .or(parameter.child_by_field_name("default_value"));
            let [name, default] =
                [name.filter(|name| Some(*name) != default), default].map(|node| Some(self.span(node?)));
            TemplateParameter { span: self.span(parameter), name, default, is_type }
        };
        let span = self.span(node);
        let header = span.start..self.span(list).end;
        Some(Template {
            name: self.span(name),
            span,
            header,
            parameters: children(list).into_iter().map(parameter).collect(),
        })
    }

    fn callable(&mut self, node: Node<'_>, name: Option<Node<'_>>, span: &Span) {
        let Some(body) = node.child_by_field_name("body") else { return };
        let value = match children(body)[..] {
            [only] if only.kind() == "return_statement" => only.named_child(0),
            _ => None,
        };
        let callable = Callable {
            name: name.map(|name| self.span(name)),
            span: span.clone(),
            parameters: parameter_names(node).into_iter().map(|name| Some(self.span(name?))).collect(),
            body: self.span(value.unwrap_or(body)),
            is_value: value.is_some(),
        };
        self.syntax.cxx.callables.push(callable);
    }
}

fn parameter_names(callable: Node<'_>) -> Vec<Option<Node<'_>>> {
    let parameters =
        callable.child_by_field_name("declarator").and_then(parameter_list).map(children).unwrap_or_default();
    parameters
        .into_iter()
        .map(|parameter| declared_name(parameter.child_by_field_name("declarator")?))
        .collect()
}
