//! The lab on the maze: its engine, its run folder, and its statistics from games to verdicts.

mod coverage;
mod engine;
mod few_games;
mod folder;
mod games;
pub(crate) mod pool;
mod resume;
mod scipy;
mod sequential;
mod verdicts;
mod writer;
