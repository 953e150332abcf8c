//! Sends the messages of entering and leaving water, and adds wakes and impacts to the ripples.

use bevy::{platform::time::Instant, prelude::*};

use super::{
    EnteredWater, Hull, HullForces, LeftWater, Wake,
    components::{Contact, HullState},
};
use crate::{
    body::{Body, Ripples},
    cpu_time::{CpuTime, WaterStage},
    waves::{GRAVITY, ripples::HullFootprint},
};

/// The Froude number below which a hull starts no field of ripples.
const MIN_WAKE_FROUDE: f32 = 0.005;

pub(super) fn disturb(
    bodies: Query<(Entity, &HullState, &HullForces, Has<Wake>)>,
    mut waters: Query<(&Body, &mut Ripples)>,
    time: Res<Time>,
    (mut entered, mut left): (MessageWriter<EnteredWater>, MessageWriter<LeftWater>),
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for (entity, HullState { hull, previous, contact, .. }, current, has_wake) in &bodies {
        let Contact { is_continuous, point, sinking, speed } = *contact;
        let is_crossing = previous.water != current.water;
        if let Some(water) = previous.water.filter(|_| is_crossing) {
            left.write(LeftWater { entity, water });
        }
        let (Some(hull @ Hull(shape)), Some(water)) = (hull, current.water.or(previous.water))
        else {
            continue;
        };
        let radius = hull.radius();
        let has_entered = is_crossing && current.water.is_some();
        if has_entered {
            entered.write(EnteredWater { entity, water, point, speed: sinking, radius });
        }
        if !(has_wake || is_crossing) {
            continue;
        }
        let Ok((body, mut ripples)) = waters.get_mut(water) else { continue };
        let (length, wave_speed) = (shape.length(), (GRAVITY as f32 * shape.length()).sqrt());
        if has_wake && is_continuous {
            let [from, to] = [(previous, current), (current, previous)].map(|(own, other)| {
                if own.water == Some(water) {
                    own.footprint
                } else {
                    HullFootprint { volume: 0.0, ..other.footprint }
                }
            });
            let moved = from.centre.distance(to.centre) as f32
                + length * (to.volume - from.volume).abs() / to.volume.max(from.volume);
            let is_stirring = moved > MIN_WAKE_FROUDE * wave_speed * time.delta_secs();
            let foam = (2.5 * speed / wave_speed - 0.2).clamp(0.0, 1.0)
                * (to.volume / shape.volume * 40.0).min(1.0);
            if let Some(field) = ripples.wake(body.basin(), entity, length, to.centre, is_stirring)
            {
                field.displace(from, to, foam);
            }
        } else if body.basin().is_pool() && has_entered && sinking > 0.1 * wave_speed {
            let depth = radius * (0.3 * sinking / wave_speed).min(1.0);
            ripples.splash(body.basin(), current.footprint.centre, radius, depth);
        }
    }
    cpu_time.add_since(WaterStage::Ripples, start);
}
