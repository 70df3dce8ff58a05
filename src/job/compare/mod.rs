//! The compare job: verdicts from stored games, within a run and across runs.

mod cast;
mod pairing;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::report::Selection;
use crate::error::{Error, Result};
use crate::report::{Comparison, Comparisons, Side, warn_briefly};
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

    let (mut rows, mut cautions) = (Vec::new(), BTreeSet::new());
    for meeting in &meetings {
        rows.extend(judge(&cast, meeting, &mut cautions));
    }
    warn_briefly(&warnings);
    warn_briefly(&Vec::from_iter(cautions));

    let plan = cast.home().plan();
    let suites: HashSet<usize> = meetings.iter().map(|meeting| meeting.home_suite).collect();
    let settings: HashSet<String> = suites.iter().map(|&suite| plan.suites[suite].boards.settings()).collect();
    let lacks_games = |run: usize, suite: usize| {
        let run = &cast.runs[run].stored;
        run.tally(suite).games() < run.plan().suites[suite].games
    };
    Ok(Compared {
        comparisons: Comparisons::decide(rows, plan.confidence, settings.len() == suites.len()),
        partial: meetings.iter().any(|it| lacks_games(cast.home, it.home_suite) || lacks_games(it.run, it.suite)),
    })
}

/// The comparisons of one meeting. It adds to the `cautions` about small samples.
fn judge(cast: &Cast, meeting: &Meeting, cautions: &mut BTreeSet<String>) -> Vec<Comparison> {
    let (home, run) = (cast.home(), &cast.runs[meeting.run].stored);
    let (suite, baseline_name) = (&home.plan().suites[meeting.home_suite].name, cast.baseline_name());
    let mut rows = Vec::new();
    for (index, guest) in meeting.guests.iter().enumerate() {
        let name = cast.name(meeting.run, guest.policy);
        let [policy, baseline] = match &meeting.evidence {
            Evidence::Joined(tally) => [(tally.as_ref(), 1 + index), (tally.as_ref(), 0)],
            _ => [(run.tally(meeting.suite), guest.seat), (home.tally(meeting.home_suite), meeting.baseline_seat)],
        };
        let policy = Side { name: &name, tally: policy.0, seat: policy.1 };
        let baseline = Side { name: &baseline_name, tally: baseline.0, seat: baseline.1 };
        let warnings = [policy, baseline].into_iter().filter_map(|side| side.warning());
        cautions.extend(warnings.map(|warning| format!("suite {}: {warning}", quoted(suite))));
        rows.push(match meeting.evidence {
            Evidence::Apart => Comparison::unpaired(suite, policy, baseline),
            _ => Comparison::paired(suite, policy, baseline).expect("the evidence has the baseline's pairs"),
        });
    }
    rows
}
