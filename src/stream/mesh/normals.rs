//! Recomputes the normals around the vertices that moved, and no others.

use std::ops::Range;

use bevy::{
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use fixedbitset::FixedBitSet;

use super::{MeshStreams, Stream, Usage, check, param::untracked, values};
use crate::stream::{StreamError, ranges::RangeSet};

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
        if state.normals.moved.is_empty() {
            return Ok(());
        }
        let mut topology =
            match state.normals.topology.take().filter(|topology| topology.fits(mesh, vertices)) {
                Some(topology) => topology,
                None => Topology::new(mesh, vertices)?,
            };

        // A `Mesh` cannot lend its indices and an attribute at once.
        let indices = mesh.remove_indices();
        let attributes = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL];
        let result =
            values::pair_mut::<Vec3, Vec3>(mesh, attributes).map(|(positions, normals)| {
                let moved = state.normals.moved.drain(vertices);
                match &indices {
                    Some(Indices::U16(indices)) => {
                        topology.recompute(|i| indices[i].into(), moved, positions, normals)
                    }
                    Some(Indices::U32(indices)) => {
                        topology.recompute(|i| indices[i] as usize, moved, positions, normals)
                    }
                    None => topology.recompute(|i| i, moved, positions, normals),
                }
            });
        if let Some(indices) = indices {
            mesh.insert_indices(indices);
        }
        result?;

        if usage == Usage::PerFrame || topology.stale_vertices.is_full() {
            state.wrote(index, 0..vertices);
        } else {
            topology
                .stale_vertices
                .ones()
                .for_each(|vertex| state.wrote(index, vertex..vertex + 1));
        }
        state.normals.topology = Some(topology);
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Normals {
    moved: RangeSet,
    topology: Option<Topology>,
}

impl Normals {
    pub fn moved(&mut self, vertices: Range<usize>) {
        self.moved.insert(vertices);
    }

    /// Any vertex may have gained or lost a triangle.
    pub fn indices_changed(&mut self) {
        self.moved(0..usize::MAX);
        self.forget_topology();
    }

    pub fn forget_topology(&mut self) {
        self.topology = None;
    }
}

/// The triangles that meet at each vertex, and room to mark those that need work.
struct Topology {
    /// Vertex `v`'s triangles are `triangles[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    triangles: Vec<u32>,
    stale_vertices: FixedBitSet,
    needed_triangles: FixedBitSet,
}

impl Topology {
    fn new(mesh: &Mesh, vertices: usize) -> Result<Self, StreamError> {
        let count = triangle_count(mesh, vertices);
        let corners: Vec<_> = match mesh.indices() {
            Some(indices) => check::indices(mesh, 0..3 * count, vertices)
                .map(|()| indices.iter().take(3 * count).collect())?,
            None => (0..3 * count).collect(),
        };
        // A counting sort: each vertex's entry runs down from the end of its list to the start.
        let mut starts = vec![0; vertices + 1];
        corners.iter().for_each(|&vertex| starts[vertex] += 1);
        (1..=vertices).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut triangles = vec![0; corners.len()];
        for (corner, &vertex) in corners.iter().enumerate() {
            starts[vertex] -= 1;
            triangles[starts[vertex] as usize] = corner as u32 / 3;
        }
        let [stale_vertices, needed_triangles] = [vertices, count].map(FixedBitSet::with_capacity);
        Ok(Self { starts, triangles, stale_vertices, needed_triangles })
    }

    /// False after a stock edit of the mesh's size that Bevy has not announced yet.
    fn fits(&self, mesh: &Mesh, vertices: usize) -> bool {
        (self.stale_vertices.len(), self.needed_triangles.len())
            == (vertices, triangle_count(mesh, vertices))
    }

    fn recompute(
        &mut self,
        index: impl Fn(usize) -> usize,
        moved: impl Iterator<Item = Range<usize>>,
        positions: &[Vec3],
        normals: &mut [Vec3],
    ) {
        let Self { starts, triangles, stale_vertices, needed_triangles } = self;
        let around = |vertices: Range<usize>| {
            triangles[starts[vertices.start] as usize..starts[vertices.end] as usize]
                .iter()
                .map(|&triangle| triangle as usize)
        };
        // Clamped, as a stock edit may have changed the indices since they were checked.
        let corners = |triangle: usize| {
            [0, 1, 2].map(|corner| index(3 * triangle + corner).min(positions.len() - 1))
        };

        stale_vertices.clear();
        needed_triangles.clear();
        for range in moved {
            if range.len() == positions.len() {
                stale_vertices.insert_range(..);
            } else {
                around(range).flat_map(corners).for_each(|vertex| stale_vertices.insert(vertex));
            }
        }
        let face = |[a, b, c]: [usize; 3]| {
            (positions[b] - positions[a]).cross(positions[c] - positions[a])
        };

        // Cloth moves whole, and is spared the marks.
        if stale_vertices.is_full() {
            normals.fill(Vec3::ZERO);
            for corners in (0..needed_triangles.len()).map(corners) {
                let normal = face(corners);
                corners.into_iter().for_each(|vertex| normals[vertex] += normal);
            }
            return normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        }
        for vertex in stale_vertices.ones() {
            normals[vertex] = Vec3::ZERO;
            around(vertex..vertex + 1).for_each(|triangle| needed_triangles.insert(triangle));
        }
        for corners in needed_triangles.ones().map(corners) {
            let normal = face(corners);
            corners
                .into_iter()
                .filter(|&vertex| stale_vertices.contains(vertex))
                .for_each(|vertex| normals[vertex] += normal);
        }
        stale_vertices
            .ones()
            .for_each(|vertex| normals[vertex] = normals[vertex].normalize_or_zero());
    }
}

fn triangle_count(mesh: &Mesh, vertices: usize) -> usize {
    mesh.indices().map_or(vertices, Indices::len) / 3
}
