//! Turns each [`HullMotion`] into [`HullForces`].

use bevy::{platform::time::Instant, prelude::*};

use super::{Hull, HullForces, HullMotion, components::HullState, floater::Floater};
use crate::{
    body::WaterClock,
    cpu_time::{CpuTime, WaterStage},
    parallel,
    query::WaterQuery,
};

/// Bodies from which a second thread saves more than it costs to wake, and bodies to a job.
const PARALLEL_BODIES: usize = 48;
const JOB_BODIES: usize = 16;

pub(super) fn float(
    mut bodies: Query<(Entity, &HullMotion, &mut HullState, &mut HullForces)>,
    (water, parents): (WaterQuery, Query<&ChildOf>),
    (time, clock): (Res<Time>, Res<WaterClock>),
    mut cpu_time: ResMut<CpuTime>,
) {
    if bodies.is_empty() {
        return;
    }
    let start = Instant::now();
    let step = |(entity, motion, state, forces): &mut (
        Entity,
        &HullMotion,
        Mut<HullState>,
        Mut<HullForces>,
    )| {
        let HullState { hull, settings, is_lost, before, contact, .. } = &mut **state;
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
