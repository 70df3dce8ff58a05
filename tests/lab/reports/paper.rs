use super::*;

fn played() -> Sandbox {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 50\nmax_queries = 300", CORNER, RANDOM_AND_FIXED, "die = ['DICE1', 'DICE2']"]);
    sandbox
}

#[test]
fn labels_rename_a_policy_or_a_sweep_and_change_no_figure() {
    let sandbox = played();
    draw(
        &sandbox,
        "run",
        &["--out", "paper", "--label", "random=p = 50%", "--label", "fixed[die=DICE2]=Eight", "--label", "fixed=F"],
    );
    let [before, after] = ["run", "paper"].map(|folder| sandbox.rows(&format!("{folder}/summary.csv")));
    assert_eq!(column(&after, "policy"), ["p = 50%", "F[die=DICE1]", "Eight"]);
    assert_eq!(column(&after, "mean"), column(&before, "mean"));
    assert_eq!(column(&sandbox.rows("paper/comparisons.csv"), "baseline"), ["p = 50%"; 2]);
    assert!(sandbox.read("paper/charts/cdf-corner.svg").contains(">Eight<"));
}

#[test]
fn a_bad_label_is_refused() {
    let sandbox = played();
    sandbox.lab(&["report", "run", "--label", "random=R"]).exits(2).says("give `--out` another folder");
    for (label, remedy) in [
        ("random", "write OLD=NEW"),
        ("randon=R", "did you mean `random`?"),
        ("random=", "is empty"),
        ("random==A1", "formula"),
        ("random=fixed[die=DICE1]", "two policies"),
    ] {
        sandbox.lab(&["report", "run", "--out", "paper", "--label", label]).exits(2).says(remedy);
    }
}

#[test]
fn latex_is_sorted_and_has_the_means_intervals_and_verdicts_of_the_csv_files() {
    let sandbox = played();
    let latex = draw(&sandbox, "run", &["--format", "latex"]).stdout;
    let cells = |line: usize| Vec::from_iter(latex.lines().nth(line).unwrap().split('&').map(str::trim));
    assert_eq!(cells(3)[..8], ["suite", "policy", "games", "mean", r"ci\_low", r"ci\_high", "ratio", "verdict"]);
    let mut rows = sandbox.rows("run/summary.csv");
    rows.sort_by(|a, b| number(a, "mean").total_cmp(&number(b, "mean")));
    let comparisons = sandbox.rows("run/comparisons.csv");
    for (line, row) in (5..).zip(&rows) {
        assert_eq!(cells(line)[3], format!("{:.3}", number(row, "mean")));
        let comparison = comparisons.iter().find(|comparison| comparison["policy"] == row["policy"]);
        assert_eq!(cells(line)[7], comparison.map_or("baseline", |comparison| &comparison["verdict"]));
    }
    assert_eq!(cells(5)[4..6], ["ci_low", "ci_high"].map(|end| format!("{:.3}", number(&rows[0], end))));
}

#[test]
fn pdf_charts_have_the_size_asked_for_and_go_with_their_report() {
    let sandbox = played();
    draw(&sandbox, "run", &["--pdf"]);
    let pdf = std::fs::read(sandbox.path("run/charts/cdf-corner.pdf")).unwrap();
    assert!(pdf.starts_with(b"%PDF") && String::from_utf8_lossy(&pdf).contains("/MediaBox [0 0 300 225]"));
    sandbox.lab(&["run", "run", "--games", "60", "--no-charts"]).exits(0);
    assert!(!sandbox.path("run/charts/cdf-corner.pdf").exists());
}
