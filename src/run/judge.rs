//! Decides an outcome from how a child ended and what it said. In doubt, the machine is blamed.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use signal_hook::consts::{
    SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
};

use super::backtrace::crash_site;
use crate::{
    base::process::Ending,
    run::Outcome,
    toolchain::{Class, Messages, Phase, cpu_device},
};

pub(super) type Judgement = (Outcome, String);

/// Signals that a program does not bring on itself.
const FROM_OUTSIDE: [i32; 10] =
    [SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ];
/// Starts the message of a compiler that ran inside the program.
const AT_START: &str = "as the program starts, ";
/// Where a message is cut off.
pub(crate) const MESSAGE_CHARS: usize = 300;

/// Shells and launchers report a child's signal as 128 more than its number.
pub(super) fn through_shell(ending: &Ending) -> Ending {
    match *ending {
        Ending::Exited(status @ 129..=159) => Ending::Signalled(status - 128),
        _ => ending.clone(),
    }
}

fn is_outside_cause(ending: &Ending) -> bool {
    match ending {
        Ending::NotStarted(_) | Ending::Swelled(_) => true,
        Ending::Signalled(signal) => FROM_OUTSIDE.contains(signal),
        _ => false,
    }
}

fn with_last_line(ending: &Ending, text: &str) -> String {
    match text.lines().rfind(|line| !line.trim().is_empty()) {
        Some(line) => format!("{ending}: {}", line.trim()),
        None => ending.to_string(),
    }
}

/// The failure of a build, or `None` when it left a program to run.
pub(super) fn build(messages: &Messages, ending: &Ending, log: &str, built: bool) -> Option<Judgement> {
    let ending = through_shell(ending);
    let mut said = messages.read(Phase::Build, log);
    let mut by = |class, outcome| said.remove(&class).map(|line| (outcome, line));
    if ending == Ending::Exited(0) && built {
        // NVHPC reports some internal errors as warnings, and a program that has lost a directive
        // is no longer the one that was checked.
        let warning = by(Class::Ice, Outcome::Ice).or_else(|| by(Class::Ignored, Outcome::Unsupported))?;
        return by(Class::Environment, Outcome::Environment).or(Some(warning));
    }
    if is_outside_cause(&ending) || matches!(ending, Ending::Exited(126 | 127)) {
        return Some((Outcome::Environment, with_last_line(&ending, log)));
    }
    let verdict = by(Class::Environment, Outcome::Environment)
        .or_else(|| {
            matches!(ending, Ending::TimedOut(_) | Ending::Flooded)
                .then(|| (Outcome::CompileTimeout, format!("the compiler was {ending}")))
        })
        .or_else(|| by(Class::Ice, Outcome::Ice))
        .or_else(|| by(Class::Unsupported, Outcome::Unsupported))
        .or_else(|| {
            matches!(ending, Ending::Signalled(_))
                .then(|| (Outcome::Ice, format!("the compiler was {ending}")))
        })
        .or_else(|| by(Class::Ignored, Outcome::Unsupported))
        .or_else(|| by(Class::LinkError, Outcome::LinkError))
        .or_else(|| by(Class::Rejected, Outcome::Rejected))
        .or_else(|| by(Class::Crash, Outcome::Ice));
    let unknown = || {
        (
            Outcome::Environment,
            format!("no program and no known diagnostic; {}", with_last_line(&ending, log)),
        )
    };
    Some(match verdict.unwrap_or_else(unknown) {
        (Outcome::Ice, line) if says_only_that_it_crashed(&line) => {
            (Outcome::Ice, crash_site(log).map_or(line, |function| format!("crash in {function}")))
        }
        verdict => verdict,
    })
}

/// A build's failure, unless it wants a symbol of one of the `absent` libraries, such as `__atomic_load_16`.
pub(super) fn unless_absent(absent: &[String], (outcome, line): Judgement) -> Judgement {
    match absent.iter().find(|name| outcome == Outcome::LinkError && line.contains(&format!("__{name}_"))) {
        Some(name) => (Outcome::Environment, format!("lib{name} is not installed: {line}")),
        None => (outcome, line),
    }
}

fn says_only_that_it_crashed(line: &str) -> bool {
    ["unable to execute command", "command failed", "Stack dump", "**Internal compiler error: "]
        .iter()
        .any(|words| line.contains(words))
}

