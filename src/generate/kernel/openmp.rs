//! OpenMP's directives inside a target region: teams, threads and lanes.

use super::{DatumRole, Executor, Kernel, Owner};
use crate::{
    generate::{
        data::Axis,
        generator::{Setback, StepResult},
    },
    ir::{
        Block, Clause, Directive, Expr, Flag, Indirection, Leaf, ListKind, Path, Scope, Setting, Stmt,
        StmtKind, Trait, VarId,
    },
    oracle::Presence,
    resolve::{exposed, takes},
};
use Leaf::{Distribute, For, Loop, Parallel, Sections, Simd, Single, Teams};
use std::collections::BTreeSet;

/// Directives that may start a target region's whole body, with their base weights.
const LEAGUES: [(&[Leaf], u32); 6] = [
    (&[Teams], 50),
    (&[Teams, Distribute], 50),
    (&[Teams, Distribute, Simd], 15),
    (&[Teams, Distribute, Parallel, For], 70),
    (&[Teams, Distribute, Parallel, For, Simd], 35),
    (&[Teams, Loop], 35),
];
const IN_TEAMS: [(&[Leaf], u32); 5] = [
    (&[Distribute], 50),
    (&[Distribute, Simd], 15),
    (&[Distribute, Parallel, For], 40),
    (&[Distribute, Parallel, For, Simd], 20),
    (&[Loop], 30),
];
const IN_PARALLEL: [(&[Leaf], u32); 5] =
    [(&[For], 70), (&[For, Simd], 25), (&[Loop], 25), (&[Single], 20), (&[Sections], 20)];
const IN_ONE_THREAD: [(&[Leaf], u32); 8] = [
    (&[], 35),
    (&[Parallel], 40),
    (&[Parallel, For], 60),
    (&[Parallel, For, Simd], 25),
    (&[Parallel, Loop], 20),
    (&[Parallel, Sections], 10),
    (&[Simd], 25),
    (&[Loop], 15),
];

/// The counters of the loops below the `depth` that a directive controls.
fn inner_counters(body: &Block, depth: usize) -> BTreeSet<VarId> {
    let mut counters = Vec::new();
    for stmt in body {
        stmt.walk(&mut |stmt| {
            if let StmtKind::Loop(inner) = &stmt.kind {
                counters.push(inner.counter);
            }
        });
    }
    counters.into_iter().skip(depth).collect()
}

impl Kernel<'_, '_> {
    /// A `teams` construct over the nest, if the region is to have one.
    pub(super) fn teams(&mut self, site: Executor, axes: &[Axis]) -> Option<StepResult<Stmt>> {
        let wanted =
            !axes.is_empty() && self.g.choices.wants(Teams, if self.g.large.is_some() { 100 } else { 40 });
        let shared = self.g.choices.on(Distribute) || self.g.choices.on(Loop);
        let leaves = self.choose_leaves(&LEAGUES, |_| wanted && shared).ok()?;
        Some(self.omp_construct(site, leaves, axes))
    }

    /// The loop over the first axis, with whatever directive may go here.
    pub(super) fn construct(&mut self, site: Executor, axes: &[Axis]) -> StepResult<Stmt> {
        if site.plain {
            return self.plain_loop(site, axes);
        }
        if !self.g.is_openmp() {
            return self.acc_construct(site, axes);
        }
        let (reduces, orphaned) = (!self.accumulators.is_empty(), self.routine.is_some());
        let forks = !site.in_simd && (!site.in_parallel || self.g.choices.chance(4));
        let nested = self.g.choices.wants(Trait::NestedInSimd, 30);
        let shares = self.g.choices.on(For) || self.g.choices.on(Loop);
        let leaves = match site.leaf {
            Some(Teams) => self.choose_leaves(&IN_TEAMS, |leaves| {
                (!reduces || site.fork_reduces != (leaves == [Loop])) && !(orphaned && leaves == [Loop])
            })?,
            Some(Parallel) => self.choose_leaves(&IN_PARALLEL, |leaves| match leaves {
                [Loop] => !(orphaned || (reduces && site.fork_reduces)),
                _ if site.unordered => false,
                [For, Simd] => !(reduces && site.fork_reduces),
                [Single] => !reduces && !orphaned,
                [Sections] => !orphaned,
                _ => true,
            })?,
            _ => self.choose_leaves(&IN_ONE_THREAD, |leaves| match leaves {
                [Parallel, Loop] => forks && !orphaned,
                [Parallel] => forks && shares && !site.unordered,
                [Parallel, Sections] => forks && !site.unordered && !orphaned,
                [Parallel, ..] => forks && !site.unordered,
                [Loop] => !orphaned && (!site.in_simd || nested),
                [Simd] => !site.in_simd || nested,
                _ => true,
            })?,
        };
        if leaves.is_empty() { self.plain_loop(site, axes) } else { self.omp_construct(site, leaves, axes) }
    }

