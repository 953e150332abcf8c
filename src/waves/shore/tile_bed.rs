//! The bed at the nodes of a tile, and the links between them that waves cannot pass.
//!
//! A link is cut where the waterline crosses it. So a wall holds however thin it is, and waves pass under an
//! arch and between piles.

use bevy::math::UVec2;

use super::{Coast, grid::Window};

/// The depth where there is no ground.
const ABYSS: f32 = 1e4;

pub(super) struct TileBed {
    pub size: UVec2,
    /// In metres.
    pub cell: f32,
    /// The depth of the body's flat bed, which the ground can be under.
    pub floor: f32,
    /// Down to the ground. Land's is negative.
    pub depths: Vec<f32>,
    /// For each node, whether the link is cut to the next along `x`, and to the next along `z`.
    cuts: Vec<[bool; 2]>,
}

impl TileBed {
    pub fn new(coast: &Coast, window: Window, tide: f32) -> Self {
        let (grid, size) = (coast.grids.nodes(window), window.size());
        let heights = coast.seafloor.heights(grid, 0.0);
        let depths: Vec<_> =
            heights.iter().map(|it| it.map_or(ABYSS, |height| tide - height)).collect();
        let cuts = vec![[false; 2]; depths.len()];
        let mut bed =
            Self { size, cell: grid.cell.x as f32, floor: coast.floor + tide, depths, cuts };
        if coast.faces_open_sea() {
            coast.seafloor.cut_links(grid, tide, |index, axis| bed.cuts[index][axis] = true);
            bed.cut_shores();
        }
        bed
    }

    /// Cuts the links between water and land. The edge of a sheet of terrain has no waterline.
    fn cut_shores(&mut self) {
        for (axis, step) in self.steps().into_iter().enumerate() {
            for (index, pair) in self.depths.windows(step + 1).enumerate() {
                self.cuts[index][axis] |= (pair[0] > 0.0) != (pair[step] > 0.0);
            }
        }
    }

    /// From a node's index to the next one's along `x`, and along `z`.
    pub fn steps(&self) -> [usize; 2] {
        [1, self.size.x as usize]
    }

    pub fn is_cut(&self, index: usize, axis: usize) -> bool {
        self.cuts[index][axis]
    }

    /// Whether waves are kept out of an inner node from `-x`, `+x`, `-z` and `+z`.
    ///
    /// They can always get onto land, where they are the swash, and never off it.
    #[inline(always)]
    pub fn barriers(&self, index: usize) -> [bool; 4] {
        let (width, is_wet) = (self.size.x as usize, self.depths[index] > 0.0);
        let [east, south] = self.cuts[index];
        [
            self.cuts[index - 1][0] & is_wet,
            east & is_wet,
            self.cuts[index - width][1] & is_wet,
            south & is_wet,
        ]
    }
}
