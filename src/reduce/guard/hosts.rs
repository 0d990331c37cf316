//! The host builds, with the directives off, that an original comes through.

use std::time::Duration;

use super::{
    super::Sanitised,
    inspection::{Inspection, Method, Shake},
    unsteady,
};
use crate::{
    base::process::Cancelled,
    ir::{Frontend, SourceKind},
    run::{Execution, Outcome, Runner, Sample},
    toolchain::Toolchain,
};

/// Valgrind would take too long over a program that runs longer than this under sanitizers.
const SLOWEST_FOR_VALGRIND: Duration = Duration::from_millis(500);

/// What the host builds make of an original.
#[derive(Default)]
pub(super) struct HostBuilds<'a> {
    pub(super) checks: Vec<Inspection<'a>>,
    /// The first that ran it, however that ended.
    pub(super) run: Option<(&'a Toolchain, Execution)>,
    /// A report of undefined behaviour.
    pub(super) objection: Option<String>,
}

/// Those of `all` that can serve, with `own` last: its failure may show even with the directives off.
fn candidates<'a>(all: &'a [Toolchain], own: Option<&Toolchain>, sample: &Sample) -> Vec<&'a Toolchain> {
    let hosts = all.iter().filter_map(|one| Sanitised::toolchain([one], sample.dialect));
    let mut hosts = Vec::from_iter(hosts.filter(|host| host.builds(sample.dialect, sample.frontend())));
    hosts.sort_by_key(|host| (own.is_some_and(|own| host.name == own.name), host.family != "gcc"));
    hosts
}

/// Widens the leeway of `sample` by what its output owes to clocks, rounding and an implementation's choices.
/// Gives its output with the directives off, if one of `all` can run it so.
pub(crate) fn calibrate(
    runner: &Runner,
    all: &[Toolchain],
    sample: &mut Sample,
) -> Result<Option<String>, Cancelled> {
    let found = first_to_run(runner, &candidates(all, None, sample), sample, Method::Optimised)?;
    let Some((mut check, result)) = found else { return Ok(None) };
    unsteady::shake(runner, &mut check, sample)?;
    Ok((result.outcome == Outcome::Correct).then_some(result.stdout))
}

impl<'a> HostBuilds<'a> {
    /// Finds the builds under sanitizers and with optimisation, and widens the leeway of `sample` as [`calibrate`] does.
    pub(super) fn find(
        runner: &Runner,
        all: &'a [Toolchain],
        own: &Toolchain,
        sample: &mut Sample,
    ) -> Result<Self, Cancelled> {
        let (hosts, mut found) = (candidates(all, Some(own), sample), Self::default());
        for method in [Method::Sanitisers, Method::Optimised] {
            let Some((mut check, result)) = first_to_run(runner, &hosts, sample, method)? else { continue };
            if let Some(report) = Sanitised::report(&result) {
                found.objection = Some(format!("a sanitizer reports `{}`", report.trim()));
            }
            unsteady::shake(runner, &mut check, sample)?;
            found.add(check, result, sample);
        }
        Ok(found)
    }

    /// What it prints, if it runs to its end.
    pub(super) fn output(&self) -> Option<&str> {
        self.run.as_ref().filter(|(_, run)| run.outcome == Outcome::Correct).map(|(_, run)| &*run.stdout)
    }

    /// Adds the builds that look for undefined values, which are worth their time only once there is a failure.
    pub(super) fn look_closer(&mut self, runner: &Runner, sample: &Sample) -> Result<(), Cancelled> {
        let Some((host, run)) = self.run.as_ref().filter(|_| self.output().is_some()) else { return Ok(()) };
        let has_time = run.run_time < SLOWEST_FOR_VALGRIND;
        let has_valgrind = has_time && !host.is_wrapped() && which::which("valgrind").is_ok();
        let hosts = [*host];
        for method in [Method::Refilled].into_iter().chain(has_valgrind.then_some(Method::Valgrind)) {
            let Some((check, result)) = first_to_run(runner, &hosts, sample, method)? else { continue };
            let is_undefined =
                |line: &&str| line.contains("uninitialised value") && !line.contains("created");
            if let Some(line) = result.stderr.lines().find(is_undefined) {
                let report = line.rsplit("==").next().unwrap_or(line).trim();
                self.objection = Some(format!("Valgrind reports `{report}`"));
            } else if result.outcome == Outcome::Correct {
                let other = self.output().and_then(|output| sample.compare(output, &result.stdout));
                if let Some(other) = other.filter(|_| method == Method::Refilled) {
                    let (usual, refilled) = (other.expected, other.observed);
                    self.objection = Some(format!(
                        "it prints `{usual}` or `{refilled}` as its undefined variables are filled"
                    ));
                }
                self.add(check, result, sample);
            }
        }
        Ok(())
    }

