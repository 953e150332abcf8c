//! Every query, for any set of bodies: which body answers, and what it says.

use std::ops::Deref;

use bevy::{
    math::{DVec2, FloatOrd},
    prelude::*,
};

use super::{WaterHit, WaterSample, WaterSurface};
use crate::{parallel, water::Moment, waves::WavePoint};

/// A point this many metres outside a body is still on its edge. It covers rounding in transforms.
const EDGE: f64 = 1e-4;

/// Endless water ends this many metres out, long after `f32` has ceased to tell one wave from the next.
const END: f64 = 1e12;

/// Points that are searched for together.
const BATCH: usize = 64;

/// Points from which a batch is shared between threads, and points to a thread's job.
const PARALLEL_POINTS: usize = 4096;
const JOB_POINTS: usize = 8 * BATCH;

/// A kind of query.
trait Question: Sync {
    type Answer: Send;
    type Rank: Ord;

    fn position(&self) -> Vec2;
    fn answer(&self, body: Entity, moment: &Moment, point: &WavePoint) -> Option<Self::Answer>;
    /// Where bodies overlap, the highest answers.
    fn rank(answer: &Self::Answer) -> Self::Rank;

    #[inline]
    fn offer(
        &self,
        body: Entity,
        moment: &Moment,
        point: &WavePoint,
        best: &mut Option<Self::Answer>,
    ) {
        if let Some(answer) = self.answer(body, moment, point)
            && best.as_ref().is_none_or(|best| Self::rank(&answer) > Self::rank(best))
        {
            *best = Some(answer);
        }
    }
}

struct Height(Vec2);

impl Question for Height {
    type Answer = f32;
    type Rank = FloatOrd;

    fn position(&self) -> Vec2 {
        self.0
    }

    #[inline]
    fn answer(&self, _: Entity, moment: &Moment, point: &WavePoint) -> Option<f32> {
        Some(moment.level + point.height())
    }

    fn rank(height: &f32) -> FloatOrd {
        FloatOrd(*height)
    }
}

struct Surface(Vec2);

impl Question for Surface {
    type Answer = WaterSurface;
    type Rank = FloatOrd;

    fn position(&self) -> Vec2 {
        self.0
    }

    #[inline]
    fn answer(&self, body: Entity, moment: &Moment, point: &WavePoint) -> Option<WaterSurface> {
        let (height, normal) =
            (moment.level + point.height(), moment.pose.rotation() * point.normal());
        Some(WaterSurface { body, height, normal })
    }

    fn rank(surface: &WaterSurface) -> FloatOrd {
        FloatOrd(surface.height)
    }
}

struct Sample(Vec3);

impl Question for Sample {
    type Answer = WaterSample;
    type Rank = (bool, FloatOrd);

    fn position(&self) -> Vec2 {
        self.0.xz()
    }

    fn answer(&self, body: Entity, moment: &Moment, point: &WavePoint) -> Option<WaterSample> {
        let y = Some(self.0.y).filter(|y| y.is_finite())?;
        let WaterSurface { height, normal, .. } =
            Surface(self.position()).answer(body, moment, point)?;
        let (depth, bed) = (height - y, moment.pose.origin.y - moment.depth);
        let velocity = moment.pose.rotation() * moment.velocity_under(point, depth, None);
        Some(WaterSample {
            body,
            height,
            depth,
            submerged: (bed..=height).contains(&y),
            normal,
            velocity,
        })
    }

    fn rank(sample: &WaterSample) -> Self::Rank {
        (sample.submerged, FloatOrd(-sample.depth.abs()))
    }
}

pub(super) trait Survey: Sync {
    fn bodies(&self) -> impl Iterator<Item = (Entity, impl Deref<Target = Moment>)>;

    #[inline]
    fn height(&self, position: Vec2) -> Option<f32> {
        ask(self, Height(position))
    }

