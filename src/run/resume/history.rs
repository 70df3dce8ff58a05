//! What stored games bring along that bears on a verdict: earlier looks at them, and a bot's carried state.

use super::source::{Donor, Origin, Source, SuiteLink};
use crate::plan::{Difference, Plan, Slot, Suite, SuiteId};
use crate::run::{Manifest, StoredRun, Task};
use crate::stats::{Comparison, Comparisons, Meeting, Scoresheet, Verdict};

/// Marks the run with whatever the games of these sources bring along.
pub(super) fn inherit<T: Task>(manifest: &mut Manifest, sources: &[Source<T>]) {
    let plan = &mut manifest.experiment;
    // If the folder has been merged into before, what counts is what it showed, and not what a single shard did.
    let has_own = sources.iter().any(|source| source.origin == Origin::Own);
    for source in sources.iter().filter(|source| source.gives_games()) {
        manifest.has_grown |= source.run.manifest.has_grown || is_another_step(plan, source);
        if !(has_own && matches!(source.origin, Origin::Shard(_))) {
            plan.is_second_look |= is_second_look(plan, source);
        }
        for (policy, stored) in plan.policies.iter_mut().zip(&source.policies) {
            let Some(stored) = stored.map(|stored| &source.run.plan().policies[stored]) else { continue };
            policy.carries_state |= stored.carries_state;
            policy.is_erratic |= stored.is_erratic;
        }
    }
}

/// Lists the plan's suites that the source has games for, each with where it has them.
fn linked_suites<'a, T: Task>(
    plan: &'a Plan,
    source: &'a Source<T>,
) -> impl Iterator<Item = (&'a Suite, &'a SuiteLink)> {
    plan.suites.iter().zip(&source.suites).filter_map(|(suite, link)| Some((suite, link.as_ref()?)))
}

/// Whether the plan goes on from the source's games in a way that the source had not planned.
fn is_another_step<T: Task>(plan: &Plan, source: &Source<T>) -> bool {
    let old = source.run.plan();
    let has_other_rivals = plan.question.until.is_some() && plan.policies.len() != old.policies.len();
    let asks_for_more = linked_suites(plan, source).any(|(suite, link)| suite.games > old.suites[link.suite].games);
    asks_for_more || plan.question.until != old.question.until || has_other_rivals
}

/// Whether the experiment is a second look at a run whose games it does not take. Under the same seed, unedited
/// policies play those very games again, so leaving them behind hides nothing that was seen.
pub(crate) fn repeats_a_look<T: Task>(manifest: &Manifest, seen: StoredRun<T>) -> bool {
    let plan = &manifest.experiment;
    let mut donor = Donor::matching(plan, seen);
    let old = donor.run.plan();
    for (policy, stored) in plan.policies.iter().zip(&mut donor.policies) {
        stored.take_if(|stored| policy.differences(&old.policies[*stored]).iter().any(Difference::is_edit));
    }
    is_second_look(plan, &Source::new(Origin::Reused, donor, manifest))
}

/// Whether the plan's number of games was chosen by someone who had seen the results of the source's games.
fn is_second_look<T: Task>(plan: &Plan, source: &Source<T>) -> bool {
    let old = source.run.plan();
    let linked = || linked_suites(plan, source);
    let takes_pair = |suite: SuiteId, slots: [Slot; 2]| {
        linked().any(|(_, link)| link.suite == suite && slots.iter().all(|&slot| link.slots.contains(&Some(slot))))
    };
    let takes_stop = linked().any(|(suite, link)| old.suites[link.suite].goal() == suite.games);
    if old.question.until.is_some() && plan.question.until.is_none() && takes_stop {
        return true;
    }
    let grows = linked().any(|(suite, link)| suite.games > old.suites[link.suite].goal());
    if !grows && !old.is_second_look {
        return false;
    }

    let mut rows = Vec::new();
    let mut is_taken = Vec::new();
    for suite in old.suite_ids().filter(|&suite| source.run.tally(suite).games() > 0) {
        let Some(baseline) = old.baseline_in(suite) else { continue };
        let players = old.players(suite);
        let entrant = |slot: Slot| old.entrant(players[slot], source.run.tally(suite), slot.0);
        for (slot, _) in old.slots(suite).filter(|&(slot, _)| slot != baseline) {
            if let Some(meeting) = Meeting::of([entrant(slot), entrant(baseline)]) {
                rows.push(Comparison::of("", &meeting));
                is_taken.push(takes_pair(suite, [slot, baseline]));
            }
        }
    }
    // A ranking without a winner is undecided too, if the plan takes the games of two policies that are still open.
    let ranking = old.contest(&source.run.checkpoint.sheets()).ranking().filter(|ranking| !ranking.has_winner());
    let is_taken_over = |name: &str| source.policies.iter().flatten().any(|&policy| old.policies[policy].name == name);
    let open = ranking.iter().flat_map(|ranking| ranking.unbeaten());
    if linked().next().is_some() && open.filter(|place| is_taken_over(&place.name)).count() > 1 {
        return true;
    }
    let shown = Comparisons::decide(rows, old.criteria(), true);
    let mut taken = shown.rows.iter().zip(is_taken).filter(|(_, is_taken)| *is_taken);
    taken.any(|(row, _)| old.is_second_look || row.main().verdict == Verdict::Undecided)
        || (old.is_second_look && source.origin == Origin::Own)
}
