//! Wooden crates to ram, and golden ones to collect for a boost.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::{boat::Helm, course::Gate};

pub const SIZE: Vec3 = vec3(1.1, 0.8, 1.1);

/// Metres within which a boat collects a prize, the seconds of boost, and those until it is back.
const GRASP: f32 = 2.8;
const BOOST: f32 = 3.0;
const AWAY: f32 = 20.0;

#[derive(Component)]
pub struct Crate;

#[derive(Component, Default)]
pub struct Prize {
    /// Seconds until it can be collected again.
    pub away: f32,
}

pub fn scatter(commands: &mut Commands) {
    for index in 0..Gate::COUNT {
        let (from, to) = (Gate::nth(index).centre, Gate::nth(index + 1).centre);
        let beside = |metres: f32| {
            (from.midpoint(to) + (to - from).normalize().perp() * metres).extend(0.0).xzy()
        };
        let side = if index % 4 < 2 { 1.0 } else { -1.0 };
        // Only for show on the water, so it needs no physics.
        commands.spawn((
            Crate,
            Prize::default(),
            Bob { height: 0.3, ..default() },
            Transform::from_translation(beside(7.5 * side)),
        ));
        for metres in [-2.0, 0.2, -4.5].into_iter().filter(|_| index % 2 == 0) {
            commands.spawn((
                (
                    Crate,
                    Transform::from_translation(beside(metres * side))
                        .with_rotation(Quat::from_rotation_y(metres)),
                ),
                (
                    RigidBody::Dynamic,
                    Collider::cuboid(SIZE.x, SIZE.y, SIZE.z),
                    ColliderDensity(70.0),
                ),
                (Buoyancy::default(), TransformInterpolation),
            ));
        }
    }
}

pub fn collect(
    mut prizes: Query<(&Transform, &mut Prize)>,
    mut boats: Query<(&Position, &mut Helm)>,
    time: Res<Time>,
) {
    for (transform, mut prize) in &mut prizes {
        prize.away = (prize.away - time.delta_secs()).max(0.0);
        for (position, mut helm) in &mut boats {
            if prize.away == 0.0 && position.xz().distance(transform.translation.xz()) < GRASP {
                (prize.away, helm.boost) = (AWAY, BOOST);
            }
        }
    }
}
