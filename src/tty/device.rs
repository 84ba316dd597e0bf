//! Reading from and writing to a terminal without ever waiting for it.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::task::{Context, Poll, ready};

use nix::libc::{O_NOCTTY, O_NONBLOCK};
use tokio::io::unix::AsyncFd;

use crate::keys::{Decoder, Input};

/// Linux hands over at most this much of a terminal's input in one read.
const READ_SIZE: usize = 4095;

pub struct Tty {
    device: AsyncFd<File>,
    decoder: Decoder,
    unsent: Vec<u8>,
}

impl Tty {
    /// Opens this process's terminal anew. Making standard input non-blocking instead would also do so
    /// for the user's shell, which shares it.
    pub fn open_own() -> io::Result<OwnedFd> {
        let open = |path: &Path| {
            OpenOptions::new().read(true).write(true).custom_flags(O_NOCTTY | O_NONBLOCK).open(path)
        };
        // After `su`, the terminal's own name belongs to the earlier user.
        let by_name = nix::unistd::ttyname(io::stdin()).map_err(io::Error::from).and_then(|name| open(&name));
        by_name.or_else(|_| open(Path::new("/dev/tty"))).map(OwnedFd::from)
    }

    /// Takes a descriptor from [`Self::open_own`], which may have run in another process.
    pub fn new(descriptor: OwnedFd) -> io::Result<Self> {
        // SAFETY: a `File` owns its descriptor, and it is never swapped for another.
        let device = unsafe { AsyncFd::register(File::from(descriptor)) }?;
        Ok(Self { device, decoder: Decoder::default(), unsent: Vec::new() })
    }

    /// Fails once the terminal has been closed.
    pub fn poll_input(&mut self, context: &mut Context) -> Poll<io::Result<Vec<Input>>> {
        let mut bytes = [0; READ_SIZE];
        loop {
            let mut readiness = ready!(self.device.poll_read_ready(context))?;
            match readiness.try_io(|device| device.get_ref().read(&mut bytes)) {
                Ok(Ok(0)) => return Poll::Ready(Err(io::ErrorKind::UnexpectedEof.into())),
                Ok(read) => {
                    return Poll::Ready(
                        read.map(|length| self.decoder.feed(&bytes[..length], length == READ_SIZE)),
                    );
                }
                Err(_would_block) => {}
            }
        }
    }

    /// Bytes put here go out with the next [`Self::poll_flush`].
    pub fn output(&mut self) -> &mut Vec<u8> {
        &mut self.unsent
    }

    /// The terminal has not yet taken all that was written.
    pub fn is_behind(&self) -> bool {
        !self.unsent.is_empty()
    }

    pub fn poll_flush(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while self.is_behind() {
            // Trying first saves a trip through the reactor for a terminal that has just arrived.
            match self.device.get_ref().write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    ready!(self.device.poll_write_ready(context))?.clear_ready()
                }
                Err(error) => return Poll::Ready(Err(error)),
            }
        }
        Poll::Ready(Ok(()))
    }
}
