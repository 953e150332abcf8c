//! Tells the game and the water what each body did: messages, wakes, and the rings of impacts.

use bevy::prelude::*;

use super::{EnteredWater, Hull, HullForces, LeftWater, Wake, float::Fitted, floater::Contact};
use crate::{
    water::{Body, Ripples},
    waves::{GRAVITY, ripples::Footprint},
};

pub(super) fn stir(
    bodies: Query<(Entity, &Fitted, &HullForces, Has<Wake>)>,
    mut waters: Query<(&Body, &mut Ripples)>,
    (mut entered, mut left): (MessageWriter<EnteredWater>, MessageWriter<LeftWater>),
) {
    for (
        entity,
        Fitted { hull, before, contact: Contact { point, sinking, speed }, .. },
        after,
        has_wake,
    ) in &bodies
    {
        let is_crossing = before.water != after.water;
        if let Some(water) = before.water.filter(|_| is_crossing) {
            left.write(LeftWater { entity, water });
        }
        let (Some(Hull(shape)), Some(water)) = (hull, after.water.or(before.water)) else {
            continue;
        };
        let radius = (0.24 * shape.volume).cbrt();
        if is_crossing && after.water.is_some() {
            entered.write(EnteredWater { entity, water, point: *point, speed: *sinking, radius });
        }
        if !(has_wake || is_crossing) {
            continue;
        }
        let Ok((Body { now, .. }, mut ripples)) = waters.get_mut(water) else { continue };
        let froude = |speed: f32| speed / (GRAVITY as f32 * shape.length()).sqrt();
        if has_wake {
            let [from, to] = [(before, after), (after, before)].map(|(own, other)| {
                if own.water == Some(water) {
                    own.footprint
                } else {
                    Footprint { volume: 0.0, ..other.footprint }
                }
            });
            // A hull that appears, or is teleported, has pushed no water aside.
            if before.entrained.is_some()
                && from.centre.distance(to.centre) < f64::from(2.0 * shape.length())
            {
                let froth = (2.5 * froude(*speed) - 0.2).clamp(0.0, 1.0)
                    * (to.volume / shape.volume * 40.0).min(1.0);
                ripples.displace(now, entity, shape.length(), [from, to], froth);
            }
        } else if now.is_pool() && after.water.is_some() && froude(*sinking) > 0.1 {
            ripples.splash(
                now,
                after.footprint.centre,
                radius,
                radius * (0.3 * froude(*sinking)).min(1.0),
            );
        }
    }
}
