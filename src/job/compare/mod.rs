//! The compare job: verdicts from stored games, within a run and across runs.

mod cast;
mod pairing;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::report::Selection;
use crate::error::{Error, Result};
use crate::progress;
use crate::report::{Comparison, Comparisons, Side, laggards_remark, sample_warnings, warn_briefly};
use crate::text::quoted;
use cast::Cast;
use pairing::{Evidence, Meeting};

pub(crate) struct Compared {
    pub comparisons: Comparisons,
    /// Whether a suite that was compared lacks some of its games.
    pub partial: bool,
}

/// Compares the chosen policies of some runs with one baseline, which may be that of a further run.
pub(crate) fn compare(folders: &[PathBuf], baseline_run: Option<&Path>, selection: &Selection) -> Result<Compared> {
    let cast = Cast::gather(folders, baseline_run, selection)?;
    let laggards = cast.laggards();
    if !laggards.is_empty() {
        progress::warn(laggards_remark(&Vec::from_iter(laggards.iter().map(String::as_str))));
    }
    let mut meetings = Vec::new();
    let mut warnings = Vec::new();
    for run in 0..cast.runs.len() {
        meetings.extend(pairing::meet(&cast, run, &mut warnings)?);
    }
    if meetings.is_empty() {
        return Err(Error::input(format!(
            "there is nothing to compare: no other chosen policy has games on a chosen suite that {} has played; \
             add a policy or a run, or choose another baseline",
            quoted(&cast.baseline_name())
        )));
    }
    meetings.sort_by_key(|meeting| meeting.home_suite);

    let (mut rows, mut cautions) = (Vec::new(), Vec::new());
    for on_one_suite in meetings.chunk_by(|a, b| a.home_suite == b.home_suite) {
        rows.extend(judge(&cast, on_one_suite, &mut cautions));
    }
    warn_briefly(&warnings);
    warn_briefly(&cautions);

    let plan = cast.home().plan();
    let suites: HashSet<usize> = meetings.iter().map(|meeting| meeting.home_suite).collect();
    let settings: HashSet<String> = suites.iter().map(|&suite| plan.suites[suite].boards.settings()).collect();
    let lacks_games = |run: usize, suite: usize| {
        let run = &cast.runs[run].stored;
        run.tally(suite).games() < run.plan().suites[suite].games
    };
    Ok(Compared {
        comparisons: Comparisons::decide(rows, plan.confidence, settings.len() == suites.len()),
        partial: !laggards.is_empty()
            || meetings.iter().any(|it| lacks_games(cast.home, it.home_suite) || lacks_games(it.run, it.suite)),
    })
}

/// The comparisons of the meetings on one suite. It adds to the `cautions` about small samples.
fn judge(cast: &Cast, meetings: &[Meeting], cautions: &mut Vec<String>) -> Vec<Comparison> {
    let (home, baseline_name) = (cast.home(), cast.baseline_name());
    let suite = &home.plan().suites[meetings[0].home_suite].name;
    let guests = meetings.iter().flat_map(|meeting| meeting.guests.iter().enumerate().map(move |it| (meeting, it)));
    let names: Vec<String> = guests.clone().map(|(meeting, (_, guest))| cast.name(meeting.run, guest.policy)).collect();
    let (mut rows, mut sides) = (Vec::new(), Vec::new());
    for ((meeting, (index, guest)), name) in guests.zip(&names) {
        let run = &cast.runs[meeting.run].stored;
        let [policy, baseline] = match &meeting.evidence {
            Evidence::Joined(tally) => [(tally.as_ref(), 1 + index), (tally.as_ref(), 0)],
            _ => [(run.tally(meeting.suite), guest.seat), (home.tally(meeting.home_suite), meeting.baseline_seat)],
        };
        let policy = Side { name, tally: policy.0, seat: policy.1 };
        let baseline = Side { name: &baseline_name, tally: baseline.0, seat: baseline.1 };
        sides.extend((index == 0).then_some(baseline).into_iter().chain([policy]));
        rows.push(match meeting.evidence {
            Evidence::Apart => Comparison::unpaired(suite, policy, baseline),
            _ => Comparison::paired(suite, policy, baseline).expect("the evidence has the baseline's pairs"),
        });
    }
    cautions.extend(sample_warnings(&sides).iter().map(|warning| format!("suite {}: {warning}", quoted(suite))));
    rows
}
