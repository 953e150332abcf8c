//! Keeps a body's hull the union of its colliders, and redoes only those that change.

use std::sync::Arc;

use bevy::prelude::*;
use parry3d::shape::SharedShape;

use super::parry::hull_of;
use crate::buoyancy::{Buoyancy, Hull, HullError, components::HullState, prepare::Reporter};

/// One of a body's colliders, as its engine has it.
pub(super) struct ColliderView<'a> {
    pub entity: Entity,
    /// In its body's frame. The scale is already in `shape`.
    pub place: Transform,
    pub shape: &'a SharedShape,
    /// It stays the same for as long as the shape does, but for its scale.
    pub source: &'a SharedShape,
}

struct Part {
    entity: Entity,
    place: Transform,
    source: SharedShape,
    hull: Result<Hull, HullError>,
}

/// On a body whose [`Hull`] is made from its colliders: those that it was last attempted from.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct ColliderHull(Vec<Part>);

/// What an adapter must ask for of each body, for [`update`].
pub(super) type HullOf<'a> =
    (Entity, Option<&'a Hull>, Option<&'a mut ColliderHull>, &'a mut HullState);

/// When `Buoyancy` is removed, drops the hull that was built and the shapes that it holds.
pub(super) fn release(removed: On<Remove<Buoyancy>>, hulls: Query<&Hull>, mut commands: Commands) {
    let mut body = commands.entity(removed.entity);
    body.try_remove::<ColliderHull>();
    if hulls.get(removed.entity).is_ok_and(|hull| hull.0.is_from_colliders) {
        body.try_remove::<Hull>();
    }
}

pub(super) fn update<'a, Views: Iterator<Item = ColliderView<'a>>>(
    (entity, hull, built, mut state): (
        Entity,
        Option<&Hull>,
        Option<Mut<ColliderHull>>,
        Mut<HullState>,
    ),
    colliders: impl Fn() -> Views,
    reporter: &mut Reporter,
    commands: &mut Commands,
) {
    if state.is_loading || hull.is_some_and(|hull| !hull.0.is_from_colliders) {
        if built.is_some() {
            commands.entity(entity).try_remove::<ColliderHull>();
        }
        return;
    }
    let old = built.as_ref().map_or(&[][..], |built| &built.0);
    let mut each = old.iter();
    let is_still =
        |view| each.next().is_some_and(|old| old.has_shape_of(&view) && old.is_at(&view));
    if colliders().all(is_still) && each.len() == 0 {
        return;
    }

    let mut faults = Vec::new();
    let part = |(index, view): (usize, ColliderView)| {
        let old = old.get(index).into_iter().chain(old).find(|old| old.has_shape_of(&view));
        let hull = old.map_or_else(|| hull_of(view.shape), |old| old.hull.clone());
        faults.extend(
            hull.as_ref().err().filter(|_| old.is_none()).map(|it| (view.entity, it.clone())),
        );
        let place = old.filter(|old| old.is_at(&view)).map_or(view.place, |old| old.place);
        Part { entity: view.entity, place, source: view.source.clone(), hull }
    };
    let parts: Vec<_> = colliders().enumerate().map(part).collect();
    let solids = || {
        parts.iter().filter_map(|it| Some((it.place.with_scale(Vec3::ONE), it.hull.as_ref().ok()?)))
    };
    let has_solid = solids().next().is_some();

    // A sail or a deck was never meant to float, and is a fault only if nothing else does.
    for (part, cause) in faults {
        if !(has_solid && matches!(cause, HullError::Flat | HullError::Unsupported(_))) {
            reporter.refuse(
                entity,
                if part == entity { cause } else { HullError::Part { part, cause: cause.into() } },
            );
            state.waited = f32::INFINITY;
        }
    }
    let mut body = commands.entity(entity);
    match has_solid.then(|| Hull::recompound(solids(), hull)) {
        Some(Ok(mut hull)) => {
            Arc::make_mut(&mut hull.0).is_from_colliders = true;
            body.try_insert(hull);
        }
        Some(Err(cause)) if state.waited.is_finite() => {
            reporter.refuse(entity, cause);
            state.waited = f32::INFINITY;
        }
        None if parts.is_empty() => _ = body.try_remove::<Hull>(),
        _ => {}
    }
    match built {
        Some(mut built) => built.0 = parts,
        None => _ = body.try_insert(ColliderHull(parts)),
    }
}

// An engine recomputes a child's transform as its body moves, so it jitters in its last bits.
impl Part {
    fn has_shape_of(&self, view: &ColliderView) -> bool {
        self.entity == view.entity
            && Arc::ptr_eq(&self.source.0, &view.source.0)
            && self.place.scale.abs_diff_eq(view.place.scale, 1e-4)
    }

    fn is_at(&self, view: &ColliderView) -> bool {
        self.place.translation.abs_diff_eq(view.place.translation, 1e-4)
            && self.place.rotation.abs_diff_eq(view.place.rotation, 1e-4)
    }
}

/// The corners of a hull's parts, for a convex collider around it.
pub(super) fn corners(hull: &Hull) -> Vec<Vec3> {
    hull.solids().flat_map(|solid| &solid.vertices).map(|vertex| Vec3::from(*vertex)).collect()
}
