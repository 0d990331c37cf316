//! The edits that may make written sources smaller.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

use super::Caution;
use super::cuts::Cuts;
use super::directive::WrittenDirective;
use super::lex::{Span, TokenKind};
use super::names::NameTable;
use super::syntax::{Cut, Part, Role, Sort, Syntax, contains, starting_in};

/// The groups of edits, in the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub(crate) enum SourcePass {
    /// Included files written into their sources, and plainer names for those. The caller offers these.
    Files,
    /// Comments, blank lines, conditionals as they are compiled, and macros that stand for directives.
    Layout,
    /// In a program with a library in it: all that it does not use, at once.
    Unreachable,
    /// Declarations that nothing uses.
    Unused,
    /// The statements directly in a procedure.
    OuterStatements,
    /// Names, with everything that mentions them.
    Names,
    /// The statements inside others.
    InnerStatements,
    /// Constructs, loops and branches replaced by their bodies.
    Structure,
    /// Clauses, and the items of lists.
    Lists,
    /// Macros and constants replaced by their values.
    Values,
    /// Expressions replaced by operands or by 1.
    Expressions,
    /// Smaller numbers.
    Numbers,
    /// Statements again, leaving the declarations that only they used; and other lines.
    Lines,
}

impl SourcePass {
    /// Whether its edits leave what a program does as it is.
    pub(crate) fn keeps_meaning(self) -> bool {
        self <= Self::Unused
    }
}

/// One change to the text of the program that offered it.
#[derive(Clone, Debug)]
pub(crate) struct SourceEdit {
    /// When to try it.
    pub pass: SourcePass,
    /// Stays the same while other parts of the program change.
    pub key: u64,
    pub(super) cuts: Vec<Cut>,
}

/// The edits of [`SourcePass::Unreachable`]. Each is worth a try, whatever became of those before.
pub(super) fn unreachable(syntax: &Syntax) -> Vec<SourceEdit> {
    let pass = SourcePass::Unreachable;
    let key = |cuts: &[Cut]| BuildHasherDefault::<DefaultHasher>::default().hash_one((pass, cuts.len()));
    syntax.unreachable().into_iter().map(|cuts| SourceEdit { pass, key: key(&cuts), cuts }).collect()
}

pub(super) fn offers(syntax: &Syntax, caution: Caution, pass: SourcePass) -> Vec<SourceEdit> {
    let names = &NameTable::new(syntax);
    let mut offers = Offers { syntax, names, caution, pass, edits: Vec::new() };
    offers.all();
    offers.edits
}

struct Offers<'s> {
    syntax: &'s Syntax,
    names: &'s NameTable<'s>,
    caution: Caution,
    /// The pass whose edits are wanted.
    pass: SourcePass,
    edits: Vec<SourceEdit>,
}

