//! The statements of one iteration.

use super::{DatumRole, DatumUse, Executor, Kernel, OwnElement, atomics::EXCHANGES, expressions::Bounded};
use crate::{
    generate::{
        data::Datum,
        generator::{Setback, StepResult, require},
    },
    ir::{BinaryOp, Block, Expr, Leaf, Path, Scalar, Scope, Step, StmtKind, Trait, Type},
};

#[derive(Clone, Copy)]
enum StatementForm {
    Write,
    Temporary,
    Accumulate,
    Branch,
    Block,
    Associate,
    Pointer,
    Contended,
    Exchange,
    Call,
    Optional,
    Record,
}

impl Kernel<'_, '_> {
    /// Adds one statement of any kind that fits here, or none.
    pub(super) fn statement(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let choices = &self.g.choices;
        let (free, nests) = (u32::from(!site.plain), u32::from(!site.conditional));
        let optional = self.g.state.data.iter().any(|datum| datum.optional.is_some());
        let kinds = [
            (StatementForm::Write, 100),
            (StatementForm::Temporary, 45),
            (StatementForm::Accumulate, if self.accumulators.is_empty() { 0 } else { 25 }),
            (StatementForm::Branch, choices.scaled(Trait::Branch, 35) * nests),
            (StatementForm::Block, choices.scaled(Trait::Block, 20) * nests),
            (StatementForm::Associate, choices.scaled(Trait::Associate, 20) * free),
            (StatementForm::Pointer, choices.scaled(Trait::PrivatePointer, 15)),
            (
                StatementForm::Contended,
                choices.scaled(Trait::AtomicUpdate, 35).max(choices.scaled(Leaf::Critical, 35)) * free,
            ),
            (
                StatementForm::Exchange,
                EXCHANGES.iter().map(|form| choices.scaled(*form, 10)).sum::<u32>() * free,
            ),
            (StatementForm::Call, choices.scaled(Trait::DeviceCall, 35) * free),
            (StatementForm::Optional, u32::from(optional && self.routine.is_none()) * 150 * nests),
            (StatementForm::Record, choices.scaled(Trait::RecordConstructor, 60)),
        ];
        let written = match self.g.choices.weighted(kinds).unwrap_or(StatementForm::Write) {
            StatementForm::Write => self.write_output(site, None, block),
            StatementForm::Temporary => self.define_temporary(block),
            StatementForm::Accumulate => self.accumulate_any(block),
            StatementForm::Branch => self.branch(site, block),
            StatementForm::Block => self.local_block(site, block),
            StatementForm::Associate => self.associate(site, block),
            StatementForm::Pointer => self.write_through_pointer(site, block),
            StatementForm::Contended => self.contended_update(site, block),
            StatementForm::Exchange => self.atomic_exchange(site, block),
            StatementForm::Call => self.scalar_call(site, block),
            StatementForm::Optional => self.use_optional(site, block),
            StatementForm::Record => self.construct_record(site, block),
        };
        tolerate(written)
    }

    /// Assigns to a cell; with `source`, the value depends on it.
    pub(super) fn assign(&mut self, cell: usize, source: Option<Bounded>, block: &mut Block) {
        let OwnElement { path, ty, bound, defined, .. } = self.cells[cell].clone();
        // Building on the old value shows an iteration that runs twice, and a missing transfer.
        let increment = self.room_above(ty, bound).filter(|_| defined && self.g.choices.chance(70));
        let most = increment.unwrap_or(self.g.cap(ty));
        let fitted = source.and_then(|source| self.fit(source, ty, most).ok());
        let mut value = fitted.unwrap_or_else(|| self.limited(ty, most));
        if increment.is_some() {
            value = Expr::binary(BinaryOp::Add, Expr::Read(path.clone()), value);
        }
        self.wrote(cell, most.saturating_add(increment.map_or(0, |_| bound)));
        block.push(self.stmt(StmtKind::Assign { target: path, value }));
    }

