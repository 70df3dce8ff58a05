//! What one experiment has in common with another: which suites and policies are the same, and what changed.

use std::collections::BTreeSet;

use super::changes::{change, or_unset};
use super::fingerprint::Difference;
use super::{Plan, PolicyId, PolicySpec, Slot, Suite, SuiteId};
use crate::base::text::quoted;

/// For each suite and each policy of a plan, its counterpart in an older plan, whatever that is called.
pub(crate) struct PlanMapping {
    pub suites: Vec<Option<SuiteId>>,
    pub policies: Vec<Option<PolicyId>>,
}

/// A test of whether two things are the same one.
type Match<'a, T> = &'a dyn Fn(&T, &T) -> bool;

impl PlanMapping {
    /// Pairs each suite and policy with its counterpart in `old`. `run::may_build_on` decides later whether a policy
    /// may keep its counterpart's games.
    pub fn between(new: &Plan, old: &Plan) -> Self {
        let is_namesake = |a: &PolicySpec, b: &PolicySpec| a.name == b.name && changed_conditions(a, b).is_empty();
        // A function is known by its name alone.
        let may_be_renamed = |a: &PolicySpec, b: &PolicySpec| {
            a.kind == b.kind && a.bot == b.bot && a.parameters == b.parameters && !a.is_function
        };
        let suites =
            pair_up(&new.suites, &old.suites, &[&|a, b| a.name == b.name && a.deals_like(b), &Suite::deals_like]);
        let policies = pair_up(
            &new.policies,
            &old.policies,
            &[
                &|a, b| is_namesake(a, b) && a.differences(b).is_empty(),
                &|a, b| may_be_renamed(a, b) && a.differences(b).is_empty(),
                &is_namesake,
                &|a, b| may_be_renamed(a, b) && !a.differences(b).iter().any(Difference::is_edit),
            ],
        );
        Self {
            suites: suites.into_iter().map(|old| old.map(SuiteId)).collect(),
            policies: policies.into_iter().map(|old| old.map(PolicyId)).collect(),
        }
    }

    /// The suite's counterpart in the older plan, and the slot that each of its policies had there.
    pub fn slots(&self, new: &Plan, old: &Plan, suite: SuiteId) -> Option<(SuiteId, Vec<Option<Slot>>)> {
        let old_suite = self.suites[suite]?;
        let old_players = old.players(old_suite);
        let old_slot = |policy: PolicyId| old_players.binary_search(&self.policies[policy]?).ok().map(Slot);
        Some((old_suite, new.players(suite).into_iter().map(old_slot).collect()))
    }
}

/// Gives each new item the index of a different old item, if one matches. Earlier tests in `matches` take priority.
fn pair_up<T>(new: &[T], old: &[T], matches: &[Match<T>]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    let mut free: Vec<usize> = (0..old.len()).collect();
    for is_like in matches {
        for (thing, pair) in new.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = free.iter().position(|&index| is_like(thing, &old[index])).map(|place| free.remove(place));
        }
    }
    pairs
}

/// Describes each change that keeps `new` from holding every game of `old`. Fingerprints are not compared.
pub(crate) fn changes(new: &Plan, old: &Plan) -> Vec<String> {
    let mapping = PlanMapping::between(new, old);
    let mut changes: Vec<String> = [
        change("seed", old.seed, new.seed),
        change("max_queries", old.max_queries, new.max_queries),
        change("luck", old.luck, new.luck),
        change("keep_games", old.keep_games, new.keep_games),
        change("scale", old.scale().name(), new.scale().name()),
        // With rows, the same games are tallied anew.
        (old.scoring != new.scoring && !old.keep_games).then(|| "`goal` or `failure_score` has changed".to_owned()),
    ]
    .into_iter()
    .flatten()
    .collect();
    for was in unpaired(&old.suites, mapping.suites.iter().flatten().map(|suite| suite.0)) {
        let now = new.suites.iter().find(|suite| suite.name == was.name);
        changes.push(format!("suite {}: {}", quoted(&was.name), describe(now.map(|now| suite_changes(now, was)))));
    }
    for was in unpaired(&old.policies, mapping.policies.iter().flatten().map(|policy| policy.0)) {
        let now = new.policies.iter().find(|policy| policy.name == was.name);
        changes.push(format!(
            "policy {}: {}",
            quoted(&was.name),
            describe(now.map(|now| changed_conditions(now, was)))
        ));
    }
    for (suite, old_suite) in new.suites.iter().zip(&mapping.suites) {
        for (policy, old_policy) in new.policies.iter().zip(&mapping.policies) {
            let played = old_policy.zip(*old_suite).is_some_and(|(p, s)| old.policies[p].plays(&old.suites[s]));
            if played && !policy.plays(suite) {
                changes.push(format!("policy {} no longer plays suite {}", quoted(&policy.name), quoted(&suite.name)));
            }
        }
    }
    changes
}

