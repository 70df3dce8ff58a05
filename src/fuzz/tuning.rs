//! The targets of `lab tune`: an experiment's ranges, and a stored search.

use std::path::{Path, PathBuf};

use super::Target;
use super::typed::confined_experiment;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::maze_task::MazeTask;
use crate::plan::{Plan, Tunable};
use crate::policy::Registry;
use crate::report::tune::progress_in_words;
use crate::tune::{Reading, Search, State, Watch};

const EXPERIMENT: &str = include_str!("../../tests/fixtures/tuning-format-1/x.toml");
const STORED: &str = include_str!("../../tests/fixtures/tuning-format-1/tuning.json");
const BOT: &str = "[[suite]]\nname = 'small'\n[[policy]]\nkind = 'external'\ncommand = ['no-bot', '{a}', '{b}', '{c}']\n\
                   [policy.params]\na = { from = 1, to = 30, whole = true }\nb = { choices = ['near', 2, true] }\n\
                   c = { from = 0.01, to = 1, log = true, start = 0.5 }\n";

pub const RANGES: Target = Target { name: "ranges", samples: || vec![EXPERIMENT.into(), BOT.into()], read: ranges };
pub const SEARCH: Target = Target { name: "search", samples: || vec![STORED.into()], read: search };

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds/boards")
}

/// Every value of a range that is accepted has to make an experiment that is accepted too.
fn ranges(input: &[u8]) -> Result<()> {
    let registry = Registry::built_in();
    let tunable = Tunable::parse(confined_experiment(input)?, &folder(), None, &registry)?;
    for share in [0.0, 0.37, 1.0] {
        let place = |count: usize| (share * (count - 1) as f64).round();
        let setting = Vec::from_iter(tunable.ranges.iter().map(|range| range.choices().map_or(share, place)));
        // Unless it names a file, of which only some numbers have one.
        tunable.policies(std::slice::from_ref(&setting))?;
        let best = tunable.to_toml(&tunable.plan, &setting, Path::new(".")).unwrap();
        Plan::parse(&Text::new("best.toml", best), &tunable.folder, &registry).unwrap();
    }
    let stored = serde_json::to_string(&State::new(&tunable)).unwrap();
    State::parse(&Text::new("tuning.json", stored), &tunable).unwrap();
    Ok(())
}

/// A search that is accepted has to go on, and to give one that is accepted again.
fn search(input: &[u8]) -> Result<()> {
    let registry = Registry::built_in();
    let tunable = Tunable::parse(Text::new("x.toml", EXPERIMENT), &folder(), None, &registry).unwrap();
    let mut state = State::parse(&Text::decode("tuning.json", input)?, &tunable)?;
    let budget = state.spent().saturating_add(28);
    let next = Search::prepare(&MazeTask::new(&registry), &tunable, Control::unwatched(1)).unwrap().next(
        &state,
        budget,
        Watch::quiet(Control::unwatched(1)),
    );
    state.generations.extend(next.map_err(|never_won| Error::input(never_won.to_string()))?);
    progress_in_words(&tunable, &Reading { centre: state.tuned(), mean: None });
    State::parse(&Text::new("tuning.json", serde_json::to_string(&state).unwrap()), &tunable).unwrap();
    Ok(())
}