    /// How much may be added to a value within `bound`, if that is worth it.
    pub(super) fn room_above(&self, ty: Scalar, bound: i64) -> Option<i64> {
        let shares = if self.g.state.setting.in_loop { 8 } else { 2 };
        let room = if ty.wraps() { ty.limit() } else { (ty.limit() - bound) / shares };
        (ty.is_numeric() && room >= 4).then(|| room.min(self.g.cap(ty)))
    }

    /// Notes that a cell now holds a value within `bound`.
    pub(super) fn wrote(&mut self, cell: usize, bound: i64) {
        let cell = &mut self.cells[cell];
        (cell.defined, cell.bound) = (true, cell.bound.max(bound));
        let same_variable =
            |used: &&mut DatumUse| used.datum.path.var == cell.path.var && used.role == DatumRole::Output;
        self.uses.iter_mut().filter(same_variable).for_each(|used| used.bound = used.bound.max(cell.bound));
    }

    pub(super) fn write_output(
        &mut self,
        site: Executor,
        source: Option<Bounded>,
        block: &mut Block,
    ) -> StepResult {
        let cell = self.output(site, None, false)?;
        self.assign(cell, source, block);
        Ok(())
    }

    pub(super) fn read_cell(&self, cell: usize) -> Bounded {
        let OwnElement { path, ty, bound, .. } = self.cells[cell].clone();
        Bounded { expr: Expr::Read(path), ty, bound }
    }

    pub(super) fn define_temporary(&mut self, block: &mut Block) -> StepResult {
        let cell = self.temporary(None)?;
        self.assign(cell, None, block);
        Ok(())
    }

    /// A block in which nothing that is new to the scope counts afterwards.
    fn conditional_block(
        &mut self,
        site: Executor,
        write: impl FnOnce(&mut Self, Executor, &mut Block) -> StepResult,
    ) -> StepResult<Block> {
        let defined: Vec<bool> = self.cells.iter().map(|cell| cell.defined).collect();
        let mut block = Block::new();
        let written = self.scoped(|kernel| write(kernel, Executor { conditional: true, ..site }, &mut block));
        self.cells.iter_mut().zip(defined).for_each(|(cell, defined)| cell.defined = defined);
        tolerate(written).map(|()| block)
    }

    fn branch(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let condition = self.condition();
        let arm = |kernel: &mut Self, site, block: &mut Block| {
            kernel.statement(site, block)?;
            kernel.effect(site, block)
        };
        let then = self.conditional_block(site, arm)?;
        let otherwise =
            if self.g.choices.chance(40) { self.conditional_block(site, arm)? } else { Block::new() };
        require(!then.is_empty() || !otherwise.is_empty())?;
        block.push(self.stmt(StmtKind::If { condition, then, otherwise }));
        Ok(())
    }

    /// Makes the newest value matter outside the region.
    pub(super) fn effect(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let newest = self.cells.iter().rposition(|cell| cell.defined && cell.output_at.is_none());
        let source = newest.filter(|_| self.g.choices.chance(75)).map(|cell| self.read_cell(cell));
        if !self.accumulators.is_empty() && self.g.choices.chance(50) {
            return self.accumulate_any(block);
        }
        self.write_output(site, source, block).or_else(|_| self.accumulate_any(block))
    }

    fn local_block(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let ty = self.g.scalar_type();
        let local = self.g.add_variable("t", Type::Scalar(ty), Scope::Inner);
        let body = self.conditional_block(site, |kernel, site, body| {
            kernel.cells.push(OwnElement {
                path: local.into(),
                ty,
                bound: 0,
                defined: false,
                output_at: None,
            });
            kernel.assign(kernel.cells.len() - 1, None, body);
            kernel.effect(site, body)
        })?;
        block.push(self.stmt(StmtKind::Scope { locals: vec![local], body }));
        Ok(())
    }

