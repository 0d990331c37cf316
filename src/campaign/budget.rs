//! Keeps probing to a small share of a campaign that has a deadline.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// The share of the workers' time that may go to finding out why cases are refused.
const SHARE: f64 = 0.25;
/// What is set aside for each investigation under way, whose cost is not known yet.
const RESERVE: Duration = Duration::from_secs(15);

/// The time for probing, which grows as the campaign runs.
pub(super) struct Budget {
    started: Instant,
    /// `None` where there is no limit.
    workers: Option<usize>,
    account: Mutex<Account>,
}

#[derive(Default)]
struct Account {
    spent: Duration,
    /// When each investigation under way began.
    open: Vec<Instant>,
}

impl Budget {
    pub fn new(workers: Option<usize>) -> Self {
        Self { started: Instant::now(), workers, account: Mutex::default() }
    }

    /// Does `work` if there is time for it.
    pub fn spend<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let Some(workers) = self.workers else { return Some(work()) };
        let (mut account, began) = (self.account.lock(), Instant::now());
        let owed: Duration = account.open.iter().map(|began| began.elapsed() + RESERVE).sum();
        // An investigation can run far past its reserve, so half of the workers always stay on cases.
        let is_crowded = account.open.len() >= workers.div_ceil(2);
        if is_crowded || account.spent + owed > self.started.elapsed().mul_f64(SHARE * workers as f64) {
            return None;
        }
        account.open.push(began);
        drop(account);

        let result = work();
        let mut account = self.account.lock();
        account.spent += began.elapsed();
        if let Some(position) = account.open.iter().position(|other| *other == began) {
            account.open.swap_remove(position);
        }
        Some(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_young_campaign_affords_one_investigation_at_a_time() {
        let nested = |budget: Budget| budget.spend(|| budget.spend(|| ()));
        assert_eq!(nested(Budget::new(Some(2))), Some(None));
        assert_eq!(nested(Budget::new(None)), Some(Some(())));

        let overdrawn = Budget::new(Some(2));
        overdrawn.account.lock().spent = Duration::from_secs(3600);
        assert_eq!(overdrawn.spend(|| ()), None);
    }
}
