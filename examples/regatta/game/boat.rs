//! A powerboat. Its hull floats it, and all that is added here is an engine, a rudder and a skeg.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::race::{Phase, Race};

/// In kilograms, and in newtons at full throttle.
const MASS: f32 = 1100.0;
const THRUST: f32 = 7500.0;

/// What a boost multiplies the thrust by.
const BOOST: f32 = 1.5;

/// The propeller and the rudder, from the hull's origin. The bow is toward `-z`.
const DRIVE: Vec3 = vec3(0.0, -0.3, 2.3);

/// The rudder's most radians, and its newtons for each radian at each m/s squared.
const LOCK: f32 = 0.3;
const RUDDER: f32 = 190.0;

/// A fin under the centre of mass, which keeps a turn from being a skid. It grips as the rudder does.
const SKEG_ROOT: Vec3 = vec3(0.0, -0.1, 0.55);
const SKEG: f32 = 300.0;
const MOST_GRIP: f32 = 14_000.0;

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

pub fn boat(number: usize) -> impl Bundle {
    let points = LINES.into_iter().flat_map(|[z, keel, chine_x, chine_y, x, y]| {
        [(0.0, keel), (chine_x, chine_y), (-chine_x, chine_y), (x, y), (-x, y)]
            .map(|(x, y)| vec3(x, y, z))
    });
    let hull = Collider::convex_hull(points.collect()).expect("the lines span a volume");
    (
        (Boat { number }, Helm::default()),
        (
            RigidBody::Dynamic,
            hull,
            Mass(MASS),
            CenterOfMass::new(0.0, -0.08, 0.55),
            Friction::new(0.15),
        ),
        // A real planing hull has strakes and a step, which a convex one lacks.
        (Buoyancy { drag: 0.4, ..default() }, Wake, TransformInterpolation),
    )
}

pub fn drive(
    mut boats: Query<(Forces, &mut Helm)>,
    water: WaterQuery,
    race: Res<Race>,
    time: Res<Time>,
) {
    for (mut boat, mut helm) in &mut boats {
        helm.boost = (helm.boost - time.delta_secs()).max(0.0);
        let rotation = boat.rotation().0;
        let drive = boat.position().0 + rotation * DRIVE;
        // In the air, neither bites.
        let Some(sample) = water.sample(drive) else { continue };
        let bite = (sample.depth * 4.0 + 1.4).clamp(0.0, 1.0);

        let throttle = if race.phase == Phase::Racing { helm.throttle.max(-0.35) } else { 0.0 };
        let thrust = THRUST * throttle * if helm.boost > 0.0 { BOOST } else { 1.0 };
        let flow = rotation.inverse() * (boat.velocity_at_point(drive) - sample.velocity);
        // The propeller's wash lets the rudder turn a boat that is hardly moving.
        let wash = -flow.z + 30.0 * throttle / (5.0 + flow.z.abs());
        let sideways = -RUDDER * (wash.abs() + 2.0) * (flow.x + wash * LOCK * helm.steering);
        let force = vec3(sideways.clamp(-THRUST, THRUST), 0.0, -thrust);
        boat.apply_force_at_point(rotation * force * bite, drive);

        let skeg = boat.position().0 + rotation * SKEG_ROOT;
        let flow = rotation.inverse() * (boat.velocity_at_point(skeg) - sample.velocity);
        let grip = (-SKEG * flow.z.abs() * flow.x).clamp(-MOST_GRIP, MOST_GRIP);
        boat.apply_force_at_point(rotation * Vec3::X * grip * bite, skeg);
    }
}
