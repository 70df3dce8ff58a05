//! What a user typed stays text, and the home folder's path stays out of what is sent on.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;
use crate::support::LAB;

#[test]
fn no_parameter_reaches_a_table_as_a_formula() {
    let sandbox = Sandbox::new();
    let uses = "PARAMS={a}{b}{c}{d}{e}{f}";
    let bot = format!("[[policy]]\nname = 'bot'\nkind = 'external'\ncommand = ['env', '{uses}', '{LAB}', 'bot']");
    let params = "params = { a = '=1+1', b = '@A1', c = '-1+1', d = '-1', e = -2.5, f = 'x=1' }";
    play(&sandbox, "run", &["games = 2", CORNER, &bot, params]);
    let row = &sandbox.rows("run/summary.csv")[0];
    let cells = ["a", "b", "c", "d", "e", "f"].map(|key| &row[&format!("param_{key}")]);
    assert_eq!(cells, ["'=1+1", "'@A1", "'-1+1", "-1", "-2.5", "x=1"]);
    sandbox.lab(&["run", "run", "--no-charts", "--format", "json"]).exits(0).prints("\"=1+1\"");
}

#[test]
fn latex_marks_a_lower_bound_and_spells_out_signs() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 5\nmax_queries = 5000", CENTRE, RANDOM_AND_FIXED, "name = 'α ≥ 10⁻²'"]);
    let latex = sandbox.lab(&["run", "run", "--no-charts", "--format", "latex"]).exits(0).stdout;
    let row = |name: &str| latex.lines().find(|line| line.contains(name)).unwrap();
    assert!(row(r"$\alpha$ $\geq$ 10$^-$$^2$").contains("lower bound") && !row("random").contains("lower bound"));
    assert!(latex.is_ascii());
}

#[cfg(unix)]
#[test]
fn a_page_of_a_folder_that_was_sent_hides_the_senders_home() {
    let sandbox = Sandbox::new();
    let command = format!("['sh', '-c', 'exec \"{LAB}\" bot --policy greedy', '/home/sender/data']");
    let bot = format!("[[policy]]\nname = 'bot'\nkind = 'external'\ncommand = {command}");
    play(&sandbox, "run", &["games = 3", CORNER, &bot]);
    sandbox.lab(&["report", "run"]).exits(0);
    let page = sandbox.read("run/report.html");
    assert!(page.contains("~/data") && !page.contains("/home/sender"));
}

#[cfg(unix)]
#[test]
fn no_page_and_no_note_holds_the_home_folder() {
    let sandbox = Sandbox::new();
    let home = sandbox.path("ann & bo").display().to_string();
    let lab = |args: &[&str]| sandbox.command(args).env("HOME", &home).output().unwrap();
    let script = format!("{home}/bot.sh");
    sandbox.write(&script, format!("exec '{LAB}' bot"));
    let bot = format!("[[policy]]\nname = 'bot'\nkind = 'external'\ncommand = ['sh', '{script}', '{{data}}']\n");
    let crash = "[[policy]]\nname = 'crash'\nkind = 'external'\n\
                 command = ['sh', '-c', 'echo \"File $HOME/a.py, not ${HOME}b or /mnt$HOME\" >&2; exit 1']";
    let params = format!("params = {{ data = '{home}/data' }}");
    sandbox.write("x.toml", ["games = 3", CORNER, &bot, &params, crash].join("\n"));
    sandbox.write("t.toml", ["games = 3", CORNER, &bot, "params = { data = { choices = [1, 2] } }"].join("\n"));
    let run = format!("{home}/run");
    lab(&["run", "x.toml", "--out", &run]);
    lab(&["explain", &run, "--policy", "bot", "--out", "why"]);
    lab(&["replay", &run, "--suite", "corner", "--policy", "crash", "--game", "0", "--html", "game.html"]);
    lab(&["tune", "t.toml", "--games", "100", "--out", "tuned"]);

    for file in [&format!("{run}/report.html"), "why/explain.html", "game.html", "tuned/tuning.html"] {
        let page = sandbox.read(file);
        let links = page.split("charset=utf-8;base64,").skip(1).map(|link| link.split_once('"').unwrap().0);
        let saved =
            String::from_iter(links.map(|link| String::from_utf8(BASE64_STANDARD.decode(link).unwrap()).unwrap()));
        let shown = page.replace("&amp;", "&") + &saved;
        // The bot's words about other folders may be there.
        let shown = shown.replace(&format!("{home}b or /mnt{home}"), "");
        assert!(!shown.contains(&home), "{file}");
    }
    let note = sandbox.read(&format!("{run}/failures/crash.corner.game-0.txt"));
    assert!(note.contains(&format!("File ~/a.py, not {home}b or /mnt{home}\n")), "{note}");
}
