//! What the loop directives of both models share: their nests, and the clauses for results.

use super::{DatumRole, Executor, Kernel, OwnElement, statements::tolerate};
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult},
        variables::DatumSpec,
    },
    ir::{
        BinaryOp, Block, Clause, Combiner, Directive, Expr, Flag, Indirection, Leaf, Level, ListKind, Scalar,
        Stmt, StmtKind, Trait,
    },
    resolve::exposed,
};

use Leaf::{Distribute, For, Simd};

impl Kernel<'_, '_> {
    /// The loops that a directive controls, with its `collapse` or `tile` clause.
    pub(super) fn directed_loops(
        &mut self,
        mut site: Executor,
        outer: Executor,
        directive: &mut Directive,
        axes: &[Axis],
    ) -> StepResult<Stmt> {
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
        let in_order = self.loops.is_empty()
            && self.routine.is_none()
            && !site.in_league
            && !site.unordered
            && !outer.conditional
            && site.leaf == Some(For)
            && !collapsed
            && choices.on(Leaf::Ordered)
            && choices.wants(Flag::Ordered, 20);
        directive.clauses.extend(in_order.then_some(Clause::Flag(Flag::Ordered)));
        let hints =
            choices.hints(&directive.leaves, 30).into_iter().filter(|hint| hint.fits(directive, !triangular));
        directive.clauses.extend(hints.map(Clause::Hint).collect::<Vec<_>>());

        // Only a loop that runs once can leave one last value.
        let once = self.loops.is_empty()
            && self.routine.is_none()
            && !outer.conditional
            && !triangular
            && !site.unordered
            && axes[..depth].iter().all(|axis| axis.count > 0);
        let linear = once
            && !in_order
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
                let OwnElement { path, ty, .. } = kernel.cells[cells].clone();
                body.push(kernel.stmt(StmtKind::Accumulate {
                    target: path,
                    combiner: Combiner::Add,
                    value: Expr::Literal(ty, step),
                }));
            }
            if in_order {
                tolerate(kernel.ordered_update(body))?;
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
    fn result_variable(&mut self, fits: impl Fn(&Datum) -> bool, wanted: DatumSpec) -> StepResult<Datum> {
        let anchor = self.anchor.as_ref().map(|anchor| anchor.path.var);
        let suits = |g: &Generator, datum: &Datum| {
            let pointers = g.program.contains_type(&g.variable(datum.path.var).ty, &|ty| {
                ty.indirection() == Some(Indirection::Pointer)
            });
            let spare = datum.access == Access::Any && Some(datum.path.var) != anchor;
            u32::from(spare && !pointers && fits(datum) && Self::privatisable(g, datum)) * 100
        };
        self.find_or_declare(DatumRole::Result, suits, wanted).map(|datum| datum.without_window())
    }

    /// Makes a variable linear, readable as the newest cell, and gives its step.
    fn linear(&mut self, count: i64) -> StepResult<i64> {
        let wide = |datum: &Datum| {
            datum.is_variable()
                && datum.axes.is_empty()
                && datum.behind.is_none()
                && datum.ty.is_integer()
                && datum.ty.limit() > 1 << 14
        };
        let datum = self.result_variable(
            wide,
            DatumSpec {
                ty: Some(Scalar::I32),
                axes: Some(Vec::new()),
                variable: true,
                ..DatumSpec::default()
            },
        )?;
        let used = self.acquire(datum.clone(), DatumRole::Result, true)?;
        let step = self.g.choices.between(1, 3);
        if self.uses[used].bound > datum.ty.limit() - step * (count + 1) {
            self.uses.truncate(used);
            return Err(Setback::Unfit);
        }
        self.add_to_owner(Clause::Linear(step, vec![datum.path.clone()]));
        self.cells.push(OwnElement {
            path: datum.path,
            ty: datum.ty,
            bound: self.uses[used].bound + step * count,
            defined: true,
            output_at: None,
        });
        Ok(step)
    }

    /// Folds a value of each iteration into a shared integer, so that the result shows their order.
    fn ordered_update(&mut self, body: &mut Block) -> StepResult {
        let anchor = self.anchor.clone();
        let suits = |_: &Generator, datum: &Datum| {
            let spare =
                datum.access == Access::Any && !anchor.as_ref().is_some_and(|anchor| anchor.is(datum));
            u32::from(spare && datum.ty == Scalar::I32 && datum.axes.is_empty()) * 100
        };
        let wanted = DatumSpec { ty: Some(Scalar::I32), axes: Some(Vec::new()), ..DatumSpec::default() };
        let datum = self.find_or_declare(DatumRole::Contended, suits, wanted)?;
        self.acquire(datum.clone(), DatumRole::Contended, true)?;
        let earlier = Expr::binary(BinaryOp::Rem, Expr::read(datum.path.clone()), Expr::int(10_007));
        let own = Expr::binary(BinaryOp::Add, self.loops[0].position(), self.limited(Scalar::I32, 99));
        let value = Expr::binary(BinaryOp::Add, Expr::binary(BinaryOp::Mul, earlier, Expr::int(3)), own);
        let update = vec![self.stmt(StmtKind::Assign { target: datum.path, value })];
        body.push(
            self.stmt(StmtKind::Construct { directive: Directive::new([Leaf::Ordered], []), body: update }),
        );
        Ok(())
    }

    /// Assigns all of a small lastprivate variable in each iteration.
    fn last_value(&mut self, body: &mut Block) -> StepResult {
        let small = |datum: &Datum| datum.axes.len() <= 1 && datum.without_window().count() <= 3;
        let datum = self.result_variable(
            small,
            DatumSpec { axes: Some(Vec::new()), variable: true, ..DatumSpec::default() },
        )?;
        self.acquire(datum.clone(), DatumRole::Result, false)?;
        self.add_to_owner(Clause::list(ListKind::Lastprivate, [datum.path.var.into()]));
        let positions: Vec<Option<i64>> =
            datum.axes.first().map_or(vec![None], |axis| (axis.lower..=axis.upper()).map(Some).collect());
        for position in positions {
            let value = self.limited(datum.ty, self.g.cap(datum.ty));
            body.push(self.stmt(StmtKind::Assign { target: datum.element(position.map(Expr::int)), value }));
        }
        Ok(())
    }

    pub(super) fn add_reductions(&mut self, directive: &mut Directive, body: &Block) {
        let used = exposed(&self.g.program, directive, body);
        let reduced = self.accumulators.iter().filter(|accumulator| used.contains(&accumulator.item.var));
        directive.clauses.extend(reduced.map(|accumulator| accumulator.clause()));
    }

    pub(super) fn finish(&mut self, mut directive: Directive, body: Block) -> Stmt {
        if !directive.takes_loop() {
            let hints = self.g.choices.hints(&directive.leaves, 30);
            directive.clauses.extend(hints.into_iter().map(Clause::Hint));
        }
        directive.clauses = self.g.arrange(directive.clauses);
        self.stmt(StmtKind::Construct { directive, body })
    }
}
