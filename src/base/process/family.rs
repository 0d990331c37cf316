//! A child with all that it has started: its process group, and descendants that have left that.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use procfs::process::{Stat, all_processes};
use rustix::process::{Pid, Signal, kill_process};

/// How long one reading of every process serves all the children that are being watched.
pub(super) const CENSUS_LIFE: Duration = Duration::from_millis(250);

fn census() -> Vec<Stat> {
    all_processes().into_iter().flatten().filter_map(|process| process.ok()?.stat().ok()).collect()
}

fn members(census: &[Stat], leader: Pid) -> BTreeMap<i32, &Stat> {
    let mut family = BTreeMap::new();
    loop {
        let known = family.len();
        for process in census {
            if process.pgrp == leader.as_raw_pid() || family.contains_key(&process.ppid) {
                family.insert(process.pid, process);
            }
        }
        if family.len() == known {
            return family;
        }
    }
}

/// The memory that the family of a group's `leader` holds.
pub(super) fn resident_bytes(leader: Pid) -> u64 {
    static LATEST: Mutex<Option<(Instant, Vec<Stat>)>> = Mutex::new(None);
    let mut latest = LATEST.lock();
    latest.take_if(|(taken, _)| taken.elapsed() > CENSUS_LIFE);
    let (_, census) = latest.get_or_insert_with(|| {
        let census = census();
        (Instant::now(), census)
    });
    members(census, leader).values().map(|process| process.rss).sum::<u64>() * procfs::page_size()
}

/// Kills the family of a group's `leader`.
pub(super) fn kill(leader: Pid) {
    for id in members(&census(), leader).into_keys().filter_map(Pid::from_raw) {
        let _ = kill_process(id, Signal::KILL);
    }
}
