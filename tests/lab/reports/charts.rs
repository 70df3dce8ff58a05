use std::collections::BTreeSet;
use std::fs;

use super::*;

const AWKWARD: &str = r#"a,"b"<i>&/..é한"#;

fn texts(svg: &str) -> Vec<String> {
    let svg = roxmltree::Document::parse(svg).unwrap();
    svg.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text().unwrap().to_owned()).collect()
}

fn svgs(sandbox: &Sandbox, run: &str, chart: &str) -> Vec<String> {
    let index = sandbox.rows(&format!("{run}/charts/index.csv"));
    let listed = index.iter().filter(|row| row["chart"].contains(chart) && row["file"].ends_with(".svg"));
    listed.map(|row| sandbox.read(&format!("{run}/charts/{}", row["file"]))).collect()
}

/// The size of a PNG, and its pixels.
fn pixels(sandbox: &Sandbox, file: &str) -> ([u32; 2], Vec<[u8; 3]>) {
    let bytes = std::io::Cursor::new(fs::read(sandbox.path(file)).unwrap());
    let mut reader = png::Decoder::new(bytes).read_info().unwrap();
    let mut image = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut image).unwrap();
    ([frame.width, frame.height], image.as_chunks().0.to_vec())
}

#[test]
fn a_run_draws_every_chart_both_ways_and_lists_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", ["games = 100", CORNER, RANDOM_AND_FIXED].join("\n"));
    sandbox.lab(&["run", "a.toml", "--out", "run"]).exits(0);
    let index = sandbox.rows("run/charts/index.csv");
    let kinds = BTreeSet::from_iter(column(&index, "chart"));
    assert_eq!(kinds, ["actions", "cdf", "histogram", "means", "ratios", "tail", "time"].into());
    // The folder also holds the index, and the record of what the lab wrote.
    assert_eq!((index.len(), fs::read_dir(sandbox.path("run/charts")).unwrap().count()), (14, 16));
    for kind in ["cdf", "histogram", "means", "tail", "time"] {
        let (size, image) = pixels(&sandbox, &format!("run/charts/{kind}-corner.png"));
        assert!(
            size[0] == 1440 && image.contains(&[0x00, 0x72, 0xb2]) && image.contains(&[0xe6, 0x9f, 0x00]),
            "{kind}"
        );
    }
    let page = sandbox.read("run/report.html");
    assert_eq!(page.matches("<figure aria-label").count(), 7);
    assert!(!page.contains("src=") && !page.contains("href=\"http"));
}

#[test]
fn a_mean_is_drawn_where_the_axis_has_its_value() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 300", CORNER, RANDOM_AND_FIXED]);
    draw(&sandbox, "run", &[]);
    let svg = sandbox.read("run/charts/means-corner.svg");
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let x_of = |node: roxmltree::Node, name: &str| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let tick = |label: &str| x_of(svg.descendants().find(|node| node.text() == Some(label)).unwrap(), "x");
    let disc = x_of(svg.descendants().find(|node| node.has_tag_name("circle")).unwrap(), "cx");
    let shown = 10.0 + 20.0 * (disc - tick("10")) / (tick("30") - tick("10"));
    assert!((shown - number(&sandbox.rows("run/summary.csv")[0], "mean")).abs() < 0.1, "{shown}");
}

#[test]
fn one_game_identical_games_and_no_win_all_draw() {
    let sandbox = Sandbox::new();
    sandbox.write("won.maze", "3\n...\n...\n...\n1 1\n1 1\n");
    let instant = "[[suite]]\nname = 'instant'\nboard = 'won.maze'";
    let never = "[[policy]]\nkind = 'fixed'\ndie = ['DICE1', 'DICE2']\ncoin = 'COIN2'";
    play(&sandbox, "one", &["games = 1", CORNER, RANDOM_AND_FIXED]);
    play(&sandbox, "identical", &["games = 40", instant, RANDOM_AND_FIXED]);
    play(&sandbox, "never", &["games = 40\nmax_queries = 50", CENTRE, never]).prints("No game was won.");
    for run in ["one", "identical", "never"] {
        let printed = draw(&sandbox, run, &[]).stdout;
        let tables = TABLES.map(|table| sandbox.read(&format!("{run}/{table}")));
        for text in svgs(&sandbox, run, "").iter().chain(&tables).chain([&printed]) {
            assert!(!text.contains("NaN") && !text.contains("inf") && !text.contains("2147483"), "{text}");
        }
        assert_eq!(column(&sandbox.rows(&format!("{run}/comparisons.csv")), "verdict"), ["undecided"]);
    }
    assert!(texts(&svgs(&sandbox, "never", "cdf")[0]).contains(&"No game was won".to_owned()));
}

