//! Tests that drive the real binary. They share one crate so that it is linked once.

mod bots;
mod exact;
mod explain;
mod input;
mod library;
mod maps;
mod playing;
#[cfg(unix)]
mod programs;
mod puzzles;
mod replays;
mod reports;
mod runs;
mod support;
mod tune;
mod verdicts;
