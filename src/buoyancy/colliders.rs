//! Builds hulls from Avian's colliders.

use std::sync::Arc;

use avian3d::{
    parry::{
        shape::{Shape, SharedShape, TypedShape},
        transformation::try_convex_hull,
    },
    prelude::*,
};
use bevy::prelude::*;

use super::{Buoyancy, Hull, HullError, components::HullState, prepare::Reporter};
use crate::settings::{check, limits::MAX_HULL_TRIANGLES};

/// A rounded shape's hull is the convex hull of this many support points.
const SUPPORTS: u32 = 256;

/// On a body whose [`Hull`] is made from its colliders.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct ColliderHull {
    /// The colliders that a hull was last attempted from.
    parts: Vec<(Transform, SharedShape)>,
    /// The hull that was last built.
    hull: Option<Hull>,
}

/// When `Buoyancy` is removed, drops the hull that was built and the shapes that it holds.
pub(super) fn release(removed: On<Remove, Buoyancy>, hulls: Query<&Hull>, mut commands: Commands) {
    let mut body = commands.entity(removed.entity);
    body.try_remove::<ColliderHull>();
    if hulls.get(removed.entity).is_ok_and(|hull| hull.0.is_from_colliders) {
        body.try_remove::<Hull>();
    }
}

pub(super) fn build_hulls(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, Option<&RigidBodyColliders>, Option<&Hull>, Option<&ColliderHull>, &mut HullState),
        With<RigidBody>,
    >,
    colliders: Query<(&Collider, &ColliderTransform), Without<Sensor>>,
    mut reporter: Reporter,
) {
    for (entity, own, hull, built, mut state) in &mut bodies {
        if hull.is_some_and(|hull| !hull.0.is_from_colliders) {
            if built.is_some() {
                commands.entity(entity).try_remove::<ColliderHull>();
            }
            continue;
        }
        let parts = || {
            colliders.iter_many(own.into_iter().flatten()).map(|(collider, place)| {
                let (translation, rotation) = (place.translation, place.rotation.0);
                (Transform { translation, rotation, scale: collider.scale() }, collider)
            })
        };
        let mut old = built.map_or(&[][..], |built| &built.parts).iter();
        if parts().all(|part| old.next().is_some_and(|old| is_same(part, old))) && old.len() == 0 {
            continue;
        }
        let scaled = parts()
            .map(|(place, collider)| (place.with_scale(Vec3::ONE), &*collider.shape_scaled().0));
        let hull = match compound(scaled) {
            Ok(mut hull) => {
                Arc::make_mut(&mut hull.0).is_from_colliders = true;
                Some(hull)
            }
            Err(_) if parts().count() == 0 => None,
            Err(cause) => {
                reporter.refuse(entity, cause);
                state.waited = f32::INFINITY;
                built.and_then(|it| it.hull.clone())
            }
        };
        let mut body = commands.entity(entity);
        match hull.clone() {
            Some(hull) => body.try_insert(hull),
            None => body.try_remove::<Hull>(),
        };
        let parts = parts().map(|(place, collider)| (place, collider.shape().clone())).collect();
        body.try_insert(ColliderHull { parts, hull });
    }
}

/// Avian recomputes a child's transform as its body moves, so it jitters in its last bits.
fn is_same(
    (current, collider): (Transform, &Collider),
    (previous, old): &(Transform, SharedShape),
) -> bool {
    Arc::ptr_eq(&collider.shape().0, &old.0)
        && current.translation.abs_diff_eq(previous.translation, 1e-4)
        && current.rotation.abs_diff_eq(previous.rotation, 1e-4)
        && current.scale.abs_diff_eq(previous.scale, 1e-4)
}

fn compound<'a>(
    parts: impl Iterator<Item = (Transform, &'a dyn Shape)>,
) -> Result<Hull, HullError> {
    let (mut hulls, mut triangles) = (Vec::new(), 0);
    for (transform, shape) in parts {
        let hull = hull_of(shape)?;
        triangles += hull.0.original.0.len();
        check("triangles.len()", triangles, 0..=MAX_HULL_TRIANGLES)?;
        hulls.push((transform, hull));
    }
    Hull::compound(hulls.iter().map(|(transform, hull)| (*transform, hull)))
}

fn hull_of(shape: &dyn Shape) -> Result<Hull, HullError> {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Hull::sphere(ball.radius),
        TypedShape::Cuboid(cuboid) => Hull::cuboid(2.0 * cuboid.half_extents),
        TypedShape::Cylinder(it) => Hull::cylinder(it.radius, 2.0 * it.half_height),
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
