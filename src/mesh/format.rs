//! A water mesh's vertex attributes, indices and colours, which the waves do not change.

use std::ops::Range;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues, VertexFormat},
    prelude::*,
};

use super::{
    WaterQuality,
    tiles::{PAGE_TILES, seams},
};
use crate::{
    body::Slopes,
    stream::{MeshStreams, StreamError, Streaming},
};

/// Over a bed: how much of the long waves and of the chop is gone, the surf's foam, and the shallowness.
pub(crate) const ATTRIBUTE_SURF: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_Surf", 0x5377_656c_6c01, VertexFormat::Unorm8x4);

/// On a river: its heading from 0 to 1, its foam, and how far it has faded into another body.
pub(crate) const ATTRIBUTE_RIVER: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_River", 0x5377_656c_6c02, VertexFormat::Unorm8x4);

/// What modifiers and the game's own waves do, as three pairs of `Snorm16`:
/// the slope if the mesh has no normals, the flow, and the share of the waves that is gone with the foam.
pub(crate) const ATTRIBUTE_LOCAL: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_Local", 0x5377_656c_6c03, VertexFormat::Uint32x3);

/// A range of a mesh's vertices. The slice of an attribute that the mesh lacks is empty.
pub(super) struct VertexSlices<'a> {
    pub positions: &'a mut [[f32; 3]],
    pub normals: &'a mut [[f32; 3]],
    pub extras: &'a mut [[u8; 4]],
}

impl<'a> VertexSlices<'a> {
    pub fn chunks(self, len: usize) -> impl Iterator<Item = VertexSlices<'a>> {
        let optional = chunks_or_empty(self.normals, len).zip(chunks_or_empty(self.extras, len));
        let all = self.positions.chunks_mut(len).zip(optional);
        all.map(|(positions, (normals, extras))| VertexSlices { positions, normals, extras })
    }
}

/// What decides a mesh's attributes and indices. Changing any of it takes a new mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MeshFormat {
    /// The columns and rows of vertices in a grid, a segment of a ribbon, or one tile.
    pub points: UVec2,
    /// Set if the mesh is a page of tiles.
    pub tiling: Option<WaterQuality>,
    pub wireframe: bool,
    /// Whether its colours tell its level of detail.
    pub shows_detail: bool,
    pub normals: Slopes,
    /// Whether its UVs change, as those of tiles and rivers do.
    pub is_remapped: bool,
    /// The extra attribute that gives our own material its surf or river data.
    pub extras: Option<MeshVertexAttribute>,
    /// Whether it has [`ATTRIBUTE_LOCAL`].
    pub has_local: bool,
}

impl MeshFormat {
    /// The vertex count of one tile with its seams, or of the whole mesh if it is not tiled.
    pub fn tile_vertices(self) -> usize {
        self.points.element_product() as usize + self.seams().count()
    }

    fn tiles(self) -> usize {
        self.tiling.map_or(1, |_| PAGE_TILES)
    }

    fn seams(self) -> impl Iterator<Item = [usize; 3]> {
        seams(self.tiling.map_or(0, WaterQuality::cells))
    }

