//! The ground's heights on a grid.

use bevy::math::{Rect, USizeVec2, Vec2};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Relief {
    /// The outer nodes lie on its edges.
    pub bounds: Rect,
    /// At least two each way.
    pub nodes: USizeVec2,
    /// Row by row, from `-z`.
    pub heights: Vec<f32>,
}

impl Relief {
    /// The height of a node with no ground under it: that of the deepest water.
    pub const NOTHING: f32 = -11_000.0;

    pub fn cell(&self) -> Vec2 {
        self.bounds.size() / (self.nodes - 1).as_vec2()
    }

    pub fn position(&self, index: usize) -> Vec2 {
        let node = USizeVec2::new(index % self.nodes.x, index / self.nodes.x);
        self.bounds.min + node.as_vec2() * self.cell()
    }

    /// The metres beyond a relief's edges over which the waves forget it.
    pub fn margin(bounds: Rect) -> f32 {
        (0.2 * bounds.size().max_element()).clamp(10.0, 400.0)
    }

    /// Bilinear, at a point that is so many cells from the first node, and among the nodes.
    #[inline(always)]
    pub(super) fn height(&self, cells: Vec2) -> f32 {
        let node = cells.as_ivec2().min(self.nodes.as_ivec2() - 2);
        let (share, first) =
            (cells - node.as_vec2(), node.y as usize * self.nodes.x + node.x as usize);
        let row = |first: usize| {
            let pair = &self.heights[first..][..2];
            pair[0] * (1.0 - share.x) + pair[1] * share.x
        };
        row(first) * (1.0 - share.y) + row(first + self.nodes.x) * share.y
    }

    /// Whether any of the ground in a rectangle of cells is above `height`.
    pub(super) fn rises_above(&self, cells: Rect, height: f32) -> bool {
        let [low, high] = [cells.min.floor(), cells.max.ceil()]
            .map(|corner| corner.as_usizevec2().min(self.nodes - 1));
        let mut rows = self.heights.chunks(self.nodes.x).take(high.y + 1).skip(low.y);
        rows.any(|row| row[low.x..=high.x].iter().any(|ground| *ground > height))
    }
}
