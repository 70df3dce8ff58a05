//! What `report.html` says, and that its commands work. `tests/browser` has the rest.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;
use crate::support::{LAB, in_checkout};

fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0)
}

fn commands(page: &str, name: &str) -> Vec<Vec<String>> {
    let typed = between(page, "<code>lab ", "</code>").filter(|command| command.starts_with(name));
    typed.map(|command| shlex::split(&command.replace("&quot;", "\"")).unwrap()).collect()
}

fn follow(sandbox: &Sandbox, command: &[String], flags: &[&str]) -> Output {
    sandbox.lab(&Vec::from_iter(command.iter().map(String::as_str).chain(flags.iter().copied()))).exits(0)
}

/// Times differ from run to run, and with them one chart and one file of each page.
fn without_times(page: &str) -> Vec<&str> {
    let pieces = page.split("<figure ").flat_map(|it| it.split("</figure>")).flat_map(|it| it.split("<a "));
    pieces.filter(|piece| !piece.contains("data-file=\"time-") && !piece.contains("timing.csv")).collect()
}

/// Each game that the page shows, as its link's words and the result after them.
fn shown(page: &str) -> Vec<&str> {
    between(page, "<a href=\"#suite=", ")").map(|link| link.split_once('>').unwrap().1).collect()
}

#[test]
fn the_pages_own_commands_give_the_same_report_and_game_in_an_empty_folder() {
    let (author, reader) = (Sandbox::new(), Sandbox::new());
    author.write("boards/mine.maze", "3\n...\n.#.\n...\n3 3\n1 1\n");
    let suites = "[[suite]]\nname = 'sample'\nrepeats = [1, 3]\n[[suite]]\nboard = 'boards/mine.maze'";
    play(&author, "my runs/a", &["games = 20\nseed = 5", suites, "[[policy]]\nkind = 'mdp'\ntoll = [10, 30]"]);
    draw(&author, "my runs/a", &["--out", "paper", "--label", "mdp=M", "--margin", "0.1"]);
    let page = author.read("paper/report.html");

    for link in between(&page, "<a href=\"data:text/plain;charset=utf-8;base64,", "</a>") {
        let (content, path) = (link.split_once('"').unwrap().0, link.split_once('>').unwrap().1);
        if !path.ends_with(".csv") {
            reader.write(path, BASE64_STANDARD.decode(content).unwrap());
        }
    }
    follow(&reader, &commands(&page, "run")[0], &["--no-charts"]);
    follow(&reader, &commands(&page, "report")[0], &[]);
    assert!(without_times(&reader.read("paper/report.html")) == without_times(&page));
    let replay = &commands(&page, "replay")[0];
    assert_eq!(follow(&reader, replay, &[]).stdout, follow(&author, replay, &[]).stdout);
}

#[test]
fn the_games_shown_are_the_median_and_the_worst_of_the_rows() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 51", CORNER, RANDOM_AND_FIXED]);
    draw(&sandbox, "run", &[]);
    let expected = ["fixed", "random"].map(|policy| {
        let mut scores = scores(&sandbox, "run", policy);
        scores.sort_by(f64::total_cmp);
        [("a typical", scores[25]), ("its worst", scores[50])]
            .map(|(it, score)| format!("{it} game</a> (won in {score} queries"))
    });
    assert_eq!(shown(&sandbox.read("run/report.html")), expected.concat());
}

#[test]
fn a_run_without_rows_and_a_very_long_game_are_shown_too() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 20\nkeep_games = false\nmax_queries = 3000", CENTRE, RANDOM_AND_FIXED]);
    draw(&sandbox, "run", &[]);
    let page = sandbox.read("run/report.html");
    assert_eq!(shown(&page).len(), 3);
    assert!(shown(&page)[2].ends_with("capped after 3,000 queries") && page.contains("holds queries 1 to 2,000"));
    assert!(page.contains("data-heading=\"median\">&gt; 3,000<"));
}

#[test]
fn a_report_shows_a_bots_games_without_starting_it() {
    let sandbox = Sandbox::new();
    let bot = format!("[[policy]]\nname = 'mine'\nkind = 'external'\ncommand = ['{LAB}', 'bot', '--policy', 'random']");
    sandbox.write("a.toml", ["games = 9", CORNER, &bot].join("\n"));
    sandbox.lab(&["run", "a.toml", "--out", "run"]).exits(0);
    let page = sandbox.read("run/report.html");
    assert_eq!(shown(&page).len(), 2);

    sandbox.write("run/manifest.json", sandbox.read("run/manifest.json").replace("\"bot\",", "\"no-such-command\","));
    sandbox.write("run/bot-games.json", std::fs::read(in_checkout("tests/fixtures/bot-games-format-1.json")).unwrap());
    draw(&sandbox, "run", &[]);
    assert_eq!(shown(&sandbox.read("run/report.html")), shown(&page));

    sandbox.write(
        "run/bot-games.json",
        sandbox.read("run/bot-games.json").replace("\"choices\": \"", "\"choices\": \"2222"),
    );
    draw(&sandbox, "run", &[]);
    assert!(shown(&sandbox.read("run/report.html")).is_empty());
}

