use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::error::Result;
use crate::base::text::Text;
use crate::policy::Registry;

fn players(plan: &Plan, suite: usize) -> Vec<usize> {
    plan.players(SuiteId(suite)).into_iter().map(|policy| policy.0).collect()
}

const SMALL: &str = "[[suite]]\nname = 'small'\n";
const RANDOM: &str = "[[policy]]\nkind = 'random'\n";

const EVERYTHING: &str = include_str!("../../tests/fixtures/everything.toml");

fn parse(content: &str) -> Result<Plan> {
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    Plan::parse(&Text::new("x.toml", content), &seeds, &Registry::built_in())
}

#[track_caller]
fn assert_refused(content: &str, words: &str) {
    let error = parse(content).unwrap_err();
    assert!(error.kind() == crate::ErrorKind::Input && error.to_string().contains(words), "no {words:?} in: {error}");
}

#[test]
fn lists_sweep_as_a_cross_product_with_sorted_keys_and_short_numbers() {
    let plan = parse(EVERYTHING).unwrap();
    let suites: Vec<_> = plan.suites.iter().map(|suite| (suite.name.as_str(), suite.games)).collect();
    let grid =
        ["grid[density=0.1,size=7]", "grid[density=0.1,size=12]", "grid[density=0,size=7]", "grid[density=0,size=12]"];
    assert_eq!(suites, [&[("small", 50)][..], &grid.map(|name| (name, 10_002)), &[("mine", 10_000)]].concat());
    let policies: Vec<_> = plan.policies.iter().map(|policy| policy.name.as_str()).collect();
    assert_eq!(policies, ["random", "fixed[die=DICE1]", "fixed[die=DICE2]", "my bot[wall=3]", "my bot[wall=10]"]);
    assert_eq!([players(&plan, 0), players(&plan, 1)], [vec![0, 3, 4], vec![0, 1, 2, 3, 4]]);
}

#[test]
fn params_fill_a_bots_command_and_its_files_are_hashed() {
    let bot = parse(EVERYTHING).unwrap().policies.pop().unwrap();
    assert_eq!(bot.bot.unwrap().command, ["./bot", "--wall=10", "{braces}", "suites.toml"]);
    assert_eq!(Vec::from_iter(bot.hashes.keys()), ["boards/sample.maze", "suites.toml"]);
    // From `sha256sum seeds/boards/sample.maze`.
    assert_eq!(bot.hashes["boards/sample.maze"], "d4c1e8a41bb9ec037aef8acf93791254c56100503a4de2cd85a2cab116cbc1d3");
}

#[test]
fn left_out_keys_have_their_documented_defaults() {
    let plan = parse(&format!("{SMALL}[[policy]]\nkind = 'fixed'\n{RANDOM}")).unwrap();
    assert_eq!(
        (plan.seed, plan.max_queries, plan.confidence, plan.luck, plan.keep_games),
        (0, 1_000_000, 0.95, false, true)
    );
    assert_eq!((plan.baseline.as_str(), plan.suites[0].games, plan.suites[0].repeats), ("fixed", 1000, 1));
    assert_eq!(plan.policies[0].parameters["coin"].to_string(), "COIN1");
}

#[test]
fn kinds_sweep_and_name_their_policies() {
    let plan = parse(&format!("{SMALL}[[policy]]\nkind = ['fixed', 'RANDOM']\n")).unwrap();
    assert_eq!([&plan.policies[0].name, &plan.policies[1].name], ["fixed", "random"]);
}

#[test]
fn the_standard_suites_are_the_documented_eight() {
    let settings = |(name, boards): &(String, crate::maze::Boards)| format!("{name}: {}", boards.settings());
    assert_eq!(
        standard_suites().iter().map(settings).collect::<Vec<_>>(),
        [
            "sample: 5\n#....\n.....\n.....\n.....\n..#..\n4 3\n1 5\n",
            "small: scatter 5 3fc999999999999a start any finish any",
            "medium: scatter 10 3fc999999999999a start any finish any",
            "large: scatter 40 3fc999999999999a start any finish any",
            "dense: scatter 40 3fe0000000000000 start any finish any",
            "corridors: corridors 21 start any finish any",
            "open: scatter 40 0000000000000000 start 1 1 finish 21 21",
            "buried: scatter 40 3ff0000000000000 start 1 1 finish 21 21",
        ]
    );
}

