//! `lab check`.

use super::Status;
use crate::error::{Error, Result};
use crate::policy::Registry;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn execute(_args: Args, _registry: &Registry) -> Result<Status> {
    Err(Error::failed("not built yet"))
}
