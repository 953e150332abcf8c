//! The parts of a body's mesh that the waves do not change.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use crate::stream::Streaming;

/// What decides a mesh's attributes and indices. Changing any of it takes a new mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lattice {
    pub points: UVec2,
    pub wireframe: bool,
    pub normals: bool,
}

impl Lattice {
    /// A mesh whose positions and normals are still to be written.
    pub fn mesh(self, colors: [LinearRgba; 2]) -> Mesh {
        let UVec2 { x: columns, y: rows } = self.points;
        let vertices = (columns * rows) as usize;
        let last = self.points.as_vec2() - 1.0;
        let mut uvs = Vec::with_capacity(vertices);
        for row in 0..rows {
            uvs.extend((0..columns).map(|column| [column as f32 / last.x, row as f32 / last.y]));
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
        if self.normals {
            mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[0.0; 3]; vertices]);
        }
        mesh
    }

    pub fn streaming(self) -> Streaming {
        let streaming = Streaming::default()
            .per_frame(Mesh::ATTRIBUTE_POSITION)
            .occasional(Mesh::ATTRIBUTE_COLOR);
        if self.normals { streaming.per_frame(Mesh::ATTRIBUTE_NORMAL) } else { streaming }
    }

    /// Shades from the first colour in the first row to the second in the last.
    pub fn paint(self, [far, near]: [LinearRgba; 2], colors: &mut [[f32; 4]]) {
        for (row, colors) in colors.chunks_mut(self.points.x as usize).enumerate() {
            colors.fill(far.mix(&near, row as f32 / (self.points.y - 1) as f32).to_f32_array());
        }
    }

    /// Two triangles a square, or each of their edges once.
    fn indices<T>(self, narrow: impl Fn(u32) -> T + Copy) -> Vec<T> {
        let UVec2 { x: columns, y: rows } = self.points;
        let mut indices = Vec::with_capacity(6 * (columns * rows) as usize);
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
        }
        indices
    }
}
