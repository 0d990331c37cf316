//! Lets a result count only if a trivial program still works on its toolchain afterwards. No list of
//! messages knows every outage.
//!
//! The trivial program is the dialect's canary. Any later result that shows as much stands in for it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    Assurance, Execution, Outcome, Reading, Request, Signature, canary,
    executable::Executable,
    execution::{Doubt, Proof},
    station::Station,
};
use crate::{
    base::process::Cancelled,
    ir::{Dialect, Frontend},
    toolchain::{LastStage, Shortcut, Toolchain},
};

/// In a series, good evidence serves for this long, or for `DEARER` times what it cost.
const TRUSTED: Duration = Duration::from_secs(5);
const DEARER: u32 = 20;

/// What the sentinel found wrong.
#[derive(Clone, Debug)]
enum Trouble {
    OnHost,
    Fails(String),
}

/// What is known about one proof. Each time is when the evidence began, so it tells of all before that.
#[derive(Debug, Default)]
struct Testimony {
    good: Option<Instant>,
    bad: Option<(Instant, Trouble)>,
    cost: Duration,
    /// Results that a good sentinel has followed. An outage speaks with words of its own.
    familiar: HashSet<Signature>,
}

impl Testimony {
    fn since(&self, time: Instant) -> Option<Result<(), Trouble>> {
        match &self.bad {
            Some((began, trouble)) if *began >= time => Some(Err(trouble.clone())),
            _ => (self.good >= Some(time)).then_some(Ok(())),
        }
    }
}

#[derive(Debug, Default)]
struct Post {
    testimony: Mutex<Testimony>,
    /// Held while the sentinel runs, so that all who wait share the next one.
    turn: Mutex<()>,
}

/// A toolchain's name and identity, a dialect, and the driver that builds it.
type Beat = (String, Dialect, Frontend);
/// With what is to be proved, and on which GPU.
type PostKey = (Beat, Proof, Option<String>);

fn beat(toolchain: &Toolchain, dialect: Dialect, frontend: Frontend) -> Beat {
    (format!("{} {}", toolchain.name, toolchain.identity()), dialect, frontend)
}

/// The sentinels of every toolchain and dialect, and for runs of every GPU.
#[derive(Debug, Default)]
pub(super) struct Sentinels {
    posts: Mutex<HashMap<PostKey, Arc<Post>>>,
    programs: Mutex<HashMap<Beat, Arc<Executable>>>,
}

impl Sentinels {
    fn post(&self, beat: Beat, proof: Proof, gpu: Option<&str>) -> Arc<Post> {
        let key = (
            beat,
            proof,
            gpu.filter(|_| matches!(proof, Proof::Runs | Proof::BuildsAndRuns)).map(str::to_owned),
        );
        Arc::clone(self.posts.lock().entry(key).or_default())
    }

    /// Keeps a canary that has been built, for the runs to come.
    pub(super) fn keep(&self, toolchain: &Toolchain, canary: Arc<Executable>) {
        self.programs.lock().insert(beat(toolchain, canary.dialect, canary.frontend), canary);
    }

    /// Takes note of a good result that began at `time`, and proves what the sentinel would.
    pub(super) fn note(
        &self,
        toolchain: &Toolchain,
        program: &Executable,
        proof: Proof,
        gpu: Option<&str>,
        time: Instant,
    ) {
        let post = self.post(beat(toolchain, program.dialect, program.frontend), proof, gpu);
        let mut testimony = post.testimony.lock();
        testimony.good = testimony.good.max(Some(time));
    }

    /// As [`Sentinels::vouch`], but a familiar result stays in doubt while the last evidence is fresh.
    pub(super) fn screen(
        &self,
        station: &Station,
        toolchain: &Toolchain,
        result: Execution,
    ) -> Result<Execution, Cancelled> {
        let Assurance::Pending(Doubt { dialect, frontend, proof, since }) = result.assurance else {
            return Ok(result);
        };
        let post = self.post(beat(toolchain, dialect, frontend), proof, result.gpu.as_deref());
        let testimony = post.testimony.lock();
        let is_fresh = |good: Instant| since.duration_since(good) < TRUSTED.max(testimony.cost * DEARER);
        let is_trusted = result.outcome != Outcome::Environment
            && testimony.good.is_some_and(is_fresh)
            && testimony.familiar.contains(&Signature::of_result(&result));
        drop(testimony);
        if is_trusted { Ok(result) } else { self.vouch(station, toolchain, result) }
    }

