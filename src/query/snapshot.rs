//! The water at a chosen time, owned.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

use super::{WaterHit, WaterSample, WaterSurface, survey::Survey};
use crate::water::{Body, Chart, Moment, Present, WaterClock};

/// Every body at one time, from [`WaterQuery::at`](super::WaterQuery::at) or
/// [`WaterQuery::snapshot`](super::WaterQuery::snapshot).
///
/// It answers with the bits that a query gives when the clock reads that time, and no later edit
/// changes it. It can be kept for rollback, or sent to another thread. Taking one costs a few
/// microseconds a body, and the first query of a sea at a far-off time about a millisecond. Snapshots share
/// what was computed for them, which is up to 9 MB for each second that they span.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// fn aim(water: WaterQuery, clock: Res<WaterClock>) {
///     let on_landing = water.at(clock.seconds() + 2.5);
///     let height = on_landing.height(Vec2::new(40.0, -12.0));
/// }
/// # bevy::ecs::system::assert_is_system(aim);
/// ```
#[derive(Clone)]
pub struct WaterSnapshot {
    seconds: f64,
    chart: Chart,
    /// In order of entity.
    bodies: Vec<(Entity, Arc<Moment>)>,
}

impl WaterSnapshot {
    pub(super) fn new<'a>(
        seconds: f64,
        chart: &Chart,
        bodies: impl Iterator<Item = (Entity, &'a Body)>,
    ) -> Self {
        Self::checked(seconds, chart, bodies.map(|(entity, body)| (entity, body.at(seconds))))
    }

    fn checked(
        seconds: f64,
        chart: &Chart,
        bodies: impl Iterator<Item = (Entity, Arc<Moment>)>,
    ) -> Self {
        let mut bodies = if WaterClock::allows(seconds) { bodies.collect() } else { Vec::new() };
        bodies.sort_unstable_by_key(|(entity, _)| *entity);
        Self { seconds, chart: chart.clone(), bodies }
    }

    /// The time of the [`WaterClock`] that this is for.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The same water at another time, with the settings that it had when this was taken.
    #[must_use]
    pub fn at(&self, seconds: f64) -> Self {
        let later = |(entity, moment): &(Entity, Arc<Moment>)| {
            (*entity, Arc::new(moment.at(seconds, None)))
        };
        Self::checked(seconds, &self.chart, self.bodies.iter().map(later))
    }

    /// As [`WaterQuery::height`](super::WaterQuery::height).
    pub fn height(&self, position: Vec2) -> Option<f32> {
        Survey::height(self, position)
    }

    /// As [`WaterQuery::surface`](super::WaterQuery::surface).
    pub fn surface(&self, position: Vec2) -> Option<WaterSurface> {
        Survey::surface(self, position)
    }

    /// As [`WaterQuery::sample`](super::WaterQuery::sample).
    pub fn sample(&self, point: Vec3) -> Option<WaterSample> {
        Survey::sample(self, point)
    }

    /// As [`WaterQuery::heights`](super::WaterQuery::heights).
    pub fn heights(&self, positions: &[Vec2], heights: &mut [Option<f32>]) {
        Survey::heights(self, positions, heights);
    }

    /// As [`WaterQuery::surfaces`](super::WaterQuery::surfaces).
    pub fn surfaces(&self, positions: &[Vec2], surfaces: &mut [Option<WaterSurface>]) {
        Survey::surfaces(self, positions, surfaces);
    }

    /// As [`WaterQuery::samples`](super::WaterQuery::samples).
    pub fn samples(&self, points: &[Vec3], samples: &mut [Option<WaterSample>]) {
        Survey::samples(self, points, samples);
    }

    /// As [`WaterQuery::cast_ray`](super::WaterQuery::cast_ray).
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<WaterHit> {
        Survey::cast_ray(self, ray, max_distance)
    }
}

impl Survey for WaterSnapshot {
    #[inline]
    fn chart(&self) -> &Chart {
        &self.chart
    }

    #[inline]
    fn present(&self, body: Entity) -> Option<Present<'_>> {
        self.latest(body).map(Present::Stepped)
    }

    #[inline]
    fn latest(&self, body: Entity) -> Option<&Moment> {
        let index = self.bodies.binary_search_by_key(&body, |(entity, _)| *entity).ok()?;
        Some(&self.bodies[index].1)
    }
}

impl fmt::Debug for WaterSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("WaterSnapshot").field("seconds", &self.seconds).finish_non_exhaustive()
    }
}
