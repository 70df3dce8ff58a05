//! Looking into a policy's games: `lab replay`, `lab explain`, `lab export` and `lab map`, all on one replayer.

mod choosing;
pub(crate) mod explain;
pub(crate) mod export;
pub(crate) mod map;
mod recorder;
pub(crate) mod replay;
mod replayer;

pub(crate) use choosing::slot_of;
pub(crate) use recorder::Recorder;
pub(crate) use replayer::Replayer;
