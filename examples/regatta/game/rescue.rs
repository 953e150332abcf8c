//! Puts a boat back on the course that has capsized, stranded or missed a gate.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::{
    boat::{Boat, Helm},
    course::Gate,
    race::{Phase, Progress, Race},
};

/// Seconds of trouble before help comes.
const PATIENCE: f32 = 2.5;

#[derive(Component, Default)]
pub struct Rescue {
    /// Seconds in trouble. A player who asks for help sets it to infinity.
    pub trouble: f32,
}

pub fn rescue(
    mut boats: Query<(
        &mut Rescue,
        (&Boat, &Helm),
        &Progress,
        &mut Transform,
        (&mut Position, &mut Rotation),
        (&mut LinearVelocity, &mut AngularVelocity),
    )>,
    (water, race, time): (WaterQuery, Res<Race>, Res<Time>),
) {
    for (
        mut rescue,
        (boat, helm),
        progress,
        mut transform,
        (mut position, mut rotation),
        (mut velocity, mut spin),
    ) in &mut boats
    {
        let is_capsized = (rotation.0 * Vec3::Y).y < 0.3;
        let is_aground = water.surface(position.xz()).is_none_or(|surface| surface.bed_depth < 0.3);
        let is_stuck = helm.throttle.abs() > 0.3 && velocity.xz().length() < 0.7;
        let change = if is_capsized || is_aground || is_stuck || progress.has_missed_gate() {
            1.0
        } else {
            -1.0
        };
        rescue.trouble = (rescue.trouble + change * time.delta_secs()).max(0.0);
        if race.phase != Phase::Racing {
            rescue.trouble = 0.0;
        }
        if rescue.trouble < PATIENCE {
            continue;
        }
        // A capsized boat is righted where it is. Any other is put before the next gate, or at the last.
        let (gate, is_near) =
            (progress.next_gate(), progress.gates == 0 || progress.has_missed_gate());
        let lane = 3.0 * (boat.number as f32 - 2.0);
        let at = match (is_near, is_capsized && !is_aground) {
            (true, _) => gate.point(vec2(-16.0, lane)),
            (false, true) => position.xz(),
            (false, false) => Gate::nth(progress.gates - 1).point(Vec2::Y * lane),
        };
        let ahead = (gate.centre - at).extend(0.0).xzy();
        *transform = Transform::from_xyz(at.x, water.height(at).unwrap_or(0.0) + 0.6, at.y)
            .looking_to(ahead, Vec3::Y);
        (position.0, rotation.0, velocity.0, spin.0) =
            (transform.translation, transform.rotation, Vec3::ZERO, Vec3::ZERO);
        rescue.trouble = 0.0;
    }
}
