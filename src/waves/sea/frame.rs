//! The sea at one time: a quadratic B-spline through three ticks of each cascade.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use bevy::math::{DVec2, Vec3};
use fearless_simd::Level;

use super::{
    CascadeSpectrum, Forecast,
    cascades::{SHAPING, TICK},
    field::{Field, Mix, StoredTexels},
    tick::{SeaTick, Synthesis},
};

/// A cascade whose height has a smaller standard deviation, in metres, is left out.
const NEGLIGIBLE: f32 = 1e-5;

/// No wave is more deviations from the mean than this, bar one in ten thousand million.
const EXTREME: f32 = 6.5;

/// The number of queries at which blending the ticks' whole fields starts to pay.
const QUERIES_WORTH_MIXING: usize = 400;

/// Nothing is computed until it is read, so a frame that nobody asks about costs next to nothing.
pub(crate) struct SeaFrame {
    pub time: f64,
    pub forecast: Forecast,
    pub(super) synthesis: Synthesis,
    pub(super) cascades: [CascadeTicks; SHAPING],
    queries: AtomicUsize,
    mixed: [OnceLock<Option<Field>>; SHAPING],
    /// How many cascades some thread has started to mix.
    claimed: AtomicUsize,
}

/// The three ticks around a time, and their weights in a quadratic B-spline.
pub(super) struct CascadeTicks {
    pub ticks: [Arc<SeaTick>; 3],
    pub weights: [f32; 3],
    pub is_flat: bool,
    /// Keeps the following tick alive, if it has been started in the background.
    _next: Option<Arc<SeaTick>>,
}

