//! A bounded body as one grid of vertices.

use bevy::{math::DVec2, mesh::Indices, prelude::*};
use fearless_simd::{Level, dispatch};

use super::lattice::{Lattice, Lent};
use crate::{
    water::{Moment, Outline},
    waves::{Grid, GridSampler, patch::Normals, ripples::Spacings},
};

#[derive(Default)]
pub(super) struct Sheet {
    rim: Option<Rim>,
    /// Whether the user has been told that it is too coarse.
    pub warned: bool,
}

/// Our own material cuts an outline out pixel by pixel. For any other, the mesh itself must have it.
struct Rim {
    outline: Outline,
    stretch: Vec2,
    /// The vertices outside the outline that a triangle still uses, and the way from each to the edge.
    pulls: Vec<(usize, Vec2)>,
}

impl Sheet {
    /// Leaves out the triangles that are outside an outline that is no rectangle.
    pub fn cut(now: &Moment, lattice: Lattice, mesh: &mut Mesh) -> Self {
        let (Some(outline), Some(indices)) = (cut_outline(now), mesh.indices()) else {
            return default();
        };
        let (grid, stretch) = (spanning(now, lattice.points, Vec2::ZERO), now.pose.stretch.xz());
        let rest = |index: usize| {
            let point = UVec2::new(index as u32 % grid.points.x, index as u32 / grid.points.x);
            (grid.origin + grid.spacing * point.as_dvec2()).as_vec2()
        };
        let is_inside: Vec<_> =
            (0..grid.vertices()).map(|i| now.outlines(rest(i).as_dvec2())).collect();
        let indices: Vec<_> = indices.iter().collect();
        let primitives = indices.chunks(if lattice.wireframe { 2 } else { 3 });
        let kept = primitives.filter(|corners| corners.iter().any(|corner| is_inside[*corner]));
        let kept: Vec<_> = kept.flatten().map(|index| *index as u32).collect();
        // A grid too coarse to have a vertex inside is pulled in whole.
        let kept = if kept.is_empty() {
            indices.iter().map(|index| *index as u32).collect()
        } else {
            kept
        };

        let mut outside: Vec<_> =
            kept.iter().map(|i| *i as usize).filter(|i| !is_inside[*i]).collect();
        outside.sort_unstable();
        outside.dedup();
        let pull = |index| (index, outline.nearest(rest(index) / stretch) * stretch - rest(index));
        let pulls = outside.into_iter().map(pull).collect();
        mesh.insert_indices(Indices::U32(kept));
        Self { rim: Some(Rim { outline: outline.clone(), stretch, pulls }), warned: false }
    }

    /// Whether it was cut to the outline as that is now.
    pub fn is_cut_to(&self, now: &Moment) -> bool {
        match (&self.rim, cut_outline(now)) {
            (Some(rim), Some(outline)) => {
                rim.outline == *outline
                    && (rim.stretch / now.pose.stretch.xz()).abs_diff_eq(Vec2::ONE, 1e-4)
            }
            (rim, outline) => rim.is_none() && outline.is_none(),
        }
    }

    /// An outline that is cut out by the pixel stands still, so the grid must cover it however it sways.
    pub fn grid(&self, now: &Moment, points: UVec2) -> Grid {
        let is_padded = self.rim.is_none() && cut_outline(now).is_some();
        spanning(now, points, if is_padded { now.waves.reach().xz() } else { Vec2::ZERO })
    }

    pub fn fill(&self, now: &Moment, lattice: Lattice, sampler: &mut GridSampler, lent: Lent) {
        let (Lent { positions, normals, marks }, waves) = (lent, &now.waves);
        let grid = self.grid(now, lattice.points);
        if waves.sea.is_some() || waves.shore.is_some() {
            waves.fill_grid(&grid, lattice.normals, positions, normals, marks);
        } else {
            let wanted = Some(&mut *normals).filter(|normals| !normals.is_empty());
            sampler.fill(&waves.placed, waves.time, &grid, positions, wanted);
            let tilted = if lattice.normals == Normals::All { normals } else { &mut [] };
            let spacing = Spacings::Even(grid.spacing.max_element() as f32);
            dispatch!(Level::new(), _ => waves.ripples.raise(DVec2::ZERO, spacing, positions, tilted));
        }
        for &(index, pull) in self.rim.iter().flat_map(|rim| &rim.pulls) {
            positions[index] = (Vec3::from(positions[index]) + pull.extend(0.0).xzy()).into();
        }
    }
}

fn cut_outline(now: &Moment) -> Option<&Outline> {
    now.plan.outline().filter(|outline| !outline.is_rectangle())
}

pub(super) fn spanning(now: &Moment, points: UVec2, padding: Vec2) -> Grid {
    let grid = Grid::centred(now.pose.size + 2.0 * padding, points);
    Grid { origin: grid.origin + now.pose.centre.as_dvec2(), ..grid }
}
