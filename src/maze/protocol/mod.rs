//! The contest protocol: what the judge writes, and how a player or a checker follows it.

mod read;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use read::{JudgeReader, parse_seed, verify, verify_persistent};
pub(crate) use write::JudgeLines;

/// How error messages name the seed, which is the first word of a game in the protocol's persistent form.
pub(crate) const SEED: &str = "the game's seed";

/// The judge writes this as both the row and the column of the piece once the game is won.
const WON: &str = "-1";
