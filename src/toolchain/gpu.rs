//! Finds the GPUs of this machine.

use std::{env, fs, path::Path};

use super::shell::Shell;
use crate::{
    base::process::{Cancel, Cancelled},
    toolchain::Target,
};

/// The GPUs of one vendor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Gpus {
    pub(super) model: String,
    pub(super) arch: String,
    pub(super) count: usize,
}

/// The variable that limits which GPUs a process sees. ROCm obeys CUDA's too, so only one is set.
pub(super) fn visibility_variable(target: Target) -> Option<&'static str> {
    match target {
        Target::Nvptx => Some("CUDA_VISIBLE_DEVICES"),
        Target::Amdgcn => Some("ROCR_VISIBLE_DEVICES"),
        Target::Spir64 => Some("ZE_AFFINITY_MASK"),
        Target::Host | Target::Cpu => None,
    }
}

/// The GPUs that runs may use: those that a scheduler or the user made visible, or else all.
pub(super) fn visible(target: Target, count: usize) -> Vec<String> {
    match visibility_variable(target).and_then(|variable| env::var(variable).ok()) {
        Some(list) => list.split(',').map(str::trim).filter(|id| !id.is_empty()).map(str::to_owned).collect(),
        None => (0..count).map(|index| index.to_string()).collect(),
    }
}

/// Looks for GPUs of `target`, compiling with `c` in `folder` where no tool tells.
pub(super) fn detect(
    target: Target,
    shell: &Shell,
    c: Option<&str>,
    folder: &Path,
    cancel: &Cancel,
) -> Result<Option<Gpus>, Cancelled> {
    if target != Target::Nvptx {
        let nodes = Path::new("/sys/class/kfd/kfd/topology/nodes");
        return Ok((target == Target::Amdgcn).then(|| amd_gpus(nodes)).flatten());
    }
    let run = |command: &[&str]| shell.job(command, folder).run(cancel);
    let listed =
        nvidia_gpus(&run(&["nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader"])?.stdout);
    match c {
        Some(c) if listed.is_none() && Path::new("/dev/nvidiactl").exists() => {
            let _ = fs::write(folder.join("gpu_query.c"), include_str!("gpu_query.c"));
            run(&[c, "gpu_query.c", "-o", "gpu_query", "-ldl"])?;
            Ok(nvidia_gpus(&run(&[&folder.join("gpu_query").to_string_lossy()])?.stdout))
        }
        _ => Ok(listed),
    }
}

/// Reads lines such as `NVIDIA H200, 9.0`.
fn nvidia_gpus(listing: &str) -> Option<Gpus> {
    let gpus: Vec<(&str, u32, u32)> = listing
        .lines()
        .filter_map(|line| {
            let (model, capability) = line.rsplit_once(',')?;
            let (major, minor) = capability.trim().split_once('.')?;
            Some((model.trim(), major.parse().ok()?, minor.parse().ok()?))
        })
        .collect();
    let (model, major, minor) = gpus.first()?;
    Some(Gpus { model: (*model).to_owned(), arch: format!("sm_{major}{minor}"), count: gpus.len() })
}

/// Reads the kernel's topology, where a CPU has version 0 and `gfx90a` has 90010.
fn amd_gpus(nodes: &Path) -> Option<Gpus> {
    let versions: Vec<u32> = fs::read_dir(nodes)
        .ok()?
        .flatten()
        .filter_map(|node| {
            let properties = fs::read_to_string(node.path().join("properties")).ok()?;
            properties.lines().find_map(|line| line.strip_prefix("gfx_target_version ")?.parse().ok())
        })
        .filter(|&version| version != 0)
        .collect();
    let version = versions.iter().min()?;
    let arch = format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
    Some(Gpus { model: "AMD GPU".to_owned(), arch, count: versions.len() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_nvidia_listings_and_not_their_errors() {
        let gpus = nvidia_gpus("NVIDIA H200, 9.0\nNVIDIA H200, 9.0\n");
        assert_eq!(gpus, Some(Gpus { model: "NVIDIA H200".into(), arch: "sm_90".into(), count: 2 }));
        assert_eq!(nvidia_gpus("NVIDIA-SMI has failed, because of the driver.\n"), None);
    }

    #[test]
    fn reads_the_amd_topology() {
        let nodes = tempfile::tempdir().unwrap();
        for (node, version) in [("0", 0), ("1", 90010), ("2", 90010)] {
            fs::create_dir(nodes.path().join(node)).unwrap();
            fs::write(nodes.path().join(node).join("properties"), format!("gfx_target_version {version}\n"))
                .unwrap();
        }
        let gpus = amd_gpus(nodes.path()).unwrap();
        assert_eq!((gpus.arch.as_str(), gpus.count), ("gfx90a", 2));
    }
}
