//! The statistics, from games to verdicts.

mod coverage;
mod games;
mod pool;
mod scipy;
mod sequential;
mod verdicts;
