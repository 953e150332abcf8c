//! A powerboat: a hull, an outboard that is a propeller, a rudder and a trim foil, and a skeg.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::race::{Phase, Race};

/// In kilograms.
const MASS: f32 = 1100.0;

/// Newtons from a standing start, and what a boost multiplies that by.
const THRUST: f32 = 14_000.0;
const BOOST: f32 = 1.4;

/// The most radians that the outboard turns.
const LOCK: f32 = 0.2;

/// For each section from the bow: its `z`, the keel's `y`, the half breadth and `y` of the chine, and
/// those of the gunwale.
pub const LINES: [[f32; 6]; 6] = [
    [-2.9, 0.5, 0.0, 0.52, 0.02, 0.66],
    [-2.3, 0.02, 0.34, 0.24, 0.52, 0.62],
    [-1.5, -0.22, 0.72, 0.04, 0.9, 0.57],
    [-0.4, -0.3, 0.98, -0.06, 1.1, 0.52],
    [1.0, -0.3, 1.04, -0.09, 1.12, 0.46],
    [2.3, -0.28, 1.0, -0.09, 1.05, 0.42],
];

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Boat {
    /// Its place on the grid, which also picks its name and colour.
    pub number: usize,
}

/// What a player or the computer asks of a boat.
#[derive(Component, Default)]
pub struct Helm {
    /// From -1 astern to 1 ahead, and from -1 to port to 1 to starboard.
    pub throttle: f32,
    pub steering: f32,
    /// Seconds of extra thrust that are left.
    pub boost: f32,
}

#[derive(Component)]
pub struct Rudder;

pub fn boat(number: usize) -> impl Bundle {
    let points = LINES.into_iter().flat_map(|[z, keel, chine_x, chine_y, x, y]| {
        [(0.0, keel), (chine_x, chine_y), (-chine_x, chine_y), (x, y), (-x, y)]
            .map(|(x, y)| vec3(x, y, z))
    });
    let hull = Collider::convex_hull(&points.collect::<Vec<_>>()).expect("the lines span a volume");
    (
        (Boat { number }, Helm::default(), Name::new(format!("Boat {}", number + 1))),
        (
            RigidBody::Dynamic,
            hull,
            Mass(MASS),
            CenterOfMass::new(0.0, -0.15, 0.4),
            Friction::new(0.15),
        ),
        (Buoyancy::default(), Wake, TransformInterpolation),
        // The bow is toward `-z`.
        children![
            (
                Name::new("Propeller"),
                Propeller::new(THRUST, 0.4),
                Transform::from_xyz(0.0, -0.55, 2.3)
            ),
            (
                Name::new("Rudder"),
                Rudder,
                Foil::new(0.45, 0.25),
                Transform::from_xyz(0.0, -0.5, 2.5)
            ),
            // It damps the bounce of a planing hull.
            (
                Name::new("Trim foil"),
                Foil { angle: -0.03, ..Foil::new(0.7, 0.25) },
                Transform::from_xyz(0.0, -0.55, 2.4)
                    .with_rotation(Quat::from_rotation_z(FRAC_PI_2))
            ),
            // It keeps a turn from being a skid.
            (Name::new("Skeg"), Foil::new(0.5, 0.8), Transform::from_xyz(0.0, -0.38, 0.7)),
        ],
    )
}

pub fn drive(
    mut boats: Query<(&mut Helm, &Children)>,
    mut propellers: Query<(&mut Propeller, &mut Transform)>,
    mut rudders: Query<&mut Foil, With<Rudder>>,
    (race, time): (Res<Race>, Res<Time>),
) {
    for (mut helm, parts) in &mut boats {
        helm.boost = (helm.boost - time.delta_secs()).max(0.0);
        let angle = LOCK * helm.steering;
        for &part in parts {
            if let Ok((mut propeller, mut mount)) = propellers.get_mut(part) {
                propeller.throttle =
                    if race.phase == Phase::Racing { helm.throttle.max(-0.35) } else { 0.0 };
                propeller.thrust = THRUST * if helm.boost > 0.0 { BOOST } else { 1.0 };
                mount.rotation = Quat::from_rotation_y(angle);
            }
            if let Ok(mut rudder) = rudders.get_mut(part) {
                rudder.angle = angle;
            }
        }
    }
}
