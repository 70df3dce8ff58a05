//! Looking into the games of a stored maze run: `lab replay`, `lab explain` and `lab export`, all on one replayer.

mod choosing;
pub(crate) mod explain;
pub(crate) mod export;
mod recorder;
pub(crate) mod replay;
mod replayer;

pub(crate) use choosing::slot_of;
pub(crate) use recorder::Recorder;
pub(crate) use replayer::Replayer;
