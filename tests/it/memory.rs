//! What the heap does over many frames.

use std::{alloc::System, process::Command};

use bevy::prelude::*;
use bevy_swell::prelude::*;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use crate::rig::{self, Rig};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Runs the calling test's body in a process of its own, where no other test allocates.
fn alone(body: impl FnOnce()) {
    const CHILD: &str = "BEVY_SWELL_TEST_ALONE";
    if std::env::var_os(CHILD).is_some() {
        return body();
    }
    let thread = std::thread::current();
    let arguments =
        ["--exact", thread.name().expect("a test's thread has its name"), "--nocapture"];
    let output = Command::new(std::env::current_exe().unwrap())
        .args(arguments)
        .env(CHILD, "1")
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
    print!("{out}");
}

#[test]
fn a_steady_frame_allocates_no_more_for_more_vertices_waves_or_queries() {
    alone(|| {
        let mut app = rig::noop();
        app.camera(Vec3::new(0.0, 9.0, 9.0), 16);
        let body = app.spawn(Water::default());
        let mut frame = |side: u32, waves: usize, queries: usize| {
            let wave = Wave { steepness: 1.0, ..default() };
            *app.get_mut(body) =
                Water { resolution: UVec2::splat(side), waves: vec![wave; waves], ..default() };
            app.updates(40);
            let region = Region::new(HEAP);
            for _ in 0..50 {
                app.update();
                app.water(|water| {
                    (0..queries).for_each(|_| assert!(water.sample(Vec3::ZERO).is_some()))
                });
            }
            (region.change().allocations / 50, region.change().bytes_allocated / 50)
        };
        let (small, large) = (frame(16, 1, 1), frame(256, 64, 500));
        // Bevy's own count wanders a little, and the large mesh hands tasks to the pool.
        assert!(
            large.0 < small.0 + 60 && large.1 < small.1 + 20_000,
            "{small:?} against {large:?}"
        );
    });
}

#[test]
fn settings_past_a_limit_are_refused_before_allocating() {
    alone(|| {
        let mut app = rig::noop();
        app.updates(20);
        let oversized = vec![b' '; 8 << 20];
        let region = Region::new(HEAP);
        app.spawn(Water { resolution: UVec2::splat(4096), ..default() });
        app.updates(2);
        assert!(Water::from_preset(&oversized).is_err());
        assert!(region.change().bytes_allocated < 2 << 20, "{:?}", region.change());
    });
}
