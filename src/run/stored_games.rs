//! The one rule for stored games: whether a policy may build on them.
//!
//! Resuming, growing, `--reuse`, `--next`, merging, `lab submit` and `lab tune` all ask [`may_build_on`].
//!
//! | The policy's fingerprint | Then |
//! |---|---|
//! | Is the same | Yes, after a few games are played again, to catch what lies outside the fingerprint |
//! | Differs, or there is none | Its stored games are played again, up to the first that departs. If none does, yes |
//! | Differs, and the games were only tallied | No |
//!
//! Failed games need not repeat.

use crate::base::error::{ErrorKind, Result};
use crate::base::text::first_few;
use crate::plan::{Difference, Likeness, PolicySpec};

/// Games that were stored, and a policy that can play them again.
pub(crate) trait StoredGames {
    /// Whether single results were kept, and not only their sums.
    fn has_rows(&self) -> bool;

    /// Plays games again, and names the first that goes otherwise than it was stored.
    fn first_departure(&self, extent: Extent) -> Result<Option<String>>;

    /// Whether the policy, as it is now, plays a game the same way each time.
    fn repeats_itself(&self) -> Result<bool>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Few,
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ruling {
    /// It is the policy that played the games.
    Unchanged,
    /// It is the policy that played the games, but does not play one the same way twice.
    Erratic,
    /// Its fingerprint is another or is missing, but it plays every finished game as stored.
    PlaysAlike,
    Refused {
        /// What has changed, in words.
        reason: String,
        /// It is shown to be another policy. Otherwise it only could not be shown to be the same.
        is_proven: bool,
    },
}

impl Ruling {
    /// Lets an unchanged policy keep the list of files from when it first played. A file that has appeared since, such
    /// as a log that it writes, then never becomes part of its fingerprint.
    pub fn pass_on(&self, stored: &PolicySpec, policy: &mut PolicySpec) {
        policy.is_erratic |= *self == Self::Erratic;
        if matches!(self, Self::Unchanged | Self::Erratic) && stored.folder_files.is_some() {
            policy.folder_files.clone_from(&stored.folder_files);
        }
    }
}

pub(crate) fn may_build_on(games: &dyn StoredGames, likeness: &Likeness) -> Result<Ruling> {
    match likeness {
        Likeness::Same => check_unchanged(games),
        Likeness::Unknown => check_unknown(games),
        Likeness::Differs(differences) => check_changed(games, differences),
    }
}

fn refused(reason: String, is_proven: bool) -> Result<Ruling> {
    Ok(Ruling::Refused { reason, is_proven })
}

fn check_unknown(games: &dyn StoredGames) -> Result<Ruling> {
    let Some(game) = games.first_departure(Extent::All)? else { return Ok(Ruling::PlaysAlike) };
    if games.repeats_itself()? {
        return refused(format!("it no longer plays {game} as stored, so it has changed"), true);
    }
    let reason = format!(
        "it has randomness of its own, as {game} shows, and no fingerprint to show that it is the same; a `version` gives it one"
    );
    refused(reason, false)
}

fn check_changed(games: &dyn StoredGames, differences: &[Difference]) -> Result<Ruling> {
    let changes = first_few(differences.iter().map(Difference::to_string).collect(), 4).join(", ");
    let advice = match &differences[0] {
        Difference::OtherFile(file) => {
            format!(
                " (if the policy writes that file or never reads it, add `outputs = [{}]`)",
                toml::Value::from(file.as_str())
            )
        }
        _ => String::new(),
    };
    if !games.has_rows() {
        return refused(
            format!("{changes}, and there are no rows to show that it still plays the same games{advice}"),
            false,
        );
    }
    let Some(game) = games.first_departure(Extent::All)? else { return Ok(Ruling::PlaysAlike) };
    // Finding out whether it repeats itself takes many games, and is worth them only if the change may be unrelated.
    if differences.iter().any(Difference::is_edit) || games.repeats_itself()? {
        return refused(format!("{changes}, and it no longer plays {game} as stored"), true);
    }
    refused(
        format!("{changes}, and it does not repeat its games, so they cannot show that it is the same{advice}"),
        false,
    )
}

fn check_unchanged(games: &dyn StoredGames) -> Result<Ruling> {
    let rule = || match games.first_departure(Extent::Few)? {
        Some(game) if games.repeats_itself()? => refused(
            format!("it no longer plays {game} as stored, so something outside its fingerprint has changed"),
            true,
        ),
        Some(_) => Ok(Ruling::Erratic),
        None => Ok(Ruling::Unchanged),
    };
    match rule() {
        // A policy that cannot play here adds no game either, and is refused for that if it has any to play.
        Err(error) if error.kind() != ErrorKind::Interrupted => Ok(Ruling::Unchanged),
        ruling => ruling,
    }
}
