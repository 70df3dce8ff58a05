//! What holds for all commands: their limits, the ways that people type, and shell completions.

mod limits;

use crate::support::Sandbox;

const BOARD: &str = "3\n#..\n...\n.#.\n2 2\n1 3\n";

fn as_powershell_saves(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn boards_streams_and_experiments_come_through_stdin_as_utf16() {
    let sandbox = Sandbox::new();
    for (args, text) in [
        (&["solve", "-", "--policy", "Fixed", "--set", "die=dice2"][..], BOARD),
        (&["judge", "--verify", "-"], include_str!("../../fixtures/sample.judge.txt")),
        (
            &["run", "-", "--fresh", "--no-charts"],
            "games = 3e1\n[[suite]]\ngenerator = 'Scatter'\nsize = 3\ndensity = 0\n[[policy]]\nkind = 'RANDOM'",
        ),
    ] {
        let clean = sandbox.lab_with_input(args, text).exits(0).stdout;
        assert_eq!(sandbox.lab_with_input(args, as_powershell_saves(text)).exits(0).stdout, clean);
    }
}

#[test]
fn flags_take_whole_numbers_as_an_experiment_does() {
    let sandbox = Sandbox::new();
    sandbox.write("x.toml", "[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'");
    sandbox.lab(&["run", "x.toml", "--seed", "1e3", "--games", "1_0", "--no-charts"]).exits(0);
    assert!(sandbox.read("results/x/manifest.json").contains("\"seed\": 1000,"));
    assert_eq!(sandbox.rows("results/x/games.csv").len(), 10);
}

#[test]
fn a_folder_in_place_of_a_file_is_called_one() {
    let sandbox = Sandbox::new();
    sandbox.write("boards/a.maze", BOARD);
    sandbox.lab(&["solve", "boards"]).exits(2).says("boards is a folder; name a file in it");
}

#[cfg(unix)]
#[test]
fn a_bots_first_failure_is_shown_with_the_end_of_its_stderr() {
    let sandbox = Sandbox::new();
    let bot = "kind = 'external'\ncommand = ['sh', 'missing.sh']";
    sandbox.write("x.toml", format!("games = 3\n[[suite]]\nname = 'small'\n[[policy]]\n{bot}"));
    let stderr = sandbox.lab(&["run", "x.toml", "--no-charts", "--quiet"]).exits(3).stderr;
    assert!(stderr.starts_with("warning: policy `external` failed game "), "{stderr}");
    assert_eq!(stderr.matches("missing.sh").count(), 1, "{stderr}");
}

#[test]
fn completions_for_every_shell_know_commands_and_flags() {
    for shell in ["bash", "elvish", "fish", "PowerShell", "zsh"] {
        Sandbox::new().lab(&["completions", shell]).exits(0).prints("screw").prints("retry-failed");
    }
}
