//! A spatial index of the shoals under one body. Each point uses at most one of them.

use std::{ops::Deref, sync::Arc};

use bevy::math::{DVec2, Rect};

use super::{LANES, PointLanes, Shoal};
use crate::boxes::Boxes;

#[derive(Default)]
pub(crate) struct Shoals {
    all: Vec<Arc<Shoal>>,
    /// Rounding to `f32` keeps numbers in order, so no box loses a point that it holds.
    tree: Boxes<usize>,
}

impl Shoals {
    pub fn new(all: Vec<Arc<Shoal>>) -> Self {
        let boxes = all.iter().map(|shoal| shoal.grid.bounds()).zip(0..).collect();
        Self { tree: Boxes::new(boxes), all }
    }

    /// The height of the ground over the body's origin, where there is any.
    pub fn ground(&self, position: DVec2) -> Option<f32> {
        let mut near = self.tree.passing(|cover| cover.contains(position.as_vec2()));
        near.find_map(|index| self.all[index].ground(position))
    }

    /// Whether any shoal reaches into an area of the body's frame.
    pub fn is_any_in(&self, area: Rect) -> bool {
        self.tree.touching(area).next().is_some()
    }

    /// The indices of the shoals whose bounds hold any of the points.
    #[inline(always)]
    pub(super) fn near(&self, points: &PointLanes) -> impl Iterator<Item = usize> {
        let [mut x, mut z] = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            (x[lane], z[lane]) = (points.x[lane] as f32, points.z[lane] as f32);
        }
        self.tree.passing(
            #[inline(always)]
            move |Rect { min, max }| {
                (0..LANES).fold(false, |any, i| {
                    any | (min.x <= x[i]) & (x[i] <= max.x) & (min.y <= z[i]) & (z[i] <= max.y)
                })
            },
        )
    }
}

impl Deref for Shoals {
    type Target = [Arc<Shoal>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.all
    }
}
