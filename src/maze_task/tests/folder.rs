use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::base::control::Control;
use crate::base::error::{ErrorKind, Result};
use crate::base::outcome::Outcome;
use crate::base::text::Text;
use crate::maze::Played;
use crate::maze_task::{MazeRun, MazeTask};
use crate::plan::Slot;
use crate::plan::{Plan, SuiteId};
use crate::policy::{Limits, Registry};
use crate::publish::Reporter;
use crate::run::Destination;
use crate::run::folder::{Manifest, RowReader, StoredRun};
use crate::run::{RowFormat, Task};

const HEADER: &str = "suite,policy,game,board,size,outcome,queries,score,slides,rams,places,removes,luck\n";
const FILES: [&str; 3] = ["manifest.json", "tallies.json", "games.csv"];

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/run-format-1")
}

fn plan(games: u64) -> Plan {
    let content = format!(
        "seed = 5\ngames = {games}\nmax_queries = 200\n\
         [[suite]]\nname = 'small'\nrepeats = 3\n[[suite]]\nname = 'a \"b\", c'\ngenerator = 'corridors'\nsize = 5\n\
         [[policy]]\nkind = 'random'\n[[policy]]\nkind = 'fixed'\ndie = ['DICE1', 'DICE2']\nsuites = ['small']"
    );
    Plan::parse(&Text::new("x.toml", content), Path::new(""), &Registry::built_in()).unwrap()
}

fn play_into(folder: &Path, plan: Plan, threads: usize) -> MazeRun {
    let registry = Registry::built_in();
    let reporter = Reporter { registry: &registry, charts: false, plays_bots: false, folder_name: None };
    let destination = Destination::new(Manifest::starting(plan), folder);
    crate::run::play(&MazeTask::new(&registry), destination, &reporter, Control::unwatched(threads)).unwrap().run
}

/// `games.csv` with no threads, blocks or batches, and with a CSV library's quoting.
fn plain_games(plan: &Plan) -> String {
    let mut table = csv::Writer::from_writer(HEADER.as_bytes().to_vec());
    for (index, suite) in plan.suite_ids().zip(&plan.suites) {
        let dealer = plan.dealer(index);
        for game in 0..suite.games {
            for policy in plan.policies.iter().filter(|policy| policy.plays(suite)) {
                let (deal, limits) = (dealer.deal(game), Limits::capped_at(plan.max_queries));
                let played = policy.factory(&Registry::built_in()).unwrap().player().play(&deal, limits, None).unwrap();
                let place = (&suite.name, &policy.name, game, game / suite.repeats, deal.maze.size());
                let result = (played.outcome.name(), played.queries(), played.score(plan.max_queries), played.actions);
                table.serialize((place, result, "")).unwrap();
            }
        }
    }
    String::from_utf8(table.into_inner().unwrap()).unwrap()
}

#[test]
fn the_run_loop_stores_what_a_plain_loop_plays() {
    let folder = TempDir::new().unwrap();
    play_into(folder.path(), plan(3000), 3);
    assert!(fs::read_to_string(folder.path().join("games.csv")).unwrap() == plain_games(&plan(3000)));
}

#[test]
fn luck_is_written_with_three_decimals() {
    for (luck, written) in [(0, "0.000"), (-5, "-0.005"), (1_234_050, "1234.050")] {
        let mut row = Vec::new();
        let played = Played { outcome: Outcome::Timeout, actions: [1, 20, 300, 4000], luck: Some(luck) };
        MazeTask::row_format(&plan(1), SuiteId(0), &[]).write(10_000_000_001, &[Slot(0)], &[played], &mut row);
        let expected = format!("small,random,10000000001,3333333333,5,timeout,4321,200,1,20,300,4000,{written}\n");
        assert_eq!(String::from_utf8(row).unwrap(), expected);
    }
}

#[test]
fn bisecting_finds_the_games_that_reading_in_order_does() {
    let folder = TempDir::new().unwrap();
    let run = play_into(folder.path(), plan(30), 1);
    let open = || RowReader::open(&run.inventory().runs[0]).unwrap();
    let (mut rows, mut count) = (open(), 0);
    while let Some(row) = rows.next_game().unwrap().cloned() {
        assert_eq!(open().bisect(row.suite, row.game).unwrap().played, row.played);
        count += 1;
    }
    assert_eq!(count, 60);
    assert!(run.find_game(SuiteId(0), 30).unwrap().is_none());
}

fn read_all(folder: &Path) -> Result<()> {
    let run = MazeRun::open(folder, |_| false)?;
    Destination::new(run.manifest().clone().reopened(), folder)
        .plan_work(&MazeTask::new(&Registry::built_in()), Control::unwatched(1))?;
    run.find_game(SuiteId(0), 1).map(drop)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_spoiled_run_folder_reads_or_is_refused(
        spoiled in select(&FILES[..]),
        place: Index,
        length in prop_oneof![9 => 0..3usize, 1 => Just(usize::MAX / 2)],
        patch in select(&["", "0", "9", "99999999999999999999", "4294967295", "-", ",", "\"", "\n", "null", "é"][..]),
    ) {
        let folder = TempDir::new().unwrap();
        for name in FILES {
            let mut content = fs::read(fixture().join(name)).unwrap();
            if name == spoiled {
                let start = place.index(content.len());
                content.splice(start..content.len().min(start + length), patch.bytes());
            }
            fs::write(folder.path().join(name), content).unwrap();
        }
        if let Err(error) = read_all(folder.path()) {
            prop_assert!(error.kind() == ErrorKind::Input && error.to_string().contains(folder.path().to_str().unwrap()), "{error}");
        }
    }
}

#[test]
fn kept_rows_are_verified_although_another_run_has_lost_its_own() {
    let folder = TempDir::new().unwrap();
    let mut inventory = play_into(folder.path(), plan(6), 1).inventory().clone();
    inventory.runs.insert(0, StoredRun { rows: None, ..inventory.runs[0].clone() });
    inventory.verify_kept_rows(Control::unwatched(1)).unwrap();
    let games = folder.path().join("games.csv");
    fs::write(&games, fs::read_to_string(&games).unwrap().replacen("small,random,0,", "small,random,1,", 1)).unwrap();
    assert!(inventory.verify_kept_rows(Control::unwatched(1)).unwrap_err().to_string().contains("games.csv"));
}
