//! Attributes for a mesh that lacks them.

use bevy::{
    camera::primitives::MeshAabb,
    mesh::{MeshVertexAttribute, PrimitiveTopology},
    prelude::*,
};

use super::values;
use crate::stream::{Stream, StreamError};

const FILLABLE: [MeshVertexAttribute; 3] =
    [Mesh::ATTRIBUTE_NORMAL, Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_COLOR];

pub(super) fn can_fill(stream: Stream) -> bool {
    FILLABLE.map(Stream::from).contains(&stream)
}

/// The bytes that [`missing`] would add to a vertex, if it can run.
pub(super) fn check(mesh: &Mesh) -> Result<u64, StreamError> {
    values::get(mesh, Mesh::ATTRIBUTE_POSITION.into())?.check::<Vec3>()?;
    let topology = mesh.primitive_topology();
    if topology == PrimitiveTopology::TriangleStrip
        && !mesh.contains_attribute(Mesh::ATTRIBUTE_NORMAL)
    {
        return Err(StreamError::NotTriangles(topology));
    }
    let lacking = FILLABLE.into_iter().filter(|attribute| !mesh.contains_attribute(*attribute));
    Ok(lacking.map(|attribute| attribute.format.size()).sum())
}

pub(super) fn missing(mesh: &mut Mesh) {
    let vertices = mesh.count_vertices();
    if !mesh.contains_attribute(Mesh::ATTRIBUTE_NORMAL) {
        match (mesh.primitive_topology(), mesh.indices()) {
            (PrimitiveTopology::TriangleList, Some(_)) => mesh.compute_area_weighted_normals(),
            (PrimitiveTopology::TriangleList, None) => mesh.compute_flat_normals(),
            _ => mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; vertices]),
        }
        // Bevy gives no normals to vertices that are left over after the last whole triangle.
        if let Ok(normals) = values::get_mut(mesh, Mesh::ATTRIBUTE_NORMAL.into()) {
            normals.resize(vertices);
        }
    }
    if !mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR) {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, vec![[1.0_f32; 4]; vertices]);
    }
    if !mesh.contains_attribute(Mesh::ATTRIBUTE_UV_0) {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, planar_uvs(mesh));
    }
}

fn planar_uvs(mesh: &Mesh) -> Vec<Vec2> {
    let bounds = mesh.get_aabb().unwrap_or_default();
    let (corner, size) = (Vec3::from(bounds.min()), Vec3::from(bounds.half_extents * 2.0));
    let project = [Vec3::yz, Vec3::xz, Vec3::xy][size.min_position()];
    let size = project(size).max(Vec2::splat(f32::MIN_POSITIVE));
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3());
    positions
        .unwrap_or_default()
        .iter()
        .map(|&position| project(Vec3::from(position) - corner) / size)
        .collect()
}
