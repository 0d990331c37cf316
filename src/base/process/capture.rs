//! Reads a child's pipe in bounded memory.

use std::{
    fs::File,
    io::{ErrorKind, Read},
    os::fd::OwnedFd,
};

/// How much of the start of a stream is usually kept, in bytes.
pub(super) const KEPT_BYTES: usize = 4 << 20;
/// How much of its end is kept as well, because that is where a crash is reported.
const TAIL_BYTES: usize = 64 << 10;

pub(super) struct Capture {
    /// Gone once the stream has ended.
    pub(super) pipe: Option<File>,
    pub(super) kept: Vec<u8>,
    pub(super) total: usize,
    /// How much of its start is kept.
    head: usize,
}

impl Capture {
    pub(super) fn new(pipe: Option<impl Into<OwnedFd>>, head: usize) -> Self {
        let pipe = pipe.map(|pipe| File::from(pipe.into()));
        if let Some(pipe) = &pipe {
            let _ = rustix::io::ioctl_fionbio(pipe, true);
        }
        Self { pipe, kept: Vec::new(), total: 0, head }
    }

    /// Takes what has arrived. One call reads a bounded amount, so a flood cannot hold off the limits.
    pub(super) fn read(&mut self) {
        let mut buffer = [0; 64 << 10];
        for _ in 0..16 {
            let Some(pipe) = &mut self.pipe else { return };
            match pipe.read(&mut buffer) {
                Ok(count @ 1..) => {
                    self.total += count;
                    self.kept.extend_from_slice(&buffer[..count]);
                    if self.kept.len() > self.head + TAIL_BYTES {
                        self.kept.drain(self.head..self.kept.len() - TAIL_BYTES);
                    }
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Ok(0) | Err(_) => self.pipe = None,
            }
        }
    }

    pub(super) fn into_text(self) -> String {
        String::from_utf8(self.kept)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}
