//! A user's file as a sample.

use std::path::Path;

use crate::{
    base::InputError,
    ir::Dialect,
    run::Sample,
    source::{self, Purpose},
};

/// The program in one file, with the files that it includes.
pub(crate) fn read_sample(
    path: &Path,
    flags: &[String],
    dialect: Option<Dialect>,
) -> Result<Sample, InputError> {
    let input = source::read(&[path.to_owned()], flags, Purpose::Replay)?;
    let language = input.dialect.language();
    if let Some(dialect) = dialect.filter(|dialect| dialect.language() != language) {
        return Err(InputError::new(path, format!("a {language} file cannot be {dialect}")));
    }
    if let Some(ambiguity) = input.ambiguity.filter(|_| dialect.is_none()) {
        eprintln!("note: {}: {ambiguity}; --dialect chooses", path.display());
    }
    let sample = Sample::new(dialect.unwrap_or(input.dialect), input.files, None);
    Ok(Sample { includes: input.headers, keeps_names: true, flags: input.flags, ..sample })
}
