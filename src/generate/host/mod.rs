//! Host code: the order of regions, transfers, calls and observations.

mod addresses;
mod arguments;
mod control;
mod items;
mod lifetimes;
mod ordering;
mod procedures;
mod region;
mod storage;
mod threads;
mod updates;

pub(crate) use self::lifetimes::Lifetime;
use super::{
    data::Datum,
    generator::{Generator, Setback, StepResult, require},
    variables::DatumSpec,
};
use crate::{
    ir::{Block, Expr, Leaf, ListKind, Loop, LoopForm, Program, Scalar, Scope, StmtKind, Trait},
    oracle::Stepper,
};

/// Constructs nest no deeper, so that programs stay readable.
const MAX_DEPTH: u32 = 3;

type HostStep<'c> = fn(&mut Generator<'c>) -> StepResult;

impl<'c> Generator<'c> {
    pub(super) fn program_body(&mut self) -> StepResult {
        self.choose_vendor();
        self.attempt(Self::init);
        let variables = if self.large.is_some() { 1 } else { self.choices.within(&self.sizes.variables) };
        for _ in 0..variables {
            self.attempt(|g| g.new_datum(DatumSpec::default()));
        }
        if let Some(iterations) = self.large.filter(|_| self.choices.chance(40)) {
            self.attempt(|g| g.reduce_large_array(iterations));
        }
        let statements = self.choices.within(&self.sizes.host_statements);
        self.steps(statements);
        if self.state.stepper.device_regions() == 0 {
            (0..5).find_map(|_| self.attempt(|g| g.region(None))).ok_or(Setback::Unfit)?;
        }
        if self.state.stepper.has_default_queue() && self.choices.wants(Trait::QueueQuery, 30) {
            self.attempt(Self::query_queue);
        }
        if self.attempt(Self::shutdown).is_none() {
            self.end_lifetimes()?;
            self.wait_all()?;
            self.fetch_declared();
        }
        self.observe_variables(|_| true)?;
        self.free_storage(Scope::Entry);
        Ok(())
    }

    /// Takes about `count` steps of any kind that fits here.
    fn steps(&mut self, count: u32) {
        let mut taken = 0;
        for _ in 0..count * 3 {
            let actions = self.actions();
            let action = self.choices.weighted(actions).unwrap_or(|g| g.region(None));
            taken += u32::from(self.attempt(action).is_some());
            if taken == count {
                break;
            }
        }
    }

    /// The body of a construct: a region on `anchor` if there is one, among other steps.
    fn inner_steps(&mut self, anchor: Option<Datum>) -> StepResult {
        let before = self.choices.among(&[0, 0, 0, 1]);
        self.steps(before);
        (0..3).find_map(|_| self.attempt(|g| g.region(anchor.clone()))).ok_or(Setback::Unfit)?;
        let after = if self.large.is_some() { 0 } else { self.choices.among(&[0, 0, 1, 1, 2]) };
        self.steps(after);
        Ok(())
    }