#[test]
fn a_plan_survives_its_manifest_and_its_own_spelling() {
    let plan = parse(EVERYTHING).unwrap();
    assert_eq!(serde_json::from_str::<Plan>(&serde_json::to_string(&plan).unwrap()).unwrap(), plan);
    assert_eq!(parse(&plan.to_toml()).unwrap().to_toml(), plan.to_toml());
}

#[test]
fn sweeps_are_spelled_as_sweeps() {
    let plan = parse(
        r#"suite = [
            { name = "sample", repeats = [1, 3] },
            { name = "small", games = [10, 20], repeats = 3 },
            { name = "grid", generator = "scatter", size = [3, 5], density = [0.1, 0.2] },
        ]
        policy = [
            { kind = ["expectimax", "champion"], depth = [1, 2] },
            { name = "twins", kind = "external", command = ["sh", "-a{a}", "-b{b}"], params = { a = [1, 3], b = [1, 3] } },
            { name = "both", kind = ["random", "fixed"] },
            { kind = "external", command = ["sh", "a{n}{m}", "{kind}"], timeout = [1, 2], params = { n = [1, 12], m = 1, kind = ["a", "b"] } },
        ]"#,
    )
    .unwrap();
    let text = plan.to_toml();
    assert!(text.contains("size = [3, 5]\ndensity = [0.1, 0.2]"), "{text}");
    let again = parse(&text).unwrap();
    assert_eq!(again.suites, plan.suites);
    let written = |plan: &Plan| {
        Vec::from_iter(plan.policies.iter().map(|it| PolicySpec { defaulted: Default::default(), ..it.clone() }))
    };
    assert_eq!(written(&again), written(&plan));
}

#[test]
fn a_name_is_found_in_any_order_of_keys_and_either_form_of_unicode() {
    let known = ["grid[density=0.2,size=10]", "grid[density=0.2,size=11]", "\u{1106}\u{1175}\u{1105}\u{1169}"];
    let places = ["grid[size=11, density=0.2]", "미로", "grid[size=10]"].map(|name| find_name(name, &known));
    assert_eq!(places, [Some(1), Some(2), None]);
}

#[test]
fn a_misspelt_key_gets_its_line_a_caret_and_a_suggestion() {
    assert_eq!(
        parse(&format!("{SMALL}[[policy]]\nkind = 'fixed'\n  cion = 'COIN2'\n")).unwrap_err().to_string(),
        "x.toml, line 5: `fixed` has no key `cion`; did you mean `coin`?\n    5 |   cion = 'COIN2'\n      |   ^^^^"
    );
}

#[test]
fn bad_settings_name_the_cause_and_the_remedy() {
    for (line, words) in [
        ("format = 2\nnovelty = 1", "newer release"),
        ("games = 1e13", "limit of 1,000,000,000,000"),
        ("games = 0", "from 1"),
        ("games = 2.5", "whole number"),
        ("games = '100'", "the text `100`, as its quotes make it"),
        ("confidence = .9", "a digit before the point"),
        ("luck = True", "small letters"),
        ("```toml", "remove the lines of ```"),
        ("games = 10,000", "no comma"),
        ("max_queries = 1_000_000_001", "limit of 1,000,000,000"),
        ("seed = -1", "from 0"),
        ("seed = [1, 2]", "cannot be this list"),
        ("seed = 1\nseed = 2", "each key once"),
        ("seed = 1\n'seed' = 2\nseed = 3", "each key once"),
        ("[suite]", "each key once"),
        ("confidence = 95", "such as 0.95"),
        ("confidence = nan", "such as 0.95"),
        ("luck = 'yes'", "true or false"),
        ("baseline = 'randum'", "did you mean `random`?"),
        ("baseline = “random”", "straight quotes"),
        ("[[suites]]", "did you mean `suite`?"),
    ] {
        assert_refused(&format!("{line}\n{SMALL}{RANDOM}"), words);
    }
    assert_refused(SMALL, "no policy");
    assert_refused("", "no suite");
}

