//! Private folders in commands and flags become variables, which whoever runs them sets.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use regex::{Captures, Regex};

use crate::finding::{Finding, Row};

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{PREFIX([0-9]{1,6})\}").expect("a valid pattern"));

/// Whether a path is where a system or a vendor's installer puts things, the same at every site.
pub(super) fn is_public(path: &str) -> bool {
    static PUBLIC: LazyLock<Regex> = LazyLock::new(|| {
        let system = "s?bin|lib|lib64|libexec|include|share";
        let vendors = r"(rocm|cuda)(-[0-9.]+)?|nvidia|cray|intel|amdgpu|rh";
        Regex::new(&format!(
            "^/((usr/(local/)?)?({system})|(opt|usr/local)/({vendors})|dev/null|etc/profile)(/|$)"
        ))
        .expect("a valid pattern")
    });
    PUBLIC.is_match(path)
}

/// The folders that have been given a variable.
#[derive(Default)]
pub(super) struct Prefixes {
    /// The number of the last variable that was in use before.
    pub taken: usize,
    pub folders: Vec<String>,
}

impl Prefixes {
    /// One word of a command without its private folders. A program keeps its name, and so does a library.
    pub(crate) fn hide(&mut self, word: &str, is_program: bool) -> String {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(^|[=:,@"]|(?:^|[=,\s])-[A-Za-z]+ ?)(/[^/:,$"][^:,$"]*)"#).expect("a valid pattern")
        });
        let hide = |found: &Captures<'_>| {
            let path = Path::new(&found[2]);
            if is_public(&found[2]) {
                return found[0].to_owned();
            }
            let is_library =
                path.extension().is_some_and(|end| ["a", "so", "o", "bc"].iter().any(|e| end == *e));
            let mut folder = path.parent().filter(|_| is_program || is_library).unwrap_or(path);
            if ["bin", "lib", "lib64", "include"].iter().any(|usual| folder.ends_with(usual)) {
                folder = folder.parent().unwrap_or(folder);
            }
            let folder = folder.to_string_lossy();
            let folder = folder.trim_end_matches('/');
            let position = self.folders.iter().position(|known| known == folder).unwrap_or_else(|| {
                self.folders.push(folder.to_owned());
                self.folders.len() - 1
            });
            format!("{}${{PREFIX{}}}{}", &found[1], self.taken + position + 1, &found[2][folder.len()..])
        };
        PATH.replace_all(word, hide).into_owned()
    }
}

/// Makes the variables of a row differ from all those of a finding that it joins.
pub(crate) fn set_prefixes_apart(row: &mut Row, from: &Finding) {
    let taken = last_prefix(&mut from.clone());
    renumber(words_of(row), |number| number + taken);
}

/// The highest number of a variable that a finding has.
pub(super) fn last_prefix(finding: &mut Finding) -> usize {
    let mut last = 0;
    renumber(all_words(finding), |number| {
        last = last.max(number);
        number
    });
    last
}

/// Numbers a finding's variables from 1, those of the affected toolchain first.
pub(super) fn number_prefixes(finding: &mut Finding) {
    let mut seen = Vec::new();
    renumber(all_words(finding), |number| {
        seen.iter().position(|other| *other == number).map_or_else(
            || {
                seen.push(number);
                seen.len()
            },
            |position| position + 1,
        )
    });
}

fn renumber<'t>(texts: impl Iterator<Item = &'t mut String>, mut new: impl FnMut(usize) -> usize) {
    for text in texts.filter(|text| text.contains("${PREFIX")) {
        let variable = |found: &Captures<'_>| format!("${{PREFIX{}}}", new(found[1].parse().unwrap_or(0)));
        *text = VARIABLE.replace_all(text, variable).into_owned();
    }
}

fn all_words(finding: &mut Finding) -> impl Iterator<Item = &mut String> {
    let translated =
        finding.translation.iter_mut().chain(&mut finding.routines).flat_map(|other| &mut other.matrix);
    let mut rows: Vec<_> = finding.matrix.iter_mut().chain(translated).collect();
    rows.sort_by_key(|row| row.toolchain.name != finding.toolchain);
    let for_some = finding.usage.iter_mut().flat_map(|usage| usage.flags_for.values_mut().flatten());
    rows.into_iter().flat_map(words_of).chain(&mut finding.flags).chain(for_some)
}

fn words_of(Row { commands, toolchain, .. }: &mut Row) -> impl Iterator<Item = &mut String> {
    let lines = commands.build.iter_mut().chain(&mut commands.setup).chain(&mut commands.run);
    let compilers = [&mut toolchain.compilers, &mut toolchain.cxx]
        .into_iter()
        .flat_map(|table| Arc::make_mut(table).values_mut());
    let words = compilers.flat_map(|own| own.flags.iter_mut().chain([&mut own.command]));
    lines
        .chain(words)
        .chain(toolchain.environment.values_mut())
        .chain(&mut toolchain.modules)
        .chain(&mut toolchain.added_flags)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_folders_become_variables() {
        let mut prefixes = Prefixes::default();
        assert_eq!(prefixes.hide("/home/u/gcc/bin/gcc", true), "${PREFIX1}/bin/gcc");
        for (word, hidden) in [
            ("-L/home/u/gcc/lib64", "-L${PREFIX1}/lib64"),
            ("-L/usr/lib/llvm", "-L/usr/lib/llvm"),
            ("P=/p/my project/lib:/opt/rocm/lib:$PWD/x", "P=${PREFIX2}/lib:/opt/rocm/lib:$PWD/x"),
            ("-isystem/opt/u/lib/secret/", "-isystem${PREFIX3}/"),
            (
                "-Wl,-rpath,/usr/workspace/u,/home/u/gcc/lib/libm.a",
                "-Wl,-rpath,${PREFIX4},${PREFIX1}/lib/libm.a",
            ),
        ] {
            assert_eq!(prefixes.hide(word, false), hidden);
            assert_eq!(prefixes.hide(hidden, false), hidden);
        }
    }
}
