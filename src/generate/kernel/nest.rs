//! Loop nests: their shape, their loops, and the statements between them.

use super::{DatumRole, EnclosingLoop, Executor, Kernel, statements::tolerate};
use crate::{
    generate::{
        data::{Access, Axis, Datum},
        generator::{Generator, Setback, StepResult, require},
    },
    ir::{Block, Directive, Expr, Flag, Inquiry, Leaf, Loop, LoopForm, Path, SizeId, Stmt, StmtKind, Trait},
};

impl Kernel<'_, '_> {
    /// The whole body of a compute construct.
    pub(super) fn region_block(&mut self, site: Executor) -> StepResult<Block> {
        let axes = self.nest_shape(site);
        let count = axes.iter().map(|axis| axis.count.max(1)).product();
        if !axes.is_empty() && !self.beside_others {
            let wanted = if self.anchor.is_none() {
                self.g.choices.between(1, 2)
            } else {
                i64::from(self.g.choices.chance(30))
            };
            (0..wanted).try_for_each(|_| tolerate(self.shared_accumulator(count)))?;
        }
        let block = match self.teams(site, &axes) {
            Some(teams) => vec![teams?],
            None => self.phases(site, &axes)?,
        };
        self.reduce_on_compute(&block);
        require(self.uses.iter().any(|used| used.written)).map(|()| block)
    }

    /// The axes of the loops, outermost first: the anchor's, and perhaps more to reduce over.
    fn nest_shape(&mut self, site: Executor) -> Vec<Axis> {
        let own = self.anchor.iter().flat_map(|anchor| anchor.live_axes()).rev();
        let mut axes: Vec<Axis> = own.skip(self.loops.len()).collect();
        if self.beside_others {
            return axes;
        }
        if let Some(swept) = self.anchor.is_none().then(|| self.array_to_sweep()).flatten() {
            return self.swept.insert(swept).0.live_axes().into_iter().rev().collect();
        }
        if let Some(iterations) = self.g.large.filter(|_| axes.is_empty()) {
            return self.g.large_axes(iterations);
        }
        // Some regions have no loop at all, or write only a part of the anchor.
        if !site.redundant && self.g.choices.chance(10) {
            axes.truncate(self.g.choices.below(axes.len() + 1));
            return axes;
        }
        let budget = self.g.large.unwrap_or(self.g.max_iterations)
            / axes.iter().map(|axis| axis.count.max(1)).product::<i64>();
        let extra = if axes.is_empty() {
            self.g.choices.among(&[1, 1, 2, 2, 3])
        } else {
            self.g.choices.among(&[0, 0, 0, 1, 1, 2])
        };
        axes.extend(self.g.draw_axes(extra.min(4 - axes.len()), budget, true));
        axes
    }

    /// At times an input for the nest to go through, with the bound on its values; in a large case, a large one.
    fn array_to_sweep(&mut self) -> Option<(Datum, i64)> {
        let fewest = self.g.large.map_or(2, |iterations| iterations / 2);
        let suits = |_: &Generator, datum: &Datum| {
            u32::from(datum.count() >= fewest && datum.access != Access::WriteOnly) * 100
        };
        let is_wanted = self.g.large.is_some() || self.g.choices.chance(50);
        let (datum, _) = is_wanted.then(|| self.unused(DatumRole::Input, suits).ok()).flatten()?;
        let used = self.acquire(datum.clone(), DatumRole::Input, true).ok()?;
        Some((datum, self.uses[used].bound))
    }

    /// One nest, and perhaps another that reads what it wrote.
    pub(super) fn phases(&mut self, site: Executor, axes: &[Axis]) -> StepResult<Block> {
        let mut block = self.block(site, axes)?;
        let repeats =
            !self.g.is_openmp() || site.leaf.is_some() || self.g.choices.on(Trait::RepeatedParallel);
        if axes.is_empty()
            || !repeats
            || self.g.large.is_some()
            || self.routine.is_some()
            || !self.g.choices.chance(20)
        {
            return Ok(block);
        }
        let waits = block.last().and_then(Stmt::directive).is_none_or(|last| !last.has_flag(Flag::Nowait));
        let mut ordered = !site.redundant || (site.leaf == Some(Leaf::Parallel) && waits);
        if site.leaf == Some(Leaf::Parallel)
            && self.g.choices.wants(Leaf::Barrier, if waits { 30 } else { 80 })
        {
            block.push(self.stmt(StmtKind::Construct {
                directive: Directive::new([Leaf::Barrier], []),
                body: Block::new(),
            }));
            ordered = true;
        }
        if ordered && self.loops.is_empty() {
            self.cells.retain(|cell| cell.output_at.is_none());
            let readable = |used: &&mut super::DatumUse| used.role == DatumRole::Output && used.needs_values;
            self.uses.iter_mut().filter(readable).for_each(|used| used.role = DatumRole::Input);
        }
        let accumulators = std::mem::take(&mut self.accumulators);
        let second = self.block(site, axes);
        self.accumulators = accumulators;
        block.extend(second?);
        Ok(block)
    }

