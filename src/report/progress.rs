//! Shows how a reduction is getting on.

use std::{thread, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::reduce::{Progress, Stage};

/// One line that changes on a terminal; in a log, a line for each step forward.
pub(crate) struct ReductionMeter {
    bar: ProgressBar,
    logged: Mutex<Option<(Stage, usize)>>,
}

impl ReductionMeter {
    /// `subject` says what is being reduced.
    pub(crate) fn new(subject: &str) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {prefix}: {msg} ({elapsed})").expect("a valid template");
        let bar = ProgressBar::new_spinner().with_style(style).with_prefix(subject.to_owned());
        // The library's own ticker panics where no thread can start.
        let alive = bar.downgrade();
        let _ = thread::Builder::new().spawn(move || {
            while alive.upgrade().map(|bar| bar.tick()).is_some() {
                thread::sleep(Duration::from_millis(200));
            }
        });
        Self { bar, logged: Mutex::default() }
    }

    /// Takes note of a step.
    pub(crate) fn show(&self, Progress { stage, lines, compiler_runs }: Progress) {
        let message = format!("{stage}, {lines} lines after {compiler_runs} compiler runs");
        let last = self.logged.lock().replace((stage, lines));
        if self.bar.is_hidden() && last != Some((stage, lines)) {
            eprintln!("{}: {message}", self.bar.prefix());
        }
        self.bar.set_message(message);
    }
}

impl Drop for ReductionMeter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
