//! What one experiment has in common with another: which suites and policies are the same, and what changed.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::{Plan, PolicyId, PolicySpec, Slot, Suite, SuiteId};
use crate::base::text::quoted;
use crate::policy::HashedFiles;

/// For each suite and each policy of a plan, the one of an older plan that is the same but for its name.
pub(crate) struct PlanMapping {
    pub suites: Vec<Option<SuiteId>>,
    pub policies: Vec<Option<PolicyId>>,
}

/// A test of whether two things are the same one.
type Likeness<'a, T> = &'a dyn Fn(&T, &T) -> bool;

impl PlanMapping {
    /// Maps the policies that play the same games.
    pub fn between(new: &Plan, old: &Plan) -> Self {
        Self::by(new, old, &|a, b| a.revision == b.revision && a.parameters == b.parameters)
    }

    /// Maps the policies that the user wrote alike, though defaults and revisions may have moved on since.
    fn as_written(new: &Plan, old: &Plan) -> Self {
        Self::by(new, old, &|a, b| changed_keys(a, b).next().is_none())
    }

    fn by(new: &Plan, old: &Plan, same_settings: Likeness<PolicySpec>) -> Self {
        let same = |a: &PolicySpec, b: &PolicySpec| {
            let [function, other_function] = [a, b].map(|spec| spec.is_function.then_some(&spec.name));
            (&a.kind, &a.bot, function) == (&b.kind, &b.bot, other_function)
                && same_settings(a, b)
                && a.changed_files(b).is_empty()
        };
        let suites =
            pair_up(&new.suites, &old.suites, &[&|a, b| a.name == b.name && a.deals_like(b), &Suite::deals_like]);
        let policies = pair_up(&new.policies, &old.policies, &[&|a, b| a.name == b.name && same(a, b), &same]);
        Self {
            suites: suites.into_iter().map(|old| old.map(SuiteId)).collect(),
            policies: policies.into_iter().map(|old| old.map(PolicyId)).collect(),
        }
    }

    /// The suite in the older plan, and for each of its slots the one there.
    pub fn slots(&self, new: &Plan, old: &Plan, suite: SuiteId) -> Option<(SuiteId, Vec<Option<Slot>>)> {
        let old_suite = self.suites[suite]?;
        let old_players = old.players(old_suite);
        let old_slot = |policy: PolicyId| old_players.binary_search(&self.policies[policy]?).ok().map(Slot);
        Some((old_suite, new.players(suite).into_iter().map(old_slot).collect()))
    }
}

/// Pairs one to one, by the first likeness where it can, then by the next.
fn pair_up<T>(new: &[T], old: &[T], likenesses: &[Likeness<T>]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    let mut free: Vec<usize> = (0..old.len()).collect();
    for is_like in likenesses {
        for (thing, pair) in new.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = free.iter().position(|&index| is_like(thing, &old[index])).map(|place| free.remove(place));
        }
    }
    pairs
}

/// The parameters that either sets, and in which they differ.
fn changed_keys<'a>(a: &'a PolicySpec, b: &'a PolicySpec) -> impl Iterator<Item = &'a String> {
    let set = |spec: &'a PolicySpec| spec.parameters.keys().filter(|key| !spec.defaulted.contains(*key));
    set(a).chain(set(b)).filter(|key| a.parameters.get(*key) != b.parameters.get(*key))
}

/// Lets the policies of `new` that `old` has games of keep their stored defaults and revisions.
pub(crate) fn inherit(new: &mut Plan, old: &Plan) {
    let mapping = PlanMapping::as_written(new, old);
    for (policy, older) in new.policies.iter_mut().zip(mapping.policies) {
        let Some(older) = older.map(|older| &old.policies[older]) else { continue };
        policy.parameters.clone_from(&older.parameters);
        policy.executable = policy.executable.take().or_else(|| older.executable.clone());
        if policy.revision != older.revision {
            (policy.revision, policy.release) = (older.revision, older.release.clone());
        }
    }
}

/// Whatever keeps `new` from holding every game of `old`, in words.
pub(crate) fn changes(new: &Plan, old: &Plan) -> Vec<String> {
    let mapping = PlanMapping::as_written(new, old);
    let mut changes: Vec<String> = [
        change("seed", old.seed, new.seed),
        change("max_queries", old.max_queries, new.max_queries),
        change("luck", old.luck, new.luck),
        change("keep_games", old.keep_games, new.keep_games),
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
        changes.push(format!("policy {}: {}", quoted(&was.name), describe(now.map(|now| policy_changes(now, was)))));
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

fn change<T: Display + PartialEq>(key: &str, was: T, now: T) -> Option<String> {
    (was != now).then(|| format!("`{key}` was {was} and is now {now}"))
}

fn or_unset(value: Option<impl Display>) -> String {
    value.map_or("not set".to_owned(), |value| value.to_string())
}

fn suite_changes(now: &Suite, was: &Suite) -> Vec<String> {
    let [now_keys, was_keys] = [now, was].map(Suite::board_keys);
    let keys: BTreeSet<&String> = now_keys.keys().chain(was_keys.keys()).collect();
    let changed = |key: &String| change(key, or_unset(was_keys.get(key)), or_unset(now_keys.get(key)));
    let mut changes: Vec<String> = keys.into_iter().filter_map(changed).collect();
    if changes.is_empty() && now.boards != was.boards {
        changes.push(format!("the boards in {} have changed", quoted(now.board.as_deref().unwrap_or(&now.name))));
    }
    changes.extend(change("repeats", was.repeats, now.repeats));
    changes
}

fn policy_changes(now: &PolicySpec, was: &PolicySpec) -> Vec<String> {
    if let Some(kind) = change("kind", &was.kind, &now.kind) {
        return vec![kind];
    }
    let changed = |key: &String| change(key, or_unset(was.parameters.get(key)), or_unset(now.parameters.get(key)));
    let mut changes: Vec<String> =
        BTreeSet::from_iter(changed_keys(now, was)).into_iter().filter_map(changed).collect();
    if let Some((now, was)) = now.bot.as_ref().zip(was.bot.as_ref()) {
        changes.extend(change("command", format!("{:?}", was.command), format!("{:?}", now.command)));
        changes.extend(change("timeout", was.timeout, now.timeout));
        changes.extend(change("persistent", was.persistent, now.persistent));
    }
    for file in now.changed_files(was) {
        changes.push(match was.arguments().contains(file) && !was.hashes.contains_key(file) {
            true => format!("the file {} is new{}", quoted(file), HashedFiles::advice_on_output(file)),
            false => format!("the file {} has changed", quoted(file)),
        });
    }
    changes
}

/// Whether the stopping rule would see the same in both plans' games.
pub(crate) fn stops_alike(new: &Plan, old: &Plan) -> bool {
    let rule = |plan: &Plan| {
        let suites = Vec::from_iter(plan.suites.iter().map(|suite| suite.name.clone()));
        let policies = Vec::from_iter(plan.policies.iter().map(|it| (it.name.clone(), it.suites.clone())));
        (plan.question.until, plan.question.margin, plan.confidence, plan.baseline.clone(), suites, policies)
    };
    let is_in_place = |mapping: PlanMapping| {
        mapping.suites.into_iter().eq(new.suite_ids().map(Some))
            && mapping.policies.into_iter().eq(new.policy_ids().map(Some))
    };
    rule(new) == rule(old) && is_in_place(PlanMapping::between(new, old))
}
