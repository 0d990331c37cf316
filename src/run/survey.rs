//! The account of a machine's toolchains that `doctor` gives.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use comfy_table::{Table, presets::NOTHING};
use serde::Serialize;

use super::{Examination, Reading};
use crate::{
    ir::{Dialect, Language},
    toolchain::{Definition, Preset, Target, ToolchainRecord},
};

/// What each toolchain can do, and how to add more: text when displayed, and JSON.
#[derive(Debug, Serialize)]
pub(crate) struct Survey {
    version: u32,
    toolchains: Vec<SurveyRow>,
    advice: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
enum Readiness {
    Runs,
    CompileOnly,
    Unusable,
}

#[derive(Debug, Serialize)]
struct SurveyRow {
    name: String,
    state: Readiness,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    dialects: Vec<Dialect>,
    canaries: BTreeMap<Dialect, Reading>,
    /// What to do about whatever does not work, or works only in part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remedies: Vec<String>,
    preset_tried: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<ToolchainRecord>,
}

/// One line on what installing gfortran or LLVM would add to `definitions`; `None` with both there.
pub(crate) fn what_is_missing(definitions: &[Definition]) -> Option<String> {
    let has = |family: &str, language| {
        let speaks = |definition: &Definition| definition.dialects().iter().any(|d| d.language() == language);
        definitions.iter().any(|definition| definition.family == family && speaks(definition))
    };
    let missing: Vec<&str> = [
        (has("gcc", Language::C), "gcc would add OpenMP and OpenACC in C, and a device on the CPU"),
        (has("gcc", Language::Fortran), "gfortran would add OpenMP and OpenACC in Fortran"),
        (
            has("llvm", Language::C) || has("llvm", Language::Fortran),
            "LLVM (clang, flang, libomp) would add a second family to test and to witness findings",
        ),
    ]
    .into_iter()
    .filter_map(|(present, text)| (!present).then_some(text))
    .collect();
    (!missing.is_empty()).then(|| format!("Installing {}.", missing.join("; ")))
}

/// How to get more toolchains than `definitions`.
pub(crate) fn advice(definitions: &[Definition]) -> Vec<String> {
    let mut advice = Vec::from_iter(what_is_missing(definitions));
    if !definitions.iter().any(|definition| matches!(definition.target, Target::Nvptx | Target::Amdgcn)) {
        advice.push(
            "GCC's offload compilers (gcc-N-offload-nvptx, gcc-N-offload-amdgcn) would add GPUs.".to_owned(),
        );
    }
    let presets: Vec<&str> = Preset::names().collect();
    advice.push(format!(
        "`offsmith init --preset P --module M` adds a vendor's compiler; P is one of {}.",
        presets.join(", ")
    ));
    advice.push("Any other compiler goes into offsmith.toml: see docs/toolchains.md.".to_owned());
    advice
}

fn remedies(Examination { definition, toolchain, readings }: &Examination) -> Vec<String> {
    let preset = definition.preset();
    let refusal =
        toolchain.as_ref().err().filter(|_| readings.is_empty()).map(|reason| (reason.as_str(), &[][..]));
    let troubles = refusal.into_iter().chain(readings.values().filter_map(Reading::trouble));
    let mut remedies = Vec::new();
    for (reason, said) in troubles {
        let remedy = preset.remedy(reason).or_else(|| preset.remedy(&said.join("\n")));
        let remedy = remedy.unwrap_or(
            "Correct the installation, or this toolchain's entry in offsmith.toml: see docs/toolchains.md.",
        );
        if !remedies.iter().any(|known| known == remedy) {
            remedies.push(remedy.to_owned());
        }
    }
    if let Ok(toolchain) = toolchain {
        let absent = toolchain.absent_libraries().iter();
        remedies.extend(absent.map(|name| {
            format!("Install lib{name}. Until then, the few programs that need it are `environment`.")
        }));
        remedies.extend(toolchain.guessed_arch().map(|arch| {
            format!(
                "No GPU is seen from here, so it builds for {arch}. `arch` in offsmith.toml chooses another."
            )
        }));
    }
    remedies
}

impl Survey {
    /// The account of `examined`, ending with `advice`.
    pub(crate) fn new(examined: &[Examination], advice: Vec<String>) -> Self {
        let row = |examination: &Examination| SurveyRow {
            name: examination.definition.name().to_owned(),
            state: match &examination.toolchain {
                Ok(toolchain) if toolchain.can_run() => Readiness::Runs,
                Ok(_) => Readiness::CompileOnly,
                Err(_) => Readiness::Unusable,
            },
            reason: examination.toolchain.as_ref().err().cloned(),
            dialects: examination
                .toolchain
                .as_ref()
                .map(|toolchain| toolchain.dialects())
                .unwrap_or_default(),
            canaries: examination.readings.clone(),
            remedies: remedies(examination),
            preset_tried: examination.definition.preset().tried(),
            record: examination.toolchain.as_ref().ok().map(|toolchain| toolchain.record()),
        };
        Self { version: 1, toolchains: examined.iter().map(row).collect(), advice }
    }
}

impl fmt::Display for SurveyRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.state)?;
        if let Some(record) = &self.record {
            write!(f, "; {}", record.build())?;
            if let Some(gpu) = &record.gpu {
                write!(f, "; {gpu}")?;
            }
            if record.visible_gpus.len() > 1 {
                write!(f, " x {}", record.visible_gpus.len())?;
            }
        }
        writeln!(f)?;
        if let Some(reason) = self.reason.as_ref().filter(|_| self.canaries.is_empty()) {
            writeln!(f, "  {}", reason.replace('\n', "\n    "))?;
        }
        let mut table = Table::new();
        table.load_style(NOTHING);
        for (dialect, reading) in &self.canaries {
            let compiler = self.record.as_ref().and_then(|record| record.compilers.get(dialect));
            let claim =
                compiler.and_then(|compiler| compiler.claimed).map(|v| format!("{} {v}", dialect.model()));
            let cxx = self.record.as_ref().and_then(|record| record.cxx.get(dialect));
            let commands = Vec::from_iter(compiler.into_iter().chain(cxx).map(|compiler| &*compiler.command));
            table.add_row([
                &dialect.to_string(),
                &commands.join(", "),
                &claim.unwrap_or_default(),
                &reading.to_string(),
            ]);
        }
        table.lines().try_for_each(|line| writeln!(f, " {}", line.trim_end()))?;
        // Dialects mostly fail alike.
        let mut shown = BTreeSet::new();
        for (dialect, (reason, said)) in
            self.canaries.iter().filter_map(|(dialect, reading)| Some((dialect, reading.trouble()?)))
        {
            if said.iter().any(|line| !reason.contains(line.trim())) && shown.insert(reason) {
                writeln!(f, "  For {dialect} it said:")?;
                said.iter().try_for_each(|line| writeln!(f, "    {line}"))?;
            }
        }
        self.remedies.iter().try_for_each(|remedy| writeln!(f, "  To do: {remedy}"))
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.toolchains.iter().try_for_each(|row| writeln!(f, "{row}"))?;
        self.advice.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
