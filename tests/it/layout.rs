//! The rules that keep `src/` in layers, checked on its text. Unit tests are exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// A module imports only from those before it.
const ORDER: &str = "base ir form grammar resolve oracle emit edit generate source toolchain run hazard casebook \
                     finding ticket known check reduce triage replay probe journal campaign cluster report cli \
                     internal";
/// These walk recursive trees, so their files call each other.
const RECURSIVE: [&str; 4] = ["ir", "oracle", "emit", "generate"];

type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    file: String,
    /// The path for which each name of a `use` stands.
    imported: BTreeMap<String, Segments>,
    /// Every path in it, with its line.
    paths: Vec<(Segments, usize)>,
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Segments, Module>,
    /// The places that define each type.
    types: BTreeMap<String, Vec<String>>,
}

/// For a file and one that it imports, the first line that does so and its path.
type Imports<'c> = BTreeMap<(&'c str, &'c str), String>;

fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

fn word(token: Option<&TokenTree>) -> Option<String> {
    token.filter(|token| matches!(token, TokenTree::Ident(_))).map(ToString::to_string)
}

fn braces(token: Option<&TokenTree>) -> Option<TokenStream> {
    match token? {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

fn is_test_only(attribute: &Group) -> bool {
    attribute.delimiter() == Delimiter::Bracket && attribute.to_string().replace(' ', "") == "[cfg(test)]"
}

/// The names that `tokens` start with, joined by `::`, and the tokens after them.
fn split_path(mut tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let mut path = Vec::new();
    while let Some(name) = word(tokens.first()) {
        path.push(name);
        if !(is_punct(tokens.get(1), ':') && is_punct(tokens.get(2), ':')) {
            return (path, &tokens[1..]);
        }
        tokens = &tokens[3..];
    }
    (path, tokens)
}

impl Module {
    fn read_use(&mut self, prefix: &[String], tokens: &[TokenTree]) {
        let Some(first) = tokens.first() else { return };
        let (own, rest) = split_path(tokens);
        let mut path = [prefix, &own].concat();
        if let Some(list) = braces(rest.first()) {
            let list: Vec<_> = list.into_iter().collect();
            return list.split(|token| is_punct(Some(token), ',')).for_each(|one| self.read_use(&path, one));
        }
        path.pop_if(|last| last == "self");
        if is_punct(rest.first(), '*') {
            path.push("*".into());
        }
        self.imported.insert(word(rest.get(1)).unwrap_or_else(|| path[path.len() - 1].clone()), path.clone());
        self.paths.push((path, first.span().start().line));
    }
}

impl Crate {
    /// Reads the crate whose files `text_of` gives.
    fn read(text_of: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut this = Self::default();
        let mut pending = vec![Vec::new()];
        while let Some(module) = pending.pop() {
            let stem = if module.is_empty() { "lib".into() } else { module.join("/") };
            let mut files = [format!("src/{stem}.rs"), format!("src/{stem}/mod.rs")].into_iter();
            let (text, file) = files.find_map(|file| Some((text_of(&file)?, file))).expect(&stem);
            let tokens = text.parse().expect(&file);
            this.modules.insert(module.clone(), Module { file, ..Module::default() });
            pending.extend(this.scan(&module, tokens, true));
        }
        this
    }

    fn of_project() -> Self {
        assert!(Path::new("src/lib.rs").exists(), "run this in the project's root");
        Self::read(&|file| fs::read_to_string(file).ok())
    }

    /// Records the paths and types in `tokens`, and returns the modules that have files of their own.
    fn scan(&mut self, name: &Segments, tokens: TokenStream, is_outermost: bool) -> Vec<Segments> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut rest, mut children) = (&tokens[..], Vec::new());
        while let [first, after @ ..] = rest {
            let module = self.modules.get_mut(name).unwrap();
            let line = first.span().start().line;
            let semicolon = || rest.iter().position(|token| is_punct(Some(token), ';')).unwrap();
            rest = match (first, word(Some(first)).as_deref(), word(after.first())) {
                (TokenTree::Group(group), ..) if is_test_only(group) => {
                    let ends = |token| is_punct(Some(token), ';') || braces(Some(token)).is_some();
                    after.iter().position(ends).map_or(&[], |end| &after[end + 1..])
                }
                (TokenTree::Group(group), ..) => {
                    self.scan(name, group.stream(), false);
                    after
                }
                // `use<'a>` is a bound, and `use $name` in a macro is read as any other path.
                (_, Some("use"), _) if !matches!(after.first(), Some(TokenTree::Punct(_))) => {
                    module.read_use(&[], &rest[1..semicolon()]);
                    &rest[semicolon()..]
                }
                (_, Some("mod"), Some(child)) => {
                    let child = [&name[..], &[child]].concat();
                    if let Some(body) = braces(after.get(1)) {
                        let inline = Module { file: module.file.clone(), ..Module::default() };
                        self.modules.insert(child.clone(), inline);
                        children.extend(self.scan(&child, body, true));
                    } else {
                        children.push(child);
                    }
                    &after[2..]
                }
                // Further in, `type` gives an associated type.
                (_, Some(keyword @ ("struct" | "enum" | "trait" | "type")), Some(defined))
                    if is_outermost || keyword != "type" =>
                {
                    self.types.entry(defined).or_default().push(format!("{}:{line}", module.file));
                    after
                }
                (_, Some(_), _) => {
                    let (path, after) = split_path(rest);
                    module.paths.extend((path.len() > 1).then_some((path, line)));
                    after
                }
                _ => after,
            };
        }
        children
    }

    /// The module that `path` names or that defines its item, as seen in `from`, and whether it is
    /// an item. A name from another crate counts as an item of the module that imports it.
    fn resolve(&self, from: &Segments, path: &[String], names_module: bool) -> (Segments, bool) {
        let mut at = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(name)].concat();
            let is_child = self.modules.contains_key(&child);
            // A module may share its name with a function that it exports.
            let wants_module = names_module || index + 1 < path.len();
            let imported = self.modules[&at]
                .imported
                .get(name)
                .filter(|path| name != "*" && !(is_child && wants_module) && (is_child || path[0] != *name));
            match (name.as_str(), imported) {
                ("crate", _) => at.clear(),
                ("super", _) => drop(at.pop()),
                ("self", _) => {}
                (_, Some(path)) => match self.resolve(&at, path, wants_module) {
                    (module, false) => at = module,
                    item => return item,
                },
                _ if is_child => at = child,
                _ => return (at, true),
            }
        }
        (at, false)
    }

    fn imports(&self) -> Imports<'_> {
        let mut imports = Imports::new();
        for (name, module) in &self.modules {
            for (path, line) in &module.paths {
                let (target, is_item) = self.resolve(name, path, false);
                let files = (module.file.as_str(), self.modules[&target].file.as_str());
                if is_item && files.0 != files.1 {
                    imports.entry(files).or_insert(format!("{}:{line}: {}", files.0, path.join("::")));
                }
            }
        }
        imports
    }

    fn circles(&self) -> Vec<String> {
        let mut imports = self.imports();
        imports.retain(|(from, _), _| !RECURSIVE.contains(&layer(from)));
        let mut reaches: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for start in self.modules.values().map(|module| module.file.as_str()) {
            let (seen, mut pending) = (reaches.entry(start).or_default(), vec![start]);
            while let Some(file) = pending.pop() {
                let next = imports.range((file, "")..).map(|(files, _)| files);
                let next = next.take_while(|(from, _)| *from == file).map(|(_, to)| *to);
                pending.extend(next.filter(|to| seen.insert(to)));
            }
        }
        let mut circles: BTreeMap<&str, String> = BTreeMap::new();
        for ((from, to), line) in imports.iter().filter(|((from, to), _)| reaches[to].contains(from)) {
            let first = reaches[from].iter().find(|other| reaches[*other].contains(from)).unwrap();
            *circles.entry(first).or_insert("a circle:".into()) += &format!("\n  {line} (in {to})");
        }
        circles.into_values().collect()
    }

    fn against_order(&self) -> Vec<String> {
        let rank = |layer: &str| ORDER.split(' ').chain(["lib"]).position(|known| known == layer);
        let unknown = self.modules.keys().filter(|name| name.len() == 1 && rank(&name[0]).is_none());
        let upward = self.imports().into_iter().filter(|((from, to), _)| {
            rank(layer(from)).zip(rank(layer(to))).is_some_and(|(from, to)| from < to)
        });
        unknown
            .map(|name| format!("`{}` has no place in the order", name[0]))
            .chain(upward.map(|((_, to), line)| format!("{line} (in {to})")))
            .collect()
    }

    fn namesakes(&self) -> Vec<String> {
        let shared = self.types.iter().filter(|(_, places)| places.len() > 1);
        shared.map(|(name, places)| format!("{name}: {}", places.join(" "))).collect()
    }
}

