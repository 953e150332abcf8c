//! Lays a body on its bed.

use std::sync::Arc;

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};

use super::{Basin, WaterOrigin, domain::Domain, pose::Pose};
use crate::{
    bed::{LoadedBed, Terrain},
    settings::{Bed, Heightmap, Water},
    waves::{
        ground::{Area, Seafloor},
        shore::Coast,
    },
};

/// The ground under a body, unless none rises above its flat bed.
pub(super) fn under(
    water: &Water,
    (pose, domain): (&Pose, &dyn Domain),
    loaded: &LoadedBed,
    (terrain, origin): (&Terrain, WaterOrigin),
) -> Option<Seafloor> {
    // Terrain is fixed in the world, and a heightmap in the body.
    let of_heights = |heights: &Heightmap| Seafloor {
        ground: heights.ground().clone(),
        to_ground: DAffine2::from_scale(DVec2::ONE / pose.stretch.xz().as_dvec2()),
        datum: 0.0,
    };
    let whole = match &water.bed {
        _ if water.overlap.is_dry() => return None,
        Bed::Terrain => Seafloor {
            ground: terrain.ground.clone(),
            to_ground: DAffine2::from_translation(origin.0) * pose.to_world(),
            datum: pose.origin.y,
        },
        Bed::Flat => return None,
        Bed::Image { .. } => of_heights(loaded.heights.as_ref()?),
        Bed::Heights(heights) => of_heights(heights),
    };
    let (bounds, lowest) = (
        bounds(pose).map(Area::from),
        domain.levels().map_or(-water.depth as f32, |[lowest, _]| lowest),
    );
    let is_felt = whole.reaches(bounds.unwrap_or(Area::ALL), [lowest.next_up(), f32::MAX]);
    is_felt.then(|| bounds.map_or_else(|| whole.clone(), |bounds| whole.within(bounds)))
}

/// In whole metres, since the size of a body that turns wavers in its last bits.
fn bounds(pose: &Pose) -> Option<Rect> {
    pose.bounds().map(|it| Rect::from_corners(it.min.round() - 2.0, it.max.round() + 2.0))
}

impl Basin {
    /// What its surf is traced over. A river has none.
    pub(super) fn coast(&self) -> Option<Arc<Coast>> {
        let seafloor = self.seafloor.clone().filter(|_| self.domain.levels().is_none())?;
        Some(Arc::new(Coast::new(seafloor, self.depth, bounds(&self.pose))))
    }
}