    /// A build that prints something else than those before it is only built.
    fn add(&mut self, mut check: Inspection<'a>, result: Execution, sample: &Sample) {
        if self.output().is_some_and(|output| sample.compare(output, &result.stdout).is_some()) {
            check.limit = None;
        }
        let is_better = self.run.is_none() || (self.output().is_none() && result.outcome == Outcome::Correct);
        if result.outcome.executed() && is_better {
            self.run = Some((check.toolchain, result));
        }
        self.checks.push(check);
    }
}

/// The strictest build by the first host that runs the original to its end or objects to it, or else by one that builds it.
fn first_to_run<'a>(
    runner: &Runner,
    hosts: &[&'a Toolchain],
    sample: &Sample,
    method: Method,
) -> Result<Option<(Inspection<'a>, Execution)>, Cancelled> {
    let mut building: Option<(Inspection<'a>, Execution)> = None;
    for toolchain in hosts {
        // Another target of the same compiler has nothing to add.
        if building.as_ref().is_some_and(|(check, _)| check.toolchain.family == toolchain.family) {
            continue;
        }
        let tiers = strictness(toolchain, sample, method);
        let is_shaken = method == Method::Optimised && !sample.compile_only;
        let shaken = tiers.iter().filter(|_| is_shaken).map(|flags| (flags, Some(Vec::<Shake>::new())));
        for (flags, shakes) in shaken.chain(tiers.iter().map(|flags| (flags, None))) {
            let check = Inspection { shakes, ..Inspection::new(method, toolchain, flags.clone()) };
            let result = check.run(runner, sample)?;
            if result.outcome == Outcome::Correct || Sanitised::report(&result).is_some() {
                return Ok(Some((check.after(&result), result)));
            } else if result.outcome.executed() || result.outcome == Outcome::Compiled {
                building = building.or(Some((check.after(&result), result)));
                break;
            }
        }
    }
    Ok(building)
}

/// Flags for a host build, strictest first. The original may itself trip a warning, or call the
/// run-time library.
fn strictness(toolchain: &Toolchain, sample: &Sample, method: Method) -> Vec<Vec<String>> {
    let (is_gcc, frontend) = (toolchain.family == "gcc", sample.frontend());
    // Undefined variables get values that show, by differing from those of the other builds. A loop whose
    // end is undefined runs only if that is positive.
    let values = match (method, frontend == Frontend::Fortran) {
        (Method::Sanitisers, false) => "-ftrivial-auto-var-init=pattern -D_GLIBCXX_ASSERTIONS",
        (Method::Sanitisers, true) => {
            "-finit-integer=77777 -finit-real=nan -finit-logical=true -finit-character=63 -finit-derived"
        }
        (Method::Refilled, false) => "-O0 -ftrivial-auto-var-init=zero",
        (Method::Refilled, true) => "-O0 -finit-local-zero -finit-derived",
        (Method::Optimised, _) => "-O2 -frounding-math",
        _ => "-O0",
    };
    let mut least = Vec::new();
    least.extend((is_gcc && !sample.compile_only).then_some("-lgomp"));
    // As the directives do, this keeps local arrays on the stack, where they start undefined.
    least.extend((frontend == Frontend::Fortran).then_some("-frecursive"));
    let is_free_form = |name: &str| SourceKind::of_name(name) == Some(SourceKind::FreeForm);
    least.extend(sample.sources.iter().any(|file| is_free_form(&file.name)).then_some(LONG_LINES));
    let usual = [&least[..], &Vec::from_iter(values.split(' '))].concat();
    let mut strict = [&usual[..], &["-Werror=uninitialized", "-Werror=return-type"]].concat();
    strict.extend((frontend != Frontend::Fortran).then_some("-Werror=format"));
    if frontend == Frontend::C {
        strict.extend(["-Werror=implicit", "-Werror=int-conversion", "-Werror=incompatible-pointer-types"]);
    }
    let doubts = if is_gcc { "-Werror=maybe-uninitialized" } else { "-Werror=sometimes-uninitialized" };
    let tiers = match method {
        Method::Sanitisers => vec![[&strict[..], &[doubts]].concat(), strict, usual, least],
        Method::Optimised => vec![[&strict[..], &[doubts]].concat(), strict, usual],
        _ => vec![usual],
    };
    tiers.into_iter().map(|flags| flags.into_iter().map(str::to_owned).collect()).collect()
}

/// Lifts gfortran's limit on the length of a line, which other compilers lack.
pub(super) const LONG_LINES: &str = "-ffree-line-length-none";
