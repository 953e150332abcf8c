//! The sea's slopes and foam as textures, from which every pixel gets its normal.
//!
//! Each cascade has two layers of one array: the ticks before and after the present, which the
//! shader blends. So a frame makes and uploads about one layer, and the shading owes nothing to the
//! mesh's level of detail.

use bevy::{math::DVec2, prelude::*};

use super::{
    layers::{add_layers, to_texel},
    uniform::{CascadeUniform, Whitecaps},
};
use crate::{
    stream::{ImageRegion, ImageStreams, StreamError},
    waves::sea::{
        Forecast, Recipe, SeaFrame,
        ladder::{CASCADES, SIDE, SIZES},
    },
};

/// Each cascade's ticks a second: ten or more to a period of its shortest waves. None may be slower
/// than the surface's own, or a change of weather would reach a tick that is showing.
const RATES: [f64; CASCADES] = [8.0, 8.0, 8.0, 16.0, 32.0];

/// A texel of 1 stands for this many standard deviations of its cascade's slope.
const RANGE: f32 = 4.0;

/// A cascade with less slope than this is left out, and so is one with under this share of the sea's.
const NEGLIGIBLE: f32 = 1e-4;
const NEGLIGIBLE_SHARE: f32 = 0.05;

/// The seconds in which the memory of a crest falls to `1/e`, for each cascade.
const FOAM_LIFE: [f64; CASCADES] = [6.0, 4.0, 2.5, 1.2, 0.0];

/// What each cascade's pinch counts for in foam. Short waves would speckle a storm, where whole crests break.
const FOAM_WEIGHTS: [f32; CASCADES] = [1.3, 1.3, 1.2, 0.5, 0.0];

/// After a gap longer than its life, foam is laid from so many earlier times, so that it looks used.
const RUN_UP: u32 = 6;

pub(super) struct Slopes {
    pub image: Handle<Image>,
    cascades: [Cascade; CASCADES],
    /// What the layers were last checked against.
    forecast: Option<Forecast>,
}

#[derive(Default)]
struct Cascade {
    layers: [Option<(i64, Recipe)>; 2],
    /// The most that each texel was pinched lately, fading, and when that was.
    foam: Vec<f32>,
    foam_time: Option<f64>,
}

impl Slopes {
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
            for (tick, weight) in [(before, 1.0 - share), (before + 1, share)] {
                let parity = tick.rem_euclid(2) as usize;
                let recipe = || sea.forecast.recipe(index, (tick as f64 + stagger) / RATES[index]);
                let held = cascade.layers[parity].take();
                let recipe = match held
                    .filter(|(at, held)| *at == tick && (is_checked || *held == recipe()))
                {
                    Some((_, held)) => held,
                    None => cascade.draw(recipe(), &sea.forecast, &self.image, parity, images)?,
                };
                let slope = recipe.own.slope;
                uniform.weights[parity] = weight * RANGE * slope * shown(&recipe);
                uniform.chop += weight * recipe.chop;
                uniform.slope_variance += weight * slope * slope;
                cascade.layers[parity] = Some((tick, recipe));
            }
            // The first texel's centre is the lattice's origin.
            uniform.offset = ((offset / SIZES[index]).fract_gl() + 0.5 / SIDE as f64).as_vec2();
            (uniform.scale, uniform.foam) = (scale / SIZES[index] as f32, FOAM_WEIGHTS[index]);
        }
        Ok(uniforms)
    }

    /// The sum of the cascades' foam at a point of the lattice, as the shader finds it.
    pub fn foam_at(&self, lattice: DVec2) -> f32 {
        let foam = |(cascade, size): (&Cascade, f64)| {
            let texel = (lattice * (SIDE as f64 / size)).round().as_i64vec2() & (SIDE as i64 - 1);
            cascade.foam.get(texel.y as usize * SIDE + texel.x as usize).copied().unwrap_or(0.0)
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

impl Cascade {
    /// A texel is the slope along `x`, the pinch, the slope along `z`, and the foam.
    fn draw(
        &mut self,
        recipe: Recipe,
        forecast: &Forecast,
        image: &Handle<Image>,
        parity: usize,
        images: &mut ImageStreams,
    ) -> Result<Recipe, StreamError> {
        if shown(&recipe) == 0.0 {
            return Ok(recipe);
        }
        let life = FOAM_LIFE[recipe.cascade];
        if life > 0.0
            && !self
                .foam_time
                .is_some_and(|last| (f64::MIN_POSITIVE..life).contains(&(recipe.time - last)))
        {
            self.foam_time = None;
            for step in (1..=RUN_UP).rev() {
                let earlier = recipe.time - life * f64::from(step) / f64::from(RUN_UP);
                self.lay_foam(&forecast.recipe(recipe.cascade, earlier), |_, _| {});
            }
        }

        let region = ImageRegion { layer: (2 * recipe.cascade + parity) as u32, rect: None };
        let mut texels = images.edit::<[u8; 4]>(image, region)?;
        let (mut rows, scale) = (texels.rows_mut(), 127.0 / (RANGE * recipe.own.slope));
        self.lay_foam(
            &recipe,
            #[inline(always)]
            |slopes, foam| {
                let Some((_, row)) = rows.next() else { return };
                for (x, texel) in (0..SIDE).zip(row) {
                    *texel = to_texel([slopes[0][x], slopes[1][x], slopes[2][x], foam[x]], scale);
                }
            },
        );
        Ok(recipe)
    }

    /// Calls `take` with each row's slopes and foam.
    #[inline(always)]
    fn lay_foam(&mut self, recipe: &Recipe, mut take: impl FnMut(&[[f32; SIDE]; 3], &[f32; SIDE])) {
        let elapsed = self.foam_time.replace(recipe.time).map(|last| (recipe.time - last).abs());
        let kept =
            elapsed.map_or(0.0, |elapsed| (-elapsed / FOAM_LIFE[recipe.cascade]).exp() as f32);
        self.foam.resize(SIDE * SIDE, 0.0);
        let (foam, _) = self.foam.as_chunks_mut::<SIDE>();
        recipe.slopes(
            #[inline(always)]
            |z, slopes| {
                for (foam, pinch) in foam[z].iter_mut().zip(slopes[1]) {
                    *foam = if *foam * kept > pinch { *foam * kept } else { pinch };
                }
                take(slopes, &foam[z]);
            },
        );
    }
}

/// From 0 for a cascade that is left out, to 1 for one with twice the slope.
fn shown(recipe: &Recipe) -> f32 {
    (recipe.own.slope / NEGLIGIBLE.max(NEGLIGIBLE_SHARE * recipe.whole.slope) - 1.0).clamp(0.0, 1.0)
}
