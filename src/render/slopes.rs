//! Slope and foam maps of the sea's FFT cascades, from which every pixel gets its normal.
//!
//! Each cascade has two layers of one texture array, for the ticks before and after the present, and
//! the shader blends them. So a frame synthesizes and uploads about one layer, and shading does not
//! depend on the mesh's level of detail.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{
    cascade::{Foam, RANGE, SlopeLayer},
    texture::add_layers,
    uniform::{CascadeUniform, Whitecaps},
};
use crate::{
    parallel,
    stream::{ImageRegion, ImageStreams, StreamError},
    waves::sea::{
        CascadeSpectrum, Forecast, SeaFrame,
        cascades::{CASCADES, SIDE, SIZES},
    },
};

/// Each cascade's tick rate in Hz: ten or more ticks per period of its shortest waves. None may be
/// slower than the surface's, or a change of weather would reach a tick that is showing.
const RATES: [f64; CASCADES] = [8.0, 8.0, 8.0, 16.0, 32.0];

/// A cascade is skipped if its slope is below this, or below this share of the whole sea's.
const NEGLIGIBLE: f32 = 1e-4;
const NEGLIGIBLE_SHARE: f32 = 0.05;

/// Each cascade's weight in the foam. Short waves get little, or they would speckle a storm.
const FOAM_WEIGHTS: [f32; CASCADES] = [1.3, 1.3, 1.2, 0.5, 0.0];

pub(crate) struct SlopeTextures {
    pub image: Handle<Image>,
    cascades: [SlopeCascade; CASCADES],
    /// The forecast that the layers were last validated against.
    forecast: Option<Forecast>,
}

#[derive(Default)]
struct SlopeCascade {
    layers: [Option<(i64, CascadeSpectrum)>; 2],
    foam: Arc<Foam>,
    /// The next tick's layer, which is being synthesized in the background.
    next: Option<Arc<SlopeLayer>>,
}

impl SlopeTextures {
    pub fn new(images: &mut ImageStreams) -> Result<Self, StreamError> {
        let image = add_layers(images, SIDE, 2 * CASCADES)?;
        Ok(Self { image, cascades: default(), forecast: None })
    }

    /// Brings the layers up to the sea's time. A UV stands for the lattice point `uv * scale + offset`.
    pub fn update(
        &mut self,
        sea: &SeaFrame,
        (scale, offset): (Vec2, DVec2),
        images: &mut ImageStreams,
    ) -> Result<[CascadeUniform; CASCADES], StreamError> {
        let is_same_forecast =
            self.forecast.replace(sea.forecast.clone()).is_some_and(|last| last.is(&sea.forecast));
        let mut uniforms = [CascadeUniform::default(); CASCADES];
        for (index, (cascade, uniform)) in self.cascades.iter_mut().zip(&mut uniforms).enumerate() {
            // Ticks are staggered, so that no frame synthesizes every cascade.
            let stagger = index as f64 / CASCADES as f64;
            let ticks = sea.time * RATES[index] - stagger;
            let (before, share) = (ticks.floor() as i64, (ticks - ticks.floor()) as f32);
            let spectrum_at =
                |tick: i64| sea.forecast.spectrum(index, (tick as f64 + stagger) / RATES[index]);
            let has_advanced = cascade.layers.iter().flatten().map(|it| it.0).max() == Some(before);
            for (tick, weight) in [(before, 1.0 - share), (before + 1, share)] {
                let parity = tick.rem_euclid(2) as usize;
                let spectrum = || spectrum_at(tick);
                let cached = cascade.layers[parity].take();
                let spectrum = match cached.filter(|(at, cached)| {
                    *at == tick && (is_same_forecast || *cached == spectrum())
                }) {
                    Some((_, cached)) => cached,
                    None => {
                        cascade.upload(spectrum(), &sea.forecast, &self.image, parity, images)?
                    }
                };
                let slope = spectrum.own.slope;
                uniform.weights[parity] = weight * RANGE * slope * fade_in(&spectrum);
                uniform.chop += weight * spectrum.chop;
                uniform.slope_variance += weight * slope * slope;
                cascade.layers[parity] = Some((tick, spectrum));
            }
            // Prefetching would be wasted while the weather is edited, or after the clock jumps.
            if is_same_forecast && has_advanced {
                cascade.prefetch(spectrum_at(before + 2), &sea.forecast);
            }
            // The first texel's centre is the lattice's origin.
            uniform.offset = ((offset / SIZES[index]).fract_gl() + 0.5 / SIDE as f64).as_vec2();
            (uniform.scale, uniform.foam) = (scale / SIZES[index] as f32, FOAM_WEIGHTS[index]);
        }
        Ok(uniforms)
    }

