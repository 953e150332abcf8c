//! The two ways of timing: a call, and a whole frame.

use std::time::{Duration, Instant};

use bevy::{
    camera::primitives::Aabb, ecs::schedule::SingleThreadedExecutor, prelude::*,
    render::RenderPlugin,
};

use crate::{
    clock::{Cost, Stopwatch, mean, while_waiting},
    headless::{FRAME, headless, wait_for_gpu},
};

/// The median time of a call over about a second, with its mean on all threads.
pub fn call(mut work: impl FnMut()) -> Cost {
    let (mut times, start, whole) = (Vec::new(), Instant::now(), Stopwatch::start());
    while times.len() < 5 || start.elapsed() < Duration::from_secs(1) {
        let before = Instant::now();
        work();
        times.push(before.elapsed());
    }
    let cpu = whole.read().cpu / times.len() as f64;
    times.sort();
    Cost { wall: times[times.len() / 2].as_secs_f64() * 1e3, cpu }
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
pub fn frame(app: &mut App) -> Cost {
    const TURNS: u32 = 8;
    turn(app, true);
    let mut pair = || {
        let idle = turn(app, false);
        turn(app, true) - idle
    };
    (0..TURNS).map(|_| pair()).sum::<Cost>() / f64::from(TURNS)
}

/// The mean of a run of frames, after a few that let the last run's effects pass.
pub fn turn(app: &mut App, is_busy: bool) -> Cost {
    const SETTLING: usize = 5;
    mean(&frames(app, SETTLING + 25, is_busy)[SETTLING..])
}

/// So many frames, at 60 a second.
pub fn frames(app: &mut App, count: usize, is_busy: bool) -> Vec<Cost> {
    let frame = |_| {
        let mut busy = app.world_mut().resource_mut::<Busy>();
        (busy.now, busy.frames) = (is_busy, busy.frames + u32::from(is_busy));
        let (start, busy) = (Instant::now(), Stopwatch::start());
        app.update();
        busy.read()
            + while_waiting(|| {
                wait_for_gpu(app);
                // Not a sleep, after which a core is slow to wake and a game's would not be.
                while start.elapsed() < FRAME {
                    std::hint::spin_loop();
                }
            })
    };
    (0..count).map(frame).collect()
}

/// The corners of the box around every mesh. None has a transform.
pub fn bounds(app: &mut App) -> [Vec3A; 2] {
    let mut boxes = app.world_mut().query::<&Aabb>();
    let corners = boxes.iter(app.world()).map(|aabb| [aabb.min(), aabb.max()]);
    corners.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap()
}
