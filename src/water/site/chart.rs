//! Which bodies may be at a place, so that a query costs the same among hundreds.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{boxes::Boxes, water::Body};

/// So few bodies are quicker to try in turn.
const FEW: usize = 4;

/// Clones share it, and keep it as it was.
#[derive(Resource, Clone, Default)]
pub(crate) struct Chart {
    index: Arc<Index>,
    pub(in crate::water) is_stale: bool,
}

#[derive(Default)]
struct Index {
    /// Tried at every place.
    always: Vec<Entity>,
    others: Boxes<Entity>,
    /// The bodies that keep others out.
    spaces: Vec<Entity>,
    rivers: Vec<Entity>,
}

impl Chart {
    #[inline]
    pub fn always(&self) -> &[Entity] {
        &self.index.always
    }

    #[inline]
    pub fn has_others(&self) -> bool {
        !self.index.others.is_empty()
    }

    /// Visits the bodies, but for [`always`](Self::always), whose boxes pass a test.
    #[inline]
    pub fn others(&self, passes: impl Fn(&Rect) -> bool, visit: impl FnMut(Entity)) {
        self.index.others.passing(passes).for_each(visit);
    }

    /// Visits every body that may be at a position.
    #[inline]
    pub fn at(&self, position: Vec2, mut visit: impl FnMut(Entity)) {
        self.always().iter().for_each(|body| visit(*body));
        self.others(|bounds| bounds.contains(position), visit);
    }

    #[inline]
    pub fn spaces(&self) -> &[Entity] {
        &self.index.spaces
    }

    pub(super) fn rivers(&self) -> &[Entity] {
        &self.index.rivers
    }
}

pub(in crate::water) fn draw(mut chart: ResMut<Chart>, bodies: Query<(Entity, &Body)>) {
    if !chart.is_stale {
        return;
    }
    let (mut index, mut others) = (Index::default(), Vec::new());
    for (entity, body) in &bodies {
        match body.charted.filter(|_| bodies.iter().len() > FEW) {
            Some(bounds) => others.push((bounds, entity)),
            None => index.always.push(entity),
        }
        index.spaces.extend(body.now.overlap.headroom().map(|_| entity));
        index.rivers.extend(body.now.plan.river().map(|_| entity));
    }
    *chart =
        Chart { index: Arc::new(Index { others: Boxes::new(others), ..index }), is_stale: false };
}
