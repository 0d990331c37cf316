//! What the readers of every language do with tree-sitter's nodes.

use tree_sitter::Node;

use crate::ir::SourceKind;
use crate::source::lex::{self, Span};
use crate::source::syntax::{Cut, Declarator, Expression, Macro, Part, Role, Sort, Syntax};

pub(super) struct NodePlace<'t> {
    pub node: Node<'t>,
    pub parent: &'static str,
    /// Where the names that are declared here are visible.
    pub scope: Option<Span>,
    /// Where it starts, with its label or the headers of its templates.
    pub start: Option<usize>,
    /// Whether a class, and not a function in it, declares it.
    pub in_class: bool,
    pub depth: usize,
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

pub(super) fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The name that a declarator declares. Operators and destructors have none.
pub(super) fn declared_name(mut node: Node<'_>) -> Option<Node<'_>> {
    // The grammar knows `size_t` and its like, even where they are being declared.
    while !node.kind().ends_with("identifier") && node.kind() != "primitive_type" {
        if ["operator_name", "operator_cast", "destructor_name"].contains(&node.kind()) {
            return None;
        }
        node = node.child_by_field_name("declarator").or_else(|| node.named_child(0))?;
    }
    Some(node)
}

/// The parameters of a function or lambda of C or C++.
pub(super) fn parameter_list(mut node: Node<'_>) -> Option<Node<'_>> {
    while !node.kind().ends_with("function_declarator") {
        node = node.child_by_field_name("declarator").or_else(|| node.named_child(0))?;
    }
    node.child_by_field_name("parameters")
}

pub(super) struct SourceOutline<'s> {
    pub syntax: &'s mut Syntax,
    pub kind: SourceKind,
    /// The text that tree-sitter saw.
    pub plain: &'s [u8],
    pub base: usize,
    /// What has been declared outside functions and classes.
    pub outermost: Vec<Span>,
}

impl SourceOutline<'_> {
    /// Where `node` is, without the blanks and line ends that the grammar gives it.
    pub(super) fn span(&self, node: Node<'_>) -> Span {
        self.trimmed(node.byte_range())
    }

    pub(super) fn trimmed(&self, range: Span) -> Span {
        let text = &self.plain[range.start.min(self.plain.len() - 1)..range.end.min(self.plain.len() - 1)];
        let start =
            self.base + range.start.min(self.plain.len() - 1) + text.len() - text.trim_ascii_start().len();
        start..start + text.trim_ascii().len()
    }

    pub(super) fn push(&mut self, item: Part) {
        if !item.span.is_empty() {
            self.syntax.items.push(item);
        }
    }

    /// Offers each line of `span` on its own.
    pub(super) fn lines(&mut self, span: Span) {
        let mut start = span.start - self.base;
        for line in self.plain[start..(span.end - self.base).min(self.plain.len())]
            .split_inclusive(|byte| *byte == b'\n')
        {
            self.push(Part::new(Sort::Line, self.trimmed(start..start + line.len())));
            start += line.len();
        }
    }

    pub(super) fn expression(&mut self, node: Node<'_>) {
        let kind = node.kind();
        let computes =
            ["binary", "math", "logical", "relational", "conditional", "cast", "unary", "call", "subscript"];
        let computes =
            |kind| computes.contains(&kind) || (kind == "parenthesized" && self.kind == SourceKind::Cxx);
        if kind.strip_suffix("_expression").is_some_and(computes) {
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

    pub(super) fn define(&mut self, role: Role, name: Node<'_>, span: Span, scope: Option<Span>) {
        self.add_definition(Declarator::new(role, self.span(name), span, scope), name);
    }

    pub(super) fn add_definition(&mut self, mut definition: Declarator, name: Node<'_>) {
        if name.kind() == "primitive_type" && !self.syntax.slice(&definition.name).ends_with(b"_t") {
            return;
        }
        let (mut last, mut owner) = (name, None);
        while let Some(inner) = last.child_by_field_name("name") {
            owner = last.child_by_field_name("scope").or(owner);
            last = inner;
        }
        let is_namespace = |owner: &Node<'_>| {
            let mut names = self.syntax.namespaces.iter().filter_map(|namespace| namespace.name.as_ref());
            owner.kind() == "namespace_identifier"
                && names.any(|name| self.syntax.slice(name) == self.syntax.slice(&self.span(*owner)))
        };
        owner = owner.filter(|owner| !is_namespace(owner));
        if let Some(owner) = owner {
            self.outermost.push(self.span(owner.child_by_field_name("name").unwrap_or(owner)));
            definition.role = Role::Member;
        }
        definition.name = self.span(last);
        if definition.scope.is_none() && definition.role != Role::Member {
            self.outermost.push(definition.name.clone());
        }
        // A constructor is a use of its class.
        let is_constructor = owner.is_some()
            && self
                .outermost
                .last()
                .is_some_and(|class| self.syntax.slice(class) == self.syntax.slice(&definition.name));
        if !is_constructor && !["operator_name", "operator_cast", "destructor_name"].contains(&last.kind()) {
            self.syntax.definitions.push(definition);
        }
    }

    /// A declaration of one or more names, each of which can go by itself.
    pub(super) fn declaration(&mut self, place: &NodePlace<'_>, role: &Role, item: Part) {
        let declarators = fields(place.node, "declarator");
        for declarator in &declarators {
            let is_constructor = place.in_class && place.node.child_by_field_name("type").is_none();
            let Some(name) = declared_name(*declarator).filter(|_| !is_constructor) else { continue };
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
                body: lex::inside(&self.syntax.text, self.span(value), self.kind.language()),
            });
            let definition = Declarator::new(role.clone(), self.span(name), self.span(*declarator), scope);
            self.add_definition(Declarator { value, ..definition }, name);
        }
        self.list(&declarators, item);
    }

    pub(super) fn list(&mut self, elements: &[Node<'_>], item: Part) {
        if !item.is_bound {
            let elements = elements.iter().map(|element| self.span(*element)).collect();
            self.syntax.add_list(elements, vec![Cut::delete(item.span.clone())]);
        }
        self.push(item);
    }

    pub(super) fn parameters(&mut self, procedure: Node<'_>, parameters: Option<Node<'_>>, scope: &Span) {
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
}
