//! The computer at the helm. It has the same engine and rudder as a player.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{boat::Helm, race::Progress};

#[derive(Component)]
pub struct Autopilot {
    /// Metres to the right of each gate's middle, so that the rivals do not queue.
    lane: f32,
    /// Its most throttle.
    nerve: f32,
}

impl Autopilot {
    pub fn new(number: usize) -> Self {
        Self {
            lane: [-1.5, 1.5, -4.5, 4.5, 0.0][number],
            nerve: [1.0, 0.97, 0.92, 0.87, 0.84][number],
        }
    }
}

pub fn steer(
    mut boats: Query<(
        &Autopilot,
        &Progress,
        &Position,
        &Rotation,
        &LinearVelocity,
        &AngularVelocity,
        &mut Helm,
    )>,
) {
    for (pilot, progress, position, rotation, velocity, spin, mut helm) in &mut boats {
        let (gate, position) = (progress.next_gate(), position.xz());
        // Near a gate it already looks through it.
        let target = gate.point(vec2((gate.offset_of(position).x + 14.0).max(0.0), pilot.lane));
        // It allows for the way that it is sliding.
        let heading = (rotation.0 * Vec3::NEG_Z).xz() * 8.0 + velocity.xz() * 0.5;
        let error = heading.angle_to(target - position);
        helm.steering = (2.2 * error + 0.5 * spin.y).clamp(-1.0, 1.0);
        helm.throttle = pilot.nerve * (1.4 - error.abs()).clamp(0.4, 1.0);
    }
}
