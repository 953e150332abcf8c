//! The surface at one point, as the layers build it up.

use std::ops::{Add, Mul};

use bevy::{math::DVec2, prelude::*};
use bytemuck::Zeroable;

/// A height and its gradient.
#[derive(Clone, Copy, Default, Zeroable)]
pub(crate) struct Elevation {
    pub height: f32,
    pub slope: Vec2,
}

/// The surface over a point of a body's frame. It starts flat, and each layer adds its part.
///
/// Heights are kept apart by band, so that a later layer can scale some and leave the rest.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Sample {
    pub position: DVec2,
    /// The metres between a mesh's vertices here. Waves too short for that fade out. A query has 0.
    pub spacing: f32,
    /// The sea's long waves, placed waves and surf.
    pub long: Elevation,
    /// The sea's short waves.
    pub chop: Elevation,
    /// Rings and wakes.
    pub ripples: Elevation,
    /// What the waves ride on: a river's fall, modifiers, and the game's own waves.
    pub base: Elevation,
    pub gains: Gains,
    /// How hard the water is breaking, from 0 to 1.
    pub breaking: f32,

    /// What modifiers and the game's own waves add: foam from 0 to 1, and flow in m/s.
    pub foam: f32,
    pub flow: Vec2,
    pub source: Source,
}

/// How much is left of each band, for the layers that follow, for velocities and for the shader.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Gains {
    pub long: f32,
    pub chop: f32,
    pub ripples: f32,
    /// What modifiers leave of the long waves and the chop, on top of that.
    pub modified: f32,
}

/// Where the water at a point has come from, as far as the layers' horizontal displacement has been undone.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Source {
    pub position: DVec2,
    /// Turns a gradient by that position into one by the sample's own.
    pub to_gradient: Mat2,
    /// From the sample to where the placed waves took the water from.
    pub placed_offset: Vec2,
}

/// How the water moves at some depth under a [`Sample`], in m/s.
#[derive(Clone, Copy, Default)]
pub(crate) struct Velocity {
    /// Metres from the mean level down to the bed. It is given, and the layers add to the rest.
    pub depth: f32,
    pub current: Vec3,
    /// The orbital motion of waves, and the tide's rise.
    pub orbit: Vec3,
}

impl Sample {
    #[inline(always)]
    pub fn flat(position: DVec2) -> Self {
        Self {
            position,
            gains: Gains { long: 1.0, chop: 1.0, ripples: 1.0, modified: 1.0 },
            source: Source { position, to_gradient: Mat2::IDENTITY, placed_offset: Vec2::ZERO },
            ..Self::zeroed()
        }
    }

    /// Over the body's mean level.
    #[inline(always)]
    pub fn height(&self) -> f32 {
        self.total().height
    }

    #[inline(always)]
    pub fn total(&self) -> Elevation {
        self.long + self.chop + self.ripples + self.base
    }

    pub fn bands_mut(&mut self) -> [&mut Elevation; 4] {
        [&mut self.long, &mut self.chop, &mut self.ripples, &mut self.base]
    }

    /// Half way to another, as far as velocities go.
    pub fn midway(&self, other: &Self) -> Self {
        let source = Source {
            position: self.source.position.midpoint(other.source.position),
            placed_offset: self.source.placed_offset.midpoint(other.source.placed_offset),
            ..self.source
        };
        Self { position: self.position.midpoint(other.position), source, ..*self }
    }
}

impl Velocity {
    pub fn total(self) -> Vec3 {
        self.current + self.orbit
    }
}

impl Elevation {
    /// The product of two fields, with its gradient.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self {
            height: self.height * other.height,
            slope: self.slope * other.height + other.slope * self.height,
        }
    }
    #[inline(always)]
    pub fn normal(self) -> Vec3 {
        Vec3::new(-self.slope.x, 1.0, -self.slope.y).normalize()
    }
}

impl Add for Elevation {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { height: self.height + other.height, slope: self.slope + other.slope }
    }
}

impl Mul<f32> for Elevation {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: f32) -> Self {
        Self { height: self.height * scale, slope: self.slope * scale }
    }
}

/// The box around some samples.
#[inline(always)]
pub(crate) fn area_of(samples: &[Sample]) -> Rect {
    samples.iter().fold(Rect::EMPTY, |area, sample| area.union_point(sample.position.as_vec2()))
}
