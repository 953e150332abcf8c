//! The island, the sea around it, and the gates.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;

use super::weather;
use crate::noise::{bumps, ramp};

/// Metres from the middle to where the ground has fallen to the flat bed.
pub const REACH: f32 = 330.0;

/// Metres from the middle of a gate to each buoy.
pub const GATE_HALF_WIDTH: f32 = 10.0;

/// In order. The first is the start and the finish.
const GATES: [Vec2; 8] = [
    vec2(-10.0, 112.0),
    vec2(72.0, 98.0),
    vec2(142.0, 42.0),
    vec2(122.0, -52.0),
    vec2(42.0, -104.0),
    vec2(-52.0, -118.0),
    vec2(-132.0, -36.0),
    vec2(-112.0, 84.0),
];

#[derive(Clone, Copy)]
pub struct Gate {
    pub centre: Vec2,
    /// The way through it.
    pub ahead: Vec2,
}

impl Gate {
    pub const COUNT: usize = GATES.len();

    /// They count on from one lap into the next.
    pub fn nth(index: usize) -> Self {
        let [before, centre, after] =
            [Self::COUNT - 1, 0, 1].map(|step| GATES[(index + step) % Self::COUNT]);
        Self {
            centre,
            ahead: ((centre - before).normalize() + (after - centre).normalize()).normalize(),
        }
    }

    /// Metres past it, and to the right of its middle.
    pub fn offset_of(self, position: Vec2) -> Vec2 {
        Vec2::new(
            self.ahead.dot(position - self.centre),
            self.ahead.perp_dot(position - self.centre),
        )
    }

    pub fn point(self, offset: Vec2) -> Vec2 {
        self.centre + self.ahead.rotate(offset)
    }

    /// At an offset from it, on the mean level, and facing through it.
    pub fn place(self, offset: Vec2) -> Transform {
        let [at, ahead] = [self.point(offset), self.ahead].map(|it| it.extend(0.0).xzy());
        Transform::from_translation(at).looking_to(ahead, Vec3::Y)
    }
}

/// The height of the ground: an island with a peak, and two stacks that the course runs inside of.
pub fn ground(at: Vec2) -> f32 {
    let inland = 58.0 - (at * Vec2::new(0.8, 1.05)).length() + 26.0 * bumps(at + 40.0, 90.0);
    let shelf = inland / 16.0 - (inland.min(0.0) / 24.0).powi(2) + 0.3 * bumps(at, 16.0);
    let hill = 6.0 * ramp(inland, 8.0, 45.0) * (1.0 + 0.6 * bumps(at, 25.0));
    let crag = |centre: Vec2, radius: f32, height: f32| {
        height * ramp(at.distance(centre), radius, 0.0) * (1.0 + 0.9 * bumps(at, 0.45 * radius))
    };
    let stacks = crag(vec2(120.0, 128.0), 34.0, 44.0) + crag(vec2(-150.0, -118.0), 40.0, 52.0);
    (shelf + hill).max(-29.0) + crag(vec2(-18.0, -8.0), 44.0, 30.0) + stacks
}

pub fn lay(mut commands: Commands) -> Result {
    // The same heights are the waves' bed and what a boat runs aground on.
    let (size, points) = (2.0 * REACH, 331);
    let heights = Heightmap::from_fn(Vec2::splat(size), UVec2::splat(points), ground)?;
    let column = |x| heights.heights()[x..].iter().step_by(points as usize).copied().collect();
    let solid = Collider::heightfield(
        (0..points as usize).map(column).collect(),
        Vec3::new(size, 1.0, size),
    );
    commands.spawn((RigidBody::Static, solid));
    commands.spawn((
        Name::new("Sea"),
        Water {
            shape: WaterShape::Endless,
            depth: 30.0,
            density: 1025.0,
            sea: Some(weather::calm()),
            bed: Bed::Heights(heights),
            look: WaterLook {
                color: Color::srgb(0.0, 0.21, 0.32),
                clarity: vec3(2.0, 8.0, 10.0),
                caustics: 0.6,
                ..WaterLook::deep_ocean()
            },
            ..default()
        },
    ));
    Ok(())
}
