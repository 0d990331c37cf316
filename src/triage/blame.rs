//! Finds the levels of optimisation at which a reproducer fails, and the pass or flag that it needs.

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use regex::Regex;

use super::controls::MISS;
use crate::{
    base::process::{Cancelled, side_by_side},
    finding::{Culprit, Finding, Optimisation, Standing, matrix},
    ir::Language,
    run::{Execution, Outcome, Request, Rig, Runner, Sample, Signature},
    toolchain::{LastStage, Shortcut, Toolchain},
};

const UNOPTIMISED: &str = "-O0";
const LEVELS: [&str; 4] = [UNOPTIMISED, "-O1", "-O2", "-O3"];
/// How many builds one search among GCC's flags or passes may take.
const MOST_BUILDS: usize = 48;
/// More switches than this name no culprit.
const MOST_SWITCHES: usize = 3;
/// A steady failure must stay away for this many runs, as for a control.
const RUNS: u32 = 3;

/// How `finding` depends on the optimiser of `toolchain`, which has its bug. `sample` is its reproducer.
/// `None` if the machine got in the way.
pub(crate) fn blame(
    runner: &Runner,
    toolchain: &Toolchain,
    finding: &Finding,
    sample: &Sample,
) -> Result<Option<Optimisation>, Cancelled> {
    let seen = finding.outcome;
    let mut rig = Rig::watching_for(runner, toolchain, seen);
    if seen == Outcome::Hang {
        rig = rig.impatient_after(&Execution::new(seen, ""));
    }
    let runs = finding.reproduction.runs_to_see(MISS).max(if seen.is_build_failure() { 1 } else { RUNS });
    let sample = &Sample { needs: sample.needs.without_claims(), ..sample.clone() };
    let mut rebuilder = Rebuilder { rig, sample, signature: finding.signature(), runs, level: String::new() };

    let record = toolchain.record();
    let own =
        record.compiler(sample.dialect, sample.frontend()).into_iter().flat_map(|own| own.flags.clone());
    let usual = own.chain(sample.request().flags_on(&toolchain.family)).rfind(|flag| flag.starts_with("-O"));
    let usual = usual.unwrap_or(UNOPTIMISED.to_owned());
    let others = LEVELS.map(str::to_owned).into_iter().filter(|level| *level != usual);
    let tried = side_by_side(others, |level| Ok((level.clone(), rebuilder.standing(&[level])?)));
    let mut levels: BTreeMap<_, _> = tried.into_iter().collect::<Result<_, Cancelled>>()?;
    if levels.values().any(|standing| *standing == Standing::Unknown) {
        return Ok(None);
    }
    levels.insert(usual.clone(), Standing::Incorrect);

    // Any change of the code disturbs a flaky failure, and each slow build would cost minutes.
    let can_search = !finding.reproduction.is_flaky() && seen != Outcome::CompileTimeout;
    let culprit = if can_search && levels[UNOPTIMISED] == Standing::Correct {
        rebuilder.level = usual;
        match &*toolchain.family {
            "gcc" => rebuilder.gcc_culprit()?,
            "llvm" => rebuilder.llvm_culprit()?,
            _ => None,
        }
    } else {
        None
    };
    Ok(Some(Optimisation { toolchain: toolchain.name.clone(), levels, culprit }))
}

/// Builds of one reproducer with further flags.
struct Rebuilder<'a> {
    rig: Rig<'a>,
    sample: &'a Sample,
    signature: Signature,
    runs: u32,
    /// The level at which it fails unless a flag says otherwise.
    level: String,
}

