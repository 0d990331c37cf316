//! Finds the GPUs of this machine that runs may use.

use std::{fs, path::Path};

use super::{Definition, Target, shell::Shell};
use crate::{
    base::process::{Cancel, Cancelled},
    ir::Frontend,
};

const CUDA_VISIBLE: &str = "CUDA_VISIBLE_DEVICES";
const ROCR_VISIBLE: &str = "ROCR_VISIBLE_DEVICES";
/// These choose among the GPUs that [`ROCR_VISIBLE`] leaves, but only for a run time that is built on HIP.
const HIP_VISIBLE: [&str; 3] = ["HIP_VISIBLE_DEVICES", CUDA_VISIBLE, "GPU_DEVICE_ORDINAL"];
/// Makes CUDA number GPUs as `nvidia-smi` and schedulers do. By default it puts the fastest first.
const BUS_ORDER: (&str, &str) = ("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
/// What [`honour_hip_variables`] does, for the shell that a launcher starts on an AMD node.
pub(super) const HONOUR_CUDA_VARIABLE: &str = "if [ \"${CUDA_VISIBLE_DEVICES+set}${ROCR_VISIBLE_DEVICES+too}\" = set ]; \
    then export ROCR_VISIBLE_DEVICES=\"$CUDA_VISIBLE_DEVICES\"; unset CUDA_VISIBLE_DEVICES; fi; ";

/// One card.
#[derive(Clone, Debug, Default)]
struct GpuCard {
    model: String,
    arch: String,
    uuid: Option<String>,
    /// The ids of the MIG instances that it is divided into.
    instances: Vec<String>,
}

/// The GPUs of one architecture that runs may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Gpus {
    pub(super) model: String,
    pub(super) arch: String,
    /// As the visibility variable takes them; none if the job was given none.
    pub(super) ids: Vec<String>,
}

/// The variable that limits which GPUs a process sees.
pub(super) fn visibility_variable(target: Target) -> Option<&'static str> {
    match target {
        Target::Nvptx => Some(CUDA_VISIBLE),
        Target::Amdgcn => Some(ROCR_VISIBLE),
        Target::Spir64 => Some("ZE_AFFINITY_MASK"),
        Target::Host | Target::Cpu => None,
    }
}

/// Whether the kernel has a graphics card with Intel's PCI id.
pub(super) fn has_intel_card() -> bool {
    let mut cards = fs::read_dir("/sys/class/drm").into_iter().flatten().flatten();
    cards.any(|card| {
        fs::read_to_string(card.path().join("device/vendor")).is_ok_and(|id| id.trim() == "0x8086")
    })
}

fn listed(shell: &Shell, variable: &str) -> Option<Vec<String>> {
    Some(shell.variable(variable)?.to_string_lossy().split(',').map(|id| id.trim().to_owned()).collect())
}

/// Looks for the GPUs of a definition's target, working in `folder`. It leaves `shell` such that one of
/// their ids in the visibility variable chooses that GPU.
pub(super) fn detect(
    definition: &Definition,
    shell: &mut Shell,
    folder: &Path,
    cancel: &Cancel,
) -> Result<Option<Gpus>, Cancelled> {
    let cards = match definition.target {
        Target::Nvptx => {
            let cards = nvidia_cards(shell, definition.driver(Frontend::C), folder, cancel)?;
            if cards.iter().any(|card| card.model != cards[0].model) {
                shell.set_variable(BUS_ORDER.0, Some(BUS_ORDER.1));
            }
            cards
        }
        Target::Amdgcn => {
            honour_hip_variables(shell);
            amd_cards(Path::new("/sys/class/kfd/kfd/topology/nodes"))
        }
        Target::Host | Target::Cpu | Target::Spir64 => return Ok(None),
    };
    let chosen = definition.entry.gpus.as_ref().map(|gpus| gpus.iter().map(u32::to_string).collect());
    let visible = chosen.or_else(|| listed(shell, visibility_variable(definition.target)?));
    Ok(choose(&cards, visible, definition.entry.arch.as_deref()))
}

