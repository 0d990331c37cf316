//! Takes private paths, and the names of users and machines, out of what compilers and programs print.

use std::{
    cmp::Reverse,
    env,
    sync::{Arc, LazyLock},
};

use regex::{Captures, Regex};

use super::prefixes::{Prefixes, is_public};
use crate::{
    finding::Commands,
    toolchain::{Secrets, ToolchainRecord, node_name, withhold_secrets},
};

/// Knows what is private here, and at the sites that results came from.
#[derive(Clone, Debug)]
pub(crate) struct Redactor {
    /// Texts and what takes their place, longest first. Each is replaced where no word goes on around it.
    private: Vec<(String, String)>,
    secrets: Secrets,
}

impl Redactor {
    /// One that knows this machine, its user and the folders in use.
    pub(crate) fn here() -> Self {
        static HERE: LazyLock<Redactor> = LazyLock::new(|| {
            let mut here = Redactor { private: Vec::new(), secrets: Secrets::default() };
            here.add_node(&node_name());
            let users = ["USER", "LOGNAME"].into_iter().filter_map(|name| env::var(name).ok());
            users.filter(|user| user != "root").for_each(|user| here.add(&user, "USER"));
            for folder in [env::home_dir(), env::current_dir().ok(), Some(env::temp_dir())].iter().flatten() {
                here.add_folder(&folder.to_string_lossy());
            }
            here
        });
        HERE.clone()
    }

    /// Adds a text to replace. One of two letters would be found where it is not meant, and says little.
    pub(crate) fn add(&mut self, private: &str, shown: &str) {
        if private.len() > 2 && self.private.iter().all(|(known, _)| known != private) {
            self.private.push((private.to_owned(), shown.to_owned()));
            self.private.sort_by_key(|(private, _)| Reverse(private.len()));
        }
    }

    /// Adds a machine's name, with its domain and without.
    pub(super) fn add_node(&mut self, node: &str) {
        self.add(node, "NODE");
        self.add(node.split('.').next().unwrap_or(node), "NODE");
    }

    /// Adds a folder, whose path may have spaces and whose last part is private too.
    pub(super) fn add_folder(&mut self, folder: &str) {
        if !is_public(folder) && folder != "/tmp" {
            self.add(folder.trim_end_matches('/'), "/DIR/DIR");
        }
    }

    /// Adds a toolchain's machine, and the values that release 0.1.0 copied from `env` and `setup` into
    /// its record and commands. Those values leave both.
    pub(crate) fn add_toolchain(&mut self, record: &mut ToolchainRecord, commands: &mut Commands) {
        self.add_node(&record.node);
        self.secrets.extend(withhold_secrets(
            record,
            &mut commands.setup,
            &mut commands.build,
            &mut commands.run,
        ));
    }

    /// A text without what is private. A file's path is cut down to its name, as in a signature.
    pub(crate) fn text(&self, text: &str) -> String {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            let part = r#"[^\s/:,;'"`()\[\]<>’]+"#;
            Regex::new(&format!(r"(^|[^\w./}}+~-]|file://|\B-[A-Za-z]+)(/[\w.@+-]+(?:/+{part})+)"))
                .expect("a valid pattern")
        });
        let text = self
            .private
            .iter()
            .fold(self.secrets.mask(text), |text, (private, shown)| replace(text, private, shown));
        let cut = |found: &Captures<'_>| match found[2].rsplit_once('/') {
            _ if is_public(&found[2]) => found[0].to_owned(),
            Some((_, last)) if !found[1].starts_with('-') => format!("{}{last}", &found[1]),
            _ => format!("{}DIR", &found[1]),
        };
        PATH.replace_all(&text, cut).into_owned()
    }

    /// Leaves of a toolchain's record what describes its compilers and devices.
    pub(crate) fn record(&self, record: &mut ToolchainRecord) {
        self.record_with(record, &mut Prefixes::default());
    }

    pub(super) fn record_with(&self, record: &mut ToolchainRecord, prefixes: &mut Prefixes) {
        record.node.clear();
        for compiler in [&mut record.compilers, &mut record.cxx]
            .into_iter()
            .flat_map(|table| Arc::make_mut(table).values_mut())
        {
            compiler.command = prefixes.hide(&compiler.command, true);
            compiler.version = self.text(&compiler.version);
        }
        let compilers = [&mut record.compilers, &mut record.cxx]
            .into_iter()
            .flat_map(|table| Arc::make_mut(table).values_mut());
        let flags = compilers.flat_map(|compiler| &mut compiler.flags);
        for word in flags
            .chain(record.environment.values_mut())
            .chain(&mut record.modules)
            .chain(&mut record.added_flags)
        {
            *word = prefixes.hide(word, false);
        }
    }
}

fn replace(text: String, private: &str, shown: &str) -> String {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(private) {
        let end = at + private.len();
        let before = &text[..at];
        // A path follows its option without a space.
        let option = before.trim_end_matches(char::is_alphabetic).ends_with('-') && private.starts_with('/');
        if (option || !before.ends_with(goes_on)) && !text[end..].starts_with(goes_on) {
            result.extend([&text[done..at], shown]);
            done = end;
        }
    }
    if done == 0 { text } else { result + &text[done..] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_paths_in_messages_keep_their_last_part() {
        let mut redactor = Redactor { private: Vec::new(), secrets: Secrets::default() };
        let public =
            "(/usr/lib/libc.so) see https://gcc.gnu.org/bugs/ a / b (/1,2/) ../../gcc/a.cc n010 x-n01";
        assert_eq!(
            redactor.text(&format!("File: /scratch/u/p.f90 {public}")),
            format!("File: p.f90 {public}")
        );

        redactor.add_node("n01.site.example");
        redactor.add_folder("/home/a b");
        let private = "srun: n01: </home/a b/x.c> -isystem/p/secret in /home/a b on n01.site.example";
        assert_eq!(redactor.text(private), "srun: NODE: <x.c> -isystemDIR in DIR on NODE");
        assert_eq!(redactor.text(public), public);
    }
}