impl Rebuilder<'_> {
    fn with(&self, flags: &[String]) -> Sample {
        let mut sample = self.sample.clone();
        // A family's own flags come last, and would override any others.
        let own = sample.usage.as_mut().and_then(|usage| usage.flags_for.get_mut(&self.rig.toolchain.family));
        own.unwrap_or(&mut sample.flags).extend_from_slice(flags);
        sample
    }

    fn standing(&self, flags: &[String]) -> Result<Standing, Cancelled> {
        let (toolchain, result) = (self.rig.toolchain, self.rig.verdict(&self.with(flags), self.runs)?);
        Ok(matrix::standing(&self.signature, &toolchain.family, toolchain, &result))
    }

    /// What the compiler prints when it is given `flags`.
    fn log(&self, flags: &[&str], stage: LastStage) -> Result<String, Cancelled> {
        let flags = Vec::from_iter(flags.iter().map(|flag| (*flag).to_owned()));
        let shortcut = Shortcut { stage, is_unoptimised: false };
        let request = Request { shortcut, compile_only: true, ..self.with(&flags).request() };
        Ok(self.rig.runner.build(self.rig.toolchain, &request)?.result().log.clone())
    }

    fn culprit(&self, name: String, workaround: Vec<String>) -> Culprit {
        Culprit { name, level: self.level.clone(), workaround }
    }

    /// A documented flag is the better workaround, so passes are searched only if no flag will do.
    fn gcc_culprit(&self) -> Result<Option<Culprit>, Cancelled> {
        let flags = |level| self.log(&[level, "-Q", "--help=optimizers"], LastStage::Compile);
        let (mut on, always) = (enabled_flags(&flags(&self.level)?), enabled_flags(&flags(UNOPTIMISED)?));
        on.sort_by_key(|flag| always.contains(flag));
        if let Some(found) = self.switch_off(&on, "-fno-")? {
            let workaround = found.iter().map(|flag| format!("-fno-{flag}")).collect();
            return Ok(Some(self.culprit(format!("-f{}", found.join(" or -f")), workaround)));
        }
        let passes = |level| self.log(&[level, "-fdump-passes"], LastStage::Compile);
        let (mut on, needed) = (active_passes(&passes(&self.level)?), active_passes(&passes(UNOPTIMISED)?));
        on.retain(|pass| !needed.contains(pass));
        Ok(self.switch_off(&on, "-fdisable-")?.map(|found| {
            let workaround = found.iter().map(|pass| format!("-fdisable-{pass}")).collect();
            self.culprit(format!("the pass {}", found.join(" or ")), workaround)
        }))
    }

    /// A few of `names` whose flags, which start with `prefix`, make it correct.
    fn switch_off(&self, names: &[String], prefix: &str) -> Result<Option<Vec<String>>, Cancelled> {
        let mut tried = HashMap::new();
        let mut standing = |off: Vec<String>| match tried.get(&off) {
            Some(known) => Ok(*known),
            None if tried.len() >= MOST_BUILDS => Ok(Standing::Incorrect),
            None => {
                let found =
                    self.standing(&Vec::from_iter(off.iter().map(|name| format!("{prefix}{name}"))))?;
                Ok(*tried.entry(off).or_insert(found))
            }
        };
        Ok(fewest(&[], names, &mut standing)?.filter(|found| found.len() <= MOST_SWITCHES))
    }

    /// Bisects the optional passes, which LLVM numbers as it runs them.
    fn llvm_culprit(&self) -> Result<Option<Culprit>, Cancelled> {
        static PASS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^BISECT: running pass \((\d+)\) (.+?) on ").expect("a valid pattern")
        });
        // With an offload target, clang hands a plain `-mllvm` on to a linker that may not know it.
        let spelt = |option: String| -> Vec<String> {
            let start: &[&str] = match self.sample.dialect.language() {
                Language::C => &["-Xclang", "-mllvm", "-Xclang"],
                Language::Fortran => &["-mllvm"],
            };
            start.iter().map(|word| (*word).to_owned()).chain([option]).collect()
        };
        let limited = |limit: i64| spelt(format!("-opt-bisect-limit={limit}"));
        let passes = |limit| -> Result<Vec<(i64, String)>, Cancelled> {
            let log =
                self.log(&Vec::from_iter(limited(limit).iter().map(String::as_str)), LastStage::Link)?;
            let found = PASS.captures_iter(&log);
            Ok(found.filter_map(|pass| Some((pass[1].parse().ok()?, pass[2].to_owned()))).collect())
        };
        let is_cured = |flags: &[String]| Ok(self.standing(flags)? == Standing::Correct);
        let Some(mut bad) = passes(-1)?.into_iter().map(|(number, _)| number).max() else { return Ok(None) };
        let mut good = 0;
        if !is_cured(&limited(good))? {
            return Ok(None);
        }
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *(if is_cured(&limited(middle))? { &mut good } else { &mut bad }) = middle;
        }
        if self.standing(&limited(bad))? != Standing::Incorrect {
            return Ok(None);
        }
        // Host and device are compiled apart, and each has a pass of that number.
        let suspects = passes(bad)?.into_iter().filter(|(number, _)| *number == bad);
        let mut suspects = Vec::from_iter(suspects.map(|(_, name)| name));
        suspects.dedup();
        for name in &suspects {
            let disabled = spelt(format!("-opt-disable={name}"));
            if is_cured(&disabled)? {
                return Ok(Some(self.culprit(format!("the pass {name}"), disabled)));
            }
        }
        Ok((!suspects.is_empty())
            .then(|| self.culprit(format!("the pass {}", suspects.join(" or ")), limited(good))))
    }
}