fn unpaired<T>(old: &[T], paired: impl Iterator<Item = usize>) -> Vec<&T> {
    let paired = BTreeSet::from_iter(paired);
    (0..old.len()).filter(|index| !paired.contains(index)).map(|index| &old[index]).collect()
}

fn describe(changes: Option<Vec<String>>) -> String {
    changes.map_or("it is left out".to_owned(), |changes| changes.join(", "))
}

fn suite_changes(now: &Suite, was: &Suite) -> Vec<String> {
    let [now_keys, was_keys] = [now, was].map(Suite::material_keys);
    let keys: BTreeSet<&String> = now_keys.keys().chain(was_keys.keys()).collect();
    let changed = |key: &String| change(key, or_unset(was_keys.get(key)), or_unset(now_keys.get(key)));
    let mut changes: Vec<String> = keys.into_iter().filter_map(changed).collect();
    if changes.is_empty() && now.material != was.material {
        changes.push(match now.inputs() {
            Some(inputs) => format!("the files in {} have changed", quoted(&inputs.path)),
            None if now.seeds().is_some() => "its seeds have changed".to_owned(),
            None => format!("the boards in {} have changed", quoted(now.board.as_deref().unwrap_or(&now.name))),
        });
    }
    changes.extend(change("repeats", was.repeats, now.repeats));
    changes
}

/// Describes changes to a policy's kind, `timeout` or `persistent`. They rule out its stored games even if it would
/// make the same moves.
pub(crate) fn changed_conditions(now: &PolicySpec, was: &PolicySpec) -> Vec<String> {
    let mut changes = Vec::from_iter(change("kind", &was.kind, &now.kind));
    if let Some((now, was)) = now.bot.as_ref().zip(was.bot.as_ref()) {
        changes.extend(change("timeout", was.timeout, now.timeout));
        changes.extend(change("persistent", was.persistent, now.persistent));
        changes.extend(now.reading.iter().zip(&was.reading).flat_map(|(now, was)| now.changes_from(was)));
    }
    changes
}

/// Whether the experiment itself shows an edit of a policy, without any game being played.
pub(crate) fn is_edited(now: &PolicySpec, was: &PolicySpec) -> bool {
    !changed_conditions(now, was).is_empty() || now.differences(was).iter().any(Difference::is_edit)
}

/// Whether the games of a knockout can stay as they are under a new plan: the same policies have left, and new rows
/// come after the old ones. More games for several suites would go between the rows of the last round.
pub(crate) fn knocks_out_alike(new: &Plan, old: &Plan) -> bool {
    let has_same_games = || new.suites.iter().zip(&old.suites).all(|(new, old)| new.games == old.games);
    let keeps_order = || new.suites.len() == 1 || !new.keep_games || has_same_games();
    !(new.is_knockout() || old.is_knockout()) || (stops_alike(new, old) && keeps_order())
}

/// Whether the stopping rule would see the same in both plans' games.
pub(crate) fn stops_alike(new: &Plan, old: &Plan) -> bool {
    let rule = |plan: &Plan| {
        let suites = Vec::from_iter(plan.suites.iter().map(|suite| suite.name.clone()));
        let policies = Vec::from_iter(plan.policies.iter().map(|policy| (policy.name.clone(), policy.suites.clone())));
        (
            plan.question.until,
            plan.question.margin(),
            plan.question.cap_is_score,
            (plan.confidence, plan.scoring),
            plan.baseline.clone(),
            suites,
            policies,
        )
    };
    let is_in_place = |mapping: PlanMapping| {
        mapping.suites.into_iter().eq(new.suite_ids().map(Some))
            && mapping.policies.into_iter().eq(new.policy_ids().map(Some))
    };
    rule(new) == rule(old) && is_in_place(PlanMapping::between(new, old))
}
