//! Lists the files of `corpus/` for the binary, joins those of `hazards/`, and digests the generator.

use std::{
    env,
    fmt::Write,
    fs, io,
    path::{Path, PathBuf},
};

/// The files under `folder` that are not hidden, in order.
fn walk(folder: &Path) -> io::Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut paths = fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    let files = paths.into_iter().map(|path| if path.is_dir() { walk(&path) } else { Ok(vec![path]) });
    Ok(files.collect::<io::Result<Vec<_>>>()?.concat())
}

/// A digest of the sources that decide which program a seed gives. Samples would miss a rare change.
fn generator_digest() -> io::Result<u64> {
    let mut files = Vec::new();
    for module in ["ir", "form", "grammar", "resolve", "oracle", "emit", "edit", "generate"] {
        files.extend(walk(&Path::new("src").join(module))?);
    }
    let mut sources = files.into_iter().filter(|path| {
        path.extension().is_some_and(|extension| extension == "rs")
            && !path.to_string_lossy().contains("/tests")
    });
    // FNV-1a, since the standard library's hasher may differ between releases of Rust.
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    sources.try_fold(0xcbf2_9ce4_8422_2325, |hash, path| Ok(fs::read(path)?.into_iter().fold(hash, mix)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rustc-env=GENERATOR_SOURCES={:016x}", generator_digest()?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut lines = String::new();
    for file in walk(Path::new("hazards"))? {
        lines += &(fs::read_to_string(file)?.replace('\n', "") + "\n");
    }
    fs::write(out.join("hazards.jsonl"), lines)?;
    let mut table = String::from("&[\n");
    for file in walk(Path::new("corpus"))? {
        let bytes = format!(r#"include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))"#);
        writeln!(table, "({:?}, {bytes}),", file.strip_prefix("corpus")?)?;
    }
    Ok(fs::write(out.join("corpus.rs"), table + "]")?)
}
