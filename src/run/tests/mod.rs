//! The lab on a task that is not the maze: its engine, run folder, statistics and tuner.

mod darts;
mod leaving;
mod runs;
