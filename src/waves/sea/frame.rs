//! The sea at one time.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use bevy::math::{DVec2, Vec3};
use fearless_simd::Level;

use super::{
    Forecast,
    field::{Field, Mix, Spares, Stored},
    ladder::SHAPING,
    tick::{Recipe, TICK, Tick, Workshop},
};

/// A cascade whose height has a smaller standard deviation, in metres, is left out.
const NEGLIGIBLE: f32 = 1e-5;

/// No wave is more deviations from the mean than this, bar one in ten thousand million.
const EXTREME: f32 = 6.5;

/// Mixing the ticks whole costs about as much as so many queries save by it.
const QUERIES_WORTH_MIXING: usize = 400;

/// Nothing is computed until it is read, so a frame that nobody asks about costs next to nothing.
pub(crate) struct SeaFrame {
    pub time: f64,
    pub forecast: Forecast,
    pub(super) workshop: Workshop,
    pub(super) cascades: [Cascade; SHAPING],
    queries: AtomicUsize,
    mixed: OnceLock<[Option<Field>; SHAPING]>,
}

/// The three ticks around a time, and their weights in a quadratic B-spline.
pub(super) struct Cascade {
    pub ticks: [Arc<Tick>; 3],
    pub weights: [f32; 3],
    pub is_flat: bool,
    /// The tick after those, if it has been started in the background.
    next: Option<Arc<Tick>>,
}

