//! Lays a body's bed under it as [`Shoals`], which are slow to trace and so are kept for as long as they hold.

use std::sync::Arc;

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};

use super::{domain::Domain, pose::Pose};
use crate::{
    bed::{LoadedBed, Terrain},
    settings::{Bed, Water},
    waves::shore::{HeightGrid, Shoal, Shoals},
};

/// A body's shoals, and all that they were made from.
#[derive(Default)]
pub(super) struct ShoalCache {
    shoals: Arc<Shoals>,
    grids: Vec<Arc<HeightGrid>>,
    placement: Option<Placement>,
}

/// The arguments of [`Shoal::new`].
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    to_grid: DAffine2,
    datum: f32,
    floor: f32,
    water: Option<Rect>,
}

impl ShoalCache {
    /// Gives the same shoals as last time, unless they have changed.
    pub fn update(
        &mut self,
        water: &Water,
        (pose, domain): (&Pose, &dyn Domain),
        loaded: &LoadedBed,
        terrain: &Terrain,
    ) -> Arc<Shoals> {
        let grids = match &water.bed {
            _ if water.overlap.is_dry() => &[],
            Bed::Terrain => &terrain.reliefs[..],
            Bed::Flat => &[],
            Bed::Image { .. } => loaded.relief.as_slice(),
            Bed::Heights(heights) => std::slice::from_ref(&heights.0),
        };
        let placement = (!grids.is_empty()).then(|| Placement::new(water, pose, domain));
        if placement != self.placement || !is_same(grids, &self.grids) {
            let old = if placement == self.placement { &self.shoals[..] } else { &[] };
            let shoals = grids.iter().filter_map(|grid| {
                let Placement { to_grid, datum, floor, water } = placement?;
                let kept = old.iter().find(|shoal| shoal.is_of(grid)).cloned();
                kept.or_else(|| Shoal::new(grid, to_grid, datum, floor, water).map(Arc::new))
            });
            let shoals: Vec<_> = shoals.collect();
            if !is_same(&shoals, &self.shoals) {
                self.shoals = Arc::new(Shoals::new(shoals));
            }
            (self.grids, self.placement) = (grids.to_vec(), placement);
        }
        self.shoals.clone()
    }
}

fn is_same<T>(a: &[Arc<T>], b: &[Arc<T>]) -> bool {
    a.iter().map(Arc::as_ptr).eq(b.iter().map(Arc::as_ptr))
}

impl Placement {
    fn new(water: &Water, pose: &Pose, domain: &dyn Domain) -> Self {
        // Terrain is fixed in the world, and any other bed in the body.
        let (to_grid, datum) = match water.bed {
            Bed::Terrain => (pose.to_world(), pose.origin.y),
            _ => (DAffine2::from_scale(DVec2::ONE / pose.stretch.xz().as_dvec2()), 0.0),
        };
        let floor = domain.levels().map_or(water.depth as f32, |[lowest, _]| -lowest);
        // In whole metres, since the size of a body that turns wavers in its last bits.
        let water =
            pose.bounds().map(|it| Rect::from_corners(it.min.round() - 2.0, it.max.round() + 2.0));
        Self { to_grid, datum, floor, water }
    }
}
