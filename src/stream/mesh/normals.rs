//! Recomputes the normals around the vertices that moved, and no others.

use bevy::{mesh::Indices, prelude::*};
use wgpu::PrimitiveTopology;

use super::{MeshStreams, adjacency::Adjacency, check, param::untracked, values};
use crate::stream::{Stream, StreamError, streaming::Usage};

impl MeshStreams<'_> {
    /// Recomputes the normals of every triangle with a corner that was edited since the last call.
    ///
    /// They equal those of `Mesh::compute_area_weighted_normals`, and only they are uploaded. The
    /// first call finds which triangles meet at each vertex; later ones allocate nothing, until the
    /// indices change or Bevy uploads the mesh whole.
    pub fn recompute_normals(&mut self, mesh: impl Into<AssetId<Mesh>>) -> Result<(), StreamError> {
        let (id, stream) = (mesh.into(), Stream::from(Mesh::ATTRIBUTE_NORMAL));
        let state = self.streamed.get_mut(id)?;
        let (index, usage) = state.streaming.find(stream).ok_or(StreamError::Immutable(stream))?;
        let mesh = untracked(&mut self.meshes, id)?;
        if mesh.primitive_topology() != PrimitiveTopology::TriangleList {
            return Err(StreamError::NotTriangles(mesh.primitive_topology()));
        }
        let vertices = check::vertex_count(mesh)?;
        if state.moved.is_empty() {
            return Ok(());
        }
        let mut adjacency =
            match state.adjacency.take().filter(|adjacency| adjacency.fits(mesh, vertices)) {
                Some(adjacency) => adjacency,
                None => Adjacency::new(mesh, vertices)?,
            };

        // A `Mesh` cannot borrow its indices and a mutable attribute at once.
        let indices = mesh.remove_indices();
        let attributes = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL];
        let result =
            values::pair_mut::<Vec3, Vec3>(mesh, attributes).map(|(positions, normals)| {
                let moved = state.moved.drain(vertices);
                match &indices {
                    Some(Indices::U16(indices)) => {
                        adjacency.recompute(|i| indices[i].into(), moved, positions, normals)
                    }
                    Some(Indices::U32(indices)) => {
                        adjacency.recompute(|i| indices[i] as usize, moved, positions, normals)
                    }
                    None => adjacency.recompute(|i| i, moved, positions, normals),
                }
            });
        if let Some(indices) = indices {
            mesh.insert_indices(indices);
        }
        result?;

        if usage == Usage::PerFrame || adjacency.stale_vertices.is_full() {
            state.mark_dirty(index, 0..vertices);
        } else {
            for vertex in adjacency.stale_vertices.ones() {
                state.mark_dirty(index, vertex..vertex + 1);
            }
        }
        state.adjacency = Some(adjacency);
        Ok(())
    }
}
