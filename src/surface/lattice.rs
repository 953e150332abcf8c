//! The parts of a body's mesh that the waves do not change.

use std::ops::Range;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues, VertexFormat},
    prelude::*,
};

use super::{
    SurfaceMaterial, WaterDebugView, WaterQuality,
    ribbon::Ribbon,
    sheet,
    tiles::{PAGE_TILES, seams},
};
use crate::{
    stream::{MeshStreams, StreamError, Streaming},
    water::Body,
    waves::patch::{Normals, pieces},
};

/// Over a bed: how much of the long waves and of the chop is gone, the surf's foam, and the shallowness.
pub(crate) const ATTRIBUTE_SURF: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_Surf", 0x5377_656c_6c01, VertexFormat::Unorm8x4);

/// On a river: its heading from 0 to 1, its foam, and how far it has faded into another body.
pub(crate) const ATTRIBUTE_RIVER: MeshVertexAttribute =
    MeshVertexAttribute::new("Water_River", 0x5377_656c_6c02, VertexFormat::Unorm8x4);

/// Metres between a lake's vertices from which tiles can do better, and always do.
const TILES_HELP: f64 = 0.25;
const TILES_WIN: f64 = 0.5;

/// Some of a mesh's vertices. What it lacks is empty.
pub(super) struct Lent<'a> {
    pub positions: &'a mut [[f32; 3]],
    pub normals: &'a mut [[f32; 3]],
    pub marks: &'a mut [[u8; 4]],
}

impl<'a> Lent<'a> {
    pub fn chunks(self, len: usize) -> impl Iterator<Item = Lent<'a>> {
        let all = self
            .positions
            .chunks_mut(len)
            .zip(pieces(self.normals, len))
            .zip(pieces(self.marks, len));
        all.map(|((positions, normals), marks)| Lent { positions, normals, marks })
    }
}

/// What decides a mesh's attributes and indices. Changing any of it takes a new mesh.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lattice {
    /// Of a sheet, a stretch of a ribbon, or one tile.
    pub points: UVec2,
    /// Set if the mesh is a page of tiles.
    pub tiling: Option<WaterQuality>,
    pub wireframe: bool,
    /// Whether its colours tell its level of detail.
    pub shows_detail: bool,
    pub normals: Normals,
    /// Whether its UVs change, as those of tiles and rivers do.
    is_remapped: bool,
    /// What our own material is told of a shore or a river.
    marks: Option<MeshVertexAttribute>,
}

impl Lattice {
    pub fn new(
        Body { settings, now, .. }: &Body,
        material: Option<&SurfaceMaterial>,
        (quality, view): (WaterQuality, WaterDebugView),
        halvings: u32,
        before: Option<Self>,
    ) -> Self {
        let is_own = material.is_none();
        let outgrows_sheet = || {
            let grid = sheet::spanning(now, settings.resolution, Vec2::ZERO);
            let spacing = grid.spacing.max_element();
            let is_plain =
                now.plan.outline().is_some_and(|it| it.is_rectangle()) && now.waves.shore.is_none();
            // It stays tiled when the wind drops.
            let is_needed = before.is_some_and(|it| it.tiling.is_some()) || now.waves.outdo(&grid);
            spacing
                > if is_needed {
                    TILES_HELP
                } else if is_plain {
                    f64::INFINITY
                } else {
                    TILES_WIN
                }
        };
        let is_lake = is_own && now.plan.outline().is_some() && !now.is_pool();
        let tiling = (now.pose.is_endless() || (is_lake && halvings == 0 && outgrows_sheet()))
            .then_some(quality);

        let marks = match now.plan.river() {
            Some(_) => Some(ATTRIBUTE_RIVER),
            None => now.waves.shore.as_ref().filter(|_| settings.look.lit).map(|_| ATTRIBUTE_SURF),
        };
        let leans = tiling.is_none() || marks.is_some() || !now.waves.placed.harmonics().is_empty();
        let normals = match material {
            Some(material) if material.normals => Normals::All,
            None if settings.look.lit && leans => Normals::Placed,
            _ => Normals::None,
        };
        let squares = settings.resolution - 1;
        let points = match (now.plan.river(), tiling) {
            (Some(course), _) => Ribbon::points(course),
            (_, Some(quality)) => UVec2::splat(quality.cells() as u32 + 1),
            _ => (squares >> halvings).max(squares.min(UVec2::splat(4))) + 1,
        };
        let wireframe = settings.look.wireframe || view == WaterDebugView::Wireframe;
        let (shows_detail, marks) = (view.shows_detail(), marks.filter(|_| is_own));
        let is_remapped = tiling.is_some() || now.plan.river().is_some();
        Self { points, tiling, wireframe, shows_detail, normals, is_remapped, marks }
    }

    /// Of one tile with its seams, or of the whole mesh.
    pub fn tile_vertices(self) -> usize {
        self.points.element_product() as usize + self.seams().count()
    }

    fn tiles(self) -> usize {
        self.tiling.map_or(1, |_| PAGE_TILES)
    }

    fn seams(self) -> impl Iterator<Item = [usize; 3]> {
        seams(self.tiling.map_or(0, WaterQuality::cells))
    }

    /// A mesh whose positions and normals are still to be written, and the UVs of tiles or a river.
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
        if let Some(marks) = self.marks {
            mesh.insert_attribute(marks, VertexAttributeValues::Unorm8x4(vec![[0; 4]; vertices]));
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
        streaming = self.marks.into_iter().fold(streaming, changing);
        if self.is_remapped { streaming.occasional(Mesh::ATTRIBUTE_UV_0) } else { streaming }
    }

    /// Has `write` fill these vertices. Only two attributes can be lent at once, so marks go through `spare`.
    pub fn rewrite(
        self,
        streams: &mut MeshStreams,
        mesh: &Handle<Mesh>,
        vertices: Range<usize>,
        spare: &mut Vec<[u8; 4]>,
        write: impl FnOnce(Lent),
    ) -> Result<(), StreamError> {
        spare.resize(spare.len().max(self.marks.map_or(0, |_| vertices.len())), [0; 4]);
        let marks = &mut spare[..self.marks.map_or(0, |_| vertices.len())];
        let (positions, normals) = if self.normals == Normals::None {
            (streams.edit(mesh, Mesh::ATTRIBUTE_POSITION, vertices.clone())?, &mut [][..])
        } else {
            streams.edit_pair(
                mesh,
                [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL],
                vertices.clone(),
            )?
        };
        write(Lent { positions, normals, marks });
        if let Some(attribute) = self.marks {
            streams.edit(mesh, attribute, vertices)?.copy_from_slice(marks);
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
