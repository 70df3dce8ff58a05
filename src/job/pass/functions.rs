//! Keeps two versions of a function out of one run.
//!
//! The lab cannot see inside a function. So unless the user vouches for it with a version, it has to play every one of
//! its stored games again, and in the same way. Then the run is what this function alone would have made.

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fs::shell_word;
use crate::base::text::quoted;
use crate::engine::{self, Control};
use crate::job::rerun::departs;
use crate::maze::{Deal, Played};
use crate::plan::{Plan, PolicyId, Slot, SuiteId};
use crate::policy::{Limits, Player, Registry};
use crate::resume::{Conflicts, FileRows, WorkPlan};
use crate::store::Inventory;

/// Another run's games of such a function would have to be played again too, so none is reused.
pub(super) fn withhold(other: &mut Inventory) {
    let policies = other.runs.iter_mut().flat_map(|run| &mut run.manifest.experiment.policies);
    // No policy has this revision, so none gets these games.
    policies.filter(|policy| policy.is_unversioned_function()).for_each(|policy| policy.revision = 0);
}

/// Refuses a folder whose games the functions at hand do not repeat. One that is not at hand can add no game.
pub(super) fn refuse_changed(work: &WorkPlan, registry: &Registry, control: Control) -> Result<()> {
    let plan = work.plan();
    for (suite, (slot, policy)) in plan.suite_ids().flat_map(|suite| plan.slots(suite).map(move |it| (suite, it))) {
        let spec = &plan.policies[policy];
        if spec.is_unversioned_function() && registry.function(&spec.name).is_some() {
            replay(work, suite, slot, policy, registry, control)?;
        }
    }
    Ok(())
}

fn replay(
    work: &WorkPlan,
    suite: SuiteId,
    slot: Slot,
    policy: PolicyId,
    registry: &Registry,
    control: Control,
) -> Result<()> {
    let (plan, tallied) = (work.plan(), work.own_tallies(suite, slot));
    let early = work.checkpoint.suites[suite].early.keys().filter(|early| early.1 == slot).map(|early| early.0 + 1);
    let Some(games) = tallied.iter().map(|&(games, _)| games).chain(early).max().filter(|&games| games > 0) else {
        return Ok(());
    };
    let mut alone = Plan::single("", plan.suites[suite].boards.clone(), plan.seed, games, plan.max_queries);
    alone.suites[0].repeats = plan.suites[suite].repeats;

    let (mut rows, mut actions, mut departure) = (FileRows::new(&|| Ok(())), [0; 4], None);
    let mut check = |game: u64, played: Played| {
        let mut stored = vec![None; plan.players(suite).len()];
        work.look_up(&mut rows, suite, game, &mut stored, &mut Conflicts::default())?;
        actions.iter_mut().zip(played.actions).for_each(|(all, these)| *all += u128::from(these));
        departure = match stored[slot] {
            Some((stored, _)) if departs(&stored, &played) => Some(format!("game {game}")),
            // Without rows, the sums have to tell.
            _ if tallied.iter().any(|&(games, sums)| games == game + 1 && sums != actions) => Some("its games".into()),
            _ => return Ok(()),
        };
        Err(Error::interrupted())
    };
    let play =
        |player: &mut dyn Player, deal: &Deal, limits: Limits| player.play(deal, limits, None).map(|it| (it, it));
    let control = Control { notify: &|_| {}, threads: 1, ..control };
    match engine::observe(&alone, plan.policies[policy].factory(registry)?, control, play, &mut check) {
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            Err(departure.map_or(error, |games| refusal(work, suite, policy, &games)))
        }
        ending => ending.map(drop),
    }
}

fn refusal(work: &WorkPlan, suite: SuiteId, policy: PolicyId, games: &str) -> Error {
    let plan = work.plan();
    let reuse = if plan.keep_games { format!(" --reuse {}", shell_word(&work.folder)) } else { String::new() };
    Error::input(format!(
        "{} holds the games of another version of policy {}: the function does not play {games} of suite {} as \
         stored. It has changed, or it has randomness of its own. To keep those games, add `--out NEW_FOLDER{reuse}`. \
         To discard them, add `--fresh`.",
        work.folder.display(),
        quoted(&plan.policies[policy].name),
        quoted(&plan.suites[suite].name),
    ))
}
