//! All of the modifiers on one body as a layer. A tree of their boxes finds the few at each point.

use std::sync::Arc;

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};

use crate::{
    body::{
        effect::{Effect, FadingEffect},
        layer::{Batch, EVERYWHERE, Extent, Layer, PointsBelow},
        sample::{Elevation, Velocity},
    },
    boxes::Boxes,
    settings::{geometry::Outline, limits::WAVE_SCALE},
};

/// A modifier in a body's frame.
#[derive(Clone, PartialEq)]
pub(crate) struct PlacedModifier {
    pub entity: Entity,
    pub outline: Outline,
    pub effect: FadingEffect,
    /// From the body's frame to the outline's.
    pub to_outline: DAffine2,
    /// Where its `x` points.
    pub heading: Vec2,
    pub bounds: Rect,
    /// When it last moved, how fast, and until when that is taken to hold.
    pub moved: f64,
    pub velocity: Vec2,
    pub moving_until: f64,
}

/// What one modifier does at one point.
struct Contribution {
    /// What the waves are multiplied by, as a height with its gradient.
    gain: Elevation,
    elevation: Elevation,
    flow: Vec2,
    foam: f32,
}

impl PlacedModifier {
    #[inline]
    fn at(&self, position: DVec2, time: f64) -> Option<Contribution> {
        let (point, effect) =
            (self.to_outline.transform_point2(position).as_vec2(), self.effect.at(time));
        let (weight, gradient) = self.outline.feathered(point, effect.feather)?;
        let (to_gradient, radii) =
            (self.to_outline.matrix2.as_mat2().transpose(), point / effect.core_radius);
        let funnel = (1.0 + radii.length_squared()).recip();
        let height = effect.height - effect.depth * funnel;
        let slope = gradient * height
            + radii * (2.0 * effect.depth * funnel * funnel / effect.core_radius * weight);
        // `z` is toward the viewer, so seen from above, `perp` turns clockwise.
        let flow =
            effect.current - (radii.perp() * effect.swirl + radii * effect.inflow) * (2.0 * funnel);
        let mirror = to_gradient.determinant().signum();
        Some(Contribution {
            gain: Elevation {
                height: 1.0 + (effect.waves - 1.0) * weight,
                slope: to_gradient * gradient * (effect.waves - 1.0),
            },
            elevation: Elevation { height: height * weight, slope: to_gradient * slope },
            flow: self.heading.rotate(flow * Vec2::new(1.0, mirror)) * weight,
            foam: effect.foam * weight,
        })
    }

    /// The most that it changes the surface at any point of its fade.
    fn limits(&self) -> Limits {
        let (FadingEffect { from, to, .. }, matrix) =
            (self.effect, self.to_outline.matrix2.as_mat2());
        let most = |of: fn(Effect) -> f32| of(from).max(of(to)).max(0.0);
        let (squeeze, half) = (
            matrix.row(0).length().max(matrix.row(1).length()),
            self.outline.bounds().half_size().min_element(),
        );
        let (feather, core) = (
            from.feather.min(to.feather).min(half) / squeeze,
            from.core_radius.min(to.core_radius) / squeeze,
        );
        let (height, depth) = (most(|it| it.height.abs()), most(|it| it.depth.abs()));
        // A smoothstep is at most 1.5 steep, and a little more in a rectangle's corner. The funnel's profile is 0.65.
        Limits {
            down: most(|it| -it.height) + most(|it| it.depth),
            up: most(|it| it.height) + most(|it| -it.depth),
            slope: 1.7 * (height + depth) / feather + 0.65 * depth / core,
            extra_gain: most(|it| it.waves - 1.0),
            gain_slope: 1.7 * most(|it| (it.waves - 1.0).abs()) / feather,
            shortest: if depth > 0.0 {
                2.0 * feather.min(core)
            } else if height > 0.0 {
                2.0 * feather
            } else {
                f32::INFINITY
            },
        }
    }
}

/// Bounds on what one modifier does, or several.
#[derive(Clone, Copy)]
struct Limits {
    down: f32,
    up: f32,
    slope: f32,
    extra_gain: f32,
    gain_slope: f32,
    shortest: f32,
}

impl Limits {
    const NONE: Self = Self {
        down: 0.0,
        up: 0.0,
        slope: 0.0,
        extra_gain: 0.0,
        gain_slope: 0.0,
        shortest: f32::INFINITY,
    };

    fn joined(self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            down: join(self.down, other.down),
            up: join(self.up, other.up),
            slope: join(self.slope, other.slope),
            extra_gain: join(self.extra_gain, other.extra_gain),
            gain_slope: join(self.gain_slope, other.gain_slope),
            shortest: self.shortest.min(other.shortest),
        }
    }
}

