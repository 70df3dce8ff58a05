//! The merge job: from shards to one run folder with its tables.

use std::path::{Path, PathBuf};

use super::run::{Published, publish};
use crate::error::{Error, Result};
use crate::progress;
use crate::run::{Claim, Shards, interrupts};
use crate::text::grouped;

/// With `partial`, shards may be missing or unfinished.
pub(crate) fn merge(paths: &[PathBuf], out: &Path, partial: bool, charts: bool) -> Result<Published> {
    interrupts::exit_at_once();
    let shards = Shards::open(paths)?;
    match shards.shortfall() {
        Some(shortfall) if partial => progress::warn(format!("the merge is partial: {shortfall}")),
        Some(shortfall) => {
            let remedy = "play them with `lab run --shard`, or add `--partial` to merge the games that are there";
            return Err(Error::input(format!("{shortfall}; {remedy}")));
        }
        None => {}
    }
    let claim = Claim::take(out)?;
    let run = shards.merge_into(&claim)?;
    let findings = publish(&run, charts)?;
    progress::note(format!(
        "Merged {} games. The results are in {}",
        grouped(run.games_stored_and_wanted().0),
        out.display()
    ));
    Ok(Published { run, findings })
}
