//! The options that `reduce` and `replay` have for someone's own program.

use std::path::PathBuf;

use super::{Error, Result, cases::parse_dialect, program_input, split_flags};
use crate::{
    base::{self, InputError},
    ir::Dialect,
    run::{FamilyFlags, Leeway, LineFilter, Sample, Usage},
    source::Input,
    toolchain::{self, Preset, Toolchain},
};

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct ProgramOptions {
    /// What the program should print [default: what another toolchain prints]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) expect: Option<String>,
    /// Reals may differ by this share of their value [default: what rounding explains]
    #[arg(long, value_name = "REL", value_parser = parse_tolerance, allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// Compare only the lines that match this
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    only: Option<LineFilter>,
    /// A file or folder that the program reads; a file that its source names is found without this
    #[arg(long = "input", value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The program's standard input
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// The dialect to build it as [default: as its name and directives say]
    #[arg(long, value_parser = parse_dialect)]
    dialect: Option<Dialect>,
}

#[derive(clap::Args, Default, PartialEq)]
pub(super) struct FlagOptions {
    /// Further compiler flags
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) flags: Vec<String>,
    /// Further flags for one family of compilers, such as gcc=-fno-inline
    #[arg(long, value_name = "FAMILY=TEXT")]
    flags_for: Vec<String>,
}

fn parse_tolerance(text: &str) -> std::result::Result<f64, &'static str> {
    let tolerance = text.parse().ok().filter(|tolerance| (0.0..1.0).contains(tolerance));
    tolerance.ok_or("expected a share from 0 to below 1, such as 1e-6")
}

impl FlagOptions {
    pub(super) fn for_all(&self) -> Result<Vec<String>> {
        match &self.flags[..] {
            [] | [_] => split_flags(self.flags.first().map(String::as_str)),
            _ => Err(Error::new("a program of your own has one set of flags: give --flags once")),
        }
    }

    pub(super) fn by_family(&self) -> Result<FamilyFlags> {
        let mut by_family = FamilyFlags::new();
        for option in &self.flags_for {
            let (family, flags) =
                option.split_once('=').filter(|(family, _)| !family.is_empty()).ok_or_else(|| {
                    Error::new(format!(
                        "--flags-for takes FAMILY=TEXT, such as gcc=-fno-inline, and not `{option}`"
                    ))
                })?;
            by_family.entry(family.to_owned()).or_default().extend(split_flags(Some(flags))?);
        }
        Ok(by_family)
    }

    /// Refuses a family that neither a preset nor one of `toolchains` has, whose flags would reach no compiler.
    pub(super) fn check_families(&self, toolchains: &[Toolchain]) -> Result<()> {
        let here = toolchains.iter().map(|toolchain| toolchain.family.clone());
        let families = Vec::from_iter(here.chain(Preset::built_in_families()));
        match self.by_family()?.into_keys().find(|family| !families.contains(family)) {
            Some(family) => {
                Err(Error::new(format!("--flags-for: {}", base::unknown("family", &family, families))))
            }
            None => Ok(()),
        }
    }
}

impl ProgramOptions {
    /// Gives `input` the dialect that was asked for, or else says if another might be meant.
    pub(super) fn choose_dialect(&self, input: &mut Input) -> Result<()> {
        let (name, language) = (input.name(), input.dialect.language());
        match (self.dialect, &input.ambiguity) {
            (Some(dialect), _) if dialect.language() != language => {
                return Err(InputError::new(name, format!("a {language} file cannot be {dialect}")).into());
            }
            (Some(dialect), _) => input.dialect = dialect,
            (None, Some(ambiguity)) => eprintln!("note: {name}: {ambiguity}; --dialect chooses"),
            (None, None) => {}
        }
        Ok(())
    }

    /// `sample`, which was read from `paths`, as these options have it run and judged.
    pub(super) fn complete(&self, sample: Sample, paths: &[PathBuf], flags: &FlagOptions) -> Result<Sample> {
        let leeway = Leeway { tolerance: self.tolerance, only: self.only.clone(), ..Leeway::default() };
        if let Some((only, expected)) = self.only.as_ref().zip(self.expect.as_ref())
            && !leeway.counts_any(expected)
        {
            return Err(Error::new(format!("--only `{only}` matches no line of --expect")));
        }
        if sample.compile_only && self.expect.is_some() {
            let name = paths.last().map(|path| path.display().to_string()).unwrap_or_default();
            eprintln!(
                "note: {name} has no main program, so it is only compiled, and --expect is not checked"
            );
        }
        let usage = Usage {
            flags_for: flags.by_family()?,
            inputs: program_input::gather(&sample, paths, &self.inputs)?,
            stdin: self
                .stdin
                .as_deref()
                .map(|path| base::read_exactly(path, base::MAX_FILE_BYTES))
                .transpose()?
                .map(Into::into),
            leeway,
        };
        Ok(Sample {
            expected: self.expect.clone().filter(|_| !sample.compile_only),
            usage: Some(usage),
            ..sample
        })
    }
}

/// Names the variables that the program would have if it were run by hand, and lacks on one of `toolchains`.
pub(super) fn note_cleared_variables(toolchains: &[Toolchain]) {
    let records = Vec::from_iter(toolchains.iter().map(Toolchain::record));
    let is_lost = |(name, value): &(String, String)| {
        records.iter().any(|record| record.environment.get(name) != Some(value))
    };
    let names = Vec::from_iter(toolchain::cleared_variables().filter(is_lost).map(|(name, _)| name));
    if !names.is_empty() {
        eprintln!(
            "note: your {} cleared for compilers and programs; a toolchain's `env` in offsmith.toml sets a variable",
            names.join(", ") + if names.len() == 1 { " is" } else { " are" }
        );
    }
}
