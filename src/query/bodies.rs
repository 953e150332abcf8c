//! Puts a question to each body that may be at a place, and keeps the best answer.

use std::{borrow::Cow, cell::RefCell, sync::Arc};

use bevy::prelude::*;

use super::questions::{Found, Question, Rank};
use crate::{
    body::{Basin, BodyFrame, BodyIndex, LazyFrame, Sample, Site},
    parallel,
};

/// Points that are sampled together.
const BATCH: usize = 64;

/// Points from which a batch is shared between threads, and points to a thread's job.
const PARALLEL_POINTS: usize = 4096;
const JOB_POINTS: usize = 8 * BATCH;

/// The rank and the body of the best answer so far. Of equal ranks the same wins in any order.
type Best = Option<(Rank, Entity)>;

/// A set of bodies at one time.
pub(crate) trait Bodies: Sync {
    fn index(&self) -> &BodyIndex;

    fn time(&self) -> f64;

    /// `None` for a body that is not in the set.
    fn body(&self, body: Entity) -> Option<&LazyFrame>;

    #[inline(always)]
    fn frame(&self, body: Entity) -> Option<Cow<'_, Arc<BodyFrame>>> {
        Some(self.body(body)?.at(self.time()))
    }

    /// Whether a smaller body keeps this one out of a point.
    #[inline(always)]
    fn is_displaced(&self, basin: &Basin, point: Vec3) -> bool {
        let mut is_displaced = false;
        if !self.index().spaces().is_empty() {
            let area = basin.domain.area();
            self.index().at(point.xz(), |other| {
                is_displaced = is_displaced
                    || self.body(other).is_some_and(|it| it.model.basin.displaces(area, point));
            });
        }
        is_displaced
    }
}

/// Keeps the better of a body's answer and the best so far.
#[inline(always)]
fn offer<Q: Question>(
    bodies: &(impl Bodies + ?Sized),
    question: &Q,
    (body, frame): (Entity, &BodyFrame),
    (site, sample): (Site, &Sample),
    (best, answer): (&mut Best, &mut Option<Q::Answer>),
) {
    if frame.is_wet(site, sample) {
        let found =
            Found { body, frame, sample, height: frame.level + sample.height(), bed: site.bed };
        let rank = question.rank(&found, |point| bodies.is_displaced(frame, point)).zip(Some(body));
        if rank > *best {
            (*best, *answer) = (rank, Some(question.answer(&found)));
        }
    }
}

#[inline]
pub(super) fn ask<Q: Question>(bodies: &(impl Bodies + ?Sized), question: Q) -> Option<Q::Answer> {
    let (mut best, mut answer) = (None, None);
    bodies.index().at(question.position(), |body| {
        let Some(frame) = bodies.frame(body) else { return };
        let position = frame.pose.localize(question.position().as_dvec2());
        if let Some(site) = frame.site_near(position) {
            offer(
                bodies,
                &question,
                (body, &frame),
                (site, &frame.sample_at(position, Q::SLOPES)),
                (&mut best, &mut answer),
            );
        }
    });
    answer
}

/// What a thread keeps between batches, so that they allocate nothing.
#[derive(Default)]
struct Scratch {
    /// Each body that is not tried everywhere, with each point that it may be at.
    visits: Vec<(Entity, usize)>,
    /// The points that one body may have water at.
    sites: Vec<(usize, Site)>,
    samples: Vec<Sample>,
}

pub(super) fn ask_all<P: Copy + Sync, Q: Question>(
    bodies: &(impl Bodies + ?Sized),
    places: &[P],
    question: impl Fn(P) -> Q + Sync,
    answers: &mut [Option<Q::Answer>],
) {
    assert_eq!(places.len(), answers.len(), "a batch needs one answer for each point");
    thread_local!(static SCRATCH: RefCell<Scratch> = default());
    let jobs = places.chunks(JOB_POINTS).zip(answers.chunks_mut(JOB_POINTS));
    parallel::for_each(places.len() >= PARALLEL_POINTS, jobs, |(places, answers)| {
        answers.fill_with(|| None);
        let Scratch { mut visits, mut sites, mut samples } = SCRATCH.take();
        for (places, answers) in places.chunks(BATCH).zip(answers.chunks_mut(BATCH)) {
            visits.clear();
            for (index, place) in places.iter().enumerate().filter(|_| bodies.index().has_others())
            {
                let position = question(*place).position();
                bodies
                    .index()
                    .others(|it| it.contains(position), |body| visits.push((body, index)));
            }
            visits.sort_unstable();
            for body in bodies.index().always() {
                visits.extend((0..places.len()).map(|index| (*body, index)));
            }
            let mut best = [None; BATCH];
            for run in visits.chunk_by(|a, b| a.0 == b.0) {
                let Some((body, frame)) = bodies.frame(run[0].0).map(|frame| (run[0].0, frame))
                else {
                    continue;
                };
                sites.clear();
                samples.clear();
                for &(_, index) in run {
                    let position =
                        frame.pose.localize(question(places[index]).position().as_dvec2());
                    if let Some(site) = frame.site_near(position) {
                        sites.push((index, site));
                        samples.push(Sample::flat(position));
                    }
                }
                frame.sample(&mut samples, Q::SLOPES, None);
                for (&(index, site), sample) in sites.iter().zip(&samples) {
                    offer(
                        bodies,
                        &question(places[index]),
                        (body, &frame),
                        (site, sample),
                        (&mut best[index], &mut answers[index]),
                    );
                }
            }
        }
        SCRATCH.set(Scratch { visits, sites, samples });
    });
}
