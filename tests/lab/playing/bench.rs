//! `lab bench`, and through its signatures the very games that every policy plays.

use crate::support::{Row, Sandbox, rows};

/// A change that is only meant to be faster must leave these alone. One that is meant to play other games must also
/// raise the policy's revision. `lab bench --scale 0.002 --format csv | cut -d, -f1,2,10` prints the file.
#[test]
fn signatures_are_pinned_on_the_vector_and_the_scalar_path() {
    let (sandbox, pinned) = (Sandbox::new(), rows(include_str!("../../fixtures/bench-signatures.csv")));
    for simd in ["on", "avx2", "off"] {
        // Only these workloads have code of their own for AVX-512.
        let is_run = |row: &&Row| simd != "avx2" || ["random", "mdp", "learned"].contains(&row["workload"].as_str());
        let pinned = Vec::from_iter(pinned.iter().filter(is_run).cloned());
        let mut bench = sandbox.command(&["bench", "--scale", "0.002", "--format", "csv"]);
        // The comparison of thread counts is made once. Workloads that need other programs are left out.
        bench.args(["--threads", if simd == "on" { "3" } else { "1" }]).args(pinned.iter().map(|row| &row["workload"]));
        let output = bench.env("LAB_SIMD", simd).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut measured = rows(&String::from_utf8(output.stdout).unwrap());
        measured.iter_mut().for_each(|row| row.retain(|column, _| pinned[0].contains_key(column)));
        assert_eq!(measured, pinned, "LAB_SIMD={simd}");
    }
}

#[test]
fn an_unknown_workload_gets_a_suggestion() {
    Sandbox::new().lab(&["bench", "gredy"]).exits(2).says("did you mean `greedy`?");
}
