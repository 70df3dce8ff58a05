//! `lab import`.

use super::*;
use crate::support::number;

fn import(sandbox: &Sandbox, table: &str, out: &str) -> Output {
    sandbox.write("scores.csv", table);
    sandbox.lab(&["import", "scores.csv", "--max", "--out", out, "--no-charts"])
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let tables = [
        "policy,seed,score\nold,1,1.5\nold,2,2.5\nold,3,-7\nnew,1,2.25\nnew,2,4\nnew,3,1000.5\n",
        "\u{feff}Scores of May;;\r\n;;\r\nSeed;Policy;SCORE\r\n1;old;1,5\r\n2;old;2,5\r\n3;old;-7\r\n;;\r\n1;new;2,25\r\n2;new;4\r\n3;new;1.000,5\r\n",
        "old,new,seed\n1.5,2.25,1\n2.5,4,2\n-7,1000.5,3\n",
        "seed\told\tnew\n1\t1.5\t2.25\n2\t2.5\t4\n\n3\t-7\t1.0005e3",
        "seed,old,new\n1,\"1,5\",\"2,25\"\n2,\"2,5\",4\n3,-7,\"1000,5\"\n",
    ];
    for (index, table) in tables.iter().enumerate() {
        import(&sandbox, table, &format!("r{index}")).exits(0);
        let summary = sandbox.rows(&format!("r{index}/summary.csv"));
        let means = Vec::from_iter(summary.iter().map(|row| (row["policy"].as_str(), number(row, "mean").round())));
        assert_eq!(means, [("old", -1.0), ("new", 336.0)], "{table}");
        assert_eq!(sandbox.read(&format!("r{index}/comparisons.csv")), sandbox.read("r0/comparisons.csv"));
    }
}

#[test]
fn a_faulty_row_is_named_by_its_line() {
    let sandbox = Sandbox::new();
    for (table, line, cause) in [
        ("policy,seed,score\na,1,2\na,1,3\n", "line 3", "already, in line 2"),
        ("policy,seed,score\na,1,2\na,2,oops\n", "line 3", "not a number"),
        ("seed,a,b\n1,2,3\n2,4,5\nmean,3,4\n", "line 4", "totals or means"),
        ("policy,seed,score\na,1,2\na,2,3\na,3,5\nTotal,6,10\n", "line 5", "only this one score"),
        ("seed,a\n1,2,5\n2,4\n", "line 2", "more fields"),
    ] {
        import(&sandbox, table, "r").exits(2).says(line).says(cause);
        assert!(!sandbox.path("r/games.csv").exists());
    }
}

#[test]
fn policies_are_paired_on_the_seeds_that_they_share() {
    let sandbox = Sandbox::new();
    let table = |first_seed_of_new: u64| {
        let row = |policy: &str, seed: u64, gain: u64| format!("{policy},{seed},{}\n", seed % 50 * 100 + gain);
        let old = (0..50).map(|seed| row("old", seed, 0));
        let new = (first_seed_of_new..first_seed_of_new + 50).map(|seed| row("new", seed, 1 + seed % 3));
        String::from_iter(["policy,seed,score\n".to_owned()].into_iter().chain(old).chain(new))
    };
    import(&sandbox, &table(10), "paired").exits(0);
    let paired = &sandbox.rows("paired/comparisons.csv")[0];
    assert_eq!((number(paired, "games"), paired["verdict"].as_str()), (40.0, "better"));
    import(&sandbox, &table(50), "unpaired").exits(0);
    assert_eq!(sandbox.rows("unpaired/comparisons.csv")[0]["verdict"], "undecided");
}

#[test]
fn an_agent_that_wins_more_often_is_better() {
    let sandbox = Sandbox::new();
    let rows = (0..200).map(|seed| format!("{seed},{},{}\n", u8::from(seed % 25 == 0), u8::from(seed < 148)));
    import(&sandbox, &format!("seed,weak,strong\n{}", String::from_iter(rows)), "r").exits(0);
    assert_eq!(ranking(&sandbox, "r"), ["strong best", "weak beaten"]);
}
