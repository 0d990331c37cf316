//! The order of cases: dialects in step, and strata in their proportions at every moment.

use std::collections::BTreeMap;

use rangemap::RangeInclusiveSet;

use super::Duty;
use crate::{generate::CaseId, ir::Dialect, journal::Shard};

/// Seeds, held as ranges so that a long campaign's take little room.
pub(super) type Seeds = RangeInclusiveSet<u64>;

/// The cases of one stratum in one dialect, by rising seed.
pub(super) struct Stream {
    stratum: String,
    weight: u32,
    /// Whether it gains seeds, low ones too, as bugs are found. It then wants only those that it has not passed.
    is_steered: bool,
    wanted: Seeds,
    /// By toolchain, the seeds that are done or have been handed out.
    done: Vec<Seeds>,
    next: Option<u64>,
    passed: u64,
}

impl Stream {
    pub(crate) fn new(stratum: String, weight: u32, wanted: Seeds, done: Vec<Seeds>) -> Self {
        Self { stratum, weight, is_steered: false, wanted, done, next: None, passed: 0 }
    }

    pub(super) fn steered(self, is_steered: bool) -> Self {
        Self { is_steered, ..self }
    }

    /// The first wanted seed of `shard` that is not below `seed`.
    fn seek(&self, mut seed: u64, shard: Shard) -> Option<u64> {
        loop {
            let range = self.wanted.overlapping(seed..=u64::MAX).next()?;
            seed = shard.next_seed(seed.max(*range.start()))?;
            if self.wanted.contains(&seed) {
                return Some(seed);
            }
        }
    }
}

/// A case that some toolchains have yet to run.
#[derive(Debug)]
pub(super) struct Due {
    pub case: CaseId,
    /// Those toolchains, by position.
    pub toolchains: Vec<usize>,
}

/// The cases that are still to be handed out.
pub(super) struct Plan {
    streams: BTreeMap<Dialect, Vec<Stream>>,
    duties: Vec<Duty>,
    shard: Shard,
    remaining: u64,
}

impl Plan {
    pub(crate) fn new(streams: BTreeMap<Dialect, Vec<Stream>>, duties: Vec<Duty>, shard: Shard) -> Self {
        let mut plan = Self { streams, duties, shard, remaining: 0 };
        plan.rewind();
        plan
    }

    /// Goes back to the start, so that the cases that were reopened come up.
    pub(crate) fn rewind(&mut self) {
        for stream in self.streams.values_mut().flatten() {
            stream.next = stream.seek(0, self.shard);
            stream.passed = if stream.is_steered { stream.passed } else { 0 };
        }
        let ranges = self.streams.values().flatten().flat_map(|stream| stream.wanted.iter());
        self.remaining = ranges.map(|range| self.shard.share_of(range)).fold(0, u64::saturating_add);
    }

    /// Gives the steered strata more seeds. One that had run out does not make up for the turns that it missed.
    pub(super) fn offer(&mut self, seeds: &Seeds) {
        for streams in self.streams.values_mut() {
            let progress = |stream: &Stream| stream.passed / u64::from(stream.weight);
            let turns = streams.iter().map(progress).max().unwrap_or(0);
            for stream in streams.iter_mut().filter(|stream| stream.is_steered) {
                stream.wanted.extend(seeds.iter().cloned());
                stream.next = stream.seek(0, self.shard);
                stream.passed = stream.passed.max(turns * u64::from(stream.weight));
                let added = seeds.iter().map(|range| self.shard.share_of(range));
                self.remaining = added.fold(self.remaining, u64::saturating_add);
            }
        }
    }

    /// Notes that a case that was handed out is still due on a toolchain.
    pub(crate) fn reopen(&mut self, case: &CaseId, toolchain: usize) {
        let mut streams = self.streams.get_mut(&case.dialect).into_iter().flatten();
        if let Some(stream) = streams.find(|stream| stream.stratum == case.stratum) {
            stream.done[toolchain].remove(case.seed..=case.seed);
            stream.wanted.insert(case.seed..=case.seed);
        }
    }

    /// How many cases it has not come to, whether or not they are done.
    pub(crate) fn remaining(&self) -> u64 {
        self.remaining
    }

    /// Whether it has come to every case.
    pub(super) fn is_through(&self) -> bool {
        self.streams.values().flatten().all(|stream| stream.next.is_none())
    }

    /// The dialect that is furthest behind, of those with a case that is due.
    pub(crate) fn next_dialect(&mut self) -> Option<Dialect> {
        for dialect in Dialect::ALL {
            while self.peek(dialect).is_some_and(|(_, due)| due.toolchains.is_empty()) {
                self.pass(dialect);
            }
        }
        let open =
            self.streams.iter().filter(|(_, streams)| streams.iter().any(|stream| stream.next.is_some()));
        let passed = |streams: &[Stream]| streams.iter().map(|stream| stream.passed).sum::<u64>();
        open.min_by_key(|(_, streams)| passed(streams)).map(|(dialect, _)| *dialect)
    }

