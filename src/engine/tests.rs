use std::cell::Cell;
use std::path::Path;

use super::*;
use crate::base::error::ErrorKind;
use crate::base::text::Text;
use crate::maze::Played;
use crate::policy::{Limits, Registry};

fn plan(games: u64) -> Plan {
    let content = format!(
        "seed = 5\ngames = {games}\nmax_queries = 200\n[[suite]]\nname = 'small'\nrepeats = 3\n[[suite]]\nname = 'sample'\n\
         [[policy]]\nkind = 'random'\n[[policy]]\nkind = 'fixed'\ndie = ['DICE1', 'DICE2']\nsuites = ['small']"
    );
    Plan::parse(&Text::new("x.toml", content), Path::new(""), &Registry::built_in()).unwrap()
}

/// One game by every policy, with no threads and no batches.
fn play_plainly(plan: &Plan, suite: SuiteId, game: u64) -> Vec<Played> {
    let play = |policy: PolicyId| {
        let mut player = plan.policies[policy].factory(&Registry::built_in()).unwrap().player();
        player.play(&plan.dealer(suite).deal(game), Limits::capped_at(plan.max_queries), None).unwrap()
    };
    plan.players(suite).into_iter().map(play).collect()
}

#[track_caller]
fn assert_has_first_games(tallies: &Tallies, plan: &Plan) {
    for (suite, tally) in plan.suite_ids().zip(&tallies.0) {
        let mut plain = plan.empty_tally(suite);
        (0..tally.games()).for_each(|game| plain.add(game, &play_plainly(plan, suite, game)));
        assert_eq!(plain.confirm(tally), Ok(()));
    }
}

#[test]
fn a_cancelled_engine_leaves_whole_first_games_and_goes_on_from_them() {
    let (plan, played) = (plan(3000), Cell::new(0));
    let (policies, mut tallies) = (PreparedPolicies::all(&plan, &Registry::built_in()).unwrap(), Tallies::new(&plan));
    let notify = |event: Event| {
        if let Event::Played { games, .. } = event {
            played.set(played.get() + games);
        }
    };
    let control = Control { threads: 3, is_cancelled: &|| played.get() > 100, notify: &notify };
    let engine = Engine { plan: &plan, shard: Shard::WHOLE, policies: &policies, control };
    assert_eq!(engine.play(&mut tallies).unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(tallies.games(SuiteId(0)) < 3000);
    assert_has_first_games(&tallies, &plan);

    Engine { control: Control::unwatched(2), ..engine }.play(&mut tallies).unwrap();
    assert!(plan.suite_ids().all(|suite| tallies.games(suite) == 3000));
    assert_has_first_games(&tallies, &plan);
}

#[test]
fn known_results_are_not_played_again() {
    let (plan, played) = (plan(300), Cell::new(0));
    let (policies, mut tallies) = (PreparedPolicies::all(&plan, &Registry::built_in()).unwrap(), Tallies::new(&plan));
    let notify = |event: Event| {
        if let Event::Played { games, .. } = event {
            played.set(played.get() + games);
        }
    };
    let control = Control { notify: &notify, ..Control::unwatched(2) };
    let mut every_other_of_the_first_slot = |suite, game: u64, results: &mut [Option<Timed>]| {
        results[0] = game.is_multiple_of(2).then(|| (play_plainly(&plan, suite, game)[0], Default::default()));
        Ok(())
    };
    let engine = Engine { plan: &plan, shard: Shard::WHOLE, policies: &policies, control };
    engine.play_unknown(&mut every_other_of_the_first_slot, &mut tallies).unwrap();
    assert_eq!(played.get(), 4 * 300 - 2 * 150);
    assert_has_first_games(&tallies, &plan);
}

#[test]
fn single_games_come_back_in_order() {
    let plan = plan(600);
    let games = Games { boards: plan.suites[1].boards.clone(), seed: plan.seed, count: 600, max_queries: 200 };
    let results =
        games.results("random", plan.policies[0].factory(&Registry::built_in()).unwrap(), Control::unwatched(3));
    assert_eq!(results.unwrap(), Vec::from_iter((0..600).map(|game| play_plainly(&plan, SuiteId(1), game)[0])));
}
