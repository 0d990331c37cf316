//! A build that stays, for someone to study.

use std::{fs, io, os::unix::fs::PermissionsExt, path::Path};

use super::{Runner, Sample, executable::write_files};
use crate::{base::InputError, toolchain::Toolchain};

const STDIN: &str = "stdin.txt";

impl Runner {
    /// Builds `sample` in `folder`, and leaves what the compiler said and scripts that build and run it again. Only a
    /// folder that holds nothing will do, since someone may have edited an earlier build's files.
    pub(crate) fn keep(
        &self,
        toolchain: &Toolchain,
        sample: &Sample,
        folder: &Path,
    ) -> Result<(), InputError> {
        let keep = || {
            fs::create_dir_all(folder)?;
            if fs::read_dir(folder)?.next().is_some() {
                return Err(io::Error::other("it is not empty; remove it, or name another folder"));
            }
            let (folder, request) = (folder.canonicalize()?, sample.request());
            let inputs = sample.usage.iter().flat_map(|usage| &usage.inputs).map(|file| &**file);
            write_files(&folder, request.sources.iter().chain(&request.includes).chain(inputs))?;
            let stdin = sample.usage.as_ref().and_then(|usage| usage.stdin.as_deref());
            stdin.map_or(Ok(()), |text| fs::write(folder.join(STDIN), text))?;
            sample.expected.iter().try_for_each(|text| fs::write(folder.join("expected.txt"), text))?;

            let what = request.compilation(toolchain);
            let lacking = || io::Error::other(format!("{} does not build this program", toolchain.name));
            for (name, text) in toolchain.scripts(&what, &folder, stdin.map(|_| STDIN)).ok_or_else(lacking)? {
                fs::write(folder.join(name), text)?;
                fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o700))?;
            }
            let job = toolchain.compile_job(&what, &folder).ok_or_else(lacking)?;
            let built = job.limit(toolchain.limits().compile).run(self.cancel()).map_err(io::Error::other)?;
            fs::write(folder.join("build.log"), built.stderr + &built.stdout)
        };
        keep().map_err(|error| InputError::new(folder, error))
    }
}
