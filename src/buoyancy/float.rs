//! The systems that turn each [`HullMotion`] into [`HullForces`].

use bevy::{platform::time::Instant, prelude::*};

use super::{
    Buoyancy, BuoyancyError, Hull, HullError, HullForces, HullMotion, LeftWater,
    floater::{Contact, Floater},
};
use crate::{
    parallel,
    query::WaterQuery,
    water::{CpuTime, WaterClock, WaterStage},
};

/// Bodies from which a second thread saves more than it costs to wake, and bodies to a job.
const PARALLEL_BODIES: usize = 48;
const JOB_BODIES: usize = 16;

/// Seconds for which a body can lack a hull unremarked, as its collider loads.
const PATIENCE: f32 = 5.0;

/// The last good hull and settings of a body, and what its last step left for [`stir`](super::stir).
#[derive(Component, Clone, Default)]
pub(crate) struct Fitted {
    /// With the scale that it was given.
    pub(super) hull: Option<Hull>,
    scale: Vec3,
    settings: Buoyancy,
    /// Whether its motion is bad, and has been reported.
    is_lost: bool,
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
        // A scale that is taken from a turning matrix wavers in its last bits. A NaN never differs.
        let scale = motion.transform.scale;
        if hull.is_changed()
            || fitted.is_added()
            || (scale - fitted.scale).abs().cmpgt(scale.abs() * 1e-4).any()
        {
            fitted.scale = scale;
            let scaled = || Hull::compound([(Transform::from_scale(scale), &*hull)]);
            match if scale == Vec3::ONE { Ok(Hull::clone(&hull)) } else { scaled() } {
                Ok(hull) => fitted.hull = Some(hull),
                Err(cause) => reporter.refuse(entity, cause),
            }
        }
    }
}

pub(super) fn float(
    mut bodies: Query<(Entity, &HullMotion, &mut Fitted, &mut HullForces)>,
    (water, parents): (WaterQuery, Query<&ChildOf>),
    (time, clock): (Res<Time>, Res<WaterClock>),
    mut cpu_time: ResMut<CpuTime>,
) {
    if bodies.is_empty() {
        return;
    }
    let start = Instant::now();
    let step = |(entity, motion, fitted, forces): &mut (
        Entity,
        &HullMotion,
        Mut<Fitted>,
        Mut<HullForces>,
    )| {
        let Fitted { hull, settings, is_lost, before, contact, .. } = &mut **fitted;
        *before = **forces;
        let seconds = time.delta_secs() * motion.time_scale;
        **forces = match hull {
            Some(_) if seconds == 0.0 => {
                HullForces { force: Vec3::ZERO, torque: Vec3::ZERO, ..*before }
            }
            Some(Hull(shape)) if !*is_lost => Floater::new(*entity, shape, motion, seconds, before)
                .step(&water, &parents, clock.rate() as f32, settings, contact),
            _ => default(),
        };
    };
    if bodies.iter().len() < PARALLEL_BODIES {
        bodies.iter_mut().for_each(|mut body| step(&mut body));
    } else {
        // Bevy's own `par_iter` leaves a pool of one thread unused, which is what two cores get.
        let mut bodies: Vec<_> = bodies.iter_mut().collect();
        parallel::for_each(true, bodies.chunks_mut(JOB_BODIES), |job| {
            job.iter_mut().for_each(step)
        });
    }
    cpu_time.add_since(WaterStage::Floating, start);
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
