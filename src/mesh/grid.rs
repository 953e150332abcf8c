//! Meshes a bounded body as one regular grid of vertices.

use bevy::{math::DVec2, mesh::Indices, prelude::*};
use fearless_simd::{Level, dispatch};

use super::format::{MeshFormat, VertexSlices, to_bytes, truncate};
use crate::{
    body::{BodyFrame, EVERYWHERE, PATCH_VERTICES, Patch, Slopes, Vertices},
    parallel,
    settings::geometry::Outline,
    waves::{Grid, GridSampler, sea::PATCH_SIDE},
};

/// The vertex count from which a second thread pays for waking it.
const PARALLEL_VERTICES: usize = 20_000;

#[derive(Default)]
pub(super) struct GridMesh {
    trim: Option<Trim>,
    /// Whether the user has been told that it is too coarse.
    pub warned: bool,
}

/// The outline that a mesh is trimmed to for a custom material. Our own discards pixels instead.
struct Trim {
    outline: Outline,
    stretch: Vec2,
    /// The used vertices on or outside the outline, each with the point on it that it snaps to.
    snapped: Vec<(usize, Vec2)>,
}

impl GridMesh {
    /// Leaves out the triangles that are outside the outline.
    pub fn cut(frame: &BodyFrame, format: MeshFormat, mesh: &mut Mesh) -> Self {
        let (Some(outline), Some(indices)) = (cut_outline(frame), mesh.indices()) else {
            return default();
        };
        let (grid, stretch) = (spanning(frame, format.points, Vec2::ZERO), frame.pose.stretch.xz());
        let rest = |index: usize| {
            let point = UVec2::new(index as u32 % grid.points.x, index as u32 / grid.points.x);
            (grid.origin + grid.spacing * point.as_dvec2()).as_vec2()
        };
        let is_inside = |at: Vec2| {
            frame.is_near(at.as_dvec2(), Vec2::splat(-1e-3))
                && frame.column(at.as_dvec2()).is_some()
        };
        let is_inside: Vec<_> = (0..grid.vertices()).map(|i| is_inside(rest(i))).collect();
        let indices: Vec<_> = indices.iter().collect();
        let primitives = indices.chunks(if format.wireframe { 2 } else { 3 });
        let kept = primitives.filter(|corners| corners.iter().any(|corner| is_inside[*corner]));
        let mut kept: Vec<_> = kept.flatten().copied().collect();
        // If no vertex is inside, keep every triangle, so that all vertices snap to the outline.
        if kept.is_empty() {
            kept = indices;
        }

        let mut outside: Vec<_> = kept.iter().copied().filter(|i| !is_inside[*i]).collect();
        outside.sort_unstable();
        outside.dedup();
        let snap = |index| (index, outline.nearest(rest(index) / stretch) * stretch);
        let snapped = outside.into_iter().map(snap).collect();
        mesh.insert_indices(Indices::U32(kept.iter().map(|index| *index as u32).collect()));
        Self { trim: Some(Trim { outline: outline.clone(), stretch, snapped }), warned: false }
    }

    /// Whether the mesh was trimmed to the body's current outline.
    pub fn is_cut_to(&self, frame: &BodyFrame) -> bool {
        match (&self.trim, cut_outline(frame)) {
            (Some(trim), Some(outline)) => {
                trim.outline == *outline
                    && (trim.stretch / frame.pose.stretch.xz()).abs_diff_eq(Vec2::ONE, 1e-4)
            }
            (trim, outline) => trim.is_none() && outline.is_none(),
        }
    }

    /// An outline that is cut per pixel does not move, so the grid is padded by the horizontal
    /// displacement.
    pub fn grid(&self, frame: &BodyFrame, points: UVec2) -> Grid {
        let is_padded = self.trim.is_none() && cut_outline(frame).is_some();
        spanning(frame, points, if is_padded { frame.reach.xz() } else { Vec2::ZERO })
    }

