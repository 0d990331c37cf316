//! A row's commands, written again from their words. They may be someone else's, so nothing in them
//! stays shell syntax; and they may hold a site's settings, so only lines of known kinds stay.

use std::sync::LazyLock;

use regex::Regex;

use super::prefixes::Prefixes;
use crate::{
    base::process::shell_quote,
    finding::Commands,
    toolchain::{ToolchainRecord, load_module},
};

/// Stands for the words that start a run on another node.
const LAUNCHER: &str = "$OFFSMITH_LAUNCHER";
/// Stands for the words that run a command in a container.
const CONTAINER: &str = "$OFFSMITH_PREFIX";
const FIND_MODULES: &str = "command -v module >/dev/null || . /etc/profile";

/// `record` has only the variables that are needed to reproduce, and still has its paths.
pub(super) fn cleaned(commands: &Commands, record: &ToolchainRecord, prefixes: &mut Prefixes) -> Commands {
    let words = |line: &String| shlex::split(line).unwrap_or_default();
    let is_driver = |word: &String| {
        record.compilers.values().chain(record.cxx.values()).any(|compiler| compiler.command == *word)
    };
    let build = commands.build.first().map(words).unwrap_or_default();
    let container = &build[..build.iter().rposition(is_driver).unwrap_or(0)];
    let is_setting = |word: &&String| {
        word.split_once('=').is_some_and(|(name, value)| {
            record.environment.get(name).is_some_and(|own| own == value)
                || (name.ends_with("_VISIBLE_DEVICES") || name == "ZE_AFFINITY_MASK") && value == "0"
                || value.ends_with(&format!("${{{name}:+:${name}}}"))
        })
    };
    let mut inside: Vec<_> =
        container.iter().filter(is_setting).map(|word| written(word, false, prefixes)).collect();
    if !inside.is_empty() {
        inside.insert(0, "env".to_owned());
    }
    if !container.is_empty() {
        inside.insert(0, CONTAINER.to_owned());
    }
    let compile = |words: &[String], prefixes: &mut Prefixes| {
        let (program, arguments) = words.strip_prefix(container)?.split_first()?;
        let program = written(program, true, prefixes);
        let arguments = arguments.iter().map(|word| written(word, false, prefixes));
        Some(inside.iter().cloned().chain([program]).chain(arguments).collect::<Vec<_>>().join(" "))
    };
    let build = commands.build.iter().map(words).filter(|words| words.iter().any(is_driver));
    let build = build.filter_map(|words| compile(&words, prefixes)).collect();

    let mut setup = Vec::new();
    let has_modules = !record.modules.is_empty() || commands.setup.iter().any(|line| line == FIND_MODULES);
    for (line, words) in commands.setup.iter().map(|line| (line, words(line))) {
        let kept: Vec<_> = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            _ if line == FIND_MODULES => {
                setup.push(line.clone());
                continue;
            }
            ["test", "-n", variable @ ("${OFFSMITH_PREFIX+set}" | "${OFFSMITH_LAUNCHER+set}"), ..] => {
                setup.push(demand(variable, line));
                continue;
            }
            ["ulimit", _, _] | [":", _] => words.iter().collect(),
            ["export", ..] => words[..1].iter().chain(words.iter().filter(is_setting)).collect(),
            ["module", "load", ..] if words[2..] == record.modules => words.iter().collect(),
            ["module", "load", module] | ["module", "load", module, "||", ..]
                if record.modules.contains(&words[2]) =>
            {
                setup.push(load_module(module, &written(module, false, prefixes)));
                continue;
            }
            ["module", "unload", _] if has_modules => words.iter().collect(),
            _ if words.iter().any(|word| word.starts_with("cpu-device/")) => {
                setup.extend(compile(&words, prefixes));
                continue;
            }
            _ => continue,
        };
        let kept: Vec<_> = kept.into_iter().map(|word| written(word, false, prefixes)).collect();
        setup.extend((kept.len() > 1).then(|| kept.join(" ")));
    }

    let run = commands.run.iter().map(words).filter_map(|words| {
        let starter = words.split_last()?.1;
        let starter = starter.strip_suffix(container).unwrap_or(starter);
        let mut line: Vec<_> =
            starter.iter().take_while(is_setting).map(|word| written(word, false, prefixes)).collect();
        line.extend((line.len() < starter.len()).then(|| LAUNCHER.to_owned()));
        Some([&line[..], &inside, &["./repro".to_owned()]].concat().join(" "))
    });
    Commands { run: run.collect(), setup, build }
}

/// The line that asks for a variable, given as `${NAME+set}`. It names only a well-known program of `line`.
fn demand(variable: &str, line: &str) -> String {
    let known = "srun flux mpirun mpiexec jsrun aprun apptainer singularity docker podman";
    let program = known.split(' ').find(|program| line.contains(&format!(" {program} "))).unwrap_or("own");
    let name = variable.trim_matches(|c: char| !c.is_ascii_uppercase());
    format!("test -n \"{variable}\" || ! echo 'export {name} as your {program} command, or as nothing' >&2")
}

/// One word for a shell, in which only offsmith's own variables expand.
fn written(word: &str, is_program: bool, prefixes: &mut Prefixes) -> String {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^\w+=|\$\{PREFIX\d+\}|\$PWD\b|\$\{\w+:\+:\$\w+\}").expect("a valid pattern")
    });
    let word = prefixes.hide(word, is_program);
    let quoted = |text: &str| if text.is_empty() { String::new() } else { shell_quote(text).into_owned() };
    let (mut result, mut done) = (String::new(), 0);
    for part in PART.find_iter(&word) {
        result += &quoted(&word[done..part.start()]);
        result += &if part.as_str().starts_with('$') {
            format!("\"{}\"", part.as_str())
        } else {
            part.as_str().to_owned()
        };
        done = part.end();
    }
    if word.is_empty() { "''".to_owned() } else { result + &quoted(&word[done..]) }
}
