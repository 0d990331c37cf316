//! A Fortran or C file as a sample, without parsing it.

use std::{path::Path, sync::LazyLock};

use regex::bytes::Regex;

use crate::{
    base::{self, InputError},
    ir::{Dialect, Model, SourceFile, SourceKind},
    run::Sample,
};

/// A directive, header or module of either model; the first group is set for OpenACC.
static MODEL: LazyLock<Regex> = LazyLock::new(|| {
    let acc = r"[!c*]\$acc\b|#\s*pragma\s+acc\b|#\s*include\s*.openacc\.h|use\s+openacc\b";
    Regex::new(&format!(r"(?im)^\s*(?:({acc})|[!c*]\$omp\b|#\s*pragma\s+omp\b)")).expect("a valid pattern")
});

/// The program in one file, which finds its included files beside it.
pub(crate) fn read_sample(path: &Path, dialect: Option<Dialect>) -> Result<Sample, InputError> {
    let unknown = || InputError::new(path, "not a Fortran, C or C++ file, by its name");
    let language = SourceKind::of_name(&path.to_string_lossy()).ok_or_else(unknown)?.language();
    let text = base::read_bytes(path)?;
    let (acc, omp): (Vec<_>, Vec<_>) = MODEL.captures_iter(&text).partition(|found| found.get(1).is_some());
    let is_acc = acc.len() > omp.len();
    let dialect =
        dialect.unwrap_or(Dialect::new(if is_acc { Model::OpenAcc } else { Model::OpenMp }, language));
    if dialect.language() != language {
        return Err(InputError::new(path, format!("a {language} file cannot be {dialect}")));
    }
    let folder = std::path::absolute(path).map_err(|error| InputError::new(path, error))?.with_file_name("");
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let flags = vec![format!("-I{}", folder.display())];
    Ok(Sample { flags, ..Sample::new(dialect, vec![SourceFile { name, text }], None) })
}