    fn associate(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let cell = self.output(site, None, false)?;
        let selector = self.cells[cell].path.clone();
        let name = self.g.add_variable("z", Type::Scalar(self.cells[cell].ty), Scope::Inner);
        let mut body = Block::new();
        self.cells[cell].path = name.into();
        self.assign(cell, None, &mut body);
        self.cells[cell].path = selector.clone();
        block.push(self.stmt(StmtKind::Associate { name, selector, body }));
        Ok(())
    }

    /// Reads an optional dummy where it is present.
    fn use_optional(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let optional: Vec<_> = self
            .g
            .state
            .data
            .iter()
            .filter(|datum| datum.optional.is_some() && datum.count() > 0)
            .cloned()
            .collect();
        require(!optional.is_empty())?;
        let datum = self.g.choices.among(&optional);
        let used = match self.uses.iter().position(|used| used.datum.is(&datum)) {
            Some(used) => used,
            None => self.acquire(datum.clone(), DatumRole::Input, datum.optional == Some(true))?,
        };
        let indices: Vec<Expr> = datum.live_axes().iter().map(|axis| self.subscript(axis)).collect();
        let source =
            Bounded { expr: Expr::Read(datum.element(indices)), ty: datum.ty, bound: self.uses[used].bound };
        let then = self
            .conditional_block(site, |kernel, site, block| kernel.write_output(site, Some(source), block))?;
        block.push(self.stmt(StmtKind::If {
            condition: Expr::Present(datum.path.var),
            then,
            otherwise: Block::new(),
        }));
        Ok(())
    }

    /// Assigns a whole record, of which one member is an output of this iteration.
    fn construct_record(&mut self, site: Executor, block: &mut Block) -> StepResult {
        let cell = self.output(site, None, false)?;
        let written = (|| {
            let member = self.cells[cell].path.clone();
            require(matches!(member.steps.last(), Some(Step::Member(_))) && self.routine.is_none())?;
            let target: Path = member.prefix(member.steps.len() - 1);
            let program = &self.g.program;
            let Some(&Type::Record(id)) = program.designate(&target).map(|found| found.ty) else {
                return Err(Setback::Unfit);
            };
            let types: Option<Vec<Scalar>> =
                program.records[&id].fields.iter().map(|field| field.ty.scalar()).collect();
            let types = types.filter(|_| program.records[&id].mapper.is_none()).ok_or(Setback::Unfit)?;
            // Every member is written, so the region must have no other use for the variable.
            let mut others = self.uses.iter().filter(|used| used.datum.path.var == member.var);
            let (Some(own), None) = (others.next().cloned(), others.next()) else {
                return Err(Setback::Unfit);
            };
            let siblings: Vec<_> = self
                .g
                .state
                .data
                .iter()
                .filter(|datum| {
                    datum.path.var == member.var
                        && !datum.is(&own.datum)
                        && datum.holders == own.datum.holders
                        && datum.own_storage == own.datum.own_storage
                })
                .cloned()
                .collect();
            for datum in siblings {
                let used = self.acquire(
                    Datum { window: own.datum.window.filter(|_| datum.path == own.datum.path), ..datum },
                    DatumRole::Output,
                    false,
                )?;
                self.uses[used].bound = self.uses[used].bound.max(self.g.cap(self.uses[used].datum.ty));
            }
            let values = types.into_iter().map(|ty| self.stored(ty)).collect();
            Ok(StmtKind::Assign { target, value: Expr::RecordLiteral(id, values) })
        })();
        match written {
            Ok(assignment) => {
                self.wrote(cell, self.g.cap(self.cells[cell].ty));
                block.push(self.stmt(assignment));
            }
            Err(_) => self.assign(cell, None, block),
        }
        Ok(())
    }
}

/// A statement that does not fit is just left out; a refusal spoils the whole step.
pub(super) fn tolerate(written: StepResult) -> StepResult {
    match written {
        Err(Setback::Unfit) => Ok(()),
        other => other,
    }
}
