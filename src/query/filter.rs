//! Queries that are limited to chosen bodies.

use bevy::prelude::*;

use super::{
    bodies::{self, Bodies},
    methods::query_methods,
    questions, ray,
};
use crate::body::{BodyIndex, LazyFrame};

/// The water as if it had only some of its bodies, from [`WaterQuery::filter`](crate::WaterQuery::filter) or `only`.
///
/// The bodies that are left out neither answer nor keep others out of their spaces.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # #[derive(Component)] struct Lava;
/// fn look(water: WaterQuery, lava: Query<(), With<Lava>>) {
///     let drinkable = water.filter(|body| !lava.contains(body)).height(Vec2::ZERO);
/// }
/// # bevy::ecs::system::assert_is_system(look);
/// ```
pub struct FilteredWater<'a, F> {
    all: &'a dyn Bodies,
    passes: F,
}

impl<'a, F: Fn(Entity) -> bool + Sync> FilteredWater<'a, F> {
    query_methods!();

    pub(super) fn new(all: &'a dyn Bodies, passes: F) -> Self {
        Self { all, passes }
    }
}

impl<F: Fn(Entity) -> bool + Sync> Bodies for FilteredWater<'_, F> {
    fn index(&self) -> &BodyIndex {
        self.all.index()
    }

    fn time(&self) -> f64 {
        self.all.time()
    }

    fn body(&self, body: Entity) -> Option<&LazyFrame> {
        self.all.body(body).filter(|_| (self.passes)(body))
    }
}
