//! Tells whether a program is one of OpenMP or of OpenACC.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::lex::{self, TokenKind};
use super::syntax::{Role, Syntax, contains};
use crate::ir::Model;

/// What speaks for one model, the weightiest first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct ModelSigns {
    /// A program may well use OpenMP for the host beside OpenACC for the device.
    offloads: bool,
    /// The directives that no conditional hides.
    compiled: usize,
    directives: usize,
    /// The uses of its routines, header, module and macro.
    mentions: usize,
}

/// The model of most of its directives, and a sentence if it has directives of both.
pub(super) fn model_of(syntax: &Syntax) -> (Model, Option<String>) {
    let [mut omp, mut acc] = [Model::OpenMp, Model::OpenAcc]
        .map(|model| ModelSigns { mentions: mentions(syntax, model), ..ModelSigns::default() });
    let written = syntax.directives.iter().filter(|directive| !directive.closes);
    let written = written
        .map(|directive| (directive.model, directive.span.start, directive.name().contains("target"), 1));
    for (model, at, names_target, count) in
        written.chain(behind_macros(syntax)).filter(|(.., count)| *count > 0)
    {
        let signs = if model == Model::OpenMp { &mut omp } else { &mut acc };
        signs.directives += count;
        if !syntax.skipped.contains(&at) {
            signs.compiled += count;
            signs.offloads |= names_target || model == Model::OpenAcc;
        }
    }
    let (model, other) =
        if acc > omp { (Model::OpenAcc, Model::OpenMp) } else { (Model::OpenMp, Model::OpenAcc) };
    let doubt = || {
        format!(
            "it has directives of both models, and is built as {model} with those of {other} switched off"
        )
    };
    (model, (omp.directives > 0 && acc.directives > 0).then(doubt))
}

fn mentions(syntax: &Syntax, model: Model) -> usize {
    let (prefix, names, header) = match model {
        Model::OpenMp => ("omp_", [&b"omp_lib"[..], b"_OPENMP"], "omp.h"),
        Model::OpenAcc => ("acc_", [&b"openacc"[..], b"_OPENACC"], "openacc.h"),
    };
    let words = syntax
        .code
        .iter()
        .filter(|token| token.kind == TokenKind::Word)
        .map(|token| syntax.name_at(&token.span));
    let lines = syntax.tokens.iter().filter(|token| token.kind == TokenKind::Preprocessor);
    words
        .filter(|word| {
            word.starts_with(prefix.as_bytes()) || names.iter().any(|name| name.eq_ignore_ascii_case(word))
        })
        .count()
        + lines.filter(|line| syntax.slice(&line.span).contains_str(header)).count()
}

/// The directives in macros and in their arguments: each one's model, its place, whether it says `target`, and how
/// often it is used.
fn behind_macros(syntax: &Syntax) -> Vec<(Model, usize, bool, usize)> {
    let macros = syntax.directive_macros();
    let word = |index: usize| syntax.code.get(index).map_or(&[][..], |token| syntax.slice(&token.span));
    let definitions = Vec::from_iter(syntax.definitions.iter().filter(|found| found.role == Role::Macro));
    let mut uses: HashMap<&[u8], usize> = HashMap::new();
    (0..syntax.code.len())
        .map(word)
        .filter(|name| macros.contains(name))
        .for_each(|name| *uses.entry(name).or_default() += 1);
    for definition in &definitions {
        uses.entry(syntax.slice(&definition.name)).and_modify(|count| *count = count.saturating_sub(1));
    }
    let directive = |index: usize| {
        let (token, before) = (&syntax.code[index], [index.wrapping_sub(2), index.wrapping_sub(1)].map(word));
        let (model, rest) = match (token.kind, before) {
            (TokenKind::Text, [name, b"("]) if name == b"_Pragma" || macros.contains(name) => {
                word(index)[1..].split_at_checked(3)?
            }
            (TokenKind::Word, [b"!", b"$"]) => (word(index), word(index + 1)),
            (TokenKind::Word, [_, b"("])
                if syntax.code.get(index + 1)?.kind == TokenKind::Word && !macros.is_empty() =>
            {
                (word(index), word(index + 1))
            }
            _ => return None,
        };
        let model = lex::model(model)?;
        let last = definitions.partition_point(|found| found.span.start <= token.span.start).checked_sub(1);
        let within = last.map(|last| definitions[last]).filter(|found| contains(&found.span, &token.span));
        let count = within.map_or(1, |found| uses.get(syntax.slice(&found.name)).copied().unwrap_or(0));
        Some((model, token.span.start, rest.trim_ascii_start().starts_with(b"target"), count))
    };
    (0..syntax.code.len()).filter_map(directive).collect()
}
