//! The spectral sea as a layer.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

#[cfg(feature = "render")]
use crate::{
    body::patch::{PATCH_VERTICES, Patch, Vertices},
    waves::sea::{Derivative, Tangents},
};
use crate::{
    body::{
        layer::{Batch, Extent, Layer, PointsBelow, Slopes},
        sample::{Elevation, Sample, Velocity},
    },
    waves::sea::{SeaFrame, SeaPoint, warp::Warp},
};

pub(crate) struct SeaLayer {
    sea: Arc<SeaFrame>,
    /// How far a current has carried its lattice.
    drift: DVec2,
    /// The compression of the surface at which a crest starts to break, and how much more breaks it fully.
    onset: f32,
    range: f32,
}

impl SeaLayer {
    /// The wind's speed decides how much of it breaks.
    pub fn new(sea: Arc<SeaFrame>, drift: DVec2, wind: f32) -> Self {
        // The share that whitecaps cover (Monahan and O'Muircheartaigh, 1980), and the standard deviations
        // beyond which a normal distribution has that share (Abramowitz and Stegun, 26.2.22).
        let t = (-2.0 * (3.84e-6 * wind.powf(3.41)).clamp(1e-9, 0.5).ln()).sqrt();
        let deviations = t - (2.30753 + 0.27061 * t) / (1.0 + 0.99229 * t + 0.04481 * t * t);
        // A swell that is nowhere steep does not break.
        let (deviation, least) = (sea.compression(), 0.12 * sea.choppiness());
        Self {
            onset: (deviations * deviation).max(least).max(1e-3),
            range: deviation.max(1e-3),
            sea,
            drift,
        }
    }
    #[inline(always)]
    fn add(&self, point: SeaPoint, slopes: Slopes, sample: &mut Sample) {
        let to_gradient =
            if slopes == Slopes::All { sample.source.to_gradient } else { Mat2::ZERO };
        let long = Elevation {
            height: point.height - point.chop,
            slope: to_gradient * (point.slope - point.chop_slope),
        };
        sample.long = sample.long + long;
        sample.chop =
            sample.chop + Elevation { height: point.chop, slope: to_gradient * point.chop_slope };
        sample.source.position += point.offset.as_dvec2();
        if slopes == Slopes::All && point.compression > self.onset / 2.0 {
            let lattice = sample.source.position - self.drift;
            // The warp is no wave. Taking it off is skipped where nothing is near to breaking.
            let own = point.compression
                - if self.sea.is_warped() { Warp::compression(lattice) } else { 0.0 };
            sample.breaking = ((own - self.onset).min(point.compression - self.onset / 2.0)
                / self.range)
                .clamp(0.0, 1.0);
        }
    }
}

impl Layer for SeaLayer {
    fn extent(&self, _: Rect, below: Extent) -> Extent {
        below.widened(self.sea.reach(), self.sea.steepest())
    }

    fn is_still(&self) -> bool {
        self.sea.is_flat()
    }

    #[cfg(feature = "render")]
    fn displace(&self, patch: &Patch, vertices: &mut Vertices) {
        let (Vertices { positions, normals, resample, .. }, count) =
            (vertices, patch.spacings.len());
        let mut add = |derivative, out: &mut [[f32; 4]]| {
            self.sea.resample(
                [patch.columns, patch.rows],
                patch.spacings,
                derivative,
                resample,
                &mut out[..count],
            );
        };
        add(Derivative::None, positions);
        if patch.has_fine_slopes {
            let [mut by_x, mut by_z] = [[[0.0; 4]; PATCH_VERTICES]; 2];
            add(Derivative::ByX, &mut by_x);
            add(Derivative::ByZ, &mut by_z);
            for (i, slopes) in normals[..count].iter_mut().enumerate() {
                let tangents = Tangents::new(by_x[i], by_z[i]);
                *slopes = bytemuck::cast([tangents.slope(), tangents.chop_slope()]);
            }
        }
    }

    fn undo(&self, Batch { samples, slopes, .. }: &mut Batch) {
        const RUN: usize = 32;
        if let [sample] = samples {
            return self.add(
                self.sea.point_over(sample.source.position - self.drift),
                *slopes,
                sample,
            );
        }
        let (mut lattice, mut points) = ([DVec2::ZERO; RUN], [SeaPoint::default(); RUN]);
        for samples in samples.chunks_mut(RUN) {
            lattice
                .iter_mut()
                .zip(&*samples)
                .for_each(|(to, sample)| *to = sample.source.position - self.drift);
            self.sea.points_over(&lattice[..samples.len()], &mut points);
            samples
                .iter_mut()
                .zip(points)
                .for_each(|(sample, point)| self.add(point, *slopes, sample));
        }
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, .. } = points;
        for (Sample { source, gains, .. }, velocity) in samples.iter().zip(velocities) {
            velocity.orbit +=
                self.sea.velocity(source.position - self.drift, below, [gains.long, gains.chop])
                    * gains.modified;
        }
    }
}
