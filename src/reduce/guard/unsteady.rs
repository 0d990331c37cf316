//! Finds the lines of a program's output that no two runs need have in common.

use std::collections::BTreeSet;

use strum::VariantArray;

use super::inspection::{Inspection, Shake, limit_after};
use crate::{
    base::process::Cancelled,
    run::{Launch, Outcome, Request, Runner, Sample},
    toolchain::{Shortcut, Toolchain},
};

/// Runs a host build that has `shaker.c` under each shake, and widens the leeway of `sample` to what changes.
/// From then on `check` has the shakes that its output withstands.
pub(super) fn shake(
    runner: &Runner,
    check: &mut Inspection<'_>,
    sample: &mut Sample,
) -> Result<(), Cancelled> {
    if check.limit.is_none() || check.shakes.is_none() {
        return Ok(());
    }
    let (build, mut outputs) = (check.build(runner, sample)?, Vec::new());
    let usual = build.run(&check.launch(sample, None))?.stdout;
    for &shake in Shake::VARIANTS {
        let result = build.run(&check.launch(sample, Some(shake)))?;
        outputs.extend((result.outcome == Outcome::Correct).then_some((shake, result.stdout)));
    }
    let leeway = sample.leeway_mut();
    for (shake, output) in &outputs {
        match shake {
            Shake::Clock | Shake::Choices => leeway.leave_out(&usual, output),
            Shake::Up | Shake::Down if leeway.tolerance.is_none() => leeway.allow_for(&usual, output),
            Shake::Up | Shake::Down => {}
        }
    }
    outputs.retain(|(_, output)| leeway.agree(&usual, output));
    check.shakes = Some(outputs.into_iter().map(|(shake, _)| shake).collect());
    Ok(())
}

/// The forms of the lines that change from run to run on `toolchain`, or with the number of threads. It is built
/// without optimisation, which hides races.
pub(crate) fn changing_forms(
    runner: &Runner,
    toolchain: &Toolchain,
    sample: &Sample,
) -> Result<BTreeSet<String>, Cancelled> {
    let shortcut = Shortcut { is_unoptimised: toolchain.optimises(), ..Shortcut::default() };
    let build = runner.build(toolchain, &Request { shortcut, in_series: true, ..sample.request() })?;
    let launch = Launch { expected: None, ..sample.launch() };
    let (first, mut forms) = (build.run(&launch)?, BTreeSet::new());
    for threads in ["1", "7", "7"].into_iter().filter(|_| first.outcome == Outcome::Correct) {
        let env = vec![("OMP_NUM_THREADS".to_owned(), threads.to_owned())];
        let again =
            build.run(&Launch { env, limit: Some(limit_after(toolchain, &first)), ..launch.clone() })?;
        if again.outcome == Outcome::Correct {
            forms.extend(sample.leeway().differing_forms(&first.stdout, &again.stdout));
        }
    }
    Ok(forms)
}