#[test]
fn the_first_screen_gives_the_share_whichever_policy_is_the_baseline() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 400", CORNER, RANDOM_AND_FIXED]);
    let share = number(&sandbox.rows("run/comparisons.csv")[0], "ratio");
    for baseline in ["random", "fixed"] {
        draw(&sandbox, "run", &["--out", "new", "--baseline", baseline]);
        let page = sandbox.read("new/report.html");
        let gist = between(&page, "<p class=\"gist\">", "</p>").next().unwrap();
        assert!(gist.starts_with("fixed needs ") && gist.contains(" the queries of random "), "{gist}");
        let ends = between(gist, "% interval ", "%)").flat_map(|range| range.split("% to "));
        let ends = Vec::from_iter(ends.map(|end| end.parse::<f64>().unwrap() / 100.0));
        assert!(ends[0] < share && share < ends[1] && ends[1] < 1.3 * share, "{gist}");
    }
}

#[test]
fn the_first_screen_names_a_winner_only_where_unwon_games_cannot_reverse_it() {
    let sandbox = Sandbox::new();
    let headline = |run: &str, parts: &[&str]| {
        play(&sandbox, run, parts);
        draw(&sandbox, run, &[]);
        between(&sandbox.read(&format!("{run}/report.html")), "<h1>", "</h1>").next().unwrap().to_owned()
    };
    let same_dice = headline("same-dice", &["games = 90", CORNER, "repeats = [1, 3]", RANDOM_AND_FIXED]);
    assert_eq!(same_dice, "Over 2 suites, fixed is the best of 2, with 95% confidence.");
    let capped = headline("capped", &["games = 200\nmax_queries = 5", CORNER, RANDOM_AND_FIXED]);
    assert!(capped.ends_with("there is no winner yet."), "{capped}");
    let never = headline("never", &["games = 50\nmax_queries = 3000", CENTRE, RANDOM_AND_FIXED]);
    assert_eq!(never, "random is the best of 2, with 95% confidence.");
}

#[test]
fn the_commands_on_a_page_make_a_run_that_has_grown_again() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 300", CORNER, RANDOM_AND_FIXED]);
    sandbox.lab(&["run", "run", "--until", "decided"]).exits(0);
    let page = sandbox.read("run/report.html").replace("&quot;", "\"");
    let elsewhere = Sandbox::new();
    elsewhere.write("experiment.toml", between(&page, "<pre id=\"toml\"><code>", "</code>").next().unwrap());
    for command in between(&page, "<pre class=\"command\"><code>", "</code>").next().unwrap().lines() {
        elsewhere.lab(&Vec::from_iter(command.split(' ').skip(1).chain(["--no-charts"]))).exits(0);
    }
    assert_eq!(elsewhere.read("run/comparisons.csv"), sandbox.read("run/comparisons.csv"));
    assert_eq!(number(&elsewhere.rows("run/summary.csv")[0], "games"), 300.0);
}

#[test]
fn the_page_of_a_run_outside_the_working_directory_names_no_other_run() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 9", CORNER, RANDOM_AND_FIXED]);
    draw(&sandbox, sandbox.path("run").to_str().unwrap(), &[]);
    let page = sandbox.read("run/report.html");
    assert!(page.contains("lab replay . --suite") && page.contains("Type these commands in the run"));
}

#[test]
fn paths_outside_the_readers_folder_are_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("a.maze", "3\n...\n...\n...\n3 3\n1 1\n");
    let [board, run] = ["a.maze", "far"].map(|name| sandbox.path(name).display().to_string());
    play(&sandbox, &run, &[&format!("games = 5\n[[suite]]\nboard = '{board}'"), RANDOM_AND_FIXED]);
    draw(&sandbox, &run, &[]);
    let page = sandbox.read("far/report.html");
    assert!(page.contains("lab run experiment.toml --out results/far") && page.contains(">boards/1-a.maze</a>"));
    assert!(!page.contains(&board) && !page.contains(&run));
}

#[test]
fn a_dry_run_counts_the_charts_of_many_suites() {
    let sandbox = Sandbox::new();
    let densities = Vec::from_iter((0..250).map(|step| f64::from(step) / 1000.0));
    let grid = format!("[[suite]]\ngenerator = 'scatter'\nsize = [3, 4, 5, 6]\ndensity = {densities:?}");
    sandbox.write("a.toml", ["games = 1", &grid, "[[policy]]\nkind = 'random'"].join("\n"));
    sandbox.lab(&["run", "a.toml", "--dry-run"]).exits(0).prints(" MB more; `--no-charts` leaves them out");
    assert!(!sandbox.lab(&["run", "a.toml", "--dry-run", "--no-charts"]).exits(0).stdout.contains("charts"));
}
