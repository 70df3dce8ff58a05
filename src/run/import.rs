//! Storing games that were played elsewhere as a run.

use std::path::Path;

use super::driver::{GameCounts, publish};
use super::folder::{self, Checkpoint, Start, Writer};
use super::{Finished, FolderLock, Inventory, Manifest, Publisher, RunView, Task};
use crate::base::control::{Control, Nobody};
use crate::base::error::Result;
use crate::engine::{Batch, Sink};
use crate::plan::Plan;

/// Replaces whatever games the folder holds with these `batches`, which are all the plan's games in order.
pub(crate) fn store<T: Task, P: Publisher<T>>(
    plan: Plan,
    batches: impl Iterator<Item = Batch<T::Result>>,
    folder: &Path,
    publisher: &P,
    control: Control,
) -> Result<Finished<T, P::Report>> {
    let manifest = Manifest::new(plan, None);
    let lock = FolderLock::take(folder)?;
    folder::begin::<T>(&lock, Start::Afresh, None, &manifest)?;
    let mut writer = Writer::<T>::open(&lock, &manifest, Checkpoint::empty(&manifest.experiment), &Nobody)?;
    let mut digester = None;
    for batch in batches {
        digester.take_if(|(suite, _)| *suite != batch.suite);
        let digest = digester.get_or_insert_with(|| (batch.suite, writer.digester(batch.suite))).1(&batch);
        writer.commit(batch, digest)?;
    }
    let mut stored = writer.close()?;
    stored.manifest.complete = true;
    let run = RunView::new(Inventory { runs: vec![stored], ..Inventory::empty(folder) }, |_| true);
    let report = publish(&run, GameCounts::default(), &lock, publisher, control)?;
    Ok(Finished { run, report, notes: Vec::new() })
}
