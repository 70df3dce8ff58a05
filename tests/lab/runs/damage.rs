//! Whatever builds on stored rows first holds them to the tallies, and changes nothing if they differ.

use std::collections::BTreeMap;
use std::fs;

use super::*;

/// Every file of a run folder but its lock.
fn contents(sandbox: &Sandbox, run: &str) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![sandbox.path(run)]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
            match path.is_dir() {
                true => folders.push(path),
                false if path.ends_with(".lab.lock") => {}
                false => drop(files.insert(path.display().to_string(), fs::read(path).unwrap())),
            }
        }
    }
    files
}

fn edit_rows(sandbox: &Sandbox, run: &str, edit: impl Fn(&mut Vec<String>)) {
    let mut rows = Vec::from_iter(sandbox.read(&format!("{run}/games.csv")).lines().map(str::to_owned));
    edit(&mut rows);
    sandbox.write(&format!("{run}/games.csv"), rows.join("\n") + "\n");
}

/// The first five fields, and the rest.
fn halves(row: &str) -> [String; 2] {
    let (middle, _) = row.match_indices(',').nth(4).unwrap();
    [row[..middle].to_owned(), row[middle..].to_owned()]
}

#[test]
fn edited_or_sorted_rows_are_refused_on_every_path_with_the_folders_as_they_were() {
    let edits: [fn(&mut Vec<String>); 4] = [
        |rows| rows[1] = halves(&rows[1])[0].clone() + ",won,299,299,299,0,0,0,",
        // The file keeps its length, and each policy its own totals.
        |rows| {
            let ([first, its], [second, other]) = (halves(&rows[1]), halves(&rows[3]));
            (rows[1], rows[3]) = (first + &other, second + &its);
        },
        |rows| rows[1..].sort(),
        |rows| rows[119..121].iter_mut().for_each(|row| *row = row.replace(",59,59,", ",60,60,")),
    ];
    for edit in edits {
        let sandbox = Sandbox::new();
        play(&sandbox, EXPERIMENT, "sound", &[]).exits(0);
        for (run, flags) in [("run", &[][..]), ("shard", &["--shard", "1/1"])] {
            play(&sandbox, EXPERIMENT, run, flags).exits(0);
            edit_rows(&sandbox, run, edit);
        }
        let before = ["run", "shard", "sound"].map(|run| contents(&sandbox, run));
        for output in [
            play(&sandbox, EXPERIMENT, "run", &[]),
            play(&sandbox, EXPERIMENT, "run", &["--games", "90"]),
            play(&sandbox, &format!("{EXPERIMENT}{ANOTHER_POLICY}"), "run", &[]),
            play(&sandbox, EXPERIMENT, "new", &["--reuse", "run"]),
            sandbox.lab(&["merge", "shard", "--out", "sound"]),
            sandbox.lab(&["report", "run"]),
            sandbox.lab(&["compare", "sound", "run"]),
            sandbox.lab(&["replay", "run", "--suite", "small", "--policy", "random", "--worst"]),
        ] {
            output.exits(2).says("games.csv").says("restore it from a copy");
        }
        assert!(
            before == ["run", "shard", "sound"].map(|run| contents(&sandbox, run)) && !sandbox.path("new").exists()
        );
        play(&sandbox, EXPERIMENT, "run", &["--fresh"]).exits(0);
        assert_same_files(&sandbox, ["run", "sound"], &["games.csv", "summary.csv"]);
    }
}

/// Makes a finished run look like one that was killed while it wrote a row.
fn tear(sandbox: &Sandbox, change: impl Fn(String) -> String) {
    sandbox.write(
        "run/manifest.json",
        sandbox.read("run/manifest.json").replace("\"complete\": true", "\"complete\": false"),
    );
    sandbox.write("run/games.csv.part", change(sandbox.read("run/games.csv") + "tiny,random,60,2"));
    fs::remove_file(sandbox.path("run/games.csv")).unwrap();
}

#[test]
fn a_killed_run_whose_rows_were_given_other_line_ends_goes_on() {
    let (sandbox, grown) = (Sandbox::new(), edited("repeats = 3", "repeats = 3\ngames = 90"));
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    tear(&sandbox, |rows| rows.replace('\n', "\r\n"));
    play(&sandbox, &grown, "run", &[]).exits(0).says("Played 60 games and kept 240");
    assert_as_plain_run(&sandbox, "run", &grown, &[]);
}

