//! `lab new`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::output::{Status, print};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::shell_word;
use crate::plan::STARTER;

/// Write a commented starter experiment
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lab new first.toml && lab run first.toml")]
pub(super) struct Args {
    /// The file to create, or - for stdout
    file: PathBuf,
}

pub(super) fn execute(Args { file }: Args, control: Control) -> Result<Status> {
    if file == Path::new("-") {
        return print(STARTER).map(|()| Status::Done);
    }
    file.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .map_err(|cause| Error::io("create the folder of", &file, cause))?;
    File::create_new(&file).and_then(|mut new| new.write_all(STARTER.as_bytes())).map_err(|cause| {
        match cause.kind() {
            ErrorKind::AlreadyExists => Error::input(format!("{} exists already; choose another name", file.display())),
            _ => Error::io("write", &file, cause),
        }
    })?;
    control.note(format!("Wrote {}. Play it with: lab run {}", file.display(), shell_word(&file)));
    Ok(Status::Done)
}
