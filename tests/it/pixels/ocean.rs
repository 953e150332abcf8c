//! The ocean as the GPU draws it, read from the depth buffer.

use bevy::{
    core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass},
    prelude::*,
    time::TimeUpdateStrategy,
};
use bevy_swell::prelude::*;

use super::{
    capture::{self, PIXELS, Prepass},
    motion::vectors,
};
use crate::{
    headless::FRAME,
    ocean::rms,
    rig::{self, GpuOptions, Rig},
};

pub fn ocean(options: GpuOptions, water: Water) -> (App, Entity) {
    let mut app = rig::gpu(options, |app| _ = app.add_plugins((capture::plugin, WaterPlugin)));
    let (camera, _) = app.camera(Vec3::splat(5.0), PIXELS);
    app.world_mut().entity_mut(camera).insert(DepthPrepass);
    app.spawn(water);
    capture::settle(&mut app);
    (app, camera)
}

/// Runs a frame. Gives the water as it was queried in it, and where each pixel's water was drawn.
pub fn draw(
    app: &mut App,
    camera: Entity,
    transform: Transform,
) -> (bevy_swell::WaterSnapshot, Vec<Option<Vec3>>) {
    *app.get_mut::<Transform>(camera) = transform;
    capture::wanted(app).prepass = Some(Prepass::Depth);
    app.update();
    let water = app.water(|water| water.snapshot());
    let view_from_clip = app.get_mut::<Camera>(camera).clip_from_view().inverse();
    let depths = capture::take(app).remove(0).into_iter().map(f32::from_le_bytes);
    let point = |(depth, i): (f32, u32)| {
        let pixel = (UVec2::new(i % PIXELS, i / PIXELS).as_vec2() + 0.5) / PIXELS as f32;
        let clip = Vec3::new(2.0 * pixel.x - 1.0, 1.0 - 2.0 * pixel.y, depth);
        (depth > 0.0).then(|| transform.transform_point(view_from_clip.project_point3(clip)))
    };
    (water, depths.zip(0..).map(point).collect())
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_drawn_sea_is_the_queried_sea_with_the_clock_running() {
    for (pipelined, place, time) in
        [(false, Vec3::ZERO, 0.0), (true, Vec3::new(1e5, 0.0, 0.0), 3.6e6)]
    {
        let (mut app, camera) = ocean(GpuOptions { pipelined, ..default() }, Water::ocean());
        app.clock().set_seconds(time);
        let (mut near, mut far) = (Vec::new(), Vec::new());
        for frame in 0..12 {
            let eye = place + Vec3::new(frame as f32 * 31.0, [2.0, 5.5, 12.0][frame % 3], 0.0);
            let toward = Vec2::from_angle(frame as f32).extend(-0.33).xzy();
            let (water, points) = draw(
                &mut app,
                camera,
                Transform::from_translation(eye).looking_to(toward, Vec3::Y),
            );
            for point in points.into_iter().flatten() {
                let error = || point.y - water.height(point.xz()).unwrap();
                match point.distance(eye) {
                    ..15.0 => near.push(error()),
                    180.0..220.0 => far.push(error()),
                    _ => {}
                }
            }
        }
        assert!(near.len() > 100_000 && far.len() > 1000);
        let worst = near.iter().fold(0.0, |worst, error| error.abs().max(worst));
        let (near, far) = (rms(near), rms(far));
        println!(
            "{place}: {near} m RMS and {worst} m at worst within 15 m, and {far} m RMS at 200 m"
        );
        assert!(near < 0.015 && worst < 0.06 && far < 0.12);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn every_pixel_below_the_horizon_is_water_from_any_height_100_km_out() {
    let (mut app, camera) = ocean(default(), Water::ocean());
    for (above, turn) in [0.3, 3.0, 40.0, 400.0, 2000.0].into_iter().zip(0..) {
        for place in [Vec2::ZERO, Vec2::new(1e5, -1e5)] {
            let eye = place.extend(app.water(|water| water.height(place).unwrap()) + above).xzy();
            let level =
                Transform::from_translation(eye).with_rotation(Quat::from_rotation_y(turn as f32));
            let (_, points) = draw(&mut app, camera, level);
            let holes = points[points.len() / 2..].iter().filter(|point| point.is_none()).count();
            assert_eq!(holes, 0, "from {eye}");
        }
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn motion_vectors_follow_the_water_under_a_still_camera_and_a_moving_one() {
    // Any other choppiness draws more or less sway than the water's true velocity has.
    let sea = Water::ocean().sea.map(|sea| Sea { choppiness: 1.0, ..sea });
    let (mut app, camera) = ocean(default(), Water { sea, ..Water::ocean() });
    app.world_mut().entity_mut(camera).insert(MotionVectorPrepass);
    let start = Transform::from_xyz(0.0, 5.0, 0.0).looking_to(Vec3::new(1.0, -1.0, 0.2), Vec3::Y);
    for step in [Vec3::ZERO, Vec3::new(0.02, 0.0, 0.03)] {
        let end = start.with_translation(start.translation + step);
        app.clock().set_seconds(10.0);
        let (water, points) = draw(&mut app, camera, end);

        *app.get_mut::<Transform>(camera) = start;
        capture::settle(&mut app);
        app.clock().set_seconds(water.seconds() - 2.0 * FRAME.as_secs_f64());
        app.update();
        *app.get_mut::<Transform>(camera) = end;
        capture::wanted(&mut app).prepass = Some(Prepass::Motion);
        app.update();
        assert!((app.clock().seconds() - water.seconds()).abs() < 1e-9);
        let drawn = capture::take(&mut app).remove(0);

        let lens = app.get_mut::<Camera>(camera).clone();
        let pixel = |from: Transform, point| lens.world_to_viewport(&from.into(), point).unwrap();
        let (mut motions, mut errors) = (Vec::new(), Vec::new());
        for (point, drawn) in points.into_iter().map(Option::unwrap).zip(vectors(&drawn)) {
            let moved = water.sample(point + Vec3::Y).unwrap().velocity * FRAME.as_secs_f32();
            motions.push((pixel(end, point) - pixel(end, point - moved)).length());
            errors.push(drawn.distance(pixel(end, point) - pixel(start, point - moved)));
        }
        let (motion, error) = (rms(motions), rms(errors));
        println!("the water moves {motion} pixels, and its vectors are {error} off");
        assert!(motion > 0.2 && error < 0.15 * motion);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn rings_are_drawn_where_they_are_queried_in_a_pool_and_on_endless_water() {
    for shape in [WaterShape::rectangle(16.0, 12.0), WaterShape::Endless] {
        let (mut app, camera) = ocean(default(), Water { shape, current: Vec2::X, ..default() });
        app.world_mut().trigger(Splash::new(Vec3::new(0.5, 0.0, 1.0), 0.8));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(10 * FRAME)).updates(5);
        let view = Transform::from_xyz(0.0, 7.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y);
        let (water, points) = draw(&mut app, camera, view);
        let points = || points.iter().flatten();
        let errors = rms(points().map(|point| point.y - water.height(point.xz()).unwrap()));
        let heights = rms(points().map(|point| point.y));
        assert!(heights > 0.04 && errors < 0.1 * heights, "{errors} m of {heights}");
    }
}
