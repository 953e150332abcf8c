//! `Bob`, which needs no physics.

use bevy::prelude::*;
use bevy_swell::{BuoyancyError, prelude::*};

use super::{at, flat};
use crate::rig::{self, Rig};

#[test]
fn a_prop_rides_the_surface_under_any_parent_and_keeps_its_place_and_heading() {
    let mut app = rig::server();
    app.add_plugins(TransformPlugin);
    let swell = Wave { direction: Vec2::ONE, wavelength: 30.0, amplitude: 1.0, ..default() };
    app.spawn(Water { waves: vec![swell], ..flat() });
    let parent = at(4.0, 9.0, 2.0)
        .with_rotation(Quat::from_scaled_axis(Vec3::new(0.2, 1.0, 0.1)))
        .with_scale(Vec3::splat(2.0));
    let placed =
        GlobalTransform::from(at(7.0, 0.0, -3.0).with_rotation(Quat::from_rotation_y(0.8)));
    let child = (placed.reparented_to(&parent.into()), ChildOf(app.spawn(parent)));
    let prop = app.spawn((Bob { span: 0.2, height: 0.5, tilt: 1.0 }, child));
    for _ in 0..2000 {
        app.update();
        let global = *app.get_mut::<GlobalTransform>(prop);
        let surface = app.water(|water| water.surface(Vec2::new(7.0, -3.0)).unwrap());
        let expected = Quat::from_rotation_arc(Vec3::Y, surface.normal) * placed.rotation();
        assert!(global.translation().abs_diff_eq(Vec3::new(7.0, surface.height + 0.5, -3.0), 2e-3));
        assert!(global.rotation().angle_between(expected) < 3e-3);
    }
}

#[test]
fn a_prop_can_be_turned_as_it_bobs_and_is_left_alone_ashore_or_with_a_bad_setting() {
    let mut app = rig::server();
    app.spawn(Water::pond());
    let turning = app.spawn(Bob::default());
    let ashore = app.spawn((Bob::default(), at(50.0, 3.0, 0.0)));
    let bad = app.spawn((Bob { span: -1.0, ..default() }, at(0.0, 3.0, 0.0)));
    let mut errors = 0;
    for _ in 0..100 {
        app.update();
        app.get_mut::<Transform>(turning).rotate_local_y(0.01);
        errors += app.messages::<BuoyancyError>().len();
    }
    let (yaw, pitch, _) = app.get_mut::<Transform>(turning).rotation.to_euler(EulerRot::YXZ);
    assert!((yaw - 1.0).abs() < 0.02 && pitch.abs() < 0.2, "{yaw} and {pitch}");
    assert_eq!(errors, 1);
    assert!([ashore, bad].iter().all(|prop| app.get_mut::<Transform>(*prop).translation.y == 3.0));
}

#[test]
fn a_prop_that_is_laid_on_its_side_ashore_stays_so_when_it_gets_to_water() {
    let mut app = rig::server();
    let lying = Quat::from_rotation_z(1.5);
    let log = app.spawn((Bob::default(), Transform::from_rotation(lying)));
    app.updates(2);
    app.spawn(flat());
    app.updates(2);
    assert!(app.get_mut::<Transform>(log).rotation.abs_diff_eq(lying, 1e-6));
}