    fn choose_leaves(
        &mut self,
        options: &[(&'static [Leaf], u32)],
        fits: impl Fn(&[Leaf]) -> bool,
    ) -> StepResult<&'static [Leaf]> {
        let choices = &self.g.choices;
        let weight = |leaves: &[Leaf], base| {
            let combinable = leaves.len() < 2 || choices.on(Trait::Combined);
            leaves.iter().map(|leaf| choices.scaled(*leaf, base)).min().unwrap_or(base)
                * u32::from(combinable && fits(leaves))
        };
        let weighted: Vec<_> =
            options.iter().map(|(leaves, base)| (*leaves, weight(leaves, *base))).collect();
        self.g.choices.weighted(weighted).ok_or(Setback::Unfit)
    }

    fn omp_construct(&mut self, outer: Executor, leaves: &[Leaf], axes: &[Axis]) -> StepResult<Stmt> {
        let innermost = leaves[leaves.len() - 1];
        let mut directive = Directive::new(leaves, self.omp_sizes(leaves));
        let ordered = !matches!(innermost, For | Simd) || !self.g.choices.wants(Flag::OrderConcurrent, 12);
        directive.clauses.extend((!ordered).then_some(Clause::Flag(Flag::OrderConcurrent)));
        let site = Executor {
            leaf: Some(innermost),
            redundant: matches!(innermost, Teams | Parallel),
            in_league: outer.in_league || directive.has(Teams),
            in_parallel: outer.in_parallel || directive.has(Parallel),
            in_simd: outer.in_simd || innermost == Simd,
            unordered: outer.unordered || innermost == Loop || !ordered,
            fork_reduces: self.g.choices.on(if innermost == Teams { Distribute } else { For })
                && (!self.g.choices.on(Loop)
                    || self.g.choices.chance(if innermost == Teams { 75 } else { 40 })),
            ..outer
        };
        self.owners.push(Owner { leaves: leaves.to_vec(), clauses: Vec::new() });
        let body = self.scoped(|kernel| match innermost {
            Teams | Parallel => kernel.phases(site, axes),
            Single => kernel.block(site, axes),
            Sections => (0..kernel.g.choices.between(1, 3)).map(|_| kernel.section_of(site, axes)).collect(),
            _ => kernel.directed_loops(site, outer, &mut directive, axes).map(|nest| vec![nest]),
        });
        let owner = self.owners.pop().unwrap_or_default();
        let body = body?;
        directive.clauses.extend(owner.clauses);

        let reduces = match leaves[0] {
            Teams | Parallel if site.redundant => site.fork_reduces,
            For | Sections if leaves.len() == 1 => !outer.fork_reduces,
            _ => !matches!(leaves, [Distribute] | [Single]),
        };
        if reduces {
            self.add_reductions(&mut directive, &body);
        }
        if self.g.is_fortran() && (innermost == Simd || site.unordered && directive.takes_loop()) {
            let counters: Vec<Path> =
                inner_counters(&body, directive.loop_depth()).into_iter().map(Path::from).collect();
            directive
                .clauses
                .extend((!counters.is_empty()).then(|| Clause::list(ListKind::Private, counters)));
        }
        self.omp_extras(outer, &mut directive, &body);
        Ok(self.finish(directive, body))
    }

    fn section_of(&mut self, site: Executor, axes: &[Axis]) -> StepResult<Stmt> {
        let body = self.scoped(|kernel| kernel.block(site, axes))?;
        Ok(self.stmt(StmtKind::Construct { directive: Directive::new([Leaf::Section], []), body }))
    }

    fn omp_sizes(&mut self, leaves: &[Leaf]) -> Vec<Clause> {
        let mut clauses = Vec::new();
        let choices = &mut self.g.choices;
        if leaves.contains(&Teams) && choices.wants(Setting::NumTeams, 35) {
            clauses.push(Clause::Setting(Setting::NumTeams, Expr::int(choices.among(&[1, 2, 3, 4, 7, 16]))));
        }
        if leaves.contains(&Teams) && choices.wants(Setting::ThreadLimit, 25) {
            let limit = *self.thread_limit.insert(choices.among(&[1, 2, 8, 32, 33, 64, 128]));
            clauses.push(Clause::Setting(Setting::ThreadLimit, Expr::int(limit)));
        }
        // Many threads in a region that is entered often would only test the host's scheduler.
        let most = self.thread_limit.unwrap_or(i64::MAX).min(
            if self.loops.is_empty() && !leaves.contains(&Teams) && !leaves.contains(&Distribute) {
                64
            } else {
                4
            },
        );
        if leaves.contains(&Parallel) && choices.wants(Setting::NumThreads, 25) {
            clauses.push(Clause::Setting(
                Setting::NumThreads,
                Expr::int(choices.among(&[1, 2, 3, 4, 7, 32, 33, 64]).min(most)),
            ));
        }
        clauses
    }

    /// Clauses that the body does not need, and that leave its result alone.
    fn omp_extras(&mut self, outer: Executor, directive: &mut Directive, body: &Block) {
        let accepts =
            |directive: &Directive, clause: Clause| directive.leaves.iter().any(|leaf| takes(*leaf, &clause));
        let listed: BTreeSet<VarId> =
            directive.clauses.iter().flat_map(Clause::items).map(|item| item.var).collect();
        let mut outside: Vec<VarId> =
            exposed(&self.g.program, directive, body).difference(&listed).copied().collect();
        self.g.choices.shuffle(&mut outside);

        let read_only = |var: &VarId| {
            self.routine.is_none()
                && self
                    .uses
                    .iter()
                    .filter(|used| used.datum.path.var == *var)
                    .map(|used| {
                        used.role == DatumRole::Input
                            && !used.written
                            && used.datum.window.is_none()
                            && used.survey.is_some_and(|survey| survey.presence == Presence::Absent)
                            && Self::privatisable(self.g, &used.datum)
                    })
                    .reduce(|a, b| a && b)
                    == Some(true)
        };
        let copied_outside = |var: &VarId| {
            self.owners
                .iter()
                .any(|owner| owner.clauses.iter().flat_map(Clause::items).any(|item| item.var == *var))
        };
        let forks = matches!(directive.leaves[0], Teams | Parallel);
        let copies_by_default = forks && self.g.choices.on(ListKind::Shared) && !directive.has(Simd);
        let (copied, shared): (Vec<VarId>, Vec<VarId>) = outside.iter().partition(|var| {
            read_only(var)
                && !copied_outside(var)
                && (self.g.is_fortran() || self.g.variable(**var).scope != Scope::Global)
        });
        let is_plain_pointer = |var: &VarId| {
            let variable = self.g.variable(*var);
            let is_mapped = self.uses.iter().any(|used| {
                used.datum.path.var == *var && matches!(used.role, DatumRole::Input | DatumRole::Output)
            });
            variable.ty.indirection() == Some(Indirection::Pointer)
                && variable.declared.is_none()
                && is_mapped
                && self.routine.is_none()
        };
        let pointer = outside.iter().position(|var| forks && is_plain_pointer(var) && !copied_outside(var));
        // Only a construct that forks, or whose team shares the original, may copy it in.
        let value = outside.iter().position(|var| forks && read_only(var) && !copied_outside(var));
        let may_point = !self.g.is_fortran() || self.g.choices.allows(Trait::PrivateDescriptor);
        let position =
            pointer.filter(|_| may_point && self.g.choices.wants(Trait::PrivatePointer, 50)).or(value);
        if copies_by_default && !copied.is_empty() && self.g.choices.wants(Flag::DefaultFirstprivate, 25) {
            directive.clauses.push(Clause::Flag(Flag::DefaultFirstprivate));
            directive.clauses.extend(
                (!shared.is_empty()).then(|| {
                    Clause::list(ListKind::Shared, Vec::from_iter(shared.into_iter().map(Path::from)))
                }),
            );
            return self.omp_binding(outer, directive);
        } else if let Some(position) = position.filter(|_| self.g.choices.wants(ListKind::Firstprivate, 40)) {
            directive.clauses.push(Clause::list(ListKind::Firstprivate, [outside.remove(position).into()]));
        }
        let arrays: Vec<VarId> =
            outside.iter().copied().filter(|var| self.g.variable(*var).ty.rank() > 0).collect();
        if directive.has(Simd) && !arrays.is_empty() && self.g.choices.wants(ListKind::Nontemporal, 20) {
            directive.clauses.push(Clause::list(ListKind::Nontemporal, [arrays[0].into()]));
        }
        let choices = &mut self.g.choices;
        if accepts(directive, Clause::Flag(Flag::DefaultShared)) {
            let none = choices.on(ListKind::Shared)
                && !directive
                    .clauses
                    .iter()
                    .any(|clause| matches!(clause, Clause::List { kind: ListKind::Nontemporal, .. }))
                && choices.wants(Flag::DefaultNone, 12);
            let default = if none {
                Some(Flag::DefaultNone)
            } else {
                choices.wants(Flag::DefaultShared, 10).then_some(Flag::DefaultShared)
            };
            directive.clauses.extend(default.map(Clause::Flag));
            outside.truncate(if none {
                usize::MAX
            } else {
                usize::from(choices.wants(ListKind::Shared, 20)) * 2
            });
            directive.clauses.extend((!outside.is_empty()).then(|| {
                Clause::list(ListKind::Shared, outside.into_iter().map(Path::from).collect::<Vec<_>>())
            }));
        }
        self.omp_binding(outer, directive);
    }

    /// `bind` and `nowait`.
    fn omp_binding(&mut self, outer: Executor, directive: &mut Directive) {
        let choices = &mut self.g.choices;
        if directive.has(Loop) {
            let bind = match (directive.leaves[0], outer.leaf) {
                (Teams, _) | (Loop, Some(Teams)) => Flag::BindTeams,
                (Parallel, _) | (Loop, Some(Parallel)) => Flag::BindParallel,
                _ => Flag::BindThread,
            };
            directive.clauses.extend(choices.wants(bind, 40).then_some(Clause::Flag(bind)));
        }
        if matches!(directive.leaves[0], For | Single | Sections)
            && self.routine.is_none()
            && choices.wants(Flag::Nowait, 25)
        {
            directive.clauses.push(Clause::Flag(Flag::Nowait));
        }
    }
}
