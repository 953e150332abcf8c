//! Queries, against bevy_water's. Times are for 1,000 of them.
//!
//! The two have different waves, so their results cannot be compared. Each is checked to vary.

use std::hint::black_box;

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_swell::prelude::*;
use bevy_water::WaterParam;

use crate::{Times, clock::Cost, timing};

const BATCH: usize = 1000;

pub fn one() -> Times {
    [
        ours(Water::ocean(), |water, points| {
            points.iter().map(|at| water.height(*at).unwrap()).sum()
        }),
        heights(),
    ]
}

pub fn storm() -> Times {
    [
        ours(Water::storm(), |water, points| {
            points.iter().map(|at| water.height(*at).unwrap()).sum()
        }),
        heights(),
    ]
}

pub fn batch() -> Times {
    let mut surfaces = vec![None; BATCH];
    let ours = ours(Water::ocean(), |water, points| {
        water.surfaces(points, &mut surfaces);
        surfaces.iter().flatten().map(|surface| surface.height + surface.normal.x).sum()
    });
    [ours, heights_and_normals()]
}

/// Ten at a time, each ten at the time of a new 64 Hz step, so the transforms are counted too.
pub fn few() -> Times {
    let mut time = 0.0;
    let ours = ours(Water::ocean(), |water, points| {
        let step = |points: &[Vec2]| {
            time += 1.0 / 64.0;
            let water = water.at(time);
            points.iter().map(|at| water.height(*at).unwrap()).sum::<f32>()
        };
        points.chunks(10).map(step).sum()
    });
    [ours, heights()]
}

/// With the velocity 2 m down as well, which bevy_water does not have.
pub fn velocity() -> Times {
    let sample =
        |water: &WaterQuery, at: &Vec2| water.sample(at.extend(-2.0).xzy()).unwrap().velocity.x;
    [
        ours(Water::ocean(), |water, points| points.iter().map(|at| sample(water, at)).sum()),
        heights_and_normals(),
    ]
}

/// From 5 m up and 10 degrees down. bevy_water has no ray cast, so its side is one height and normal.
pub fn ray() -> Times {
    let direction = Dir3::new(Vec3::new(0.6, -0.176, 0.8)).unwrap();
    let cast = |water: &WaterQuery, at: &Vec2| {
        water.cast_ray(Ray3d::new(at.extend(5.0).xzy(), direction), f32::INFINITY).unwrap().distance
    };
    [
        ours(Water::ocean(), |water, points| points.iter().map(|at| cast(water, at)).sum()),
        heights_and_normals(),
    ]
}

fn ours(water: Water, mut ask: impl FnMut(&WaterQuery, &[Vec2]) -> f32) -> Cost {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WaterPlugin)).world_mut().spawn(water);
    app.update();
    let mut state = SystemState::<WaterQuery>::new(app.world_mut());
    let water = state.get(app.world()).unwrap();
    scattered(|points| ask(&water, points))
}

pub fn heights() -> Cost {
    theirs(|water, at| water.wave_height(at))
}

fn heights_and_normals() -> Cost {
    theirs(|water, at| water.wave_height(at) + water.wave_normal(at).x)
}

fn theirs(ask: fn(&WaterParam, Vec3) -> f32) -> Cost {
    let mut app = timing::app(|app| _ = app.add_plugins(bevy_water::WaterPlugin));
    app.update();
    let mut state = SystemState::<WaterParam>::new(app.world_mut());
    let water = state.get(app.world()).unwrap();
    scattered(|points| points.iter().map(|at| ask(&water, at.extend(0.0).xzy())).sum())
}

/// The median milliseconds for a batch. No two batches in a row have a point in common, and each is
/// spread over 200 m.
fn scattered(mut ask: impl FnMut(&[Vec2]) -> f32) -> Cost {
    let step = bevy::math::DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
    let points: Vec<_> =
        (0..200_000).map(|i| (step * f64::from(i)).fract().as_vec2() * 200.0).collect();
    let (mut batches, mut last) = (points.chunks(BATCH).cycle(), f32::NAN);
    timing::call(|| {
        let total = black_box(ask(batches.next().unwrap()));
        assert!(total.is_finite() && total != std::mem::replace(&mut last, total));
    })
}