    /// The next cases of a dialect that are due, at most `count`.
    pub(crate) fn take(&mut self, dialect: Dialect, count: usize) -> Vec<Due> {
        std::iter::from_fn(|| self.pass(dialect))
            .filter(|due| !due.toolchains.is_empty())
            .take(count)
            .collect()
    }

    /// The next case of the stream that is furthest behind its share, and that stream's position.
    fn peek(&self, dialect: Dialect) -> Option<(usize, Due)> {
        let open = self.streams.get(&dialect)?.iter().enumerate().filter(|(_, stream)| stream.next.is_some());
        let lead = |a: &Stream, b: &Stream| u128::from(2 * a.passed + 1) * u128::from(b.weight);
        let (position, stream) = open.min_by(|(_, a), (_, b)| lead(a, b).cmp(&lead(b, a)))?;
        let seed = stream.next?;
        let case = CaseId { stratum: stream.stratum.clone(), dialect, seed };
        let is_due = |at: &usize| self.duties[*at].takes(&case) && !stream.done[*at].contains(&seed);
        let toolchains = (0..self.duties.len()).filter(is_due).collect();
        Some((position, Due { case, toolchains }))
    }

    fn pass(&mut self, dialect: Dialect) -> Option<Due> {
        let (position, due) = self.peek(dialect)?;
        let stream = &mut self.streams.get_mut(&dialect)?[position];
        stream.next = due.case.seed.checked_add(1).and_then(|seed| stream.seek(seed, self.shard));
        due.toolchains.iter().for_each(|at| stream.done[*at].insert(due.case.seed..=due.case.seed));
        if stream.is_steered {
            stream.wanted.remove(due.case.seed..=due.case.seed);
        }
        stream.passed += 1;
        self.remaining = self.remaining.saturating_sub(1);
        Some(due)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(weights: &[(&str, u32)], done: &[Seeds], shard: Shard) -> Plan {
        let stream = |(name, weight): &(&str, u32)| {
            Stream::new(name.to_string(), *weight, [1..=u64::MAX].into(), done.to_vec())
        };
        Plan::new(
            [Dialect::OmpC, Dialect::AccC].map(|d| (d, weights.iter().map(stream).collect())).into(),
            vec![Duty::Every; done.len()],
            shard,
        )
    }

    #[test]
    fn strata_keep_their_proportions_and_dialects_keep_in_step() {
        let mut plan = plan(&[("core", 3), ("alloc", 1)], &[Seeds::default()], Shard::WHOLE);
        let mut cases = Vec::new();
        for _ in 0..100 {
            let dialect = plan.next_dialect().unwrap();
            cases.extend(plan.take(dialect, 5).into_iter().map(|due| due.case));
            let count = |wanted: &dyn Fn(&CaseId) -> bool| cases.iter().filter(|case| wanted(case)).count();
            assert!((4 * count(&|case| case.stratum == "alloc")).abs_diff(cases.len()) <= 4);
            assert!((2 * count(&|case| case.dialect == Dialect::OmpC)).abs_diff(cases.len()) <= 5);
        }
    }

    #[test]
    fn a_steered_stratum_takes_its_share_from_when_it_has_seeds_and_the_lowest_first() {
        let stream = |name: &str, wanted| Stream::new(name.to_owned(), 1, wanted, vec![Seeds::new()]);
        let streams = vec![stream("core", [1..=u64::MAX].into()), stream("near", Seeds::new()).steered(true)];
        let mut plan = Plan::new([(Dialect::OmpC, streams)].into(), vec![Duty::Every], Shard::WHOLE);
        let steered_among = |plan: &mut Plan, count| {
            let cases = plan.take(Dialect::OmpC, count).into_iter().map(|due| due.case);
            Vec::from_iter(cases.filter(|case| case.stratum == "near").map(|case| case.seed))
        };
        assert!(steered_among(&mut plan, 20).is_empty());
        plan.offer(&[100..=109].into());
        assert_eq!(steered_among(&mut plan, 4), [100, 101]);
        plan.offer(&[50..=50].into());
        plan.rewind();
        assert_eq!(steered_among(&mut plan, 4), [50, 102]);
    }

    #[test]
    fn a_shard_tops_up_the_toolchains_that_are_behind() {
        let mut plan = plan(&[("core", 1)], &[[1..=7].into(), [1..=3].into()], "1/2".parse().unwrap());
        let due = plan.take(Dialect::OmpC, 3).into_iter().map(|due| (due.case.seed, due.toolchains));
        assert_eq!(due.collect::<Vec<_>>(), [(5, vec![1]), (7, vec![1]), (9, vec![0, 1])]);

        plan.reopen(&"core:omp-c:7".parse().unwrap(), 1);
        plan.rewind();
        let due = plan.take(Dialect::OmpC, 2).into_iter().map(|due| (due.case.seed, due.toolchains));
        assert_eq!(due.collect::<Vec<_>>(), [(7, vec![1]), (11, vec![0, 1])]);
    }
}