pub(crate) struct ModifierSet {
    /// In order of entity.
    pub modifiers: Vec<PlacedModifier>,
    tree: Boxes<usize>,
    /// For each modifier, with all that overlap it. And the greatest of those.
    limits: Vec<Limits>,
    overall: Limits,
    /// When the last fade ends.
    settled: f64,
}

impl ModifierSet {
    pub fn new(modifiers: Vec<PlacedModifier>) -> Self {
        let tree = Boxes::new(modifiers.iter().map(|it| it.bounds).zip(0..).collect());
        let own: Vec<_> = modifiers.iter().map(PlacedModifier::limits).collect();
        let with_neighbours = |it: &PlacedModifier| {
            tree.touching(it.bounds)
                .fold(Limits::NONE, |sum, index| sum.joined(own[index], |a, b| a + b))
        };
        let limits: Vec<_> = modifiers.iter().map(with_neighbours).collect();
        let overall = limits.iter().fold(Limits::NONE, |most, it| most.joined(*it, f32::max));
        let settled = modifiers.iter().map(|it| it.effect.end).fold(f64::MIN, f64::max);
        Self { modifiers, tree, limits, overall, settled }
    }

    #[inline(always)]
    fn near(&self, position: DVec2) -> impl Iterator<Item = &PlacedModifier> {
        let point = position.as_vec2();
        self.tree.passing(move |bounds| bounds.contains(point)).map(|index| &self.modifiers[index])
    }
}

pub(crate) struct ModifierLayer {
    pub set: Arc<ModifierSet>,
    pub time: f64,
}

impl Layer for ModifierLayer {
    fn extent(&self, area: Rect, below: Extent) -> Extent {
        let ModifierSet { tree, limits, overall, .. } = &*self.set;
        let limits = if area == EVERYWHERE {
            *overall
        } else {
            tree.touching(area)
                .fold(Limits::NONE, |most, index| most.joined(limits[index], f32::max))
        };
        // A product of gains is at most the exponential of the sum of their excesses.
        let (gain, waves) =
            (limits.extra_gain.exp().min(*WAVE_SCALE.end()), (below.high - below.low) / 2.0);
        let steepest = (below.steepest + waves * limits.gain_slope) * gain + limits.slope;
        let extra = (gain - 1.0) * waves;
        Extent {
            low: below.low - extra - limits.down,
            high: below.high + extra + limits.up,
            steepest,
            ..below
        }
    }

    fn is_still(&self) -> bool {
        self.time >= self.set.settled
    }

    fn covers(&self, area: Rect) -> bool {
        self.set.tree.touching(area).next().is_some()
    }

    fn shortest_wavelength(&self) -> Option<f32> {
        Some(self.set.overall.shortest)
    }

    fn raise(&self, batch: &mut Batch) {
        for sample in batch.samples.iter_mut() {
            let (position, mut gain) =
                (sample.position, Elevation { height: 1.0, slope: Vec2::ZERO });
            for part in self.set.near(position).filter_map(|it| it.at(position, self.time)) {
                (gain, sample.base) = (gain.times(part.gain), sample.base + part.elevation);
                (sample.flow, sample.foam) =
                    (sample.flow + part.flow, (sample.foam + part.foam).min(1.0));
            }
            if gain.height > *WAVE_SCALE.end() {
                gain = Elevation { height: *WAVE_SCALE.end(), slope: Vec2::ZERO };
            }
            (sample.long, sample.chop) = (sample.long.times(gain), sample.chop.times(gain));
            (sample.gains.modified, sample.breaking) =
                (gain.height, sample.breaking * gain.height.min(1.0));
        }
    }

    fn add_velocity(&self, points: PointsBelow, velocities: &mut [Velocity]) {
        let PointsBelow { samples, below, .. } = points;
        const INSTANT: f64 = 1e-2;
        for (sample, velocity) in samples.iter().zip(velocities) {
            for modifier in self.set.near(sample.position) {
                let Some(Contribution { elevation, flow, .. }) =
                    modifier.at(sample.position, self.time)
                else {
                    continue;
                };
                let later = (self.time < modifier.effect.end)
                    .then(|| modifier.at(sample.position, self.time + INSTANT))
                    .flatten();
                let swelling = later.map_or(0.0, |later| {
                    (later.elevation.height - elevation.height) / INSTANT as f32
                });
                let travel =
                    if self.time <= modifier.moving_until { modifier.velocity } else { Vec2::ZERO };
                // The water keeps to the surface, and less so further down.
                let left = (-below.max(0.0) / modifier.bounds.half_size().min_element()).exp();
                velocity.current +=
                    flow.extend((swelling + (flow - travel).dot(elevation.slope)) * left).xzy();
            }
        }
    }
}