/// Flux sets only CUDA's variable, on AMD's nodes too, and LLVM's and GCC's run times do not read it.
fn honour_hip_variables(shell: &mut Shell) {
    let Some(inner) = HIP_VISIBLE.iter().find_map(|variable| listed(shell, variable)) else { return };
    let ids = within(listed(shell, ROCR_VISIBLE), inner).join(",");
    shell.set_variable(ROCR_VISIBLE, Some(&ids));
    HIP_VISIBLE.iter().for_each(|variable| shell.set_variable(variable, None));
}

/// The GPUs that the positions `inner` choose among `outer`. Slurm sets both to the same list.
fn within(outer: Option<Vec<String>>, inner: Vec<String>) -> Vec<String> {
    match outer.filter(|outer| *outer != inner) {
        Some(outer) => inner.iter().map_while(|id| outer.get(id.parse::<usize>().ok()?).cloned()).collect(),
        None => inner,
    }
}

/// Those among the `visible` ones that have the architecture `arch`, or else the first one's.
fn choose(cards: &[GpuCard], visible: Option<Vec<String>>, arch: Option<&str>) -> Option<Gpus> {
    let first = cards.first()?;
    let visible = visible.unwrap_or_else(|| (0..cards.len()).map(|index| index.to_string()).collect());
    let card_of = |id: &String| match id.parse::<usize>() {
        Ok(index) => cards.get(index),
        Err(_) if id.starts_with("GPU-") || id.starts_with("MIG-") => {
            let is_it = |known: &String| known.to_lowercase().starts_with(&id.to_lowercase());
            let found = cards.iter().find(|card| card.uuid.iter().chain(&card.instances).any(is_it));
            // Only the driver knows every form of these.
            found.or(Some(first))
        }
        Err(_) => None,
    };
    // As for the drivers, an id that names nothing ends the list. So -1 hides all.
    let visible = Vec::from_iter(visible.into_iter().map_while(|id| Some((card_of(&id)?, id))));
    let mut candidates = visible.iter().map(|&(card, _)| card);
    let model =
        candidates.clone().find(|card| Some(&*card.arch) == arch).or(candidates.next()).unwrap_or(first);
    let ids = visible.into_iter().filter(|(card, _)| card.arch == model.arch).flat_map(|(card, id)| {
        if card.instances.is_empty() || id.starts_with("MIG-") { vec![id] } else { card.instances.clone() }
    });
    Some(Gpus { model: model.model.clone(), arch: model.arch.clone(), ids: ids.collect() })
}

/// Asks `nvidia-smi`, or else the driver through a program that `c` builds.
fn nvidia_cards(
    shell: &Shell,
    c: Option<&str>,
    folder: &Path,
    cancel: &Cancel,
) -> Result<Vec<GpuCard>, Cancelled> {
    let run = |command: &[&str]| Ok(shell.job(command, folder).run(cancel)?.stdout);
    let mut cards =
        read_capabilities(&run(&["nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader"])?);
    if !cards.is_empty() {
        read_ids(&run(&["nvidia-smi", "-L"])?, &mut cards);
    } else if let Some(c) = c.filter(|_| Path::new("/dev/nvidiactl").exists()) {
        let _ = fs::write(folder.join("gpu_query.c"), include_str!("gpu_query.c"));
        run(&[c, "gpu_query.c", "-o", "gpu_query", "-ldl"])?;
        let order = format!("{}={}", BUS_ORDER.0, BUS_ORDER.1);
        cards = read_capabilities(&run(&["env", "-u", CUDA_VISIBLE, &order, "./gpu_query"])?);
    }
    Ok(cards)
}

/// Reads lines such as `NVIDIA H200, 9.0`.
fn read_capabilities(listing: &str) -> Vec<GpuCard> {
    let card = |line: &str| {
        let (model, capability) = line.rsplit_once(',')?;
        let (major, minor) = capability.trim().split_once('.')?;
        let arch = format!("sm_{}{}", major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?);
        Some(GpuCard { model: model.trim().to_owned(), arch, ..GpuCard::default() })
    };
    listing.lines().filter_map(card).collect()
}

