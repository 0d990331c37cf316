//! Teams, and the constructs that fork them and share work among their members.
//!
//! Code that every member runs is executed once, and may not write what members share.

use super::{
    Refusal, Rule,
    machine::Machine,
    memory::{Address, AllocId},
    privates::Copies,
};
use crate::resolve::core::{Code, Private, Range, SharedWork, Team, Workshare};

/// Counts tasks; 0 is before any.
pub(crate) type Time = u32;

/// A team whose region is being executed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Active {
    pub team: Team,
    phase_start: Time,
    /// When its members began the work that they now share.
    pub work_start: Time,
    pub task_start: Time,
    /// Whether one member runs the present code, rather than all.
    pub working: bool,
}

impl Active {
    pub(crate) fn is_alone(&self) -> bool {
        matches!(self.team, Team::League { alone: true } | Team::Sequence)
    }

    pub(crate) fn acts_once(&self) -> bool {
        self.working || self.is_alone()
    }

    #[inline]
    fn is_concurrent(&self, time: Time) -> bool {
        (self.phase_start..self.task_start).contains(&time) && self.team != Team::Sequence
    }
}

/// The enclosing teams, outermost first. Those from an allocation's level on share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Teams {
    active: Vec<Active>,
    pub now: Time,
    pub in_critical: bool,
    /// The cell that an `ordered` block is about to write. That write stands for its reads too.
    pub ordered: Option<Address>,
    /// Allocations whose shadows can go when the region ends.
    pub shadowed: Vec<AllocId>,
}

impl Teams {
    #[inline]
    pub(crate) fn any(&self) -> bool {
        !self.active.is_empty()
    }

    pub(crate) fn depth(&self) -> usize {
        self.active.len()
    }

    /// The team whose members each have their own copy of an allocation of this level.
    #[inline]
    pub(crate) fn owner(&self, level: usize) -> Option<&Active> {
        self.active.get(level.checked_sub(1)?)
    }

    #[inline]
    fn sharing(&self, level: usize) -> &[Active] {
        self.active.get(level..).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_concurrent(&self, time: Time, level: usize) -> bool {
        time != 0 && self.sharing(level).iter().any(|team| team.is_concurrent(time))
    }

    /// Whether another team or gang may have made the access, which `critical` does not exclude.
    pub(crate) fn is_other_league_member(&self, time: Time, level: usize) -> bool {
        self.sharing(level)
            .iter()
            .any(|team| team.team == Team::League { alone: false } && team.is_concurrent(time))
    }

    /// Whether only the present loop of the innermost team runs beside the access.
    pub(crate) fn is_in_this_loop(&self, time: Time, level: usize) -> bool {
        self.sharing(level).split_last().is_some_and(|(innermost, outer)| {
            time >= innermost.work_start && !outer.iter().any(|team| team.is_concurrent(time))
        })
    }

    #[inline]
    pub(crate) fn act_once(&self, level: usize) -> bool {
        self.sharing(level).iter().all(Active::acts_once)
    }

    pub(crate) fn push(&mut self, team: Team) {
        self.now += 1;
        let now = self.now;
        self.active.push(Active { team, phase_start: now, work_start: now, task_start: now, working: false });
    }

    /// Starts a task in the innermost `levels` teams.
    #[inline]
    fn next_task(&mut self, levels: usize) {
        self.now += 1;
        let now = self.now;
        self.active.iter_mut().rev().take(levels).for_each(|team| team.task_start = now);
    }

    pub(crate) fn barrier(&mut self) {
        self.next_task(1);
        if let Some(team) = self.active.last_mut() {
            team.phase_start = team.task_start;
        }
    }

    /// Starts or ends shared work in the innermost team; a lone member never overtakes itself.
    fn set_working(&mut self, working: bool, barrier: bool) -> Result<(), Rule> {
        self.next_task(1);
        let team = self.active.last_mut().ok_or(Rule::Nesting)?;
        Rule::Nesting.require(team.working != working)?;
        (team.working, team.work_start) = (working, team.task_start);
        if barrier || team.is_alone() {
            self.barrier();
        }
        Ok(())
    }
}

impl Machine {
    pub(crate) fn pop_team(&mut self) {
        self.teams.active.pop();
    }

    /// Frees the records of accesses, which only a running team needs. That waits for a region's end,
    /// since a loop may start a team on a large array a million times.
    pub(crate) fn drop_shadows(&mut self) {
        for alloc in std::mem::take(&mut self.teams.shadowed) {
            self.memory[alloc].shadows = Vec::new();
        }
    }

    pub(crate) fn fork(&mut self, team: Team, privates: &[Private], body: &Code) -> Result<(), Refusal> {
        let mut copies = Copies::new(self);
        self.privatise(privates, self.teams.depth() + 1, self.side, &mut copies)?;
        self.teams.push(team);
        self.execute(body)?;
        self.pop_team();
        Ok(self.finish_copies(copies)?)
    }

    pub(crate) fn share(&mut self, share: &Workshare) -> Result<(), Refusal> {
        let before = self.teams.depth();
        let mut copies = Copies::new(self);
        for level in &share.levels {
            if let Some(team) = level.team {
                self.teams.push(team);
            }
            self.teams.set_working(true, false)?;
            self.check_originals(&level.privates, before)?;
            self.privatise(&level.privates, self.teams.depth(), self.side, &mut copies)?;
        }
        let levels = share.levels.len();
        match &share.work {
            SharedWork::Tasks(tasks) => {
                for task in tasks {
                    self.teams.next_task(levels);
                    self.execute(task)?;
                }
            }
            SharedWork::Loops { ranges, rectangular, body } => {
                // Implementations count the iterations first, even if an outer loop has none.
                for range in ranges.iter().take(if *rectangular { ranges.len() } else { 1 }) {
                    self.trip_count(range)?;
                }
                self.iterate(ranges, body, levels, &mut copies)?;
            }
        }
        self.take_last_values(&mut copies)?;
        self.teams.next_task(levels);
        self.finish_copies(copies)?;
        while self.teams.depth() > before {
            self.pop_team();
        }
        if share.levels[0].team.is_none() {
            self.teams.set_working(false, share.barrier)?;
        }
        Ok(())
    }

    fn iterate(
        &mut self,
        ranges: &[Range],
        body: &Code,
        levels: usize,
        copies: &mut Copies,
    ) -> Result<(), Refusal> {
        let Some((range, inner)) = ranges.split_first() else {
            self.teams.next_task(levels);
            self.begin_iteration(copies)?;
            self.execute(body)?;
            return Ok(self.end_iteration(copies)?);
        };
        let (first, count) = self.trip_count(range)?;
        let outer = self.register(range.counter);
        for trip in 0..count {
            self.set_register(range.counter, first.wrapping_add(trip * range.step));
            self.iterate(inner, body, levels, copies)?;
            // In any other team, changing a bound is a race.
            if self.teams.active.last().is_some_and(|active| active.team == Team::Sequence) {
                Rule::LoopForm.require(self.trip_count(range)? == (first, count))?;
            }
        }
        self.set_register(range.counter, outer);
        Ok(())
    }
}
