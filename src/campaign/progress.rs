//! Shows how a campaign is getting on: a bar on a terminal, and a line a minute in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const STEPS: u64 = 1000;
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Progress {
    bar: ProgressBar,
    started: Instant,
    deadline: Option<Instant>,
    logged: Instant,
}

impl Progress {
    pub fn new(deadline: Option<Instant>) -> Self {
        let style = ProgressStyle::with_template("{elapsed_precise} [{bar:24}] {percent:>3}% {wide_msg}");
        let bar = ProgressBar::new(STEPS).with_style(style.expect("a valid template").progress_chars("=> "));
        Self { bar, started: Instant::now(), deadline, logged: Instant::now() }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Shows the share of the cases that is done or of the time that has passed, whichever is larger.
    pub fn show(&mut self, share_of_cases: f64, status: String) {
        let share_of_time = self.deadline.map_or(0.0, |deadline| {
            self.elapsed().div_duration_f64(deadline.saturating_duration_since(self.started))
        });
        if self.bar.is_hidden() && self.logged.elapsed() >= LOG_INTERVAL {
            self.logged = Instant::now();
            self.say(&format!(
                "{}: {status}",
                humantime::format_duration(Duration::from_secs(self.elapsed().as_secs()))
            ));
        }
        self.bar.set_position((share_of_cases.max(share_of_time).min(1.0) * STEPS as f64) as u64);
        self.bar.set_message(status);
    }

    /// Prints a line that stays. A log that cannot be written does not stop the campaign.
    pub fn say(&self, line: &str) {
        use std::io::Write;
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{line}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
