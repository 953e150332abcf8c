//! Rings and wakes as a layer.

use bevy::prelude::*;
use fearless_simd::{Level, dispatch};

#[cfg(feature = "render")]
use {
    crate::body::patch::{self, Vertices},
    bevy::math::DVec2,
};

use crate::{
    body::{
        layer::{Batch, Extent, Layer, PointsBelow, Slopes},
        sample::{Elevation, Velocity, area_of},
    },
    waves::ripples::RippleFrame,
};

/// Samples that are located together.
const RUN: usize = 16;

impl Layer for RippleFrame {
    fn extent(&self, area: Rect, below: Extent) -> Extent {
        self.fields_in(area, None).fold(below, |extent, field| {
            let peak = field.heights.peak(self.share);
            extent.widened(Vec3::Y * peak, peak * field.window.scale.max_element() as f32)
        })
    }

    fn is_still(&self) -> bool {
        false
    }

    #[cfg(feature = "render")]
    fn shape(&self, origin: DVec2, spacings: &[f32], slopes: Slopes, vertices: &mut Vertices) {
        let Vertices { positions, ripples, ripple_losses, has_ripples, has_surf, .. } = vertices;
        let area = patch::area_of(&positions[..spacings.len()], origin);
        let finest = spacings.iter().copied().fold(f32::MAX, f32::min);
        for field in self.fields_in(area, None).filter(|field| field.is_shown_at(finest)) {
            if !std::mem::replace(has_ripples, true) {
                ripples.fill(Vec4::ZERO);
            }
            dispatch!(Level::new(), _ => {
                for (spacings, first) in spacings.chunks(RUN).zip((0..).step_by(RUN)) {
                    let point = |i: usize| (Vec4::from(positions[first + i]).xz().as_dvec2() + origin, spacings[i]);
                    let gain = |i: usize| if *has_surf { 1.0 - ripple_losses[first + i] } else { 1.0 };
                    let take = |i: usize, read: Vec4| ripples[first + i] += read * gain(i);
                    match slopes {
                        Slopes::All => field.read::<RUN, true>(self.share, spacings.len(), point, take),
                        _ => field.read::<RUN, false>(self.share, spacings.len(), point, take),
                    }
                }
            });
        }
    }

    fn raise(&self, Batch { samples, slopes, except, .. }: &mut Batch) {
        dispatch!(Level::new(), _ => {
            for field in self.fields_in(area_of(samples), except.map(Entity::to_bits)) {
                for samples in samples.chunks_mut(RUN) {
                    let mut read = [Vec4::ZERO; RUN];
                    let (point, take) = (|i: usize| (samples[i].position, samples[i].spacing), |i: usize, it| read[i] = it);
                    match slopes {
                        Slopes::All => field.read::<RUN, true>(self.share, samples.len(), point, take),
                        _ => field.read::<RUN, false>(self.share, samples.len(), point, take),
                    }
                    for (sample, read) in samples.iter_mut().zip(read) {
                        sample.ripples = sample.ripples + Elevation { height: read.x, slope: read.yz() } * sample.gains.ripples;
                    }
                }
            }
        });
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, except } = points;
        for field in self.fields_in(area_of(samples), except.map(Entity::to_bits)) {
            let left = (-field.wavenumber() * below.max(0.0)).exp();
            for (samples, velocities) in samples.chunks(RUN).zip(velocities.chunks_mut(RUN)) {
                let add = |i: usize, read: Vec4| {
                    velocities[i].orbit.y += read.w * left * samples[i].gains.ripples
                };
                field.read::<RUN, true>(
                    self.share,
                    samples.len(),
                    |i| (samples[i].position, 0.0),
                    add,
                );
            }
        }
    }
}
