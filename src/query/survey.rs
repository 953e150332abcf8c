//! Every query, for any set of bodies: which of them answers.

use std::cell::Cell;

use bevy::{
    math::{
        DVec2,
        bounding::{Aabb2d, IntersectsVolume, RayCast2d},
    },
    prelude::*,
};

use super::{
    WaterHit, WaterSample, WaterSurface,
    questions::{Found, Height, Nearest, Question, Rank, Sample, Surface},
};
use crate::{
    parallel,
    water::{Chart, Moment, Present},
    waves::WavePoint,
};

/// Points that are searched for together.
const BATCH: usize = 64;

/// Points from which a batch is shared between threads, and points to a thread's job.
const PARALLEL_POINTS: usize = 4096;
const JOB_POINTS: usize = 8 * BATCH;

/// The rank and the body of the best answer so far. Of equal ranks the same wins in any order.
type Best = Option<(Rank, Entity)>;

pub(crate) trait Survey: Sync {
    fn chart(&self) -> &Chart;

    fn present(&self, body: Entity) -> Option<Present<'_>>;

    /// For what does not change with time. It lets a body sleep on.
    fn latest(&self, body: Entity) -> Option<&Moment>;

    /// Whether a smaller body keeps this one out of a point.
    #[inline(always)]
    fn is_displaced(&self, moment: &Moment, point: Vec3) -> bool {
        self.is_displaced_by(moment, point, |_| true)
    }

    /// The same, among the bodies that `count`.
    #[inline(always)]
    fn is_displaced_by(
        &self,
        moment: &Moment,
        point: Vec3,
        counts: impl Fn(Entity) -> bool,
    ) -> bool {
        let mut is_displaced = false;
        if !self.chart().spaces().is_empty() {
            let area = moment.area();
            self.chart().at(point.xz(), |other| {
                is_displaced = is_displaced
                    || (self.latest(other).is_some_and(|it| it.displaces(area, point))
                        && counts(other));
            });
        }
        is_displaced
    }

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

    /// That of the body that [`sample`](Self::sample) gives.
    fn nearest(&self, point: Vec3) -> Option<WaterSurface> {
        ask(self, Nearest(point))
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
        if !(ray.origin.is_finite() && ray.direction.is_finite()) || max_distance.is_nan() {
            return None;
        }
        let mut nearest: Option<WaterHit> = None;
        let mut cast = |body| {
            let Some(moment) = self.present(body) else { return };
            let reach = nearest.map_or(max_distance, |hit| hit.distance);
            let hit = moment.cast_ray(ray, reach, |point| self.is_displaced(&moment, point));
            if let Some((distance, point)) = hit {
                let normal = moment.pose.rotation() * point.normal();
                nearest = Some(WaterHit { body, distance, point: ray.get_point(distance), normal });
            }
        };
        self.chart().always().iter().for_each(|body| cast(*body));
        let shadow = match Dir2::new_and_length(ray.direction.xz()) {
            Ok((direction, length)) => {
                RayCast2d::new(ray.origin.xz(), direction, length * max_distance)
            }
            Err(_) => RayCast2d::new(ray.origin.xz(), Dir2::X, 0.0),
        };
        self.chart().others(|&Rect { min, max }| shadow.intersects(&Aabb2d { min, max }), cast);
        nearest
    }
}

/// Keeps the better of a body's answer and the best so far.
#[inline(always)]
fn offer<Q: Question>(
    survey: &(impl Survey + ?Sized),
    question: &Q,
    (body, moment): (Entity, &Moment),
    (position, point): (DVec2, &WavePoint),
    (best, answer): (&mut Best, &mut Option<Q::Answer>),
) {
    let Some(bed) = moment.bed_under(position, point) else { return };
    let found = Found { body, moment, point, height: moment.level + point.height(), bed };
    let rank = question.rank(&found, |point| survey.is_displaced(moment, point)).zip(Some(body));
    if rank > *best {
        (*best, *answer) = (rank, Some(question.answer(&found)));
    }
}

#[inline]
fn ask<Q: Question>(survey: &(impl Survey + ?Sized), question: Q) -> Option<Q::Answer> {
    let (mut best, mut answer) = (None, None);
    survey.chart().at(question.position(), |body| {
        let Some(moment) = survey.present(body) else { return };
        let position = moment.pose.localize(question.position().as_dvec2());
        if moment.is_near(position) {
            let point = moment.point_over(position);
            offer(survey, &question, (body, &moment), (position, &point), (&mut best, &mut answer));
        }
    });
    answer
}

fn ask_all<P: Copy + Sync, Q: Question>(
    survey: &(impl Survey + ?Sized),
    places: &[P],
    question: impl Fn(P) -> Q + Sync,
    answers: &mut [Option<Q::Answer>],
) {
    assert_eq!(places.len(), answers.len(), "a batch needs one answer for each point");
    thread_local!(static VISITS: Cell<Vec<(Entity, usize)>> = const { Cell::new(Vec::new()) });
    let jobs = places.chunks(JOB_POINTS).zip(answers.chunks_mut(JOB_POINTS));
    parallel::for_each(places.len() >= PARALLEL_POINTS, jobs, |(places, answers)| {
        answers.fill_with(|| None);
        let (mut visits, every) =
            (VISITS.take(), std::array::from_fn::<_, BATCH, _>(|index| index));
        for (places, answers) in places.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
            let mut best = [None; BATCH];
            let mut ask = |body, indices: &[usize]| {
                let Some(moment) = survey.present(body) else { return };
                let (mut near, mut positions, mut count) = ([0; BATCH], [DVec2::ZERO; BATCH], 0);
                for &index in indices {
                    let position =
                        moment.pose.localize(question(places[index]).position().as_dvec2());
                    (near[count], positions[count]) = (index, position);
                    count += usize::from(moment.is_near(position));
                }
                moment.points_over::<BATCH>(
                    &positions[..count],
                    None,
                    #[inline(always)]
                    |slot, point| {
                        let (index, at) = (near[slot], (positions[slot], &point));
                        let so_far = (&mut best[index], &mut answers[index]);
                        offer(survey, &question(places[index]), (body, &moment), at, so_far);
                    },
                );
            };
            for body in survey.chart().always() {
                ask(*body, &every[..places.len()]);
            }
            if survey.chart().has_others() {
                visits.clear();
                for (index, place) in places.iter().enumerate() {
                    let position = question(*place).position();
                    survey
                        .chart()
                        .others(|it| it.contains(position), |body| visits.push((body, index)));
                }
                visits.sort_unstable();
                for run in visits.chunk_by(|a, b| a.0 == b.0) {
                    let mut indices = [0; BATCH];
                    indices.iter_mut().zip(run).for_each(|(to, (_, index))| *to = *index);
                    ask(run[0].0, &indices[..run.len()]);
                }
            }
        }
        VISITS.set(visits);
    });
}
