//! Packs a finding for a vendor.

use std::{
    io,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::UNIX_EPOCH,
};

use flate2::{Compression, write::GzEncoder};
use regex::{Captures, Regex};

use super::pages::{pages, scripts, words};
use crate::{
    base::{self, InputError},
    finding::{Attachment, Finding, Row},
};

/// Writes `ID.tar.gz` into `folder`: the programs, the README, the compilers' versions and a
/// `run.sh`, without the paths and machine names of the site. It replaces no other archive.
pub fn bundle(finding: &Finding, folder: &Path) -> Result<PathBuf, InputError> {
    let path = folder.join(format!("{}.tar.gz", finding.id));
    let archive = pack(finding, &contents(finding.clone())).map_err(|error| InputError::new(&path, error))?;
    base::write_new(&path, archive, None)
}

fn contents(mut finding: Finding) -> Vec<Attachment> {
    let mut site = Site::default();
    let translated = finding.translation.iter_mut().flat_map(|translation| &mut translation.matrix);
    for row in finding.matrix.iter_mut().chain(translated) {
        site.hide_in(row);
    }
    let own = [&mut finding.origin.case, &mut finding.message, &mut finding.title];
    for text in own.into_iter().chain(&mut finding.origin.also_met).chain(&mut finding.legality.checks) {
        *text = without_folders(text);
    }
    let variables: Vec<_> = (1..=site.prefixes.len()).map(variable).collect();
    let mut files = pages(&finding);
    files.extend(scripts::run(&finding).map(|text| Attachment::new("run.sh", text)));
    files.push(Attachment::new("versions.txt", versions(&finding, &variables)));
    files.extend(finding.attachments_mut().map(|file| file.clone()));
    files
}

fn versions(finding: &Finding, variables: &[String]) -> String {
    let mut text = String::new();
    for row in &finding.matrix {
        let toolchain = &row.toolchain;
        let Some(compiler) = toolchain.compilers.get(&finding.reproducer.dialect) else { continue };
        text += &format!("{}: {}\n  compiler: {}\n", toolchain.name, words::result(row), compiler.version);
        text += &format!("  regions run on: {}\n", words::device(toolchain));
        if !toolchain.modules.is_empty() {
            text += &format!("  modules: {}\n", without_folders(&toolchain.modules.join(" ")));
        }
        for name in variables.iter().filter(|name| uses(row, name)) {
            text += &format!("  ${name}: a folder of this installation; README.md shows what is under it\n");
        }
    }
    text
}

fn uses(row: &Row, variable: &str) -> bool {
    row.commands.lines().any(|line| line.contains(&format!("${{{variable}}}")))
}

fn variable(number: usize) -> String {
    format!("PREFIX{number}")
}

/// The same finding always gives the same bytes.
fn pack(finding: &Finding, files: &[Attachment]) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let found = humantime::parse_rfc3339(&finding.found).unwrap_or(UNIX_EPOCH);
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.text.len() as u64);
        header.set_mode(if file.text.starts_with(b"#!") { 0o755 } else { 0o644 });
        header.set_mtime(found.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, Path::new(&finding.id).join(&file.name), file.text.as_slice())?;
    }
    archive.into_inner()?.finish()
}

/// An absolute path, after what may come before one in a command or message.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(^|[\s=:,'"`(\[‘]|-[ILB])(/[^\s:,;'"`()\[\]’/][^\s:,;'"`()\[\]’]*)"#)
        .expect("a valid pattern")
});
/// The same inside quotes, where it may hold spaces.
static QUOTED_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[=:,]|-[ILB])(/[^:,]+)").expect("a valid pattern"));

/// Whether a path says nothing about a site or its users.
fn is_public(path: &str) -> bool {
    let system = ["/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", "/dev/null", "/opt"];
    // Some centres keep their users' files under /usr.
    let personal = ["/usr/workspace", "/usr/WS", "/usr/projects", "/usr/people", "/usr/home"];
    system.iter().any(|root| Path::new(path).starts_with(root))
        && !personal.iter().any(|root| path.starts_with(root))
}

