//! A river's ribbon, and the coordinates that move with its flow.
//!
//! Waves, ripples and foam live in *flow coordinates*: the time that the water takes to get to a place,
//! as metres at the river's usual speed, and the metres across. There the flow is even and straight, so
//! they just drift, and however long they do, nothing stretches further than it did at the start.

use bevy::{math::DVec2, prelude::*};

use crate::{boxes::Boxes, settings::geometry::Section, waves::GRAVITY};

/// Points of a river that are sampled together.
pub(crate) const STREAM_BATCH: usize = 16;

/// At a bank, the surface runs toward the middle at this share of its speed, as a real river's does.
const CONVERGENCE: f32 = 0.15;

pub(crate) struct Course {
    stations: Vec<Station>,
    centres: Boxes<usize>,
    /// The speed at which flow coordinates are true metres.
    pub pace: f32,
    pub area: f32,
    /// The lowest of the bed and the highest of the surface, over the body's origin.
    pub levels: [f32; 2],
    pub steepest: f32,
}

#[derive(Clone, Copy)]
struct Station {
    section: Section,
    /// From the source, in metres and in flow coordinates.
    distance: f32,
    travelled: f64,
    /// The velocity of the centre, and what that gains toward the `across` bank.
    velocity: [Vec2; 2],
    slope: Vec2,
}

/// A point of the ribbon, or beside it.
#[derive(Clone, Copy, Default)]
pub(crate) struct StreamPoint {
    /// In the body's frame, and in flow coordinates.
    pub position: DVec2,
    pub flow: DVec2,
    /// From -1 at one bank to 1 at the other.
    pub side: f32,
    /// Metres from the source, which can be before it or past the mouth.
    pub distance: f32,
    /// Over the body's origin, and its gradient.
    pub level: f32,
    pub slope: Vec2,
    pub depth: f32,
    pub width: f32,
    /// Downstream, with a length of 1.
    pub heading: Vec2,
    pub speed: f32,
    pub velocity: Vec2,
    pub acceleration: Vec2,
}

impl StreamPoint {
    /// How hard the water breaks, from 0 to 1: where it falls steeply, and where it outruns its own waves.
    pub fn rapids(&self) -> f32 {
        let froude = self.speed / (GRAVITY as f32 * self.depth).sqrt();
        let fall = (self.slope.length() * 8.0 - 0.15).clamp(0.0, 1.0) * (self.speed / 1.5).min(1.0);
        0.66 * fall + 0.485 * (froude - 0.45).clamp(0.0, 0.7)
    }
}

impl Course {
    /// A course is in real metres, so it takes the stretch of its transform in.
    pub(super) fn new(plain: &[Section], stretch: Vec3) -> Self {
        // A mirror would swap the banks.
        let across = stretch.xz() * (stretch.x * stretch.z).signum();
        let sections = plain.iter().map(|it| Section {
            centre: it.centre * stretch,
            across: it.across * across,
            ..*it
        });
        let sections: Vec<_> = sections.collect();
        let steps = sections.array_windows().map(|[from, to]| {
            let metres = from.centre.xz().distance(to.centre.xz()).max(1e-6);
            (metres, metres / from.speed.midpoint(to.speed))
        });
        let steps: Vec<_> = steps.collect();
        let (length, seconds) =
            steps.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let pace = length / seconds;

        let (mut distance, mut travelled, mut area) = (0.0, 0.0, 0.0);
        let stations = sections.iter().enumerate().map(|(index, &section)| {
            let [before, after] = [index.max(1) - 1, (index + 1).min(steps.len())];
            let span = sections[after].centre - sections[before].centre;
            let per_metre = span.xz().length().max(1e-6).recip();
            let widening = sections[after].across - sections[before].across;
            let velocity = [span.xz(), widening].map(|it| it * per_metre * section.speed);
            let slope = span.xz() * (span.y * per_metre * per_metre);
            let station = Station { section, distance, travelled, velocity, slope };
            let (metres, seconds) = steps.get(index).copied().unwrap_or_default();
            distance += metres;
            travelled += f64::from(seconds * pace);
            area += 2.0 * metres * section.across.length();
            station
        });
        let stations: Vec<_> = stations.collect();

        let centres = sections.iter().map(|it| Rect::from_center_size(it.centre.xz(), Vec2::ZERO));
        let lowest = sections.iter().map(|it| it.centre.y - it.depth).fold(f32::MAX, f32::min);
        Self {
            centres: Boxes::new(centres.zip(0..).collect()),
            levels: [lowest, sections[0].centre.y],
            steepest: stations.iter().map(|it| it.slope.length()).fold(0.0, f32::max),
            stations,
            pace,
            area,
        }
    }

