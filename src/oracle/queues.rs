//! Asynchronous work: OpenACC's queues and OpenMP's tasks.
//!
//! Deferred work is executed at once, and stays pending with the cells that it used. Anything that
//! is not ordered after it may not conflict with them. The two copies of mapped data count as one,
//! since they may share storage.

use std::{collections::BTreeSet, ops::Range};

use super::{
    Rule,
    machine::Machine,
    mapping::overlap,
    memory::{Address, AllocId, AllocatedBy, Side},
};
use crate::{
    ir::Indirection,
    resolve::core::{After, Queue, TaskOrder, Value},
};

/// Host cells that some work uses.
#[derive(Clone, Debug)]
struct PendingUse {
    alloc: AllocId,
    cells: Range<i32>,
    writes: bool,
}

impl PendingUse {
    fn conflicts(&self, other: &Self) -> bool {
        self.alloc == other.alloc && (self.writes || other.writes) && overlap(&self.cells, &other.cells)
    }
}

#[derive(Clone, Debug)]
struct Task {
    id: usize,
    deferred: bool,
    is_iteration: bool,
    queue: Option<Queue>,
    /// Every task that completes before this one starts.
    after: BTreeSet<usize>,
    depends: Vec<PendingUse>,
    uses: Vec<PendingUse>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Queues {
    pending: Vec<Task>,
    current: Option<Task>,
    started: usize,
    /// The queue that `async` without an argument was set to.
    default: Option<u8>,
}

impl Queues {
    /// Whether accesses need tracking.
    #[inline]
    pub(crate) fn is_busy(&self) -> bool {
        self.current.is_some() || !self.pending.is_empty()
    }

    pub(crate) fn has_default(&self) -> bool {
        self.default.is_some()
    }

    pub(crate) fn started(&self) -> usize {
        self.started
    }

    /// Whether any but the first `count` tasks is pending.
    pub(crate) fn is_pending_after(&self, count: usize) -> bool {
        self.pending.iter().any(|task| task.id > count)
    }

    pub(crate) fn host_team(&mut self, starts: bool) -> Result<(), Rule> {
        Rule::Unordered.require(!starts || self.pending.is_empty())?;
        self.pending.clear();
        Ok(())
    }

    /// The numbered queues with pending work.
    pub(crate) fn busy_queues(&self) -> BTreeSet<u8> {
        let numbered =
            |task: &Task| if let Some(Queue::Numbered(queue)) = task.queue { Some(queue) } else { None };
        self.pending.iter().filter_map(numbered).collect()
    }

    /// Whether pending work writes, or with `writes` also reads, any of an allocation.
    pub(crate) fn would_conflict(&self, alloc: AllocId, writes: bool) -> bool {
        let all = PendingUse { alloc, cells: 0..i32::MAX, writes };
        self.pending.iter().flat_map(|task| &task.uses).any(|used| used.conflicts(&all))
    }
}

impl Machine {
    pub(crate) fn begin_task(&mut self, schedule: &TaskOrder) -> Result<(), Rule> {
        self.use_device()?;
        for var in &schedule.read_at_once {
            if let Some(view) = self.binding(*var) {
                self.touch_whole(view.first.alloc)?;
            }
        }
        let mut depends: Vec<PendingUse> = Vec::new();
        for (place, cells, writes) in &schedule.depends {
            let view = self.locate(place)?;
            let depend =
                PendingUse { alloc: view.first.alloc, cells: view.contiguous(*cells)?, writes: *writes };
            let earlier = self.queues.pending.iter().flat_map(|task| &task.depends).chain(&depends);
            let mut same_storage =
                earlier.filter(|other| other.alloc == depend.alloc && overlap(&other.cells, &depend.cells));
            Rule::Dependence
                .require(!depend.cells.is_empty() && same_storage.all(|other| other.cells == depend.cells))?;
            depends.push(depend);
        }
        let queues = &mut self.queues;
        let queue = schedule.queue.map(|queue| match queues.default {
            Some(number) if queue == Queue::Default => Queue::Numbered(number),
            _ => queue,
        });
        let precedes = |task: &&Task| {
            let awaited = match &schedule.after {
                After::Nothing => false,
                After::Queues(numbers) => {
                    numbers.iter().any(|number| task.queue == Some(Queue::Numbered(*number)))
                }
                After::Everything => true,
            };
            awaited
                || (queue.is_some() && task.queue == queue)
                || task.depends.iter().any(|a| depends.iter().any(|b| a.conflicts(b)))
        };
        let after = queues
            .pending
            .iter()
            .filter(precedes)
            .flat_map(|task| task.after.iter().copied().chain([task.id]))
            .collect();
        queues.started += 1;
        let task = Task {
            id: queues.started,
            deferred: schedule.deferred,
            is_iteration: schedule.is_iteration,
            queue,
            after,
            depends,
            uses: Vec::new(),
        };
        Rule::Nesting.require(queues.current.replace(task).is_none())
    }

