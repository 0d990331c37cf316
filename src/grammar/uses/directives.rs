//! Uses in directives and their clauses.

use super::finder::{Finder, Nesting};
use crate::ir::{
    Block, Category, Clause, Directive, Flag, Implicit, Indirection, Leaf, ListKind, Meaning, Part, Path,
    Setting, Step, Stmt, StmtKind, Subscript, Trait,
};

impl<'p> Finder<'p> {
    /// Returns what surrounds the directive's body.
    pub(super) fn construct(&mut self, directive: &'p Directive, body: &Block, context: &Nesting) -> Nesting {
        if directive.as_routine {
            self.routine(directive);
        } else {
            directive.leaves.iter().for_each(|leaf| self.add(Meaning::Construct(*leaf), None));
            self.combinations(directive);
        }
        // A compiler may have the routines that control the device, and none of these clauses.
        if !(directive.as_routine && directive.controls_device()) {
            directive.clauses.iter().for_each(|clause| self.clause(clause, &directive.leaves, context));
        }
        for item in directive.clauses.iter().flat_map(Clause::items).filter(|_| !directive.as_routine) {
            self.mark_where(Some(item.var), [(Trait::ElementPointerItem, self.follows_an_element(item))]);
        }

        let on_device = context.on_device || directive.offloads() || directive.computes_on_host(body);
        let waits = directive.clauses.iter().any(|clause| matches!(clause, Clause::Wait(_)));
        self.mark_where(
            None,
            [
                (Trait::WaitClause, waits && !directive.has(Leaf::AccWait)),
                (Trait::NestedInSimd, context.in_simd && directive.has(Leaf::Simd)),
                (Trait::HostParallel, directive.has(Leaf::Parallel) && !on_device),
                (Trait::HostThreads, directive.launches_from_threads(body)),
                (Trait::RegionInProcedure, context.in_procedure && uses_device(directive)),
                (Trait::RepeatedParallel, directive.offloads() && count(body, |d| d.has(Leaf::Parallel)) > 1),
                (Trait::NonRectangular, directive.takes_loop() && is_non_rectangular(directive, body)),
            ],
        );
        let reductions = directive.clauses.iter().filter(|clause| matches!(clause, Clause::Reduction { .. }));
        let reduced = reductions.flat_map(Clause::items).map(|item| item.var);
        Nesting {
            on_device,
            in_procedure: context.in_procedure,
            in_loop_directive: context.in_loop_directive || directive.takes_loop(),
            in_simd: context.in_simd || directive.has(Leaf::Simd),
            reduced: context.reduced.iter().copied().chain(reduced).collect(),
            private: context
                .private
                .iter()
                .copied()
                .chain(directive.items(ListKind::Private).map(|item| item.var))
                .collect(),
            in_teams: directive.leaves.last() == Some(&Leaf::Teams),
        }
    }

    fn follows_an_element(&self, item: &Path) -> bool {
        let is_pointer =
            |path| self.program.designate(&path).is_some_and(|found| found.ty.indirection().is_some());
        (1..item.steps.len())
            .any(|at| !matches!(item.steps[at - 1], Step::Member(_)) && is_pointer(item.prefix(at)))
    }

    fn routine(&mut self, directive: &Directive) {
        let shown = match directive.leaves.first() {
            Some(Leaf::AccWait) => Trait::WaitRoutine,
            Some(Leaf::AccInit) => Trait::InitRoutine,
            Some(Leaf::AccSet) => {
                let of_device = directive.chooses_device();
                let of_queue = directive.setting(Setting::DefaultAsync).is_some();
                return self
                    .mark_where(None, [(Trait::SetRoutine, of_device), (Trait::QueueRoutine, of_queue)]);
            }
            Some(Leaf::AccShutdown) => Trait::ShutdownRoutine,
            _ => Trait::DataRoutine,
        };
        self.mark(shown, directive.clauses.iter().flat_map(Clause::items).next().map(|item| item.var));
        for item in directive.items(ListKind::Attach).chain(directive.items(ListKind::Detach)) {
            self.mark(Trait::AttachRoutine, Some(item.var));
        }
    }

