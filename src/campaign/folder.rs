//! The files of one shard, open for writing.

use std::{collections::HashSet, fs, path::PathBuf};

use super::{Campaign, CampaignError, CampaignEvent, event::Listener};
use crate::{
    base::{self, InputError, process::Cancel},
    journal::{CELLS, DECISIONS, Epoch, Journal, Lock, Manifest, Shard},
    probe::SupportTable,
    run::Cell,
};

/// What the names of the files start with that keep the failing cells that were run again.
const WITHDRAWN: &str = "withdrawn";

pub(super) struct ShardFiles {
    pub cells: Journal,
    pub decisions: Journal,
    pub lock: Lock,
    out: PathBuf,
    shard: Shard,
}

impl ShardFiles {
    /// Takes the lock, and adds `epoch` to the manifest before any cell can name it.
    pub(crate) fn open(
        campaign: &Campaign,
        epoch: &Epoch,
        stop: &Cancel,
        tell: Listener<'_>,
    ) -> Result<(Self, Manifest), CampaignError> {
        let (out, shard) = (campaign.options.out.clone(), campaign.options.shard);
        let waiting = |node: &str| tell(CampaignEvent::WaitingFor(node.to_owned()));
        let lock = Lock::take(&out, shard, stop, waiting)?;
        let mut manifest = Manifest::read(&out)?.unwrap_or(Manifest::new(Vec::new()));
        let ended = manifest.epochs.last().filter(|_| manifest.epoch(&epoch.id).is_none());
        if let Some(changes) = ended.map(|ended| ended.changes(epoch)).filter(|changes| !changes.is_empty()) {
            tell(CampaignEvent::NewEpoch(changes));
        }
        manifest.add(epoch.clone()).map_err(|message| InputError::new(&out, message))?;
        manifest.write(&out, shard)?;

        let open = |stem| Journal::open(&out, stem, shard);
        let (cells, decisions) = (open(CELLS)?, open(DECISIONS)?);
        Ok((Self { cells, decisions, lock, out, shard }, manifest))
    }

    /// Takes cells out of the record, and gives those that were in this shard's file. Failing ones
    /// are kept aside, since a rare failure looks just like one that an outage caused.
    pub(crate) fn withdraw(&mut self, cells: &[&Cell]) -> Result<Vec<Cell>, InputError> {
        let keys: HashSet<_> = cells.iter().map(|cell| cell.key()).collect();
        let mut removed = Vec::new();
        if !keys.is_empty() {
            self.cells
                .remove(|cell: Cell| keys.contains(&cell.key()).then(|| removed.push(cell)).is_some())?;
        }
        let failing: Vec<_> = removed.iter().filter(|cell| cell.outcome.is_failure()).collect();
        if !failing.is_empty() {
            Journal::open(&self.out, WITHDRAWN, self.shard)?.append(&failing)?;
        }
        Ok(removed)
    }

    /// Writes a toolchain's support table. That of an earlier toolchain of its name moves aside.
    pub(crate) fn keep(&self, mut table: SupportTable) -> Result<(), InputError> {
        let name = table.toolchain.clone();
        let path = |suffix: &str| self.out.join(format!("support-{name}{suffix}.json"));
        let earlier = base::read_json::<SupportTable>(&path(""), SupportTable::VERSION).ok();
        match earlier {
            Some(earlier) if earlier.identity == table.identity => table.add_earlier(earlier),
            // Another shard may have moved it just now.
            Some(earlier) => drop(fs::rename(path(""), path(&format!(".{}", base::slug(&earlier.identity))))),
            None => {}
        }
        let json = serde_json::to_string_pretty(&table).expect("a table has only string keys");
        base::write_file(&path(""), json + "\n")
    }
}
