//! Where bodies are, and what queries say of them, with no renderer.

use std::f32::consts::FRAC_PI_2;

use super::*;
use crate::rig::server;

fn flat(x: f32, z: f32) -> Water {
    Water { shape: WaterShape::rectangle(x, z), ..default() }
}

#[test]
fn the_classic_patch_has_its_reference_heights() {
    let mut app = server();
    app.spawn(classic());
    app.update();
    for (x, z, time, expected) in
        [(-4.0, -4.0, 0.0, 0.170282), (4.0, 4.0, 1.5, 0.395996), (4.0, -4.0, 100.0, -0.091233)]
    {
        app.clock().set_seconds(time);
        let height = app.water(|water| water.height(Vec2::new(x, z))).unwrap();
        assert!((height - expected).abs() < 1e-6, "{height} at {time} s");
    }
}

#[test]
fn there_is_no_height_where_there_is_no_water() {
    let mut app = server();
    assert_eq!(app.water(|water| water.height(Vec2::ZERO)), None);
    let body = app.spawn(classic());
    app.update();
    for point in [Vec2::new(4.01, 0.0), Vec2::new(0.0, -4.01), Vec2::NAN, Vec2::INFINITY] {
        assert_eq!(app.water(|water| water.height(point)), None, "{point}");
    }
    assert_eq!(app.water(|water| water.sample(Vec3::new(0.0, f32::NAN, 0.0))), None);

    app.world_mut().entity_mut(body).remove::<Water>();
    assert_eq!(app.water(|water| water.height(Vec2::ZERO)), None);
    app.world_mut().entity_mut(body).insert(classic());
    app.update();
    assert!(app.water(|water| water.height(Vec2::ZERO)).is_some());
    app.world_mut().despawn(body);
    assert_eq!(app.water(|water| water.height(Vec2::ZERO)), None);
}

#[test]
fn a_transform_moves_turns_and_stretches_the_extent_but_not_the_waves() {
    let mut app = server();
    let parent = app.spawn(
        Transform::from_xyz(100.0, 5.0, -50.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2)),
    );
    let tilted = Transform::from_xyz(10.0, 1.0, 0.0).with_rotation(Quat::from_rotation_x(0.3));
    app.spawn((classic(), tilted.with_scale(Vec3::new(3.0, 7.0, 0.5)), ChildOf(parent)));
    app.updates(30);
    let time = app.clock().seconds();

    // The body's +x is the world's -z, and its +z is the world's +x.
    let world = |x: f32, z: f32| Vec3::new(100.0 + z, 6.0, -60.0 - x);
    for (x, z) in [(0.0, 0.0), (11.9, 1.9), (-7.0, -1.0)] {
        let sample = app.water(|water| water.sample(world(x, z).with_y(9.0))).unwrap();
        let formula = |dx: f64, dz: f64, dt: f64| {
            classic_formula(f64::from(x) + dx, f64::from(z) + dz, time + dt)
        };
        let rate = |dx: f64, dz: f64, dt: f64| {
            ((formula(dx, dz, dt) - formula(-dx, -dz, -dt)) / 2e-4) as f32
        };
        assert!((sample.height - 6.0 - formula(0.0, 0.0, 0.0) as f32).abs() < 1e-4);
        let normal = Vec3::new(-rate(0.0, 1e-4, 0.0), 1.0, rate(1e-4, 0.0, 0.0)).normalize();
        assert!(sample.normal.distance(normal) < 1e-3);
        assert!(sample.velocity.distance(Vec3::Y * rate(0.0, 0.0, 1e-4)) < 1e-3);
    }
    for (x, z) in [(12.1, 0.0), (0.0, 2.1)] {
        assert_eq!(app.water(|water| water.sample(world(x, z))), None);
    }
}

#[test]
fn a_mirrored_or_flattened_body_keeps_its_outline() {
    for scale in [
        Vec3::new(-1.0, 1.0, 1.0),
        Vec3::new(1.0, 1.0, -1.0),
        Vec3::new(1.0, -1.0, 1.0),
        Vec3::new(1.0, 0.0, 1.0),
    ] {
        let (mut app, rotation) = (server(), Quat::from_rotation_y(0.5));
        app.spawn((flat(20.0, 2.0), Transform::from_rotation(rotation).with_scale(scale)));
        app.update();
        let mut is_wet = |x, z| {
            app.water(|water| water.height((rotation * Vec3::new(x, 0.0, z)).xz())).is_some()
        };
        assert!(is_wet(9.9, 0.9) && is_wet(-9.9, 0.9) && !is_wet(9.9, 1.1), "{scale}");
    }
}

#[test]
fn height_is_the_topmost_surface_and_a_sample_is_of_the_water_around_the_point() {
    let mut app = server();
    let sea = app.spawn(flat(100.0, 100.0));
    let tank =
        app.spawn((Water { depth: 8.0, ..flat(4.0, 4.0) }, Transform::from_xyz(0.0, 10.0, 0.0)));
    app.update();
    assert_eq!(
        app.water(|water| [water.height(Vec2::ZERO), water.height(Vec2::splat(9.0))]),
        [Some(10.0), Some(0.0)]
    );
    for (y, body, submerged) in
        [(50.0, tank, false), (2.5, tank, true), (1.5, sea, false), (-30.0, sea, true)]
    {
        let sample = app.water(|water| water.sample(Vec3::Y * y)).unwrap();
        assert_eq!((sample.body, sample.submerged), (body, submerged), "at {y} m");
    }
}

#[test]
fn steep_waves_never_leave_the_outline_dry() {
    let mut app = server();
    app.spawn(Water::pond());
    for _ in 0..120 {
        app.update();
        assert!(app.water(|water| water.height(Vec2::new(8.0, -8.0))).is_some());
    }
}

#[test]
fn the_plugins_systems_have_one_order() {
    use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings};
    let mut app = server();
    app.configure_schedules(ScheduleBuildSettings {
        ambiguity_detection: LogLevel::Error,
        ..default()
    });
    app.spawn(classic());
    app.updates(3);
    assert!(
        app.world()
            .resource::<bevy::diagnostic::DiagnosticsStore>()
            .get_measurement(&WaterPlugin::CPU_TIME)
            .unwrap()
            .value
            > 0.0
    );
}
