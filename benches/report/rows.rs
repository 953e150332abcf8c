//! Runs the rows that were asked for, and prints them.

use std::process::Command;

use crate::clock::Cost;

/// Ours, and the baseline's.
pub type Times = [Cost; 2];

/// Names the one row that a child process is to measure. What a heap has been through changes the
/// baselines by up to three times, so each starts from a fresh one, and runs before ours.
const ROW: &str = "BEVY_SWELL_ROW";

pub fn run(rows: &[(&str, fn() -> Times)]) {
    if let Some((name, measure)) =
        rows.iter().find(|(name, _)| std::env::var(ROW).is_ok_and(|row| row == *name))
    {
        let [Cost { wall: ours, cpu }, Cost { wall: baseline, .. }] = measure();
        return println!("{name}\t{ours:.4}\t{baseline:.4}\t{:.2}\t{cpu:.4}", baseline / ours);
    }
    // Cargo passes `--bench`.
    let prefixes: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted =
        |name: &str| prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix));
    if !rows.iter().any(|(name, _)| is_wanted(name)) {
        let names: Vec<_> = rows.iter().map(|(name, _)| *name).collect();
        eprintln!("error: no row starts with {prefixes:?}; the rows are {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, _) in rows.iter().filter(|(name, _)| is_wanted(name)) {
        let status =
            Command::new(std::env::current_exe().unwrap()).env(ROW, name).status().unwrap();
        assert!(status.success(), "{name} failed");
    }
}
