//! Finds the nearest place where waves break, by a best-first search of a quadtree over the finest grid.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::math::{DVec2, FloatOrd, I64Vec2};
use fearless_simd::{Level, dispatch};

use super::{PointLanes, SurfFrame, frame::CoastFrame, grid::Window};

/// A wave breaks at this height over the depth.
const BREAKING: f32 = 0.78;

/// Waves of under this many metres only lap.
const LEAST_HEIGHT: f32 = 0.05;

/// The most metres that are searched, which is further than any world reaches.
const FURTHEST: f64 = 1e8;

/// A place where the usual waves break. It does not move with each one.
#[derive(Clone, Copy)]
pub(crate) struct Breakers {
    pub position: DVec2,
    pub distance: f64,
    pub height: f32,
}

impl SurfFrame {
    /// Only positions that pass `has_water` count.
    pub fn nearest_breakers(
        &self,
        from: DVec2,
        within: f64,
        has_water: impl Fn(DVec2) -> bool,
    ) -> Option<Breakers> {
        let frame = self.coasts[usize::from(self.share > 0.5)].as_ref()?;
        let (grids, tide) = (&frame.coast.grids, frame.trains.tide);
        let highest = 2.0 * Self::REACH * frame.trains.typical.amplitude;
        let node = |position: DVec2| ((position - grids.origin) / grids.cell).as_i64vec2();
        let reach = within.min(FURTHEST) + grids.cell;
        let (first, last) = (
            node((from - reach).max(grids.bounds.min)),
            node((from + reach).min(grids.bounds.max)),
        );

        let mut queue = BinaryHeap::new();
        let push = |queue: &mut BinaryHeap<_>, first: I64Vec2, last: I64Vec2| {
            let area = grids.area(Window { level: 0, first, last });
            let (distance, shallows) = (area.distance(from), [tide - highest / BREAKING, tide]);
            if first.cmple(last).all()
                && distance <= within
                && frame.coast.seafloor.reaches(area.inflated(grids.cell), shallows)
            {
                queue.push(Reverse((FloatOrd(distance as f32), first.to_array(), last.to_array())));
            }
        };
        if highest > LEAST_HEIGHT {
            push(&mut queue, first, last);
        }
        while let Some(Reverse((_, first, last))) = queue.pop() {
            let (first, last) = (I64Vec2::from(first), I64Vec2::from(last));
            if first != last {
                let axis = (last - first).max_position();
                let (mut end, mut start) = (last, first);
                end[axis] = (first[axis] + last[axis]).div_euclid(2);
                start[axis] = end[axis] + 1;
                push(&mut queue, first, end);
                push(&mut queue, start, last);
                continue;
            }
            let position = grids.origin + first.as_dvec2() * grids.cell;
            if let Some(height) = frame.breaking_at(position).filter(|_| has_water(position)) {
                return Some(Breakers { position, distance: position.distance(from), height });
            }
        }
        None
    }
}

impl CoastFrame {
    /// The height of the waves at a position, if they break there.
    fn breaking_at(&self, position: DVec2) -> Option<f32> {
        let (coast, tide) = (&self.coast, self.trains.tide);
        let depth_at = |position| {
            coast.seafloor.height(position, 0.0).map_or(f32::MAX, |ground| tide - ground)
        };
        let depth = Some(depth_at(position)).filter(|depth| *depth > 0.0)?;
        // On a steep shore the surf is narrower than a cell.
        let mut around = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter();
        let is_by_land = around.any(|side| depth_at(position + side * coast.grids.cell) <= 0.0);
        let points = PointLanes::new(1, |_| (position, 0.0));
        let gain =
            dispatch!(Level::new(), simd => self.sample_bed(simd, &points).map(|bed| bed.gain[0]))?;
        let height = 2.0 * gain * self.trains.typical.amplitude;
        (height > LEAST_HEIGHT && (is_by_land || height > BREAKING * depth)).then_some(height)
    }
}
