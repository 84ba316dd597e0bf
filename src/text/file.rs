//! Reading and writing a user's file without damaging it.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use nix::libc::O_NONBLOCK;

/// The largest file that the editor opens.
pub const LARGEST: u64 = 2 << 30;

/// Changes whenever the file's contents may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    length: u64,
    modified: (i64, i64),
}

impl Stamp {
    /// Nothing if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            inode: metadata.ino(),
            length: metadata.len(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
        })
    }
}

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is refused without blocking.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_open(OpenOptions::new().read(true).custom_flags(O_NONBLOCK).open(path)?, limit)
}

pub fn read_open(mut file: File, limit: u64) -> io::Result<Vec<u8>> {
    check_readable(&file.metadata()?, limit)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn check_readable(metadata: &Metadata, limit: u64) -> io::Result<()> {
    if metadata.is_dir() {
        Err(io::Error::other("it is a folder"))
    } else if !metadata.is_file() {
        Err(io::Error::other("it is not a regular file"))
    } else if metadata.len() > limit {
        Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)))
    } else {
        Ok(())
    }
}

/// Replaces the contents, and keeps the file's mode, owner and links. A failure leaves the old contents.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_insisting(path, bytes, false)
}

/// With `despite_mode`, a read-only file is replaced if its folder allows that.
pub fn write_insisting(path: &Path, bytes: &[u8], despite_mode: bool) -> io::Result<()> {
    let existing = match OpenOptions::new().write(true).custom_flags(O_NONBLOCK).open(path) {
        Ok(file) => file,
        // Creating in place follows a dangling symlink, and there are no contents to lose.
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            return overwrite(&File::create(path)?, bytes);
        }
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied && despite_mode => {
            return replace(AtomicWriteFile::open(path.canonicalize()?)?, bytes);
        }
        Err(error) => return Err(error),
    };
    // Renaming would split a hard link, and needs a folder that we may write to.
    if existing.metadata()?.nlink() > 1 {
        return overwrite(&existing, bytes);
    }
    match AtomicWriteFile::open(path.canonicalize()?) {
        Ok(replacement) => replace(replacement, bytes),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => overwrite(&existing, bytes),
        Err(error) => Err(error),
    }
}

fn replace(mut replacement: AtomicWriteFile, bytes: &[u8]) -> io::Result<()> {
    replacement.write_all(bytes)?;
    replacement.commit()
}

fn overwrite(file: &File, bytes: &[u8]) -> io::Result<()> {
    // Growing first makes a full disk fail before any old byte is touched.
    let old_length = file.metadata()?.len();
    let (head, growth) = bytes.split_at(bytes.len().min(old_length as usize));
    if let Err(error) = file.write_all_at(growth, old_length) {
        file.set_len(old_length)?;
        return Err(error);
    }
    file.write_all_at(head, 0)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}
