//! Things to drop, and a boat that drives in circles. Each has a real density, and nothing is tuned.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

/// Beyond so many toys, the oldest goes.
const MOST_TOYS: usize = 60;

#[derive(Component, Clone, Copy)]
pub enum Toy {
    Crate,
    BeachBall,
    Barrel,
    Plank,
    Stone,
    Fender,
    Ice,
}

impl Toy {
    pub const ALL: [Self; 7] = [
        Self::Crate,
        Self::BeachBall,
        Self::Barrel,
        Self::Plank,
        Self::Stone,
        Self::Fender,
        Self::Ice,
    ];

    pub fn drop(self, commands: &mut Commands, assets: &AssetServer, at: Vec3) {
        fn solid<S: Into<Mesh> + Into<Collider> + Copy>(shape: S) -> (Mesh, Collider) {
            (shape.into(), shape.into())
        }
        let ((mesh, collider), density, color) = match self {
            Self::Crate => {
                (solid(Cuboid::new(0.55, 0.35, 0.45)), 300.0, Color::srgb(0.7, 0.48, 0.24))
            }
            Self::BeachBall => (solid(Sphere::new(0.22)), 20.0, Color::srgb(0.95, 0.2, 0.15)),
            Self::Barrel => (solid(Cylinder::new(0.18, 0.55)), 450.0, Color::srgb(0.15, 0.3, 0.7)),
            Self::Plank => {
                (solid(Cuboid::new(1.1, 0.06, 0.22)), 500.0, Color::srgb(0.82, 0.66, 0.42))
            }
            Self::Stone => (solid(Sphere::new(0.12)), 2600.0, Color::srgb(0.3, 0.3, 0.32)),
            Self::Fender => (solid(Capsule3d::new(0.1, 0.4)), 150.0, Color::srgb(1.0, 0.75, 0.1)),
            Self::Ice => (solid(Cuboid::new(0.45, 0.3, 0.4)), 917.0, Color::srgb(0.9, 0.96, 1.0)),
        };
        commands.spawn((
            (self, RigidBody::Dynamic, collider, ColliderDensity(density), Buoyancy::default()),
            (Mesh3d(assets.add(mesh)), MeshMaterial3d(assets.add(StandardMaterial::from(color)))),
            Transform::from_translation(at).with_rotation(Quat::from_scaled_axis(at.zxy() * 0.7)),
            TransformInterpolation,
        ));
    }
}

pub fn tidy(mut commands: Commands, toys: Query<(Entity, Ref<Toy>)>) {
    let oldest = toys.iter().min_by_key(|(_, toy)| toy.added().get());
    if let Some((toy, _)) = oldest.filter(|_| toys.iter().len() > MOST_TOYS) {
        commands.entity(toy).despawn();
    }
}

/// 80 cm long, with its bow toward `-z`.
pub fn boat(assets: &AssetServer) -> impl Bundle {
    let side = [[0.0, 0.09, -0.42], [0.11, 0.08, -0.2], [0.14, 0.07, 0.05], [0.12, 0.07, 0.38]];
    let bilge =
        [[0.0, -0.04, -0.32], [0.07, -0.03, -0.12], [0.11, -0.03, 0.37], [0.0, -0.06, 0.36]];
    let points = side
        .into_iter()
        .chain(bilge)
        .flat_map(|[x, y, z]| [Vec3::new(x, y, z), Vec3::new(-x, y, z)]);
    let collider =
        Collider::convex_hull(&points.collect::<Vec<_>>()).expect("the points span a volume");
    let (corners, triangles) =
        collider.shape().as_convex_polyhedron().expect("it is one").to_trimesh();
    let corners: Vec<_> =
        triangles.as_flattened().iter().map(|index| corners[*index as usize]).collect();
    let mesh =
        Mesh::new(default(), default()).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
    let part = |mesh: Mesh, color: Color| {
        (Mesh3d(assets.add(mesh)), MeshMaterial3d(assets.add(StandardMaterial::from(color))))
    };
    (
        (RigidBody::Dynamic, collider, ColliderDensity(280.0), Wake, TransformInterpolation),
        part(mesh.with_computed_flat_normals(), Color::srgb(0.9, 0.25, 0.1)),
        children![(
            part(Cuboid::new(0.15, 0.1, 0.22).into(), Color::WHITE),
            Transform::from_xyz(0.0, 0.12, 0.08)
        )],
    )
}

/// Steers round a circle of this radius.
#[derive(Component)]
pub struct Motor {
    pub radius: f32,
}

pub fn drive(mut boats: Query<(Forces, &Motor, &HullForces, &Transform)>) {
    for (mut boat, Motor { radius }, _, transform) in
        boats.iter_mut().filter(|(_, _, hull, _)| hull.submerged > 0.0)
    {
        let (position, ahead) = (boat.position().xz(), (boat.rotation() * Vec3::NEG_Z).with_y(0.0));
        let course =
            Vec2::from_angle(-0.7).rotate(position.normalize_or(Vec2::X)) * *radius - position;
        let turn = course.angle_to(ahead.xz()).clamp(-1.0, 1.0);
        let (rate, spin) = (transform.scale.x.recip().sqrt(), boat.angular_velocity().y);
        boat.apply_linear_acceleration(ahead * 0.55);
        boat.apply_angular_acceleration(Vec3::Y * rate * (5.0 * turn * rate - 3.0 * spin));
    }
}
