//! The findings as the terminal shows them.

use console::{Alignment, measure_text_width, pad_str, style};

use super::remarks::{Sequel, failures, has_several_baselines};
use super::sheet::{Column, Content, Sheet, differences, shares};
use super::tables::within_table;
use crate::base::table::{Field, Format, Table};
use crate::base::text::counted;
use crate::maze_task::Within;
use crate::report::{Findings, Standings, Terms};
use crate::stats::{Comparison, Comparisons, League, Overall, Verdict};

/// The columns that LaTeX gets, since all of them would not fit on a page. There are plain and adjusted ones.
const COMPARISONS_ON_PAPER: [&str; 2] = [
    "suite,group,policy,baseline,difference,ci_low,ci_high,ratio,verdict,partial",
    "suite,group,policy,baseline,adjusted_difference,adjusted_ci_low,adjusted_ci_high,adjusted_verdict,partial",
];

impl Findings {
    /// Ranked tables and verdicts for people; in any other format, the rows of `summary.csv`.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => {}
            Format::Latex => return self.summary_on_paper().render(format),
            _ => return self.summary_table().render(format),
        }
        let mut blocks =
            Vec::from_iter(self.partial_notice().map(|notice| format!("{}\n", style(notice).yellow().bold())));
        let terms = self.results.terms();
        let is_knockout = self.results.plan.is_knockout();
        blocks.extend(self.standings().map(|standings| suite_block(&standings)));
        if let Some(sheet) = self.overall_sheet() {
            blocks.push(heading("All suites", terms.which_is_better()) + &aligned(&sheet));
        }
        blocks.extend(self.other_leagues().iter().map(|league| league_block(league, &self.comparisons)));
        // A knockout asks who is best, so its verdicts against the baseline are left to the files and the page.
        let method = self.comparisons.method(terms).filter(|_| !is_knockout);
        blocks.extend(method.map(|method| format!("{}\n", style(method).dim())));
        let conclusion = [Some(style(self.headline()).bold().to_string()), self.gist(), self.advice()];
        blocks.push(conclusion.into_iter().flatten().map(|sentence| sentence + "\n").collect());
        blocks.join("\n")
    }

    /// Who won, the longest games and the failures, without the tables.
    pub fn standing_in_brief(&self) -> Option<String> {
        let of_suite = |suite: Standings| {
            let place = if self.results.suites.len() > 1 { format!("Suite {}. ", suite.name()) } else { String::new() };
            let sentences = [suite.slowest_games(), suite.failures()].into_iter().flatten();
            Vec::from_iter(sentences.map(|sentence| format!("{place}{sentence}\n")))
        };
        let headline = self.main_ranking().map(|_| self.headline() + "\n");
        let text: String = headline.into_iter().chain(self.standings().flat_map(of_suite)).collect();
        (!text.is_empty()).then_some(text)
    }

    /// Each suite's policies from the leader down, with their intervals and their verdicts against the baseline.
    fn summary_on_paper(&self) -> Table {
        let mean = if self.standings().any(|suite| suite.is_adjusted()) { "adjusted_mean" } else { "mean" };
        let columns = format!("suite,policy,games,{mean},ci_low,ci_high,ratio,verdict,status,partial,mean_is");
        let mut table = Table::new(columns.split(','));
        for suite in self.standings() {
            for summary in &suite.ranked {
                let interval = summary.main().interval(suite.confidence());
                let test = suite.comparison(summary).map(|row| row.main());
                let is_baseline = summary.policy == self.results.baseline && !suite.comparisons.is_empty();
                let verdict = test.map(|test| test.verdict.to_string()).or(is_baseline.then(|| "baseline".to_owned()));
                let number = |value: Option<f64>| value.map_or(Field::Empty, |value| Field::Number(value, 3));
                table.push(vec![
                    suite.name().into(),
                    suite.name_of(summary).into(),
                    summary.games.into(),
                    number(Some(summary.main().value)),
                    number(interval.map(|ends| ends.low)),
                    number(interval.map(|ends| ends.high)),
                    number(test.and_then(|test| test.ratio).map(|ratio| ratio.value)),
                    verdict.as_deref().into(),
                    suite.place(summary).map(|place| place.status.name()).into(),
                    if self.results.is_partial() { Field::Flag(true) } else { Field::Empty },
                    summary.caveat().into(),
                ]);
            }
        }
        table.narrowed(&columns)
    }
}

impl Comparisons {
    /// A table for each suite and one over them all; in any other format, the rows of `comparisons.csv`.
    pub fn render(&self, terms: Terms, format: Format, partial: bool, sequel: Sequel) -> String {
        let is_adjusted = self.rows.iter().all(|row| row.adjusted.is_some());
        match format {
            Format::Table => self.render_for_people(terms, partial, self.advice(sequel)),
            Format::Latex => {
                self.table(partial).narrowed(COMPARISONS_ON_PAPER[usize::from(is_adjusted)]).render(format)
            }
            _ => self.table(partial).render(format),
        }
    }