    /// The stretches from one station to the next.
    pub fn reaches(&self) -> usize {
        self.stations.len() - 1
    }

    pub fn length(&self) -> f32 {
        self.stations[self.reaches()].distance
    }

    /// Whether a place is between the banks and the ends, to within rounding.
    pub fn holds(&self, place: &StreamPoint) -> bool {
        place.side.abs() <= 1.0001 && (-1e-3..=self.length() + 1e-3).contains(&place.distance)
    }

    /// The place at a position, by the nearest part of the river.
    pub fn locate(&self, position: DVec2) -> StreamPoint {
        let point = position.as_vec2();
        let section = |index: usize| self.stations[index].section;
        let past = |index| (point - section(index).centre.xz()).perp_dot(section(index).across);
        let nearest =
            self.centres.nearest(point, |index| point.distance_squared(section(index).centre.xz()));
        let mut reach = nearest.min(self.reaches() - 1);
        while reach > 0 && past(reach) < 0.0 {
            reach -= 1;
        }
        while reach + 1 < self.reaches() && past(reach + 1) > 0.0 {
            reach += 1;
        }

        // The section through the point is where `past` is zero, and `past` is quadratic in between.
        let (from, to) = (section(reach), section(reach + 1));
        let (start, end) = (past(reach), past(reach + 1));
        let curve = (to.centre - from.centre).xz().perp_dot(to.across - from.across);
        let straight = start / (start - end).max(1e-9);
        let share = (0..2).fold(straight, |share, _| {
            let share = share.clamp(0.0, 1.0);
            (start + curve * share * (1.0 - share)) / (start - end).max(1e-9)
        });
        let (within, across) =
            (share.clamp(0.0, 1.0), from.across.lerp(to.across, share.clamp(0.0, 1.0)));
        let side = (point - from.centre.lerp(to.centre, within).xz()).dot(across)
            / across.length_squared();

        let mut place = self.place(reach, within, side);
        if share != within {
            let beyond = (point - place.position.as_vec2()).dot(place.heading);
            place.distance += beyond;
            place.flow.x += f64::from(beyond * self.pace / place.speed);
        }
        StreamPoint { position, ..place }
    }

    /// So far through a reach, and to one side.
    pub fn place(&self, reach: usize, share: f32, side: f32) -> StreamPoint {
        let (from, to) = (&self.stations[reach], &self.stations[reach + 1]);
        // Exact at both ends, so that two reaches agree where they meet.
        let mix = |of: fn(&Station) -> f32| of(from) * (1.0 - share) + of(to) * share;
        let centre = from.section.centre.lerp(to.section.centre, share);
        let across = from.section.across.lerp(to.section.across, share);
        let (half, speed, near) =
            (across.length(), mix(|it| it.section.speed), side.clamp(-1.0, 1.0));
        let [before, after] = [from, to].map(|it| it.velocity[0] + it.velocity[1] * near);
        let seconds = ((to.travelled - from.travelled) as f32 / self.pace).max(1e-6);
        StreamPoint {
            position: (centre.xz() + across * side).as_dvec2(),
            flow: DVec2::new(from.travelled.lerp(to.travelled, share.into()), (half * side).into()),
            side,
            distance: mix(|it| it.distance),
            level: centre.y,
            slope: from.slope.lerp(to.slope, share),
            depth: mix(|it| it.section.depth),
            width: 2.0 * half,
            heading: -across.perp() / half,
            speed,
            velocity: before.lerp(after, share)
                - across * (CONVERGENCE * speed * near.powi(3) / half),
            acceleration: (after - before) / seconds,
        }
    }

    /// Turns a slope in flow coordinates into one in the body's frame.
    pub fn slope_at(&self, place: &StreamPoint, slope: Vec2) -> Vec2 {
        place.heading.rotate(Vec2::new(slope.x * self.pace / place.speed, slope.y))
    }
}