    /// The statements at one level of a nest, with the loops over `axes` among them.
    pub(super) fn block(&mut self, site: Executor, axes: &[Axis]) -> StepResult<Block> {
        let mut block = Block::new();
        let Some(next) = axes.first() else {
            for _ in 1..self.g.choices.within(&self.g.sizes.kernel_statements) {
                self.statement(site, &mut block)?;
            }
            self.feed_accumulators(&mut block)?;
            let has_effect = self.cells.last().is_some_and(|cell| cell.output_at.is_some())
                || (!self.accumulators.is_empty() && !self.anchor_is_due());
            if !has_effect
                || self.cells.iter().any(|cell| !cell.defined && cell.output_at.is_some())
                || self.routine.is_some()
            {
                let newest = self
                    .cells
                    .iter()
                    .rposition(|cell| cell.defined && cell.output_at.is_none())
                    .filter(|_| self.g.choices.chance(70));
                tolerate(self.write_output(site, newest.map(|cell| self.read_cell(cell)), &mut block))?;
            }
            return Ok(block);
        };

        let between = self.loops.is_empty() || self.g.choices.on(Trait::ImperfectNest);
        if between && self.g.choices.chance(if self.loops.is_empty() { 12 } else { 25 }) {
            tolerate(self.define_temporary(&mut block))?;
        }
        if !site.redundant
            && self.accumulators.is_empty()
            && axes.len() <= 2
            && self.routine.is_none()
            && self.g.choices.wants(Trait::ArrayAssignment, 20)
        {
            let shape: Vec<Axis> = axes.iter().rev().copied().collect();
            if self.array_statement(site, &shape, &mut block).is_ok() {
                return Ok(block);
            }
        }
        if axes.len() == 1
            && !site.plain
            && self.accumulators.is_empty()
            && self.g.choices.wants(Trait::DeviceCall, if site.leaf == Some(Leaf::Teams) { 50 } else { 25 })
        {
            let before = block.len();
            tolerate(self.row_call(site, *next, &mut block))?;
            if block.len() > before {
                return Ok(block);
            }
        }

        let count = axes.iter().map(|axis| axis.count.max(1)).product();
        let reduces = !site.redundant && between && (self.anchor_is_due() || self.g.choices.chance(10));
        let total = if reduces { self.local_accumulator(count, &mut block).ok() } else { None };
        if between && self.g.choices.wants(Trait::PrivateBound, 10) {
            tolerate(self.private_bound(*next, &mut block))?;
        }
        let nest = self.construct(site, axes);
        self.held_size = None;
        block.push(nest?);
        if let Some(total) = total {
            self.accumulators.pop();
            self.cells[total].defined = true;
            tolerate(self.write_output(site, Some(self.read_cell(total)), &mut block))?;
        } else if !site.redundant
            && between
            && self.g.choices.chance(if self.anchor_is_due() { 100 } else { 12 })
        {
            tolerate(self.write_output(site, None, &mut block))?;
        }
        Ok(block)
    }

    /// How many more loops there are before each iteration has one element of the anchor.
    pub(super) fn loops_to_anchor(&self) -> Option<usize> {
        let anchor = self
            .anchor
            .as_ref()
            .filter(|anchor| self.routine.is_none() && self.uses.iter().all(|used| !used.datum.is(anchor)))?;
        anchor.axes.len().checked_sub(self.loops.len())
    }

    fn anchor_is_due(&self) -> bool {
        self.loops_to_anchor() == Some(0)
    }

    /// A loop without a directive.
    pub(super) fn plain_loop(&mut self, site: Executor, axes: &[Axis]) -> StepResult<Stmt> {
        let concurrent = axes.len() == 1
            && !site.redundant
            && self.accumulators.is_empty()
            && self.routine.is_none()
            && self.g.choices.wants(Trait::DoConcurrent, 40);
        if !concurrent {
            return self.loops_over(site, axes, 1, false, |_, _| Ok(()));
        }
        // Its iterations share every temporary, so an owner that takes no clause stands in.
        self.owners.push(super::Owner::default());
        let mut stmt = self.loops_over(Executor { plain: true, ..site }, axes, 1, false, |_, _| Ok(()));
        self.owners.pop();
        if let Ok(Stmt { kind: StmtKind::Loop(header), .. }) = &mut stmt {
            header.form = LoopForm::Concurrent;
        }
        stmt
    }