    fn surface(&self, position: Vec2) -> Option<WaterSurface> {
        ask(self, Surface(position))
    }

    fn sample(&self, point: Vec3) -> Option<WaterSample> {
        ask(self, Sample(point))
    }

    fn heights(&self, positions: &[Vec2], heights: &mut [Option<f32>]) {
        ask_all(self, positions, Height, heights);
    }

    fn surfaces(&self, positions: &[Vec2], surfaces: &mut [Option<WaterSurface>]) {
        ask_all(self, positions, Surface, surfaces);
    }

    fn samples(&self, points: &[Vec3], samples: &mut [Option<WaterSample>]) {
        ask_all(self, points, Sample, samples);
    }

    fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<WaterHit> {
        self.bodies().fold(None, |nearest: Option<WaterHit>, (body, moment)| {
            let reach = nearest.map_or(max_distance, |hit| hit.distance);
            let Some((distance, point)) = moment.cast_ray(ray, reach) else { return nearest };
            let normal = moment.pose.rotation() * point.normal();
            Some(WaterHit { body, distance, point: ray.get_point(distance), normal })
        })
    }
}

#[inline]
fn ask<Q: Question>(survey: &(impl Survey + ?Sized), question: Q) -> Option<Q::Answer> {
    let mut best = None;
    survey.bodies().for_each(|(body, moment)| {
        let position = moment.pose.localize(question.position().as_dvec2());
        if moment.is_near(position) {
            let point = moment.waves.point_over(position);
            if moment.holds(position, &point) {
                question.offer(body, &moment, &point, &mut best);
            }
        }
    });
    best
}

fn ask_all<P: Copy + Sync, Q: Question>(
    survey: &(impl Survey + ?Sized),
    places: &[P],
    question: impl Fn(P) -> Q + Sync,
    answers: &mut [Option<Q::Answer>],
) {
    assert_eq!(places.len(), answers.len(), "a batch needs one answer for each point");
    let jobs = places.chunks(JOB_POINTS).zip(answers.chunks_mut(JOB_POINTS));
    parallel::for_each(places.len() >= PARALLEL_POINTS, jobs, |(places, answers)| {
        answers.fill_with(|| None);
        for (body, moment) in survey.bodies() {
            for (places, answers) in places.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
                let (mut near, mut positions, mut count) = ([0; BATCH], [DVec2::ZERO; BATCH], 0);
                for (index, place) in places.iter().enumerate() {
                    let position = moment.pose.localize(question(*place).position().as_dvec2());
                    (near[count], positions[count]) = (index, position);
                    count += usize::from(moment.is_near(position));
                }
                moment.waves.points_over::<BATCH>(&positions[..count], None, |index, point| {
                    if moment.holds(positions[index], &point) {
                        question(places[near[index]]).offer(
                            body,
                            &moment,
                            &point,
                            &mut answers[near[index]],
                        );
                    }
                });
            }
        }
    });
}

impl Moment {
    /// Half the extent of all that the waves can cover.
    #[inline]
    pub(super) fn half_cover(&self) -> DVec2 {
        if self.pose.is_endless() {
            DVec2::splat(END)
        } else {
            self.half_size() + self.waves.reach().xz().as_dvec2()
        }
    }

    /// Steep waves carry the drawn edge in and out. There is water wherever it is drawn, and always
    /// inside the outline, so that a float at the edge does not flicker.
    #[inline]
    pub(super) fn holds(&self, position: DVec2, point: &WavePoint) -> bool {
        is_within(position, self.half_size()) || is_within(point.rest(), self.half_size())
    }

    #[inline]
    fn is_near(&self, position: DVec2) -> bool {
        is_within(position, self.half_cover())
    }

    #[inline]
    fn half_size(&self) -> DVec2 {
        self.pose.size.as_dvec2() / 2.0 + EDGE
    }
}

#[inline]
fn is_within(point: DVec2, half: DVec2) -> bool {
    point.abs().cmple(half).all()
}
