//! The ground's heights on a grid.

use bevy::math::{Rect, UVec2, Vec2};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HeightGrid {
    /// The area covered. The outer nodes lie on its edges.
    pub bounds: Rect,
    /// The number of nodes along each axis, which is at least two.
    pub nodes: UVec2,
    /// The heights, row by row from `-z`.
    pub heights: Vec<f32>,
}

impl HeightGrid {
    /// The height of a node with no ground under it: that of the deepest water.
    pub const NOTHING: f32 = -11_000.0;

    pub fn cell(&self) -> Vec2 {
        self.bounds.size() / (self.nodes - 1).as_vec2()
    }

    pub fn position(&self, index: usize) -> Vec2 {
        let node = UVec2::new(index as u32 % self.nodes.x, index as u32 / self.nodes.x);
        self.bounds.min + node.as_vec2() * self.cell()
    }

    /// The distance beyond the grid's edges, in metres, over which its effect on waves fades out.
    pub fn margin(bounds: Rect) -> f32 {
        (0.2 * bounds.size().max_element()).clamp(10.0, 400.0)
    }

    /// Interpolates heights bilinearly. The points are in cells from the first node, within the grid.
    #[inline(always)]
    pub(super) fn heights_at<const N: usize>(&self, mut x: [f32; N], mut z: [f32; N]) -> [f32; N] {
        let (last, width) = ((self.nodes.as_ivec2() - 2).as_vec2(), self.nodes.x as usize);
        let (mut firsts, mut corners) = ([0; N], [[0.0; N]; 4]);
        for i in 0..N {
            let node = Vec2::new(x[i], z[i]).floor().min(last);
            firsts[i] = whole(node.y) * width as i32 + whole(node.x);
            (x[i], z[i]) = (x[i] - node.x, z[i] - node.y);
        }
        for (i, first) in firsts.into_iter().enumerate() {
            let rows = &self.heights[first as usize..][..width + 2];
            (corners[0][i], corners[1][i]) = (rows[0], rows[1]);
            (corners[2][i], corners[3][i]) = (rows[width], rows[width + 1]);
        }
        for i in 0..N {
            let row = |left: usize| corners[left][i] * (1.0 - x[i]) + corners[left + 1][i] * x[i];
            x[i] = row(0) * (1.0 - z[i]) + row(2) * z[i];
        }
        x
    }

    /// Whether any of the ground in a rectangle of cells is above `height`.
    pub(super) fn rises_above(&self, cells: Rect, height: f32) -> bool {
        let [low, high] = [cells.min.floor(), cells.max.ceil()]
            .map(|corner| corner.as_uvec2().min(self.nodes - 1));
        let mut rows = self
            .heights
            .chunks(self.nodes.x as usize)
            .take(high.y as usize + 1)
            .skip(low.y as usize);
        rows.any(|row| row[low.x as usize..=high.x as usize].iter().any(|ground| *ground > height))
    }
}

/// Converts a whole number under 2²³ to an integer. Unlike a cast, it vectorises.
#[inline(always)]
pub(super) fn whole(number: f32) -> i32 {
    ((number + (1 << 23) as f32).to_bits() & 0x7f_ffff) as i32
}
