use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Resource, getrlimit};

use super::{capture::KEPT_BYTES, *};

const TICK: Duration = Duration::from_millis(20);

fn shell(script: &str) -> Job {
    Job::new("sh", Path::new("/")).args(["-c", script])
}

fn finish(job: Job) -> Finished {
    job.run(&Cancel::new()).unwrap()
}

/// A killed process takes a moment to go, and stays a zombie where nothing reaps orphans.
fn ends_soon(id: &str) -> bool {
    (0..500).any(|_| {
        thread::sleep(TICK);
        std::fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z "))
    })
}

#[test]
fn reports_streams_and_endings() {
    let finished = finish(shell("echo out; echo err >&2; exit 3"));
    assert_eq!(
        (finished.ending, &*finished.stdout, &*finished.stderr),
        (Ending::Exited(3), "out\n", "err\n")
    );
    assert_eq!(finish(shell("kill -SEGV $$")).ending.to_string(), "killed by SIGSEGV");
    let missing = finish(Job::new("/no/such/compiler", Path::new("/")));
    assert!(missing.ending.to_string().starts_with("cannot run /no/such/compiler"));
}

#[test]
fn children_get_a_large_stack_and_no_core_file() {
    let stack = getrlimit(Resource::Stack).maximum.map_or(STACK_KIB, |bytes| STACK_KIB.min(bytes >> 10));
    assert_eq!(finish(shell("ulimit -s; ulimit -c")).stdout, format!("{stack}\n0\n"));
}

#[test]
fn a_background_process_does_not_outlive_its_parent() {
    let finished = finish(shell("sleep 1000 & echo $!"));
    assert!(finished.succeeded() && ends_soon(finished.stdout.trim()));
}

#[test]
fn the_time_limit_ends_descendants_in_other_groups_too() {
    let limit = Duration::from_millis(200);
    let job = shell("timeout 1000 sh -c 'echo $$ started; exec sleep 1000'; true");
    let finished = finish(job.limit(limit).heartbeat("started", Duration::from_secs(600)));
    assert_eq!(finished.ending, Ending::TimedOut(limit));
    assert!(ends_soon(finished.stdout.split(' ').next().unwrap()));
}

#[test]
fn a_flood_is_stopped_or_cut_in_the_middle() {
    assert_eq!(finish(shell("yes").whole_stdout(4 << 20)).ending, Ending::Flooded);
    let finished = finish(shell("echo first; yes | head -c 9000000; echo last"));
    assert!(finished.succeeded() && finished.stdout.len() < 2 * KEPT_BYTES);
    assert!(finished.stdout.starts_with("first\n") && finished.stdout.ends_with("last\n"));
}

#[test]
fn a_deadline_cancels_the_child_and_not_the_parent_token() {
    let parent = Cancel::new();
    let result = shell("sleep 1000").run(&parent.until(Instant::now() + TICK));
    assert_eq!((result.err(), parent.is_cancelled()), (Some(Cancelled), false));
}

#[test]
fn quoted_words_reach_a_command_unchanged() {
    let words = ["-march=sm_80", "", "a b", "it's", "$(false) `false` \\ \"", "*", "~", "x\ny"];
    let printed = finish(shell(&format!("printf '%s|' {}", shell_join(words)))).stdout;
    assert_eq!(printed, words.join("|") + "|");
}

#[test]
fn the_memory_of_descendants_counts() {
    let limit = 20 << 20;
    let job = shell("(text=$(yes | head -c 40000000); sleep 1000; echo ${#text}); true").memory(limit);
    assert_eq!(finish(job).ending, Ending::Swelled(limit));
}

#[test]
fn work_side_by_side_keeps_its_order_and_its_bound() {
    let threads = parking_lot::Mutex::new(std::collections::HashSet::new());
    let doubled = at_most(3, 0..500, |number| {
        threads.lock().insert(thread::current().id());
        2 * number
    });
    assert_eq!(doubled, Vec::from_iter((0..1000).step_by(2)));
    assert!(threads.lock().len() <= 3);
}
