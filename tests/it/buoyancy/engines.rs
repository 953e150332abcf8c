//! One way to set up a scene for either engine, so that both pass the same tests.

use avian3d::prelude as avian;
use bevy::prelude::*;
use bevy_rapier3d::prelude as rapier;
use bevy_swell::prelude::*;

use super::{BOAT, BOAT_DENSITY, Tank, assert_near, at, flat};
use crate::rig::Rig;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Avian,
    Rapier,
    /// In `PostUpdate`, with a step for each frame.
    DefaultRapier,
}

pub const ENGINES: [Engine; 2] = [Engine::Avian, Engine::Rapier];

#[derive(Clone)]
pub enum Shape {
    Cuboid(Vec3),
    Sphere(f32),
    Convex(Vec<Vec3>),
    Mesh(Vec<Vec3>, Vec<[u32; 3]>),
    Triangle([Vec3; 3]),
    Segment([Vec3; 2]),
    /// A row of so many cubes of this size.
    Voxels(i32, f32),
}

impl Engine {
    pub fn add_to(self, app: &mut App, hertz: f64) {
        let plugin = rapier::RapierPhysicsPlugin::<rapier::NoUserData>::default();
        let fixed = rapier::TimestepMode::Fixed { dt: hertz.recip() as f32, substeps: 1 };
        match self {
            Self::Avian => app.add_plugins(avian::PhysicsPlugins::default()),
            Self::Rapier => app.insert_resource(fixed).add_plugins(plugin.in_fixed_schedule()),
            Self::DefaultRapier => app.add_plugins(plugin),
        };
    }
}

impl Shape {
    fn avian(self) -> avian::Collider {
        use avian::Collider;
        match self {
            Self::Cuboid(size) => Collider::cuboid(size.x, size.y, size.z),
            Self::Sphere(radius) => Collider::sphere(radius),
            Self::Convex(points) => Collider::convex_hull(&points).unwrap(),
            Self::Mesh(vertices, triangles) => Collider::trimesh(vertices, triangles),
            Self::Triangle([a, b, c]) => Collider::triangle(a, b, c),
            Self::Segment([a, b]) => Collider::segment(a, b),
            Self::Voxels(count, size) => Collider::voxels(Vec3::splat(size), &row(count)),
        }
    }

    fn rapier(self) -> rapier::Collider {
        use rapier::Collider;
        match self {
            Self::Cuboid(size) => Collider::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
            Self::Sphere(radius) => Collider::ball(radius),
            Self::Convex(points) => Collider::convex_hull(&points).unwrap(),
            Self::Mesh(vertices, triangles) => Collider::trimesh(vertices, triangles).unwrap(),
            Self::Triangle([a, b, c]) => Collider::triangle(a, b, c),
            Self::Segment([a, b]) => Collider::segment(a, b),
            Self::Voxels(count, size) => Collider::voxels(Vec3::splat(size), &row(count)),
        }
    }
}

fn row(count: i32) -> Vec<IVec3> {
    (0..count).map(|x| IVec3::X * x).collect()
}

impl Tank {
    /// Adds whichever of two bundles is for this tank's engine.
    pub fn either(&mut self, entity: Entity, avian: impl Bundle, rapier: impl Bundle) {
        if self.engine == Engine::Avian {
            self.add(entity, avian)
        } else {
            self.add(entity, rapier)
        }
    }

    /// A collider with no body of its own.
    pub fn part(&mut self, shape: Shape, density: f32, place: impl Bundle) -> Entity {
        let (part, mass) = (self.spawn(place), rapier::ColliderMassProperties::Density(density));
        self.either(
            part,
            (shape.clone().avian(), avian::ColliderDensity(density)),
            (shape.rapier(), mass),
        );
        part
    }

    pub fn make_dynamic(&mut self, body: Entity) {
        let rapier =
            (rapier::RigidBody::Dynamic, rapier::Velocity::zero(), rapier::Sleeping::default());
        self.either(body, avian::RigidBody::Dynamic, rapier);
    }

    /// A dynamic body that does not float.
    pub fn cargo(&mut self, shape: Shape, density: f32, place: Transform) -> Entity {
        let body = self.part(shape, density, place);
        self.make_dynamic(body);
        body
    }

    pub fn float(&mut self, shape: Shape, density: f32, place: Transform) -> Entity {
        let body = self.cargo(shape, density, place);
        self.add(body, Buoyancy::default());
        body
    }

