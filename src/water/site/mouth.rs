//! Where a river meets another body, and becomes its surface.
//!
//! Wherever the ribbon lies in the other body, it has just that body's height, waves and tide. It eases
//! into that over the two widths before. So there is no step, whatever either does.

use std::sync::Arc;

use bevy::{math::DVec2, platform::time::Instant, prelude::*};

use super::{Chart, Course, Place, Plan};
use crate::{
    water::{Body, CpuTime, Moment, WaterClock, WaterStage, pose::Pose, reading::Site},
    waves::shore::Shoals,
};

/// The metres by which a source and a mouth can be above another body, and under it, and still join it.
const ABOVE: [f32; 2] = [0.05, 0.5];
const BELOW: f32 = 5.0;

/// Widths over which the height eases in, and the most over which the look and the flow fade out.
const EASE: f32 = 2.0;
const LOOK_FADE: f32 = 1.5;
const FLOW_FADE: f32 = 3.0;

/// At the source, and at the mouth.
#[derive(Clone, Default)]
pub(crate) struct Mouths([Option<Mouth>; 2]);

#[derive(Clone)]
struct Mouth {
    body: Entity,
    other: Arc<Moment>,
    span: Span,
}

/// Metres from the end: to where the ribbon starts to leave the other body, has left it, and is all its own.
#[derive(Clone, Copy)]
struct Span {
    covered: f32,
    inside: f32,
    eased: f32,
}

/// A [`Span`], and all that it was measured from. That walks the river, so it is done only on a change.
pub(in crate::water) struct Measured {
    poses: [Pose; 2],
    plans: [Plan; 2],
    shoals: Arc<Shoals>,
    depth: f32,
    span: Span,
}

/// How far a river has become another body, at one place.
pub(crate) struct Joint<'a> {
    pub body: Entity,
    pub other: &'a Moment,
    /// From 0 to 1: its surface, then its look, and last its flow.
    pub surface: f32,
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    pub look: f32,
    pub flow: f32,
}

impl Mouths {
    pub fn at(&self, time: f64) -> Self {
        let later = |it: &Mouth| Mouth { other: Arc::new(it.other.at(time, None)), ..*it };
        Self(self.0.each_ref().map(|mouth| mouth.as_ref().map(later)))
    }

    pub fn others(&self) -> impl Iterator<Item = &Moment> {
        self.0.iter().flatten().map(|mouth| &*mouth.other)
    }

    /// All that the river's surface depends on, but for the others' waves.
    #[cfg(feature = "render")]
    pub fn levels(&self, own: f32) -> [Option<Vec4>; 2] {
        let levels = |Mouth { span, other, .. }: &Mouth| {
            Vec4::new(span.covered, span.inside, span.eased, other.level - own)
        };
        self.0.each_ref().map(|mouth| mouth.as_ref().map(levels))
    }

    /// A river too short for both eases them over half of itself each.
    pub fn joint(&self, course: &Course, place: &Place) -> Option<Joint<'_>> {
        let from_ends = [place.distance, course.length() - place.distance];
        let mut ends = self.0.iter().zip(from_ends);
        let (mouth, metres) = ends.find_map(|(mouth, metres)| {
            mouth.as_ref().filter(|mouth| metres < mouth.span.eased).zip(Some(metres))
        })?;
        let step = |value: f32, from: f32, to: f32| {
            SmoothStepCurve.sample_clamped((from - value) / (from - to).max(1e-6))
        };
        let (Span { covered, inside, eased }, width) = (mouth.span, place.width);
        let within =
            |metres_to_fade: f32| step(metres, covered, (covered - metres_to_fade).max(0.0));
        let at_bank = step(1.0 - place.side.abs(), 0.5, 0.0) * within(0.3 * width);
        Some(Joint {
            body: mouth.body,
            other: &mouth.other,
            surface: step(metres, eased, inside),
            look: within(LOOK_FADE * width).max(at_bank),
            flow: step(metres, covered.min(FLOW_FADE * width), 0.0).max(at_bank),
        })
    }
}

/// Lets go of the other bodies, so that their ripples can be rewritten in place.
pub(in crate::water) fn part(mut bodies: Query<&mut Body>, chart: Res<Chart>) {
    let mut rivers = bodies.iter_many_mut(chart.rivers());
    while let Some(mut river) = rivers.fetch_next() {
        river.now.mouths = default();
    }
}

