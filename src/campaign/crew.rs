//! The threads of a campaign.
//!
//! Generating or checking a huge program cannot be interrupted. So all work is on threads that the
//! caller can leave behind, which costs no more than a kill does.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use super::{
    Campaign, CampaignError, CampaignEvent, Summary,
    event::Listener,
    folder::ShardFiles,
    logbook::Logbook,
    resume::resume,
    schedule::{Assignment, TurnEnd},
    selection::select,
    steering::Steering,
    worker::Worker,
};
use crate::{
    base::process::Cancel,
    casebook::Casebook,
    journal::Shard,
    known::{HazardStore, Known},
};

/// How often progress is told and idle workers look for cancellation.
const TICK: Duration = Duration::from_millis(200);
/// How long work gets to stop by itself.
const GRACE: Duration = Duration::from_secs(3);

/// What the caller's thread is sent.
enum Dispatch {
    Event(CampaignEvent),
    End(Box<Result<Summary, CampaignError>>),
}

/// Runs a campaign until the cases are done and their failures decided, the deadline passes or the
/// runner is cancelled.
pub(crate) fn run(
    campaign: Campaign,
    mut listen: impl FnMut(CampaignEvent),
) -> Result<Summary, CampaignError> {
    let signal = campaign.runner.cancel();
    let stop = campaign.options.deadline.map_or_else(|| signal.child(), |end| signal.until(end));
    let (mut grace, (sender, receiver)) = (Grace::new(&stop), mpsc::channel());
    let conductor = move || {
        // Nobody listens any more to a campaign that was left behind.
        let tell = |event| drop(sender.send(Dispatch::Event(event)));
        let end = |result| drop(sender.send(Dispatch::End(Box::new(result))));
        let result = conduct(&campaign, stop, &tell, |summary| end(Ok(summary)));
        drop(campaign);
        end(result);
    };
    thread::Builder::new().spawn(conductor).map_err(CampaignError::Thread)?;
    let mut has_begun = false;
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(Dispatch::End(result)) => return *result,
            Ok(Dispatch::Event(event)) => {
                has_begun |= matches!(event, CampaignEvent::Pulse(_));
                listen(event);
            }
            Err(RecvTimeoutError::Timeout) if has_begun || !grace.has_run_out() => {}
            Err(RecvTimeoutError::Timeout) => return Err(CampaignError::Stopped),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(CampaignError::Fault("this campaign".to_owned()));
            }
        }
    }
}

/// Opens the folder and has the workers work. `end_early` gets the summary if some do not stop in time.
fn conduct(
    campaign: &Campaign,
    stop: Cancel,
    tell: Listener<'_>,
    end_early: impl FnOnce(Summary),
) -> Result<Summary, CampaignError> {
    let casebook = Casebook::new(&campaign.catalog);
    let (epoch, mut wanted) = select(campaign, &casebook, tell)?;
    let (files, manifest) = ShardFiles::open(campaign, &epoch, &stop, tell)?;
    let (options, catalog) = (&campaign.options, &campaign.catalog);
    let known = Known::new(HazardStore::open(&options.out, options.homes.clone(), catalog)?, catalog);
    let steers = epoch.strata.keys().any(|stratum| casebook.is_steered(stratum));
    let steering = steers.then(|| Steering::new(campaign, &casebook, &known.store));
    if let Some(seeds) = steering.as_ref().map(Steering::first_seeds).transpose()? {
        let steered = wanted.iter_mut().filter(|((stratum, _), _)| campaign.is_steered(stratum));
        steered.for_each(|(_, wanted)| wanted.clone_from(&seeds));
    }
    let resumed = resume(campaign, &manifest, &epoch, wanted, tell)?;
    let logbook = Mutex::new(Logbook::new(campaign, stop.clone(), files, resumed));
    let worker = Worker::new(campaign, stop.clone(), (&known, &casebook), &manifest, &epoch, &logbook, tell);
    let crew = Crew { worker, steering, logbook: &logbook, stop: &stop, changed: Condvar::new() };
    let has_ended = AtomicBool::new(false);
    thread::scope(|scope| {
        let start = || thread::Builder::new().spawn_scoped(scope, || crew.work());
        let mut threads = vec![start().map_err(CampaignError::Thread)?];
        // Fewer threads only do the same work more slowly.
        threads.extend((1..campaign.workers()).map_while(|_| start().ok()));
        if options.shard != Shard::WHOLE && options.reduces {
            let serve = || crew.worker.serve_neighbours(|| !stop.is_cancelled() && !has_ended.load(Relaxed));
            thread::Builder::new().spawn_scoped(scope, serve).map_err(CampaignError::Thread)?;
        }
        let mut grace = Grace::new(&stop);
        while !threads.iter().all(|thread| thread.is_finished()) {
            if grace.has_run_out() {
                end_early(crew.close());
                return Err(CampaignError::Stopped);
            }
            let mut logbook = logbook.lock();
            tell(CampaignEvent::Pulse(logbook.pulse()));
            crew.changed.wait_for(&mut logbook, TICK);
        }
        has_ended.store(true, Relaxed);
        Ok(crew.close())
    })
}

