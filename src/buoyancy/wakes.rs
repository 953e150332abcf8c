//! Tells the game and the water what each body did: messages, wakes, and the rings of impacts.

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
const STIRRING: f32 = 0.005;

pub(super) fn disturb(
    bodies: Query<(Entity, &HullState, &HullForces, Has<Wake>)>,
    mut waters: Query<(&Body, &mut Ripples)>,
    time: Res<Time>,
    (mut entered, mut left): (MessageWriter<EnteredWater>, MessageWriter<LeftWater>),
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for (entity, HullState { hull, before, contact, .. }, after, has_wake) in &bodies {
        let Contact { is_continuous, point, sinking, speed } = *contact;
        let is_crossing = before.water != after.water;
        if let Some(water) = before.water.filter(|_| is_crossing) {
            left.write(LeftWater { entity, water });
        }
        let (Some(hull @ Hull(shape)), Some(water)) = (hull, after.water.or(before.water)) else {
            continue;
        };
        let radius = hull.radius();
        if is_crossing && after.water.is_some() {
            entered.write(EnteredWater { entity, water, point, speed: sinking, radius });
        }
        if !(has_wake || is_crossing) {
            continue;
        }
        let Ok((body, mut ripples)) = waters.get_mut(water) else { continue };
        let (length, wave_speed) = (shape.length(), (GRAVITY as f32 * shape.length()).sqrt());
        if has_wake && is_continuous {
            let [from, to] = [(before, after), (after, before)].map(|(own, other)| {
                if own.water == Some(water) {
                    own.footprint
                } else {
                    HullFootprint { volume: 0.0, ..other.footprint }
                }
            });
            let moved = from.centre.distance(to.centre) as f32
                + length * (to.volume - from.volume).abs() / to.volume.max(from.volume);
            let is_stirring = moved > STIRRING * wave_speed * time.delta_secs();
            let froth = (2.5 * speed / wave_speed - 0.2).clamp(0.0, 1.0)
                * (to.volume / shape.volume * 40.0).min(1.0);
            if let Some(field) = ripples.wake(body.basin(), entity, length, to.centre, is_stirring)
            {
                field.displace(from, to, froth);
            }
        } else if body.basin().is_pool()
            && is_crossing
            && after.water.is_some()
            && sinking > 0.1 * wave_speed
        {
            let depth = radius * (0.3 * sinking / wave_speed).min(1.0);
            ripples.splash(body.basin(), after.footprint.centre, radius, depth);
        }
    }
    cpu_time.add_since(WaterStage::Ripples, start);
}
