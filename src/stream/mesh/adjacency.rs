//! Vertex-to-triangle adjacency, and area-weighted normals for a part of a mesh.

use std::ops::Range;

use bevy::{mesh::Indices, prelude::*};
use fixedbitset::FixedBitSet;

use super::check;
use crate::stream::StreamError;

/// The triangles that meet at each vertex, and scratch sets of what must be recomputed.
pub(super) struct Adjacency {
    /// Vertex `v`'s triangles are `triangles[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    triangles: Vec<u32>,
    pub stale_vertices: FixedBitSet,
    needed_triangles: FixedBitSet,
}

impl Adjacency {
    pub fn new(mesh: &Mesh, vertices: usize) -> Result<Self, StreamError> {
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

    /// False if `Assets::get_mut` has resized the mesh, and its `AssetEvent` has not arrived yet.
    pub fn fits(&self, mesh: &Mesh, vertices: usize) -> bool {
        (self.stale_vertices.len(), self.needed_triangles.len())
            == (vertices, triangle_count(mesh, vertices))
    }

    pub fn recompute(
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
        // Clamped, as `Assets::get_mut` may have changed the indices since they were checked.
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

        // The fast path for a mesh whose vertices all moved, such as cloth.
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
