//! The grid that waves are traced on, and where points fall on it.

use bevy::math::{DVec2, USizeVec2, Vec2};

use super::{LANES, Lanes, PointLanes, relief::whole};

/// A bounded body's grid ends at its edge, and its waves can carry water so many cells past that.
const MARGIN: f32 = 16.0;

/// The square cells that rays are traced on, in the body's frame. The outer nodes only let waves in.
#[derive(Clone, Copy)]
pub(super) struct RayGrid {
    pub origin: DVec2,
    pub cell: f32,
    pub nodes: USizeVec2,
}

/// Where some points are among a grid's nodes.
pub(super) struct Cells {
    pub count: usize,
    /// Each cell's first node, and the way across it along `x` and `z`.
    pub firsts: [i32; LANES],
    pub shares: [Lanes; 2],
}

impl RayGrid {
    /// The corners of the box outside which no place is on it.
    pub fn cover(&self) -> [DVec2; 2] {
        let (cell, past) = (f64::from(self.cell), f64::from(MARGIN));
        [self.origin - past * cell, self.origin + (self.nodes.as_dvec2() + past) * cell]
    }

    /// `None` if all the places are off it.
    #[inline(always)]
    pub fn cells(&self, places: &PointLanes) -> Option<Cells> {
        let (last, density) = ((self.nodes.as_ivec2() - 2).as_vec2() - 1e-3, self.cell.recip());
        let (mut cells, mut is_on) =
            (Cells { count: places.count, firsts: [0; LANES], shares: [[0.0; LANES]; 2] }, false);
        for lane in 0..LANES {
            let exact =
                (DVec2::new(places.x[lane], places.z[lane]) - self.origin).as_vec2() * density;
            let at = exact.max(Vec2::ONE).min(last);
            is_on |= (exact - at).abs().max_element() < MARGIN;
            cells.firsts[lane] = whole(at.y.floor() * self.nodes.x as f32 + at.x.floor());
            (cells.shares[0][lane], cells.shares[1][lane]) =
                (at.x - at.x.floor(), at.y - at.y.floor());
        }
        is_on.then_some(cells)
    }
}