    /// At its draft, in water whose level is zero.
    pub fn boat(&mut self, x: f32) -> Entity {
        self.float(Shape::Cuboid(BOAT), BOAT_DENSITY, at(x, 0.2, 0.0))
    }

    pub fn ground(&mut self, size: Vec3, place: Transform) -> Entity {
        let ground = self.part(Shape::Cuboid(size), 1.0, place);
        self.either(ground, avian::RigidBody::Static, rapier::RigidBody::Fixed);
        ground
    }

    pub fn push(&mut self, body: Entity, force: Vec3) {
        self.either(
            body,
            avian::ConstantForce(force),
            rapier::ExternalForce { force, ..default() },
        );
    }

    pub fn lock_rotation(&mut self, body: Entity) {
        self.either(body, avian::LockedAxes::ROTATION_LOCKED, rapier::LockedAxes::ROTATION_LOCKED);
    }

    /// Gives a body this mass, whatever its colliders, with its centre there and this inertia about each axis.
    pub fn weigh(&mut self, body: Entity, mass: f32, centre: Vec3, inertia: Vec3) {
        let avian =
            (avian::Mass(mass), avian::CenterOfMass(centre), avian::AngularInertia::new(inertia));
        let rapier = rapier::MassProperties {
            local_center_of_mass: centre,
            mass,
            principal_inertia: inertia,
            ..default()
        };
        self.either(body, avian, rapier::ColliderMassProperties::MassProperties(rapier));
    }

    pub fn set_time_scale(&mut self, scale: f32) {
        match self.app.world_mut().get_resource_mut::<Time<avian::Physics>>() {
            Some(mut time) => avian::PhysicsTime::set_relative_speed(&mut *time, scale),
            None => {
                _ = self.app.insert_resource(rapier::TimestepMode::Fixed {
                    dt: scale / self.hertz as f32,
                    substeps: 1,
                })
            }
        }
    }

    pub fn is_asleep(&self, body: Entity) -> bool {
        let body = self.app.world().entity(body);
        body.contains::<avian::Sleeping>()
            || body.get::<rapier::Sleeping>().is_some_and(|it| it.sleeping)
    }

    /// As it was at the start of the last step.
    pub fn velocity(&self, body: Entity) -> Vec3 {
        self.get::<HullMotion>(body).linear_velocity
    }

    pub fn submerged(&self, body: Entity) -> f32 {
        self.get::<HullForces>(body).submerged
    }

    /// Radians from upright.
    pub fn tilt(&self, body: Entity) -> f32 {
        self.get::<Transform>(body).up().angle_between(Vec3::Y)
    }

    /// Holds points of two bodies together. With some `slack` it is a rope of that length.
    pub fn tie(&mut self, [(first, from), (second, to)]: [(Entity, Vec3); 2], slack: f32) {
        let joint = self.spawn(ChildOf(second));
        if slack == 0.0 {
            let avian = avian::SphericalJoint::new(first, second)
                .with_local_anchor1(from)
                .with_local_anchor2(to);
            let rapier = rapier::SphericalJointBuilder::new().local_anchor1(from).local_anchor2(to);
            self.either(joint, avian, rapier::ImpulseJoint::new(first, rapier));
        } else {
            let avian = avian::DistanceJoint::new(first, second)
                .with_local_anchor1(from)
                .with_local_anchor2(to);
            let rapier = rapier::RopeJointBuilder::new(slack).local_anchor1(from).local_anchor2(to);
            self.either(
                joint,
                avian.with_limits(0.0, slack),
                rapier::ImpulseJoint::new(first, rapier),
            );
        }
    }
}

#[test]
fn rapier_floats_a_boat_with_its_default_schedule_and_leaves_the_games_force_alone() {
    for hertz in [30.0, 144.0] {
        let mut tank = Tank::under(Engine::DefaultRapier, flat(), hertz);
        let boat = tank.float(Shape::Cuboid(BOAT), BOAT_DENSITY, at(0.0, 2.0, 0.0));
        let cork = tank.float(Shape::Sphere(0.02), 80.0, at(9.0, 0.3, 0.0));
        tank.push(boat, Vec3::NEG_Y * 9810.0);
        tank.run(30.0);
        assert_near(tank.submerged(boat), 0.375, 0.01, hertz);
        assert_near(tank.submerged(cork), 0.08, 0.02, hertz);
    }
}