    /// The sum of the cascades' foam at a point of the lattice, as the shader computes it.
    pub fn foam_at(&self, lattice: DVec2) -> f32 {
        let foam = |index: usize| {
            let texel = (lattice * (SIDE as f64 / SIZES[index])).round().as_i64vec2();
            let texel = texel & (SIDE as i64 - 1);
            let compression = self.cascades[index]
                .foam
                .compressions
                .get(texel.y as usize * SIDE + texel.x as usize);
            compression.unwrap_or(&0.0) * FOAM_WEIGHTS[index]
        };
        (0..CASCADES).map(foam).sum()
    }
}

impl Whitecaps {
    /// A developed sea is about as steep in any wind, but whitecaps cover a hundredth of it at 10 m/s
    /// and a fifth at 25 (Monahan and O'Muircheartaigh, 1980). So a higher sea breaks at fewer
    /// standard deviations of compression. `amount` is the look's `foam`.
    pub fn new(
        cascades: &[CascadeUniform; CASCADES],
        significant_height: f32,
        amount: f32,
    ) -> Self {
        let variances =
            cascades.iter().map(|cascade| cascade.slope_variance * cascade.foam.powi(2));
        let mean = 0.9 * variances.clone().map(f32::sqrt).sum::<f32>();
        let deviation = 0.6 * variances.sum::<f32>().sqrt();
        let deviations = 3.2 - 0.9 * (amount * significant_height + 1e-3).log2().min(3.5);
        // A swell that is nowhere steep does not break.
        Self { onset: (mean + deviations * deviation).max(0.25), range: (2.6 * deviation).max(0.1) }
    }
}

impl SlopeCascade {
    fn prefetch(&mut self, spectrum: CascadeSpectrum, forecast: &Forecast) {
        if fade_in(&spectrum) > 0.0 {
            let layer = self.next.insert(Arc::new(SlopeLayer::new(spectrum, forecast, &self.foam)));
            parallel::ahead(layer, |layer| _ = layer.synthesized());
        }
    }

    fn upload(
        &mut self,
        spectrum: CascadeSpectrum,
        forecast: &Forecast,
        image: &Handle<Image>,
        parity: usize,
        images: &mut ImageStreams,
    ) -> Result<CascadeSpectrum, StreamError> {
        let started =
            self.next.take().filter(|it| it.follows(&self.foam) && it.spectrum == spectrum);
        if fade_in(&spectrum) == 0.0 {
            return Ok(spectrum);
        }
        let layer = started
            .unwrap_or_else(|| Arc::new(SlopeLayer::new(spectrum.clone(), forecast, &self.foam)));
        let (texels, foam) = layer.synthesized();
        let region = ImageRegion { layer: (2 * spectrum.cascade + parity) as u32, rect: None };
        for ((_, row), texels) in images.edit(image, region)?.rows_mut().zip(texels.chunks(SIDE)) {
            row.copy_from_slice(texels);
        }
        self.foam = foam.clone();
        Ok(spectrum)
    }
}

/// Fades a cascade in, from 0 at the negligible slope to 1 at twice that.
fn fade_in(spectrum: &CascadeSpectrum) -> f32 {
    (spectrum.own.slope / NEGLIGIBLE.max(NEGLIGIBLE_SHARE * spectrum.whole.slope) - 1.0)
        .clamp(0.0, 1.0)
}
