//! Short names for contents.

use sha2::{Digest, Sha256};

/// Sixteen hexadecimal digits that identify a sequence of byte strings, on every machine alike.
pub(crate) fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_digest_tells_where_parts_end() {
    assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
}