#[test]
fn bad_suites_name_the_cause_and_the_remedy() {
    for (keys, words) in [
        ("name = 'smal'", "did you mean `small`?"),
        ("name = 'small'\nsize = 7", "needs a generator"),
        ("name = 'small'\n[[suite]]\nname = 'small'", "used twice"),
        ("name = 'small'\nseed = 1", "move it to the top"),
        ("name = 'small'\nrepeats = 7\ngames = 1e12", "whole rounds"),
        ("generator = 'scatter'\nsize = 5", "`density` is missing"),
        ("generator = 'scatter'\nsize = 41\ndensity = 0", "limit of 40"),
        ("generator = 'scatter'\nsize = []\ndensity = 0", "sweep is empty"),
        ("generator = 'scatter'\nsize = 5\ndensity = 20", "from 0 to 1"),
        ("generator = 'scatter'\nsize = [9, 5]\ndensity = 0\nstart = [6, 1]", "outside a board of size 5"),
        ("generator = 'scatter'\nsize = 5\ndensity = 0\nstart = [[1, 1], [2, 2]]", "does not sweep"),
        ("generator = 'corridors'\nsize = 8", "odd sizes"),
        ("generator = 'corridors'\nsize = 7\nfinish = [2, 1]", "not a room"),
        ("generator = 'corridor'\nsize = 7", "did you mean `corridors`?"),
        ("board = 'nowhere.maze'", "line 2: cannot read"),
        ("board = '../src'", "has no board"),
        ("board = \"boards\\sample.maze\"", "single quotes"),
        ("board = \"boards\\new.maze\"", "single quotes"),
        ("board = 'boards'\nsize = 5", "does not go with `board`"),
    ] {
        assert_refused(&format!("[[suite]]\n{keys}\n{RANDOM}"), words);
    }
}

#[test]
fn bad_policies_name_the_cause_and_the_remedy() {
    for (keys, words) in [
        ("knid = 'random'", "did you mean `kind`?"),
        ("kind = 'externl'", "did you mean `external`?"),
        ("kind = 'fixed'\ncoin = ['COIN1', 'coin1']", "used twice"),
        ("kind = 'fixed'\ncoin = 3", "COIN1 or COIN2"),
        ("kind = 'random'\nname = ' =1+1'", "formula"),
        ("kind = 'random'\nname = \"a\\u001b[2J\"", "cannot be printed"),
        ("kind = 'learned'\nweights = \"mine\\trained.weights\"", "single quotes"),
        ("kind = 'random'\nsuites = ['large']", "no suite `large`"),
        ("kind = 'external'", "`command` is missing"),
        ("kind = 'external'\ncommand = 'python3 bot.py'", "no shell splits it"),
        ("kind = 'external'\ncommand = ['x', '{wal}']\nparams = { wall = 1 }", "does not use `wall`"),
        ("kind = 'external'\ncommand = ['x']\ntimeout = 0", "seconds"),
        ("kind = 'external'\ncommand = ['x']\nfiles = ['boards']", "not a file"),
    ] {
        assert_refused(&format!("{SMALL}[[policy]]\n{keys}\n"), words);
    }
}

#[test]
fn sweeps_are_counted_before_they_are_expanded() {
    let steps = |count: u64| format!("{:?}", Vec::from_iter(1..=count));
    let suites =
        |count| format!("[[suite]]\nname = 'small'\nrepeats = {}\ngames = {}\n{RANDOM}", steps(100), steps(count));
    assert_eq!(parse(&suites(100)).unwrap().suites.len(), 10_000);
    assert_refused(&suites(101), "limit of 10,000");
    let both = |count| format!("{}[[policy]]\nkind = 'mdp'\npatience = {}", suites(1), steps(count));
    assert_eq!(parse(&both(99)).unwrap().policies.len(), 100);
    assert_refused(&both(100), "limit of 10,000");
    let params: Vec<String> = (0..30).map(|key| format!("k{key} = {}", steps(50))).collect();
    let bot = format!("[[policy]]\nkind = 'external'\ncommand = ['x']\nparams = {{ {} }}", params.join(", "));
    assert_refused(&format!("{SMALL}{bot}"), "limit of 10,000");
}

#[test]
fn counts_and_sizes_reach_their_limits_and_no_further() {
    let suite = |keys: &str| format!("[[suite]]\ngenerator = 'scatter'\ndensity = 0\n{keys}\n{RANDOM}");
    for (content, edge, past, limit) in [
        (format!("games = @\n{SMALL}{RANDOM}"), "1e12", "1000000000001", "1,000,000,000,000"),
        (format!("max_queries = @\n{SMALL}{RANDOM}"), "1e9", "1000000001", "1,000,000,000"),
        (suite("size = 5\ngames = @"), "1e12", "1000000000001", "1,000,000,000,000"),
        (suite("size = 5\ngames = [1, @]"), "1e12", "1000000000001", "1,000,000,000,000"),
        (suite("size = 5\nrepeats = @"), "1e12", "1000000000001", "1,000,000,000,000"),
        (suite("size = @"), "40", "41", "40"),
        (suite("size = [5, @]"), "40", "41", "40"),
        (suite("size = [5, @]"), "3", "2", "40"),
    ] {
        parse(&content.replace('@', edge)).unwrap();
        assert_refused(&content.replace('@', past), &format!("to the limit of {limit}\n"));
    }
}

