//! Outside programs.

use super::*;
use crate::support::LAB;

const BOT: &str = "games = 10\n[[suite]]\ngenerator = 'scatter'\nsize = 3\ndensity = 0.2\n\
                   [[policy]]\nkind = 'external'\ncommand = ['sh', 'bot.sh', '{mode}', '{toll}']\ntimeout = 600\n\
                   params = { mode = { choices = ['=<b>crash', 'play'] }, toll = { from = 1, to = 50, whole = true } }";

fn notes(sandbox: &Sandbox) -> Vec<String> {
    let files = std::fs::read_dir(sandbox.path("out/failures")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

/// A bot whose only range has three choices. It runs the line `deed` first.
fn with_three_choices(sandbox: &Sandbox, deed: &str, persistent: bool) -> String {
    let flag = if persistent { "--persistent" } else { "" };
    sandbox.write("bot.sh", format!("{deed}\nexec '{LAB}' bot --policy mdp {flag}"));
    format!(
        "games = 4\n[[suite]]\nname = 'small'\n[[policy]]\nname = 'bot'\nkind = 'external'\npersistent = {persistent}\n\
         command = ['sh', 'bot.sh', '{{mode}}']\nparams = {{ mode = {{ choices = ['a', 'b', 'c'] }} }}\n"
    )
}

#[test]
fn a_failed_game_of_the_search_is_named_and_kept() {
    let sandbox = Sandbox::new();
    let experiment = with_three_choices(&sandbox, "[ $1 = b ] && echo no such mode >&2 && exit 1", false);
    let output = tune(&sandbox, &experiment, "out", "96", &[]).exits(0);
    output.says("policy `bot[mode=b]` failed game ").says(" of suite `small`").says("out/failures says why");
    let notes = notes(&sandbox);
    assert!(notes.iter().any(|note| note.starts_with("policy: bot[mode=b]\nsuite: small\ngame: 0\n")), "{notes:?}");
    assert!(notes.iter().all(|note| note.ends_with("no such mode\n")), "{notes:?}");
}

#[test]
fn a_file_that_changes_during_the_search_gets_advice_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "");
    let experiment = with_three_choices(&sandbox, "read -r _ < log; [ $1 = b ] && echo $1 >> log", false);
    let experiment = experiment.replace("'{mode}'", "'{mode}', 'log'");
    let output = tune(&sandbox, &experiment, "out", "96", &[]).exits(2);
    let output = output.says("log has changed").says("another `--out`").says("`outputs = [\"log\"]`");
    assert!(!output.stderr.contains("--fresh"), "{}", output.stderr);
    tune(&sandbox, &format!("{experiment}outputs = ['log']"), "out", "96", &[]).exits(0);
}

#[test]
fn only_the_first_start_up_that_hangs_gets_the_usual_time() {
    let sandbox = Sandbox::new();
    let experiment = with_three_choices(&sandbox, "[ $1 = b ] && exec sleep 600", true) + "timeout = 0.5";
    tune(&sandbox, &experiment, "out", "96", &["--threads", "1"]).exits(0);
    let notes = notes(&sandbox);
    let in_full = notes.iter().filter(|note| note.contains("still starting up after 12 s")).count();
    assert!(in_full == 1 && notes.len() > 1, "{notes:?}");
}

#[test]
fn a_bot_that_crashes_at_its_start_is_tuned_away_from_it() {
    let sandbox = Sandbox::new();
    // `cat` shows that the bot runs in the experiment's folder, from `best.toml` too.
    sandbox.write("kind", "mdp");
    sandbox
        .write("bot.sh", format!("[ $1 = play ] || exit 1\nexec '{LAB}' bot --policy \"$(cat kind)\" --set toll=$2"));
    sandbox.write("x.toml", BOT);
    let output = sandbox.lab(&["tune", "x.toml", "--out", "out", "--games", "120"]).exits(3);
    let output = output
        .says("policy `start` failed game")
        .says("out/failures says why")
        .prints("The starting values failed 10 of 10");
    output.prints("tuned values are better than the start: they win 10 of 10 games, and the start wins 0");
    let history = sandbox.rows("out/history.csv");
    let crashed = Vec::from_iter(history.iter().filter(|row| row["param_mode"] == "'=<b>crash"));
    assert!(!crashed.is_empty() && crashed.iter().all(|row| row["role"] == "dropped" && row["games"] == "2"));
    assert_eq!(notes(&sandbox).iter().filter(|note| note.starts_with("policy: start\n")).count(), 5);
    assert!(!sandbox.read("out/tuning.html").contains("<b>"));

    sandbox.lab(&["run", "out/best.toml", "--no-charts"]).exits(3);
    assert_eq!(sandbox.read("results/best/comparisons.csv"), sandbox.read("out/comparisons.csv"));
    sandbox.write("bot.sh", "exit 0");
    tune(&sandbox, BOT, "out", "300", &[]).exits(2).says("`bot.sh` has changed");
}

#[test]
fn a_search_goes_on_after_an_outage_as_if_there_had_been_none() {
    let sandbox = Sandbox::new();
    let experiment = BOT.replace("mode = { choices = ['=<b>crash', 'play'] }", "mode = 'play'");
    sandbox.write("bot.sh", format!("echo $LAB_SEED >> .seeds; [ -e .outage ] && ! grep -qx $LAB_SEED .outage && exit 1\nexec '{LAB}' bot --policy mdp --set toll=$2"));
    for out in ["calm", "out"] {
        tune(&sandbox, &experiment, out, "96", &[]).exits(0);
    }
    // The outage begins after the stored games have been checked.
    let known_seeds = sandbox.read(".seeds");
    tune(&sandbox, &experiment, "calm", "200", &[]).exits(0);
    sandbox.write(".outage", known_seeds);
    tune(&sandbox, &experiment, "out", "1000", &[]).exits(1).says("give this command again");
    std::fs::remove_file(sandbox.path(".outage")).unwrap();
    tune(&sandbox, &experiment, "out", "200", &[]).exits(0);
    assert_eq!(files(&sandbox, "out"), files(&sandbox, "calm"));
}

#[test]
fn a_search_goes_on_after_an_unrelated_edit_but_not_after_one_of_a_file_that_the_bot_reads() {
    let sandbox = Sandbox::new();
    let experiment = BOT.replace("mode = { choices = ['=<b>crash', 'play'] }", "mode = 'play'");
    sandbox.write("bot.sh", format!("read kind < kind; exec '{LAB}' bot --policy $kind"));
    sandbox.write("kind", "mdp\n");
    sandbox.write("notes", "");
    tune(&sandbox, &experiment, "out", "96", &[]).exits(0);
    sandbox.write("kind", "random\n");
    tune(&sandbox, &experiment, "out", "120", &[]).exits(2).says("the file `kind` has changed").says("another `--out`");
    sandbox.write("kind", "mdp\n");
    sandbox.write("notes", "An idea.");
    tune(&sandbox, &experiment, "out", "120", &[]).exits(0).says("and kept 96");
}
