//! Compute regions: into the device's data environment and out again.

use super::{
    Refusal, Rule,
    machine::Machine,
    memory::{CellState, Side, View},
    privates::Copies,
};
use crate::{
    ir::Trait,
    resolve::core::{AddressMode, CapturedVar, Code, Private, Region},
};

/// The iterations from which a region counts as large.
const LARGE: u64 = 100_000;

impl Machine {
    pub(crate) fn region(&mut self, region: &Region) -> Result<(), Refusal> {
        let offloaded = region.condition.as_ref().map_or(Ok(1), |condition| self.eval(condition))? != 0;
        let side = if offloaded { Side::Device } else { Side::Host };
        if offloaded {
            let entries = self.expand(&region.items, true)?;
            self.hold(&region.items, entries)?;
            self.device_regions += 1;
        } else {
            self.check_host_execution(region)?;
        }

        let level = usize::from(region.league.is_some());
        let (reductions, copied): (Vec<Private>, Vec<Private>) =
            region.privates.iter().cloned().partition(Private::writes_back);
        let mut copies = Copies::new(self);
        self.privatise(&copied, level, side, &mut copies)?;
        for capture in region.captures.iter().filter(|_| offloaded) {
            if let Some(view) = self.capture(capture)? {
                copies.rebind(self, capture.var, view);
            }
        }
        self.side = side;
        let descriptors = self.memory.descriptors.len();
        self.privatise(&reductions, level, side, &mut copies)?;

        self.iterations = 0;
        region.league.into_iter().for_each(|league| self.teams.push(league));
        self.execute(&region.body)?;
        region.league.into_iter().for_each(|_| self.pop_team());
        if !offloaded && !self.is_openmp() {
            // OpenACC does not say whether the host still makes the private copies.
            for original in copies.changed_originals(self) {
                self.memory[original.first.alloc]
                    .states
                    .iter_mut()
                    .for_each(|state| *state = CellState::Undefined);
            }
        }
        self.finish_copies(copies)?;

        self.end_region(descriptors);
        self.side = Side::Host;
        Ok(if offloaded { self.release() } else { Ok(()) }?)
    }

    pub(crate) fn host_region(&mut self, body: &Code) -> Result<(), Refusal> {
        let descriptors = self.memory.descriptors.len();
        self.iterations = 0;
        self.execute(body)?;
        self.end_region(descriptors);
        Ok(())
    }

    /// Forgets what only a running region needs. `descriptors` is how many there were before it.
    fn end_region(&mut self, descriptors: usize) {
        self.longest_region = self.longest_region.max(self.iterations);
        if self.iterations >= LARGE {
            self.traits.insert(Trait::Large);
        }
        for cell in std::mem::take(&mut self.reducing) {
            if let Some(state @ CellState::Reducing) =
                self.memory[cell.alloc].states.get_mut(cell.offset as usize)
            {
                *state = CellState::Current;
            }
        }
        self.drop_shadows();
        self.drop_spreads();
        self.memory.descriptors.truncate(descriptors);
    }

    fn check_host_execution(&mut self, region: &Region) -> Result<(), Rule> {
        self.use_device()?;
        self.traits.insert(Trait::HostExecution);
        // Clause items may still be evaluated.
        self.expand(&region.items, true)?;
        if self.is_openmp() {
            return Ok(());
        }
        // OpenACC leaves open what becomes of queues, and resident data has no host copy.
        let declared =
            self.memory.ids().any(|alloc| self.memory[alloc].mapping.as_ref().is_some_and(|m| m.permanent));
        Rule::Unordered.require(!self.queues.is_busy())?;
        Rule::Unmapped.require(!declared)
    }

    /// What a variable stands for on the device; none leaves it the host's, which cannot be used.
    fn capture(
        &mut self,
        &CapturedVar { var, is_reference, how }: &CapturedVar,
    ) -> Result<Option<View>, Rule> {
        let Some(&own) = self.binding(var) else { return Ok(None) };
        let data = match is_reference {
            true => {
                self.load(own.first)?;
                self.memory.target(own.first)
            }
            false => Some(own),
        };
        let mut translated = data;
        if let Some(data) = data {
            let allocation = &self.memory[data.first.alloc];
            let (twin, mapped) =
                (allocation.twin, allocation.mapping.as_ref().map(|mapping| mapping.cells.clone()));
            let permanent = allocation.mapping.as_ref().is_some_and(|mapping| mapping.permanent);
            Rule::Unmapped.require((allocation.side == Side::Device) == (how == AddressMode::OnDevice))?;
            Rule::NotPresent.require(how != AddressMode::Visible || mapped.is_some() || data.count() == 0)?;
            // Before OpenMP 5.1 a pointer matched only storage that holds the address itself.
            let found =
                mapped.filter(|cells| how != AddressMode::Lookup || cells.contains(&data.first.offset));
            if let (Some(twin), Some(cells)) = (twin, found) {
                // A declared global is there whatever is pending.
                if !permanent {
                    self.look_up(data.first.alloc, cells)?;
                }
                translated = Some(data.through(twin));
            }
        }
        if is_reference {
            self.temporary_reference(translated, Side::Device, 0).map(Some)
        } else {
            Ok(translated)
        }
    }
}