/// The outermost module of a file.
fn layer(file: &str) -> &str {
    file.split(['/', '.']).nth(1).unwrap()
}

fn assert_none(what: &str, faults: &[String]) {
    assert!(faults.is_empty(), "{} {what}:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none("circles of files", &Crate::of_project().circles());
}

#[test]
fn modules_import_only_from_those_before_them() {
    assert_none("breaks of the order of modules", &Crate::of_project().against_order());
}

#[test]
fn no_two_types_share_a_name() {
    assert_none("type names are defined more than once", &Crate::of_project().namesakes());
}

#[test]
fn each_kind_of_fault_is_found_through_re_exports_and_macros() {
    let files = BTreeMap::from([
        ("src/lib.rs", "mod run; mod cli; mod stray {}"),
        ("src/run/mod.rs", "mod a; mod b; mod c; pub use {a::A, b::b}; #[cfg(test)] mod tests;"),
        ("src/run/a.rs", "use crate::run::{self as up};\npub struct A; fn f() { m!(up::b()); }"),
        ("src/run/b.rs", "pub fn b() -> super::A {}\nimpl T for U { type A = u8; }"),
        ("src/run/c.rs", "use super::{A, b};\nfn f() { crate::cli::main() } #[cfg(test)] struct A;"),
        ("src/cli.rs", "pub fn main() { enum A {} m!(use $b::C as D;); }"),
    ]);
    let sample = Crate::read(&|file| files.get(file).map(ToString::to_string));
    let circle =
        "a circle:\n  src/run/a.rs:2: up::b (in src/run/b.rs)\n  src/run/b.rs:1: super::A (in src/run/a.rs)";
    assert_eq!(sample.circles(), [circle]);
    let upward = "src/run/c.rs:2: crate::cli::main (in src/cli.rs)";
    assert_eq!(sample.against_order(), ["`stray` has no place in the order", upward]);
    assert_eq!(sample.namesakes(), ["A: src/cli.rs:1 src/run/a.rs:2"]);
}
