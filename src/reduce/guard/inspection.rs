//! One way to build and run a written program, which it must come through.

use std::{collections::BTreeSet, time::Duration};

use super::super::Sanitised;
use crate::{
    base::process::{Cancelled, STACK_KIB},
    ir::SourceFile,
    run::{Build, Execution, Launch, Outcome, Request, Runner, Sample, Signature},
    toolchain::{Shortcut, Toolchain},
};

/// A candidate that runs this many times longer than the original has lost the way out of a loop.
const SLOWER: u32 = 10;
/// What a busy machine may add to any run.
const SHORTEST_LIMIT: Duration = Duration::from_secs(2);

/// How long a candidate may run on `toolchain`, where the original gave `result`.
pub(super) fn limit_after(toolchain: &Toolchain, result: &Execution) -> Duration {
    // A GPU's driver may have had the original in its cache.
    let shortest = if toolchain.definition().starts_slowly() { SHORTEST_LIMIT * 5 } else { SHORTEST_LIMIT };
    (result.run_time * SLOWER).max(shortest).min(toolchain.limits().run)
}

/// In the order in which a candidate meets them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Method {
    /// Another toolchain's usual build.
    Reference,
    /// A host build with the directives off, under sanitizers. Undefined variables hold a pattern.
    Sanitisers,
    /// The same optimised, which is when a compiler sees that a variable is undefined.
    Optimised,
    /// The same with other values in undefined variables.
    Refilled,
    /// The same under Valgrind, which sees every branch on an undefined value.
    Valgrind,
    /// The failing toolchain with neither directives nor optimisation.
    Plain,
}

/// What `shaker.c` changes in a run.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Shake {
    Clock,
    Choices,
    Up,
    Down,
}

/// A check that the original has passed.
#[derive(Clone)]
pub(in crate::reduce) struct Inspection<'a> {
    pub(super) method: Method,
    pub(super) toolchain: &'a Toolchain,
    pub(super) flags: Vec<String>,
    /// How long a candidate may run; `None` if it is only built.
    pub(super) limit: Option<Duration>,
    /// Whether it printed the expected output.
    pub(super) agrees: bool,
    /// What must not change its output, if it is built with `shaker.c`.
    pub(super) shakes: Option<Vec<Shake>>,
    /// The kinds of warning that the original got.
    pub(super) warnings: BTreeSet<Signature>,
}

/// What `own` makes of `sample` with neither directives nor optimisation, if it can run it so.
pub(super) fn plain_run<'a>(
    runner: &Runner,
    own: &'a Toolchain,
    sample: &Sample,
) -> Result<Option<(Inspection<'a>, Execution)>, Cancelled> {
    // The program may call the run-time library.
    for library in [None, Some(if own.family == "gcc" { "-lgomp" } else { "-lomp" })] {
        let check = Inspection::new(Method::Plain, own, Vec::from_iter(library.map(str::to_owned)));
        let result = check.run(runner, sample)?;
        if result.outcome.executed() {
            return Ok(Some((check.after(&result), result)));
        }
    }
    Ok(None)
}

fn warnings(result: &Execution) -> impl Iterator<Item = Signature> {
    let lines =
        result.log.lines().filter_map(|line| line.split_once("warning: ").or(line.split_once("Warning: ")));
    lines.map(|(_, warning)| Signature::new(Outcome::Rejected, warning))
}

impl<'a> Inspection<'a> {
    /// One whose run has the toolchain's whole limit.
    pub(super) fn new(method: Method, toolchain: &'a Toolchain, flags: Vec<String>) -> Self {
        Self {
            method,
            toolchain,
            flags,
            limit: Some(toolchain.limits().run),
            agrees: false,
            shakes: None,
            warnings: BTreeSet::new(),
        }
    }

