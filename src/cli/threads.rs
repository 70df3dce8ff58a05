//! The `--threads` flag.

use crate::base::control::Control;

#[derive(clap::Args)]
pub(super) struct Threads {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
}

impl Threads {
    pub fn apply<'a>(&self, control: Control<'a>) -> Control<'a> {
        control.with_threads(self.threads.map_or(control.threads, usize::from))
    }
}
