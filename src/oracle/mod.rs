//! The abstract offload machine: a program's one possible output, or the rule that it breaks.
//!
//! It uses no compiler. It runs one schedule, and checks along the way that no other schedule,
//! and no sharing of storage between host and device, could give another result.

mod access;
mod eval;
mod exec;
mod expand;
mod machine;
mod mapping;
mod memory;
mod privates;
mod queues;
mod reals;
mod region;
mod routines;
mod scopes;
mod stepper;
mod teams;
mod transfers;

use std::collections::BTreeSet;

pub(crate) use self::{
    memory::AllocId,
    stepper::{DataState, Presence, Readable, Stepper},
};
pub use crate::resolve::Rule;
pub(crate) use crate::resolve::{Refusal, TraitPlaces};
use crate::{
    form,
    ir::{Bearer, NodeId, Program, Scope, SourceKind, Trait},
};

/// A program that is legal and has exactly one output. Only [`check`] makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checked {
    program: Program,
    expected: String,
    observations: Vec<NodeId>,
    traits: BTreeSet<Trait>,
    trait_places: TraitPlaces,
    device_regions: usize,
    longest_region: u64,
}

impl Checked {
    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// How its files are written. Only programs that agree in this can share a batch.
    pub fn source_kind(&self) -> SourceKind {
        form::source_kind(&self.program)
    }

    /// Gives up the proof, to change the program.
    pub fn into_program(self) -> Program {
        self.program
    }

    /// Its exact standard output.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// The statement that prints each line of the output.
    pub fn observations(&self) -> &[NodeId] {
        &self.observations
    }

    /// The traits that only its execution shows.
    pub fn traits(&self) -> &BTreeSet<Trait> {
        &self.traits
    }

    /// Where it shows them.
    pub fn trait_places(&self) -> &TraitPlaces {
        &self.trait_places
    }

    /// How many times a compute region runs on the device.
    pub fn device_regions(&self) -> usize {
        self.device_regions
    }

    /// The most loop iterations, over all levels, in one run of a compute region.
    pub fn longest_region(&self) -> u64 {
        self.longest_region
    }
}

/// Checks and executes a program.
pub fn check(program: Program) -> Result<Checked, Refusal> {
    let mut stepper = Stepper::whole(&program)?;
    for (var, variable) in &program.vars {
        if matches!(variable.scope, Scope::Global | Scope::Common | Scope::Entry) {
            stepper.declare(&program, *var)?;
        }
    }
    stepper.run(&program, &program.body)?;
    let machine = stepper.finish(&program)?;
    if let Some((bearer, _)) = form::misfits(&program).first() {
        let node = if let Bearer::Statement(node) = bearer { Some(*node) } else { None };
        return Err(Refusal { rule: Rule::Form, node });
    }
    Ok(Checked {
        program,
        expected: machine.output,
        observations: machine.observations,
        traits: machine.traits.iter().collect(),
        trait_places: machine.traits.places,
        device_regions: machine.device_regions,
        longest_region: machine.longest_region,
    })
}
