//! Compares what someone's program prints with `--expect`, or else with the baseline's output.

use crate::{
    base::process::Cancelled,
    reduce::{calibrate, changing_forms},
    run::{Execution, Outcome, Runner, Sample, name_forms},
    toolchain::Toolchain,
};

/// What a result was compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Yardstick {
    Nothing,
    Expected,
    Baseline,
}

/// A result once its output has been looked at.
pub(super) struct Compared {
    pub(super) result: Execution,
    pub(super) yardstick: Yardstick,
    pub(super) note: Option<String>,
}

/// The runs of one file on several toolchains, whose output nothing has judged yet.
pub(super) struct FileRuns<'a> {
    pub(super) runner: &'a Runner,
    pub(super) toolchains: &'a [Toolchain],
    pub(super) results: Vec<&'a Execution>,
    /// The position of the baseline.
    pub(super) baseline: Option<usize>,
}

impl FileRuns<'_> {
    /// `hosts` can build it with the directives off.
    pub(super) fn compare(&self, sample: &Sample, hosts: &[Toolchain]) -> Result<Vec<Compared>, Cancelled> {
        let has_run = |at: &usize| self.results[*at].outcome == Outcome::Correct;
        let ran = || (0..self.results.len()).filter(has_run);
        // Without a baseline, the first output still serves for a remark.
        let model_at = self.baseline.filter(has_run).or(ran().next()).filter(|_| sample.expected.is_none());
        let model =
            sample.expected.as_deref().or(model_at.map(|at| &*self.results[at].stdout)).unwrap_or_default();
        let mut sample = sample.clone();
        let differing = |sample: &Sample| {
            Vec::from_iter(ran().filter(|at| sample.compare(model, &self.results[*at].stdout).is_some()))
        };
        if !differing(&sample).is_empty() {
            calibrate(self.runner, hosts, &mut sample)?;
        }
        let differs = differing(&sample);
        for at in model_at.filter(|_| !differs.is_empty()).into_iter().chain(differs) {
            let mut changing = changing_forms(self.runner, &self.toolchains[at], &sample)?;
            // A line that should be steady and is not is a failure.
            if Some(at) != model_at {
                changing = &changing - &sample.leeway().forms(model);
            }
            sample.leeway_mut().left_out.extend(changing);
        }
        Ok((0..self.results.len()).map(|at| self.compared(at, &sample, model, model_at)).collect())
    }

    fn compared(&self, at: usize, sample: &Sample, model: &str, model_at: Option<usize>) -> Compared {
        let (toolchain, result, leeway) = (&self.toolchains[at], self.results[at].clone(), sample.leeway());
        if result.outcome != Outcome::Correct {
            return Compared { note: advice(sample, &result), yardstick: Yardstick::Nothing, result };
        }
        let mismatch = sample.compare(model, &result.stdout);
        let is_mute = !leeway.counts_any(&result.stdout) && mismatch.is_none();
        let yardstick = match model_at {
            None if is_mute && !model.trim().is_empty() => Yardstick::Nothing,
            None => Yardstick::Expected,
            Some(model_at) if self.baseline == Some(model_at) && at != model_at && !is_mute => {
                Yardstick::Baseline
            }
            Some(_) => Yardstick::Nothing,
        };
        let mut notes = Vec::new();
        match yardstick {
            Yardstick::Nothing => {
                let why = match self.baseline {
                    _ if result.stdout.trim().is_empty() => "it prints nothing",
                    _ if is_mute => "no line of its output counts",
                    None => "there is no --expect or --baseline",
                    Some(baseline) if baseline == at => "it is the baseline",
                    Some(_) => "the baseline gives no output to compare with",
                };
                notes.push(format!("by its exit status alone, as {why}"));
                let other = mismatch.as_ref().zip(model_at.map(|at| &self.toolchains[at].name));
                notes.extend(other.map(|(it, name)| {
                    format!("it prints `{}` where {name} prints `{}`", it.observed, it.expected)
                }));
            }
            _ if mismatch.is_some() => {}
            _ => {
                notes.extend(
                    (yardstick == Yardstick::Baseline).then(|| "its output is the baseline's".to_owned()),
                );
                let how =
                    if leeway.tolerance.is_some() { "within the tolerance" } else { "only by rounding" };
                notes.extend(
                    leeway
                        .rounding(model, &result.stdout)
                        .map(|slight| format!("it differs {how}: {slight}")),
                );
            }
        }
        let left_out = leeway.trimmed_to([model, &result.stdout]).left_out;
        if !left_out.is_empty() && (yardstick != Yardstick::Nothing || is_mute) {
            notes.push(format!(
                "lines like {} change from run to run, and are left out",
                name_forms(&left_out)
            ));
        }
        Compared {
            result: result.with_mismatch(toolchain, mismatch.filter(|_| yardstick != Yardstick::Nothing)),
            yardstick,
            note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
        }
    }
}

/// What may explain a result that is no good run.
fn advice(sample: &Sample, result: &Execution) -> Option<String> {
    let said = result.stderr.to_lowercase();
    let lacks_input = ["no such file", "end of file", "cannot open", "could not open"]
        .iter()
        .any(|words| said.contains(words));
    let advice = match result.outcome {
        Outcome::Compiled if sample.compile_only => "it has no main program",
        Outcome::Rejected if result.log.contains("line-truncation") => {
            "`--flags-for gcc=-ffree-line-length-none` lifts the limit on a line's length"
        }
        outcome if outcome.executed() && lacks_input => {
            "it runs in a folder of its own; --input and --stdin give it what it reads"
        }
        _ if sample.flags.iter().any(|flag| result.refuses_option(flag)) => {
            "--flags-for gives a flag to one family only"
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