/// The failure of a run that is not a matter of its output, or `None`.
pub(super) fn run(messages: &Messages, ending: &Ending, stdout: &str, stderr: &str) -> Option<Judgement> {
    if is_outside_cause(ending) {
        return Some((Outcome::Environment, ending.to_string()));
    }
    if let Some(line) = stderr.lines().find(|line| line.contains(cpu_device::FAULT_PREFIX)) {
        return Some((Outcome::Environment, line.to_owned()));
    }
    // Some run-time libraries report on standard output.
    let mut said = messages.read(Phase::Run, &format!("{stderr}\n{stdout}"));
    let mut by = |class, outcome| said.remove(&class).map(|line| (outcome, line));
    by(Class::Environment, Outcome::Environment).or_else(|| start(messages, ending, stderr)).or_else(|| {
        match ending {
            Ending::Exited(0) | Ending::NotStarted(_) | Ending::Swelled(_) => None,
            Ending::TimedOut(_) => Some((Outcome::Hang, ending.to_string())),
            Ending::Flooded if stdout.len() >= stderr.len() => {
                Some((Outcome::WrongAnswer, ending.to_string()))
            }
            Ending::Flooded => Some((Outcome::RunError, ending.to_string())),
            Ending::Exited(_) | Ending::Signalled(_) => {
                // A library that has said what is wrong may then abort; that is still its error.
                let aborted = *ending == Ending::Signalled(signal_hook::consts::SIGABRT);
                let error = by(Class::RunError, Outcome::RunError)
                    .filter(|_| aborted || matches!(ending, Ending::Exited(_)));
                let crash = by(Class::Crash, Outcome::Crash)
                    .filter(|(_, line)| error.is_none() || !line.contains("SIGABRT"));
                let recognised = by(Class::Unsupported, Outcome::Unsupported).or(crash).or(error);
                recognised.or_else(|| by(Class::Ambiguous, Outcome::Environment)).or_else(|| match ending {
                    Ending::Signalled(_) => Some((Outcome::Crash, ending.to_string())),
                    _ => Some((Outcome::RunError, with_last_line(ending, stderr))),
                })
            }
        }
    })
}

/// The failure of a program whose device code did not compile as it started. The front end wrote that code,
/// so a refusal of it is an internal error.
pub(super) fn start(messages: &Messages, ending: &Ending, stderr: &str) -> Option<Judgement> {
    let mut said = messages.read(Phase::Start, stderr);
    let failure = said.remove(&Class::Ambiguous).filter(|_| *ending != Ending::Exited(0))?;
    let (outcome, cause) = match said.pop_first() {
        Some((Class::Environment, cause)) => (Outcome::Environment, cause),
        Some((Class::Unsupported, cause)) => (Outcome::Unsupported, cause),
        Some((Class::LinkError, cause)) => (Outcome::LinkError, cause),
        other => (Outcome::Ice, other.map(|(_, cause)| cause).unwrap_or_default()),
    };
    Some((outcome, format!("{AT_START}{failure}: {cause}").trim_end_matches([':', ' ']).to_owned()))
}

/// If `message` is that of a failure of [`start`], what its program prints without being asked for the cause.
pub(super) fn printed_at_start(message: &str) -> Option<&str> {
    message.strip_prefix(AT_START)?.split(": ").next()
}

/// A run's failure, unless the compiler warned in `log` that it would not do what the program asks.
pub(super) fn unless_warned(messages: &Messages, log: &str, failure: Judgement) -> Judgement {
    let warning = messages.read(Phase::Build, log).remove(&Class::Unsupported);
    warning.map_or(failure, |line| (Outcome::Unsupported, line))
}

/// The line of a sanitizer that let the program go on.
pub(super) fn sanitizer_report(stderr: &str) -> Option<&str> {
    static REPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r".*(:\d+: runtime error: |(ERROR|WARNING): \w+Sanitizer: ).*").expect("valid")
    });
    REPORT.find(stderr).map(|line| line.as_str())
}

/// The line in which the CPU device says that the program did not get it.
pub(super) fn declined(stderr: &str) -> Option<&str> {
    stderr.lines().find(|line| line.starts_with(cpu_device::DECLINED_PREFIX))
}

/// Compilers do not always say that the disk is full.
pub(super) fn disk_is_full(folder: &Path) -> bool {
    const NEEDED_BYTES: u64 = 16 << 20;
    rustix::fs::statvfs(folder)
        .is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < NEEDED_BYTES)
}

/// One short line that is the same each time the failure is repeated.
pub(super) fn tidy(message: &str, folder: &Path) -> String {
    static CHANGING: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (r"\bcc[[:alnum:]]{6}\.", "ccXXXXXX."),
            (r"-[[:xdigit:]]{6}\.(o|s|bc|img|cubin)\b", "-XXXXXX.$1"),
            (r"\b(nv|pg)[\w+-]{6,}\.(ll|llvm|gpu|ptx)\b", "${1}XXXXXX.$2"),
            (r"\b(ifx\w{6,}/)?ifx\w{6,}\.(bc|o|spv|i90)\b", "ifxXXXXXX.$2"),
            (r"0x[[:xdigit:]]{6,}", "0x..."),
            (r"(__omp_offloading)_[[:xdigit:]]+_[[:xdigit:]]+", "$1"),
            (r"==\d+==|[[:cntrl:]]", " "),
        ]
        .map(|(pattern, fixed)| (Regex::new(pattern).expect("valid"), fixed))
    });
    let short: String = without_folder(message, folder).chars().take(2 * MESSAGE_CHARS).collect();
    let steady =
        CHANGING.iter().fold(short, |text, (pattern, fixed)| pattern.replace_all(&text, *fixed).into_owned());
    steady.trim().chars().take(MESSAGE_CHARS).collect()
}

/// `text` with paths in the build folder made relative.
pub(super) fn without_folder(text: &str, folder: &Path) -> String {
    let folder = folder.display();
    text.replace(&format!("{folder}/./"), "").replace(&format!("{folder}/"), "")
}

#[cfg(test)]
mod tests;
