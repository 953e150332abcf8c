//! The two ways of timing: a call, and a whole frame.

use std::time::{Duration, Instant};

use bevy::{
    camera::primitives::Aabb, ecs::schedule::SingleThreadedExecutor, prelude::*,
    render::RenderPlugin,
};

use crate::headless::{FRAME, headless, wait_for_gpu};

/// The median milliseconds of a call, over about a second.
pub fn call(mut work: impl FnMut()) -> f64 {
    let (mut times, start) = (Vec::new(), Instant::now());
    while times.len() < 5 || start.elapsed() < Duration::from_secs(1) {
        let before = Instant::now();
        work();
        times.push(before.elapsed());
    }
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// Whether this frame does the work that is being timed, and how many have.
#[derive(Resource, Default)]
pub struct Busy {
    pub now: bool,
    pub frames: u32,
}

pub fn is_busy(busy: Res<Busy>) -> bool {
    busy.now
}

/// Bevy's renderer on the default adapter. With no camera, it uploads and does not rasterise.
pub fn app(setup: impl FnOnce(&mut App)) -> App {
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    in_one_thread(headless(render, false, |app| setup(app.init_resource::<Busy>())))
}

/// Runs systems one after another. Each can still use the task pool.
///
/// Waking threads for Bevy's several hundred systems makes an idle frame take milliseconds, and
/// vary by more than all the work that some rows measure.
pub fn in_one_thread(mut app: App) -> App {
    for sub_app in app.sub_apps_mut().iter_mut() {
        for (_, schedule) in sub_app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }
    app
}

/// The mean milliseconds of `App::update` at 60 frames a second, minus those of an idle frame.
///
/// The two take turns, so that a change in the machine's speed affects both. It ends on a busy one.
pub fn frame(app: &mut App) -> f64 {
    const TURNS: u32 = 8;
    let mut totals = [0.0; 2];
    turn(app, true);
    for _ in 0..TURNS {
        for busy in [false, true] {
            totals[usize::from(busy)] += turn(app, busy);
        }
    }
    (totals[1] - totals[0]) / f64::from(TURNS)
}

/// The mean milliseconds of a run of frames, after a few that let the last run's effects pass.
pub fn turn(app: &mut App, is_busy: bool) -> f64 {
    const SETTLING: u32 = 5;
    const TIMED: u32 = 25;
    let mut total = Duration::ZERO;
    for frame in 0..SETTLING + TIMED {
        let mut busy = app.world_mut().resource_mut::<Busy>();
        (busy.now, busy.frames) = (is_busy, busy.frames + u32::from(is_busy));
        let start = Instant::now();
        app.update();
        if frame >= SETTLING {
            total += start.elapsed();
        }
        wait_for_gpu(app);
        // Not a sleep, after which a core is slow to wake and a game's would not be.
        while start.elapsed() < FRAME {
            std::hint::spin_loop();
        }
    }
    total.as_secs_f64() * 1e3 / f64::from(TIMED)
}

/// The corners of the box around every mesh. None has a transform.
pub fn bounds(app: &mut App) -> [Vec3A; 2] {
    let mut boxes = app.world_mut().query::<&Aabb>();
    let corners = boxes.iter(app.world()).map(|aabb| [aabb.min(), aabb.max()]);
    corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap()
}
