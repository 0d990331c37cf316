//! Tells how each file is written, from its name, its first lines and the flags.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::fixed_form;
use super::includes::Inclusion;
use super::lex::{self, Span, Token};
use crate::ir::{Language, SourceFile, SourceKind};

/// `# 1 "name"`, with which a preprocessor starts its output.
static FIRST_MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)\A\s*#\s*(?:line)?\s*\d*\s*"([^"\n]+)""#).expect("a valid pattern"));

/// The kind of a source file. `None` for one that is only included, or is in another language.
pub(crate) fn kind_of(name: &str, text: &[u8], flags: &[String]) -> Option<SourceKind> {
    // Fortran's preprocessors share these suffixes with C's, and with included files.
    let original = FIRST_MARKER.captures(text).filter(|_| name.ends_with(".i") || name.ends_with(".fi"));
    let original = original.and_then(|marker| SourceKind::of_name(&marker[1].to_str_lossy()));
    let named = original.filter(|kind| kind.language() == Language::Fortran).or(SourceKind::of_name(name))?;
    Some(match (named, flags.iter().rev().find_map(|flag| asks_for_free_form(flag))) {
        (SourceKind::C | SourceKind::Cxx, _) => named,
        (_, Some(true)) | (SourceKind::FreeForm, None) => SourceKind::FreeForm,
        (_, None) if is_free_form(text, columns(flags)) => SourceKind::FreeForm,
        _ => SourceKind::FixedForm { columns: columns(flags) },
    })
}

/// The kind of each file of a program. Included ones have that of its sources, and any other text has none.
pub(super) fn kinds_of(files: &[SourceFile], flags: &[String]) -> Vec<Option<SourceKind>> {
    let own: Vec<_> = files.iter().map(|file| kind_of(&file.name, &file.text, flags)).collect();
    let usual = own
        .iter()
        .flatten()
        .find(|kind| **kind == SourceKind::Cxx)
        .or(own.iter().flatten().next_back())
        .copied();
    let inclusions: Vec<_> =
        files.iter().filter(|_| own.contains(&None)).flat_map(|file| Inclusion::all(&file.text)).collect();
    let included = |file: &SourceFile| match file.name.rsplit_once('.').map_or("", |(_, suffix)| suffix) {
        "h" => usual.or(Some(SourceKind::Cxx)),
        "hh" | "hpp" | "hxx" | "tcc" | "cu" | "cuh" | "hip" => Some(SourceKind::Cxx),
        "inc" | "fi" | "fh" | "def" => usual,
        _ => usual.filter(|_| inclusions.iter().any(|inclusion| inclusion.may_mean(&file.name))),
    };
    files.iter().zip(&own).map(|(file, kind)| kind.or_else(|| included(file))).collect()
}

/// Whether a flag chooses free form, if it chooses a form.
pub(super) fn asks_for_free_form(flag: &str) -> Option<bool> {
    match flag {
        "-ffree-form" | "-Mfree" | "-Mfreeform" | "-free" | "-FR" | "-ffree" => Some(true),
        "-ffixed-form" | "-Mfixed" | "-fixed" | "-FI" | "-ffixed" => Some(false),
        _ => None,
    }
}

fn columns(flags: &[String]) -> usize {
    let named = flags.iter().rev().find_map(|flag| match flag.strip_prefix("-ffixed-line-length") {
        Some(length) => {
            Some(length.get(1..)?.parse().ok().filter(|columns| *columns > 0).unwrap_or(usize::MAX))
        }
        None => ["-Mextend", "-extend-source", "-132", "-N132"].contains(&&**flag).then_some(132),
    });
    named.unwrap_or(72)
}

/// Whether a text cannot be fixed form: a statement starts where only a label may be, or ends in `&`.
fn is_free_form(text: &[u8], columns: usize) -> bool {
    static EARLY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)^(?: {1,4}[a-z]|[abe-z])[a-z_0-9]*[ (=,:]|^(?:end|module|program)")
            .expect("a valid pattern")
    });
    // Prose under `#if 0` may look like either. A remark of fixed form is no statement of free form.
    static REMARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?im-u)^(?:[c*]\$(?:omp|acc)|c[ \t]+[a-z]|c[-*]|c\r?$)").expect("a valid pattern")
    });
    let (mut is_spliced, mut in_c_comment) = (false, false);
    !REMARK.is_match(text)
        && text.lines().any(|line| {
            let is_code = !is_spliced && !in_c_comment && !line.trim_ascii_start().starts_with(b"#");
            is_spliced = line.ends_with(b"\\");
            in_c_comment =
                (in_c_comment || line.trim_ascii_start().starts_with(b"/*")) && !line.contains_str("*/");
            let code = line.trim_ascii_end();
            let is_continued = code.starts_with(b" ")
                && code.ends_with(b"&")
                && (7..=columns.min(72)).contains(&code.len())
                && code.find_byteset("!'\"").is_none();
            is_code && (EARLY.is_match(line) || is_continued)
        })
}

/// The tokens of a file, which lies at `span` in `text`.
pub(super) fn tokens(text: &[u8], span: Span, kind: SourceKind) -> Vec<Token> {
    match kind {
        SourceKind::FixedForm { columns } => fixed_form::tokens(text, span, columns),
        kind => lex::file(text, span, kind.language()),
    }
}
