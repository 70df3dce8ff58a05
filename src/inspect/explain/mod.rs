//! `lab explain`: plays a policy's games again, and finds what each of its choices cost.

mod costliest;
mod totals;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::choosing::{first_games, slot_of, values_for};
use super::{Recorder, Replayer};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::fs::{self, file_word};
use crate::base::text::{grouped, quoted};
use crate::maze::Deal;
use crate::maze_task::MazeRun;
use crate::plan::{Plan, Slot, SuiteId, find_name};
use crate::policy::{Limits, Player, Reference, Registry};
use crate::report::explain::{self, Explanation, SUITES_ON_PAGE, SuiteExplanation};
use crate::run::folder::Manifest;
use crate::stats::Scores;
use crate::stats::Scoresheet;
use costliest::Costliest;
use totals::{GameTotals, Totals};

const DEFAULT_GAMES: u64 = 1000;
/// The page shows a long game only in the stretch of this many queries that holds the mistake.
const RECORDED: usize = 500;
/// `champion` takes a minute or more over this many queries.
const MANY_QUERIES: u128 = 3_000_000;

pub(crate) struct Request {
    pub run: PathBuf,
    pub policy: String,
    /// Empty for all that the policy plays.
    pub suites: Vec<String>,
    pub against: Option<Reference>,
    pub games: Option<u64>,
    pub out: Option<PathBuf>,
}

pub(crate) struct Explained {
    pub explanation: Explanation,
    pub page: PathBuf,
    /// A policy that is no bot played differently from its stored games, although it must be repeatable.
    pub is_contradicted: bool,
}

pub(crate) fn explain(request: &Request, registry: &Registry, control: Control) -> Result<Explained> {
    let run = MazeRun::open(&request.run, |policy| policy.answers_to(&request.policy))?;
    let spec = &run.plan().policies[run.plan().find_policy(&request.policy)?];
    let suites = choose_suites(&run, request)?;
    let folder = request.out.clone().unwrap_or_else(|| request.run.join(format!("explain-{}", file_word(&spec.name))));
    check_destination(&folder)?;
    Replayer::new(run.plan(), SuiteId(0), spec, registry)?.warn_if_changed(control);

    let mut explanation = Explanation { run: request.run.clone(), policy: spec.name.clone(), suites: Vec::new() };
    let mut is_contradicted = false;
    for (suite, slot) in suites {
        let (mut found, contradicts) = explain_suite(&run, suite, slot, request, registry, control)?;
        if explanation.suites.len() >= SUITES_ON_PAGE {
            for mistake in &mut found.mistakes {
                mistake.replay = None;
            }
        }
        explanation.suites.push(found);
        is_contradicted |= contradicts;
    }
    let page = control.in_pool(|| explanation.write(&folder, control))?;
    Ok(Explained { explanation, page, is_contradicted })
}

/// The suites to explain, in the run's order, each with the policy's slot.
/// A sweep's name stands for all its suites that the policy plays.
fn choose_suites(run: &MazeRun, request: &Request) -> Result<Vec<(SuiteId, Slot)>> {
    let plan: &Plan = run.plan();
    let with_slot = |suite: SuiteId| slot_of(run, suite, &request.policy).map(|slot| (suite, slot));
    if request.suites.is_empty() {
        return Ok(plan.suite_ids().flat_map(with_slot).collect());
    }
    let mut chosen = Vec::new();
    for name in &request.suites {
        let sweep = plan.suite_ids().filter(|&suite| find_name(name, &[&plan.suites[suite].family]).is_some());
        match (plan.find_suite(name), Vec::from_iter(sweep.clone().flat_map(with_slot))) {
            (Err(_), played) if !played.is_empty() => chosen.extend(played),
            (found, _) => chosen.push(with_slot(found.or_else(|unknown| sweep.clone().next().ok_or(unknown))?)?),
        }
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

/// An explanation may replace an earlier one, but no other file. A folder that cannot be written to fails at once.
fn check_destination(folder: &Path) -> Result<()> {
    let problem = match explain::foreign_file_in(folder) {
        _ if Manifest::is_in(folder) => "is a run's folder".to_owned(),
        Some(name) => format!("holds a `{name}` that is not from `lab explain`"),
        None => {
            let is_new = !folder.exists();
            let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map(drop);
            if is_new {
                fs::remove_folder_if_empty(folder);
            }
            let Err(cause) = probe else { return Ok(()) };
            format!("cannot be written to ({cause})")
        }
    };
    Err(Error::input(format!("{} {problem}; give `--out` a new folder", folder.display())))
}

/// Explains one suite. The flag that it returns is `Explained::is_contradicted`.
fn explain_suite(
    run: &MazeRun,
    suite: SuiteId,
    slot: Slot,
    request: &Request,
    registry: &Registry,
    control: Control,
) -> Result<(SuiteExplanation, bool)> {
    let planned = &run.plan().suites[suite];
    let mut games = first_games(run, suite, slot, request.games, control);
    if request.games.is_none() {
        // Whole rounds, so that the boards weigh equally.
        games = games.min(DEFAULT_GAMES.div_ceil(planned.round()).saturating_mul(planned.round()));
    }
    let replayer = Replayer::new(run.plan(), suite, &run.plan().policies[run.players(suite)[slot]], registry)?;
    replayer.admit()?;
    let in_suite = |error: Error| error.within(format!("suite {}", quoted(&planned.name)));
    let (reference, values) = values_for(planned.boards(), request.against, control).map_err(in_suite)?;
    let stored = run.tally(suite);
    let queries = stored.policy(slot.0).queries() / u128::from(stored.games_of(slot.0).max(1)) * u128::from(games);
    if reference.is_estimate() && queries > MANY_QUERIES {
        let name = quoted(&planned.name);
        let queries = grouped(queries.try_into().unwrap_or(u64::MAX));
        control.note(format!("Suite {name} has about {queries} queries to judge; a lower `--games` is quicker."));
    }

    let recorder = Recorder { values, length: RECORDED, most_queries: u64::MAX };
    let costliest = Mutex::new(Costliest::default());
    let play = |player: &mut dyn Player, deal: &Deal, limits: Limits| {
        let shared = || costliest.lock().expect("ranking does not panic");
        let mut totals = GameTotals::default();
        let mut candidates = shared().candidates();
        let side = recorder.play(player, deal, limits, |recording| {
            let recording = Arc::new(recording);
            recording.for_each_choice(|choice| {
                totals.add(choice.situation, choice.regret);
                candidates.consider(deal.game, &recording, choice);
            });
        })?;
        let noted = (side.played, (totals, side.account));
        shared().merge(candidates, side);
        Ok(noted)
    };
    let mut totals = Totals::new(stored.design());
    let replayed = replayer.watch(
        (run, slot),
        games,
        play,
        &mut |game, (ours, account)| totals.add(game, &ours, &account),
        control,
    )?;

    let tally = &replayed.tally;
    let found = SuiteExplanation {
        name: planned.name.clone(),
        reference,
        confidence: run.plan().confidence,
        games,
        capped: tally.policy(0).capped(),
        failed: tally.policy(0).failed(),
        mean: tally.mean_score(0).value,
        means: totals.means(),
        mistakes: costliest.into_inner().expect("ranking does not panic").0,
        departure: replayed.departure,
    };
    Ok((found, replayed.is_contradicted))
}