/// A part of `names` that cures the failure together with `given`. A set with which the build breaks in another way may
/// still hold one, since some passes depend on others.
fn fewest(
    given: &[String],
    names: &[String],
    standing: &mut dyn FnMut(Vec<String>) -> Result<Standing, Cancelled>,
) -> Result<Option<Vec<String>>, Cancelled> {
    let whole = standing([given, names].concat())?;
    if names.len() < 2 || whole == Standing::Incorrect {
        return Ok((whole == Standing::Correct && !names.is_empty()).then(|| names.to_vec()));
    }
    let (first, second) = names.split_at(names.len() / 2);
    for half in [first, second] {
        if let Some(found) = fewest(given, half, standing)? {
            return Ok(Some(found));
        }
    }
    if whole != Standing::Correct {
        return Ok(None);
    }
    let Some(early) = fewest(&[given, second].concat(), first, standing)? else { return Ok(None) };
    Ok(fewest(&[given, &early].concat(), second, standing)?.map(|late| [early, late].concat()))
}

/// The flags that `-Q --help=optimizers` lists as enabled, without `-f`. Switching off one about arithmetic would allow more.
fn enabled_flags(listing: &str) -> Vec<String> {
    let name =
        |line: &str| Some(line.trim().strip_prefix("-f")?.strip_suffix("[enabled]")?.trim().to_owned());
    let is_switch = |name: &String| {
        !name.starts_with("no-") && !["=", "math", "signed-zeros"].iter().any(|part| name.contains(part))
    };
    listing.lines().filter_map(name).filter(is_switch).collect()
}

/// The passes that run according to `-fdump-passes`, which indents each under the one that holds it.
fn active_passes(listing: &str) -> Vec<String> {
    let (mut active, mut holders) = (Vec::<String>::new(), Vec::<(usize, &str, bool)>::new());
    for (name, state) in listing.lines().filter_map(|line| line.split_once(':')) {
        let (depth, name, state) = (name.len() - name.trim_start().len(), name.trim(), state.trim());
        if !state.starts_with("ON") && !state.starts_with("OFF") {
            continue;
        }
        holders.retain(|(outer, ..)| *outer < depth);
        active.pop_if(|last| holders.last().is_some_and(|(_, holder, _)| holder == last));
        holders.push((depth, name, state.starts_with("ON")));
        // A name with a star cannot be switched off. Each source file has a listing of its own.
        let is_new = !name.contains(['*', ' ']) && active.iter().all(|known| known != name);
        if is_new && holders.iter().all(|(.., is_on)| *is_on) {
            active.push(name.to_owned());
        }
    }
    active
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_gets_past_broken_builds_and_finds_two_that_are_needed_together() {
        let names = Vec::from_iter((0..40).map(|number| number.to_string()));
        let search = |needed: &[&str], breaking: &str| {
            let mut standing = |off: Vec<String>| {
                let has = |name: &&str| off.iter().any(|own| own == name);
                Ok(match () {
                    () if has(&breaking) => Standing::FailsAnotherWay,
                    () if needed.iter().all(has) => Standing::Correct,
                    () => Standing::Incorrect,
                })
            };
            fewest(&[], &names, &mut standing).unwrap()
        };
        assert_eq!(search(&["17"], "16").unwrap(), ["17"]);
        assert_eq!(search(&["3", "31"], "").unwrap(), ["3", "31"]);
        assert_eq!(search(&["none"], "5"), None);
    }

    #[test]
    fn a_pass_runs_only_if_those_around_it_do() {
        let listing = "   *warn :  ON\n   ipa-early :  OFF\n      tree-ccp1 :  ON\n   tree-loop :  ON\n      \
                       tree-vect :  ON\n      tree-unswitch :  OFF\n   rtl-cse1 :  ON\na.c:3: warning: odd";
        assert_eq!(active_passes(listing), ["tree-vect", "rtl-cse1"]);
    }
}
