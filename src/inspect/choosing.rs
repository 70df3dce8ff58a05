//! Which policy and which games a command looks into, and whose values judge them.

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::{counted, quoted, suggest};
use crate::maze::Boards;
use crate::maze_task::MazeRun;
use crate::plan::{PolicySpec, Slot, SuiteId, find_name};
use crate::policy::{Reference, Registry, ValueFunction};
use crate::run::{RunView, Task};

/// The slot of the policy with this name in a suite, or an error that says where it plays.
pub(crate) fn slot_of<T: Task>(run: &RunView<T>, suite: SuiteId, name: &str) -> Result<Slot> {
    let plan = run.plan();
    let policy = plan.find_policy(name)?;
    run.slot(suite, policy).ok_or_else(|| {
        let played = plan.policies[policy].suites.iter().flatten().map(|suite| quoted(suite));
        let suite = quoted(&plan.suites[suite].name);
        let played = played.collect::<Vec<_>>().join(", ");
        Error::input(format!("policy {} does not play suite {suite}; it plays {played}", quoted(name)))
    })
}

/// One of these policies, or else a kind of policy with its defaults.
pub(super) fn policy_or_kind(policies: &[PolicySpec], name: &str, registry: &Registry) -> Result<PolicySpec> {
    let mut known = Vec::from_iter(policies.iter().map(|policy| policy.name.as_str()));
    if let Some(place) = find_name(name, &known) {
        return Ok(policies[place].clone());
    }
    let kind = registry.find(name).map_err(|_| {
        let kinds = registry.kinds().iter().map(|kind| kind.name.as_str());
        known.extend(Vec::from_iter(kinds.filter(|kind| !known.contains(kind))));
        Error::input(format!("there is no policy {}; {}", quoted(name), suggest(name, &known)))
    })?;
    Ok(PolicySpec {
        name: kind.name.clone(),
        kind: kind.name.clone(),
        revision: kind.revision,
        parameters: kind.defaults().values.into_iter().collect(),
        ..PolicySpec::default()
    })
}

/// How many of a suite's games to take: those `asked` for, or else those that the run has got to.
pub(super) fn first_games(run: &MazeRun, suite: SuiteId, slot: Slot, asked: Option<u64>, control: Control) -> u64 {
    let name = quoted(&run.plan().suites[suite].name);
    let planned = run.plan().suites[suite].games;
    if asked.is_some_and(|asked| asked > planned) {
        control.warn(format_args!("suite {name} has only {}", counted(planned, "game")));
    }
    if let Some(shard) = run.manifest().shard {
        control.note(format_args!("This folder is shard {shard}, but the games are taken from all of suite {name}."));
        return asked.unwrap_or(planned).min(planned);
    }
    let reached = run.games_of(suite, slot).end();
    asked.unwrap_or(if reached > 0 { reached } else { planned }).min(planned)
}

/// The reference that was `asked` for or else the default, and its values for the boards.
pub(super) fn values_for(
    boards: &Boards,
    asked: Option<Reference>,
    control: Control,
) -> Result<(Reference, ValueFunction)> {
    let reference = asked.unwrap_or_else(|| Reference::default_for(boards));
    if reference == Reference::Optimal && boards.sizes().iter().any(|&size| crate::exact::admit(size).is_err()) {
        return Err(Error::input("`--against optimal` needs boards up to 5 × 5; use `--against champion`"));
    }
    match ValueFunction::of(reference, boards, control) {
        Ok(values) => Ok((reference, values)),
        Err(error) if asked.is_some() => Err(error.followed_by("\n`--against champion` needs no table")),
        Err(error) => {
            control.warn(format_args!("{error}. The estimates of champion stand in for the exact values"));
            values_for(boards, Some(Reference::Champion), control)
        }
    }
}