/// Reads `nvidia-smi -L`, which has a line for each card and below it one for each instance.
fn read_ids(listing: &str, cards: &mut [GpuCard]) {
    let (mut cards, mut current) = (cards.iter_mut(), None);
    for id in listing.lines().filter_map(|line| line.split_once("(UUID: ")?.1.trim_end().strip_suffix(')')) {
        if !id.starts_with("MIG-") {
            current = cards.next();
        }
        match &mut current {
            Some(card) if id.starts_with("MIG-") => card.instances.push(id.to_owned()),
            Some(card) => card.uuid = Some(id.to_owned()),
            None => {}
        }
    }
}

/// Reads the kernel's topology, where a CPU has version 0 and `gfx90a` has 90010. ROCm numbers GPUs in its order.
fn amd_cards(nodes: &Path) -> Vec<GpuCard> {
    let card = |node: fs::DirEntry| {
        let properties = fs::read_to_string(node.path().join("properties")).ok()?;
        let number = |name| properties.lines().find_map(|line| line.strip_prefix(name)?.parse::<u64>().ok());
        let version = number("gfx_target_version ").filter(|&version| version != 0)?;
        let arch = format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
        let uuid = number("unique_id ").map(|id| format!("GPU-{id:016x}"));
        let position: u32 = node.file_name().to_str()?.parse().ok()?;
        Some((position, GpuCard { model: "AMD GPU".to_owned(), arch, uuid, instances: Vec::new() }))
    };
    let mut cards = Vec::from_iter(fs::read_dir(nodes).into_iter().flatten().flatten().filter_map(card));
    cards.sort_by_key(|&(position, _)| position);
    cards.into_iter().map(|(_, card)| card).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(list: &str) -> Vec<String> {
        list.split(',').map(str::to_owned).collect()
    }

    fn chosen(cards: &[GpuCard], visible: Option<&str>, arch: Option<&str>) -> String {
        let gpus = choose(cards, visible.map(ids), arch).unwrap();
        format!("{} {}", gpus.arch, gpus.ids.join(","))
    }

    #[test]
    fn runs_use_the_visible_gpus_of_one_architecture_and_each_mig_instance() {
        let mut cards = read_capabilities("Small, 7.5\nLarge, 9.0\nLarge, 9.0\n");
        let listing = "GPU 0: Small (UUID: GPU-aa11)\nGPU 1: Large (UUID: GPU-bb22)\nGPU 2: Large (UUID: GPU-cc33)\n  \
            MIG 1g.10gb Device 0: (UUID: MIG-d4)\n  MIG 1g.10gb Device 1: (UUID: MIG-e5)\n";
        read_ids(listing, &mut cards);
        for (visible, arch, wanted) in [
            (None, None, "sm_75 0"),
            (None, Some("sm_90"), "sm_90 1,MIG-d4,MIG-e5"),
            (Some("1,0"), None, "sm_90 1"),
            (Some("GPU-bb"), None, "sm_90 GPU-bb"),
            (Some("MIG-e5"), None, "sm_90 MIG-e5"),
            (Some("1,7,2"), None, "sm_90 1"),
            (Some("-1"), None, "sm_75 "),
            (Some(""), None, "sm_75 "),
        ] {
            assert_eq!(chosen(&cards, visible, arch), wanted, "{visible:?}");
        }
        assert!(read_capabilities("NVIDIA-SMI has failed, because of the driver.\n").is_empty());
    }

    #[test]
    fn reads_the_amd_topology_in_its_order() {
        let nodes = tempfile::tempdir().unwrap();
        for (node, version) in [(0, 0), (10, 90010), (9, 90402), (11, 90010)] {
            let folder = nodes.path().join(node.to_string());
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("properties"), format!("gfx_target_version {version}\nunique_id {node}\n"))
                .unwrap();
        }
        let cards = amd_cards(nodes.path());
        assert_eq!(chosen(&cards, None, None), "gfx942 0");
        assert_eq!(chosen(&cards, Some("GPU-000000000000000B,1"), None), "gfx90a GPU-000000000000000B,1");
    }

    #[test]
    fn hips_list_chooses_within_rocms_unless_it_repeats_it() {
        assert_eq!(within(None, ids("2,3")), ids("2,3"));
        assert_eq!(within(Some(ids("2,3")), ids("2,3")), ids("2,3"));
        assert_eq!(within(Some(ids("4,5")), ids("1")), ids("5"));
        assert!(within(Some(ids("4,5")), ids("-1")).is_empty());
    }
}