    /// Clauses on directives that got them in a later version.
    fn combinations(&mut self, directive: &Directive) {
        use Leaf::*;
        let on = |leaves: &[Leaf]| leaves.iter().any(|leaf| directive.has(*leaf));
        let any = |wanted: fn(&Clause) -> bool| directive.clauses.iter().any(wanted);
        let conditional = directive.setting(Setting::If).is_some();
        let limited = directive.setting(Setting::ThreadLimit).is_some();
        let queued = any(|clause| matches!(clause, Clause::Async(_) | Clause::Wait(_)));
        let has_default =
            any(|clause| matches!(clause, Clause::Flag(Flag::DefaultNone | Flag::DefaultPresent)));
        self.mark_where(
            None,
            [
                (Trait::Combined, directive.leaves.len() > 1),
                (Trait::TargetThreadLimit, limited && on(&[Target]) && !on(&[Teams])),
                (
                    Trait::ConditionalControl,
                    conditional && on(&[AccInit, AccSet, AccShutdown, AccWait, AccHostData]),
                ),
                (Trait::TaskwaitDepend, on(&[Taskwait]) && any(|clause| !clause.items().is_empty())),
                (Trait::AsyncData, on(&[AccData]) && queued),
                (Trait::DefaultOnData, on(&[AccData]) && has_default),
            ],
        );
    }

    pub(super) fn clause(&mut self, clause: &'p Clause, leaves: &[Leaf], context: &Nesting) {
        match clause {
            Clause::Flag(flag) => self.add(Meaning::Flag(*flag), None),
            Clause::Setting(setting, _) => self.add(Meaning::Setting(*setting), None),
            Clause::Level(level, size) => {
                self.add(Meaning::Level(*level), None);
                self.mark_where(None, [(Trait::LevelSize, size.is_some())]);
            }
            Clause::Collapse(_) => self.mark(Trait::Collapse, None),
            Clause::Tile(_) => self.mark(Trait::Tile, None),
            Clause::Async(Some(_)) => self.mark(Trait::Async, None),
            Clause::Async(None) => self.mark(Trait::AsyncDefault, None),
            Clause::Defaultmap(behaviour, category) => {
                self.add(Meaning::Defaultmap(*behaviour), None);
                let original = (*behaviour, *category) == (Implicit::Tofrom, Some(Category::Scalar));
                self.mark_where(None, [(Trait::DefaultmapCategory, !original)]);
            }
            Clause::DeviceType(_) => self.mark(Trait::DeviceType, None),
            Clause::Hint(hint) => self.add_hint(&hint.feature),
            // Whether it is a clause at all depends on its directive.
            Clause::Wait(_) => {}
            Clause::List { .. } | Clause::Reduction { .. } | Clause::Linear(..) => {
                clause.items().iter().for_each(|item| self.item(clause, item, leaves, context));
            }
        }
    }

