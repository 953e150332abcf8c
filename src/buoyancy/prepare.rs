//! Validates each floating body's settings, motion and hull, and applies its scale.

use bevy::prelude::*;

use super::{
    Buoyancy, BuoyancyError, Hull, HullError, HullForces, HullMotion, LeftWater,
    components::HullState,
};

/// Seconds that a body may lack a hull before that is an error, since its collider may be loading.
const HULL_TIMEOUT: f32 = 5.0;

pub(super) type Reporter<'w, 's> = crate::settings::Reporter<'w, 's, BuoyancyError>;

impl Reporter<'_, '_> {
    pub(super) fn refuse(&mut self, entity: Entity, cause: impl Into<HullError>) {
        self.report(entity, BuoyancyError { entity, cause: cause.into() });
    }
}

pub(super) fn prepare(
    mut bodies: Query<(Entity, Ref<Buoyancy>, Option<Ref<Hull>>, &HullMotion, &mut HullState)>,
    time: Res<Time>,
    mut reporter: Reporter,
) {
    for (entity, settings, hull, motion, mut state) in &mut bodies {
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
            (state.hull, state.waited) = (None, waited + time.delta_secs());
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
    removed: On<Remove, Buoyancy>,
    bodies: Query<&HullForces>,
    mut commands: Commands,
) {
    let entity = removed.entity;
    if let Ok(HullForces { water: Some(water), .. }) = bodies.get(entity) {
        commands.write_message(LeftWater { entity, water: *water });
    }
    commands.entity(entity).try_remove::<(HullState, HullForces)>();
}
