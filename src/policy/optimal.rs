//! `optimal`: perfect play from solved tables.

use super::Kind;
use crate::error::Error;

pub(super) fn kind() -> Kind {
    Kind::new("optimal", 1, "Plays perfectly, from solved tables", vec![], |_| Err(Error::failed("not built yet")))
}
