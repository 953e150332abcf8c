//! The parts of a body's mesh that the waves do not change.

use std::ops::RangeBounds;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::{
    SurfaceMaterial, WaterQuality,
    tiles::{PAGE_TILES, seams},
};
use crate::{
    stream::{MeshStreams, StreamError, Streaming},
    water::Body,
    waves::patch::Normals,
};

/// What decides a mesh's attributes and indices. Changing any of it takes a new mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lattice {
    /// Of the whole rectangle, or of one tile.
    pub points: UVec2,
    /// Set if the mesh is a page of tiles.
    pub tiling: Option<WaterQuality>,
    pub wireframe: bool,
    pub normals: Normals,
}

impl Lattice {
    pub fn new(
        Body { settings, now, .. }: &Body,
        material: Option<&SurfaceMaterial>,
        quality: WaterQuality,
    ) -> Self {
        let tiling = now.pose.is_endless().then_some(quality);
        let has_placed = tiling.is_none() || !now.waves.placed.harmonics().is_empty();
        let normals = match material {
            Some(material) if material.normals => Normals::All,
            None if settings.look.lit && has_placed => Normals::Placed,
            _ => Normals::None,
        };
        let points =
            tiling.map_or(settings.resolution, |quality| UVec2::splat(quality.cells() as u32 + 1));
        Self { points, tiling, wireframe: settings.look.wireframe, normals }
    }

    /// Of one tile with its seams, or of the whole rectangle.
    pub fn tile_vertices(self) -> usize {
        self.points.element_product() as usize + self.seams().count()
    }

    fn tiles(self) -> usize {
        self.tiling.map_or(1, |_| PAGE_TILES)
    }

    fn seams(self) -> impl Iterator<Item = [usize; 3]> {
        seams(self.tiling.map_or(0, WaterQuality::cells))
    }

    /// A mesh whose positions and normals are still to be written, and a tile's UVs.
    pub fn mesh(self, colors: [LinearRgba; 2]) -> Mesh {
        let vertices = self.tiles() * self.tile_vertices();
        let (last, mut uvs) = (self.points.as_vec2() - 1.0, vec![[0.0; 2]; vertices]);
        for (uvs, row) in uvs.chunks_mut(self.points.x as usize).zip(0..self.points.y) {
            uvs.iter_mut()
                .zip(0..)
                .for_each(|(uv, column)| *uv = [column as f32 / last.x, row as f32 / last.y]);
        }
        let mut painted = vec![[0.0; 4]; vertices];
        self.paint(colors, &mut painted);

        let topology = if self.wireframe {
            PrimitiveTopology::LineList
        } else {
            PrimitiveTopology::TriangleList
        };
        let indices = match u16::try_from(vertices) {
            Ok(_) => Indices::U16(self.indices(|index| index as u16)),
            Err(_) => Indices::U32(self.indices(|index| index)),
        };
        let mut mesh = Mesh::new(topology, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![[0.0; 3]; vertices])
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, painted)
            .with_inserted_indices(indices);
        if self.normals != Normals::None {
            mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[0.0; 3]; vertices]);
        }
        mesh
    }

    pub fn streaming(self) -> Streaming {
        // A page is written where it has tiles.
        let changing =
            if self.tiling.is_some() { Streaming::occasional } else { Streaming::per_frame };
        let mut streaming = changing(Streaming::default(), Mesh::ATTRIBUTE_POSITION)
            .occasional(Mesh::ATTRIBUTE_COLOR);
        if self.normals != Normals::None {
            streaming = changing(streaming, Mesh::ATTRIBUTE_NORMAL);
        }
        if self.tiling.is_some() { streaming.occasional(Mesh::ATTRIBUTE_UV_0) } else { streaming }
    }

    /// These vertices' positions and normals. The normals are empty if the mesh has none.
    pub fn lend<'a>(
        self,
        streams: &'a mut MeshStreams,
        mesh: &Handle<Mesh>,
        vertices: impl RangeBounds<usize>,
    ) -> Result<(&'a mut [[f32; 3]], &'a mut [[f32; 3]]), StreamError> {
        if self.normals == Normals::None {
            return Ok((streams.edit(mesh, Mesh::ATTRIBUTE_POSITION, vertices)?, &mut []));
        }
        streams.edit_pair(mesh, [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL], vertices)
    }

    /// Shades from the first colour in the first row to the second in the last.
    pub fn paint(self, [far, near]: [LinearRgba; 2], colors: &mut [[f32; 4]]) {
        for (row, colors) in colors.chunks_mut(self.points.x as usize).enumerate() {
            let share = (row as f32 / (self.points.y - 1) as f32).min(1.0);
            colors.fill(far.mix(&near, share).to_f32_array());
        }
    }

    fn indices<T>(self, narrow: impl Fn(u32) -> T) -> Vec<T> {
        let mut indices = Vec::with_capacity(6 * self.tiles() * self.tile_vertices());
        for first in (0..).step_by(self.tile_vertices()).take(self.tiles()) {
            self.add_tile(&mut indices, |index| narrow(first + index));
        }
        indices
    }

    /// Two triangles a square and one a seam, or each of the squares' edges once.
    fn add_tile<T>(self, indices: &mut Vec<T>, narrow: impl Fn(u32) -> T + Copy) {
        let UVec2 { x: columns, y: rows } = self.points;
        for row in 0..rows - 1 {
            for corner in row * columns..(row + 1) * columns - 1 {
                let [a, b, c, d] = [corner, corner + 1, corner + columns, corner + columns + 1];
                indices.extend(
                    if self.wireframe { [a, b, a, c, b, c] } else { [a, c, b, b, c, d] }
                        .map(narrow),
                );
            }
        }
        if self.wireframe {
            // No square lies beyond the last row and column to draw their edges.
            let last_row =
                ((rows - 1) * columns..rows * columns - 1).map(|start| [start, start + 1]);
            let last_column = (1..rows).map(|row| [row * columns - 1, (row + 1) * columns - 1]);
            indices.extend(last_row.chain(last_column).flatten().map(narrow));
        } else {
            for ([before, _, after], seal) in self.seams().zip(columns * rows..) {
                indices.extend([before as u32, seal, after as u32].map(narrow));
            }
        }
    }
}