    fn item(&mut self, clause: &Clause, item: &Path, leaves: &[Leaf], context: &Nesting) {
        let var = Some(item.var);
        let is_section = self.program.designate(item).is_some_and(|found| found.section_rank > 0);
        let is_member = item.steps.iter().any(|step| matches!(step, Step::Member(_)));
        let mut has_variable = false;
        Part::Path(item).slots(|part, _| part.walk(&mut |part| has_variable |= part.var().is_some()));
        let is_empty = matches!(item.steps.last(), Some(Step::Select(subscripts)) if subscripts.iter().any(|s| matches!(s, Subscript::Range { count, .. } if self.is_zero(count))));
        self.mark_where(
            var,
            [
                (Trait::Section, is_section),
                (Trait::MemberItem, is_member),
                (Trait::ZeroSize, is_empty),
                (Trait::VariableSection, is_section && has_variable),
            ],
        );
        match clause {
            Clause::List { kind, modifiers, .. } => {
                self.add(list_meaning(*kind, leaves), var);
                modifiers.iter().for_each(|modifier| self.add(Meaning::Modifier(*modifier), var));
                let copies = matches!(kind, ListKind::Private | ListKind::Firstprivate);
                let is_pointer = self
                    .program
                    .vars
                    .get(&item.var)
                    .is_some_and(|var| var.ty.indirection() == Some(Indirection::Pointer));
                let updates = matches!(kind, ListKind::UpdateDevice | ListKind::UpdateHost);
                self.mark_where(
                    var,
                    [
                        (Trait::StridedUpdate, updates && has_gaps(item)),
                        (Trait::PrivatePointer, copies && is_pointer),
                    ],
                );
            }
            Clause::Reduction { combiner, declared, .. } => {
                // A declared reduction has a name of its own, so the clause uses none of the built-in operators.
                if !declared {
                    self.add(Meaning::Reduction(*combiner), var);
                }
                let is_array = self.program.data_of(item).is_some_and(|(_, rank)| rank > 0);
                self.mark_where(
                    var,
                    [
                        (Trait::DeclaredReduction, *declared),
                        (Trait::ArrayReduction, is_array),
                        (Trait::ElementReduction, !is_array && matches!(item.steps[..], [Step::Select(_)])),
                        (Trait::SectionReduction, !item.steps.is_empty()),
                        (Trait::NestedReduction, context.reduced.contains(&item.var)),
                    ],
                );
            }
            _ => self.mark(Trait::Linear, var),
        }
    }
}

/// Privatisation on `target` is a feature of its own, since a compiler may lack that alone.
fn list_meaning(kind: ListKind, leaves: &[Leaf]) -> Meaning {
    match (kind, leaves) {
        (ListKind::Private, [Leaf::Target]) => Meaning::Trait(Trait::TargetPrivate),
        (ListKind::Firstprivate, [Leaf::Target, ..]) => Meaning::Trait(Trait::TargetFirstprivate),
        _ => Meaning::List(kind),
    }
}

/// Whether it starts a compute region or manages the device's data.
pub(super) fn uses_device(directive: &Directive) -> bool {
    use Leaf::*;
    let data = [TargetData, TargetEnterData, TargetExitData, TargetUpdate];
    let acc_data = [AccData, AccHostData, AccEnterData, AccExitData, AccUpdate];
    directive.offloads() || data.iter().chain(&acc_data).any(|leaf| directive.has(*leaf))
}

/// The number of directives in `block`, at any depth, that `wanted` accepts.
pub(super) fn count(block: &Block, wanted: impl Fn(&Directive) -> bool) -> usize {
    let mut found = 0;
    for stmt in block {
        stmt.walk(&mut |inner| found += usize::from(inner.directive().is_some_and(&wanted)));
    }
    found
}

fn is_non_rectangular(directive: &Directive, mut body: &Block) -> bool {
    let mut counters = Vec::new();
    while counters.len() < directive.loop_depth()
        && let [Stmt { kind: StmtKind::Loop(inner), .. }] = body.as_slice()
    {
        let varies = |bound| counters.iter().any(|counter| Part::Expr(bound).mentions(*counter));
        if varies(&inner.first) || varies(&inner.last) {
            return true;
        }
        counters.push(inner.counter);
        body = &inner.body;
    }
    false
}

/// Whether a section skips elements by a stride, or by fixing a faster dimension than an open one.
fn has_gaps(item: &Path) -> bool {
    item.steps.iter().any(|step| {
        let Step::Select(subscripts) = step else { return false };
        let is_fixed = |subscript: &Subscript| matches!(subscript, Subscript::At(_));
        subscripts.iter().any(|subscript| matches!(subscript, Subscript::Range { stride: 2.., .. }))
            || subscripts.windows(2).any(|pair| is_fixed(&pair[0]) && !is_fixed(&pair[1]))
    })
}
