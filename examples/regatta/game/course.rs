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
    vec2(-25.0, 108.0),
    vec2(58.0, 92.0),
    vec2(138.0, 44.0),
    vec2(128.0, -48.0),
    vec2(42.0, -100.0),
    vec2(-52.0, -108.0),
    vec2(-136.0, -36.0),
    vec2(-118.0, 78.0),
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

/// The middle, the radius and the peak's height of each island. The course runs between the first and the rest.
const ISLANDS: [(Vec2, Vec2, f32); 5] = [
    (vec2(0.0, 0.0), vec2(84.0, 60.0), 32.0),
    (vec2(165.0, 135.0), vec2(42.0, 30.0), 13.0),
    (vec2(150.0, -150.0), vec2(34.0, 24.0), 6.0),
    (vec2(-165.0, -140.0), vec2(34.0, 38.0), 22.0),
    (vec2(-150.0, 165.0), vec2(36.0, 22.0), 9.0),
];

/// The height of the ground.
pub fn ground(at: Vec2) -> f32 {
    let (wander, lumps) = (
        24.0 * bumps(at + 40.0, 80.0),
        1.25 - 1.5 * bumps(at, 26.0).abs() - 0.6 * bumps(at, 9.0).abs(),
    );
    let heights = ISLANDS.map(|(middle, radii, peak)| {
        let inland = (1.0 - ((at - middle) / radii).length()) * radii.min_element() + wander;
        let shelf = inland / 13.0 - (inland.min(0.0) / 19.0).powi(2);
        let (hill, crag) = (ramp(inland, 7.0, 35.0), ramp(inland / radii.min_element(), 0.35, 1.1));
        shelf + (5.0 * hill + peak * crag) * lumps
    });
    heights.into_iter().fold(-29.0, f32::max) + 0.3 * bumps(at, 16.0)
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
