//! Hulls of Parry's shapes, which Avian and Rapier both use.

use bevy::prelude::*;
use parry3d::{
    math::Pose,
    shape::{SharedShape, TypedShape},
};

use crate::buoyancy::{Hull, HullError};

/// A rounded shape's hull is the convex hull of this many support points.
const SUPPORTS: u32 = 256;

pub(super) fn hull_of(shape: &SharedShape) -> Result<Hull, HullError> {
    let of_mesh = |(vertices, triangles): (Vec<_>, Vec<_>)| Hull::new(&vertices, &triangles);
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Hull::sphere(ball.radius),
        TypedShape::Cuboid(cuboid) => Hull::cuboid(2.0 * cuboid.half_extents),
        TypedShape::Cylinder(it) => Hull::cylinder(it.radius, 2.0 * it.half_height),
        TypedShape::Cone(cone) => Hull::cone(cone.radius, 2.0 * cone.half_height),
        TypedShape::Capsule(it) => {
            let (axis, length) = (it.segment.b - it.segment.a).normalize_and_length();
            let place = Transform::from_translation(it.center())
                .with_rotation(Quat::from_rotation_arc(Vec3::Y, axis));
            Hull::compound([(place, &Hull::capsule(it.radius, length)?)])
        }
        TypedShape::TriMesh(mesh) => Hull::new(mesh.vertices(), mesh.indices()),
        TypedShape::ConvexPolyhedron(convex) => of_mesh(convex.to_trimesh()),
        TypedShape::Voxels(voxels) => of_mesh(voxels.to_trimesh()),
        TypedShape::Compound(parts) => {
            let place =
                |it: &Pose| Transform::from_translation(it.translation).with_rotation(it.rotation);
            union(parts.shapes().iter().map(|(pose, it)| (place(pose), hull_of(it))).collect())
        }
        TypedShape::Segment(_) | TypedShape::Triangle(_) => Err(HullError::Flat),
        _ => match shape.as_support_map() {
            Some(convex) => wrap(|toward| convex.local_support_point(toward)),
            None => Err(HullError::Unsupported(format!("a {:?} collider", shape.shape_type()))),
        },
    }
}

/// The hull of a convex shape, from its farthest point in each of a Fibonacci spiral of directions.
fn wrap(support: impl Fn(Vec3) -> Vec3) -> Result<Hull, HullError> {
    let point = |i: u32| {
        let y = 1.0 - (2 * i + 1) as f32 / SUPPORTS as f32;
        support((Vec2::from_angle(2.399_963 * i as f32) * (1.0 - y * y).sqrt()).extend(y))
    };
    Hull::convex(&(0..SUPPORTS).map(point).collect::<Vec<_>>())
}

/// The union of the parts that are solid, or else what is wrong with the first.
pub(super) fn union(parts: Vec<(Transform, Result<Hull, HullError>)>) -> Result<Hull, HullError> {
    let solid = parts.iter().filter_map(|(place, hull)| Some((*place, hull.as_ref().ok()?)));
    let fault = parts.iter().find_map(|(_, hull)| hull.as_ref().err());
    Hull::compound(solid)
        .map_err(|own| fault.filter(|_| own == HullError::Flat).cloned().unwrap_or(own))
}