    /// Creates the mesh. Positions, normals, and the UVs of tiles or a river are written later.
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
        if self.normals != Slopes::None {
            mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[0.0; 3]; vertices]);
        }
        if let Some(extras) = self.extras {
            mesh.insert_attribute(extras, VertexAttributeValues::Unorm8x4(vec![[0; 4]; vertices]));
        }
        if self.has_local {
            mesh.insert_attribute(ATTRIBUTE_LOCAL, vec![[0_u32; 3]; vertices]);
        }
        mesh
    }

    pub fn streaming(self) -> Streaming {
        // Only the occupied slots of a page are written, not the whole attribute.
        let changing =
            if self.tiling.is_some() { Streaming::occasional } else { Streaming::per_frame };
        let mut streaming = changing(Streaming::default(), Mesh::ATTRIBUTE_POSITION)
            .occasional(Mesh::ATTRIBUTE_COLOR);
        if self.normals != Slopes::None {
            streaming = changing(streaming, Mesh::ATTRIBUTE_NORMAL);
        }
        if self.has_local {
            streaming = streaming.occasional(ATTRIBUTE_LOCAL);
        }
        streaming = self.extras.into_iter().fold(streaming, changing);
        if self.is_remapped { streaming.occasional(Mesh::ATTRIBUTE_UV_0) } else { streaming }
    }

    /// Has `write` fill these vertices. Only two attributes can be borrowed at once, so extras go through `spare`.
    pub fn rewrite(
        self,
        streams: &mut MeshStreams,
        mesh: &Handle<Mesh>,
        vertices: Range<usize>,
        spare: &mut Vec<[u8; 4]>,
        write: impl FnOnce(VertexSlices),
    ) -> Result<(), StreamError> {
        let count = self.extras.map_or(0, |_| vertices.len());
        spare.resize(spare.len().max(count), [0; 4]);
        let extras = &mut spare[..count];
        let (positions, normals) = if self.normals == Slopes::None {
            (streams.edit(mesh, Mesh::ATTRIBUTE_POSITION, vertices.clone())?, &mut [][..])
        } else {
            let pair = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL];
            streams.edit_pair(mesh, pair, vertices.clone())?
        };
        write(VertexSlices { positions, normals, extras });
        if let Some(attribute) = self.extras {
            streams.edit(mesh, attribute, vertices)?.copy_from_slice(extras);
        }
        Ok(())
    }

    /// Shades from the first colour in the first row to the second in the last.
    pub fn paint(self, [far, near]: [LinearRgba; 2], colors: &mut [[f32; 4]]) {
        for (row, colors) in colors.chunks_mut(self.points.x as usize).enumerate() {
            let share = (row as f32 / (self.points.y - 1) as f32).min(1.0);
            colors.fill(far.mix(&near, share).to_f32_array());
        }
    }

    fn indices<T>(self, to_index: impl Fn(u32) -> T) -> Vec<T> {
        let mut indices = Vec::with_capacity(6 * self.tiles() * self.tile_vertices());
        for first in (0..).step_by(self.tile_vertices()).take(self.tiles()) {
            self.add_tile(&mut indices, |index| to_index(first + index));
        }
        indices
    }

    /// Adds two triangles for each cell and one for each seam, or for a wireframe each edge once.
    fn add_tile<T>(self, indices: &mut Vec<T>, to_index: impl Fn(u32) -> T + Copy) {
        let UVec2 { x: columns, y: rows } = self.points;
        for row in 0..rows - 1 {
            for corner in row * columns..(row + 1) * columns - 1 {
                let [a, b, c, d] = [corner, corner + 1, corner + columns, corner + columns + 1];
                let cell = if self.wireframe { [a, b, a, c, b, c] } else { [a, c, b, b, c, d] };
                indices.extend(cell.map(to_index));
            }
        }
        if self.wireframe {
            // No square lies beyond the last row and column to draw their edges.
            let last_row =
                ((rows - 1) * columns..rows * columns - 1).map(|start| [start, start + 1]);
            let last_column = (1..rows).map(|row| [row * columns - 1, (row + 1) * columns - 1]);
            indices.extend(last_row.chain(last_column).flatten().map(to_index));
        } else {
            for ([before, _, after], seal) in self.seams().zip(columns * rows..) {
                indices.extend([before as u32, seal, after as u32].map(to_index));
            }
        }
    }
}

/// Drops each vertex's fourth number.
#[inline(always)]
pub(super) fn truncate(from: &[[f32; 4]], to: &mut [[f32; 3]]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = [from[0], from[1], from[2]];
    }
}

/// Converts values from 0 to 1 to `Unorm8`.
#[inline(always)]
pub(super) fn to_bytes(from: &[[f32; 4]], to: &mut [[u8; 4]]) {
    // Adding 2²³ rounds to an integer in the low bits. Unlike a cast, that vectorises.
    for (to, from) in to.as_flattened_mut().iter_mut().zip(from.as_flattened()) {
        *to = (from.clamp(0.0, 1.0) * 255.0 + (1 << 23) as f32).to_bits() as u8;
    }
}

/// Chunks, and then empty ones for ever, for an attribute that a mesh may lack.
fn chunks_or_empty<T>(values: &mut [T], len: usize) -> impl Iterator<Item = &mut [T]> {
    values.chunks_mut(len).chain(std::iter::repeat_with(Default::default))
}