    /// Everything that the host can do next, with weights.
    fn actions(&self) -> Vec<(HostStep<'c>, u32)> {
        let (choices, setting) = (&self.choices, self.state.setting);
        let either = |omp: Leaf, acc: Leaf, base| choices.scaled(omp, base) + choices.scaled(acc, base);
        let nests = u32::from(setting.depth < MAX_DEPTH);
        let free = u32::from(!setting.in_task);
        let once = u32::from(!setting.in_loop) * free;
        let sequential = u32::from(!setting.in_team) * free;
        let addresses = choices.scaled(ListKind::UseDevice, 15)
            + choices.scaled(ListKind::UseDevicePtr, 8)
            + choices.scaled(ListKind::UseDeviceAddr, 8);
        vec![
            (|g| g.region(None), 150),
            (Self::data_region, either(Leaf::TargetData, Leaf::AccData, 35) * nests),
            (
                Self::enter_data,
                either(Leaf::TargetEnterData, Leaf::AccEnterData, 30)
                    * u32::from(self.state.lifetimes.len() < 4),
            ),
            (Self::exit_data, 25 * self.state.lifetimes.len() as u32),
            (Self::update, either(Leaf::TargetUpdate, Leaf::AccUpdate, 25)),
            (Self::host_write, 15),
            (
                Self::host_loop,
                choices.scaled(Trait::HostLoop, 15) * nests * once * u32::from(self.large.is_none()),
            ),
            (Self::host_call, choices.scaled(Trait::RegionInProcedure, 35) * nests * once * sequential),
            (Self::automatic_block, choices.scaled(Trait::Automatic, 12) * nests * once * sequential),
            (Self::reallocate, choices.scaled(Trait::Reallocation, 20) * once),
            (Self::query_presence, choices.scaled(Trait::PresenceQuery, 10) * free),
            (Self::use_device_address, addresses * nests * once * sequential),
            (Self::device_memory, choices.scaled(Trait::DeviceAllocation, 12) * nests * once * sequential),
            (Self::locate, choices.scaled(Trait::DeviceLocation, 10) * nests * once * sequential),
            (Self::wait_some, 40 * u32::from(self.state.stepper.is_busy()) * free),
            (Self::task, choices.scaled(Leaf::Task, if setting.in_team { 80 } else { 15 }) * nests * once),
            (Self::host_team, choices.scaled(Trait::HostParallel, 20) * nests * once * sequential),
            (
                Self::host_threads,
                choices.scaled(Trait::HostThreads, 15) * once * sequential * u32::from(self.large.is_none()),
            ),
            (
                Self::reassociate,
                choices.scaled(Trait::Reassociation, 60) * once * u32::from(self.has_attached_member()),
            ),
            (Self::set, choices.scaled(Leaf::AccSet, 12) * free),
            (Self::set_device_by_routine, choices.scaled(Trait::SetRoutine, 5) * free),
            (Self::set_queue_by_routine, choices.scaled(Trait::QueueRoutine, 5) * free),
            (
                Self::query_queue,
                choices.scaled(Trait::QueueQuery, 15)
                    * u32::from(self.state.stepper.has_default_queue())
                    * free,
            ),
        ]
    }

    /// Writes a block against a copy of the oracle's state that `prepare` adjusts, and then goes
    /// back, so that the construct around it can be written knowing its body.
    fn rehearse(
        &mut self,
        prepare: impl FnOnce(&mut Stepper, &Program) -> StepResult,
        write: impl FnOnce(&mut Self) -> StepResult,
    ) -> StepResult<Block> {
        let (stepper, known) = (self.state.stepper.clone(), self.program.vars.len());
        prepare(&mut self.state.stepper, &self.program)?;
        let block = self.collect(write)?;
        self.state.stepper = stepper;
        let local = self.local_scope();
        let new = self
            .program
            .vars
            .iter()
            .skip(known)
            .filter(|(_, var)| var.scope == local || var.scope.is_static());
        new.map(|(id, _)| *id).collect::<Vec<_>>().into_iter().try_for_each(|var| self.declare(var))?;
        Ok(block)
    }

    fn host_loop(&mut self) -> StepResult {
        let (counter, trips) = (self.counter("step", Scalar::I32), self.choices.between(2, 3));
        let header = Loop {
            counter,
            first: Expr::int(1),
            last: Expr::int(trips),
            step: 1,
            form: LoopForm::Plain,
            body: Block::new(),
        };
        let body = self.rehearse(
            |stepper, program| Ok(stepper.enter_loop(program, &header)?),
            |g| {
                g.state.setting.in_loop = true;
                let was_busy = g.state.stepper.is_busy();
                g.inner_steps(None)?;
                // The next iteration starts with what this one left pending.
                if was_busy || g.choices.chance(60) {
                    g.end_lifetimes().and_then(|()| g.wait_all())
                } else {
                    Ok(())
                }
            },
        )?;
        require(!body.is_empty())?;
        self.emit(StmtKind::Loop(Loop { body, ..header }))
    }
}
