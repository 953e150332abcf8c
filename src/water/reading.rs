//! What a body says of a position in its frame, whether it is level or a river.

use bevy::{math::DVec2, prelude::*};

use super::{
    Moment,
    site::{Course, Joint, Place, Plan},
};
use crate::waves::WavePoint;

/// A point this many metres outside a rectangle is still on its edge. It covers rounding in transforms.
const EDGE: f64 = 1e-4;

/// Endless water ends this many metres out, long after `f32` has ceased to tell one wave from the next.
const END: f64 = 1e12;

/// Where a river has joined other water, it is taken to be so many metres the higher, and so answers.
const PRECEDENCE: f32 = 0.002;

/// Points of a river that are searched for together.
pub(crate) const RIVER_BATCH: usize = 16;

/// A position within a body's outline.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    /// Of the surface with no waves or tide, over the body's origin. Only a river has any.
    pub rise: f32,
    /// The world `y` of the bed.
    pub bed: f32,
}

/// A river's surface at a place.
#[derive(Clone, Copy, Default)]
pub(crate) struct RiverSurface {
    /// Over [`Moment::level`].
    pub height: f32,
    pub slope: Vec2,
    /// The part of the slope that a material reads from textures.
    pub fine_slope: Vec2,
}

impl Moment {
    /// In m². Where bodies' spaces overlap, the smaller wins.
    pub fn area(&self) -> f32 {
        match &self.plan {
            Plan::Endless => f32::INFINITY,
            Plan::Bounded(outline) => {
                outline.area() * self.pose.stretch.xz().element_product().abs()
            }
            Plan::River(course) => course.area,
        }
    }

    /// What is added to its heights, to rank it against other bodies.
    #[inline]
    pub fn precedence(&self) -> f32 {
        if self.plan.river().is_some() { PRECEDENCE } else { 0.0 }
    }

    /// Half the extent, around the pose's centre, of all that the waves can cover.
    #[inline(always)]
    pub fn half_cover(&self) -> DVec2 {
        match &self.plan {
            Plan::Endless => DVec2::splat(END),
            Plan::Bounded(outline) if outline.is_rectangle() => {
                self.half_size() + self.waves.reach().xz().as_dvec2()
            }
            _ => self.half_size(),
        }
    }

    #[inline]
    fn half_size(&self) -> DVec2 {
        self.pose.size.as_dvec2() / 2.0 + EDGE
    }

    /// The lowest and the highest that the surface gets, over [`level`](Self::level).
    pub fn range(&self) -> [f32; 2] {
        let (own, reach) =
            (self.plan.river().map_or([0.0; 2], |it| it.levels), self.waves.reach().y);
        self.mouths.others().fold([own[0] - reach, own[1] + reach], |[low, high], other| {
            let [under, over] = other.range().map(|it| it + other.level - self.level);
            [low.min(under), high.max(over)]
        })
    }

    pub fn steepest(&self) -> f32 {
        let others = self.mouths.others().map(|other| other.waves.steepest() + 0.5);
        self.waves.steepest()
            + self.plan.river().map_or(0.0, |it| it.steepest)
            + others.sum::<f32>()
    }

    /// Whether there may be water, by a test that is cheaper than the waves.
    #[inline(always)]
    pub fn is_near(&self, position: DVec2) -> bool {
        is_within(position - self.pose.centre.as_dvec2(), self.half_cover())
            && !self.overlap.is_dry()
            && (self.plan.outline()).is_none_or(|it| it.is_rectangle() || self.outlines(position))
    }

    /// Whether a level body's outline holds a position.
    #[inline(always)]
    pub fn outlines(&self, position: DVec2) -> bool {
        match self.plan.outline() {
            Some(outline) if !outline.is_rectangle() => {
                outline.contains(position.as_vec2() / self.pose.stretch.xz())
            }
            _ => is_within(position, self.half_size()),
        }
    }

    /// `None` outside the outline, or a river's banks.
    #[inline(always)]
    pub fn site(&self, position: DVec2) -> Option<Site> {
        let Some(course) = self.plan.river() else {
            return self.outlines(position).then(|| self.site_over(position, 0.0, self.depth));
        };
        let place = course.locate(position);
        course.holds(&place).then(|| self.site_over(position, place.level, place.depth))
    }

