//! The sea's slopes and foam as textures, from which every pixel gets its normal.
//!
//! Each cascade has two layers of one array: the ticks before and after the present, which the
//! shader blends. So a frame makes and uploads about one layer, and the shading owes nothing to the
//! mesh's level of detail.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use super::{
    cascade::{Foam, RANGE, SlopeLayer},
    layers::add_layers,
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

/// Each cascade's ticks a second: ten or more to a period of its shortest waves. None may be slower
/// than the surface's own, or a change of weather would reach a tick that is showing.
const RATES: [f64; CASCADES] = [8.0, 8.0, 8.0, 16.0, 32.0];

/// A cascade with less slope than this is left out, and so is one with under this share of the sea's.
const NEGLIGIBLE: f32 = 1e-4;
const NEGLIGIBLE_SHARE: f32 = 0.05;

/// What each cascade's compression counts for in foam. Short waves would speckle a storm, where whole crests break.
const FOAM_WEIGHTS: [f32; CASCADES] = [1.3, 1.3, 1.2, 0.5, 0.0];

pub(crate) struct SlopeTextures {
    pub image: Handle<Image>,
    cascades: [SlopeCascade; CASCADES],
    /// What the layers were last checked against.
    forecast: Option<Forecast>,
}

#[derive(Default)]
struct SlopeCascade {
    layers: [Option<(i64, CascadeSpectrum)>; 2],
    foam: Arc<Foam>,
    /// The tick after the layers', which is being synthesized in the background.
    next: Option<Arc<SlopeLayer>>,
}

impl SlopeTextures {
    pub fn new(images: &mut ImageStreams) -> Result<Self, StreamError> {
        Ok(Self {
            image: add_layers(images, SIDE, 2 * CASCADES)?,
            cascades: default(),
            forecast: None,
        })
    }

    /// Brings the layers up to the sea's time. A UV stands for the lattice point `uv * scale + offset`.
    pub fn update(
        &mut self,
        sea: &SeaFrame,
        (scale, offset): (Vec2, DVec2),
        images: &mut ImageStreams,
    ) -> Result<[CascadeUniform; CASCADES], StreamError> {
        let is_checked =
            self.forecast.replace(sea.forecast.clone()).is_some_and(|last| last.is(&sea.forecast));
        let mut uniforms = [CascadeUniform::default(); CASCADES];
        for (index, (cascade, uniform)) in self.cascades.iter_mut().zip(&mut uniforms).enumerate() {
            // The cascades take turns, so that no frame has to make them all.
            let stagger = index as f64 / CASCADES as f64;
            let ticks = sea.time * RATES[index] - stagger;
            let (before, share) = (ticks.floor() as i64, (ticks - ticks.floor()) as f32);
            let spectrum_at =
                |tick: i64| sea.forecast.spectrum(index, (tick as f64 + stagger) / RATES[index]);
            let has_moved_on = cascade.layers.iter().flatten().map(|it| it.0).max() == Some(before);
            for (tick, weight) in [(before, 1.0 - share), (before + 1, share)] {
                let parity = tick.rem_euclid(2) as usize;
                let spectrum = || spectrum_at(tick);
                let held = cascade.layers[parity].take();
                let spectrum = match held
                    .filter(|(at, held)| *at == tick && (is_checked || *held == spectrum()))
                {
                    Some((_, held)) => held,
                    None => cascade.draw(spectrum(), &sea.forecast, &self.image, parity, images)?,
                };
                let slope = spectrum.own.slope;
                uniform.weights[parity] = weight * RANGE * slope * shown(&spectrum);
                uniform.chop += weight * spectrum.chop;
                uniform.slope_variance += weight * slope * slope;
                cascade.layers[parity] = Some((tick, spectrum));
            }
            // Not if the weather is being edited or the clock has jumped, which would waste it.
            if is_checked && has_moved_on {
                cascade.start_next(spectrum_at(before + 2), &sea.forecast);
            }
            // The first texel's centre is the lattice's origin.
            uniform.offset = ((offset / SIZES[index]).fract_gl() + 0.5 / SIDE as f64).as_vec2();
            (uniform.scale, uniform.foam) = (scale / SIZES[index] as f32, FOAM_WEIGHTS[index]);
        }
        Ok(uniforms)
    }

    /// The sum of the cascades' foam at a point of the lattice, as the shader finds it.
    pub fn foam_at(&self, lattice: DVec2) -> f32 {
        let foam = |(cascade, size): (&SlopeCascade, f64)| {
            let texel = (lattice * (SIDE as f64 / size)).round().as_i64vec2() & (SIDE as i64 - 1);
            cascade
                .foam
                .compressions
                .get(texel.y as usize * SIDE + texel.x as usize)
                .copied()
                .unwrap_or(0.0)
        };
        self.cascades
            .iter()
            .zip(SIZES)
            .map(foam)
            .zip(FOAM_WEIGHTS)
            .map(|(foam, weight)| foam * weight)
            .sum()
    }
}

impl Whitecaps {
    /// A developed sea is about as steep in any wind, but whitecaps cover a hundredth of it at 10 m/s
    /// and a fifth at 25 (Monahan and O'Muircheartaigh, 1980). So a higher sea breaks at fewer
    /// deviations. `amount` is the look's.
    pub fn new(
        cascades: &[CascadeUniform; CASCADES],
        significant_height: f32,
        amount: f32,
    ) -> Self {
        let variances =
            cascades.iter().map(|cascade| cascade.slope_variance * cascade.foam.powi(2));
        let (mean, deviation) = (
            0.9 * variances.clone().map(f32::sqrt).sum::<f32>(),
            0.6 * variances.sum::<f32>().sqrt(),
        );
        let deviations = 3.2 - 0.9 * (amount * significant_height + 1e-3).log2().min(3.5);
        // A swell that is nowhere steep does not break.
        Self { onset: (mean + deviations * deviation).max(0.25), range: (2.6 * deviation).max(0.1) }
    }
}

impl SlopeCascade {
    fn start_next(&mut self, spectrum: CascadeSpectrum, forecast: &Forecast) {
        if shown(&spectrum) > 0.0 {
            let layer = self.next.insert(Arc::new(SlopeLayer::new(spectrum, forecast, &self.foam)));
            parallel::ahead(layer, |layer| _ = layer.synthesized());
        }
    }

    fn draw(
        &mut self,
        spectrum: CascadeSpectrum,
        forecast: &Forecast,
        image: &Handle<Image>,
        parity: usize,
        images: &mut ImageStreams,
    ) -> Result<CascadeSpectrum, StreamError> {
        let started =
            self.next.take().filter(|it| it.follows(&self.foam) && it.spectrum == spectrum);
        if shown(&spectrum) == 0.0 {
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

/// From 0 for a cascade that is left out, to 1 for one with twice the slope.
fn shown(spectrum: &CascadeSpectrum) -> f32 {
    (spectrum.own.slope / NEGLIGIBLE.max(NEGLIGIBLE_SHARE * spectrum.whole.slope) - 1.0)
        .clamp(0.0, 1.0)
}
