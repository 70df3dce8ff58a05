//! What an experiment found, as values. Fields have the names and the meaning of the CSV files' columns.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::table::Format;
use crate::maze_task::MazeTask;
use crate::policy::Registry;
use crate::program_task::ProgramTask;
use crate::publish::shown_games;
use crate::report::{Findings, Standings};
use crate::run::{Manifest, RunView, Task};
use crate::stats::{Interval, Place, Status, Verdict};

/// The summaries, comparisons and distributions of a run. It displays as `lab run` prints them.
#[derive(Clone)]
pub struct Results {
    findings: Arc<Findings>,
    summaries: Vec<Summary>,
    comparisons: Vec<Comparison>,
    ranking: Vec<Rank>,
    /// By suite and policy.
    distributions: HashMap<[String; 2], Vec<(u64, u64)>>,
    warnings: Vec<String>,
}

/// How one policy did on one suite: a row of `summary.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The suite's name.
    pub suite: String,
    /// The policy's name.
    pub policy: String,
    /// At least 1.
    pub games: u64,
    /// The games that it won.
    pub won: u64,
    /// The games that reached `max_queries`.
    pub capped: u64,
    /// The games in which a bot timed out, crashed or broke the protocol.
    pub failed: u64,
    /// The mean score, which is geometric on a log scale. An unwon game scores `max_queries`, or the failure score.
    pub mean: f64,
    /// The standard deviation of single games.
    pub sd: Option<f64>,
    /// The standard error of the mean.
    pub se: Option<f64>,
    /// The ends of the mean's interval, at the experiment's `confidence`.
    pub ci: Option<(f64, f64)>,
    /// The mean with the luck of the throws taken out, where `luck = true`.
    pub adjusted_mean: Option<f64>,
    /// Its standard error.
    pub adjusted_se: Option<f64>,
}

/// One policy against the baseline on one suite: a row of `comparisons.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The suite's name.
    pub suite: String,
    /// The policy's name.
    pub policy: String,
    /// The baseline's name.
    pub baseline: String,
    /// The games that both played.
    pub games: u64,
    /// The policy's mean minus the baseline's. Below 0 is better, unless the `goal` is `max`.
    pub difference: f64,
    /// The ends of the difference's interval.
    pub ci: Option<(f64, f64)>,
    /// The policy's mean over the baseline's.
    pub ratio: Option<f64>,
    /// The ends of the ratio's interval.
    pub ratio_ci: Option<(f64, f64)>,
    /// The p-value, after Holm's correction over all the comparisons.
    pub p_holm: Option<f64>,
    /// What the games show of the policy.
    pub verdict: Verdict,
    /// Why the verdict is undecided, if it is.
    pub reason: Option<String>,
    /// The difference with the luck of the throws taken out, where `luck = true`.
    pub adjusted_difference: Option<f64>,
    /// The ends of its interval.
    pub adjusted_ci: Option<(f64, f64)>,
    /// Its corrected p-value.
    pub adjusted_p_holm: Option<f64>,
    /// Its verdict. Where there is one, it is the one to go by.
    pub adjusted_verdict: Option<Verdict>,
}

/// Where a policy stands among the others: a row of `ranking.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rank {
    /// The suite's name, or `None` in the ranking over all suites.
    pub suite: Option<String>,
    /// The policy's name.
    pub policy: String,
    /// The leader has rank 1.
    pub rank: usize,
    /// The games that it played, which are fewer if it was beaten early.
    pub games: u64,
    /// Its mean, with the luck taken out where `luck = true`. Over all suites it is the geometric mean of those.
    pub mean: f64,
    /// Whether it is the best, may be, or is beaten.
    pub status: Status,
}

impl Results {
    pub(super) fn new(findings: Findings, mut warnings: Vec<String>) -> Self {
        let mut summaries = Vec::new();
        let mut distributions = HashMap::new();
        for suite in findings.standings() {
            for summary in suite.by_slot {
                if suite.terms().is_maze {
                    let wins = suite.maze_tally(summary).wins().iter().collect();
                    distributions.insert([suite.name(), suite.name_of(summary)].map(str::to_owned), wins);
                }
                summaries.push(Summary::new(&suite, summary));
            }
        }
        let confidence = findings.comparisons.confidence();
        let comparisons = findings.comparisons.rows.iter().map(|row| Comparison::new(row, confidence)).collect();
        let ranking = findings
            .rankings()
            .flat_map(|(suite, ranking)| ranking.places.iter().map(move |place| Rank::new(suite, place)))
            .collect();
        warnings.extend(findings.warnings());
        Self { findings: Arc::new(findings), summaries, comparisons, ranking, distributions, warnings }
    }