    /// `result` with its doubt settled.
    pub(super) fn vouch(
        &self,
        station: &Station,
        toolchain: &Toolchain,
        result: Execution,
    ) -> Result<Execution, Cancelled> {
        let Assurance::Pending(doubt) = result.assurance else { return Ok(result) };
        let post =
            self.post(beat(toolchain, doubt.dialect, doubt.frontend), doubt.proof, result.gpu.as_deref());
        let answer = loop {
            let turn = post.turn.try_lock_for(Duration::from_millis(20));
            if let Some(answer) = post.testimony.lock().since(doubt.since) {
                break answer;
            }
            station.cancel.check()?;
            if turn.is_some() {
                let began = Instant::now();
                let trouble = self.send(station, toolchain, doubt, result.gpu.as_deref())?;
                if trouble.is_some() {
                    toolchain.restore_cached_files();
                }
                let mut testimony = post.testimony.lock();
                match trouble {
                    Some(trouble) => testimony.bad = Some((began, trouble)),
                    None => {
                        (testimony.good, testimony.cost) = (testimony.good.max(Some(began)), began.elapsed())
                    }
                }
            }
        };
        let familiar = &mut post.testimony.lock().familiar;
        let Err(trouble) = answer else {
            familiar.insert(Signature::of_result(&result));
            return Ok(Execution { assurance: Assurance::Vouched, ..result });
        };
        familiar.clear();
        let (outcome, message) = match (result.outcome, trouble) {
            (Outcome::Environment, _) => (Outcome::Environment, result.message.clone()),
            (Outcome::Correct | Outcome::HostFallback, Trouble::OnHost) => {
                (Outcome::HostFallback, "a trivial program's region ran on the host".to_owned())
            }
            (_, Trouble::OnHost) => {
                (Outcome::Environment, "a trivial program's region ran on the host".to_owned())
            }
            (_, Trouble::Fails(reason)) => {
                (Outcome::Environment, format!("a trivial program fails: {reason}"))
            }
        };
        Ok(Execution { outcome, message, mismatch: None, assurance: Assurance::Outage, ..result })
    }

    /// Builds or runs the trivial program.
    fn send(
        &self,
        station: &Station,
        toolchain: &Toolchain,
        Doubt { dialect, frontend, proof, .. }: Doubt,
        gpu: Option<&str>,
    ) -> Result<Option<Trouble>, Cancelled> {
        if proof == Proof::Parses {
            let shortcut = Shortcut { stage: LastStage::Syntax, is_unoptimised: false };
            let parsed = Executable::build(
                station,
                toolchain,
                &Request { shortcut, ..canary::request(dialect, frontend) },
            )?
            .result;
            return Ok((parsed.outcome != Outcome::Compiled).then_some(Trouble::Fails(parsed.message)));
        }
        let kept = self.programs.lock().get(&beat(toolchain, dialect, frontend)).cloned();
        let program =
            match kept.filter(|kept| proof == Proof::Runs && kept.file().is_some_and(|file| file.exists())) {
                Some(kept) => kept,
                None => Arc::new(Executable::build(station, toolchain, &canary::request(dialect, frontend))?),
            };
        if program.result.outcome != Outcome::Compiled {
            return Ok(Some(Trouble::Fails(program.result.message.clone())));
        }
        self.keep(toolchain, Arc::clone(&program));
        if proof == Proof::Builds {
            return Ok(None);
        }
        let gpu = (0..toolchain.gpu_count()).find(|&index| toolchain.gpu_id(index) == gpu);
        Ok(match canary::read(station, toolchain, &program, gpu)? {
            Reading::Runs { .. } => None,
            Reading::Builds { reason, .. } if reason == canary::ON_HOST => Some(Trouble::OnHost),
            Reading::Builds { reason, .. } | Reading::Fails { reason, .. } => Some(Trouble::Fails(reason)),
        })
    }
}
