//! Reads Fortran's programs, modules and procedures.

use super::{
    fortran_declarations::standard_kind,
    fortran_statements::{Lines, bare, ended, ends_unit, lines},
    state::{NameBinding, TextReader, UNKNOWN},
};
use crate::{
    check::text::{Stretch, group, position, split},
    ir::{Block, EntryPoint, Placement, Scope, Type},
    source::{Word, WordKind},
};

/// The module `name` in a file's words, without its procedures.
pub(in crate::check) fn module_words(words: Stretch<'_>, name: &str) -> Option<Vec<Word>> {
    let all = lines(words);
    let start =
        all.iter().position(|line| matches!(line, [keyword, own] if keyword.is("module") && own.is(name)))?;
    // A type has a `contains` too, and an interface has ends of procedures.
    let mut is_inside = 0;
    let own = all[start + 1..].iter().take_while(|line| {
        let opens = line[0].is("interface")
            || line[0].is("abstract")
            || (line[0].is("type") && line.get(1).is_some_and(|next| !next.is("(")));
        let closes = matches!(ended(line), Some("interface" | "type"));
        is_inside += i32::from(opens) - i32::from(closes);
        is_inside > 0 || !ends_unit(line)
    });
    let end = Word { kind: WordKind::End, text: "".into(), ..all[start][0].clone() };
    Some(own.flat_map(|line| line.iter().chain([&end])).cloned().collect())
}

/// The name and the dummies of the procedure that `line` starts.
fn procedure_head(line: Stretch<'_>) -> Option<(&Word, Stretch<'_>)> {
    let is_separate = line.len() == 3 && line[0].is("module") && line[1].is("procedure");
    let at = position(line, |word| {
        word.is("subroutine") || word.is("function") || (is_separate && word.is("procedure"))
    })?;
    let name = line.get(at + 1).filter(|name| name.kind == WordKind::Name && !line[0].is("end"))?;
    Some((name, group(&line[at + 2..], "(").map_or(&[], |(dummies, _)| dummies)))
}

impl TextReader<'_> {
    pub(super) fn fortran_file(&mut self, words: Stretch<'_>) {
        let all = lines(words);
        let mut lines = &all[..];
        while let Some(line) = lines.first().map(|line| bare(line)).filter(|_| self.failure.is_none()) {
            if procedure_head(line).is_some() {
                self.fortran_procedure(&mut lines, Placement::External);
            } else if ["module", "submodule", "blockdata"].contains(&&*line[0].text)
                || matches!(line, [a, b, ..] if a.is("block") && b.is("data"))
            {
                lines = &lines[1..];
                let (_, names) = self.scoped(Scope::Global, |reader| {
                    // A submodule sees all of its parent.
                    if let Some((parent, _)) = group(&line[1..], "(") {
                        reader.use_module(&parent[..parent.len().min(1)]);
                    }
                    reader.unit_body(&mut lines, Placement::Module)
                });
                self.modules.extend(line.last().map(|name| (name.text.clone(), Some(names))));
            } else if matches!(line[0].kind, WordKind::Sentinel(_))
                && lines.get(1).is_none_or(|next| procedure_head(next).is_some())
            {
                lines = &lines[1..];
            } else {
                lines = &lines[usize::from(line[0].is("program"))..];
                self.program.entry = EntryPoint::Main;
                let (body, _) =
                    self.scoped(Scope::Entry, |reader| reader.unit_body(&mut lines, Placement::Internal));
                self.program.body.extend(body);
            }
        }
    }

    /// Takes a unit's statements, the procedures that it contains, and its `end`.
    fn unit_body(&mut self, lines: &mut Lines<'_, '_>, contained: Placement) -> Block {
        let body = self.fortran_block(lines);
        if lines.first().is_some_and(|line| line[0].is("contains")) {
            *lines = &lines[1..];
            while let Some(line) = lines.first().filter(|line| !ends_unit(line) && self.failure.is_none()) {
                if procedure_head(line).is_some() {
                    self.nested(&line[0], |reader| reader.fortran_procedure(lines, contained));
                } else {
                    *lines = &lines[1..];
                }
            }
        }
        if let Some(line) = lines.split_off_first().filter(|line| !ends_unit(line)) {
            self.fail(&line[0], "this `end` closes nothing");
        }
        body
    }

    fn fortran_procedure(&mut self, lines: &mut Lines<'_, '_>, placement: Placement) {
        let Some((name, dummies)) = lines.split_off_first().and_then(|line| procedure_head(line)) else {
            return;
        };
        self.define(name, placement, |reader, id| {
            for dummy in dummies.iter().filter(|word| word.kind == WordKind::Name) {
                reader.dummy(dummy, Some(Type::Scalar(UNKNOWN)), id);
            }
            reader.unit_body(lines, Placement::Internal)
        });
    }

    /// `words` follow `use`.
    pub(super) fn use_module(&mut self, words: Stretch<'_>) {
        let is_intrinsic = words.get(1).is_some_and(|nature| nature.is("intrinsic"));
        let words = &words[position(words, |word| word.is("::")).map_or(0, |at| at + 1)..];
        let Some((module, list)) = words.split_first() else { return };
        let is_intrinsic = is_intrinsic
            || ["iso_", "ieee_", "omp_lib", "openacc"].iter().any(|start| module.text.starts_with(start));
        if !self.modules.contains_key(&module.text) && !is_intrinsic {
            // Its entry also ends a circle of modules.
            self.modules.insert(module.text.clone(), None);
            if let Some(declarations) = (self.with.module)(&module.text) {
                let outer = std::mem::take(&mut self.scopes);
                let read = |reader: &mut Self| reader.fortran_block(&mut &lines(&declarations)[..]);
                let names = self.nested(module, |reader| reader.scoped(Scope::Global, read).1);
                self.scopes = outer;
                self.modules.insert(module.text.clone(), names);
            }
        }
        let only = position(list, |word| word.is(":"));
        let given = self.modules.get(&module.text).and_then(Option::as_ref);
        let Some(scope) = self.scopes.last_mut() else { return };
        if only.is_none() {
            scope.extend(given.into_iter().flatten().map(|(name, binding)| (name.clone(), binding.clone())));
        }
        for entry in split(&list[only.map_or(0, |at| at + 1)..], ",") {
            let ([local @ own] | [local, _, own]) = entry else { continue };
            let kind = standard_kind(&own.text).map(|kind| NameBinding::Constant(Some(kind)));
            let binding = given.and_then(|names| names.get(&own.text)).cloned().or(kind);
            scope.extend(binding.map(|binding| (local.text.clone(), binding)));
        }
    }
}
