//! A grid that a solver samples the ground on.

use bevy::math::{DVec2, UVec2};

use super::Area;

/// Its nodes are indexed row by row. A *link* joins one to the next along an axis.
#[derive(Clone, Copy)]
pub(crate) struct NodeGrid {
    pub first: DVec2,
    pub cell: DVec2,
    pub nodes: UVec2,
}

impl NodeGrid {
    #[inline]
    pub fn position(&self, x: u32, z: u32) -> DVec2 {
        self.first + UVec2::new(x, z).as_dvec2() * self.cell
    }

    pub(super) fn area(&self) -> Area {
        Area { min: self.first, max: self.position(self.nodes.x - 1, self.nodes.y - 1) }
    }

    /// Visits each link that a segment crosses, with the index of its first node and its axis.
    pub(super) fn cross(&self, ends: [DVec2; 2], visit: &mut impl FnMut(usize, usize)) {
        let ([from, to], last) =
            (ends.map(|end| (end - self.first) / self.cell), (self.nodes - 1).as_dvec2());
        for (along, across) in [(0, 1), (1, 0)] {
            let (low, high) = (from[across].min(to[across]), from[across].max(to[across]));
            for line in (low.floor() + 1.0).max(0.0) as i64..=high.floor().min(last[across]) as i64
            {
                let mut at = from.lerp(to, (line as f64 - from[across]) / (to - from)[across]);
                at[across] = line as f64;
                if (0.0..last[along]).contains(&at[along]) {
                    visit(at.y as usize * self.nodes.x as usize + at.x as usize, along);
                }
            }
        }
    }
}
