//! Finds the bodies that each river's ends lie in, and keeps the river's view of them up to date.

use std::sync::Arc;

use bevy::{math::DVec2, platform::time::Instant, prelude::*};

use super::{
    Basin, Body, BodyIndex,
    basin::Site,
    course::{Course, StreamPoint},
    model::{BodyModel, Joined},
    span::{FLOW_FADE, Span},
};
use crate::cpu_time::{CpuTime, WaterStage};

/// The metres by which a source and a mouth can be above another body, and under it, and still join it.
const ABOVE: [f32; 2] = [0.05, 0.5];
const BELOW: f32 = 5.0;

/// Widths over which the height eases in.
const EASE: f32 = 2.0;

pub(super) fn join_rivers(
    mut bodies: Query<&mut Body>,
    mut index: ResMut<BodyIndex>,
    mut cpu_time: ResMut<CpuTime>,
) {
    let (start, has_moved) = (Instant::now(), std::mem::take(&mut index.has_moved));
    for (&entity, end) in index.rivers().iter().flat_map(|river| [(river, 0), (river, 1)]) {
        let Ok(river) = bodies.get(entity) else { continue };
        let (basin, old) = (river.basin(), river.now.model.joints[end].as_ref());
        let Some(course) = basin.domain.course() else { continue };
        let body = if has_moved {
            body_at_end((entity, basin, course), end, &bodies, &index)
        } else {
            old.map(|old| old.body)
        };
        let other = body.and_then(|body| Some((body, &bodies.get(body).ok()?.now.model)));
        // Measuring a span walks the river, so it is kept while neither basin changes.
        let kept = old.zip(other).filter(|(old, (_, other))| {
            Arc::ptr_eq(&old.river, basin) && Arc::ptr_eq(&old.other.basin, &other.basin)
        });
        let is_current = |(old, (_, other)): (&Joined, (_, &Arc<BodyModel>))| {
            old.other.revision == other.revision
        };
        if kept.is_some_and(is_current) || (old.is_none() && other.is_none()) {
            continue;
        }
        let joined = other.map(|(body, other)| Joined {
            body,
            river: basin.clone(),
            span: kept
                .map_or_else(|| measure(basin, course, end, &other.basin), |(old, _)| old.span),
            other: match other.joints {
                [None, None] => other.clone(),
                _ => Arc::new(BodyModel {
                    joints: default(),
                    cache: default(),
                    ..BodyModel::clone(other)
                }),
            },
        });
        let is_same_joint = kept.is_some();
        if let Ok(mut river) = bodies.get_mut(entity) {
            (if is_same_joint { river.edit() } else { river.edit_surface() }).joints[end] = joined;
        }
    }
    cpu_time.add_since(WaterStage::Step, start);
}

/// The smallest body that an end of a river lies in, at about its level.
fn body_at_end(
    (own, river, course): (Entity, &Basin, &Course),
    end: usize,
    bodies: &Query<&mut Body>,
    index: &BodyIndex,
) -> Option<Entity> {
    // A little past the end, for a river that stops at the very edge of a lake.
    let tip = station(course, end, 0, 0.0);
    let beyond = tip.heading * tip.width * if end == 0 { -0.1 } else { 0.1 };
    let position = river.pose.globalize(tip.position + beyond.as_dvec2());
    let point = position.as_vec2().extend(river.pose.origin.y + tip.level).xzy();
    let mut best: Option<(f32, Entity)> = None;
    index.at(position.as_vec2(), |body| {
        let Some(other) = bodies.get(body).ok().filter(|_| body != own).map(Body::basin) else {
            return;
        };
        let Some((rise, _)) = rise_over(river, tip.level, other, position) else { return };
        let area = other.domain.area();
        if (-BELOW..=ABOVE[end]).contains(&rise)
            && best.is_none_or(|(least, _)| area < least)
            && !is_ending(other, position)
            && !bodies
                .iter_many(index.spaces())
                .matched()
                .any(|space| space.basin().displaces(area, point))
        {
            best = Some((area, body));
        }
    });
    best.map(|(_, body)| body)
}

fn measure(river: &Basin, course: &Course, end: usize, other: &Basin) -> Span {
    let is_in = |at: StreamPoint| {
        let rise = rise_over(river, at.level, other, river.pose.globalize(at.position));
        // The waves at an edge would stand over a river that was only a little higher there.
        let has_edge =
            |site: Site| !other.pose.is_endless() && site.bed < other.pose.origin.y + site.level;
        rise.is_some_and(|(rise, site)| rise <= ABOVE[usize::from(has_edge(site))])
    };
    let sides = |index| [-1.0, 0.0, 1.0].map(|side| is_in(station(course, end, index, side)));
    let first_out = |from: usize, is_out: fn([bool; 3]) -> bool| {
        (from..course.reaches()).find(|index| is_out(sides(*index))).unwrap_or(course.reaches())
    };
    let partly = first_out(0, |sides| sides != [true; 3]);
    let wholly = first_out(partly, |sides| sides == [false; 3]);
    let tip = station(course, end, 0, 0.0).distance;
    let metres = |index| (station(course, end, index, 0.0).distance - tip).abs();
    let (inside, width) = (metres(wholly), station(course, end, wholly, 0.0).width);
    Span { end: tip, covered: metres(partly.max(1) - 1), inside, eased: inside + EASE * width }
}

/// Whether a position of the world is at a river's mouth. That joins the other, and is not joined back.
fn is_ending(body: &Basin, position: DVec2) -> bool {
    body.domain.course().is_some_and(|course| {
        let at = course.locate(body.pose.localize(position));
        course.length() - at.distance < (FLOW_FADE * at.width).min(course.length() / 2.0)
    })
}

/// So many stations from an end.
fn station(course: &Course, end: usize, index: usize, side: f32) -> StreamPoint {
    let index = if end == 0 { index } else { course.reaches() - index };
    let reach = index.min(course.reaches() - 1);
    course.place(reach, (index - reach) as f32, side)
}

/// How far a level of the river is above the other body at a position of the world, if that is there.
/// Tides are left out, so that they never make or break a joint.
fn rise_over(river: &Basin, level: f32, other: &Basin, position: DVec2) -> Option<(f32, Site)> {
    let (site, level) = (other.site(other.pose.localize(position))?, river.pose.origin.y + level);
    (level >= site.bed).then_some((level - other.pose.origin.y - site.level, site))
}
