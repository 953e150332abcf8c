//! Synthesizes one cascade's slope map for one tick, and accumulates its foam.
//!
//! Foam is the running maximum of the surface's compression, with exponential decay.

use std::sync::{Arc, OnceLock};

use super::texture::to_texel;
use crate::waves::sea::{
    CascadeSpectrum, Forecast,
    cascades::{CASCADES, SIDE},
};

/// A texel of 1 stands for this many standard deviations of its cascade's slope.
pub(super) const RANGE: f32 = 4.0;

/// Each cascade's foam decay time, in seconds.
const FOAM_LIFE: [f64; CASCADES] = [6.0, 4.0, 2.5, 1.2, 0.0];

/// After a gap longer than the decay time, foam is warmed up from this many earlier times.
const WARM_UP_STEPS: u32 = 6;

/// Each texel's decaying peak compression, and the time of the last update.
#[derive(Clone, Default)]
pub(super) struct Foam {
    pub compressions: Vec<f32>,
    time: Option<f64>,
}

/// One tick's slope map. It is synthesized by whichever thread first reads it.
pub(super) struct SlopeLayer {
    pub spectrum: CascadeSpectrum,
    forecast: Forecast,
    before: Arc<Foam>,
    synthesized: OnceLock<(Vec<[u8; 4]>, Arc<Foam>)>,
}

impl SlopeLayer {
    pub fn new(spectrum: CascadeSpectrum, forecast: &Forecast, before: &Arc<Foam>) -> Self {
        let (forecast, before) = (forecast.clone(), before.clone());
        Self { spectrum, forecast, before, synthesized: OnceLock::new() }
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
                for step in (1..=WARM_UP_STEPS).rev() {
                    let earlier = spectrum.time - life * f64::from(step) / f64::from(WARM_UP_STEPS);
                    let earlier = self.forecast.spectrum(spectrum.cascade, earlier);
                    foam.accumulate(&earlier, |_, _, _| {});
                }
            }

            let mut texels = vec![[0; 4]; SIDE * SIDE];
            let scale = 127.0 / (RANGE * spectrum.own.slope);
            let (rows, _) = texels.as_chunks_mut::<SIDE>();
            foam.accumulate(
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
    /// Decays the foam, adds this spectrum's compression, and calls `take` with each row's
    /// slopes and foam.
    #[inline(always)]
    fn accumulate(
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
