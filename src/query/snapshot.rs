//! The water at a chosen time, owned.

use std::fmt;

use bevy::prelude::*;

use super::{
    bodies::{self, Bodies},
    methods::query_methods,
    questions, ray,
};
use crate::body::{BodyIndex, LazyFrame, WaterClock};

/// Every body at one time, from [`WaterQuery::at`](crate::WaterQuery::at) or
/// [`WaterQuery::snapshot`](crate::WaterQuery::snapshot).
///
/// It answers with the bits that a query gives when the clock reads that time, and no later edit
/// changes it. It can be kept for rollback, or sent to another thread. Taking one costs next to
/// nothing, and the first query of a sea at a far-off time about a millisecond. Snapshots share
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
    index: BodyIndex,
    /// In order of entity.
    bodies: Vec<(Entity, LazyFrame)>,
}

impl WaterSnapshot {
    query_methods!();

    pub(super) fn new<'a>(
        seconds: f64,
        index: &BodyIndex,
        bodies: impl Iterator<Item = (Entity, &'a LazyFrame)>,
    ) -> Self {
        let bodies = bodies.map(|(entity, body)| (entity, body.moved_to(seconds)));
        let mut bodies = if WaterClock::allows(seconds) { bodies.collect() } else { Vec::new() };
        bodies.sort_unstable_by_key(|(entity, _)| *entity);
        Self { seconds, index: index.clone(), bodies }
    }

    /// The time of the [`WaterClock`] that this is for.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The same water at another time, with the settings that it had when this was taken.
    #[must_use]
    pub fn at(&self, seconds: f64) -> Self {
        Self::new(seconds, &self.index, self.bodies.iter().map(|(entity, body)| (*entity, body)))
    }
}

impl Bodies for WaterSnapshot {
    fn index(&self) -> &BodyIndex {
        &self.index
    }

    fn time(&self) -> f64 {
        self.seconds
    }

    #[inline]
    fn body(&self, body: Entity) -> Option<&LazyFrame> {
        let index = self.bodies.binary_search_by_key(&body, |(entity, _)| *entity).ok()?;
        Some(&self.bodies[index].1)
    }
}

impl fmt::Debug for WaterSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("WaterSnapshot").field("seconds", &self.seconds).finish_non_exhaustive()
    }
}
