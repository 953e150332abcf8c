//! The grid that waves are traced on, and where points fall on it.

use bevy::math::{DVec2, Rect, UVec2, Vec2};

use super::{LANES, Lanes, PointLanes, height_grid::whole};

/// The cells past the grid that still count as on it, since waves carry water past a body's edge.
const MARGIN: f32 = 16.0;

/// The square cells that rays are traced on, in the body's frame. The outer nodes only let waves in.
#[derive(Clone, Copy)]
pub(super) struct RayGrid {
    pub origin: DVec2,
    pub cell: f32,
    pub nodes: UVec2,
}

/// Where some points are among a grid's nodes.
pub(super) struct Cells {
    pub count: usize,
    /// The index of each cell's first node, and the fraction across the cell along `x` and `z`.
    pub firsts: [i32; LANES],
    pub shares: [Lanes; 2],
}

impl RayGrid {
    /// The box outside which no point is on the grid.
    pub fn bounds(&self) -> Rect {
        let (cell, past) = (f64::from(self.cell), f64::from(MARGIN));
        let max = self.origin + (self.nodes.as_dvec2() + past) * cell;
        Rect { min: (self.origin - past * cell).as_vec2(), max: max.as_vec2() }
    }

    /// Locates the points, or gives `None` if all are off the grid.
    #[inline(always)]
    pub fn cells(&self, points: &PointLanes) -> Option<Cells> {
        let (last, density) = ((self.nodes.as_ivec2() - 2).as_vec2() - 1e-3, self.cell.recip());
        let (mut cells, mut is_on) =
            (Cells { count: points.count, firsts: [0; LANES], shares: [[0.0; LANES]; 2] }, false);
        for lane in 0..LANES {
            let exact =
                (DVec2::new(points.x[lane], points.z[lane]) - self.origin).as_vec2() * density;
            let at = exact.max(Vec2::ONE).min(last);
            is_on |= (exact - at).abs().max_element() < MARGIN;
            cells.firsts[lane] = whole(at.y.floor() * self.nodes.x as f32 + at.x.floor());
            (cells.shares[0][lane], cells.shares[1][lane]) =
                (at.x - at.x.floor(), at.y - at.y.floor());
        }
        is_on.then_some(cells)
    }
}
