//! On NFS a file goes stale under its reader when another machine renames a new one over it.

use std::{io, thread, time::Duration};

/// Each writer replaces a file seldom, so more tries than this mean that the mount is broken.
const TRIES: u32 = 10;

/// Does `read`, which opens its file by name, again for as long as that happens.
pub(super) fn despite_stale_handles<T>(mut read: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for tried in 0..TRIES {
        match read() {
            Err(error) if error.kind() == io::ErrorKind::StaleNetworkFileHandle => {
                thread::sleep(Duration::from_millis(50) * tried);
            }
            result => return result,
        }
    }
    read()
}
