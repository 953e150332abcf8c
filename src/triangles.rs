//! A mesh's triangles.

use bevy::{mesh::PrimitiveTopology, prelude::*};

/// A triangle list that can be read. The errors finish a sentence that starts with the mesh.
pub(crate) struct Triangles<'a> {
    pub positions: &'a [Vec3],
    mesh: &'a Mesh,
}

impl<'a> Triangles<'a> {
    pub fn of(mesh: &'a Mesh) -> Result<Self, &'static str> {
        let positions =
            mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok().and_then(|values| values.as_float3());
        let positions =
            bytemuck::cast_slice(positions.ok_or("has no positions in the main world")?);
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err("is not a list of triangles");
        }
        if mesh.indices().is_some_and(|it| it.iter().any(|index| index >= positions.len())) {
            return Err("has an index out of range");
        }
        Ok(Self { positions, mesh })
    }

    pub fn len(&self) -> usize {
        self.mesh.indices().map_or(self.positions.len(), |indices| indices.len()) / 3
    }

    /// Each one's indices.
    pub fn iter(&self) -> impl Iterator<Item = [usize; 3]> {
        let mut indices = self.mesh.indices().map(|indices| indices.iter());
        (0..self.len()).map(move |triangle| {
            [0, 1, 2].map(|i| indices.as_mut().and_then(Iterator::next).unwrap_or(3 * triangle + i))
        })
    }
}