/// A frame's displacements. Both kinds give the same bits.
pub(super) enum Displacements<'a> {
    Mixed([Option<StoredTexels<'a>>; SHAPING]),
    Ticks([Option<Mix<'a>>; SHAPING]),
}

impl SeaFrame {
    /// An endless sea is `warped`.
    ///
    /// `previous` is the frame before, if this one follows the clock. The next ticks are then transformed in the background.
    pub fn new(forecast: &Forecast, time: f64, warped: bool, previous: Option<&Self>) -> Self {
        Self::with(forecast, time, Synthesis { level: Level::new(), warped }, previous)
    }

    pub(super) fn with(
        forecast: &Forecast,
        time: f64,
        synthesis: Synthesis,
        previous: Option<&Self>,
    ) -> Self {
        // Work ahead would be wasted if the weather is being edited or the clock has jumped.
        let is_steady = previous
            .is_some_and(|it| it.forecast.is(forecast) && (0.0..TICK).contains(&(time - it.time)));
        let cascades = std::array::from_fn(|cascade| {
            // The cascades take turns, so that no frame has to transform them all.
            let stagger = cascade as f64 / SHAPING as f64;
            let nearest = (time / TICK - stagger).round() + stagger;
            let past = (time / TICK - nearest) as f32;
            let tick =
                |step: f64| SeaTick::shared(forecast, cascade, (nearest + step) * TICK, &synthesis);
            let ticks = [-1.0, 0.0, 1.0].map(|step| tick(step).0);
            let next = (is_steady && ticks[1].was_read()).then(|| {
                let (next, is_new) = tick(2.0);
                if is_new {
                    next.transform_ahead(&ticks[1], synthesis);
                }
                next
            });
            let is_flat = ticks.iter().all(|tick| tick.spectrum.own.height < NEGLIGIBLE);
            let weights =
                [(0.5 - past).powi(2) / 2.0, 0.75 - past * past, (0.5 + past).powi(2) / 2.0];
            CascadeTicks { ticks, weights, is_flat, _next: next }
        });
        let (queries, mixed, claimed) = Default::default();
        Self { time, forecast: forecast.clone(), synthesis, cascades, queries, mixed, claimed }
    }

    pub fn is_warped(&self) -> bool {
        self.synthesis.warped
    }

    /// Whether there is no wave, not even one that only shades.
    pub fn is_flat(&self) -> bool {
        let mut ticks = self.cascades.iter().flat_map(|cascade| &cascade.ticks);
        ticks.all(|tick| tick.spectrum.conditions.variances().all(|variance| variance == 0.0))
    }

    /// How far the water gets from where it rests, along each axis.
    pub fn reach(&self) -> Vec3 {
        let (sway, height) =
            (self.blend(|it| it.whole.displacement), self.blend(|it| it.whole.height));
        Vec3::new(sway, height, sway) * EXTREME
    }

    /// How steep the surface gets.
    pub fn steepest(&self) -> f32 {
        self.blend(|it| it.whole.slope * (1.0 + 2.0 * it.whole.compression)) * EXTREME
    }

    /// The variance of the height, and the same with each wave's weighted by its wavenumber.
    pub fn moments(&self) -> DVec2 {
        let ticks = self.cascades.iter().flat_map(|it| it.ticks.iter().zip(it.weights));
        let moments = ticks.map(|(tick, weight)| {
            let own = tick.spectrum.own;
            DVec2::new(own.height.into(), own.slope.into())
                * f64::from(own.height)
                * f64::from(weight)
        });
        moments.sum()
    }

    /// The choppiness, reduced if the surface would otherwise fold.
    pub fn choppiness(&self) -> f32 {
        self.blend(|it| it.choppiness as f32)
    }

    /// The standard deviation of [`SeaPoint::compression`](super::SeaPoint::compression), without the warp's part.
    pub fn compression(&self) -> f32 {
        self.blend(|it| it.whole.compression)
    }

    fn blend(&self, of: impl Fn(&CascadeSpectrum) -> f32) -> f32 {
        let CascadeTicks { ticks, weights, .. } = &self.cascades[0];
        ticks.iter().zip(weights).map(|(tick, weight)| of(&tick.spectrum) * weight).sum()
    }

    /// The form of the displacements that is quickest to read for this many more queries.
    ///
    /// A few read the ticks, so that a physics step with one boat in it costs one boat's worth. Once
    /// there have been enough to pay for it, the ticks are mixed whole.
    #[inline(always)]
    pub(super) fn displacements(&self, queries: usize) -> Displacements<'_> {
        if self.claimed.load(Ordering::Relaxed) == 0
            && self.queries.fetch_add(queries, Ordering::Relaxed) + queries < QUERIES_WORTH_MIXING
        {
            return Displacements::Ticks(std::array::from_fn(|cascade| self.mix(cascade)));
        }
        Displacements::Mixed(self.mixed())
    }

    #[inline(always)]
    pub(super) fn mixed(&self) -> [Option<StoredTexels<'_>>; SHAPING] {
        // Threads that arrive together take a cascade each, and so none waits for another to mix them all.
        while self.claimed.load(Ordering::Relaxed) < SHAPING {
            self.mixed_cascade(self.claimed.fetch_add(1, Ordering::Relaxed) % SHAPING);
        }
        std::array::from_fn(
            #[inline(always)]
            |cascade| self.mixed_cascade(cascade),
        )
    }

    #[inline]
    fn mixed_cascade(&self, cascade: usize) -> Option<StoredTexels<'_>> {
        let mix = || {
            let (mix, mut field) = (self.mix(cascade)?, Field::from_pool());
            field.set(self.synthesis.level, &mix);
            Some(field)
        };
        self.mixed[cascade].get_or_init(mix).as_ref().map(Field::texels)
    }

    fn mix(&self, cascade: usize) -> Option<Mix<'_>> {
        let CascadeTicks { ticks, weights, is_flat, .. } = &self.cascades[cascade];
        if *is_flat && !(cascade == 0 && self.is_warped()) {
            return None;
        }
        ticks[1].note_reading(0);
        let term = |i: usize| (ticks[i].displacement(&self.synthesis).texels(), weights[i]);
        Some(Mix(std::array::from_fn(term)))
    }
}
