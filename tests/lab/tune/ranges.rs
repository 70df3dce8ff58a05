//! The ranges of an experiment file.

use super::*;

#[test]
fn a_bad_range_is_shown_with_a_caret_before_any_game() {
    let sandbox = Sandbox::new();
    // Each is a line, the text above the caret, and words of the message.
    for (line, place, words) in [
        ("toll = { from = 9, to = 3 }", "3", "swap them"),
        ("toll = { from = 3, to = 3.0 }", "3.0", "widen the range"),
        ("toll = { from = 0 }", "{ from = 0 }", "has no `to`"),
        ("toll = { from = 0, too = 4 }", "too", "did you mean `to`"),
        ("toll = { from = 0, to = 5000 }", "5000", "from 0 to 1000"),
        ("toll = { from = 0, to = inf }", "inf", "write a number"),
        ("toll = { from = '1', to = 9 }", "'1'", "quotes"),
        ("toll = { from = 0, to = 9, log = true }", "0", "above 0"),
        ("toll = { from = 0, to = 9, start = 10 }", "10", "from 0 to 9"),
        ("toll = { from = 0.5, to = 9, whole = true }", "0.5", "whole number"),
        ("toll = { from = 1, choices = [2, 3] }", "from", "does not go with"),
        ("toll = { choices = [2] }", "[2]", "2 to 32"),
        ("toll = { choices = [2, 2.0] }", "2.0", "twice"),
        ("depth = { from = 1, to = 3, whole = false }", "false", "only whole"),
        ("leaf = { from = 1, to = 3 }", "{ from = 1, to = 3 }", "choices"),
        ("leaf = { choices = ['prices', 'lerned'] }", "'lerned'", "did you mean"),
        ("tol = { from = 1, to = 3 }", "tol", "did you mean `toll`"),
        ("constants.straight_rum = { from = 1, to = 3 }", "straight_rum", "straight_ram"),
        ("constants.straight_ram = { from = 0, to = 3 }", "0", "from 1 to 500"),
        ("depth = [1, 2]\ntoll = { from = 1, to = 3 }", "[1, 2]", "cannot be swept"),
    ] {
        let output = tune(&sandbox, &format!("{SMALL}[[policy]]\nkind = 'expectimax'\n{line}"), "out", "1000", &[]);
        let output = output.exits(2).says("x.toml, line 6").says(words);
        let [.., shown, carets] = Vec::from_iter(output.stderr.lines())[..] else { panic!("{}", output.stderr) };
        assert_eq!(&shown[carets.find('^').unwrap()..carets.len()], place, "{}", output.stderr);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn each_command_says_what_a_file_needs() {
    let sandbox = Sandbox::new();
    tune(&sandbox, &format!("{SMALL}[[policy]]\nkind = 'mdp'"), "out", "1000", &[])
        .exits(2)
        .says("no policy has a range");
    tune(&sandbox, &format!("{SMALL}{GREEDY}"), "out", "50", &[]).exits(2).says("--games 96");
    sandbox.lab(&["run", "x.toml"]).exits(2).says("line 6").says("lab tune x.toml");
    let two = format!(
        "{SMALL}{GREEDY}[[policy]]\nkind = 'mdp'\ntoll = {{ from = 0, to = 50 }}\nkeep = {{ from = 2, to = 4 }}"
    );
    tune(&sandbox, &two, "out", "96", &[]).exits(2).says("--policy");
    // The start is the default where the range has it, and otherwise the middle.
    tune(&sandbox, &two, "out", "96", &["--policy", "MDP", "--format", "csv"])
        .exits(0)
        .prints("toll,22,")
        .prints("keep,3,");
}
