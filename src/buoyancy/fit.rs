//! Takes up each floating body's settings, hull and scale, or refuses them.

use bevy::prelude::*;

use super::{
    Buoyancy, BuoyancyError, Hull, HullError, HullForces, HullMotion, LeftWater, floater::Contact,
};

/// Seconds for which a body can lack a hull unremarked, as its collider loads.
const PATIENCE: f32 = 5.0;

/// The last good hull and settings of a body, and what its last step left for [`stir`](super::stir).
#[derive(Component, Clone, Default)]
pub(crate) struct Fitted {
    /// With the scale that it was given.
    pub(super) hull: Option<Hull>,
    scale: Vec3,
    pub(super) settings: Buoyancy,
    /// Whether its motion is bad, and has been reported.
    pub(super) is_lost: bool,
    pub(super) before: HullForces,
    pub(super) contact: Contact,
    /// Seconds without a hull. It is infinite once the reason has been reported.
    pub(super) waited: f32,
}

/// Reads how a hull last met the water.
#[cfg(feature = "render")]
#[derive(bevy::ecs::query::QueryData)]
pub(crate) struct Wetting {
    fitted: &'static Fitted,
}

#[cfg(feature = "render")]
impl WettingItem<'_, '_> {
    /// The point on the surface, the speed through the water, and about half the hull's width.
    pub fn contact(&self) -> Option<(Vec3, f32, f32)> {
        let Fitted { hull, contact, .. } = self.fitted;
        Some((contact.point, contact.speed, hull.as_ref()?.0.radius()))
    }
}

pub(super) type Reporter<'w, 's> = crate::water::Reporter<'w, 's, BuoyancyError>;

impl Reporter<'_, '_> {
    pub(super) fn refuse(&mut self, entity: Entity, cause: impl Into<HullError>) {
        self.report(entity, BuoyancyError { entity, cause: cause.into() });
    }
}

pub(super) fn fit(
    mut bodies: Query<(Entity, Ref<Buoyancy>, Option<Ref<Hull>>, &HullMotion, &mut Fitted)>,
    time: Res<Time>,
    mut reporter: Reporter,
) {
    for (entity, settings, hull, motion, mut fitted) in &mut bodies {
        if settings.is_changed() {
            match settings.validate() {
                Ok(()) => fitted.settings = *settings,
                Err(cause) => reporter.refuse(entity, cause),
            }
        }
        let verdict = motion.validate();
        if !std::mem::replace(&mut fitted.is_lost, verdict.is_err())
            && let Err(cause) = verdict
        {
            reporter.refuse(entity, cause);
        }
        let Some(hull) = hull else {
            let waited = fitted.waited;
            (fitted.hull, fitted.waited) = (None, waited + time.delta_secs());
            if waited < PATIENCE && fitted.waited >= PATIENCE {
                reporter.refuse(entity, HullError::Missing);
            }
            continue;
        };
        // A scale that is taken from a turning matrix wavers in its last bits.
        let scale = motion.transform.scale;
        let is_rescaled = (scale - fitted.scale).abs().cmpgt(scale.abs() * 1e-4).any();
        if !scale.is_finite() {
            // So that the next good one differs.
            fitted.scale = Vec3::ZERO;
        } else if hull.is_changed() || fitted.is_added() || is_rescaled {
            (fitted.scale, fitted.waited) = (scale, 0.0);
            let scaled = || Hull::compound([(Transform::from_scale(scale), &*hull)]);
            match if scale == Vec3::ONE { Ok(Hull::clone(&hull)) } else { scaled() } {
                Ok(hull) => fitted.hull = Some(hull),
                Err(cause) => reporter.refuse(entity, cause),
            }
        }
    }
}

/// Nothing is left to float it.
pub(super) fn remove(
    removed: On<Remove, Buoyancy>,
    bodies: Query<&HullForces>,
    mut commands: Commands,
) {
    let entity = removed.entity;
    if let Ok(HullForces { water: Some(water), .. }) = bodies.get(entity) {
        commands.write_message(LeftWater { entity, water: *water });
    }
    commands.entity(entity).try_remove::<(Fitted, HullForces)>();
}