/// A frame's displacements. Both kinds give the same bits.
pub(super) enum Displacements<'a> {
    Mixed([Option<Stored<'a>>; SHAPING]),
    Ticks([Option<Mix<'a>>; SHAPING]),
}

impl SeaFrame {
    /// Takes over the ticks of `earlier` that still hold. An endless sea is `warped`.
    ///
    /// One that `is_live` follows the clock, and has its next ticks transformed in the background.
    pub fn new(
        forecast: &Forecast,
        time: f64,
        warped: bool,
        earlier: Option<&Self>,
        is_live: bool,
    ) -> Self {
        let earlier = earlier.filter(|earlier| earlier.workshop.warped == warped);
        let fresh = || Workshop { level: Level::new(), spares: Spares::default(), warped };
        Self::with(
            forecast,
            time,
            earlier.map_or_else(fresh, |it| it.workshop.clone()),
            earlier,
            is_live,
        )
    }

    pub(super) fn with(
        forecast: &Forecast,
        time: f64,
        workshop: Workshop,
        earlier: Option<&Self>,
        is_live: bool,
    ) -> Self {
        let known = |cascade: usize, time: f64| {
            let Self { cascades, forecast: theirs, .. } = earlier?;
            let Cascade { ticks, next, .. } = &cascades[cascade];
            let tick = ticks.iter().chain(next).find(|tick| tick.recipe.time == time)?;
            (theirs.is(forecast) || tick.recipe == forecast.recipe(cascade, time))
                .then(|| tick.clone())
        };
        let fresh = |cascade, time| Arc::new(Tick::new(forecast.recipe(cascade, time)));
        let tick = |cascade, time| known(cascade, time).unwrap_or_else(|| fresh(cascade, time));
        let cascades = std::array::from_fn(|cascade| {
            // The cascades take turns, so that no frame has to transform them all.
            let stagger = cascade as f64 / SHAPING as f64;
            let nearest = (time / TICK - stagger).round() + stagger;
            let past = (time / TICK - nearest) as f32;
            let ticks = [-1.0, 0.0, 1.0].map(|step| tick(cascade, (nearest + step) * TICK));
            let next_time = (nearest + 2.0) * TICK;
            // Not if the weather is being edited or the clock has jumped, which would waste it.
            let is_steady = is_live
                && earlier.is_some_and(|it| {
                    it.forecast.is(forecast) && (0.0..TICK).contains(&(time - it.time))
                });
            let next = known(cascade, next_time).or_else(|| {
                (is_steady && ticks[1].was_read())
                    .then(|| fresh(cascade, next_time).made_ahead(&ticks[1], &workshop))
            });
            Cascade {
                next,
                is_flat: ticks.iter().all(|tick| tick.recipe.own.height < NEGLIGIBLE),
                weights: [
                    (0.5 - past).powi(2) / 2.0,
                    0.75 - past * past,
                    (0.5 + past).powi(2) / 2.0,
                ],
                ticks,
            }
        });
        let (queries, mixed) = Default::default();
        Self { time, forecast: forecast.clone(), workshop, cascades, queries, mixed }
    }

    pub fn is_warped(&self) -> bool {
        self.workshop.warped
    }

    /// Whether there is no wave, not even one that only shades.
    #[cfg(feature = "render")]
    pub fn is_flat(&self) -> bool {
        let mut ticks = self.cascades.iter().flat_map(|cascade| &cascade.ticks);
        ticks.all(|tick| tick.recipe.conditions.variances().all(|variance| variance == 0.0))
    }

    /// How far the water gets from where it rests, along each axis.
    pub fn reach(&self) -> Vec3 {
        let (sway, height) = (self.blend(|it| it.whole.sway), self.blend(|it| it.whole.height));
        Vec3::new(sway, height, sway) * EXTREME
    }

    /// How steep the surface gets.
    pub fn steepest(&self) -> f32 {
        self.blend(|it| it.whole.slope * (1.0 + 2.0 * it.whole.pinch)) * EXTREME
    }

    /// The variance of the height, and the same with each wave's weighted by its wavenumber.
    pub fn moments(&self) -> DVec2 {
        let of = |Recipe { own, .. }: &Recipe| {
            DVec2::new(own.height.into(), own.slope.into()) * f64::from(own.height)
        };
        let each = |Cascade { ticks, weights, .. }: &Cascade| -> DVec2 {
            ticks
                .iter()
                .zip(weights)
                .map(|(tick, weight)| of(&tick.recipe) * f64::from(*weight))
                .sum()
        };
        self.cascades.iter().map(each).sum()
    }

    /// Of the height.
    #[cfg(feature = "render")]
    pub fn deviation(&self) -> f32 {
        self.blend(|it| it.whole.height)
    }

    /// As limited.
    #[cfg(feature = "render")]
    pub fn choppiness(&self) -> f32 {
        self.blend(|it| it.choppiness as f32)
    }

    fn blend(&self, of: impl Fn(&Recipe) -> f32) -> f32 {
        let Cascade { ticks, weights, .. } = &self.cascades[0];
        ticks.iter().zip(weights).map(|(tick, weight)| of(&tick.recipe) * weight).sum()
    }

    /// What is quickest to read for so many more queries.
    ///
    /// A few read the ticks, so that a physics step with one boat in it costs one boat's worth. Once
    /// there have been enough to pay for it, the ticks are mixed whole.
    #[inline(always)]
    pub(super) fn displacements(&self, queries: usize) -> Displacements<'_> {
        if self.mixed.get().is_none()
            && self.queries.fetch_add(queries, Ordering::Relaxed) + queries < QUERIES_WORTH_MIXING
        {
            return Displacements::Ticks(std::array::from_fn(|cascade| self.mix(cascade)));
        }
        Displacements::Mixed(self.mixed())
    }

    #[inline(always)]
    pub(super) fn mixed(&self) -> [Option<Stored<'_>>; SHAPING] {
        let [a, b, c, d] = self.mixed.get_or_init(|| {
            std::array::from_fn(|cascade| {
                let (mix, mut field) = (self.mix(cascade)?, self.workshop.spares.take());
                field.set(self.workshop.level, &mix);
                Some(field)
            })
        });
        [a, b, c, d].map(
            #[inline(always)]
            |field| field.as_ref().map(Field::texels),
        )
    }

    fn mix(&self, cascade: usize) -> Option<Mix<'_>> {
        let Cascade { ticks, weights, is_flat, .. } = &self.cascades[cascade];
        if *is_flat && !(cascade == 0 && self.is_warped()) {
            return None;
        }
        ticks[1].note_reading(0);
        let term = |i: usize| (ticks[i].displacement(&self.workshop).texels(), weights[i]);
        Some(Mix(std::array::from_fn(term)))
    }
}
