//! OpenACC's loop directives: gangs, workers and vectors.

use super::{Executor, Kernel, Owner};
use crate::{
    generate::{
        data::Axis,
        generator::{StepResult, require},
    },
    ir::{
        BinaryOp, Block, Clause, Directive, Expr, Flag, Leaf, Level, ListKind, Modifier, Part, Path, Scope,
        Step, Stmt, StmtKind, Subscript, Trait,
    },
};

impl Kernel<'_, '_> {
    pub(super) fn acc_construct(&mut self, outer: Executor, axes: &[Axis]) -> StepResult<Stmt> {
        let (kernels, orphaned) = (self.compute == Leaf::AccKernels, self.routine.is_some());
        let in_directive = self.owners.last().is_some_and(|owner| owner.leaves == [Leaf::AccLoop]);
        let reduces = !self.accumulators.is_empty();
        let choices = &mut self.g.choices;
        // Work that every gang repeats must reach a gang loop in the end.
        let may_repeat = !outer.redundant || (axes.len() > 1 && !reduces && self.g.large.is_none());
        if may_repeat && choices.chance(if outer.partitioned == Some(Level::Vector) { 70 } else { 15 }) {
            // A shared variable could be reduced only once.
            return self.plain_loop(Executor { plain: reduces && !in_directive, ..outer }, axes);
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
            site = Executor {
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

    /// Caches an element that the body reads, if it uses no other of that array.
    pub(super) fn cache(&mut self, body: &mut Block) {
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
            matches!(path.steps.as_slice(), [Step::Select(subscripts)] if subscripts.iter().all(follows_counter))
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
            let modifiers =
                Vec::from_iter(self.g.choices.wants(Modifier::Readonly, 30).then_some(Modifier::Readonly));
            let directive = Directive::new(
                [Leaf::AccCache],
                [Clause::List { kind: ListKind::Cache, modifiers, items: vec![item] }],
            );
            body.insert(0, self.stmt(StmtKind::Construct { directive, body: Block::new() }));
        }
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
}
