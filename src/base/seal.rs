//! A hash at the end of a page that stands alone, by which the lab tells later that nobody has edited it.
//!
//! Such a page goes wherever the user names, so it cannot have a record beside it as the files of `outputs` do.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

/// The comment that follows the content of a page.
pub(crate) fn seal_of(mut content: impl Read) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(comment(hasher.digest())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

/// Whether a file ends in the seal of all that comes before it.
pub(crate) fn is_sealed(path: &Path) -> bool {
    let check = || -> io::Result<bool> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len().saturating_sub(comment(0).len() as u64);
        let expected = seal_of((&mut file).take(length))?;
        Ok(io::read_to_string(file)? == expected)
    };
    check().unwrap_or(false)
}

fn comment(hash: u64) -> String {
    format!("\n<!-- maze-lab wrote this page with the hash {hash:016x} -->\n")
}
