//! The targets for what the lab itself writes. Checksums are renewed, so that damage reaches the code behind them.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::Target;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::outputs::{Outputs, Subject};
use crate::base::table::Format;
use crate::exact::Solved;
use crate::maze::{Boards, Cell, Dealer, Maze};
use crate::maze_task::MazeRun;
use crate::plan::SuiteId;
use crate::policy::{Limits, Opinion, Registry};
use crate::publish::bot_games;
use crate::publish::shown_games::scripted_player;
use crate::report::Findings;
use crate::report::Results;
use crate::report::chart::Drawing;
use crate::run::resume::{self, Donors};

const RUNS: [&str; 3] = ["run-format-1", "run-varied", "run-format-3"];
const RUN_FILES: [&str; 3] = ["manifest.json", "tallies.json", "games.csv"];

pub const WEIGHTS: Target = Target {
    name: "weights",
    samples: || ["pruned.v1.weights", "pruned.v2.weights"].map(unsealed).concat(),
    read: weights,
};
pub const TABLE: Target =
    Target { name: "table", samples: || unsealed("optimal-3x3-finish-2-2.v1.table"), read: table };
pub const MANIFEST: Target = run_target::<0>("manifest");
pub const TALLIES: Target = run_target::<1>("tallies");
pub const GAMES: Target = run_target::<2>("games");
pub const BOT_GAMES: Target =
    Target { name: "bot-games", samples: || vec![fixture("bot-games-format-1.json")], read: bot_games };
pub const OUTPUTS: Target =
    Target { name: "outputs", samples: || vec![fixture("outputs-format-1.jsonl")], read: outputs };

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

/// A file without its checksum.
fn unsealed(name: &str) -> Vec<Vec<u8>> {
    vec![fixture(name).split_last_chunk::<8>().unwrap().0.to_vec()]
}

fn weights(input: &[u8]) -> Result<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [input, &xxh3_64(input).to_le_bytes()].concat()).unwrap();
    let deal = Dealer::new(0, Boards::single("4 .... .#.. ...# .... 3 2 1 1".parse()?), 1).deal(0);
    let registry = Registry::built_in();
    let kind = registry.find(["learned", "champion"][xxh3_64(input) as usize % 2])?;
    let factory = kind.build(&kind.settings(&[format!("weights={}", file.path().display())])?)?;
    factory.player().play(&deal, Limits::capped_at(3), None).map(drop)
}

fn table(input: &[u8]) -> Result<()> {
    let solved =
        Solved::without_checksum(input, 3, Cell::new(2, 2)).ok_or_else(|| Error::input("it is solved again"))?;
    for board in ["3 ... ... ... 2 2 1 1", "3 .## #.# ### 2 2 1 1", "3 #.. ..# .#. 2 2 2 1"] {
        let maze: Maze = board.parse()?;
        solved.bounds(&maze).rounded_outwards(7);
        Opinion::of_outcomes(&solved.outcomes(&maze)).best_coin();
    }
    Ok(())
}

fn bot_games(input: &[u8]) -> Result<()> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(bot_games::FILE), input).unwrap();
    let deal = Dealer::new(0, Boards::single("3 ... ... ... 2 2 1 1".parse()?), 1).deal(0);
    let play = |game| scripted_player(&game).play(&deal, Limits::capped_at(50), None).map(drop);
    bot_games::read(folder.path())?.into_iter().try_for_each(play)
}

/// Whatever a record says, a file outside its folder stays, and what is written can be read back.
fn outputs(input: &[u8]) -> Result<()> {
    let root = TempDir::new().unwrap();
    let folder = root.path().join("run");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(".lab-report.jsonl"), input).unwrap();
    // The sample lists these three files as empty.
    for file in ["run/report.html", "run/overall.csv", "outside.csv"] {
        fs::write(root.path().join(file), "").unwrap();
    }
    let mut outputs = Outputs::open(&folder, "report", Vec::new)?;
    let is_known = outputs.has("report.html");
    outputs.retain(|name, _| name == "report.html")?;
    let page = outputs.write("report.html", Subject::of(&["page"]), "page", Control::unwatched(1))?;
    assert!(fs::read(page).unwrap() == b"page" && root.path().join("outside.csv").exists());
    // A damaged line is skipped, and its file is then the user's.
    if is_known { Ok(()) } else { Err(Error::input("the record has lost a file")) }
}

/// The first byte picks one of `RUNS`, and the rest takes the place of one of its files.
const fn run_target<const FILE: usize>(name: &'static str) -> Target {
    let samples = || {
        let sample = |(run, pick)| [vec![pick], fixture(&format!("{run}/{}", RUN_FILES[FILE]))].concat();
        RUNS.into_iter().zip(0..).map(sample).collect()
    };
    let read = |input: &[u8]| {
        let (&pick, content) = input.split_first().unwrap_or((&0, &[]));
        let (run, folder) = (RUNS[usize::from(pick) % RUNS.len()], TempDir::new().unwrap());
        for name in RUN_FILES {
            let content = if name == RUN_FILES[FILE] { content.to_vec() } else { fixture(&format!("{run}/{name}")) };
            fs::write(folder.path().join(name), content).unwrap();
        }
        // Charts take hundreds of times as long as all the rest.
        run_folder(folder.path(), cfg!(fuzzing) && xxh3_64(input).is_multiple_of(1000))
    };
    Target { name, samples, read }
}

/// Reports from the tallies, plans a resumption, verifies the rows, and reports again from them alone.
fn run_folder(folder: &Path, charts: bool) -> Result<()> {
    let report = |run: &MazeRun| {
        let findings = Findings::new(Results::of_run(run));
        findings.render(Format::Table);
        findings.warnings();
        // A test run has no time to wait for the disk.
        if cfg!(fuzzing) {
            findings.write(&|| Ok(folder), Drawing::missing_if(charts), &[], Control::unwatched(1))
        } else {
            Ok(())
        }
    };
    let run = MazeRun::open(folder, |_| false)?;
    report(&run)?;
    run.games_stored();
    resume::decide(run.manifest().clone(), run.inventory().clone(), Donors::None, false)?.games_to_play();
    run.find_game(SuiteId(0), 1)?;
    let verified = run.inventory().clone().verify(Control::unwatched(1));
    fs::remove_file(folder.join("tallies.json")).unwrap();
    report(&MazeRun::open(folder, |_| false)?).and(verified)
}
