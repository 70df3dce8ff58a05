//! Darts played into run folders, compared and tuned.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;

use tempfile::TempDir;

use super::darts::{Darts, experiment, plan, score};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::plan::{Plan, PolicyId, Shard, SuiteId, Tunable};
use crate::policy::Registry;
use crate::run::{self, Destination, Finished, FolderLock, Manifest, Publisher, RunView};
use crate::stats::{Comparison, Comparisons, Scores, Verdict};
use crate::tune;

/// Reports the verdict of each other policy against the first.
struct Verdicts;

impl Publisher<Darts> for Verdicts {
    type Report = Vec<Verdict>;

    fn remove(&self, _: &Path) -> Result<()> {
        Ok(())
    }

    fn publish(&self, run: &RunView<Darts>, _: &FolderLock, _: Control) -> Result<Vec<Verdict>> {
        let criteria = run.plan().criteria();
        let side = |slot| run.plan().side(PolicyId(slot), run.tally(SuiteId(0)), slot);
        let rows =
            (1..run.plan().policies.len()).filter_map(|slot| Comparison::paired("", side(slot), side(0))).collect();
        Ok(Comparisons::decide(rows, criteria, true).rows.iter().map(|row| row.plain.verdict).collect())
    }
}

fn play(darts: &Darts, plan: Plan, folder: &Path, threads: usize) -> Result<Finished<Darts, Vec<Verdict>>> {
    run::play(darts, Destination::new(Manifest::starting(plan), folder), &Verdicts, Control::unwatched(threads))
}

fn rows(folder: &Path) -> String {
    fs::read_to_string(folder.join("games.csv")).unwrap()
}

#[test]
fn a_run_stores_real_scores_and_calls_the_higher_one_better() {
    let home = TempDir::new().unwrap();
    let out = home.path().join("run");
    // The means are −3, 0 and −8.
    let finished = play(&Darts::default(), plan(home.path(), "games = 500", "[1, 2, 6]"), &out, 3).unwrap();
    assert_eq!(finished.report, [Verdict::Better, Verdict::Worse]);
    let mean = finished.run.tally(SuiteId(0)).mean_score(0);
    assert!((mean.value + 3.0).abs() < 4.0 * mean.se().unwrap(), "{mean:?}");

    let row = |game: u64| [1, 2, 6].map(|aim| format!("small,p[aim={aim}],{game},{}\n", score(0, aim.into(), game)));
    assert!(rows(&out) == format!("suite,policy,game,score\n{}", String::from_iter((0..500).flat_map(row))));
}

#[test]
fn a_grown_run_and_merged_shards_have_the_rows_of_a_fresh_run() {
    let home = TempDir::new().unwrap();
    let [fresh, grown, merged] = ["fresh", "grown", "merged"].map(|name| home.path().join(name));
    let whole = plan(home.path(), "games = 300", "[1, 2, 6]");
    play(&Darts::default(), whole.clone(), &fresh, 1).unwrap();

    play(&Darts::default(), plan(home.path(), "games = 200", "[1, 6]"), &grown, 2).unwrap();
    let darts = Darts::default();
    play(&darts, whole.clone(), &grown, 3).unwrap();
    assert!(rows(&grown) == rows(&fresh));
    // Beyond the 500 new games, each policy plays only a few again.
    assert!((500..540).contains(&darts.throws.load(Ordering::Relaxed)));

    let shards = Vec::from_iter(Shard::all(3).map(|shard| {
        let mut manifest = Manifest::starting(whole.clone());
        manifest.shard = Some(shard);
        let folder = home.path().join(shard.folder_name());
        run::play(&darts, Destination::new(manifest, &folder), &Verdicts, Control::unwatched(1)).unwrap();
        folder
    }));
    run::merge(&darts, &shards, &merged, false, &Verdicts, Control::unwatched(1)).unwrap();
    assert!(rows(&merged) == rows(&fresh));
}

#[test]
fn a_policy_that_plays_otherwise_does_not_get_the_stored_games() {
    let home = TempDir::new().unwrap();
    let out = home.path().join("run");
    play(&Darts::default(), plan(home.path(), "games = 50", "2"), &out, 1).unwrap();
    let before = rows(&out);
    let refusal = play(&Darts::default(), plan(home.path(), "games = 60", "2.5"), &out, 1).err().unwrap().to_string();
    assert!(refusal.contains("`aim` was 2 and is now 2.5") && refusal.contains("game 0 of suite"), "{refusal}");
    let windy = Darts { wind: 0.1, ..Darts::default() };
    let refusal = play(&windy, plan(home.path(), "games = 60", "2"), &out, 1).err().unwrap().to_string();
    assert!(refusal.contains("outside its fingerprint"), "{refusal}");
    assert_eq!(rows(&out), before);
}

#[test]
fn until_stops_at_the_same_game_on_any_threads() {
    let home = TempDir::new().unwrap();
    let stop = |threads: usize| {
        let plan = plan(home.path(), "games = 100_000\nuntil = 'decided'", "[2.7, 3]");
        let finished = play(&Darts::default(), plan, &home.path().join(threads.to_string()), threads).unwrap();
        assert_eq!(finished.report, [Verdict::Better]);
        finished.run.tally(SuiteId(0)).games()
    };
    let games = stop(1);
    assert!(games < 2000 && stop(4) == games, "{games}");
}

#[test]
fn the_tuner_finds_the_highest_score_from_a_negative_one() {
    let home = TempDir::new().unwrap();
    let text = experiment("games = 200", "{ from = -10, to = 10, start = -4 }");
    let tunable = Tunable::parse(text, home.path(), None, &Registry::built_in()).unwrap();
    let out = Some(home.path().join("tuning"));
    let request =
        tune::Request { experiment: "darts.toml".into(), out, budget: 20_000, describe: |_, _| String::new() };
    let tuned = tune::tune(&Darts::default(), &tunable, &request, Control::unwatched(2)).unwrap();
    let aim = tunable.values(&tuned.state.tuned())[0].as_number().unwrap();
    assert!((aim - 3.0).abs() < 0.2, "{aim}");
    assert_eq!(tuned.trial.verdict().0, Verdict::Better);

    drop(tuned);
    assert!(tune::tune(&Darts::default(), &tunable, &request, Control::unwatched(1)).is_ok());
    let windy = Darts { wind: 0.1, ..Darts::default() };
    assert!(tune::tune(&windy, &tunable, &request, Control::unwatched(1)).is_err());
}
