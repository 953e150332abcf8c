//! Queries that are limited to chosen bodies.

use bevy::prelude::*;

use super::bodies::Bodies;
use crate::body::{BodyIndex, LazyFrame};

/// The bodies of a set that pass a test, as if the others were not there.
pub(crate) struct FilteredWater<'a, F> {
    pub(crate) all: &'a dyn Bodies,
    pub(crate) passes: F,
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
