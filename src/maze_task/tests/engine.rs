//! The engine on the maze, against a plain loop.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::control::Control;
use crate::base::error::ErrorKind;
use crate::base::text::Text;
use crate::engine::{Batch, EachBatch, Engine, Stretch, Timed};
use crate::maze::Played;
use crate::maze_task::{MazeTask, SinglePolicy};
use crate::plan::{Plan, PolicyId, Shard, SuiteId};
use crate::policy::{Limits, Registry};
use crate::run::Task;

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

fn all_games(plan: &Plan) -> Vec<Stretch> {
    plan.suite_ids().map(|suite| Stretch::of_suite(plan, Shard::WHOLE, suite, 0)).collect()
}

/// Holds a batch to a plain loop, and to following the games that its suite has so far.
fn check_batch(plan: &Plan, batch: &Batch<Played>, games: &mut [u64; 2]) {
    for (game, results) in batch.iter() {
        assert_eq!(game, games[batch.suite.0]);
        assert_eq!(results, play_plainly(plan, batch.suite, game));
        games[batch.suite.0] += 1;
    }
}

#[test]
fn a_cancelled_engine_leaves_whole_first_games_and_goes_on_from_them() {
    let plan = plan(3000);
    let players = MazeTask::new(&Registry::built_in()).players(&plan, &plan.pairings()).unwrap();
    let stop = AtomicBool::new(false);
    let mut games = [0; 2];
    let engine = Engine::new(&plan, &*players, Control { stop: &stop, ..Control::unwatched(3) });
    let ending = engine.for_each_batch(&all_games(&plan), &mut |batch| {
        check_batch(&plan, &batch, &mut games);
        stop.store(games[0] > 30, Ordering::Relaxed);
        Ok(())
    });
    assert_eq!(ending.unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(games[0] < 3000);

    let rest =
        Vec::from_iter(plan.suite_ids().map(|suite| Stretch::of_suite(&plan, Shard::WHOLE, suite, games[suite.0])));
    let engine = Engine::new(&plan, &*players, Control::unwatched(2));
    engine
        .for_each_batch(&rest, &mut |batch| {
            check_batch(&plan, &batch, &mut games);
            Ok(())
        })
        .unwrap();
    assert_eq!(games, [3000; 2]);
}

#[test]
fn known_results_are_not_played_again() {
    let plan = plan(300);
    let players = MazeTask::new(&Registry::built_in()).players(&plan, &plan.pairings()).unwrap();
    let mut every_other_of_the_first_slot = |suite, game: u64, results: &mut [Option<Timed<Played>>]| {
        results[0] = game.is_multiple_of(2).then(|| (play_plainly(&plan, suite, game)[0], Default::default()));
        Ok(())
    };
    let mut games = [0; 2];
    let mut played = 0;
    let mut take = |batch: Batch<Played>| {
        check_batch(&plan, &batch, &mut games);
        played += batch.played.iter().sum::<u64>();
        Ok(())
    };
    let engine = Engine::new(&plan, &*players, Control::unwatched(2));
    engine.play(&all_games(&plan), &mut every_other_of_the_first_slot, &mut EachBatch(&mut take)).unwrap();
    assert_eq!((games, played), ([300; 2], 4 * 300 - 2 * 150));
}

#[test]
fn single_games_come_back_in_order() {
    let plan = plan(600);
    let factory = plan.policies[0].factory(&Registry::built_in()).unwrap();
    let boards = plan.suites[1].boards().clone();
    let policy = SinglePolicy { name: "random", factory, boards, seed: plan.seed, games: 600, max_queries: 200 };
    let plain = Vec::from_iter((0..600).map(|game| play_plainly(&plan, SuiteId(1), game)[0]));
    assert_eq!(policy.results(Control::unwatched(3)).unwrap(), plain);
}
