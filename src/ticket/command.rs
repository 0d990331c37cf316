//! The one command of a ticket, without what its program does not need, and what that command prints.

use std::sync::LazyLock;

use regex::Regex;

use super::{Ticket, subject::without_device};
use crate::{
    base::process::{STACK_KIB, shell_join, shell_quote},
    finding::INPUT,
    ir::{Language, Model},
    run::Outcome,
    toolchain::{CompilerRecord, EXECUTABLE, Target},
};

/// How many lines of output a ticket quotes, and how many characters of each.
const QUOTED: (usize, usize) = (10, 300);
/// How many of those may be frames of a stack.
const FRAMES: usize = 3;

impl Ticket {
    pub(super) fn compiler(&self) -> Option<&CompilerRecord> {
        self.row.toolchain.compiler(self.finding.reproducer.dialect, self.finding.reproducer.frontend())
    }

    /// Whether the reproducer has one of these words. One that a person wrote may have anything behind its macros.
    fn may_have(&self, words: &[&str]) -> bool {
        let has = |word: &&str| {
            self.finding.reproducer.sources.iter().any(|file| file.text.to_string().contains(word))
        };
        !self.finding.legality.oracle || words.iter().any(has)
    }

    pub(super) fn may_offload(&self) -> bool {
        self.finding.reproducer.dialect.model() == Model::OpenAcc || self.may_have(&["target"])
    }

    /// The line that builds the reproducer, without the CPU device.
    pub(super) fn build_command(&self) -> String {
        let (commands, own) = (without_device(&self.row.commands), self.compiler());
        let line = commands.build.first().map_or("", String::as_str);
        let driver = own.map_or("", |own| own.command.rsplit('/').next().unwrap_or_default());
        let words = Vec::from_iter(line.split(' '));
        // What comes before the driver enters the site's container.
        let start = words.iter().position(|word| word.rsplit('/').next() == Some(driver));
        let (driver, arguments) = start.map_or((words[0], &words[1..]), |at| (driver, &words[at + 1..]));
        let compiles_only = self.shows_in_compilation();
        let is_idle = |flag: &&str| {
            let is_the_toolchains = own.is_some_and(|own| own.flags.iter().any(|own| own == flag))
                && self.finding.flags.iter().all(|own| own != flag);
            is_the_toolchains && self.is_idle(flag)
        };
        let mut words = Vec::from_iter(
            [driver].into_iter().chain(arguments.iter().copied().filter(|flag| !is_idle(flag))),
        );
        if let Some(at) =
            words.windows(2).position(|pair| pair == ["-o", EXECUTABLE]).filter(|_| compiles_only)
        {
            words.drain(at..at + 2);
            if !words.contains(&"-c") {
                words.insert(1, "-c");
            }
        }
        words.join(" ")
    }

    /// Whether a flag of the toolchain does nothing for this program.
    fn is_idle(&self, flag: &str) -> bool {
        let is_for_linker = ["-l", "-L", "-Wl,"].iter().any(|start| flag.starts_with(start));
        let is_fortran = self.finding.reproducer.dialect.language() == Language::Fortran;
        match flag.rsplit('=').next().unwrap_or(flag) {
            _ if is_for_linker && self.shows_in_compilation() => true,
            "-Wunknown-pragmas" | "-Wl,--allow-shlib-undefined" => true,
            // Fortran's drivers link it for the host.
            "-lm" if is_fortran => flag == "-lm",
            "-lm" => !self.may_have(&["math.h", "complex.h"]),
            "-latomic" if flag == "-latomic" => {
                !self.may_have(&["omplex"]) || !self.may_have(&["atomic", "reduction"])
            }
            "-latomic" => !self.may_have(&["atomic", "reduction"]),
            _ if flag == "-foffload=disable" => {
                self.shows_in_compilation() || self.needs_cpu_device() || !self.may_offload()
            }
            // The driver finds the host's library of a system's release by itself.
            _ if is_for_linker && flag.contains("/usr/lib/llvm-") => {
                self.row.toolchain.target == Target::Host
            }
            _ => flag.strip_prefix("-fno-builtin-").is_some_and(|routine| !self.may_have(&[routine])),
        }
    }

