//! Where bodies come to rest.

use std::f32::consts::{FRAC_PI_2, PI};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::{Tank, at, flat, peak, wigley};
use crate::rig::Rig;

#[test]
fn a_flat_box_sinks_by_its_density_over_the_waters() {
    let mut tank = Tank::new(Water { density: 1025.0, tide: 0.7, ..flat() }, 64.0);
    let cases = [(0.05, 1.0), (0.3, 1.0), (0.6, 1.0), (0.95, 1.0), (0.5, 0.02), (0.5, 12.0)];
    let boxes = cases.into_iter().zip(0_u8..).map(|((ratio, height), index)| {
        let collider = Collider::cuboid(5.0 * height, height, 4.0 * height);
        (
            tank.launch(collider, 1025.0 * ratio, at(100.0 * f32::from(index), 0.7, 0.0)),
            ratio,
            height,
        )
    });
    let boxes: Vec<_> = boxes.collect();
    tank.run(50.0);
    for (body, ratio, height) in boxes {
        let draft = 0.7 - (tank.position(body).y - height / 2.0);
        assert!((draft / (ratio * height) - 1.0).abs() < 0.01, "{draft} m of {height} at {ratio}");
        assert!((tank.get::<HullForces>(body).submerged / ratio - 1.0).abs() < 0.01);
    }
}

#[test]
fn round_and_compound_shapes_float_at_their_drafts() {
    let mut tank = Tank::calm(64.0);
    // The volumes under water of a sphere and of a long circle, both of radius 1.
    let cap = |draft: f32| PI * draft * draft * (1.0 - draft / 3.0);
    let segment =
        |draft: f32| (1.0 - draft).acos() - (1.0 - draft) * (draft * (2.0 - draft)).sqrt();
    let lying = Quat::from_rotation_x(FRAC_PI_2);
    let mut bodies = Vec::new();
    for draft in [0.3, 1.0, 1.5] {
        let log = || Collider::cylinder(1.0, 8.0);
        let catamaran =
            Collider::compound([-4.0, 4.0].map(|x| (Vec3::X * x, Quat::IDENTITY, log())).into());
        let corners = (0..8).map(|i| {
            (UVec3::new(i & 1, i >> 1 & 1, i >> 2).as_vec3() - 0.5) * Vec3::new(8.0, 8.0, 2.0)
        });
        let shapes = [
            (Collider::sphere(1.0), cap(draft) / cap(2.0)),
            (log(), segment(draft) / PI),
            (
                Collider::capsule(1.0, 6.0),
                (cap(draft) + 6.0 * segment(draft)) / (cap(2.0) + 6.0 * PI),
            ),
            (catamaran, segment(draft) / PI),
            (Collider::convex_hull(&corners.collect::<Vec<_>>()).unwrap(), draft / 2.0),
        ];
        for (collider, share) in shapes {
            let place = at(30.0 * bodies.len() as f32, 1.1 - draft, 0.0).with_rotation(lying);
            bodies.push((tank.launch(collider, 1000.0 * share, place), draft));
        }
    }
    tank.run(30.0);
    for (index, (body, draft)) in bodies.into_iter().enumerate() {
        let found = 1.0 - tank.position(body).y;
        assert!((found / draft - 1.0).abs() < 0.01, "shape {index}: {found} for {draft}");
    }
}

#[test]
fn a_square_bar_takes_each_of_its_five_attitudes() {
    let mut tank = Tank::calm(64.0);
    let attitudes = [(0.1, 0.0), (0.25, 26.6), (0.5, 45.0), (0.75, 26.6), (0.9, 0.0)];
    let bars = attitudes.map(|(ratio, _)| {
        let askew = at(100.0 * ratio, 0.0, 0.0).with_rotation(Quat::from_rotation_z(0.25));
        tank.launch(Collider::cuboid(0.5, 0.5, 5.0), 1000.0 * ratio, askew)
    });
    tank.run(90.0);
    for (bar, (ratio, expected)) in bars.into_iter().zip(attitudes) {
        let up = tank.get::<Rotation>(bar).0.inverse() * Vec3::Y;
        let tilt = up.xy().abs().max_element().min(1.0).acos().to_degrees();
        assert!((tilt - expected).abs() < 2.0, "{tilt} degrees at {ratio}");
    }
}

#[test]
fn the_wigley_hull_has_its_volume_waterplane_and_metacentre() {
    for length in [2.0, 100.0] {
        let (beam, draft) = (length / 10.0, length / 16.0);
        let (vertices, triangles) = wigley(length, beam, draft);
        let hull = Hull::new(&vertices, &triangles).unwrap();
        let found = hull.hydrostatics(at(3.0, 0.0, -40.0)).unwrap().unwrap();
        for (found, expected) in [
            (found.volume, 4.0 * length * beam * draft / 9.0),
            (found.waterplane_area, 2.0 * length * beam / 3.0),
            (found.centre_of_buoyancy.y + draft, 5.0 * draft / 8.0),
            (found.metacentric_radii.x, 3.0 * beam * beam / (35.0 * draft)),
        ] {
            assert!((found / expected - 1.0).abs() < 0.02, "{found} for {expected}");
        }
        assert_eq!(hull.hydrostatics(at(0.0, 1.01 * draft, 0.0)), Ok(None));
    }
}