    #[inline(always)]
    fn site_over(&self, position: DVec2, rise: f32, depth: f32) -> Site {
        let ground = if self.shoals.is_empty() { None } else { self.ground(position) };
        let flat = rise - depth;
        Site { rise, bed: self.pose.origin.y + ground.map_or(flat, |ground| ground.max(flat)) }
    }

    /// Out of line, to keep open water's queries short.
    #[inline(never)]
    fn ground(&self, position: DVec2) -> Option<f32> {
        self.shoals.ground(position)
    }

    /// The world `y` of the bed, if there is water at a position whose surface is `point`.
    ///
    /// Steep waves carry a rectangle's drawn edge in and out. There is water wherever it is drawn, and
    /// always inside the outline, so that a float at the edge does not flicker.
    #[inline(always)]
    pub fn bed_under(&self, position: DVec2, point: &WavePoint) -> Option<f32> {
        let carried = || {
            let is_rectangle = self.plan.outline().is_some_and(|it| it.is_rectangle());
            (is_rectangle && self.outlines(point.rest()))
                .then(|| self.site_over(position, 0.0, self.depth))
        };
        let bed = self.site(position).or_else(carried)?.bed;
        // A trough may dip under a flat bed, which is only a number.
        let is_flat = self.plan.river().is_none() && bed <= self.pose.origin.y - self.depth;
        (self.shoals.is_empty() || is_flat || bed < self.level + point.height()).then_some(bed)
    }

    /// Whether this keeps a body of `area` out of a point of the world.
    pub fn displaces(&self, area: f32, point: Vec3) -> bool {
        let Some(headroom) = self.overlap.headroom() else { return false };
        (-self.depth..=headroom).contains(&(point.y - self.pose.origin.y))
            && self.area() < area
            && self.outlines(self.pose.localize(point.xz().as_dvec2()))
    }

    /// The surface, which carries on past the outline. Heights are over [`level`](Self::level).
    #[inline]
    pub fn point_over(&self, position: DVec2) -> WavePoint {
        if self.plan.river().is_none() {
            return self.waves.point_over(position);
        }
        let mut point = [WavePoint::default()];
        self.points_into(&[position], None, &mut point);
        point[0]
    }

    /// As [`point_over`](Self::point_over) for up to `N` points, with the same bits.
    ///
    /// It leaves out the ripples that `except` makes.
    #[inline(always)]
    pub fn points_over<const N: usize>(
        &self,
        positions: &[DVec2],
        except: Option<u64>,
        mut take: impl FnMut(usize, WavePoint),
    ) {
        if self.plan.river().is_none() {
            return self.waves.points_over::<N>(positions, except, take);
        }
        let mut points = [WavePoint::default(); N];
        self.points_into(positions, except, &mut points);
        points.into_iter().take(positions.len()).enumerate().for_each(|(i, point)| take(i, point));
    }

    fn points_into(&self, positions: &[DVec2], except: Option<u64>, points: &mut [WavePoint]) {
        for (positions, points) in positions.chunks(RIVER_BATCH).zip(points.chunks_mut(RIVER_BATCH))
        {
            let Some(course) = self.plan.river() else {
                self.waves.points_over::<RIVER_BATCH>(positions, except, |i, it| points[i] = it);
                continue;
            };
            let mut places = [Place::default(); RIVER_BATCH];
            places.iter_mut().zip(positions).for_each(|(place, at)| *place = course.locate(*at));
            let surfaces = self.river_surfaces(course, &places[..positions.len()], except);
            for ((point, position), surface) in points.iter_mut().zip(positions).zip(surfaces) {
                *point = WavePoint::unswayed(*position, surface.height, surface.slope);
            }
        }
    }

