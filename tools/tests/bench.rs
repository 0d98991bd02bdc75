//! `multiprogs bench` counts statements exactly and reports every strategy.

use std::process::{Command, Output};

use serde_json::Value;

fn bench(source: &str, options: &[&str]) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    let progs = multiprogs_compiler::compile_source(source).unwrap();
    std::fs::write(folder.path().join("own.dat"), progs.to_bytes("own.dat").unwrap()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
    command.current_dir(&folder).args(["bench", "own.dat", "--runs=1", "--svg=chart.svg"]);
    let output = command.args(options).output().unwrap();
    (output, std::fs::read_to_string(folder.path().join("chart.svg")).unwrap_or_default())
}

#[test]
fn a_progs_is_timed_on_every_strategy() {
    // An addition, a comparison and a jump each time round, and the return.
    let source = "float n; void() main = { do { n = n + 1; } while (n < 1000); };";
    let (output, chart) = bench(source, &["--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["workloads"][0]["statements"], 3001);
    assert_eq!(report["strategies"][0]["speedup"], 1.0);
    for strategy in report["strategies"].as_array().unwrap() {
        assert!(chart.contains(&format!(">{}<", strategy["name"].as_str().unwrap())));
    }
}

#[test]
fn a_cold_run_calls_the_last_function_once_a_frame() {
    let source = "float n; void() main = { n = n + 1; };";
    let (output, _) = bench(source, &["--json", "--cold", "--frames=7"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["workloads"][0]["statements"], 14);
}

#[test]
fn a_fault_names_the_progs_and_leaves_no_chart() {
    let (output, chart) = bench("void() main = { while (1) {} };", &["--budget=100"]);
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.starts_with("error: own.dat: runaway loop"), "{complaint}");
    assert_eq!((output.status.code(), chart.as_str()), (Some(1), ""));
}