    /// For each edited policy, a sentence with its verdict against the version before, over all its suites.
    pub fn verdicts_on_edits(&self) -> String {
        let sentence = |overall: Overall| {
            let (verdict, scope) = match overall.suites[..] {
                [_] => {
                    let row = self.rows.iter().find(|row| row.policy == overall.policy);
                    (row.map_or(overall.verdict, |row| row.main().verdict), String::new())
                }
                _ => (overall.verdict, format!(" over {} suites", overall.suites.len())),
            };
            let finding = match verdict {
                Verdict::Better => "is better than",
                Verdict::Worse => "is worse than",
                Verdict::Equivalent => "is equivalent to",
                Verdict::Undecided => "is undecided against",
            };
            format!(
                "{}\n",
                style(format!("The edit of {} {finding} {}{scope}.", overall.policy, overall.baseline)).bold()
            )
        };
        self.overall(Comparison::main).into_iter().map(sentence).collect()
    }

    pub(super) fn render_for_people(&self, terms: Terms, partial: bool, advice: Option<String>) -> String {
        let mut blocks = opening_blocks(partial);
        for rows in self.rows.chunk_by(|a, b| a.suite == b.suite) {
            let rows: Vec<&Comparison> = rows.iter().collect();
            let mut games: Vec<u64> = rows.iter().map(|row| row.games).collect();
            games.sort_unstable();
            let least = if games.first() == games.last() { "" } else { "at least " };
            let against = if has_several_baselines(self.rows.iter()) {
                "for each pair".to_owned()
            } else {
                format!("against {}", rows[0].baseline)
            };
            let about = match rows[0].group {
                Some(_) => format!("groups of {}, {against}", terms.pick("boards", "games")),
                None => format!("{least}{} {against}", counted(games[0], "game")),
            };
            let failing = failures(rows.iter().filter(|row| row.group.is_none()).flat_map(|row| row.always_failing()));
            blocks.push(
                heading(&rows[0].suite, &about)
                    + &aligned(&differences(&rows, self.confidence(), terms))
                    + &failing.map(|sentence| sentence + "\n").unwrap_or_default()
                    + &remarks(&rows, terms),
            );
        }
        blocks.extend(self.leagues().iter().map(|league| league_block(league, self)));
        blocks.extend(advice.map(|advice| advice + "\n"));
        blocks.extend(self.method(terms).map(|method| format!("{}\n", style(method).dim())));
        blocks.join("\n")
    }
}

/// A table for each suite; in any other format, the rows of `within.csv`.
pub(crate) fn render_within(rows: &[Within], confidence: f64, format: Format, partial: bool) -> String {
    if format != Format::Table {
        return within_table(rows, confidence, partial).render(format);
    }
    let mut blocks = opening_blocks(partial);
    for rows in rows.chunk_by(|a, b| a.suite == b.suite) {
        let about = format!("games won within a number of queries, against {}", rows[0].policy);
        blocks.push(heading(&rows[0].suite, &about) + &aligned(&shares(&Vec::from_iter(rows), confidence)));
    }
    blocks.join("\n")
}

fn opening_blocks(partial: bool) -> Vec<String> {
    if partial { vec!["Partial results: a run still lacks games.\n".to_owned()] } else { Vec::new() }
}

fn suite_block(standings: &Standings) -> String {
    let mut block = heading(standings.name(), &standings.results.describe());
    if !standings.ranked.is_empty() {
        block += &aligned(&standings.sheet());
        if standings.run.suites.len() > 1 {
            block += &format!("On {}, {}\n", standings.name(), standings.finding());
        }
        block.extend(standings.slowest_games().map(|times| times + "\n"));
        block.extend(standings.failures().map(|failures| failures + "\n"));
    }
    if !standings.run.plan.is_knockout() {
        block += &remarks(&standings.comparisons, standings.terms());
    }
    if !standings.within.is_empty() {
        block += &aligned(&shares(&standings.within, standings.confidence()));
    }
    block
}

fn league_block(league: &League, comparisons: &Comparisons) -> String {
    let about = format!("against {}", comparisons.rows[0].baseline);
    heading(&league.title(), &about) + &aligned(&league.sheet(comparisons.confidence()))
}

fn heading(name: &str, about: &str) -> String {
    format!("{}: {about}\n", style(name).bold())
}

fn remarks(comparisons: &[&Comparison], terms: Terms) -> String {
    super::remarks::remarks(comparisons, terms).into_iter().map(|remark| remark + "\n").collect()
}

/// Lays a sheet out in aligned columns.
fn aligned(sheet: &Sheet) -> String {
    let mut lines = vec![String::new(); 1 + sheet.rows()];
    for Column { heading, content, cells } in &sheet.columns {
        let width = cells.iter().chain([heading]).map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        let side =
            if matches!(content, Content::Figure | Content::Interval) { Alignment::Right } else { Alignment::Left };
        let styled = cells.iter().map(|cell| match (content, cell.as_str()) {
            (Content::Verdict, "better" | "best") => style(cell).green(),
            (Content::Verdict, "worse") => style(cell).red(),
            _ => style(cell),
        });
        for (line, cell) in lines.iter_mut().zip([style(heading).dim()].into_iter().chain(styled)) {
            *line += &format!("  {}", pad_str(&cell.to_string(), width, side, None));
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
