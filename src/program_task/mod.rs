//! Any seeded program as a task of the lab: a command or a function that turns a seed into a score.

mod command;
mod output;
mod players;
mod rows;
mod sample;
mod scored;
mod session;
mod sheet;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use command::{Command, command_line};
pub(crate) use sample::Columns;
pub(crate) use scored::Scored;
pub(crate) use sheet::{Loss, Sheet};
pub(crate) use task::ProgramTask;
