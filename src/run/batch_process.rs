//! One process of a batch's executable.

use std::time::Duration;

use super::{
    Assurance, Build, Company, Execution, Launch, Outcome, compare, judge, run_limits, transcript::Transcript,
};
use crate::{
    base::process::{Cancelled, Ending},
    oracle::Checked,
    toolchain::{Target, Toolchain},
};

/// Runs a built batch from the case at `first`. Gives the results of the cases that it came to, at
/// least one, or else a failure that is no case's own.
pub(super) fn run_from(
    toolchain: &Toolchain,
    build: &Build<'_>,
    batch: &[&Checked],
    first: usize,
    (limit, company): (Option<Duration>, Company),
) -> Result<Result<Vec<Execution>, Execution>, Cancelled> {
    let (limits, cases) = (run_limits(toolchain, batch), &batch[first..]);
    let launch = Launch {
        limit: Some(limit.map_or(limits.in_batch, |limit| limit.min(limits.in_batch))),
        company,
        ..Launch::default()
    };
    let Some(run) = build.launch(&launch, Some(limits.start), &[first.to_string()])? else {
        return Ok(Ok(vec![build.result().clone(); cases.len()]));
    };
    let mut results = Vec::new();
    let finished = &run.finished;
    let transcript = Transcript::read(&finished.stdout, first);
    if transcript.on_device == Some(false) && toolchain.target != Target::Host {
        return Ok(Ok(vec![Execution::new(Outcome::HostFallback, "a region ran on the host"); cases.len()]));
    }
    let run_time = finished.elapsed
        / (transcript.ended.len() as u32 + u32::from(transcript.unfinished.is_some())).max(1);
    let judge = |ending, stdout, stderr, expected: Option<&str>| Execution {
        run_time,
        gpu: run.gpu.clone(),
        ..build.program.judge(
            toolchain,
            ending,
            [stdout, stderr],
            expected.and_then(|expected| compare(expected, stdout)),
        )
    };
    for (output, case) in transcript.ended.iter().zip(cases) {
        let mut result = judge(&Ending::Exited(0), output, "", Some(case.expected()));
        if result.outcome == Outcome::Correct && transcript.on_device.is_some() {
            result.assurance = Assurance::Vouched;
            build.note_good(&run);
        }
        results.push(result);
    }
    // A report that does not end the process belongs to no case in particular.
    let is_clean = judge::sanitizer_report(&finished.stderr).is_none();
    match (transcript.unfinished, cases.get(results.len())) {
        (Some(output), Some(case)) if is_clean => {
            results.push(judge(&finished.ending, output, &finished.stderr, Some(case.expected())));
        }
        (_, None) if finished.succeeded() && is_clean => {}
        _ => {
            // The device code did not load, say, or the heap was found broken at the exit.
            let mut execution = judge(&finished.ending, &finished.stdout, &finished.stderr, None);
            if execution.outcome == Outcome::Correct {
                execution =
                    Execution::new(Outcome::Environment, "the program ended well without running its cases");
            }
            let execution = build.checked(execution)?;
            if execution.outcome == Outcome::Environment && transcript.on_device.is_none() {
                return Ok(Ok(vec![execution; cases.len()]));
            }
            return Ok(Err(execution));
        }
    }
    Ok(Ok(results))
}
