//! Avian's colliders as hulls, its bodies as motions, and the forces back.

use std::sync::Arc;

use avian3d::{
    parry::{
        shape::{Shape, SharedShape, TypedShape},
        transformation::try_convex_hull,
    },
    prelude::*,
};
use bevy::prelude::*;

use super::{
    Hull, HullError, HullForces, HullMotion,
    float::{Fitted, Reporter},
};
use crate::water::WaterSystems;

/// Points of a rounded shape's surface that its hull is wrapped around.
const SUPPORTS: u32 = 256;

pub(super) fn plugin(app: &mut App) {
    let between = (wrap, read).chain().before(WaterSystems::Float);
    let systems = (between, apply.after(WaterSystems::Float))
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::StepSimulation)
        .run_if(resource_exists::<Time<Physics>>);
    app.add_systems(FixedPostUpdate, systems);
}

/// On a body whose [`Hull`] is made from its colliders.
#[derive(Component, Clone)]
struct Wrapped {
    /// Those that were last tried.
    parts: Vec<(Transform, SharedShape)>,
    /// The last that was made. Any other is the game's.
    hull: Option<Hull>,
}

fn wrap(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, Option<&RigidBodyColliders>, Option<&Hull>, Option<&Wrapped>, &mut Fitted),
        With<RigidBody>,
    >,
    colliders: Query<(&Collider, &ColliderTransform), Without<Sensor>>,
    mut reporter: Reporter,
) {
    for (entity, own, hull, wrapped, mut fitted) in &mut bodies {
        let made = wrapped.and_then(|wrapped| wrapped.hull.as_ref());
        if hull.is_some_and(|hull| made.is_none_or(|made| !Arc::ptr_eq(&hull.0, &made.0))) {
            wrapped.inspect(|_| _ = commands.entity(entity).try_remove::<Wrapped>());
            continue;
        }
        let parts = || {
            colliders.iter_many(own.into_iter().flatten()).map(|(collider, place)| {
                let (translation, rotation) = (place.translation, place.rotation.0);
                (Transform { translation, rotation, scale: collider.scale() }, collider)
            })
        };
        let mut old = wrapped.map_or(&[][..], |wrapped| &wrapped.parts).iter();
        if parts().all(|part| old.next().is_some_and(|old| is_same(part, old))) && old.len() == 0 {
            continue;
        }
        let scaled = parts()
            .map(|(place, collider)| (place.with_scale(Vec3::ONE), &*collider.shape_scaled().0));
        let hull = match compound(scaled) {
            Ok(hull) => Some(hull),
            Err(_) if parts().count() == 0 => None,
            Err(cause) => {
                reporter.refuse(entity, cause);
                fitted.waited = f32::INFINITY;
                made.cloned()
            }
        };
        let mut body = commands.entity(entity);
        match hull.clone() {
            Some(hull) => body.try_insert(hull),
            None => body.try_remove::<Hull>(),
        };
        let parts = parts().map(|(place, collider)| (place, collider.shape().clone())).collect();
        body.try_insert(Wrapped { parts, hull });
    }
}

/// Avian works a child's place out afresh as its body moves, so that wavers in its last bits.
fn is_same(
    (now, collider): (Transform, &Collider),
    (then, old): &(Transform, SharedShape),
) -> bool {
    Arc::ptr_eq(&collider.shape().0, &old.0)
        && now.translation.abs_diff_eq(then.translation, 1e-4)
        && now.rotation.abs_diff_eq(then.rotation, 1e-4)
        && now.scale.abs_diff_eq(then.scale, 1e-4)
}

fn compound<'a>(
    parts: impl Iterator<Item = (Transform, &'a dyn Shape)>,
) -> Result<Hull, HullError> {
    let parts = parts.map(|(transform, shape)| Ok((transform, hull_of(shape)?)));
    let parts = parts.collect::<Result<Vec<_>, HullError>>()?;
    Hull::compound(parts.iter().map(|(transform, hull)| (*transform, hull)))
}