    pub(crate) fn end_task(&mut self) -> Result<(), Rule> {
        let queues = &mut self.queues;
        let task = queues.current.take().ok_or(Rule::Malformed)?;
        let unordered = queues.pending.iter().filter(|other| !task.after.contains(&other.id));
        Rule::Unordered.require(
            !unordered.flat_map(|other| &other.uses).any(|a| task.uses.iter().any(|b| a.conflicts(b))),
        )?;
        if task.deferred {
            queues.pending.push(task);
        } else {
            queues.pending.retain(|other| !task.after.contains(&other.id));
        }
        Ok(())
    }

    /// Notes a use of cells, or of their entry in the table of present data.
    pub(crate) fn touch(&mut self, alloc: AllocId, cells: Range<i32>, writes: bool) -> Result<(), Rule> {
        let allocation = &self.memory[alloc];
        if !self.queues.is_busy() || allocation.level > 0 || self.scratch.contains(&alloc) {
            return Ok(());
        }
        let used = match allocation.twin.filter(|_| allocation.side == Side::Device) {
            Some(host) => PendingUse {
                alloc: host.alloc,
                cells: cells.start + host.shift..cells.end + host.shift,
                writes,
            },
            // Other device storage outlives the region only if a routine made it.
            None if allocation.side == Side::Device && allocation.origin == AllocatedBy::Plain => {
                return Ok(());
            }
            None => PendingUse { alloc, cells, writes },
        };
        let Some(task) = &mut self.queues.current else {
            return Rule::Unordered.require(
                !self.queues.pending.iter().flat_map(|task| &task.uses).any(|other| other.conflicts(&used)),
            );
        };
        match task.uses.iter_mut().find(|other| other.alloc == used.alloc && other.writes == writes) {
            Some(other) => {
                other.cells = other.cells.start.min(used.cells.start)..other.cells.end.max(used.cells.end)
            }
            None => task.uses.push(used),
        }
        Ok(())
    }

    /// Notes that cells are looked up in the table of present data. Threads may do that side by side while each
    /// writes its own elements; one that changes the table writes the cells.
    pub(crate) fn look_up(&mut self, alloc: AllocId, cells: Range<i32>) -> Result<(), Rule> {
        let is_iteration = self.queues.current.as_ref().is_some_and(|task| task.is_iteration);
        if is_iteration { Ok(()) } else { self.touch(alloc, cells, false) }
    }

    /// Notes a read of an allocation, and of the allocatables in it.
    fn touch_whole(&mut self, alloc: AllocId) -> Result<(), Rule> {
        let cells = 0..self.memory[alloc].values.len() as i32;
        for (offset, kind) in self.memory[alloc].references(cells.clone()) {
            let target = self.memory.target(Address { alloc, offset });
            if let Some(target) = target.filter(|_| kind == Indirection::Allocatable) {
                self.touch_whole(target.first.alloc)?;
            }
        }
        self.touch(alloc, cells, false)
    }

    /// The implementation chooses the first default queue, so only one that was set can be asked for.
    pub(crate) fn default_queue(&mut self) -> Result<u8, Rule> {
        self.use_device()?;
        self.queues.default.ok_or(Rule::UndefinedRead)
    }

    pub(crate) fn set_queue(&mut self, queue: &Value) -> Result<(), Rule> {
        self.use_device()?;
        self.queues.default = Some(u8::try_from(self.eval(queue)?).map_err(|_| Rule::ClauseItem)?);
        Ok(())
    }

    /// Nothing says that queues survive the choice of a device, even the same one.
    pub(crate) fn set_device(&mut self) -> Result<(), Rule> {
        self.use_device()?;
        Rule::Unordered.require(!self.queues.is_busy())
    }
}
