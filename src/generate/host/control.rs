//! OpenACC's `init`, `set` and `shutdown`.

use crate::{
    generate::generator::{Generator, StepResult, require},
    ir::{Clause, Directive, Expr, Flag, Leaf, Setting, Trait},
};

impl Generator<'_> {
    pub(super) fn init(&mut self) -> StepResult {
        let directive = self.control(Leaf::AccInit, Trait::InitRoutine, 40)?;
        self.emit_directive(directive)
    }

    /// Shuts the device down, perhaps with data still on it; the host goes on using its own.
    pub(super) fn shutdown(&mut self) -> StepResult {
        let directive = self.control(Leaf::AccShutdown, Trait::ShutdownRoutine, 40)?;
        if self.choices.chance(70) {
            self.end_lifetimes()?;
        }
        self.wait_all()?;
        self.emit_directive(directive)
    }

    pub(super) fn set(&mut self) -> StepResult {
        let mut directive = self.control(Leaf::AccSet, Trait::SetRoutine, 100)?;
        if self.choices.wants(Setting::DefaultAsync, 60) {
            self.state.last_queue = self.choices.between(1, 3) as u8;
            directive
                .clauses
                .push(Clause::Setting(Setting::DefaultAsync, Expr::int(self.state.last_queue.into())));
        } else if !directive.has_flag(Flag::CurrentDevice) {
            require(self.choices.on(Flag::CurrentDevice))?;
            directive.clauses.push(Clause::Flag(Flag::CurrentDevice));
        }
        if directive.has_flag(Flag::CurrentDevice) {
            self.wait_all()?;
        }
        self.emit_directive(directive)
    }

    /// The directive or the routine, `percent` times in a hundred each.
    fn control(&mut self, leaf: Leaf, routine: Trait, percent: u32) -> StepResult<Directive> {
        let (written, called) = (self.choices.wants(leaf, percent), self.choices.wants(routine, percent));
        require(written || called)?;
        let mut directive = Directive {
            as_routine: called && (!written || self.choices.chance(60)),
            ..Directive::new([leaf], [])
        };
        if directive.as_routine {
            return Ok(directive);
        }
        directive
            .clauses
            .extend(self.choices.wants(Flag::CurrentDevice, 15).then_some(Clause::Flag(Flag::CurrentDevice)));
        // Any other name would tie the case to one vendor's hardware.
        if leaf == Leaf::AccSet && self.choices.wants(Trait::DeviceType, 15) {
            self.wait_all()?;
            directive.clauses.push(Clause::DeviceType("default".into()));
        }
        if self.choices.on(Setting::If) && self.choices.wants(Trait::ConditionalControl, 12) {
            directive.clauses.push(self.if_clause(true)?);
        }
        Ok(directive)
    }
}
