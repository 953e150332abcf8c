//! Times each feature against its baseline in one run, and checks that both give the same result.
//!
//! It prints a line a row: `name`, `ours_ms`, `baseline_ms` and `ratio`, with tabs between. A name
//! after `--` runs only the rows that start with it. `docs/performance.md` says what each row is.

mod bystanders;
mod editing;
#[path = "../../tests/it/grid.rs"]
mod grid;
#[path = "../../tests/it/headless.rs"]
mod headless;
mod leaves;
mod timing;
mod upload;
mod waves;

use std::process::Command;

use bevy_swell::stream::BatchVertex;

/// Milliseconds: ours, and the baseline's.
type Times = [f64; 2];

const ROWS: &[(&str, fn() -> Times)] = &[
    ("upload-256", || upload::positions(256, 1)),
    ("upload-512", || upload::positions(512, 1)),
    ("upload-1024", || upload::positions(1024, 1)),
    ("upload-many", || upload::positions(7, 2000)),
    ("waves-8", || waves::kernel(256, 8)),
    ("waves-32", || waves::kernel(256, 32)),
    ("waves-small", || waves::kernel(23, 5)),
    ("waves-large", || waves::kernel(1001, 77)),
    ("patch-frame", || waves::frame(256, 32, 1)),
    ("patch-many", || waves::frame(23, 5, 300)),
    ("height-pond", waves::heights),
    ("leaves-meshes", || leaves::against_meshes::<BatchVertex>(1)),
    ("leaves-merged", || leaves::against_meshes::<BatchVertex>(10_000)),
    ("leaves-lean", || leaves::against_meshes::<leaves::Lean>(1)),
    ("sculpt-brush", || editing::sculpt(513, 40)),
    ("sculpt-whole", || editing::sculpt(150, 150)),
    ("paint-brush", || editing::paint(2048, 100)),
    ("paint-whole", || editing::paint(1000, 1000)),
    ("bystanders-alone", || bystanders::ordinary_meshes(0)),
    ("bystanders-mixed", || bystanders::ordinary_meshes(1)),
];

/// Names the one row that a child process is to measure. What a heap has been through changes the
/// baselines by up to three times, so each starts from a fresh one, and runs before ours.
const ROW: &str = "BEVY_SWELL_ROW";

fn main() {
    if let Some((name, measure)) =
        ROWS.iter().find(|(name, _)| std::env::var(ROW).is_ok_and(|row| row == *name))
    {
        let [ours, baseline] = measure();
        return println!("{name}\t{ours:.4}\t{baseline:.4}\t{:.2}", baseline / ours);
    }
    // Cargo passes `--bench`.
    let prefixes: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted =
        |name: &str| prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix));
    if !ROWS.iter().any(|(name, _)| is_wanted(name)) {
        let names: Vec<_> = ROWS.iter().map(|(name, _)| *name).collect();
        eprintln!("error: no row starts with {prefixes:?}; the rows are {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, _) in ROWS.iter().filter(|(name, _)| is_wanted(name)) {
        let status =
            Command::new(std::env::current_exe().unwrap()).env(ROW, name).status().unwrap();
        assert!(status.success(), "{name} failed");
    }
}