    pub(super) fn is_needed(&self, variable: &str) -> bool {
        let is_openmp = self.finding.reproducer.dialect.model() == Model::OpenMp;
        match variable {
            "OMP_WAIT_POLICY" | "GFORTRAN_UNBUFFERED_PRECONNECTED" => false,
            "OMP_NUM_THREADS" => is_openmp && self.may_have(&["parallel", "teams", "nowait", "task"]),
            "OMP_TARGET_OFFLOAD" => is_openmp && self.may_offload(),
            _ => !(is_openmp && variable.starts_with("ACC_")),
        }
    }

    /// The line that shows the failure, in the folder of the ticket's files.
    pub(crate) fn command(&self) -> String {
        static LARGE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\[(,:] ?\d{4}").expect("a valid pattern"));
        if self.needs_cpu_device() {
            return "./run.sh".to_owned();
        }
        let (toolchain, usage) = (&self.row.toolchain, self.finding.usage.as_ref());
        let modules = (!toolchain.modules.is_empty())
            .then(|| format!("module load {}", shell_join(&toolchain.modules)));
        let mut steps = Vec::from_iter(modules.into_iter().chain([self.build_command()]));
        if !self.finding.outcome.is_build_failure() {
            let mut sources = self.finding.reproducer.sources.iter();
            if !self.finding.legality.oracle || sources.any(|file| LARGE.is_match(&file.text.to_string())) {
                steps.push(format!("ulimit -s {STACK_KIB}"));
            }
            steps
                .extend(usage.filter(|usage| !usage.inputs.is_empty()).map(|_| format!("cp -R {INPUT}/. .")));
            let variables = toolchain.environment.iter().filter(|(name, _)| self.is_needed(name));
            let variables =
                variables.map(|(name, value)| format!("{}={} ", shell_quote(name), shell_quote(value)));
            let stdin = usage
                .and_then(|usage| usage.stdin.as_ref())
                .map(|file| format!(" <{}", shell_quote(&file.name)));
            steps.push(format!(
                "{}./{EXECUTABLE}{}",
                String::from_iter(variables),
                stdin.unwrap_or_default()
            ));
        }
        steps.join(" && ")
    }

    /// What the failing step printed, without the requests for a report and with only the top of a stack.
    pub(crate) fn output(&self) -> Vec<String> {
        static NOISE: LazyLock<Regex> = LazyLock::new(|| {
            let noise = r"(?i)^\s*$|please (submit|include|attach)|^see <|is still incomplete|^stack dump|program arguments:|\?\?\?:0
                |diagnostic_impl|internal_error\(|fancy_abort|PrintStackTrace|RunSignalHandlers|/libc\.so|^ *#\d+ +0x\w+( \(\S+\)| in \?\?\?)?$
                |^/usr/|^compilation (terminated|aborted)|^(collect2|lto-wrapper|\w+ mkoffload):|consult https|source location information
                |^\*+$|diagnostic msg|^backtrace for this error|^(target|thread model|installeddir):|^could not print backtrace|^\s+at \S+:\d+$
                |^\S+ (clang|flang) version|^\S+: warning #\d+|^0x\w+ (\?\?\?|__libc_start\w*)$|^\s+\S*sysdeps/";
            Regex::new(&noise.replace("\n                ", "")).expect("a valid pattern")
        });
        static FRAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^ *(#\d+ +)?0x[0-9a-f]+ ").expect("a valid pattern"));
        let is_answer = self.finding.outcome == Outcome::WrongAnswer;
        let (mut lines, mut frames) = (Vec::new(), 0);
        for line in self.row.observed.lines().filter(|line| is_answer || !NOISE.is_match(line)) {
            let is_frame = !is_answer && FRAME.is_match(line);
            frames += usize::from(is_frame);
            // A frame's arguments say little, and a template's are long.
            let line =
                if is_frame { line.split_once(['(', '<']).map_or(line, |(name, _)| name) } else { line };
            let line: String = line
                .trim_end()
                .split(" Please report")
                .next()
                .unwrap_or_default()
                .chars()
                .take(QUOTED.1)
                .collect();
            if !(is_frame && frames > FRAMES) && (is_answer || !lines.contains(&line)) {
                lines.push(line);
            }
        }
        if lines.len() > QUOTED.0 || frames > FRAMES {
            lines.truncate(QUOTED.0);
            lines.push("[abridged; README.md has more]".to_owned());
        }
        lines
    }
}