#[test]
fn an_awkward_name_stays_text_everywhere() {
    let sandbox = Sandbox::new();
    let suite = CORNER.replace("\"corner\"", "'../../corner'");
    play(&sandbox, "run", &["games = 50", &suite, RANDOM_AND_FIXED, &format!("name = '{AWKWARD}'")]).prints(AWKWARD);
    draw(&sandbox, "run", &[]);
    for table in TABLES {
        assert!(column(&sandbox.rows(&format!("run/{table}")), "policy").contains(&AWKWARD), "{table}");
    }
    for svg in svgs(&sandbox, "run", "") {
        assert!(texts(&svg).iter().any(|text| text == AWKWARD), "{:?}", texts(&svg));
    }
    let index = sandbox.rows("run/charts/index.csv");
    assert!(index.iter().all(|row| row["suite"] == "../../corner" && !row["file"].contains('/')));
    assert!(sandbox.read("run/report.html").contains("a,&quot;b&quot;&lt;i&gt;&amp;/..é한"));
}

#[test]
fn a_character_of_no_font_is_drawn_as_its_code_with_one_warning() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 5", CORNER, RANDOM_AND_FIXED, "name = '\u{10fff0}'"]);
    assert_eq!(draw(&sandbox, "run", &[]).stderr.matches("U+10FFF0").count(), 1);
}

#[test]
fn long_korean_names_stay_whole_in_a_small_chart() {
    let sandbox = Sandbox::new();
    let names = ["빠른", "느린"].map(|pace| format!("김하늘의 {pace} 탐색 전략 최종 제출본"));
    let policies = names.each_ref().map(|name| format!("[[policy]]\nkind = 'random'\nname = '{name}'"));
    play(&sandbox, "run", &["games = 20", CORNER, &policies[0], &policies[1]]);
    draw(&sandbox, "run", &[]);
    for svg in ["means", "cdf", "histogram", "actions"].map(|chart| svgs(&sandbox, "run", chart).remove(0)) {
        let text = texts(&svg).join(" ");
        assert!(names.iter().all(|name| text.contains(name)), "{text}");
    }
}

#[test]
fn sweep_charts_go_in_the_order_of_the_numbers() {
    let sandbox = Sandbox::new();
    let grid = "[[suite]]\nname = 'grid'\ngenerator = 'scatter'\nsize = [5, 8, 12]\ndensity = [0.1, 0.3]";
    play(&sandbox, "run", &["games = 2", grid, "[[policy]]\nkind = 'greedy'"]);
    draw(&sandbox, "run", &[]);
    let titles = Vec::from_iter(svgs(&sandbox, "run", "sweep").iter().map(|svg| texts(svg).join(" ")));
    assert!(titles.iter().zip(["size = 5", "size = 8", "size = 12"]).all(|(title, size)| title.contains(size)));
}

#[test]
fn two_swept_keys_give_a_chart_for_each_value_of_the_other() {
    let sandbox = Sandbox::new();
    let grid = "[[suite]]\nname = 'grid'\ngenerator = 'scatter'\nsize = [3, 4]\ndensity = [0.1, 0.3]";
    play(&sandbox, "run", &["games = 20", grid, "[[policy]]\nkind = 'random'"]);
    draw(&sandbox, "run", &[]);
    let titles = svgs(&sandbox, "run", "sweep").into_iter().map(|svg| texts(&svg).join(" "));
    let expected = [
        "density on grid, size = 3",
        "density on grid, size = 4",
        "size on grid, density = 0.1",
        "size on grid, density = 0.3",
    ];
    assert_eq!(
        Vec::from_iter(titles.map(|title| expected.iter().position(|it| title.contains(it)))),
        [0, 1, 2, 3].map(Some)
    );
}

#[test]
fn a_figure_for_a_paper_has_its_size_no_title_and_the_policys_own_colour() {
    let sandbox = Sandbox::new();
    play(&sandbox, "run", &["games = 50", CORNER, RANDOM_AND_FIXED]);
    sandbox
        .lab(&["report", "run", "--out", "paper", "--policy", "fixed", "--chart-size", "333x222", "--no-title"])
        .exits(0);
    let svg = sandbox.read("paper/charts/cdf-corner.svg");
    assert!(svg.starts_with(r#"<svg width="333" height="222""#) && !svg.contains("Cumulative"));
    assert!(svg.contains("#E69F00") && !svg.contains("#0072B2"));
    assert_eq!(pixels(&sandbox, "paper/charts/cdf-corner.png").0, [333, 222]);
    for size in ["0x0", "800", "99999x500", "wide"] {
        sandbox.lab(&["report", "run", "--chart-size", size]).exits(2).says("such as 800x500");
    }
}

#[test]
fn the_page_of_a_huge_sweep_stays_small_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    let crowd: String = (0..3000).map(|number| format!("[[policy]]\nname = 'p{number}'\nkind = 'fixed'\n")).collect();
    play(&sandbox, "run", &["games = 2", CORNER, &crowd]);
    draw(&sandbox, "run", &[]);
    let page = sandbox.read("run/report.html");
    assert!(page.len() < 1_000_000, "{} bytes", page.len());
    assert!(page.contains("the first 100 of 3,000 rows") && page.contains("The first 30 of 3000"));
}
