//! The depth over one block, finer than waves are traced. It limits their height, and ends them at the waterline.

use std::sync::Arc;

use bevy::math::{DVec2, UVec2};

use super::{
    Coast,
    grid::{BLOCK, Square},
};
use crate::{cache::WeakCache, waves::ground::NodeGrid};

/// Its cells to one of the grid's, and its nodes along a side.
pub(super) const FINENESS: usize = 4;
pub(super) const SIDE: usize = FINENESS * BLOCK as usize + 1;

/// The height of land, in metres, that swash never reaches.
pub(super) const HIGH_GROUND: f32 = 3.0;

/// The depth at which the ground limits no wave. It also stands for no ground.
pub(super) const DEEPEST: f32 = 100.0;

/// From node to node, the depth grows by at most a cell's width and this factor. Otherwise waves would end in a
/// step at a wall or a ledge. From the waterline, that reaches [`DEEPEST`] in so many nodes.
const DEEPENING: f32 = 1.5;
const APRON: usize = 10;

static MAPS: WeakCache<(u64, Square), DepthMap> = WeakCache::new();

/// At zero tide. Land's depth is negative.
pub(super) struct DepthMap {
    pub depths: Box<[f32; SIDE * SIDE]>,
    /// The least and the greatest.
    pub range: [f32; 2],
}

impl DepthMap {
    /// `None` if no ground is near enough to limit a wave.
    pub fn of(coast: &Coast, block: Square) -> Option<Arc<Self>> {
        const WIDTH: usize = SIDE + 2 * APRON;
        let cell = coast.grids.cell_at(block.level) / FINENESS as f64;
        let area = coast.grids.area(block.block()).inflated(cell * APRON as f64);
        let make = || {
            let grid = NodeGrid {
                first: area.min,
                cell: DVec2::splat(cell),
                nodes: UVec2::splat(WIDTH as u32),
            };
            let heights = coast.seafloor.heights(grid, 0.0);
            let mut all: Vec<_> = heights
                .iter()
                .map(|it| it.map_or(DEEPEST, |height| DEEPEST.min(-height)))
                .collect();
            let mut limit = |from: usize, to: usize| {
                all[to] = all[to].min(all[from].max(0.0) * DEEPENING + cell as f32)
            };
            for [along, across] in [[1, WIDTH], [WIDTH, 1]] {
                for [from, to] in
                    (1..WIDTH).map(|i| [i - 1, i]).chain((1..WIDTH).rev().map(|i| [i, i - 1]))
                {
                    (0..WIDTH).for_each(|line| {
                        limit(from * along + line * across, to * along + line * across)
                    });
                }
            }
            let depths = Box::new(std::array::from_fn(|i| {
                all[(APRON + i / SIDE) * WIDTH + APRON + i % SIDE]
            }));
            let range = depths
                .iter()
                .fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(*it), high.max(*it)]);
            Self { depths, range }
        };
        let has_ground = coast.seafloor.reaches(area, [-DEEPEST, f32::MAX]);
        has_ground.then(|| MAPS.share((coast.fingerprint(area), block), make).0)
    }
}
