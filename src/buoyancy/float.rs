//! Turns each [`HullMotion`] into [`HullForces`].

use bevy::{ecs::query::QueryItem, platform::time::Instant, prelude::*};

use super::{Hull, HullForces, HullMotion, components::HullState, floater::Floater};
use crate::{
    body::WaterClock,
    cpu_time::{CpuTime, WaterStage},
    parallel,
    query::WaterQuery,
};

/// The body count from which a second thread pays for waking it, and the bodies in each job.
const PARALLEL_BODIES: usize = 48;
const JOB_BODIES: usize = 16;

type FloatingBody<'a> = (Entity, &'a HullMotion, &'a mut HullState, &'a mut HullForces);

pub(super) fn float(
    mut bodies: Query<FloatingBody>,
    (water, parents): (WaterQuery, Query<&ChildOf>),
    (time, clock): (Res<Time>, Res<WaterClock>),
    mut cpu_time: ResMut<CpuTime>,
) {
    if bodies.is_empty() {
        return;
    }
    let start = Instant::now();
    let step = |(entity, motion, state, forces): &mut QueryItem<FloatingBody>| {
        let HullState { hull, settings, has_bad_motion, previous, contact, .. } = &mut **state;
        *previous = **forces;
        let seconds = time.delta_secs() * motion.time_scale;
        **forces = match hull {
            Some(_) if seconds == 0.0 => {
                HullForces { force: Vec3::ZERO, torque: Vec3::ZERO, ..*previous }
            }
            Some(Hull(shape)) if !*has_bad_motion => Floater::new(
                *entity, shape, motion, seconds, previous,
            )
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
