//! A Fortran or C file as a sample, without parsing it.

use std::{path::Path, sync::LazyLock};

use regex::bytes::Regex;

use crate::{
    base::{self, InputError},
    ir::{Dialect, Language, Model, SourceFile},
    run::Sample,
};

/// A directive, header or module of either model; the first group is set for OpenACC.
static MODEL: LazyLock<Regex> = LazyLock::new(|| {
    let acc = r"[!c*]\$acc\b|#\s*pragma\s+acc\b|#\s*include\s*.openacc\.h|use\s+openacc\b";
    Regex::new(&format!(r"(?im)^\s*(?:({acc})|[!c*]\$omp\b|#\s*pragma\s+omp\b)")).expect("a valid pattern")
});

/// The program in one file, which finds its included files beside it.
pub(crate) fn read_sample(path: &Path, dialect: Option<Dialect>) -> Result<Sample, InputError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let language = match extension.to_lowercase().as_str() {
        "f90" | "f95" | "f03" | "f08" | "f18" | "f" | "for" => Language::Fortran,
        _ if extension == "c" => Language::C,
        _ => {
            return Err(InputError::new(
                path,
                "not a Fortran or C file: expected a name that ends in .f90, .f or .c",
            ));
        }
    };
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
