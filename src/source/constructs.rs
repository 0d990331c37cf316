//! Ties each directive to the statements that it applies to, and to its `end` directive.

use std::collections::HashMap;

use super::lex::{Token, TokenKind};
use super::syntax::{Cut, Part, Sort, Syntax};
use super::vocabulary::Body;
use crate::ir::Language;

impl Syntax {
    /// Makes items of one file's directives. That file's items and directives start at the indices.
    pub(super) fn attach_directives(&mut self, tokens: &[Token], first_item: usize, first_directive: usize) {
        let next_start = |end: usize| {
            let after = &tokens[tokens.partition_point(|token| token.span.start < end)..];
            after
                .iter()
                .find(|token| !token.is_trivia() && token.kind != TokenKind::Preprocessor)
                .map(|token| token.span.start)
        };
        let mut statements: HashMap<usize, usize> = HashMap::new();
        for (index, item) in self.items.iter().enumerate().skip(first_item) {
            if item.sort == Sort::Statement {
                statements.entry(item.span.start).or_insert(index);
            }
        }
        // From the last to the first, so that a directive can apply to the construct after it.
        let mut ends: Vec<usize> = Vec::new();
        for index in (first_directive..self.directives.len()).rev() {
            let directive = &self.directives[index];
            let (span, body) = (directive.span.clone(), directive.body());
            if directive.closes {
                ends.push(index);
                continue;
            }
            let next = next_start(span.end).and_then(|start| statements.get(&start)).copied();
            let takes_next = matches!(body, Body::Loop | Body::Statement)
                || (body == Body::Block && self.language_at(span.start) == Language::C);
            let statement = next.filter(|_| takes_next);
            let statement_end = statement.map(|statement| self.items[statement].span.end);
            let closes_it = |end: &mut usize| {
                let end = &self.directives[*end];
                let follows = |after: usize| next_start(after) == Some(end.span.start);
                let captures = body == Body::Statement
                    && (directive.has_clause("capture") || directive.has_clause("compare"));
                let may_close = body != Body::Nothing
                    || directive.leaves().next().is_none() && directive.arguments.is_empty();
                may_close && end.name() == directive.name() && (captures || statement_end.is_none_or(follows))
            };
            let close = ends.pop_if(closes_it);
            let end =
                close.map(|close| self.directives[close].span.end).or(statement_end).unwrap_or(span.end);
            if let Some(statement) = statement {
                self.items[statement].is_bound = true;
            }
            let inside = span.end..close.map_or(end, |close| self.directives[close].span.start);
            let mut item = Part::new(Sort::Directive(index, close), span.start..end);
            item.bodies.extend((end > span.end).then_some(inside));
            statements.insert(span.start, self.items.len());
            self.add_clause_lists(index, self.without_directive(&item));
            self.items.push(item);
        }
        self.items.extend(
            ends.into_iter()
                .map(|index| Part::new(Sort::Directive(index, None), self.directives[index].span.clone())),
        );
    }

    /// The cuts that take a directive away and leave its body.
    pub(super) fn without_directive(&self, item: &Part) -> Vec<Cut> {
        let Sort::Directive(open, close) = item.sort else { return Vec::new() };
        [open]
            .into_iter()
            .chain(close)
            .map(|index| Cut::delete(self.directives[index].span.clone()))
            .collect()
    }

    /// A clause goes with its last item, and a directive that only moves data with its last list.
    fn add_clause_lists(&mut self, index: usize, removal: Vec<Cut>) {
        let directive = self.directives[index].clone();
        let spans = directive.clauses.iter().map(|clause| clause.span.clone());
        // The head is the first element, so that the separator before the first clause can go.
        let clauses = self.add_list([directive.head.clone()].into_iter().chain(spans).collect(), Vec::new());
        let listing = directive.clauses.iter().zip(1..).filter(|(clause, _)| !clause.items.is_empty());
        for (clause, position) in listing.clone() {
            self.add_list(clause.items.clone(), vec![Cut::Element(clauses, position)]);
        }
        let list = &mut self.lists[clauses];
        list.is_loose = false;
        if directive.only_moves_data() {
            list.needed =
                listing.filter(|(clause, _)| clause.name != "depend").map(|(_, position)| position).collect();
            list.when_empty.clone_from(&removal);
        }
        if ["declare target", "threadprivate", "cache"].contains(&&*directive.name()) {
            self.add_list(directive.arguments, removal);
        }
    }
}
