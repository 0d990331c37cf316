//! Shows how a campaign is getting on: a bar on a terminal, and a line a minute in a log.

use std::{
    collections::HashSet,
    io::{self, Write},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use super::{contrast::shift_text, numbers::count};
use crate::campaign::{CampaignEvent, Pulse};

const STEPS: u64 = 1000;
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// Puts a campaign's events on standard error.
pub(crate) struct CampaignMeter {
    bar: ProgressBar,
    started: Instant,
    deadline: Option<Instant>,
    logged: Instant,
    warned: HashSet<String>,
}

impl CampaignMeter {
    /// For a run that starts now.
    pub(crate) fn new(deadline: Option<Instant>) -> Self {
        let style = ProgressStyle::with_template("{elapsed_precise} [{bar:24}] {percent:>3}% {wide_msg}");
        let bar = ProgressBar::new(STEPS).with_style(style.expect("a valid template").progress_chars("=> "));
        Self { bar, started: Instant::now(), deadline, logged: Instant::now(), warned: HashSet::new() }
    }

    /// Shows an event; a warning only once.
    pub(crate) fn show(&mut self, event: CampaignEvent) {
        self.say(&match event {
            CampaignEvent::Pulse(pulse) => return self.advance(pulse),
            CampaignEvent::Warning(warning) if self.warned.contains(&warning) => return,
            CampaignEvent::Warning(warning) => {
                self.say(&format!("warning: {warning}"));
                self.warned.insert(warning);
                return;
            }
            CampaignEvent::WaitingFor(node) => {
                format!("waiting to see whether the run on {node} is still alive")
            }
            CampaignEvent::NewEpoch(changes) => {
                format!("a new epoch begins, in which the affected seeds run again: {}", changes.join("; "))
            }
            CampaignEvent::Gained { stratum, features } => format!("{stratum} adds {}", features.join(", ")),
            CampaignEvent::Regression(cell) => {
                format!("regression on {}: {}", cell.toolchain, shift_text(&cell))
            }
            CampaignEvent::Found { finding, case, toolchain } => {
                format!("finding {finding} from {case} on {toolchain}")
            }
        });
    }

    /// Shows the share of the cases that is done or of the time that has passed, whichever is larger.
    fn advance(&mut self, Pulse { share, cases, cells, failed, undecided, found }: Pulse) {
        let elapsed = self.started.elapsed();
        let status = format!(
            "{}, {:.1} cases/s, {failed} failed, {undecided} undecided, {}",
            count(cells, "cell"),
            cases as f64 / elapsed.as_secs_f64(),
            count(found as u64, "finding"),
        );
        let whole = self.deadline.map(|deadline| deadline.saturating_duration_since(self.started));
        let share_of_time = whole.map_or(0.0, |whole| elapsed.div_duration_f64(whole));
        if self.bar.is_hidden() && self.logged.elapsed() >= LOG_INTERVAL {
            self.logged = Instant::now();
            self.say(&format!(
                "{}: {status}",
                humantime::format_duration(Duration::from_secs(elapsed.as_secs()))
            ));
        }
        self.bar.set_position((share.max(share_of_time).min(1.0) * STEPS as f64) as u64);
        self.bar.set_message(status);
    }

    /// Prints a line that stays. A log that cannot be written does not stop the campaign.
    fn say(&self, line: &str) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }
}

impl Drop for CampaignMeter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