    /// `depth` tightly nested loops over the first axes; `finish` adds to the innermost body.
    pub(super) fn loops_over(
        &mut self,
        site: Executor,
        axes: &[Axis],
        depth: usize,
        triangular: bool,
        finish: impl FnOnce(&mut Self, &mut Block) -> StepResult,
    ) -> StepResult<Stmt> {
        self.scoped(|kernel| {
            let mut headers = Vec::new();
            for (position, axis) in axes[..depth].iter().enumerate() {
                let (header, counter) = kernel.loop_header(*axis, triangular)?;
                let outer = kernel.loops.last().copied().filter(|_| triangular && position > 0);
                let (last, complete) = match outer.filter(|outer| outer.axis.count <= axis.count) {
                    Some(outer) => (Expr::read(outer.var).plus(axis.lower - outer.axis.lower), false),
                    None => (header.last, header.step.abs() == 1),
                };
                kernel.loops.push(counter.visiting(complete));
                headers.push(Loop { last, ..header });
            }
            kernel.enter_row();
            let mut body = kernel.block(site, &axes[depth..])?;
            finish(kernel, &mut body)?;
            let nest = headers
                .into_iter()
                .rev()
                .fold(body, |body, header| vec![kernel.stmt(StmtKind::Loop(Loop { body, ..header }))]);
            nest.into_iter().next().ok_or(Setback::Unfit)
        })
    }

    fn loop_header(&mut self, axis: Axis, unit: bool) -> StepResult<(Loop, EnclosingLoop)> {
        let choices = &mut self.g.choices;
        let mut step =
            if !unit && choices.wants(Trait::StridedLoop, 12) { choices.among(&[2, 2, 3, 5]) } else { 1 };
        let descends = !unit && choices.wants(Trait::NegativeStep, 15);
        let counter = self.next_counter(axis, unit, descends)?;
        let (mut first, mut last) = (counter.at(Expr::int(axis.lower)), counter.at(self.upper_bound(axis)));
        if descends {
            (first, last, step) = (last, first, -step);
        }
        let form = if !self.g.is_fortran() && self.g.choices.chance(20) {
            LoopForm::Inclusive
        } else {
            LoopForm::Plain
        };
        Ok((Loop { counter: counter.var, first, last, step, form, body: Block::new() }, counter))
    }

    /// An axis's last position: a constant, a variable, or an array's bound.
    fn upper_bound(&mut self, axis: Axis) -> Expr {
        let from_extent = |extent: Expr| extent.plus(axis.lower - axis.trim - 1);
        if let Some((_, holder)) = self.held_size.take_if(|(size, _)| *size == axis.size) {
            return from_extent(Expr::Read(holder));
        }
        let array = self.anchor.as_ref().or(self.swept.as_ref().map(|(swept, _)| swept));
        let dim = array.filter(|array| array.window.is_none() && self.routine.is_none()).and_then(|array| {
            Some((array.clone(), array.axes.iter().position(|own| *own == axis && own.count > 0)?))
        });
        if let Some((anchor, dim)) = dim
            && self.g.choices.wants(Trait::Inquiry, 25)
        {
            self.inquired.push(anchor.clone());
            return match self.g.choices.chance(50) {
                true => Expr::Inquire(Inquiry::Upper, anchor.path, dim),
                false => from_extent(Expr::Inquire(Inquiry::Extent, anchor.path, dim)),
            };
        }
        let is_hidden = self.routine.is_none() && self.g.choices.wants(Trait::OpaqueBound, 30);
        from_extent(
            is_hidden
                .then(|| self.size_holder(axis.size))
                .flatten()
                .map_or(Expr::Size(axis.size), Expr::Read),
        )
    }

    /// A variable of the region that holds a size, unknown to the compiler.
    pub(super) fn size_holder(&mut self, size: SizeId) -> Option<Path> {
        if let Some(known) = self.uses.iter().find(|used| used.datum.holds == Some(size)) {
            return Some(known.datum.path.clone());
        }
        let holder = self.g.attempt(|g| g.opaque(size))?;
        self.acquire(holder.clone(), DatumRole::Input, true).ok().map(|_| holder.path)
    }
}