/// The wait for work that has been asked to stop.
struct Grace {
    stop: Cancel,
    since: Option<Instant>,
}

impl Grace {
    fn new(stop: &Cancel) -> Self {
        Self { stop: stop.clone(), since: None }
    }

    fn has_run_out(&mut self) -> bool {
        self.stop.is_cancelled() && self.since.get_or_insert_with(Instant::now).elapsed() >= GRACE
    }
}

struct Crew<'l, 'a> {
    worker: Worker<'l, 'a>,
    steering: Option<Steering<'l>>,
    logbook: &'l Mutex<Logbook<'a>>,
    stop: &'l Cancel,
    changed: Condvar,
}

impl Crew<'_, '_> {
    fn work(&self) {
        while let Some(job) = self.next_job() {
            let started = Instant::now();
            match job {
                Assignment::Cases { cases, dialect, toolchain } => {
                    let due = || cases.iter().filter(|case| case.due.toolchains.contains(&toolchain));
                    let name = || due().map(|case| case.due.case.to_string()).collect::<Vec<_>>().join(" ");
                    self.guarded(name, || self.worker.run_cases(due().collect(), dialect, toolchain));
                    let count = due().count();
                    self.logbook.lock().schedule.finish_cases(toolchain, dialect, count, started.elapsed());
                }
                Assignment::Triage { sitting, failure, width } => {
                    let stop = sitting
                        .slow_turn
                        .map_or(self.stop.clone(), |turn| self.stop.until(started + turn.length));
                    let decide = || self.worker.decide((*failure).clone(), width, stop.clone());
                    let end = match self.guarded(|| failure.cell.case.clone(), decide) {
                        true => TurnEnd::Settled,
                        false if stop.is_cancelled() => TurnEnd::Adjourned(*failure),
                        false => TurnEnd::Undecided(*failure),
                    };
                    let seeds = self.steering.as_ref().map(Steering::new_seeds).transpose();
                    let mut logbook = self.logbook.lock();
                    if let Some(seeds) = logbook.stored(seeds).flatten().filter(|seeds| !seeds.is_empty()) {
                        logbook.schedule.plan.offer(&seeds);
                    }
                    logbook.schedule.finish_triage(sitting, end, started.elapsed());
                }
            }
            self.changed.notify_all();
        }
        self.changed.notify_all();
    }

    fn next_job(&self) -> Option<Assignment> {
        let mut logbook = self.logbook.lock();
        while !self.stop.is_cancelled() {
            if let Some(spoilt) = logbook.schedule.take_retries() {
                logbook.withdraw(spoilt);
            }
            match logbook.schedule.next() {
                None if !logbook.schedule.is_over() => {}
                job => return job,
            }
            self.changed.wait_for(&mut logbook, TICK);
        }
        None
    }

    /// Does a job so that a fault of ours loses that job and not the night.
    fn guarded<T: Default>(&self, name: impl Fn() -> String, job: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| {
            self.logbook.lock().trouble.get_or_insert_with(|| CampaignError::Fault(name()));
            T::default()
        })
    }

    fn close(&self) -> Summary {
        self.worker.keep_support_tables();
        self.logbook.lock().close()
    }
}
