//! Which edits of directives are kept back, because no run can show that they are harmless.

use super::directive::{WrittenClause, WrittenDirective};
use super::lex::{Span, Token, TokenKind};
use super::syntax::{Part, Syntax};
use super::vocabulary::Body;
use crate::ir::{Leaf, ListKind, Meaning};

/// How much the checks on a candidate are worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Caution {
    /// No second compiler reads the directives, so they go only as a whole or with their variables.
    pub unwitnessed: bool,
    /// The failure shows at run time, where a race or a missing wait could pass for it. A reference
    /// may well run such a program correctly, so what prevents them stays.
    pub at_run_time: bool,
}

impl Caution {
    /// Whether edits may reach into compute regions: not for a failure at run time that no second compiler checks.
    pub(super) fn may_change_regions(self) -> bool {
        !(self.unwitnessed && self.at_run_time)
    }

    /// Whether the code at `span` may be changed, rather than removed with the construct around it.
    pub(super) fn may_change(self, syntax: &Syntax, span: &Span) -> bool {
        self.may_change_regions() || !syntax.is_in_region(span)
    }

    /// Whether `item` may be removed with all that it holds.
    pub(super) fn may_remove(self, syntax: &Syntax, item: &Part) -> bool {
        let is_region = syntax.directive_of(item).is_some_and(WrittenDirective::offloads);
        let is_needed = |directive: &WrittenDirective| {
            let alone = directive.body() == Body::Nothing && !directive.closes && !is_region;
            let lists = directive.clauses.iter().any(|clause| !clause.items.is_empty());
            alone && self.at_run_time && (syntax.synchronises(directive) || (self.unwitnessed && lists))
        };
        let is_hidden =
            syntax.hidden_directives.binary_search_by_key(&item.span.start, |span| span.start).is_ok();
        !(is_hidden && (self.at_run_time || self.unwitnessed))
            && self.may_change(syntax, &item.span)
            && !syntax.directives_at(&item.span).iter().any(is_needed)
    }

    /// Whether the directive of `item` may be removed from around its body.
    pub(super) fn may_unwrap(self, syntax: &Syntax, item: &Part) -> bool {
        !(self.unwitnessed || (self.at_run_time && syntax.prevents_races(item)))
    }

    pub(super) fn may_drop(self, syntax: &Syntax, item: &Part, clause: &WrittenClause) -> bool {
        !(self.unwitnessed || (self.at_run_time && syntax.protects(item, clause)))
    }
}

impl Syntax {
    /// Whether the code at `span` might be run by several threads at once.
    pub(super) fn is_concurrent(&self, span: &Span) -> bool {
        let mut around = self.directives_around(span).peekable();
        let is_serial = |leaf| {
            matches!(leaf, Leaf::Target | Leaf::TargetData | Leaf::AccSerial | Leaf::AccData | Leaf::AccLoop)
        };
        let is_orphan = around.peek().is_some()
            && self
                .directives_around(span)
                .flat_map(WrittenDirective::leaves)
                .all(|leaf| leaf == Leaf::AccLoop);
        is_orphan || around.any(|directive| !directive.leaves().all(is_serial))
    }

    fn is_asynchronous(&self) -> bool {
        let defers = |directive: &WrittenDirective| {
            directive.has_clause("async")
                || directive.has_clause("nowait")
                || directive.name().starts_with("task") && directive.body() != Body::Nothing
        };
        let queues =
            |token: &Token| token.kind == TokenKind::Word && self.name_at(&token.span).ends_with(b"_async");
        *self
            .is_asynchronous
            .get_or_init(|| self.directives.iter().any(defers) || self.code.iter().any(queues))
    }

    fn synchronises(&self, directive: &WrittenDirective) -> bool {
        match &*directive.name() {
            "wait" | "taskwait" => self.is_asynchronous(),
            name => ["barrier", "flush", "ordered", "scan", "threadprivate", "section"].contains(&name),
        }
    }

    /// Whether threads would collide without the directive of `item`.
    pub(super) fn prevents_races(&self, item: &Part) -> bool {
        let Some(directive) = self.directive_of(item) else { return false };
        let starts_threads = |directive: &WrittenDirective| {
            directive.offloads()
                || directive.leaves().any(|leaf| matches!(leaf, Leaf::Parallel | Leaf::Teams))
        };
        let outer = self.around(&item.span).filter(|outer| outer.span != item.span);
        let in_team = outer
            .filter_map(|outer| self.directive_of(outer))
            .any(|outer| starts_threads(outer) && outer.name() != "target" && outer.name() != "serial");
        let is_orphan = !starts_threads(directive) && !self.directives_around(&item.span).any(starts_threads);
        let shares_work = directive.body() != Body::Nothing
            && directive.body() != Body::Declarations
            && !directive.only_moves_data();
        let is_plain_simd =
            directive.name() == "simd" && directive.clauses.iter().all(|clause| !self.protects(item, clause));
        self.synchronises(directive)
            || directive.name() == "taskgroup"
            || (shares_work && (in_team || is_orphan) && !is_plain_simd)
    }

    /// Whether `clause` keeps threads or queues apart.
    pub(super) fn protects(&self, item: &Part, clause: &WrittenClause) -> bool {
        let is_written = |listed: &Span| {
            let Some(name) = self.code_in(listed).first().map(|token| self.name_at(&token.span)) else {
                return false;
            };
            let body = self.code.partition_point(|token| {
                token.span.start < item.bodies.first().map_or(item.span.end, |body| body.start)
            });
            let tokens = self
                .code
                .iter()
                .enumerate()
                .skip(body)
                .take_while(|(_, token)| token.span.end <= item.span.end);
            tokens.filter(|(_, token)| token.kind == TokenKind::Word).any(|(index, token)| {
                let word = self.name_at(&token.span);
                word == b"call" || (word == name && self.is_assigned(index))
            })
        };
        match clause.meaning {
            Some(Meaning::List(ListKind::Private | ListKind::Firstprivate)) => {
                self.is_concurrent(&item.span) && clause.items.iter().any(is_written)
            }
            Some(Meaning::List(ListKind::Lastprivate) | Meaning::Reduction(_) | Meaning::Trait(_)) => {
                clause.items.iter().any(is_written)
            }
            _ => match &*clause.name {
                "wait" | "depend" | "async" => self.is_asynchronous(),
                "num_teams" | "num_gangs" | "num_threads" | "thread_limit" | "num_workers" => {
                    self.quote(&clause.span).ends_with("(1)")
                }
                name => {
                    name.ends_with("_reduction")
                        || [
                            "seq", "auto", "gang", "ordered", "safelen", "bind", "read", "write", "capture",
                            "compare",
                        ]
                        .contains(&name)
                }
            },
        }
    }
}
