//! One cascade's texels at one tick, and the foam that it hands on to the next.

use std::sync::{Arc, OnceLock};

use super::layers::to_texel;
use crate::waves::sea::{
    CascadeSpectrum, Forecast,
    cascades::{CASCADES, SIDE},
};

/// A texel of 1 stands for this many standard deviations of its cascade's slope.
pub(super) const RANGE: f32 = 4.0;

/// The seconds in which the memory of a crest falls to `1/e`, for each cascade.
const FOAM_LIFE: [f64; CASCADES] = [6.0, 4.0, 2.5, 1.2, 0.0];

/// After a gap longer than its life, foam is laid from so many earlier times, so that it looks used.
const RUN_UP: u32 = 6;

/// The most that each texel was pinched lately, fading, and when that was.
#[derive(Clone, Default)]
pub(super) struct Foam {
    pub compressions: Vec<f32>,
    time: Option<f64>,
}

/// It is synthesized when it is first read, by any thread.
pub(super) struct SlopeLayer {
    pub spectrum: CascadeSpectrum,
    forecast: Forecast,
    before: Arc<Foam>,
    synthesized: OnceLock<(Vec<[u8; 4]>, Arc<Foam>)>,
}

impl SlopeLayer {
    pub fn new(spectrum: CascadeSpectrum, forecast: &Forecast, before: &Arc<Foam>) -> Self {
        Self {
            spectrum,
            forecast: forecast.clone(),
            before: before.clone(),
            synthesized: OnceLock::new(),
        }
    }

    pub fn follows(&self, foam: &Arc<Foam>) -> bool {
        Arc::ptr_eq(&self.before, foam)
    }

    /// A texel is the slope along `x`, the compression, the slope along `z`, and the foam.
    pub fn synthesized(&self) -> &(Vec<[u8; 4]>, Arc<Foam>) {
        self.synthesized.get_or_init(|| {
            let (spectrum, mut foam) = (&self.spectrum, Foam::clone(&self.before));
            let life = FOAM_LIFE[spectrum.cascade];
            let is_recent = |last| (f64::MIN_POSITIVE..life).contains(&(spectrum.time - last));
            if life > 0.0 && !foam.time.is_some_and(is_recent) {
                foam.time = None;
                for step in (1..=RUN_UP).rev() {
                    let earlier = spectrum.time - life * f64::from(step) / f64::from(RUN_UP);
                    foam.lay(&self.forecast.spectrum(spectrum.cascade, earlier), |_, _, _| {});
                }
            }

            let (mut texels, scale) =
                (vec![[0; 4]; SIDE * SIDE], 127.0 / (RANGE * spectrum.own.slope));
            let (rows, _) = texels.as_chunks_mut::<SIDE>();
            foam.lay(
                spectrum,
                #[inline(always)]
                |z, slopes, foam| {
                    for (x, texel) in rows[z].iter_mut().enumerate() {
                        *texel =
                            to_texel([slopes[0][x], slopes[1][x], slopes[2][x], foam[x]], scale);
                    }
                },
            );
            (texels, Arc::new(foam))
        })
    }
}

impl Foam {
    /// Calls `take` with each row's slopes and foam.
    #[inline(always)]
    fn lay(
        &mut self,
        spectrum: &CascadeSpectrum,
        mut take: impl FnMut(usize, &[[f32; SIDE]; 3], &[f32; SIDE]),
    ) {
        let elapsed = self.time.replace(spectrum.time).map(|last| (spectrum.time - last).abs());
        let kept =
            elapsed.map_or(0.0, |elapsed| (-elapsed / FOAM_LIFE[spectrum.cascade]).exp() as f32);
        self.compressions.resize(SIDE * SIDE, 0.0);
        let (foam, _) = self.compressions.as_chunks_mut::<SIDE>();
        spectrum.slopes(
            #[inline(always)]
            |z, slopes| {
                for (foam, compression) in foam[z].iter_mut().zip(slopes[1]) {
                    *foam = if *foam * kept > compression { *foam * kept } else { compression };
                }
                take(z, slopes, &foam[z]);
            },
        );
    }
}