#[test]
fn a_column_that_the_tallies_do_not_cover_is_written_anew() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    edit_rows(&sandbox, "run", |rows| rows[1] = rows[1].replace(",0,0,5,", ",0,7,9,"));
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0).says("Nothing to play");
    assert_as_plain_run(&sandbox, "run", EXPERIMENT, &[]);
}

#[test]
fn lost_tallies_are_rebuilt_from_the_rows() {
    for (experiment, is_torn) in [(EXPERIMENT, false), (EXPERIMENT, true), (WITH_LUCK, false)] {
        let sandbox = Sandbox::new();
        play(&sandbox, experiment, "run", &[]).exits(0);
        let summary = sandbox.read("run/summary.csv");
        if is_torn {
            tear(&sandbox, |rows| rows);
        }
        fs::remove_file(sandbox.path("run/tallies.json")).unwrap();
        let report = ["report", "run", "--out", "report", "--chart-size", "200x200", "--format", "csv"];
        assert_eq!(sandbox.lab(&report).exits(0).says("has no tallies.json").stdout, summary);
        for (out, flags) in [("new", &["--reuse", "run"][..]), ("run", &[])] {
            play(&sandbox, experiment, out, flags).exits(0).says("Nothing to play");
            assert_as_plain_run(&sandbox, out, experiment, &[]);
            assert!(sandbox.rows(&format!("{out}/timing.csv")).iter().all(|row| row["seconds"].is_empty()));
        }
    }
}

#[test]
fn rows_that_a_kill_left_beside_their_snapshot_are_not_taken_for_the_new_experiments() {
    let (sandbox, swapped) =
        (Sandbox::new(), edited("kind = \"random\"", "kind = \"random\"\nname = 'fixed'") + "name = 'random'");
    let swapped_and_reordered = {
        let [top, first, second]: [&str; 3] = Vec::from_iter(swapped.split("[[policy]]")).try_into().unwrap();
        format!("{top}[[policy]]{second}\n[[policy]]{first}")
    };
    play(&sandbox, EXPERIMENT, "old", &[]).exits(0);
    play(&sandbox, &swapped_and_reordered, "run", &[]).exits(0);
    for name in ["manifest.json", "tallies.json", "games.csv"] {
        sandbox.write(&format!("run/earlier/1/{name}"), sandbox.read(&format!("old/{name}")));
    }
    sandbox.write("run/games.csv", sandbox.read("old/games.csv"));
    sandbox.write(
        "run/manifest.json",
        sandbox.read("run/manifest.json").replace("\"complete\": true", "\"complete\": false"),
    );
    fs::remove_file(sandbox.path("run/tallies.json")).unwrap();
    play(&sandbox, &swapped_and_reordered, "run", &[]).exits(0).says("Nothing to play");
    assert_as_plain_run(&sandbox, "run", &swapped_and_reordered, &[]);
}

#[test]
fn a_run_whose_rows_were_deleted_gives_what_its_tallies_can_and_a_way_to_get_them_back() {
    let sandbox = Sandbox::new();
    for run in ["run", "sound"] {
        play(&sandbox, EXPERIMENT, run, &[]).exits(0);
    }
    fs::remove_file(sandbox.path("run/games.csv")).unwrap();
    let compared = sandbox.lab(&["compare", "sound", "run", "--format", "csv"]).exits(0).says("compared unpaired");
    let replayed = sandbox.lab(&["replay", "run", "--suite", "small", "--policy", "random", "--worst"]).exits(0);
    let grown = play(&sandbox, EXPERIMENT, "run", &["--games", "90"]).exits(2).says("lab run run --out NEW_FOLDER");
    for output in [compared, replayed.says("no row to check"), grown] {
        assert!(!output.stderr.contains("--fresh"), "{}", output.stderr);
    }
    sandbox.lab(&["run", "run", "--out", "again", "--no-charts"]).exits(0);
    assert_same_files(&sandbox, ["again", "sound"], &["games.csv", "summary.csv"]);
}

#[test]
fn a_refusal_offers_reuse_only_while_there_are_rows() {
    let sandbox = Sandbox::new();
    play(&sandbox, EXPERIMENT, "run", &[]).exits(0);
    play(&sandbox, EXPERIMENT, "run", &["--seed", "99"]).exits(2).says("`--out NEW_FOLDER --reuse run`");
    fs::remove_file(sandbox.path("run/games.csv")).unwrap();
    play(&sandbox, EXPERIMENT, "run", &["--seed", "99"]).exits(2).says("`--out NEW_FOLDER`");
}
