//! The end of the page: the data, and all that a reader needs to make the run and the report again.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::base::fs::{path_word, stays_inside};
use crate::base::home::{bytes_without_home, without_home};
use crate::base::text::listed;
use crate::maze::Boards;
use crate::plan::{Material, Plan};
use crate::report::output::{DISTRIBUTION, FILES};
use crate::report::tables::MOST_STEPS;
use crate::report::{Findings, Results, Standings};
use crate::stats::{Summary, Until};

const EXPERIMENT: &str = "experiment.toml";
const MOST_BOARDS: usize = 30;

pub(super) fn section(findings: &Findings, mut bytes_left: usize) -> Markup {
    let run = &findings.results;
    let tables = tables_by_size(findings, bytes_left);
    let (plan, second_step) = in_steps(with_boards_inside(run.stored_plan().clone()), run.has_grown);
    let plan = &plan;
    let folder = new_folder(run);
    let toml = plan.to_toml();
    let mut link = |name: &str, content: &[u8]| {
        let content = BASE64_STANDARD.encode(bytes_without_home(content));
        let address = format!("data:text/plain;charset=utf-8;base64,{content}");
        bytes_left = bytes_left.checked_sub(address.len())?;
        Some(html! { a href=(address) download=(name.rsplit(['/', '\\']).next().unwrap_or(name)) { (name) } })
    };
    let experiment = link(EXPERIMENT, toml.as_bytes()).unwrap_or_else(|| html! { code { (EXPERIMENT) } });
    let boards = Vec::from_iter(board_files(plan).iter().map_while(|(path, board)| link(path, board.as_bytes())));
    let tables = Vec::from_iter(tables.into_iter().filter_map(|(name, content)| link(name, &content)));
    let own_files =
        Vec::from_iter(BTreeMap::from_iter(plan.policies.iter().flat_map(|policy| &policy.hashes)).into_keys());
    html! {
        section #experiment {
            h2 { "Data and experiment" }
            @if !tables.is_empty() { p.files { "The figures with every digit: " (with_commas(&tables)) "." } }
            @if plan.is_imported() {
                p { "The scores were imported by lab " (run.lab_version) "." }
            } @else {
                p.files {
                    "Played by lab " (run.lab_version) ". To play the same games again, save " (experiment)
                    ", which is the text below, and run the command after it. "
                    @if !boards.is_empty() { "It needs these boards, at these paths: " (with_commas(&boards)) ". " }
                    @else if plan.suites.iter().any(|suite| suite.board.is_some()) { "It needs the boards that it names. " }
                    @if plan.suites.iter().any(|suite| suite.inputs().is_some()) { "It needs the input files that it names. " }
                    @if !own_files.is_empty() { "It also needs " (listed(&own_files)) ", which this page does not hold." }
                    @if without_home(&toml) != toml { " Write your own folder in place of each " code { "~" } "." }
                }
                pre #toml { code { (toml) } }
                pre.command {
                    code {
                        "lab run " (EXPERIMENT) " --out " (folder)
                        @if let Some(shard) = run.shard { " --shard " (shard) }
                        @if let Some(until) = second_step { "\nlab run " (folder) " --until " (until.name()) }
                    }
                }
                @if run.has_grown && plan.is_knockout() {
                    p.remark { "This run was played in several steps. In one go, its policies may leave at other games." }
                }
                @for policy in run.plan.policies.iter().filter(|policy| policy.is_function) {
                    p.remark {
                        strong { (policy.name) } " is a function, which a run does not store. Its games can be reported "
                        "and compared as they are, but " code { "lab" } " cannot play or replay them. To play more, "
                        "give the function to " code { (run.terms().pick("maze_lab.run", "maze_lab.race")) } " in Python." @if plan.is_maze() { " There, " code { "Results.replay" } " shows any of its games." }
                    }
                }
            }
            p { "This makes the tables, the charts and this page from that folder:" }
            pre.command { code { "lab report " (folder) @for flag in &run.report_flags { " " (flag) } } }
        }
    }
}

/// Where the reader is to make the run again. A folder outside the working directory is replaced by one in `results`.
fn new_folder(run: &Results) -> String {
    let folder = Path::new(&run.folder);
    let elsewhere = || Path::new("results").join(folder.file_name().unwrap_or("experiment".as_ref()));
    if stays_inside(folder) { path_word(folder) } else { path_word(elsewhere()) }
}

/// A run that grew has more games than its rule would play in one go, or sequential statistics without any rule. To make
/// it again takes two steps: the experiment that is returned plays the games, and the rule then changes the statistics.
fn in_steps(mut plan: Plan, has_grown: bool) -> (Plan, Option<Until>) {
    let is_one_go = !(has_grown && plan.is_sequential() || plan.is_second_look);
    if is_one_go || plan.is_knockout() || plan.comparisons() == 0 && plan.question.until.is_none() {
        return (plan, None);
    }
    for suite in &mut plan.suites {
        suite.games = suite.goal();
    }
    let until = plan.question.until.take().unwrap_or(Until::Decided);
    (plan, Some(until))
}

/// The CSV files by name, the smallest first. The distribution is skipped if it has more rows than `most_bytes`.
fn tables_by_size(findings: &Findings, most_bytes: usize) -> Vec<(&'static str, Vec<u8>)> {
    let standings = Vec::from_iter(findings.standings());
    let rows = |suite: &Standings, summary: &Summary| {
        if suite.terms().is_maze {
            suite.maze_tally(summary).wins().iter().count() as u64
        } else {
            summary.games.min(MOST_STEPS as u64)
        }
    };
    let rows: u64 = standings.iter().flat_map(|suite| suite.by_slot.iter().map(|summary| rows(suite, summary))).sum();
    let is_too_long = rows > most_bytes as u64;
    let names = FILES.into_iter().filter(|&name| !(name == DISTRIBUTION && is_too_long));
    let mut tables = Vec::from_iter(names.filter_map(|name| Some((name, findings.csv(name)?))));
    tables.sort_by_key(|(_, content)| content.len());
    tables
}

/// Rewrites the paths of boards that lie outside the working directory. Swept paths stay, since suites are named by them.
fn with_boards_inside(mut plan: Plan) -> Plan {
    for (number, suite) in (1..).zip(&mut plan.suites).filter(|(_, suite)| !suite.swept.contains(&"board".to_owned())) {
        if let Some(path) = suite.board.as_mut().filter(|path| !stays_inside(Path::new(path))) {
            *path = format!("boards/{number}-{}", Path::new(path).file_name().unwrap_or_default().display());
        }
    }
    plan
}

/// The content of each board file by its path, or nothing if there are many. A folder's boards get numbered names.
fn board_files(plan: &Plan) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for suite in &plan.suites {
        let (Some(path), Material::Boards(Boards::Given(mazes))) = (&suite.board, &suite.material) else { continue };
        let is_file = mazes.len() == 1 && path.to_ascii_lowercase().ends_with(".maze");
        for (number, maze) in (1..).zip(mazes.iter().take(MOST_BOARDS + 1)) {
            let name = if is_file { path.clone() } else { format!("{}/{number:02}.maze", path.trim_end_matches('/')) };
            files.insert(name, maze.to_string());
        }
    }
    if files.len() > MOST_BOARDS { BTreeMap::new() } else { files }
}

fn with_commas(links: &[Markup]) -> Markup {
    html! { @for (place, link) in links.iter().enumerate() { @if place > 0 { ", " } (link) } }
}
