//! Avian's colliders as hulls, its bodies as motions, and the forces back.

use avian3d::{
    parry::{
        shape::{Shape, SharedShape, TypedShape},
        transformation::try_convex_hull,
    },
    prelude::*,
};
use bevy::prelude::*;

use super::{Buoyancy, Hull, HullError, HullForces, HullMotion, float::Reporter};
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

/// On a body whose [`Hull`] is made from its colliders: those that it was last made from.
#[derive(Component)]
struct Wrapped(Vec<(Transform, SharedShape)>);

fn wrap(
    mut commands: Commands,
    bodies: Query<
        (Entity, Option<&RigidBodyColliders>, Option<Ref<Hull>>, Option<Ref<Wrapped>>),
        (With<Buoyancy>, With<RigidBody>),
    >,
    colliders: Query<(&Collider, &ColliderTransform), Without<Sensor>>,
    mut reporter: Reporter,
) {
    for (entity, own, hull, wrapped) in &bodies {
        // A hull that is newer than ours is the game's.
        if hull.is_some_and(|hull| {
            wrapped.as_ref().is_none_or(|ours| hull.is_changed() && !ours.is_changed())
        }) {
            wrapped.inspect(|_| _ = commands.entity(entity).try_remove::<Wrapped>());
            continue;
        }
        // Avian turns a stretched ball into a rough polyhedron, so the shape is stretched here.
        let parts = || {
            colliders.iter_many(own.into_iter().flatten()).map(|(collider, place)| {
                let (translation, rotation) = (place.translation, place.rotation.0);
                (Transform { translation, rotation, scale: collider.scale() }, collider.shape())
            })
        };
        let last = wrapped.as_ref().map_or(&[][..], |wrapped| &wrapped.0);
        let mut old = last.iter();
        if parts().all(|part| old.next().is_some_and(|old| is_same(part, old))) && old.len() == 0 {
            continue;
        }
        let mut body = commands.entity(entity);
        body.try_insert(Wrapped(parts().map(|(place, shape)| (place, shape.clone())).collect()));
        match compound(parts().map(|(place, shape)| (place, &*shape.0))) {
            Ok(hull) => _ = body.try_insert(hull),
            Err(_) if parts().count() == 0 => _ = body.try_remove::<Hull>(),
            Err(cause) => reporter.report(entity, cause),
        }
    }
}

/// Avian works a child's place out afresh as its body moves, so that wavers in its last bits.
fn is_same(
    (now, shape): (Transform, &SharedShape),
    (then, old): &(Transform, SharedShape),
) -> bool {
    std::sync::Arc::ptr_eq(&shape.0, &old.0)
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
) {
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
            time_scale: if time.is_paused() || is_disabled { 0.0 } else { time.relative_speed() },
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
