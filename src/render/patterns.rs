//! One small tiling texture of procedural patterns, made when the first water appears.
//!
//! | Channel | Is |
//! |---|---|
//! | red | Caustics: light that was traced through ripples onto a bed. Its mean is a quarter |
//! | green | Foam lace: the distance from the nearest bubble, so a rising threshold opens round holes |
//! | blue | Fine noise |
//! | alpha | Broad noise, for clouds and gusts |

use std::{f64::consts::TAU, ops::Range};

use bevy::{
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    math::DVec2,
    prelude::*,
    render::render_resource::TextureFormat,
};

use super::{random::Random, texture::new_image};
use crate::{
    stream::{ImageStreams, StreamError},
    waves::{Grid, GridSampler, Harmonic, WaveSum},
};

const SIDE: usize = 256;

#[derive(Resource, Default)]
pub(crate) struct Patterns(Option<Handle<Image>>);

impl Patterns {
    pub fn get(&mut self, images: &mut ImageStreams) -> Result<Handle<Image>, StreamError> {
        if let Some(image) = &self.0 {
            return Ok(image.clone());
        }
        let mut random = Random::new();
        let channels = [
            caustics(&mut random),
            lace(&mut random),
            noise(&mut random, 6.0..60.0, 0.4),
            noise(&mut random, 1.5..50.0, 0.85),
        ];
        let texels = (0..SIDE * SIDE)
            .flat_map(|i| channels.each_ref().map(|channel| (channel[i] * 255.0 + 0.5) as u8));
        let size = UVec3::new(SIDE as u32, SIDE as u32, 1);
        let mut image = new_image(size, TextureFormat::Rgba8Unorm, texels.collect());
        let mut sampler = ImageSamplerDescriptor::linear();
        sampler.set_address_mode(ImageAddressMode::Repeat);
        image.sampler = ImageSampler::Descriptor(sampler);
        Ok(self.0.insert(images.add_with_mips(image)?).clone())
    }
}

/// Random waves that tile the unit square. Amplitude falls as `crests` to the power of `-decay`.
fn waves(
    random: &mut Random,
    count: u32,
    crests: Range<f32>,
    decay: f64,
    amplitude: f64,
) -> WaveSum {
    let wave = |index: u32| {
        let length = crests.start * (crests.end / crests.start).powf(index as f32 / count as f32);
        // The golden angle spreads the directions evenly at every length.
        let crests = (Vec2::from_angle(2.4 * index as f32) * length).round().as_dvec2();
        let (amplitude, phase) =
            (amplitude / crests.length().powf(decay), TAU * f64::from(random.unit()));
        Harmonic { wavevector: crests * TAU, angular_frequency: 0.0, phase, amplitude, sway: 0.0 }
    };
    WaveSum::new((0..count).map(wave))
}

/// Samples positions and normals over the unit square.
fn sample(waves: &WaveSum, side: usize) -> [Vec<[f32; 3]>; 2] {
    let (spacing, points) = (DVec2::splat(1.0 / side as f64), UVec2::splat(side as u32));
    let grid = Grid { origin: DVec2::ZERO, spacing, points };
    let [mut positions, mut normals] = [(); 2].map(|()| vec![[0.0; 3]; grid.vertices()]);
    GridSampler::default().fill(waves, 0.0, &grid, &mut positions, Some(&mut normals));
    [positions, normals]
}

/// Gaussian noise with a mean of a half and a standard deviation of a sixth.
fn noise(random: &mut Random, crests: Range<f32>, decay: f64) -> Vec<f32> {
    let waves = waves(random, 200, crests, decay, 1.0);
    let variance: f64 = waves.harmonics().iter().map(|wave| wave.amplitude.powi(2) / 2.0).sum();
    let deviation = variance.sqrt() as f32;
    let [positions, _] = sample(&waves, SIDE);
    positions.iter().map(|[_, height, _]| 0.5 + height / (6.0 * deviation)).collect()
}

fn caustics(random: &mut Random) -> Vec<f32> {
    const RAYS_A_SIDE: usize = 2 * SIDE;
    // These ripples focus the light a little above a bed one unit down, which folds it into a net.
    let [positions, normals] = sample(&waves(random, 36, 4.0..11.0, 2.0, 0.0095), RAYS_A_SIDE);
    let mut light = vec![0.0; SIDE * SIDE];
    for (position, normal) in positions.into_iter().zip(normals) {
        let lands = (Vec3::from(position) - Vec3::from(normal)).xz() * SIDE as f32;
        let (texel, across) = (lands.floor().as_ivec2(), lands.fract_gl());
        for corner in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
            let (at, share) =
                ((texel + corner) & (SIDE as i32 - 1), 1.0 - (across - corner.as_vec2()).abs());
            light[at.y as usize * SIDE + at.x as usize] += share.element_product();
        }
    }
    // Texels clamp at 1, so iterate to the gain that makes the clamped mean a quarter.
    let mean = |gain: f32| {
        light.iter().map(|light: &f32| (light * gain).min(1.0)).sum::<f32>() / light.len() as f32
    };
    let gain = (0..8).fold(0.05, |gain, _| gain * 0.25 / mean(gain));
    light.iter_mut().for_each(|light| *light *= gain);
    light
}

fn lace(random: &mut Random) -> Vec<f32> {
    let mut lace = vec![1.0_f32; SIDE * SIDE];
    // A few large bubbles, among many small ones that open later.
    for (count, radius, latest) in [(70, 20.0, 0.0), (420, 9.0, 0.25), (1800, 4.0, 0.5)] {
        for _ in 0..count {
            let (centre, radius) =
                (random.within_cube().xy() * SIDE as f32, radius * (0.6 + 0.8 * random.unit()));
            let reach = radius as i32 + 1;
            for offset in
                (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)))
            {
                let at = centre.as_ivec2() + offset;
                let texel = &mut lace[at.y as usize % SIDE * SIDE + at.x as usize % SIDE];
                *texel = texel.min(latest.lerp(1.0, at.as_vec2().distance(centre) / radius));
            }
        }
    }
    lace
}
