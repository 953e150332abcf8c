//! Surf as a layer. Over a bed it takes over the long waves, and lowers the chop.

use std::sync::Arc;

use bevy::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use crate::{
    body::{
        layer::{Batch, Extent, Layer, PointsBelow},
        sample::{Elevation, Sample, Velocity},
    },
    waves::{
        OpenWaves, decay,
        shore::{LANES, Open, PointLanes, Surf, SurfFrame},
    },
};
#[cfg(feature = "render")]
use {
    crate::{
        body::{layer::Slopes, patch::Vertices},
        waves::{
            ground::Area,
            shore::{columns, store_columns},
        },
    },
    bevy::math::DVec2,
};

pub(crate) struct SurfLayer {
    surf: Arc<SurfFrame>,
    /// The greatest height that shoaling can give the waves.
    reach: f32,
}

impl SurfLayer {
    pub fn new(surf: Arc<SurfFrame>, open: &OpenWaves) -> Self {
        // A sea's trains are few, so they never all crest at once as its thousands of waves might.
        let sea = open.sea.as_ref().map_or(0.0, |sea| sea.reach().y / 2.0);
        Self { surf, reach: SurfFrame::REACH * (open.placed.reach().y + sea) }
    }

    /// At up to [`LANES`] samples, whose open waves count if they `are_open`.
    #[inline(always)]
    fn over<S: Simd>(&self, simd: S, samples: &[Sample], are_open: bool) -> Option<Surf<S>> {
        let points =
            PointLanes::new(samples.len(), |lane| (samples[lane].position, samples[lane].spacing));
        let [mut long, mut chop] = [[0.0; LANES]; 2];
        for (lane, sample) in (0..LANES).zip(samples).filter(|_| are_open) {
            (long[lane], chop[lane]) = (sample.long.height, sample.chop.height);
        }
        self.surf.surf(
            simd,
            &points,
            Open { long: f32x8::load_array(simd, long), chop: f32x8::load_array(simd, chop) },
        )
    }
}

impl Layer for SurfLayer {
    fn extent(&self, area: Rect, below: Extent) -> Extent {
        if !self.surf.can_shoal_in(area.into()) {
            return below;
        }
        Extent {
            low: -self.reach,
            high: self.reach,
            steepest: below.steepest + (40.0 * below.steepest).min(1.0),
            ..below
        }
    }

    /// It moves only if the open water does.
    fn is_still(&self) -> bool {
        true
    }

    fn raise(&self, batch: &mut Batch) {
        dispatch!(Level::new(), simd => {
            for samples in batch.samples.chunks_mut(LANES) {
                let Some(surf) = self.over(simd, samples, true) else { continue };
                for (lane, sample) in (0..LANES).zip(samples) {
                    let gains = &mut sample.gains;
                    [gains.long, gains.chop, gains.ripples] = surf.losses.map(|loss| 1.0 - loss[lane]);
                    let slope = Vec2::new(surf.slope[0][lane], surf.slope[1][lane]) + sample.long.slope * gains.long;
                    sample.long = Elevation { height: sample.long.height + surf.lift[lane], slope };
                    sample.chop = sample.chop * gains.chop;
                    sample.breaking = (sample.breaking * gains.long).max(surf.foam[lane]);

                }
            }
        });
    }

    #[cfg(feature = "render")]
    fn shape(&self, origin: DVec2, spacings: &[f32], slopes: Slopes, vertices: &mut Vertices) {
        let Vertices { positions, normals, surf: extras, ripple_losses, has_surf, .. } = vertices;
        let corners = [0, spacings.len() - 1]
            .map(|index| Vec4::from(positions[index]).xz().as_dvec2() + origin);
        *has_surf = true;
        if !self
            .surf
            .is_felt_in(Area { min: corners[0].min(corners[1]), max: corners[0].max(corners[1]) })
        {
            extras[..spacings.len()].fill([0.0; 4]);
            return ripple_losses.fill(0.0);
        }
        let outputs =
            extras.as_chunks_mut().0.iter_mut().zip(ripple_losses.as_chunks_mut::<LANES>().0);
        let groups =
            positions.as_chunks_mut().0.iter_mut().zip(normals.as_chunks_mut().0).zip(outputs);
        dispatch!(Level::new(), simd => {
            for (((positions, normals), (extras, ripple_losses)), spacings) in groups.zip(spacings.chunks(LANES)) {
                let [x, height, z, chop] = columns(simd, positions);
                let (across, down) = (x.to_array(), z.to_array());
                let point = |lane: usize| (Vec2::new(across[lane], down[lane]).as_dvec2() + origin, spacings[lane]);
                // A count that is known lets the lanes be filled at once.
                let points = if spacings.len() == LANES { PointLanes::new(LANES, point) } else { PointLanes::new(spacings.len(), point) };
                let Some(surf) = self.surf.surf(simd, &points, Open { long: height - chop, chop }) else {
                    (*extras, *ripple_losses) = default();
                    continue;
                };
                let [long_loss, chop_loss, ripple_loss] = surf.losses;
                store_columns([x, height + surf.lift - chop * chop_loss, z, chop - chop * chop_loss], positions);
                store_columns([long_loss, chop_loss, surf.foam, surf.shallowness], extras);
                *ripple_losses = ripple_loss.to_array();
                if slopes != Slopes::None {
                    let mut all = columns(simd, normals);
                    for axis in 0..2 {
                        let (long, chop) = (all[axis] - all[2 + axis], all[2 + axis] - all[2 + axis] * chop_loss);
                        (all[axis], all[2 + axis]) = (surf.slope[axis] + long - long * long_loss + chop, chop);
                    }
                    store_columns(all, normals);
                }
            }
        });
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, .. } = points;
        dispatch!(Level::new(), simd => {
            for (samples, velocities) in samples.chunks(LANES).zip(velocities.chunks_mut(LANES)) {
                let Some(surf) = self.over(simd, samples, false) else { continue };
                for (lane, Velocity { depth, orbit, .. }) in velocities.iter_mut().enumerate() {
                    let velocity = Vec3::from(surf.velocity.map(|lanes| lanes[lane]));
                    if velocity != Vec3::ZERO {
                        let wavenumber = surf.wavenumber[lane];
                        let (sideways, upwards) = decay(wavenumber * below.clamp(0.0, *depth), wavenumber * *depth);
                        *orbit += velocity * Vec3::new(sideways, upwards, sideways) * samples[lane].gains.modified;
                    }
                }
            }
        });
    }
}
