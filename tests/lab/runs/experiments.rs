use super::*;
use crate::support::{number, rows};

const BOARD: &str = "3\n...\n.#.\n...\n3 3\n1 1\n";

#[test]
fn the_starter_runs_as_it_is_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.lab(&["new", "work/first.toml"]).exits(0).says("lab run work/first.toml");
    sandbox.lab(&["run", "work/first.toml", "--games", "3", "--no-charts"]).exits(0).prints("greedy");
    assert_eq!(sandbox.rows("results/first/summary.csv").len(), 15);
    sandbox.lab(&["new", "work/first.toml"]).exits(2).says("exists already");
}

#[test]
fn the_list_has_policies_parameters_and_suites() {
    let sandbox = Sandbox::new();
    sandbox.lab(&["list"]).exits(0).prints("coin = COIN1").prints("external").prints("40 × 40, all blocks");
    let listed = rows(&sandbox.lab(&["list", "--format", "csv"]).exits(0).stdout);
    assert_eq!(listed.iter().filter(|row| row["type"] == "suite").count(), 8);
}

#[test]
fn a_dry_run_counts_what_is_left_and_writes_nothing() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &["--dry-run"]).exits(0).prints("240 games to play");
    assert!(!sandbox.path("run").exists());
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    let before = sandbox.read("run/manifest.json");
    let grown = format!("{EXPERIMENT}{ANOTHER_POLICY}");
    let forecast =
        rows(&play(&sandbox, &grown, "run", &["--dry-run", "--games", "90", "--format", "csv"]).exits(0).stdout);
    assert_eq!(forecast.iter().map(|row| number(row, "games_left")).collect::<Vec<_>>(), [30.0, 30.0, 90.0].repeat(2));
    assert_eq!(sandbox.read("run/manifest.json"), before);
}

#[test]
fn a_folder_of_boards_is_played_in_byte_order_and_in_whole_rounds() {
    let sandbox = Sandbox::new();
    sandbox.write("in/boards/a.maze", BOARD);
    sandbox.write("in/boards/B.MAZE", "4\r\n....\r\n....\r\n....\r\n....\r\n4 4\r\n1 1");
    sandbox.write("in/boards/notes.txt", "not a board");
    sandbox.write("in/x.toml", "games = 5\n[[suite]]\nboard = 'boards'\nrepeats = 2\n[[policy]]\nkind = 'random'");
    sandbox.lab(&["run", "in/x.toml", "--no-charts"]).exits(0);
    let played = games_of(&sandbox, "results/x", "boards", "random");
    let boards: Vec<_> = played.iter().map(|row| format!("{}:{}", row["board"], row["size"])).collect();
    assert_eq!(boards, ["0:4", "0:4", "1:3", "1:3"].repeat(2));

    sandbox.write("in/boards/a.maze", BOARD.replace(".#.", ".x."));
    sandbox.lab(&["run", "in/x.toml"]).exits(2).says("a.maze, line 3");
}

#[test]
fn a_run_goes_on_without_its_experiment_or_board_files() {
    let (sandbox, experiment) = (Sandbox::new(), format!("{EXPERIMENT}[[suite]]\nboard = 'a.maze'"));
    sandbox.write("a.maze", BOARD);
    play(&sandbox, &experiment, "run", &[]).exits(0);
    ["a.maze", "x.toml"].into_iter().for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    sandbox.lab(&["run", "run", "--games", "90", "--no-charts"]).exits(0).says("Played 180 games and kept 360");
    sandbox.write("a.maze", BOARD);
    assert_as_plain_run(&sandbox, "run", &experiment, &["--games", "90"]);
}

#[test]
fn an_experiment_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "clean", &[]).exits(0);
    let typed =
        edited("60", "6e1").replace("\"fixed\"", "' Fixed'").replace("DICE2", "dice2").replace('\n', " \r\n\r\n");
    let marked = format!("\u{feff}{}", typed.trim_end());
    for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        sandbox.write("typed.toml", bytes);
        sandbox.lab(&["run", "typed.toml", "--no-charts", "--fresh"]).exits(0);
        assert_same_files(&sandbox, ["clean", "results/typed"], &["games.csv", "manifest.json"]);
    }
}

#[test]
fn odd_names_stay_text() {
    let (sandbox, name) = (Sandbox::new(), "../\"한, <b>\" $(x)");
    let experiment = format!("{EXPERIMENT}name = '{name}'");
    play(&sandbox, &experiment, "run", &[]).exits(0);
    play(&sandbox, &experiment, "run", &["--games", "90"]).exits(0).says("Played 120 games");
    assert_eq!(games_of(&sandbox, "run", "tiny", name).len(), 90);
}

#[test]
fn limits_are_refused_before_any_folder_is_made() {
    let sandbox = Sandbox::new();
    play(&sandbox, &format!("{EXPERIMENT}#{}", " ".repeat(1 << 20)), "run", &[]).exits(2).says("limit of 1 MiB");
    play(&sandbox, EXPERIMENT, "run", &["--games", "1e13"]).exits(2).says("limit of 1,000,000,000,000");
    let too_large = "[[suite]]\nname = 'medium'\n[[policy]]\nkind = 'optimal'";
    play(&sandbox, too_large, "run", &[]).exits(2).says("policy `optimal` on suite `medium`");
    assert!(!sandbox.path("run").exists());
}