fn hull_of(shape: &dyn Shape) -> Result<Hull, HullError> {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Hull::sphere(ball.radius),
        TypedShape::Cuboid(cuboid) => Hull::cuboid(2.0 * cuboid.half_extents),
        TypedShape::Cylinder(cylinder) => {
            Hull::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
        }
        TypedShape::Cone(cone) => Hull::cone(cone.radius, 2.0 * cone.half_height),
        TypedShape::Capsule(capsule) => {
            let (axis, length) = (capsule.segment.b - capsule.segment.a).normalize_and_length();
            let place = Transform::from_translation(capsule.center())
                .with_rotation(Quat::from_rotation_arc(Vec3::Y, axis));
            Hull::compound([(place, &Hull::capsule(capsule.radius, length)?)])
        }
        TypedShape::TriMesh(mesh) => Hull::new(mesh.vertices(), mesh.indices()),
        TypedShape::ConvexPolyhedron(convex) => {
            let (vertices, triangles) = convex.to_trimesh();
            Hull::new(&vertices, &triangles)
        }
        TypedShape::Compound(parts) => compound(parts.shapes().iter().map(|(pose, shape)| {
            (Transform::from_translation(pose.translation).with_rotation(pose.rotation), &*shape.0)
        })),
        _ => {
            let unsupported =
                || HullError::Unsupported(format!("a {:?} collider", shape.shape_type()));
            let convex = shape.as_support_map().ok_or_else(unsupported)?;
            // A Fibonacci spiral of directions.
            let support = |i: u32| {
                let y = 1.0 - (2 * i + 1) as f32 / SUPPORTS as f32;
                convex.local_support_point(
                    (Vec2::from_angle(2.399_963 * i as f32) * (1.0 - y * y).sqrt()).extend(y),
                )
            };
            let points: Vec<_> = (0..SUPPORTS).map(support).collect();
            let (vertices, triangles) = try_convex_hull(&points).map_err(|_| HullError::Flat)?;
            Hull::new(&vertices, &triangles)
        }
    }
}

fn read(
    mut bodies: Query<(
        &mut HullMotion,
        (&RigidBody, Has<RigidBodyDisabled>, Option<&GravityScale>),
        (&Position, &Rotation, &LinearVelocity, &AngularVelocity),
        (&ComputedMass, &ComputedAngularInertia, &ComputedCenterOfMass),
        (&GlobalTransform, Has<Wrapped>),
    )>,
    (gravity, substeps, time): (Res<Gravity>, Res<SubstepCount>, Res<Time<Physics>>),
    fixed: Res<Time<Fixed>>,
) {
    // While it is paused, Avian still takes any step that its clock holds.
    let time_scale = if time.is_paused() {
        time.delta_secs() / fixed.delta_secs()
    } else {
        time.relative_speed()
    };
    for (mut motion, (kind, is_disabled, gravity_scale), pose, masses, (global, is_wrapped)) in
        &mut bodies
    {
        let ((position, rotation, linear, angular), (mass, inertia, centre)) = (pose, masses);
        // Colliders have the body's scale already.
        let scale = if is_wrapped { Vec3::ONE } else { global.scale() };
        *motion = HullMotion {
            transform: Transform { translation: position.0, rotation: rotation.0, scale },
            centre_of_mass: centre.0,
            linear_velocity: linear.0,
            angular_velocity: angular.0,
            mass: if kind.is_dynamic() { mass.value() } else { 0.0 },
            inertia: tensor(inertia),
            gravity: gravity.0 * gravity_scale.map_or(1.0, |scale| scale.0),
            substeps: substeps.0,
            time_scale: if is_disabled { 0.0 } else { time_scale },
        };
    }
}

/// Avian keeps the inverse, and for a ship its determinant is too small for `f32`.
fn tensor(inertia: &ComputedAngularInertia) -> Mat3 {
    let inverse = inertia.inverse_tensor().to_mat3().as_dmat3();
    if inverse.determinant() > 0.0 { inverse.inverse().as_mat3() } else { Mat3::ZERO }
}

fn apply(mut bodies: Query<(Forces, &HullForces, &HullMotion)>) {
    for (mut body, forces, _) in bodies.iter_mut().filter(|(.., motion)| motion.mass > 0.0) {
        body.apply_force(forces.force);
        body.apply_torque(forces.torque);
    }
}
