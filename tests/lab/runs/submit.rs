//! `lab submit` against stand-ins for `sbatch` and `squeue`. `.ci/slurm` tries it on the real ones.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;

const OUT: &str = "it's $here";

fn cluster() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, script) in [
        ("sbatch", "echo \"$* $SLURM_CPUS_PER_TASK\" >> submitted; wc -l < submitted"),
        ("squeue", "cat queue"),
        ("scontrol", "cat config"),
    ] {
        sandbox.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(sandbox.path("bin").join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    ["queue", "submitted", "config"].into_iter().for_each(|name| sandbox.write(name, ""));
    sandbox.write("x.toml", EXPERIMENT);
    sandbox
}

fn submit(sandbox: &Sandbox, flags: &[&str]) -> Output {
    let mut command = sandbox.command(&[&["submit", "x.toml", "--shards", "4", "--out", OUT], flags].concat());
    command.env("SLURM_CPUS_PER_TASK", "inherited");
    command.env("PATH", format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap()));
    super::interrupts::output_of(command.output().unwrap())
}

/// Does what Slurm would, from another folder.
fn run_script(sandbox: &Sandbox, script: &str, task: &str) -> Output {
    let mut command = Command::new("sh");
    command
        .arg(sandbox.path(OUT).join("slurm").join(script))
        .env("SLURM_ARRAY_TASK_ID", task)
        .current_dir(sandbox.path("bin"));
    super::interrupts::output_of(command.output().unwrap()).exits(0)
}

fn submitted(sandbox: &Sandbox, job: usize) -> String {
    sandbox.read("submitted").lines().nth(job - 1).unwrap().to_owned()
}

#[test]
fn a_second_call_submits_only_shards_that_are_neither_finished_nor_queued() {
    let sandbox = cluster();
    submit(&sandbox, &["--", "--time=5", "-c", "2"]).exits(0).prints("squeue --jobs 1,2");
    assert!(submitted(&sandbox, 1).contains("--time=5 -c 2 --array=1-4 "));
    assert!(
        submitted(&sandbox, 2)
            .contains("-c 2 --nodes=1 --ntasks=1 --ntasks-per-node=1 --cpus-per-task=1 --dependency=afterany:1 ")
    );
    assert!(!sandbox.read("submitted").contains("inherited"));

    sandbox.write("queue", "1 1\n1 2\n1 3\n1 4\n2 N/A\n");
    submit(&sandbox, &[]).exits(0).prints("Nothing to submit");
    submit(&sandbox, &["--seed", "8"]).exits(2).says("`seed` was 7");

    run_script(&sandbox, "shard.sh", "2");
    sandbox.write("queue", "1 3\n2 N/A\n77 4\n");
    submit(&sandbox, &[]).exits(0).prints("shards 1,4 of 4");
    assert!(submitted(&sandbox, 3).contains("--array=1,4 ") && submitted(&sandbox, 4).contains("afterany:1:2:3 "));

    // The tasks play the experiment as it was submitted.
    sandbox.write("x.toml", "spoiled");
    ["1", "3", "4"].into_iter().for_each(|task| drop(run_script(&sandbox, "shard.sh", task)));
    run_script(&sandbox, "merge.sh", "");
    assert_as_plain_run(&sandbox, OUT, EXPERIMENT, &[]);
    sandbox.write("queue", "");
    submit(&sandbox, &[]).exits(0).prints("every shard is finished and merged");
    submit(&sandbox, &["--games", "90"]).exits(0).prints("shards 1-4 of 4");
}

#[test]
fn an_edited_script_stays_and_the_labs_own_is_queued() {
    let sandbox = cluster();
    submit(&sandbox, &[]).exits(0);
    let script = format!("{OUT}/slurm/shard.sh");
    let original = sandbox.read(&script);
    let edited = original.replace("exec", "module load python\nexec");
    sandbox.write(&script, &edited);
    for job in [3, 5] {
        submit(&sandbox, &[]).exits(0).says("shard.new.sh");
        assert!(
            submitted(&sandbox, job).contains("/shard.new.sh") && submitted(&sandbox, job + 1).contains("/merge.sh")
        );
    }
    assert_eq!(sandbox.read(&script), edited);
    assert_eq!(sandbox.read(&format!("{OUT}/slurm/shard.new.sh")), original);
}

#[test]
fn games_played_in_the_folder_itself_count_as_finished() {
    let sandbox = cluster();
    play(&sandbox, EXPERIMENT, OUT, &[]).exits(0);
    submit(&sandbox, &[]).exits(0).prints("Nothing to submit");
    submit(&sandbox, &["--games", "9"]).exits(0).says("60 games already").prints("Nothing to submit");

    submit(&sandbox, &["--games", "96"]).exits(0).prints("shards 1-4 of 4");
    run_script(&sandbox, "shard.sh", "4").says("Played 48 games and kept 48");
    run_script(&sandbox, "merge.sh", "").prints("Partial");
    ["1", "2", "3"].into_iter().for_each(|task| drop(run_script(&sandbox, "shard.sh", task)));
    run_script(&sandbox, "merge.sh", "");
    assert_as_plain_run(&sandbox, OUT, EXPERIMENT, &["--games", "96"]);
}

#[test]
fn a_dry_run_shows_the_scripts_and_changes_nothing() {
    let sandbox = cluster();
    submit(&sandbox, &["--dry-run"]).exits(0).prints("--array=1-4").prints("$SLURM_ARRAY_TASK_ID").prints("--partial");
    submit(&sandbox, &["--", "--array=1-9"]).exits(2).says("the lab's own job array");
    assert!(!sandbox.path(OUT).exists() && sandbox.read("submitted").is_empty());
}

#[test]
fn what_slurm_could_not_queue_or_would_not_report_is_refused_first() {
    let sandbox = cluster();
    for option in ["--quiet", "--qui", "-Q", "-HQ", "--test-only"] {
        submit(&sandbox, &["--", option]).exits(2).says("the job's number");
    }
    submit(&sandbox, &["--dry-run", "--", "--qos=long", "-qQ", "--account=a"]).exits(0);
    sandbox.write("config", "MaxArraySize            = 4\nMaxJobCount             = 9\n");
    submit(&sandbox, &[]).exits(2).says("`--shards 3` or fewer");
    assert!(!sandbox.path(OUT).exists() && sandbox.read("submitted").is_empty());
}

#[test]
fn a_record_of_format_1_still_tells_which_shards_are_queued() {
    let (sandbox, record) = (cluster(), crate::support::in_checkout("tests/fixtures/slurm-jobs-format-1.json"));
    sandbox.write(&format!("{OUT}/slurm/jobs.json"), std::fs::read(record).unwrap());
    sandbox.write("queue", "41 1\n41 2\n");
    submit(&sandbox, &["--dry-run"]).exits(0).prints("--array=3-4");
}