    /// Reads a run folder, finished or not. It needs neither the experiment file nor the policies.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        if Manifest::is_of_maze(std::slice::from_ref(&folder)) {
            Self::of_task::<MazeTask>(&folder)
        } else {
            Self::of_task::<ProgramTask>(&folder)
        }
    }

    fn of_task<T: Task>(folder: &Path) -> Result<Self> {
        let mut run = RunView::<T>::open(folder, |_| false)?;
        let budgets = run.plan().question.within.clone();
        run.complete_tallies(&budgets, None)?;
        Ok(Self::new(Findings::new(crate::report::Results::of_run(&run)), run.inventory().warnings.clone()))
    }

    /// The summaries, by suite and then by policy, in the experiment's order. A suite without games has none.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// The comparisons of every other policy with the baseline, in the order of the summaries.
    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// The ranking of each suite that has several policies, and then the one over all suites. The leaders come first.
    pub fn ranking(&self) -> &[Rank] {
        &self.ranking
    }

    /// The name of the policy that is shown to be the best over all suites, if there is one.
    pub fn winner(&self) -> Option<&str> {
        let ranking = self.findings.main_ranking().filter(|ranking| ranking.has_winner())?;
        Some(&ranking.leader().name)
    }

    /// The sentence that says who won, as the terminal and the page have it.
    pub fn headline(&self) -> String {
        self.findings.headline()
    }

    /// Each number of queries in which a policy won, rising, with the games that took as many.
    ///
    /// It is `None` if there is no [`Summary`] with these names, or the policy does not play the maze.
    pub fn distribution(&self, suite: &str, policy: &str) -> Option<&[(u64, u64)]> {
        self.distributions.get(&[suite, policy].map(str::to_owned)).map(Vec::as_slice)
    }

    /// What the `lab` command would have warned of, such as boards with unequal numbers of games.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether games of the experiment are missing, as in a shard or a run that was stopped.
    pub fn is_partial(&self) -> bool {
        self.findings.results.is_partial()
    }

    /// The content of one of the report's tables, such as `summary.csv`, if the run has it.
    pub fn csv(&self, file: &str) -> Option<Vec<u8>> {
        self.findings.csv(file)
    }

    /// The content of `report.html`.
    pub fn report_html(&self) -> String {
        self.findings.page(
            &self.findings.figures(),
            &shown_games::record(&self.findings, None, &Registry::built_in(), Control::unwatched(1)),
        )
    }

    /// Each suite's ranking and main charts, as HTML to put inside another page.
    pub fn notebook_html(&self) -> String {
        self.findings.notebook_html()
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&console::strip_ansi_codes(&self.findings.render(Format::Table)))
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Results");
        fields.field("summaries", &self.summaries).field("comparisons", &self.comparisons);
        fields.field("warnings", &self.warnings).field("is_partial", &self.is_partial()).finish_non_exhaustive()
    }
}

impl Summary {
    fn new(suite: &Standings, summary: &crate::stats::Summary) -> Self {
        Self {
            suite: suite.name().to_owned(),
            policy: suite.name_of(summary).to_owned(),
            games: summary.games,
            won: summary.won(),
            capped: summary.capped,
            failed: summary.failed,
            mean: summary.mean.value,
            sd: summary.sd,
            se: summary.mean.se(),
            ci: summary.mean.interval(suite.confidence()).map(ends),
            adjusted_mean: summary.adjusted.map(|adjusted| adjusted.value),
            adjusted_se: summary.adjusted.and_then(|adjusted| adjusted.se()),
        }
    }
}

impl Rank {
    fn new(suite: Option<&str>, place: &Place) -> Self {
        let &Place { rank, games, mean, status, .. } = place;
        Self { suite: suite.map(str::to_owned), policy: place.name.clone(), rank, games, mean, status }
    }
}

impl Comparison {
    fn new(row: &crate::stats::Comparison, confidence: f64) -> Self {
        let plain = &row.plain;
        let adjusted = row.adjusted.as_ref();
        Self {
            suite: row.suite.clone(),
            policy: row.policy.clone(),
            baseline: row.baseline.clone(),
            games: row.games,
            difference: plain.difference.value,
            ci: plain.difference.interval(confidence).map(ends),
            ratio: plain.ratio.map(|ratio| ratio.value),
            ratio_ci: plain.ratio.and_then(|ratio| ratio.interval(confidence)).map(ends),
            p_holm: plain.p_holm,
            verdict: plain.verdict,
            reason: plain.reason().map(str::to_owned),
            adjusted_difference: adjusted.map(|test| test.difference.value),
            adjusted_ci: adjusted.and_then(|test| test.difference.interval(confidence)).map(ends),
            adjusted_p_holm: adjusted.and_then(|test| test.p_holm),
            adjusted_verdict: adjusted.map(|test| test.verdict),
        }
    }
}

fn ends(interval: Interval) -> (f64, f64) {
    (interval.low, interval.high)
}