/// A message in which private paths are cut down to their last part.
fn without_folders(text: &str) -> String {
    let cut = |found: &Captures<'_>| match found[2].rsplit_once('/') {
        Some((_, last)) if !is_public(&found[2]) => format!("{}{last}", &found[1]),
        _ => found[0].to_owned(),
    };
    PATH.replace_all(text, cut).into_owned()
}

/// The private folders that commands name; each becomes a variable.
#[derive(Default)]
struct Site {
    prefixes: Vec<String>,
}

impl Site {
    fn hide_in(&mut self, row: &mut Row) {
        let commands = &mut row.commands;
        for line in commands.setup.iter_mut().chain(&mut commands.build).chain(&mut commands.run) {
            *line = self.command(line);
        }
        let node = Regex::new(&format!(r"\b{}\b", regex::escape(&row.toolchain.node)));
        let node = node.ok().filter(|_| row.toolchain.node.len() > 2);
        let versions = row.toolchain.compilers.values_mut().map(|compiler| &mut compiler.version);
        for text in [&mut row.message, &mut row.observed].into_iter().chain(versions) {
            let known = self
                .prefixes
                .iter()
                .fold(text.clone(), |text, prefix| text.replace(&format!("{prefix}/"), ""));
            *text = without_folders(&known);
            if let Some(node) = &node {
                *text = node.replace_all(text, "NODE").into_owned();
            }
        }
    }

    fn command(&mut self, line: &str) -> String {
        let (mut result, mut rest) = (String::new(), line);
        while !rest.is_empty() {
            let opening = rest.find(['\'', '"']).unwrap_or(rest.len());
            result += &self.replace(&PATH, &rest[..opening], |name| format!("\"${{{name}}}\""));
            let Some(quote) = rest[opening..].chars().next() else { break };
            let (inside, after) = rest[opening + 1..].split_once(quote).unwrap_or((&rest[opening + 1..], ""));
            let inside = self.replace(&QUOTED_PATH, inside, |name| match quote {
                '"' => format!("${{{name}}}"),
                _ => format!("'\"${{{name}}}\"'"),
            });
            result += &format!("{quote}{inside}{quote}");
            rest = after;
        }
        result
    }

    fn replace(&mut self, pattern: &Regex, text: &str, expand: impl Fn(&str) -> String) -> String {
        let replace = |found: &Captures<'_>| {
            let path = &found[2];
            if is_public(path) {
                return found[0].to_owned();
            }
            let conventional = ["/bin/", "/lib/", "/lib64/", "/include/"];
            let tail = conventional.iter().filter_map(|part| format!("{path}/").rfind(part)).max();
            let (prefix, tail) =
                path.split_at(tail.or(path.rfind('/')).filter(|&at| at > 0).unwrap_or(path.len()));
            let number = self.prefixes.iter().position(|known| known == prefix).unwrap_or_else(|| {
                self.prefixes.push(prefix.to_owned());
                self.prefixes.len() - 1
            });
            format!("{}{}{tail}", &found[1], expand(&variable(number + 1)))
        };
        pattern.replace_all(text, replace).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_folders_in_commands_become_variables() {
        let mut site = Site::default();
        assert_eq!(
            site.command("/home/u/gcc/bin/gcc -L/home/u/gcc/lib64 -L/usr/lib/llvm a.c -o ./a 2>/dev/null"),
            r#""${PREFIX1}"/bin/gcc -L"${PREFIX1}"/lib64 -L/usr/lib/llvm a.c -o ./a 2>/dev/null"#
        );
        assert_eq!(
            site.command(r#"export P='/p/my project/lib:/opt/rocm/lib' Q="$PWD/x:/home/u/gcc/bin""#),
            r#"export P=''"${PREFIX2}"'/lib:/opt/rocm/lib' Q="$PWD/x:${PREFIX1}/bin""#
        );
    }

    #[test]
    fn private_paths_in_messages_keep_their_last_part() {
        assert_eq!(
            without_folders("File: /scratch/u/p.f90 (/usr/lib/libc.so) see https://gcc.gnu.org/bugs/ a / b"),
            "File: p.f90 (/usr/lib/libc.so) see https://gcc.gnu.org/bugs/ a / b"
        );
    }
}
