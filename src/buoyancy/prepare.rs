//! Validates each floating body's settings, motion and hull, and applies its scale.

use bevy::{ecs::query::QueryFilter, prelude::*};

use super::{
    Buoyancy, Hull, HullError, HullForces, HullMotion, LeftWater, WakeSettings,
    components::{HullHistory, HullState},
    events::announce,
};

/// Seconds that a body may lack a hull before that is an error, since its collider may be loading.
const HULL_TIMEOUT: f32 = 5.0;

/// A body's hull, settings or motion were refused. It is also logged, once.
///
/// The last good hull and settings stay. With none, or with a bad motion, the body gets no forces.
#[derive(Message, thiserror::Error, Clone, Debug, PartialEq)]
#[error("floating body {entity}: {cause}")]
#[non_exhaustive]
pub struct BuoyancyError {
    /// The entity with the [`Buoyancy`], or with the `Bob`, `Foil`, `Propeller` or `WaterSensor`.
    pub entity: Entity,
    /// What was wrong.
    pub cause: HullError,
}

pub(super) type Reporter<'w, 's> = crate::settings::Reporter<'w, 's, BuoyancyError>;

impl Reporter<'_, '_> {
    pub(super) fn refuse(&mut self, entity: Entity, cause: impl Into<HullError>) {
        self.report(entity, BuoyancyError { entity, cause: cause.into() });
    }
}

pub(super) fn prepare<Chosen: QueryFilter>(
    mut bodies: Query<
        (
            Entity,
            Ref<Buoyancy>,
            Option<Ref<WakeSettings>>,
            Option<Ref<Hull>>,
            &HullMotion,
            &mut HullState,
        ),
        Chosen,
    >,
    time: Res<Time>,
    mut reporter: Reporter,
) {
    for (entity, settings, wake, hull, motion, mut state) in &mut bodies {
        match wake.map(|wake| wake.is_changed().then(|| wake.validate().map(|()| *wake))) {
            None => state.wake = default(),
            Some(Some(Ok(wake))) => state.wake = wake,
            Some(Some(Err(cause))) => reporter.refuse(entity, cause),
            Some(None) => {}
        }
        if settings.is_changed() {
            match settings.validate() {
                Ok(()) => state.settings = *settings,
                Err(cause) => reporter.refuse(entity, cause),
            }
        }
        let validity = motion.validate();
        if !std::mem::replace(&mut state.has_bad_motion, validity.is_err())
            && let Err(cause) = validity
        {
            reporter.refuse(entity, cause);
        }
        let Some(hull) = hull else {
            let waited = state.waited;
            (state.hull, state.waited) =
                (None, if state.is_loading { 0.0 } else { waited + time.delta_secs() });
            if waited < HULL_TIMEOUT && state.waited >= HULL_TIMEOUT {
                reporter.refuse(entity, HullError::Missing);
            }
            continue;
        };
        // A scale that is extracted from a rotating matrix jitters in its last bits.
        let scale = motion.transform.scale;
        let is_rescaled = (scale - state.scale).abs().cmpgt(scale.abs() * 1e-4).any();
        if !scale.is_finite() {
            // This makes the next finite scale count as a change.
            state.scale = Vec3::ZERO;
        } else if hull.is_changed() || state.is_added() || is_rescaled {
            (state.scale, state.waited) = (scale, 0.0);
            let scaled = || Hull::compound([(Transform::from_scale(scale), &*hull)]);
            match if scale == Vec3::ONE { Ok(Hull::clone(&hull)) } else { scaled() } {
                Ok(hull) => state.hull = Some(hull),
                Err(cause) => reporter.refuse(entity, cause),
            }
        }
    }
}

/// When `Buoyancy` is removed, sends `LeftWater` and removes the body's state and forces.
pub(super) fn remove(
    removed: On<Remove<Buoyancy>>,
    bodies: Query<(&HullHistory, &HullState)>,
    mut commands: Commands,
) {
    let entity = removed.entity;
    if let Ok((&HullHistory { water: Some(water), .. }, state)) = bodies.get(entity) {
        announce(
            &mut commands,
            LeftWater { entity, water, point: state.contact.point, speed: 0.0 },
        );
    }
    commands.entity(entity).try_remove::<(HullState, HullHistory, HullForces)>();
}
