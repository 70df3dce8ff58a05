//! The fees and worths.

use super::*;
use crate::support::in_checkout;

/// Each constant in a documented search, with its range.
fn documented(kind: &str) -> toml::Table {
    let text = std::fs::read_to_string(in_checkout("experiments/tuning/constants.toml")).unwrap();
    let policies = text.parse::<toml::Table>().unwrap()["policy"].as_array().unwrap().clone();
    policies.iter().find(|policy| policy["kind"].as_str() == Some(kind)).unwrap()["constants"]
        .as_table()
        .unwrap()
        .clone()
}

#[test]
fn every_constant_changes_some_game_and_none_does_at_its_built_in_value() {
    let sandbox = Sandbox::new();
    let suites =
        "max_queries = 150\ngames = 8\n[[suite]]\ngenerator = 'scatter'\nsize = [6, 14, 40]\ndensity = [0.01, 0.3]\n";
    for kind in ["mdp", "expectimax"] {
        let ranges = documented(kind);
        let policy = |name: &str, lines: String| format!("[[policy]]\nkind = '{kind}'\nname = '{name}'\n{lines}");
        let spelled = ranges.iter().map(|(name, range)| format!("constants.{name} = {}\n", range["start"])).collect();
        let mut experiment = format!("{suites}{}{}", policy("default", String::new()), policy("spelled", spelled));
        for (name, range) in &ranges {
            let end = if name.contains("scale") { "from" } else { "to" };
            experiment += &policy(name, format!("constants.{name} = {}\n", range[end]));
        }
        sandbox.write("x.toml", experiment);
        sandbox.lab(&["run", "x.toml", "--out", kind, "--no-charts"]).exits(0);
        let all = sandbox.rows(&format!("{kind}/games.csv"));
        let games = |policy: &str| {
            let own = all.iter().filter(|row| row["policy"] == policy).cloned();
            Vec::from_iter(own.map(|row| Vec::from_iter(row.into_iter().filter(|(column, _)| column != "policy"))))
        };
        assert_eq!(games("default"), games("spelled"));
        let idle = Vec::from_iter(ranges.keys().filter(|name| games(name) == games("default")));
        assert!(idle.is_empty(), "{kind}: {idle:?}");
    }
}

#[test]
fn a_run_stores_only_the_constants_that_are_set_and_notices_a_change() {
    let sandbox = Sandbox::new();
    let run = |lines: &str| {
        sandbox.write("x.toml", format!("{SMALL}[[policy]]\nkind = 'mdp'\n{lines}"));
        sandbox.lab(&["run", "x.toml", "--games", "5", "--no-charts"])
    };
    run("constants = { straight_ram = 9 }").exits(0);
    let summary = sandbox.read("results/x/summary.csv");
    assert!(summary.contains("param_constants.straight_ram") && summary.matches("constants").count() == 1);
    run("").exits(2).says("constants.straight_ram");
    sandbox.lab(&["run", "results/x", "--games", "9", "--no-charts"]).exits(0).says("kept 5");
}
