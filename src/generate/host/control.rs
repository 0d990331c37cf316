//! OpenACC's `init`, `set` and `shutdown`, and the routines that match them.

use strum::VariantArray;

use crate::{
    generate::generator::{Generator, StepResult, require},
    ir::{Clause, Directive, Expr, Flag, GpuVendor, Leaf, Setting, StmtKind, Trait},
};

impl Generator<'_> {
    /// A name ties the case to one vendor's machines, so few cases have one.
    pub(super) fn choose_vendor(&mut self) {
        if self.choices.wants(Trait::DeviceType, 6) {
            self.state.vendor = Some(self.choices.among(GpuVendor::VARIANTS));
        }
    }

    pub(super) fn init(&mut self) -> StepResult {
        let directive = self.directive_or_routine(Leaf::AccInit, Trait::InitRoutine)?;
        self.emit_directive(directive)
    }

    /// Shuts the device down, perhaps with data still on it; the host goes on using its own.
    pub(super) fn shutdown(&mut self) -> StepResult {
        let directive = self.directive_or_routine(Leaf::AccShutdown, Trait::ShutdownRoutine)?;
        if self.choices.chance(70) {
            self.end_lifetimes()?;
        }
        self.wait_all()?;
        self.emit_directive(directive)
    }

    pub(super) fn set(&mut self) -> StepResult {
        let mut directive = self.control(Leaf::AccSet)?;
        if self.choices.wants(Setting::DefaultAsync, 60) {
            directive.clauses.push(self.default_queue());
        } else if !directive.chooses_device() {
            require(self.choices.on(Flag::CurrentDevice))?;
            directive.clauses.push(Clause::Flag(Flag::CurrentDevice));
        }
        if directive.chooses_device() {
            self.wait_all()?;
        }
        self.emit_directive(directive)
    }

    pub(super) fn set_device_by_routine(&mut self) -> StepResult {
        let clause = self.choices.among(&[Clause::Flag(Flag::CurrentDevice), Clause::default_device_type()]);
        self.wait_all()?;
        self.emit_directive(routine(Leaf::AccSet, [clause]))
    }

    pub(super) fn set_queue_by_routine(&mut self) -> StepResult {
        let clause = self.default_queue();
        self.emit_directive(routine(Leaf::AccSet, [clause]))
    }

    pub(super) fn query_queue(&mut self) -> StepResult {
        self.emit(StmtKind::ObserveQueue)
    }

    fn default_queue(&mut self) -> Clause {
        self.state.last_queue = self.choices.between(1, 3) as u8;
        Clause::Setting(Setting::DefaultAsync, Expr::int(self.state.last_queue.into()))
    }

    fn directive_or_routine(&mut self, leaf: Leaf, call: Trait) -> StepResult<Directive> {
        let (written, called) = (self.choices.wants(leaf, 40), self.choices.wants(call, 40));
        require(written || called)?;
        if called && (!written || self.choices.chance(50)) {
            Ok(routine(leaf, []))
        } else {
            self.control(leaf)
        }
    }

    /// The directive, with the clauses that all three take.
    fn control(&mut self, leaf: Leaf) -> StepResult<Directive> {
        let mut clauses = Vec::new();
        clauses
            .extend(self.choices.wants(Flag::CurrentDevice, 15).then_some(Clause::Flag(Flag::CurrentDevice)));
        clauses.extend(self.state.vendor.filter(|_| self.choices.chance(80)).map(Clause::from));
        if self.choices.on(Setting::If) && self.choices.wants(Trait::ConditionalControl, 12) {
            clauses.push(self.if_clause(true)?);
        }
        Ok(Directive::new([leaf], clauses))
    }
}

fn routine(leaf: Leaf, clauses: impl Into<Vec<Clause>>) -> Directive {
    Directive { as_routine: true, ..Directive::new([leaf], clauses) }
}
