//! What can be a hull, and what is said of the rest.

use std::f32::consts::PI;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::{BuoyancyError, HullError, prelude::*};
use proptest::prelude::*;

use super::{Tank, at, wigley};
use crate::rig::{Rig, seeded};

#[test]
fn shapes_and_meshes_have_their_volumes() {
    let torus = Torus::new(1.0, 2.0).mesh().major_resolution(64).minor_resolution(48).build();
    for (hull, volume) in [
        (Hull::cuboid(Vec3::new(0.01, 50.0, 400.0)), 200.0),
        (Hull::sphere(0.003), 4.0 / 3.0 * PI * 27e-9),
        (Hull::capsule(1.0, 3.0), 13.0 / 3.0 * PI),
        (Hull::cylinder(2.0, 0.1), 0.4 * PI),
        (Hull::cone(1.0, 3.0), PI),
        (Hull::from_mesh(&torus), 0.75 * PI * PI),
        (Hull::from_mesh(&Mesh::from(Cuboid::default()).with_duplicated_vertices()), 1.0),
    ] {
        let found = hull.unwrap().volume();
        assert!((found / volume - 1.0).abs() < 0.005, "{found} for {volume}");
    }
}

#[test]
fn each_fault_of_a_hull_is_named() {
    let (vertices, triangles) = wigley(4.0, 1.0, 0.5);
    let flip = |[a, b, c]: [u32; 3]| [a, c, b];
    let is_deck =
        |triangle: &[u32; 3]| triangle.iter().all(|index| vertices[*index as usize].y == 0.5);
    let fault = |triangles: Vec<[u32; 3]>| Hull::new(&vertices, &triangles).unwrap_err();
    let each = || triangles.iter().copied();
    assert_eq!(fault(each().filter(|triangle| !is_deck(triangle)).collect()), HullError::Open);
    assert_eq!(
        fault(each().map(|it| if is_deck(&it) { flip(it) } else { it }).collect()),
        HullError::Open
    );
    assert_eq!(fault(each().map(flip).collect()), HullError::InsideOut);
    assert_eq!(fault(each().chain(each().map(flip)).collect()), HullError::Flat);
    assert_eq!(fault(Vec::new()), HullError::Flat);
    let tube = Cylinder::default().mesh().without_caps().build();
    assert_eq!(Hull::from_mesh(&tube).unwrap_err(), HullError::Open);
    assert_eq!(Hull::cuboid(Vec3::new(1.0, 0.0, 1.0)).unwrap_err(), HullError::Flat);

    for (hull, cause) in [
        (Hull::new(&vertices, &[[0, 1, 99_999]]), "`index` is 99999"),
        (Hull::new(&vertices, &vec![[0; 3]; 100_001]), "`triangles.len()` is 100001"),
        (Hull::cuboid(Vec3::NAN), "NaN"),
        (Hull::sphere(-1.0), "`radius` is -1"),
        (Hull::sphere(1500.0), "from 0.001 to 2000"),
    ] {
        let message = hull.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_bad_collider_or_setting_is_reported_once_and_nothing_turns_nan() {
    let mut tank = Tank::calm(64.0);
    let (vertices, triangles) = wigley(4.0, 1.0, 0.5);
    let open =
        tank.launch(Collider::trimesh(vertices, triangles[300..].into()), 400.0, at(0.0, 0.0, 0.0));
    let line = tank.launch(
        Collider::polyline(vec![Vec3::ZERO, Vec3::ONE], None),
        400.0,
        at(20.0, 0.0, 0.0),
    );
    let raft = tank.launch(Collider::round_cuboid(2.0, 0.4, 2.0, 0.1), 500.0, at(40.0, 0.0, 0.0));
    tank.add(raft, Buoyancy { relative_density: Some(0.5), ..default() });
    tank.add(line, Mass(1.0));
    let bare = tank.app.spawn((RigidBody::Dynamic, Mass(1.0), Buoyancy::default()));
    let mut errors = tank.watch(0.5, |tank| tank.messages::<BuoyancyError>()).concat();
    tank.app.get_mut::<Buoyancy>(raft).drag = f32::NAN;
    errors.extend(tank.watch(5.0, |tank| tank.messages()).concat());

    assert_eq!(errors.len(), 4, "{errors:?}");
    for (body, cause) in
        [(open, "is open"), (bare, "no hull"), (line, "Polyline collider"), (raft, "`drag` is NaN")]
    {
        assert!(
            errors.iter().any(|error| error.entity == body && error.to_string().contains(cause))
        );
        assert!(tank.position(body).is_finite());
    }
    assert!(tank.position(raft).y.abs() < 0.01 && tank.position(open).y < -100.0);
}

#[test]
fn a_hull_follows_its_collider() {
    let mut tank = Tank::calm(64.0);
    let body = tank.launch(Collider::sphere(1.0), 500.0, at(0.0, 0.0, 0.0));
    let volume = |tank: &mut Tank| {
        tank.run(0.1);
        tank.get::<Hull>(body).volume()
    };
    assert!((volume(&mut tank) - 4.19).abs() < 0.02);
    tank.add(body, Collider::cuboid(1.0, 1.0, 1.0));
    assert_eq!(volume(&mut tank), 1.0);
    tank.app.get_mut::<Transform>(body).scale = Vec3::new(1.0, 2.0, 3.0);
    assert!((volume(&mut tank) - 6.0).abs() < 1e-3);
    tank.add(body, Hull::cuboid(Vec3::splat(2.0)).unwrap());
    assert_eq!(volume(&mut tank), 8.0);
}

#[test]
fn the_limit_counts_the_triangles_that_were_given() {
    let container = Hull::cuboid(Vec3::splat(10.0)).unwrap();
    let stack = (0..100).map(|index| (at(11.0 * index as f32, 0.0, 0.0), &container));
    assert!((Hull::compound(stack).unwrap().volume() - 1e5).abs() < 1.0);
}

#[test]
fn a_body_floats_once_its_scale_is_mended() {
    let mut app = crate::rig::server();
    app.spawn(super::flat());
    let motion = HullMotion { transform: Transform::from_scale(Vec3::NAN), mass: 9.0, ..default() };
    let body = app.spawn((Buoyancy::default(), Hull::cuboid(Vec3::ONE).unwrap(), motion));
    let errors: usize =
        (0..4).map(|_| (app.update(), app.messages::<BuoyancyError>().len()).1).sum();
    app.get_mut::<HullMotion>(body).transform.scale = Vec3::ONE;
    app.updates(2);
    assert_eq!((errors, app.get_mut::<HullForces>(body).submerged), (1, 0.5));
}

proptest! {
    #![proptest_config(seeded(200))]

    /// What is under the surface and what would be with the hull upside down make up the whole.
    #[test]
    fn the_wet_and_dry_parts_add_up(size in [0.01_f32..30.0, 0.01_f32..30.0, -30.0_f32..-0.01], turn in [-2.0_f32..2.0, -2.0..2.0, -2.0..2.0], share in -1.0_f32..1.0) {
        let (hull, scale) = (Hull::cuboid(Vec3::ONE).unwrap(), Vec3::from(size));
        let upright = Transform { translation: Vec3::Y * share * scale.length() / 2.0, rotation: Quat::from_scaled_axis(turn.into()), scale };
        let flipped = Transform::from_rotation(Quat::from_rotation_x(PI)) * upright;
        let volume = |transform| hull.hydrostatics(transform).unwrap().map_or(0.0, |part| part.volume);
        prop_assert!(((volume(upright) + volume(flipped)) / -scale.element_product() - 1.0).abs() < 0.01);
    }
}
