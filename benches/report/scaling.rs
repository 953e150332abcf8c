//! Ten times a usual size, against that size. A ratio of 0.1 or more is growth in proportion, or less.

use std::hint::black_box;

use bevy::{ecs::system::SystemState, prelude::*, time::TimeUpdateStrategy};
use bevy_swell::prelude::*;

use crate::{Times, clock::Cost, coast, timing};

fn tenfold(usual: usize, measure: impl Fn(usize) -> Cost) -> Times {
    let usual_time = measure(usual);
    [measure(10 * usual), usual_time]
}

/// So many points of a spiral that covers a disc evenly.
fn spiral(count: usize, spacing: f32) -> impl Iterator<Item = Vec2> + Clone {
    (0..count).map(move |i| Vec2::from_angle(2.4 * i as f32) * spacing * (i as f32).sqrt())
}

fn afloat(water: Water) -> App {
    let mut app = coast::server();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).world_mut().spawn(water);
    app
}

fn with_heights(count: usize) -> Water {
    let (size, points) = (Vec2::splat(900.0), UVec2::splat(count.isqrt() as u32));
    let heights = Heightmap::from_fn(size, points, |at| 9.0 - at.length() / 13.0).unwrap();
    Water { bed: Bed::Heights(heights), ..Water::ocean() }
}

pub fn preset_load() -> Times {
    tenfold(66_000, |heights| {
        let text = with_heights(heights).to_preset().unwrap();
        timing::call(|| _ = black_box(Water::from_preset(&text).unwrap()))
    })
}

pub fn preset_save() -> Times {
    tenfold(66_000, |heights| {
        let water = with_heights(heights);
        timing::call(|| _ = black_box(water.to_preset().unwrap()))
    })
}

/// A comb, all of whose teeth overlap along `x`.
pub fn outline() -> Times {
    tenfold(800, |points| {
        let teeth = (0..points - 2).map(|i| vec2(if i % 2 == 0 { 1.0 } else { 90.0 }, i as f32));
        let shape = WaterShape::polygon(teeth.chain([vec2(0.0, points as f32), Vec2::ZERO]));
        let water = Water { shape, ..default() };
        timing::call(|| water.validate().unwrap())
    })
}

/// Checking a river, and a step of one that lies in the sea for its whole length.
pub fn river(is_stepped: bool) -> Times {
    tenfold(100, |points| {
        let point = |i| vec3(40.0 * i as f32, 0.0, 9.0 * (i as f32).sin());
        let points = (0..points).map(|i| RiverPoint { position: point(i), ..default() });
        let water = Water::river(WaterShape::river(points));
        let mut app = afloat(Water::ocean());
        app.world_mut().spawn(water.clone());
        timing::call(|| if is_stepped { app.update() } else { water.validate().unwrap() })
    })
}

/// Making a hull of so many triangles, and a step of it.
pub fn hull(is_stepped: bool) -> Times {
    tenfold(9_000, |triangles| {
        let side = (triangles / 2).isqrt() as u32;
        let mesh = Sphere::new(1.0).mesh().uv(side, side).scaled_by(vec3(9.0, 6.0, 47.0));
        let mut app = afloat(Water::storm());
        let motion = HullMotion { mass: 4e6, ..default() };
        app.world_mut().spawn((Buoyancy::default(), Hull::from_mesh(&mesh).unwrap(), motion));
        timing::call(|| {
            if is_stepped { app.update() } else { _ = black_box(Hull::from_mesh(&mesh).unwrap()) }
        })
    })
}

pub fn bobs() -> Times {
    tenfold(300, |props| {
        let mut app = afloat(Water::ocean());
        let places = spiral(props, 3.0).map(|at| Transform::from_xyz(at.x, 0.0, at.y));
        app.world_mut().spawn_batch(places.map(|place| (Bob::default(), place)));
        timing::call(|| app.update())
    })
}

/// A step of so many pools, each of which is asked about.
pub fn pools() -> Times {
    tenfold(100, |pools| {
        let (mut app, places) = (coast::server(), spiral(pools, 30.0));
        let pool = |at: Vec2| (Water::pond(), Transform::from_xyz(at.x, 0.0, at.y));
        app.world_mut().spawn_batch(places.clone().map(pool));
        ask_in_each_step(&mut app, &places.collect::<Vec<_>>())
    })
}

/// A step and a thousand heights, among so many rocks that each have surf of their own.
pub fn rocks() -> Times {
    tenfold(30, |rocks| {
        let mut app = afloat(Water::ocean());
        let world = app.init_resource::<Assets<Mesh>>().world_mut();
        let rock = Mesh3d(world.add_asset(Cone::new(4.0, 6.0)));
        let place = |at: Vec2| (Seabed, rock.clone(), Transform::from_xyz(at.x, -4.0, at.y));
        world.spawn_batch(spiral(rocks, 40.0).map(place));
        ask_in_each_step(&mut app, &spiral(1000, 2.0).collect::<Vec<_>>())
    })
}

fn ask_in_each_step(app: &mut App, points: &[Vec2]) -> Cost {
    let mut state = SystemState::<WaterQuery>::new(app.world_mut());
    timing::call(|| {
        app.update();
        let water = state.get(app.world()).unwrap();
        assert!(points.iter().filter_map(|at| water.height(*at)).count() > points.len() / 2);
    })
}

/// A level ray of so many metres that just clears the crests, which is the most that one can cost.
pub fn ray() -> Times {
    tenfold(200, |metres| level_ray(metres as f32, 0))
}

/// That ray with rings in sixteen places 10 km away, against none.
pub fn ray_far_from_splashes() -> Times {
    [16, 0].map(|splashes| level_ray(200.0, splashes))
}

fn level_ray(metres: f32, splashes: usize) -> Cost {
    let mut app = afloat(Water::ocean());
    app.update();
    for at in spiral(splashes, 200.0) {
        app.world_mut().trigger(Splash::new(vec3(at.x, 0.0, 1e4 + at.y), 1.5));
    }
    app.world_mut().resource_mut::<WaterClock>().pause();
    app.update();
    let mut state = SystemState::<WaterQuery>::new(app.world_mut());
    let water = state.get(app.world()).unwrap();
    let ray = Ray3d::new(Vec3::Y * 2.3, Dir3::new(vec3(3.0, 0.0, 1.0)).unwrap());
    timing::call(|| assert!(water.cast_ray(ray, metres).is_none()))
}

/// A step and a thousand heights in one place, on a sea with so many modifiers. One of them moves.
pub fn modifiers() -> Times {
    tenfold(100, |count| {
        let mut app = afloat(Water::ocean());
        let place =
            |at: Vec2| (WaterModifier::whirlpool(9.0, 1.0), Transform::from_xyz(at.x, 0.0, at.y));
        app.world_mut().spawn_batch(spiral(count, 40.0).map(place));
        app.add_systems(Update, |mut modifiers: Query<&mut Transform, With<WaterModifier>>| {
            modifiers.iter_mut().take(1).for_each(|mut it| it.rotate_y(0.01));
        });
        ask_in_each_step(&mut app, &spiral(1000, 2.0).collect::<Vec<_>>())
    })
}
