//! The directives that spread a nest over teams, gangs, threads and lanes.

use std::collections::BTreeSet;

use super::{Cell, Kernel, Owner, Role, Site, statements::tolerate};
use crate::{
    generate::{
        data::{Access, Axis, Datum, cap},
        generator::{Generator, Setback, Step, require},
        variables::Wanted,
    },
    ir::{
        BinaryOp, Block, Clause, Combiner, Directive, Expr, Flag, Indirection, Leaf, Level, ListKind, Part,
        Path, Precondition, Scope, Setting, Stmt, StmtKind, Subscript, Trait, VarId,
    },
    resolve::{exposed, takes},
};

use Leaf::{Distribute, For, Loop, Parallel, Sections, Simd, Single, Teams};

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

impl Kernel<'_, '_> {
    /// A `teams` construct over the nest, if the region is to have one.
    pub(super) fn teams(&mut self, site: Site, axes: &[Axis]) -> Option<Step<Stmt>> {
        let wanted =
            !axes.is_empty() && self.g.choices.wants(Teams, if self.g.large.is_some() { 100 } else { 40 });
        let shared = self.g.choices.on(Distribute) || self.g.choices.on(Loop);
        let leaves = self.choose_leaves(&LEAGUES, |_| wanted && shared).ok()?;
        Some(self.omp_construct(site, leaves, axes))
    }

    /// The loop over the first axis, with whatever directive may go here.
    pub(super) fn construct(&mut self, site: Site, axes: &[Axis]) -> Step<Stmt> {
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
            Some(Teams) => {
                self.choose_leaves(&IN_TEAMS, |leaves| !reduces || site.fork_reduces != (leaves == [Loop]))?
            }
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
    ) -> Step<&'static [Leaf]> {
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