    /// At up to [`RIVER_BATCH`] places.
    pub fn river_surfaces(
        &self,
        course: &Course,
        places: &[Place],
        except: Option<u64>,
    ) -> [RiverSurface; RIVER_BATCH] {
        let (mut surfaces, mut positions) =
            ([RiverSurface::default(); RIVER_BATCH], [DVec2::ZERO; RIVER_BATCH]);
        positions.iter_mut().zip(places).for_each(|(position, place)| *position = place.flow);
        self.waves.points_over::<RIVER_BATCH>(
            &positions[..places.len()],
            except,
            |index, point| {
                let place = &places[index];
                surfaces[index] = RiverSurface {
                    height: place.level + point.height(),
                    slope: place.slope + course.slope_at(place, point.slope()),
                    fine_slope: course.slope_at(place, point.fine_slope()),
                };
            },
        );
        for other in self.mouths.others() {
            let (mut joined, mut count) = ([(0, 0.0); RIVER_BATCH], 0);
            for (index, place) in places.iter().enumerate() {
                if let Some(joint) =
                    self.mouths.joint(course, place).filter(|it| std::ptr::eq(it.other, other))
                {
                    positions[count] = self.pose.carry_to(&other.pose, place.position);
                    (joined[count], count) = ((index, joint.surface), count + 1);
                }
            }
            let (mut points, turn) =
                ([WavePoint::default(); RIVER_BATCH], self.pose.turn_from(&other.pose));
            other.points_into(&positions[..count], except, &mut points);
            for (&(index, share), point) in joined[..count].iter().zip(points) {
                let RiverSurface { height, slope, fine_slope } = surfaces[index];
                surfaces[index] = RiverSurface {
                    height: height.lerp(other.level - self.level + point.height(), share),
                    slope: slope.lerp(turn.rotate(point.slope()), share),
                    fine_slope: fine_slope * (1.0 - share),
                };
            }
        }
        surfaces
    }

    /// How waves and current move the water `below` metres under `point`.
    pub fn velocity_under(&self, point: &WavePoint, below: f32, except: Option<u64>) -> Vec3 {
        let position = point.position();
        let Some(course) = self.plan.river() else {
            let depth = (self.level - self.site_over(position, 0.0, self.depth).bed).max(0.01);
            return self.waves.velocity_under(point, below, depth, except) + self.flow;
        };
        let place = course.locate(position);
        let orbit = self.waves.velocity_under(
            &self.waves.point_over(place.flow),
            below,
            place.depth,
            except,
        );
        let orbit = place.heading.rotate(orbit.xz()).extend(orbit.y + self.flow.y).xzy();
        let flow = place.velocity.extend(place.velocity.dot(place.slope)).xzy();
        let Some(joint) = self.mouths.joint(course, &place) else { return flow + orbit };
        let other = joint.other;
        let there = self.pose.carry_to(&other.pose, position);
        let current = other.current_at(there).map_or(other.flow.xz(), |(place, _)| place.velocity);
        let [current, all] = [
            current.extend(0.0).xzy(),
            other.velocity_under(&other.point_over(there), below, except),
        ]
        .map(|it| self.pose.turn_from(&other.pose).rotate(it.xz()).extend(it.y).xzy());
        flow.lerp(current, joint.flow) + orbit.lerp(all - current, joint.surface)
    }

    /// Whose ripples a disturbance goes to, with its position and heading in their coordinates.
    ///
    /// That is this `body`, unless it is a river that has taken another's surface there.
    pub fn among_ripples(
        &self,
        body: Entity,
        position: DVec2,
        heading: Vec2,
    ) -> (Entity, DVec2, Vec2) {
        let Some(course) = self.plan.river() else {
            return (body, position - self.ripple_drift(), heading);
        };
        let place = course.locate(position);
        match self.mouths.joint(course, &place).filter(|joint| joint.surface > 0.5) {
            Some(Joint { body, other, .. }) => {
                let there = self.pose.carry_to(&other.pose, position);
                other.among_ripples(body, there, other.pose.turn_from(&self.pose).rotate(heading))
            }
            None => (
                body,
                place.flow - self.ripple_drift(),
                (place.heading * Vec2::new(1.0, -1.0)).rotate(heading),
            ),
        }
    }

    /// For a river: the place at a position, and how much of its own flow it has there.
    pub fn current_at(&self, position: DVec2) -> Option<(Place, f32)> {
        let course = self.plan.river()?;
        let place = course.locate(position);
        Some((place, 1.0 - self.mouths.joint(course, &place).map_or(0.0, |joint| joint.flow)))
    }
}

#[inline]
fn is_within(point: DVec2, half: DVec2) -> bool {
    point.abs().cmple(half).all()
}