#[test]
fn a_manifest_is_held_to_the_limits_and_names_of_an_experiment() {
    let refusal = |spoil: fn(&mut Plan)| {
        let mut plan = parse(EVERYTHING).unwrap();
        spoil(&mut plan);
        plan.check().unwrap_err()
    };
    assert!(refusal(|plan| plan.max_queries = MAX_QUERIES + 1).ends_with("limit of 1,000,000,000"));
    assert!(refusal(|plan| plan.suites[0].games = MAX_GAMES + 1).ends_with("limit of 1,000,000,000,000"));
    assert!(refusal(|plan| plan.suites = vec![plan.suites[0].clone(); 2001]).ends_with("limit of 10,000"));
    assert!(refusal(|plan| plan.suites[1].name = "small".to_owned()).contains("used twice"));
    assert!(refusal(|plan| plan.policies[1].name = "=1+1".to_owned()).contains("formula"));
    assert!(refusal(|plan| plan.baseline = "Random".to_owned()).contains("baseline"));
}

#[test]
fn letter_case_counts_only_where_it_tells_two_names_apart() {
    let fixed = "[[policy]]\nkind = 'Fixed'\ndie = ['dice1', 'dice2']\nsuites = ['SMALL']\n";
    let plan = parse(&format!("baseline = 'Fixed[die=dice2]'\n{SMALL}{fixed}")).unwrap();
    assert_eq!((plan.baseline.as_str(), players(&plan, 0)), ("fixed[die=DICE2]", vec![0, 1]));
    let twins = format!("{SMALL}{RANDOM}name = 'ab'\n{RANDOM}name = 'AB'");
    assert_eq!(parse(&format!("baseline = 'AB'\n{twins}")).unwrap().baseline, "AB");
    assert_refused(&format!("baseline = 'Ab'\n{twins}"), "not one of the policies");
}

#[test]
fn paths_typed_on_windows_lead_to_the_same_files() {
    let experiment = |path: &str| {
        let bot = format!("[[policy]]\nkind = 'external'\ncommand = ['x']\nfiles = ['{path}']");
        let plan =
            parse(&format!("[[suite]]\nboard = '{path}'\n[[policy]]\nkind = 'learned'\nweights = '{path}'\n{bot}"));
        plan.map(|plan| {
            (
                plan.suites[0].boards().clone(),
                Vec::from_iter(plan.policies.into_iter().flat_map(|it| it.hashes.into_values())),
            )
        })
    };
    assert!(experiment(r"boards\sample.maze").unwrap() == experiment("boards/sample.maze").unwrap());
}

/// A valid experiment with a few of its characters, values or lines replaced.
fn spoiled() -> impl Strategy<Value = String> {
    let values = select(vec![
        "0",
        "-1",
        "1e400",
        "-0.0",
        "nan",
        "0x7f",
        "40",
        "18446744073709551616",
        "1e12",
        "true",
        "''",
        "'é\u{300}한'",
        "[]",
        "[[]]",
        "[1, 'a']",
        "[3, 5]",
        "{}",
        "{ a = [] }",
        "1979-05-27",
        "'corridors'",
        "'fixed'",
        "'.'",
        "\"\\u0000\"",
    ]);
    prop::collection::vec((0..4, any::<Index>(), any::<Index>(), values, any::<char>()), 1..4).prop_map(|edits| {
        let mut lines: Vec<String> = EVERYTHING.lines().map(str::to_owned).collect();
        for (sort, line, place, value, character) in edits {
            let other = place.get(&lines).clone();
            let line = line.get_mut(&mut lines);
            let cut = line.floor_char_boundary(place.index(line.len() + 1));
            match sort {
                0 => line.insert(cut, character),
                1 => line.truncate(cut),
                2 => *line = other,
                _ => *line = format!("{}= {value}", line.split('=').next().unwrap_or_default()),
            }
        }
        lines.join("\n")
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_a_sound_plan_or_an_error_with_a_place(content in prop_oneof![9 => spoiled(), 1 => any::<String>()]) {
        match parse(&content) {
            Ok(plan) => prop_assert_eq!(plan.check(), Ok(())),
            Err(error) => prop_assert!(error.kind() == crate::ErrorKind::Input && error.to_string().contains("x.toml"), "{error}"),
        }
    }
}