    fn omp_construct(&mut self, outer: Site, leaves: &[Leaf], axes: &[Axis]) -> Step<Stmt> {
        let innermost = leaves[leaves.len() - 1];
        let mut directive = Directive::new(leaves, self.omp_sizes(leaves));
        let ordered = !matches!(innermost, For | Simd) || !self.g.choices.wants(Flag::OrderConcurrent, 12);
        directive.clauses.extend((!ordered).then_some(Clause::Flag(Flag::OrderConcurrent)));
        let site = Site {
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

    fn section_of(&mut self, site: Site, axes: &[Axis]) -> Step<Stmt> {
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
    fn omp_extras(&mut self, outer: Site, directive: &mut Directive, body: &Block) {
        let accepts =
            |directive: &Directive, clause: Clause| directive.leaves.iter().any(|leaf| takes(*leaf, &clause));
        let listed: BTreeSet<VarId> =
            directive.clauses.iter().flat_map(Clause::items).map(|item| item.var).collect();
        let mut outside: Vec<VarId> =
            exposed(&self.g.state.program, directive, body).difference(&listed).copied().collect();
        self.g.choices.shuffle(&mut outside);

        let read_only = |var: &VarId| {
            self.routine.is_none()
                && self
                    .uses
                    .iter()
                    .filter(|used| used.datum.path.var == *var)
                    .map(|used| {
                        used.role == Role::Input
                            && !used.written
                            && used.datum.window.is_none()
                            && used
                                .survey
                                .is_some_and(|survey| survey.presence == crate::oracle::Presence::Absent)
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
        // Only a construct that forks, or whose team shares the original, may copy it in.
        if let Some(position) = outside.iter().position(|var| read_only(var) && !copied_outside(var))
            && matches!(directive.leaves[0], Teams | Parallel)
            && self.g.choices.wants(ListKind::Firstprivate, 40)
        {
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

    fn acc_construct(&mut self, outer: Site, axes: &[Axis]) -> Step<Stmt> {
        let (kernels, orphaned) = (self.compute == Leaf::AccKernels, self.routine.is_some());
        let in_directive = self.owners.last().is_some_and(|owner| owner.leaves == [Leaf::AccLoop]);
        let reduces = !self.accumulators.is_empty();
        let choices = &mut self.g.choices;
        // Work that every gang repeats must reach a gang loop in the end.
        let may_repeat = !outer.redundant || (axes.len() > 1 && !reduces && self.g.large.is_none());
        if may_repeat && choices.chance(if outer.partitioned == Some(Level::Vector) { 70 } else { 15 }) {
            // A shared variable could be reduced only once.
            return self.plain_loop(Site { plain: reduces && !in_directive, ..outer }, axes);
        }
        let mut clauses = Vec::new();
        let mut site = outer;
        if may_repeat && (choices.wants(Level::Seq, 12) || outer.partitioned == Some(Level::Vector)) {
            if !choices.on(Level::Seq) {
                return self.plain_loop(outer, axes);
            }
            clauses.push(Clause::Level(Level::Seq, None));
        } else {
            let open = [Level::Gang, Level::Worker, Level::Vector]
                .into_iter()
                .filter(|level| outer.partitioned < Some(*level));
            let mut levels: Vec<Level> = open
                .clone()
                .filter(|level| {
                    choices.wants(*level, if axes.len() == 1 || *level == Level::Gang { 45 } else { 22 })
                })
                .collect();
            if outer.redundant && !levels.is_empty() && levels[0] != Level::Gang {
                levels =
                    if choices.on(Level::Gang) { [&[Level::Gang], &levels[..]].concat() } else { Vec::new() };
            }
            if orphaned && levels.is_empty() {
                levels.extend(open.take(1));
                require(levels.iter().all(|level| choices.allows(*level)))?;
            }
            for level in &levels {
                let sized = kernels && !self.sized && !orphaned && choices.wants(Trait::LevelSize, 30);
                clauses.push(Clause::Level(
                    *level,
                    sized.then(|| {
                        if *level == Level::Vector {
                            choices.among(&[32, 64, 128])
                        } else {
                            choices.among(&[1, 2, 4])
                        }
                    }),
                ));
            }
            if choices.wants(Flag::Independent, if kernels { 50 } else { 12 }) {
                clauses.push(Clause::Flag(Flag::Independent));
            } else if !outer.redundant && levels.is_empty() && choices.wants(Flag::Auto, 35) {
                clauses.push(Clause::Flag(Flag::Auto));
            }
            site = Site {
                partitioned: outer.partitioned.max(Some(levels.last().copied().unwrap_or(Level::Gang))),
                redundant: false,
                ..outer
            };
        }
        let mut directive = Directive::new([Leaf::AccLoop], clauses);
        // A `seq` loop that every gang runs leaves its temporaries to the compute construct.
        let leaves = if site.redundant { Vec::new() } else { directive.leaves.clone() };
        self.owners.push(Owner { leaves, clauses: Vec::new() });
        let nest = self.directed_loops(site, outer, &mut directive, axes);
        directive.clauses.extend(self.owners.pop().unwrap_or_default().clauses);
        let body = vec![nest?];
        self.add_reductions(&mut directive, &body);
        Ok(self.finish(directive, body))
    }

    /// The loops that a directive controls, with its `collapse` or `tile` clause.
    fn directed_loops(
        &mut self,
        mut site: Site,
        outer: Site,
        directive: &mut Directive,
        axes: &[Axis],
    ) -> Step<Stmt> {
        let most = self
            .loops_to_anchor()
            .filter(|loops| *loops > 0)
            .unwrap_or(axes.len())
            .min(axes.len() - usize::from(site.redundant));
        let choices = &mut self.g.choices;
        let tiled =
            !directive.has_level(Level::Seq) && self.routine.is_none() && choices.wants(Trait::Tile, 18);
        let collapsed = !tiled && choices.wants(Trait::Collapse, if most > 1 { 45 } else { 5 });
        let depth =
            if tiled || collapsed { choices.between(most.min(2) as i64, most as i64) as usize } else { 1 };
        if tiled {
            directive.clauses.push(Clause::Tile(
                (0..depth)
                    .map(|_| choices.among(&[None, Some(1), Some(2), Some(3), Some(4), Some(8), Some(32)]))
                    .collect(),
            ));
            site.partitioned = Some(Level::Vector);
        } else if collapsed {
            directive.clauses.push(Clause::Collapse(depth as u8));
        }
        let triangular = depth == 2 && choices.wants(Trait::NonRectangular, 30);
        let hints = choices.hints(&directive.leaves, 30).into_iter().filter(|hint| {
            hint.requires.iter().all(|precondition| match precondition {
                Precondition::Rectangular => !triangular,
                Precondition::Unordered => !directive.has_flag(Flag::OrderConcurrent),
                Precondition::NoLoopLeaf => !directive.has(Loop),
            })
        });
        directive.clauses.extend(hints.map(Clause::Hint).collect::<Vec<_>>());

        // Only a loop that runs once can leave one last value.
        let once = self.loops.is_empty()
            && self.routine.is_none()
            && !outer.conditional
            && !triangular
            && !site.unordered
            && axes[..depth].iter().all(|axis| axis.count > 0);
        let linear = once
            && depth == 1
            && !directive.has(Distribute)
            && matches!(site.leaf, Some(For | Simd))
            && self.g.choices.wants(Trait::Linear, 20);
        let cells = self.cells.len();
        let step = if linear { self.linear(axes[0].count).ok() } else { None };
        let nest = self.loops_over(site, axes, depth, triangular, |kernel, body| {
            if once
                && kernel.owner_takes(ListKind::Lastprivate)
                && kernel.g.choices.wants(ListKind::Lastprivate, 25)
            {
                tolerate(kernel.last_value(body))?;
            }
            if let Some(step) = step {
                let Cell { path, ty, .. } = kernel.cells[cells].clone();
                body.push(kernel.stmt(StmtKind::Accumulate {
                    target: path,
                    combiner: Combiner::Add,
                    value: Expr::Literal(ty, step),
                }));
            }
            if kernel.g.choices.wants(Leaf::AccCache, 30) {
                kernel.cache(body);
            }
            Ok(())
        });
        self.cells.truncate(cells);
        nest
    }

    /// A scalar that can be a whole variable's result.
    fn result_variable(&mut self, fits: impl Fn(&Datum) -> bool, wanted: Wanted) -> Step<Datum> {
        let anchor = self.anchor.as_ref().map(|anchor| anchor.path.var);
        let suits = |g: &Generator, datum: &Datum| {
            let pointers = g.state.program.contains_type(&g.variable(datum.path.var).ty, &|ty| {
                ty.indirection() == Some(Indirection::Pointer)
            });
            let spare = datum.access == Access::Any && Some(datum.path.var) != anchor;
            u32::from(spare && !pointers && fits(datum) && Self::privatisable(g, datum)) * 100
        };
        self.find_or_declare(Role::Result, suits, wanted).map(|datum| datum.without_window())
    }

    /// Makes a variable linear, readable as the newest cell, and gives its step.
    fn linear(&mut self, count: i64) -> Step<i64> {
        let wide = |datum: &Datum| {
            datum.is_variable()
                && datum.axes.is_empty()
                && datum.behind.is_none()
                && datum.ty.is_integer()
                && datum.ty.limit() > 1 << 14
        };
        let datum = self.result_variable(
            wide,
            Wanted {
                ty: Some(crate::ir::Scalar::I32),
                axes: Some(Vec::new()),
                variable: true,
                ..Wanted::default()
            },
        )?;
        let used = self.acquire(datum.clone(), Role::Result, true)?;
        let step = self.g.choices.between(1, 3);
        self.add_to_owner(Clause::Linear(step, vec![datum.path.clone()]));
        self.cells.push(Cell {
            path: datum.path,
            ty: datum.ty,
            bound: self.uses[used].bound + step * count,
            defined: true,
            output_at: None,
        });
        Ok(step)
    }

    /// Assigns all of a small lastprivate variable in each iteration.
    fn last_value(&mut self, body: &mut Block) -> Step {
        let small = |datum: &Datum| datum.axes.len() <= 1 && datum.without_window().count() <= 3;
        let datum = self
            .result_variable(small, Wanted { axes: Some(Vec::new()), variable: true, ..Wanted::default() })?;
        self.acquire(datum.clone(), Role::Result, false)?;
        self.add_to_owner(Clause::list(ListKind::Lastprivate, [datum.path.var.into()]));
        let positions: Vec<Option<i64>> =
            datum.axes.first().map_or(vec![None], |axis| (axis.lower..=axis.upper()).map(Some).collect());
        for position in positions {
            let value = self.limited(datum.ty, cap(datum.ty));
            body.push(self.stmt(StmtKind::Assign { target: datum.element(position.map(Expr::int)), value }));
        }
        Ok(())
    }

    /// Caches an element that the body reads, if it uses no other of that array.
    fn cache(&mut self, body: &mut Block) {
        let mut paths: Vec<&Path> = Vec::new();
        body.iter().for_each(|stmt| {
            stmt.walk_parts(&mut |part| {
                if let Part::Path(path) = part {
                    paths.push(path)
                }
            })
        });
        let follows_counter = |subscript: &Subscript| {
            let counter = |expr: &Expr| matches!(expr, Expr::Read(path) if self.g.variable(path.var).scope == Scope::Counter && self.loops.iter().any(|counter| counter.var == path.var));
            matches!(subscript, Subscript::At(at) if counter(at) || matches!(at, Expr::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) if counter(left) && matches!(**right, Expr::Literal(..))))
        };
        let cacheable = |path: &&&Path| {
            matches!(path.steps.as_slice(), [crate::ir::Step::Select(subscripts)] if subscripts.iter().all(follows_counter))
                && paths.iter().all(|other| other.var != path.var || other == *path)
                && self.uses.iter().any(|used| {
                    used.datum.path.var == path.var && !used.written && used.datum.optional.is_none()
                })
        };
        let mut cached = false;
        body.iter().for_each(|stmt| {
            stmt.walk(&mut |inner| {
                cached |= matches!(inner.kind, StmtKind::Call { .. })
                    || inner.directive().is_some_and(|inner| inner.has(Leaf::AccCache))
            })
        });
        if let Some(item) = paths.iter().filter(|_| !cached).find(cacheable).map(|path| (*path).clone()) {
            let modifiers = Vec::from_iter(
                self.g
                    .choices
                    .wants(crate::ir::Modifier::Readonly, 30)
                    .then_some(crate::ir::Modifier::Readonly),
            );
            let directive = Directive::new(
                [Leaf::AccCache],
                [Clause::List { kind: ListKind::Cache, modifiers, items: vec![item] }],
            );
            body.insert(0, self.stmt(StmtKind::Construct { directive, body: Block::new() }));
        }
    }

    fn add_reductions(&mut self, directive: &mut Directive, body: &Block) {
        let used = exposed(&self.g.state.program, directive, body);
        let reduced = self.accumulators.iter().filter(|accumulator| used.contains(&accumulator.item.var));
        directive.clauses.extend(reduced.map(|accumulator| accumulator.clause()));
    }

    /// OpenACC's compute construct may reduce as well as its loops.
    pub(super) fn reduce_on_compute(&mut self, body: &Block) {
        if matches!(self.compute, Leaf::AccParallel | Leaf::AccSerial)
            && self.g.choices.wants(Trait::NestedReduction, 25)
        {
            let mut directive = Directive::new([self.compute], []);
            self.add_reductions(&mut directive, body);
            directive.clauses.into_iter().for_each(|clause| self.add_to_owner(clause));
        }
    }

    fn finish(&mut self, mut directive: Directive, body: Block) -> Stmt {
        if !directive.takes_loop() {
            let hints = self.g.choices.hints(&directive.leaves, 30);
            directive.clauses.extend(hints.into_iter().map(Clause::Hint));
        }
        directive.clauses = self.g.arrange(directive.clauses);
        self.stmt(StmtKind::Construct { directive, body })
    }
}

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
