//! The compiler flags that come with a program.

use std::path::Path;

/// The options that name a folder of included files.
const INCLUDE_OPTIONS: [&str; 4] = ["-I", "-isystem", "-iquote", "-idirafter"];

/// The flags with each folder joined to its option, folders and input files made absolute, and each macro joined to its `-D` or `-U`.
pub(crate) fn with_absolute_folders(flags: &[String]) -> Vec<String> {
    with_folders_from(Path::new(""), flags)
}

/// The same for a command that is run in `base`.
pub(crate) fn with_folders_from(base: &Path, flags: &[String]) -> Vec<String> {
    let mut rest = flags.iter();
    let mut joined = Vec::<String>::new();
    while let Some(flag) = rest.next() {
        let mut options = INCLUDE_OPTIONS.into_iter().chain(["-L", "-D", "-U"]);
        let Some((option, value)) = options.find_map(|option| Some((option, flag.strip_prefix(option)?)))
        else {
            let is_input = match joined.last().map_or("", String::as_str) {
                "-include" | "-imacros" => true,
                before => before != "-o" && [".o", ".a", ".so"].iter().any(|suffix| flag.ends_with(suffix)),
            };
            let file = std::path::absolute(flag).ok().filter(|file| is_input && file.is_file());
            joined.push(file.map_or_else(|| flag.clone(), |file| file.display().to_string()));
            continue;
        };
        let value = if value.is_empty() { rest.next().map_or("", String::as_str) } else { value };
        joined.push(match std::path::absolute(base.join(value)) {
            Ok(folder) if !matches!(option, "-D" | "-U") => format!("{option}{}", folder.display()),
            _ => format!("{option}{value}"),
        });
    }
    joined
}

/// The macros that flags define.
pub(super) fn defined_macros(flags: &[String]) -> Vec<String> {
    flags.iter().filter_map(|flag| flag.strip_prefix("-D")?.split('=').next()).map(str::to_owned).collect()
}

/// The folder that a flag adds to those of included files.
pub(crate) fn include_folder(flag: &str) -> Option<&str> {
    INCLUDE_OPTIONS.iter().find_map(|option| flag.strip_prefix(option))
}

/// Each option with the words that belong to it.
pub(crate) fn options(flags: &[String]) -> impl Iterator<Item = &[String]> {
    flags.chunk_by(|word, next| !next.starts_with('-') || word.starts_with("-X") || word == "-mllvm")
}

/// Whether an option plainly does nothing to a program with these texts.
pub(crate) fn is_idle<'t>(option: &[String], texts: impl Iterator<Item = &'t [u8]>) -> bool {
    let texts: Vec<_> = texts.collect();
    let mentions = |wanted: &dyn Fn(&[u8]) -> bool| {
        texts
            .iter()
            .flat_map(|text| text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_'))
            .any(wanted)
    };
    let flag = option.concat();
    match flag.strip_prefix("-D").or(flag.strip_prefix("-U")).and_then(|rest| rest.split(['=', '(']).next()) {
        // The system's headers read reserved names.
        Some(name) => {
            !name.starts_with('_') && name != "NDEBUG" && !mentions(&|word| word == name.as_bytes())
        }
        None if include_folder(&flag).is_some() => {
            !mentions(&|word| [&b"include"[..], b"use"].contains(&&*word.to_ascii_lowercase()))
        }
        None => false,
    }
}