    pub fn fill(
        &self,
        frame: &BodyFrame,
        format: MeshFormat,
        sampler: &mut GridSampler,
        VertexSlices { positions, normals, extras }: VertexSlices,
    ) {
        let grid = self.grid(frame, format.points);
        // Placed waves alone have a faster kernel for a whole grid.
        let is_displaced = frame.waves.sea.is_none();
        if is_displaced {
            let wanted = Some(&mut *normals).filter(|normals| !normals.is_empty());
            sampler.fill(&frame.waves.placed, frame.waves.time, &grid, positions, wanted);
        }
        if !is_displaced
            || frame.surf.is_some()
            || frame.ripples.is_some()
            || frame.layers.covers(EVERYWHERE)
        {
            let bands = VertexSlices { positions, normals, extras }
                .chunks(PATCH_SIDE * grid.points.x as usize);
            let is_parallel = grid.vertices() >= PARALLEL_VERTICES;
            parallel::for_each(is_parallel, bands.enumerate(), |(band, vertices)| {
                let rows = (&grid, band * PATCH_SIDE);
                Vertices::with(
                    |scratch| dispatch!(Level::new(), _ => fill_band(frame, rows, format.normals, is_displaced, scratch, vertices)),
                );
            });
        }
        if let Some(trim) = &self.trim {
            let Rect { min, max } = frame.pose.bounds().unwrap_or_default();
            for [x, _, z] in positions.iter_mut() {
                [*x, *z] = Vec2::new(*x, *z).clamp(min, max).into();
            }
            trim.snapped
                .iter()
                .for_each(|&(index, at)| positions[index] = [at.x, positions[index][1], at.y]);
        }
    }
}

/// Fills up to [`PATCH_SIDE`] rows from `top`. If `is_displaced`, it only adds the layers' heights.
#[inline(always)]
fn fill_band(
    frame: &BodyFrame,
    (grid, top): (&Grid, usize),
    slopes: Slopes,
    is_displaced: bool,
    scratch: &mut Vertices,
    VertexSlices { positions, normals, extras }: VertexSlices,
) {
    let drift = frame.waves.drift;
    let lattice = |axis: usize, first: usize| -> [f64; PATCH_SIDE] {
        std::array::from_fn(|i| {
            grid.origin[axis] + grid.spacing[axis] * (first + i) as f64 - drift[axis]
        })
    };
    let width = grid.points.x as usize;
    let rows = &lattice(1, top)[..positions.len() / width];
    let spacings = [grid.spacing.max_element() as f32; PATCH_VERTICES];
    for left in (0..width).step_by(PATCH_SIDE) {
        let columns = &lattice(0, left)[..PATCH_SIDE.min(width - left)];
        let (side, spacings) = (columns.len(), &spacings[..columns.len() * rows.len()]);
        if is_displaced {
            for (to, from) in scratch.positions.chunks_mut(side).zip(positions.chunks(width)) {
                to.iter_mut().zip(&from[left..]).for_each(|(to, &[x, y, z])| *to = [x, y, z, 0.0]);
            }
            for (to, from) in scratch.normals.chunks_mut(side).zip(normals.chunks(width)) {
                to.iter_mut()
                    .zip(&from[left..])
                    .for_each(|(to, &[x, y, z])| *to = [-x / y, -z / y, 0.0, 0.0]);
            }
            frame.layers.raise_vertices(DVec2::ZERO, spacings, slopes, scratch);
        } else {
            let has_fine_slopes = slopes == Slopes::All;
            let patch = Patch { columns, rows, spacings, origin: DVec2::ZERO, has_fine_slopes };
            frame.layers.fill_patch(&patch, drift, slopes, scratch);
        }
        for (from, to) in [(&scratch.positions, &mut *positions), (&scratch.normals, &mut *normals)]
        {
            from.chunks(side)
                .zip(to.chunks_mut(width))
                .for_each(|(from, to)| truncate(from, &mut to[left..]));
        }
        for (from, to) in scratch.surf.chunks(side).zip(extras.chunks_mut(width)) {
            to_bytes(from, &mut to[left..]);
        }
    }
}

/// Whether a grid leaves out more than a quarter of the placed waves' height, or of the sea's, or is
/// too coarse for a modifier or one of the game's own waves.
pub(super) fn is_too_coarse(grid: &Grid, frame: &BodyFrame) -> bool {
    let waves = frame.waves.placed.harmonics();
    let excess = waves.iter().map(|wave| wave.amplitude * (0.75 - grid.shows(wave)));
    let spacing = grid.spacing.max_element() as f32;
    excess.sum::<f64>() > 0.0
        || 4.0 * spacing > frame.local.shortest_wavelength()
        || frame.waves.sea.as_ref().is_some_and(|sea| sea.share_shown(spacing) < 0.75)
}

fn cut_outline(frame: &BodyFrame) -> Option<&Outline> {
    frame.domain.outline().filter(|_| !frame.has_free_edge())
}

pub(super) fn spanning(frame: &BodyFrame, points: UVec2, padding: Vec2) -> Grid {
    let grid = Grid::centred(frame.pose.size + 2.0 * padding, points);
    Grid { origin: grid.origin + frame.pose.centre.as_dvec2(), ..grid }
}