    /// Itself for the candidates of an original that gave `result`.
    pub(super) fn after(self, result: &Execution) -> Self {
        let limit = (result.outcome == Outcome::Correct).then(|| limit_after(self.toolchain, result));
        Self { limit, warnings: warnings(result).collect(), ..self }
    }

    /// Whether a candidate with this result has come through. Much that a standard forbids gets only a warning.
    pub(super) fn is_passed(&self, result: &Execution) -> bool {
        result.outcome.passed()
            && Sanitised::report(result).is_none()
            && (self.method != Method::Sanitisers
                || warnings(result).all(|warning| self.warnings.contains(&warning)))
    }

    pub(super) fn build(&self, runner: &Runner, sample: &Sample) -> Result<Build<'a>, Cancelled> {
        let mut request = Request {
            directives_off: self.method != Method::Reference,
            in_series: true,
            shortcut: Shortcut { is_unoptimised: self.method == Method::Plain, ..Shortcut::default() },
            ..sample.request()
        };
        // This check's flags must come last.
        request.flags = request.flags_on(&self.toolchain.family);
        request.flags_for.clear();
        request.compile_only |= self.limit.is_none();
        if self.method == Method::Sanitisers {
            Sanitised::prepare_build(&mut request);
        }
        request.flags.extend(self.flags.iter().cloned());
        if self.shakes.is_some() {
            let text = include_str!("shaker.c").into();
            request.sources.push(SourceFile { name: "offsmith-shaker.c".to_owned(), text });
        }
        runner.build(self.toolchain, &request)
    }

    pub(super) fn launch(&self, sample: &Sample, shake: Option<Shake>) -> Launch {
        let mut launch = Launch { expected: None, limit: self.limit, ..sample.launch() };
        launch.env.extend(shake.map(|shake| ("OFFSMITH_SHAKE".to_owned(), shake.to_string())));
        match self.method {
            Method::Sanitisers => Sanitised::prepare_launch(&mut launch),
            // Fresh memory, also on a CPU device, holds zeros, which make many a mistake look right.
            Method::Reference | Method::Refilled => {
                launch.env.push(("MALLOC_PERTURB_".to_owned(), "165".to_owned()))
            }
            Method::Valgrind => {
                let stack = ["--main-stacksize", "--max-stackframe"]
                    .map(|name| format!("{name}={}", STACK_KIB << 10));
                let words =
                    ["valgrind", "-q", "--vgdb=no", "--error-exitcode=97", "--exit-on-first-error=yes"];
                launch.under = words.map(str::to_owned).into_iter().chain(stack).collect();
            }
            Method::Optimised | Method::Plain => {}
        }
        launch
    }

    pub(super) fn run(&self, runner: &Runner, sample: &Sample) -> Result<Execution, Cancelled> {
        self.build(runner, sample)?.run(&self.launch(sample, None))
    }

    /// What a reproducer that has passed it can claim.
    pub(super) fn sentence(&self) -> String {
        let name = &self.toolchain.name;
        let output = if self.agrees { " and prints the expected output" } else { "" };
        match (self.method, self.limit) {
            (Method::Reference, None) => format!("{name} accepts it."),
            (_, None) => format!("{name} builds it with the directives off."),
            (Method::Reference, _) => {
                format!(
                    "The reference {name}, with {} memory, runs it to its end{output}.",
                    self.toolchain.memory
                )
            }
            (Method::Sanitisers, _) => format!(
                "Built by {name} with the directives off, it is clean under AddressSanitizer and UBSan{output}."
            ),
            (Method::Optimised, _) => {
                format!("Optimised by {name} with the directives off, it runs to its end{output}.")
            }
            (Method::Refilled, _) => {
                "With the directives off, its output does not depend on undefined variables.".to_owned()
            }
            (Method::Valgrind, _) => "With the directives off, it is clean under Valgrind.".to_owned(),
            (Method::Plain, _) => {
                format!("{name} itself prints the expected output with the directives off.")
            }
        }
    }
}
