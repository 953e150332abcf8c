//! Times bevy_swell against other water crates, in the output format of the `report` benchmark.
//!
//! A name after `--` runs only the rows that start with it.

#[path = "../../report/clock.rs"]
#[allow(dead_code, reason = "shared with the other benchmark")]
mod clock;
mod draw;
mod float;
#[path = "../../../tests/it/headless.rs"]
#[allow(dead_code, reason = "shared with the tests")]
mod headless;
#[path = "../../report/hulls.rs"]
mod hulls;
mod query;
#[path = "../../report/timing.rs"]
#[allow(dead_code, reason = "shared with the other benchmark")]
mod timing;

#[path = "../../report/rows.rs"]
mod rows;

use rows::Times;

fn main() {
    rows::run(&[
        ("query-one", query::one),
        ("query-batch", query::batch),
        ("query-storm", query::storm),
        ("query-few", query::few),
        ("query-velocity", query::velocity),
        ("query-ray", query::ray),
        ("float-1000", float::crates),
        ("float-few", float::few),
        ("float-balls", float::balls),
        ("draw-ocean", draw::ocean),
    ]);
}