impl Offers<'_> {
    fn all(&mut self) {
        let (syntax, names) = (self.syntax, self.names);
        match self.pass {
            SourcePass::Files | SourcePass::Unreachable => {}
            SourcePass::Layout => {
                self.layout();
                self.items();
            }
            SourcePass::Unused | SourcePass::Names => self.names(),
            SourcePass::OuterStatements | SourcePass::InnerStatements => self.items(),
            SourcePass::Structure => {
                self.items();
                self.offer_each(names.dissolved_scopes());
                self.offer_each(names.opened_classes());
                self.lambdas();
                if self.caution.may_change_regions() {
                    self.offer_each(names.inlined_subroutines(self.caution));
                }
            }
            SourcePass::Lists => {
                self.items();
                self.lists();
                self.trimmings();
            }
            SourcePass::Values => {
                self.names();
                self.offer_each(names.fixed_templates());
                if self.caution.may_change_regions() {
                    self.offer_each(names.inlined_calls(self.caution.at_run_time));
                }
            }
            SourcePass::Expressions => {
                self.expressions();
                self.paths();
            }
            SourcePass::Numbers => self.numbers(),
            SourcePass::Lines => {
                // A failure may need one comment, and the others must still go.
                self.offer_each(syntax.comment_cuts().into_iter().map(|cut| vec![cut]));
                self.offer_each(
                    syntax.directives.iter().filter_map(|one| Some(vec![syntax.on_one_line(one)?])),
                );
                self.offer_each(
                    syntax.directives.iter().filter_map(|one| Some(vec![syntax.with_whole_name(one)?])),
                );
                self.offer_each(syntax.remnant_cuts().into_iter().map(|cut| vec![cut]));
                self.items();
            }
        }
    }

    fn offer_each(&mut self, edits: impl IntoIterator<Item = Vec<Cut>>) {
        edits.into_iter().for_each(|cuts| self.offer(self.pass, cuts));
    }

    /// Adds an edit, unless it would leave a name undeclared.
    fn offer(&mut self, pass: SourcePass, cuts: Vec<Cut>) {
        let syntax = self.syntax;
        let is_idle = |cut: &Cut| matches!(cut, Cut::Text(span, text) if syntax.slice(span) == text);
        if pass != self.pass
            || cuts.iter().all(is_idle)
            || (pass > SourcePass::Layout && !self.names.dangling(&Cuts::of(syntax, &cuts)).is_empty())
        {
            return;
        }
        // The first line of the first cut changes less often than the whole does.
        let mut hasher = DefaultHasher::new();
        let first = syntax.slice(&cuts[0].span(syntax)).split(|byte| *byte == b'\n').next();
        let replacement = if let Cut::Text(_, text) = &cuts[0] { &text[..] } else { &[] };
        (pass, first, replacement).hash(&mut hasher);
        self.edits.push(SourceEdit { pass, key: hasher.finish(), cuts });
    }

    fn layout(&mut self) {
        let (syntax, names) = (self.syntax, self.names);
        self.offer(SourcePass::Layout, [syntax.comment_cuts(), syntax.blank_cuts()].concat());
        self.offer_each(syntax.marker_cuts());
        let macros = syntax.directive_macros();
        let hiding =
            names.entities.iter().filter(|entity| macros.contains(syntax.slice(&entity.definitions[0].name)));
        self.offer_each(hiding.filter_map(|entity| names.expand(entity)));
    }

    /// A statement that has a lambda replaced by the lambda's body.
    fn lambdas(&mut self) {
        let syntax = self.syntax;
        for lambda in
            syntax.cxx.callables.iter().filter(|callable| callable.name.is_none() && !callable.is_value)
        {
            let holder = syntax
                .around(&lambda.span)
                .next()
                .filter(|item| item.sort == Sort::Statement && !item.is_bound);
            if let Some(item) = holder.filter(|item| self.caution.may_change(syntax, &item.span)) {
                self.offer(SourcePass::Structure, Cut::around(&item.span, &lambda.body));
            }
        }
    }

    /// The qualifiers and attributes of C++, but for those that may keep threads apart or a variable defined.
    fn trimmings(&mut self) {
        let syntax = self.syntax;
        for span in &syntax.cxx.trimmings {
            let is_safe = !matches!(
                syntax.slice(span),
                b"static" | b"thread_local" | b"volatile" | b"_Atomic" | [b'=' | b'&', ..]
            );
            if self.caution.may_change(syntax, span) && (is_safe || !self.caution.at_run_time) {
                self.offer(SourcePass::Lists, vec![syntax.word_removal(span)]);
            }
        }
    }

    /// Strings that hold the path of a file, as `__FILE__` leaves them.
    fn paths(&mut self) {
        let syntax = self.syntax;
        let strings =
            syntax.code.iter().filter(|token| token.kind == TokenKind::Text).map(|token| &token.span);
        let folder = |span: &Span| {
            Some(span.start + 1..span.start + syntax.slice(span).iter().rposition(|byte| *byte == b'/')? + 1)
        };
        let paths = strings.filter(|span| !syntax.slice(span).contains(&b' ')).filter_map(folder);
        self.offer_each(paths.map(|folder| vec![Cut::delete(folder)]));
    }

    fn names(&mut self) {
        let mut entities: Vec<_> = self.names.entities.iter().collect();
        entities.sort_by_key(|entity| {
            (*entity.role() != Role::Unit, std::cmp::Reverse(entity.definitions[0].name.start))
        });
        for entity in entities {
            let cuts = match (self.pass, entity.is_unused()) {
                (SourcePass::Unused, true) | (SourcePass::Names, false) => {
                    self.names.erase(entity).filter(|cuts| self.spares_directives(cuts))
                }
                (SourcePass::Values, false) => self.names.expand(entity),
                _ => None,
            };
            cuts.into_iter().for_each(|cuts| self.offer(self.pass, cuts));
        }
    }

    /// Whether the cuts leave every clause and wait that caution keeps, unless its data goes too.
    fn spares_directives(&self, cuts: &[Cut]) -> bool {
        let (syntax, all) = (self.syntax, Cuts::of(self.syntax, cuts));
        let is_gone = |listed: &Span| {
            self.names.used_at(listed).is_some_and(|entity| all.covers(&entity.definitions[0].name))
        };
        let touched = all.gone.iter().flat_map(|gone| syntax.directives_at(gone));
        let items = touched.filter_map(|directive| syntax.around(&directive.span).next());
        !self.caution.at_run_time
            || items.filter(|item| !all.covers(&item.span) || item.bodies.is_empty()).all(|item| {
                let mut clauses =
                    syntax.directive_of(item).into_iter().flat_map(|directive| &directive.clauses);
                let is_unit_gone = syntax
                    .around(&item.span)
                    .any(|outer| outer.sort == Sort::Unit && all.covers(&outer.span));
                is_unit_gone
                    || clauses.all(|clause| {
                        let orphaned =
                            clause.items.iter().any(|listed| all.covers(listed) && !is_gone(listed));
                        let lost =
                            clause.items.is_empty() && all.covers(&clause.span) && !all.covers(&item.span);
                        !(orphaned || lost) || self.caution.may_drop(syntax, item, clause)
                    })
            })
    }

    fn items(&mut self) {
        let syntax = self.syntax;
        let mut items: Vec<&Part> = syntax.items.iter().rev().collect();
        let depth = |item: &Part| {
            syntax
                .around(&item.span)
                .filter(|outer| matches!(outer.sort, Sort::Statement | Sort::Directive(..)))
                .count()
        };
        items.sort_by_cached_key(|item| depth(item));
        for item in items {
            let removal = vec![Cut::replace(item.span.clone(), item.stub)];
            match item.sort {
                Sort::Conditional => {
                    for (position, body) in item.bodies.iter().enumerate() {
                        self.offer(
                            if position == 0 { SourcePass::Layout } else { SourcePass::Lines },
                            Cut::around(&item.span, body),
                        );
                    }
                    continue;
                }
                _ if item.is_bound || !self.caution.may_remove(syntax, item) => {}
                Sort::Statement | Sort::Directive(..) => {
                    self.offer(
                        if depth(item) == 1 {
                            SourcePass::OuterStatements
                        } else {
                            SourcePass::InnerStatements
                        },
                        removal.clone(),
                    );
                    let in_main =
                        syntax.around(&item.span).any(|outer| outer.sort == Sort::Unit && outer.is_bound);
                    self.offer(
                        SourcePass::Lines,
                        if in_main && item.stub.starts_with("return") {
                            vec![Cut::delete(item.span.clone())]
                        } else {
                            removal
                        },
                    );
                }
                _ => self.offer(SourcePass::Lines, removal),
            }
            if let Some(directive) = syntax.directive_of(item) {
                if !item.bodies.is_empty() && self.caution.may_unwrap(syntax, item) {
                    self.offer(SourcePass::Structure, syntax.without_directive(item));
                }
                self.directive(item, directive);
            } else if self.pass == SourcePass::Structure
                && self.caution.may_change(syntax, &item.span)
                && self.can_unwrap(item)
            {
                item.bodies.iter().for_each(|body| {
                    self.offer(SourcePass::Structure, syntax.unwrapped(&item.span, body, item.is_bound))
                });
            }
        }
    }

    /// A directive's loop must stay a loop, and a condition may be all that keeps threads apart.
    fn can_unwrap(&self, item: &Part) -> bool {
        let syntax = self.syntax;
        if !syntax.slice(&item.span).starts_with(b"{") {
            return !(item.is_bound || (self.caution.at_run_time && syntax.is_concurrent(&item.span)));
        }
        // Without its braces, a loop or directive would keep only the first thing in them.
        let is_statement = |inner: &Part| {
            inner.sort == Sort::Statement
                || (syntax.directive_of(inner).is_some() && !inner.bodies.is_empty())
        };
        !item.is_bound || matches!(syntax.parts_of(item)[..], [only] if is_statement(only))
    }

    fn directive(&mut self, item: &Part, directive: &WrittenDirective) {
        let syntax = self.syntax;
        for clause in directive
            .clauses
            .iter()
            .filter(|clause| self.caution.may_drop(syntax, item, clause))
            .collect::<Vec<_>>()
        {
            self.offer(SourcePass::Lists, syntax.element(&clause.span).into_iter().collect());
            for cuts in syntax.plainer_lists(clause) {
                self.offer(SourcePass::Lists, cuts);
            }
        }
        if !self.caution.unwitnessed {
            syntax
                .fewer_constructs(item)
                .into_iter()
                .for_each(|cuts| self.offer(SourcePass::Structure, cuts));
        }
    }

    /// The elements of lists outside directives.
    fn lists(&mut self) {
        let syntax = self.syntax;
        for (index, list) in
            syntax.lists.iter().enumerate().filter(|(_, list)| list.is_loose && list.elements.len() > 1)
        {
            if !syntax.is_in_directive(&list.elements[0])
                && self.caution.may_change(syntax, &list.elements[0])
            {
                (0..list.elements.len())
                    .for_each(|position| self.offer(SourcePass::Lists, vec![Cut::Element(index, position)]));
            }
        }
    }

    /// Whether what is at `span` may get another value: a subscript may be what keeps threads apart.
    fn may_vary(&self, span: &Span) -> bool {
        let (syntax, caution) = (self.syntax, self.caution);
        if syntax.is_in_directive(span) {
            return !caution.unwitnessed && !caution.at_run_time;
        }
        let has_effect_on_place = || {
            let statement = syntax.around(span).next().map_or(span.clone(), |item| item.span.clone());
            let before =
                starting_in(&syntax.expressions, &(statement.start..span.end), |outer| outer.span.start);
            let in_subscript = before.iter().any(|outer| {
                outer.span != *span
                    && contains(&outer.span, span)
                    && matches!(syntax.text[outer.span.end - 1], b')' | b']')
            });
            in_subscript
                || syntax.around(span).next().is_some_and(|item| !item.bodies.is_empty())
                || syntax.after_label(&statement).start == span.start
        };
        caution.may_change(syntax, span)
            && !(caution.at_run_time && syntax.is_concurrent(span) && has_effect_on_place())
    }

    fn expressions(&mut self) {
        let syntax = self.syntax;
        for expression in &syntax.expressions {
            let span = &expression.span;
            // An assignment's target and a loop's test are no values to simplify.
            let statement = syntax.around(span).next();
            let is_fixed = statement.is_some_and(|item| {
                let loops =
                    [&b"for"[..], b"while"].iter().any(|word| syntax.slice(&item.span).starts_with(word));
                loops
                    || (syntax.after_label(&item.span).start == span.start
                        && syntax.code_in(&syntax.after_label(&item.span)).len() > syntax.code_in(span).len())
            });
            if !span.is_empty() && !is_fixed && self.may_vary(span) {
                self.offer(SourcePass::Expressions, vec![Cut::replace(span.clone(), "1")]);
                for operand in expression.operands.iter().filter(|operand| contains(span, operand)) {
                    self.offer(
                        SourcePass::Expressions,
                        vec![Cut::replace(span.clone(), syntax.slice(operand))],
                    );
                }
            }
        }
    }

    /// Shrinks equal numbers together, since sizes and bounds must agree, and then one by one.
    fn numbers(&mut self) {
        let syntax = self.syntax;
        let mut equal: BTreeMap<u64, Vec<Span>> = BTreeMap::new();
        for (index, token) in syntax.code.iter().enumerate() {
            if let Some(value @ 2..) = syntax.integer(token).filter(|_| !syntax.is_label_or_width(index)) {
                equal.entry(value).or_default().push(token.span.clone());
            }
        }
        for (value, places) in equal.into_iter().rev() {
            let mut smaller = vec![1, 2, value / 100, value / 10, value / 2];
            smaller.retain(|other| (1..value).contains(other));
            smaller.sort_unstable();
            smaller.dedup();
            let together = self.caution.may_change_regions().then_some(&places[..]);
            let alone = places
                .chunks(1)
                .filter(|place| places.len() > 1 && !self.caution.unwitnessed && self.may_vary(&place[0]));
            for group in together.into_iter().chain(alone).collect::<Vec<_>>() {
                for other in &smaller {
                    self.offer(
                        SourcePass::Numbers,
                        group.iter().map(|place| Cut::replace(place.clone(), other.to_string())).collect(),
                    );
                }
            }
        }
    }
}