#[test]
fn a_turned_scaled_and_parented_body_with_an_offset_mass_floats_as_its_plain_twin() {
    let mut tank = Tank::calm(64.0);
    *tank.app.get_mut(tank.water) = at(5.0, 2.0, 9.0).with_rotation(Quat::from_rotation_y(1.0));
    let plain = tank.launch(Collider::cuboid(4.0, 1.0, 6.0), 400.0, at(0.0, 2.0, 0.0));
    tank.add(plain, CenterOfMass::new(0.3, 0.0, 0.0));

    let dock =
        at(40.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(2.0)).with_scale(Vec3::splat(2.0));
    let dock = tank.app.spawn(dock);
    let body = |x| {
        (
            RigidBody::Dynamic,
            Buoyancy::default(),
            at(x, 0.5, 0.0),
            ChildOf(dock),
            NoAutoCenterOfMass,
            CenterOfMass::new(0.3, 0.0, 0.0),
        )
    };
    let halved = tank.app.spawn(body(0.0));
    for z in [-0.75, 0.75] {
        let half = at(0.0, 0.0, z)
            .with_rotation(Quat::from_rotation_z(FRAC_PI_2))
            .with_scale(Vec3::new(0.5, 2.0, 1.5));
        tank.app.spawn((
            Collider::cuboid(1.0, 1.0, 1.0),
            ColliderDensity(400.0),
            half,
            ChildOf(halved),
        ));
    }
    tank.app.spawn((Collider::sphere(9.0), Sensor, ChildOf(halved)));
    let own_hull = tank.app.spawn(body(10.0));
    tank.add(
        own_hull,
        (Hull::cuboid(Vec3::new(2.0, 0.5, 3.0)).unwrap(), Collider::sphere(1.0), Mass(9600.0)),
    );
    tank.run(30.0);

    let attitude =
        |body| (tank.get::<Rotation>(body).0.inverse() * Vec3::Y).extend(tank.position(body).y);
    // The metacentre is 3.33 m over the centre of buoyancy, which is 0.3 m under the centre of mass.
    assert!(
        (attitude(plain).x / attitude(plain).y + 0.3 / 3.03).abs() < 0.002,
        "{}",
        attitude(plain)
    );
    for body in [halved, own_hull] {
        assert!(attitude(body).abs_diff_eq(attitude(plain), 0.002), "{}", attitude(body));
    }
}

#[test]
fn a_body_with_avians_default_density_floats_and_a_relative_density_overrules_any() {
    let mut tank = Tank::calm(64.0);
    let plain =
        tank.app.spawn((RigidBody::Dynamic, Collider::cuboid(2.0, 1.0, 2.0), Buoyancy::default()));
    let lead = tank.launch(Collider::cuboid(3.0, 1.0, 3.0), 11_000.0, at(9.0, 0.0, 0.0));
    tank.add(lead, Buoyancy { relative_density: Some(0.7), ..default() });
    tank.run(20.0);
    assert!(
        (tank.position(plain).y - 0.3).abs() < 0.002 && (tank.position(lead).y + 0.2).abs() < 0.002
    );
}

#[test]
fn cargo_sinks_a_light_raft_by_its_own_weight_at_any_step() {
    for (hertz, density, cargo) in [
        (30.0, 30.0, 240.0),
        (30.0, 100.0, 240.0),
        (240.0, 100.0, 240.0),
        (30.0, 100.0, 1000.0),
        (64.0, 30.0, 1000.0),
    ] {
        let mut tank = Tank::calm(hertz);
        let expected = (density + cargo / 2.25) / 1000.0;
        let y = 0.145 - 0.25 * expected;
        let raft = tank.launch(Collider::cuboid(3.0, 0.25, 3.0), density, at(0.0, y, 0.0));
        tank.app.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(1.0, 0.2, 1.0),
            Mass(cargo),
            at(0.0, y + 0.225, 0.0),
        ));
        tank.run(20.0);
        let errors =
            tank.watch(1.0, |tank| tank.get::<HullForces>(raft).submerged / expected - 1.0);
        assert!(peak(errors.clone()) < 0.01, "{cargo} kg at {hertz} Hz: {errors:?}");
    }
}

#[test]
fn pausing_the_physics_or_the_water_leaves_a_raft_at_rest() {
    let mut tank = Tank::new(Water { current: Vec2::X, ..flat() }, 64.0);
    tank.clock().pause();
    let raft = tank.launch(Collider::cuboid(2.0, 0.2, 2.0), 500.0, at(0.0, 0.0, 0.0));
    tank.run(2.0);
    tank.app.world_mut().resource_mut::<Time<Physics>>().pause();
    tank.run(0.5);
    assert!(tank.get::<LinearVelocity>(raft).length() < 1e-3);
}

#[test]
fn a_body_floats_in_the_water_that_it_is_in_and_falls_past_the_rest() {
    let mut tank = Tank::calm(64.0);
    tank.app.spawn((Water { depth: 2.0, ..default() }, at(0.0, 20.0, 0.0)));
    let raft = || Collider::cuboid(2.0, 0.5, 2.0);
    let places = [at(0.0, 22.0, 0.0), at(3.0, 17.6, 0.0), at(12.0, 22.0, 0.0)];
    let rafts = places.map(|place| tank.launch(raft(), 500.0, place));
    tank.run(25.0);
    for (raft, level) in rafts.into_iter().zip([20.0, 0.0, 0.0]) {
        assert!((tank.position(raft).y - level).abs() < 0.01, "{}", tank.position(raft));
    }
}