pub(in crate::water) fn join(
    mut bodies: Query<&mut Body>,
    chart: Res<Chart>,
    clock: Res<WaterClock>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let start = Instant::now();
    for &entity in chart.rivers() {
        let Ok(mut measured) = bodies.get_mut(entity).map(|mut it| std::mem::take(&mut it.joints))
        else {
            continue;
        };
        let Ok(Body { now: river, .. }) = bodies.get(entity) else { continue };
        let Some(course) = river.plan.river() else { continue };
        let mut mouths = [0, 1].map(|end| {
            let Some((body, other)) = joined((entity, river, course), end, &bodies, &chart) else {
                measured[end] = None;
                return None;
            };
            let other = other.present(clock.seconds());
            let span = Measured::update(&mut measured[end], (river, course), end, &other);
            Some(Mouth {
                body,
                other: Arc::new(Moment { mouths: default(), ..other.clone() }),
                span,
            })
        });
        if let [Some(Mouth { span: source, .. }), Some(Mouth { span: mouth, .. })] = &mut mouths {
            let room = (course.length() / (source.eased + mouth.eased)).min(1.0);
            for it in [source, mouth] {
                (it.eased, it.inside) = (it.eased * room, it.inside.min(0.9 * it.eased * room));
                it.covered = it.covered.min(it.inside);
            }
        }
        if let Ok(mut body) = bodies.get_mut(entity) {
            (body.now.mouths, body.joints) = (Mouths(mouths), measured);
        }
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// The smallest body that an end of a river lies in, at about its level.
fn joined<'a>(
    (own, river, course): (Entity, &Moment, &Course),
    end: usize,
    bodies: &'a Query<&mut Body>,
    chart: &Chart,
) -> Option<(Entity, &'a Body)> {
    // A little past the end, for a river that stops at the very edge of a lake.
    let tip = station(course, end, 0, 0.0);
    let beyond = tip.heading * tip.width * if end == 0 { -0.1 } else { 0.1 };
    let position = river.pose.globalize(tip.position + beyond.as_dvec2());
    let point = position.as_vec2().extend(river.pose.origin.y + tip.level).xzy();
    let mut best: Option<(Entity, &Body)> = None;
    chart.at(position.as_vec2(), |body| {
        let Some(other) = bodies.get(body).ok().filter(|_| body != own) else { return };
        let Some((rise, _)) = rise_over(river, tip.level, &other.now, position) else { return };
        let area = other.now.area();
        if (-BELOW..=ABOVE[end]).contains(&rise)
            && best.is_none_or(|(_, best)| area < best.now.area())
            && !is_ending(&other.now, position)
            && !bodies.iter_many(chart.spaces()).any(|space| space.now.displaces(area, point))
        {
            best = Some((body, other));
        }
    });
    best
}

impl Measured {
    fn update(
        last: &mut Option<Self>,
        (river, course): (&Moment, &Course),
        end: usize,
        other: &Moment,
    ) -> Span {
        let (poses, plans) = ([river.pose, other.pose], [river.plan.clone(), other.plan.clone()]);
        last.take_if(|last| {
            (last.poses, &last.plans, last.depth) != (poses, &plans, other.depth)
                || !Arc::ptr_eq(&last.shoals, &other.shoals)
        });
        let measure = || Self {
            poses,
            plans,
            shoals: other.shoals.clone(),
            depth: other.depth,
            span: Span::measure(river, course, end, other),
        };
        last.get_or_insert_with(measure).span
    }
}

impl Span {
    fn measure(river: &Moment, course: &Course, end: usize, other: &Moment) -> Self {
        let is_in = |place: Place| {
            let rise = rise_over(river, place.level, other, river.pose.globalize(place.position));
            // The waves at an edge would stand over a river that was only a little higher there.
            let has_edge =
                |site: Site| !other.pose.is_endless() && site.bed < other.pose.origin.y + site.rise;
            rise.is_some_and(|(rise, site)| rise <= ABOVE[usize::from(has_edge(site))])
        };
        let sides = |index| [-1.0, 0.0, 1.0].map(|side| is_in(station(course, end, index, side)));
        let first_out = |from: usize, is_out: fn([bool; 3]) -> bool| {
            (from..course.reaches()).find(|index| is_out(sides(*index))).unwrap_or(course.reaches())
        };
        let partly = first_out(0, |sides| sides != [true; 3]);
        let wholly = first_out(partly, |sides| sides == [false; 3]);
        let tip = station(course, end, 0, 0.0);
        let metres = |index| (station(course, end, index, 0.0).distance - tip.distance).abs();
        let inside = metres(wholly);
        Self {
            covered: metres(partly.max(1) - 1),
            inside,
            eased: inside + EASE * station(course, end, wholly, 0.0).width,
        }
    }
}

/// Whether a position of the world is at a river's mouth. That joins the other, and is not joined back.
fn is_ending(body: &Moment, position: DVec2) -> bool {
    body.plan.river().is_some_and(|course| {
        let place = course.locate(body.pose.localize(position));
        course.length() - place.distance < (FLOW_FADE * place.width).min(course.length() / 2.0)
    })
}

/// So many stations from an end.
fn station(course: &Course, end: usize, index: usize, side: f32) -> Place {
    let index = if end == 0 { index } else { course.reaches() - index };
    let reach = index.min(course.reaches() - 1);
    course.place(reach, (index - reach) as f32, side)
}

/// How far a level of the river is above the other body at a position of the world, if that is there.
/// Tides are left out, so that they never make or break a joint.
fn rise_over(river: &Moment, level: f32, other: &Moment, position: DVec2) -> Option<(f32, Site)> {
    let site = other.site(other.pose.localize(position)).filter(|_| !other.overlap.is_dry())?;
    let level = river.pose.origin.y + level;
    (level >= site.bed).then_some((level - other.pose.origin.y - site.rise, site))
}
