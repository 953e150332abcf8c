//! The ground as one body lies on it.

use std::{hash::BuildHasher, sync::Arc};

use bevy::{
    math::{DAffine2, DVec2},
    platform::hash::FixedHasher,
};

use super::{Area, Ground, NodeGrid, Piece, sounding::Sounding};

/// Points of a row that share one search for pieces.
const RUN: u32 = 32;

/// Metres that each segment of the waterline is lengthened by, so that no link slips between two meshes.
const OVERLAP: f64 = 0.02;

/// Positions are in the body's frame, and heights are over its origin.
#[derive(Clone)]
pub(crate) struct Seafloor {
    pub ground: Arc<Ground>,
    pub to_ground: DAffine2,
    /// The height of the body's origin in the ground's frame.
    pub datum: f32,
}

impl PartialEq for Seafloor {
    fn eq(&self, other: &Self) -> bool {
        (self.ground.fingerprint, self.to_ground, self.datum)
            == (other.ground.fingerprint, other.to_ground, other.datum)
    }
}

impl Seafloor {
    /// Only the pieces that touch an area, so that no others are kept alive.
    pub fn within(&self, area: Area) -> Self {
        Self { ground: Arc::new(Ground::new(self.pieces(area).cloned())), ..*self }
    }

    /// The bed under water that stands at `level`, or the land that rises through it.
    #[inline]
    pub fn height(&self, position: DVec2, level: f32) -> Option<f32> {
        let position = self.to_ground.transform_point2(position);
        self.height_among(
            self.ground.touching(Area { min: position, max: position }),
            position,
            level,
        )
    }

    /// [`height`](Self::height) at the nodes of a grid, row by row.
    pub fn heights(&self, grid: NodeGrid, level: f32) -> Vec<Option<f32>> {
        let nodes = grid.nodes;
        let (mut heights, mut pieces) =
            (Vec::with_capacity(nodes.element_product() as usize), Vec::new());
        for z in 0..nodes.y {
            let position = |x: u32| grid.position(x, z);
            for start in (0..nodes.x).step_by(RUN as usize) {
                let end = nodes.x.min(start + RUN);
                pieces.clear();
                pieces.extend(self.pieces(Area { min: position(start), max: position(end) }));
                heights.extend((start..end).map(|x| {
                    let position = self.to_ground.transform_point2(position(x));
                    self.height_among(pieces.iter().copied(), position, level)
                }));
            }
        }
        heights
    }

    /// Whether there may be ground in an area that is from `low` to `high`.
    pub fn reaches(&self, area: Area, range: [f32; 2]) -> bool {
        let (own, range) = (area.transformed(self.to_ground), range.map(|it| it + self.datum));
        self.ground.touching(own).any(|piece| piece.reaches(own, range))
    }

    /// Whether any piece's box touches an area.
    pub fn is_near(&self, area: Area) -> bool {
        self.pieces(area).next().is_some()
    }

    /// Visits the links of a grid that the waterline crosses, with the index of each one's first node and its axis.
    pub fn cut_links(&self, grid: NodeGrid, level: f32, mut visit: impl FnMut(usize, usize)) {
        let (own, to_body) = (grid.area().transformed(self.to_ground), self.to_ground.inverse());
        let mut visit = |ends: [DVec2; 2]| {
            let [from, to] = ends.map(|end| to_body.transform_point2(end));
            let extra = (to - from).normalize_or_zero() * OVERLAP;
            grid.cross([from - extra, to + extra], &mut visit);
        };
        self.ground
            .touching(own)
            .for_each(|piece| piece.contour(own, level + self.datum, &mut visit));
    }

    /// It stays the same for as long as the ground in an area does, in whatever order its pieces came.
    pub fn fingerprint(&self, area: Area) -> u64 {
        let pieces =
            self.pieces(area).fold(0, |sum: u64, piece| sum.wrapping_add(piece.fingerprint));
        let placement = self.to_ground.to_cols_array().map(f64::to_bits);
        FixedHasher.hash_one((pieces, placement, self.datum.to_bits()))
    }

    fn pieces(&self, area: Area) -> impl Iterator<Item = &Arc<Piece>> {
        self.ground.touching(area.transformed(self.to_ground))
    }

    /// `position` is in the ground's frame.
    #[inline]
    fn height_among<'a>(
        &self,
        pieces: impl Iterator<Item = &'a Arc<Piece>>,
        position: DVec2,
        level: f32,
    ) -> Option<f32> {
        let mut soundings = [Sounding::new(level + self.datum); 2];
        pieces.for_each(|piece| piece.sound(position, &mut soundings));
        // A near miss fills a crack between pieces. Where they overlap, it would count a face twice.
        let [exact, near] = soundings;
        let near = near.ground().filter(|_| !exact.has_faces_above());
        Some(exact.ground().into_iter().chain(near).reduce(f32::max)? - self.datum)
    }
}
