//! A witness that needs no second compiler: the program with its directives off, under sanitizers.

use crate::{
    base::process::Cancelled,
    ir::{Dialect, Language},
    run::{Execution, Launch, Outcome, Request, Runner, Sample},
    toolchain::{Target, Toolchain},
};

/// What a host build with the directives off, under sanitizers, made of a sample.
#[derive(Clone, Debug)]
pub(crate) struct Sanitised {
    /// The toolchain whose compiler built it.
    pub toolchain: String,
    /// Its result.
    pub result: Execution,
}

impl Sanitised {
    /// Builds and runs `sample` with the first of `toolchains` that has sanitizers for its language.
    pub(crate) fn run<'t>(
        runner: &Runner,
        toolchains: impl IntoIterator<Item = &'t Toolchain>,
        sample: &Sample,
    ) -> Result<Option<Self>, Cancelled> {
        let Some(toolchain) = Self::toolchain(toolchains, sample.dialect) else { return Ok(None) };
        let mut request = Request { directives_off: true, ..sample.request() };
        let mut launch = Launch { expected: sample.expected.clone(), ..Launch::default() };
        Self::prepare_build(&mut request);
        Self::prepare_launch(&mut launch);
        Ok(Some(Self {
            toolchain: toolchain.name.clone(),
            result: runner.run(toolchain, &request, &launch)?,
        }))
    }

    /// The first of `toolchains` that has sanitizers for a dialect's language.
    pub(super) fn toolchain<'t>(
        toolchains: impl IntoIterator<Item = &'t Toolchain>,
        dialect: Dialect,
    ) -> Option<&'t Toolchain> {
        toolchains.into_iter().find(|toolchain| {
            let has_sanitizers = toolchain.family == "gcc"
                || (toolchain.family == "llvm" && dialect.language() == Language::C);
            has_sanitizers
                && matches!(toolchain.target, Target::Host | Target::Cpu)
                && toolchain.supports(dialect)
        })
    }

    /// Turns the sanitizers on.
    pub(super) fn prepare_build(request: &mut Request) {
        let fortran = request.dialect.language() == Language::Fortran;
        request
            .flags
            .extend(["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"].map(str::to_owned));
        request.flags.extend(fortran.then(|| "-fcheck=bounds,do,mem,pointer".to_owned()));
    }

    pub(super) fn prepare_launch(launch: &mut Launch) {
        // Memory that is never freed is legal.
        launch.env.push(("ASAN_OPTIONS".to_owned(), "detect_leaks=0".to_owned()));
    }

    /// The line in which a sanitizer reports an error.
    pub(super) fn report(result: &Execution) -> Option<&str> {
        let is_report =
            |line: &&str| line.contains("runtime error:") || line.contains("ERROR: AddressSanitizer:");
        result.stderr.lines().find(is_report)
    }

    /// What it holds against the program: a sanitizer's report or another answer. A build that
    /// fails, or sanitizers that cannot start, say nothing.
    pub(crate) fn objection(&self) -> Option<&str> {
        let report = Self::report(&self.result);
        report.or((self.result.outcome == Outcome::WrongAnswer).then_some(&self.result.message))
    }
}
