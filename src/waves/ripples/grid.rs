//! A ripple field's grid and its boundary conditions: a sponge layer, or reflecting walls.

use bevy::math::{DVec2, UVec2, Vec2};
use serde::{Deserialize, Serialize};

/// Ticks a second. Heights are linear in time between them.
pub(crate) const RATE: f64 = 32.0;

/// The most nodes along a side.
pub(crate) const SIDE: usize = 128;

/// Cells along a pool's longer side, and what those of the other are a multiple of, for a quick FFT.
const POOL_CELLS: u32 = 120;
const POOL_GRAIN: u32 = 24;

/// The width in cells of the sponge layer, which absorbs waves at an open field's edges.
const SPONGE: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Layout")]
pub(crate) enum RippleGrid {
    /// A square window on open water, with cells of so many metres.
    ///
    /// Node `i` stands for every `i + n * SIDE`, so the window moves without moving any data.
    Open(f32),
    /// All of a pool of this size. Its outer nodes are on the walls, and beyond them is its mirror image.
    Walled(Vec2),
}

impl RippleGrid {
    pub fn is_walled(self) -> bool {
        matches!(self, Self::Walled(_))
    }

    pub fn nodes(self) -> UVec2 {
        match self {
            Self::Open(_) => UVec2::splat(SIDE as u32),
            Self::Walled(size) => {
                let cells = (size / size.max_element() * POOL_CELLS as f32).as_uvec2();
                cells.map(|cells| cells.max(1).next_multiple_of(POOL_GRAIN) + 1)
            }
        }
    }

    /// The size of a cell, in metres.
    pub fn cell(self) -> Vec2 {
        match self {
            Self::Open(cell) => Vec2::splat(cell),
            Self::Walled(size) => size / (self.nodes() - 1).as_vec2(),
        }
    }

    /// The nodes after which an axis repeats.
    pub(super) fn period(self) -> UVec2 {
        if self.is_walled() { 2 * (self.nodes() - 1) } else { self.nodes() }
    }

    /// Cells from the middle of the field to its edges.
    pub(super) fn half(self) -> DVec2 {
        (self.nodes() - u32::from(self.is_walled())).as_dvec2() / 2.0
    }

    /// Where the origin is, in cells.
    pub(super) fn origin(self) -> DVec2 {
        if self.is_walled() { self.half() } else { DVec2::ZERO }
    }

    /// For an axis: the stored node that any node is a repeat or a mirror image of.
    pub(super) fn fold(self, axis: usize) -> impl Fn(i64) -> usize + Copy {
        let (nodes, period) = (i64::from(self.nodes()[axis]), i64::from(self.period()[axis]));
        move |node| {
            let node = node.rem_euclid(period);
            (if node < nodes { node } else { period - node }) as usize
        }
    }

    /// For each node along an axis, how far into the sponge it is: from 0 to 1 at the window's edge.
    pub(super) fn sponge(self, middle: f64) -> [f32; SIDE] {
        std::array::from_fn(|node| {
            let from_edge = (node as f64 - middle).rem_euclid(SIDE as f64) - SIDE as f64 / 2.0;
            if self.is_walled() { 0.0 } else { (1.0 - from_edge.abs() / SPONGE).max(0.0) as f32 }
        })
    }
}
