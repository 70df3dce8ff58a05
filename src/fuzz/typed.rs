//! The targets for what people and their programs write.

use std::path::Path;

use super::Target;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::import::Import;
use crate::judge::Listener;
use crate::maze::{Boards, Dealer, Maze, protocol};
use crate::plan::{Plan, Question, STARTER, Scoring};
use crate::policy::external::recorded;
use crate::policy::{Limits, Registry};
use crate::puzzle::{hat, screw};
use crate::stats::{Goal, Scale};

const SAMPLE: &str = include_str!("../../seeds/boards/sample.maze");

pub const EXPERIMENT: Target = Target {
    name: "experiment",
    samples: || {
        let everything = include_str!("../../tests/fixtures/everything.toml").replace("boards/", "").replace("./", "");
        let others = [STARTER, include_str!("../../experiments/tuning/mdp.toml")];
        [everything.as_str()].into_iter().chain(others).flat_map(saved).collect()
    },
    read: experiment,
};
pub const SCORES: Target = Target {
    name: "scores",
    samples: || {
        [saved("policy,seed,score\na,1,2.5\na,2,-3\nb,1,4e2\n"), saved("Title\nseed;a;b\n1;2,5;3\n2;1.000,5;\n")]
            .concat()
    },
    read: |input| {
        let scoring = Scoring { goal: Goal::Max, scale: Scale::Linear, failure_score: None };
        Import::read(&Text::decode("scores.csv", input)?, scoring, Question::default(), Control::unwatched(1)).map(drop)
    },
};
pub const BOARD: Target =
    Target { name: "board", samples: || [saved(SAMPLE), saved("3 ... .#. ... 1 1 3 3")].concat(), read: board };
pub const JUDGE: Target =
    Target { name: "judge", samples: || saved(include_str!("../../tests/fixtures/sample.judge.txt")), read: judge };
pub const REPLIES: Target = Target {
    name: "replies",
    samples: || vec![[&[5], "COIN1\nDICE1\r\n COIN2\n\nDICE2\n".repeat(20).as_bytes()].concat()],
    read: replies,
};
pub const HAT: Target = Target {
    name: "hat",
    samples: || {
        let strategies = (4..=7).filter_map(|students| Some(format!("{students}|{}", hat::solve(students)?)));
        let rules = "6|010101\n2 valid rules for 6 students and 2 symbols; 1 are listed, and --limit lists more\n";
        strategies.chain([rules.to_owned(), format!("3|{}", hat::denial(3))]).map(Into::into).collect()
    },
    read: hats,
};
pub const SCREW: Target =
    Target { name: "screw", samples: || vec!["3\n326\n446\n|4\n1 1\n2 1\n3 -2\n".into()], read: screws };

/// As UTF-8, and as PowerShell saves it.
fn saved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![text.into(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()]
}

/// A puzzle's input and its answer, either side of a `|`.
fn two_files(input: &[u8]) -> Result<[Text; 2]> {
    let mut files = input.splitn(2, |&byte| byte == b'|');
    let mut next = || Text::decode("file", files.next().unwrap_or_default());
    Ok([next()?, next()?])
}

/// An experiment opens the files that it names, and those must stay within one folder.
pub(super) fn confined_experiment(input: &[u8]) -> Result<Text> {
    let text = Text::decode("x.toml", input)?;
    let values = text.content.parse::<toml::Table>().map_or(String::new(), |values| format!("{values:?}"));
    if ["/", r"\\", ".."].iter().any(|step| values.contains(step)) {
        return Err(Error::input("a path may lead out of the folder"));
    }
    Ok(text)
}

fn experiment(input: &[u8]) -> Result<()> {
    let (text, registry) = (confined_experiment(input)?, Registry::built_in());
    let plan = Plan::parse(&text, &Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds/boards"), &registry)?;
    assert_eq!(plan.check(), Ok(()));
    serde_json::from_str::<Plan>(&serde_json::to_string(&plan).unwrap()).unwrap().to_toml();
    for (index, suite) in plan.suite_ids().zip(&plan.suites).take(8) {
        plan.dealer(index).deal(suite.games - 1);
    }
    plan.policies.iter().take(8).try_for_each(|policy| policy.factory(&registry).map(drop))
}

fn board(input: &[u8]) -> Result<()> {
    let maze = Maze::parse(&Text::decode("a.maze", input)?)?;
    assert_eq!(maze.to_string().parse::<Maze>().unwrap(), maze);
    let greedy = Registry::built_in().find("greedy").and_then(|kind| kind.build(&kind.defaults()))?;
    greedy.player().play(&Dealer::new(0, Boards::single(maze), 1).deal(0), Limits::capped_at(4), None).map(drop)
}

/// `lab bot` must follow whatever `lab judge --verify` calls valid.
fn judge(input: &[u8]) -> Result<()> {
    let followed = protocol::JudgeReader::start(Listener::new(input)).and_then(|mut judge| {
        while !judge.maze().is_won() {
            let (action, direction) = (judge.face()?, judge.direction()?);
            judge.outcome(action, direction)?;
        }
        Ok(())
    });
    protocol::verify(&Text::decode("stream", input)?)?;
    followed.expect("the stream is valid");
    Ok(())
}

/// The first byte says in what pieces the rest arrives.
fn replies(input: &[u8]) -> Result<()> {
    let (&piece, output) = input.split_first().unwrap_or((&0, &[]));
    let deal = Dealer::new(0, Boards::single(SAMPLE.parse()?), 1).deal(0);
    let verdict = recorded::play(output, usize::from(piece).pow(2) + 1, &deal, Limits::capped_at(40)).unwrap();
    verdict.failure.map_or(Ok(()), |failure| Err(Error::input(failure.reason)))
}

fn hats(input: &[u8]) -> Result<()> {
    let [students, answer] = two_files(input)?;
    hat::verify(hat::read_students(&students)?, &answer).map(drop)
}

fn screws(input: &[u8]) -> Result<()> {
    let [lock, answer] = two_files(input)?;
    let lock = screw::Lock::parse(&lock)?;
    assert!(screw::verify(&lock, &screw::solve(&lock)).is_right());
    let [plan, total] = [false, true].map(|total_only| screw::verify_text(&lock, &answer, total_only));
    plan.or(total).map(|check| drop(check.to_string()))
}
