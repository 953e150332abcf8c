//! A spatial index of the bodies, so that a query costs the same among hundreds.

use std::sync::Arc;

use bevy::prelude::*;

use super::Body;
use crate::boxes::Boxes;

/// So few bodies are quicker to try in turn.
const FEW: usize = 4;

/// Clones share it, and keep it as it was.
#[derive(Resource, Clone, Default)]
pub(crate) struct BodyIndex {
    lists: Arc<Lists>,
    is_stale: bool,
    /// Whether any body has moved or changed shape since the rivers were last joined.
    pub(super) has_moved: bool,
    /// Whether any has appeared in this step.
    pub(super) has_new_body: bool,
    /// Whether any modifier has changed since they were last given to bodies.
    pub(crate) are_modifiers_stale: bool,
}

#[derive(Default)]
struct Lists {
    /// Tried at every place.
    always: Vec<Entity>,
    others: Boxes<Entity>,
    /// The bodies that keep others out.
    spaces: Vec<Entity>,
    rivers: Vec<Entity>,
}

impl BodyIndex {
    pub(super) fn invalidate(&mut self) {
        (self.is_stale, self.has_moved) = (true, true);
    }
    #[inline]
    pub fn always(&self) -> &[Entity] {
        &self.lists.always
    }

    #[inline]
    pub fn has_others(&self) -> bool {
        !self.lists.others.is_empty()
    }

    /// Visits the bodies, but for [`always`](Self::always), whose boxes pass a test.
    #[inline]
    pub fn others(&self, passes: impl Fn(&Rect) -> bool, visit: impl FnMut(Entity)) {
        self.lists.others.passing(passes).for_each(visit);
    }

    /// Visits every body that may be at a position.
    #[inline]
    pub fn at(&self, position: Vec2, mut visit: impl FnMut(Entity)) {
        self.always().iter().for_each(|body| visit(*body));
        self.others(|bounds| bounds.contains(position), visit);
    }

    /// Visits every body that may be in an area.
    pub fn touching(&self, area: Rect, visit: impl FnMut(Entity)) {
        self.always().iter().copied().chain(self.lists.others.touching(area)).for_each(visit);
    }

    #[inline]
    pub fn spaces(&self) -> &[Entity] {
        &self.lists.spaces
    }

    pub(super) fn rivers(&self) -> &[Entity] {
        &self.lists.rivers
    }
}

pub(super) fn rebuild(mut index: ResMut<BodyIndex>, bodies: Query<(Entity, &Body)>) {
    if !std::mem::take(&mut index.is_stale) {
        return;
    }
    let (mut lists, mut others) = (Lists::default(), Vec::new());
    for (entity, body) in &bodies {
        match body.cover.filter(|_| bodies.iter().len() > FEW) {
            Some(bounds) => others.push((bounds, entity)),
            None => lists.always.push(entity),
        }
        lists.spaces.extend(body.basin().overlap.headroom().map(|_| entity));
        lists.rivers.extend(body.basin().domain.course().map(|_| entity));
    }
    index.lists = Arc::new(Lists { others: Boxes::new(others), ..lists });
}
