//! From the points of a river to the sections across it, no two of which cross.

use bevy::prelude::*;

use crate::settings::{
    RiverPoint, SettingError, check,
    limits::{FURTHEST, MAX_RIVER_POINTS, MAX_RIVER_WIDTHS, RIVER_DEPTH, RIVER_SPEED, RIVER_WIDTH},
};

/// Sections to a length of one width.
pub(crate) const SECTIONS: usize = 6;

/// Points nearer than so many metres, seen from above, are the same point.
const APART: f32 = 1e-3;

/// A point may be so many metres above the one before, for rounding. It is then taken to be level.
const LEVEL: f32 = 1e-3;

/// The inside of a bend must run on at this share of the middle's pace.
const LEAST_PACE: f32 = 0.15;

/// Rounds of easing tight bends. A hairpin takes about a hundred.
const MOST_ROUNDS: usize = 1000;

#[derive(Clone, Copy)]
pub(crate) struct Section {
    pub centre: Vec3,
    /// From the centre to the bank on the `+z` side of a river that runs along `x`.
    pub across: Vec2,
    pub depth: f32,
    pub speed: f32,
}

pub(super) fn sections(points: &[RiverPoint]) -> Result<Vec<Section>, SettingError> {
    validate(points)?;
    let counts = points.array_windows().map(|[from, to]| {
        SECTIONS as f32 * from.position.xz().distance(to.position.xz()) / from.width.min(to.width)
    });
    check("length / width", counts.clone().sum::<f32>() / SECTIONS as f32, 0.0..=MAX_RIVER_WIDTHS)?;

    let (mut samples, mut level) = (Vec::new(), f32::INFINITY);
    for (index, count) in counts.map(|count| count.ceil() as usize).enumerate() {
        let (from, to, curve) = (points[index], points[index + 1], segment(points, index));
        for step in usize::from(index > 0)..=count {
            let share = step as f32 / count as f32;
            let position = curve.position(share);
            level = level.min(position.y);
            let point = RiverPoint {
                position: position.with_y(level),
                width: from.width.lerp(to.width, share),
                depth: from.depth.lerp(to.depth, share),
                speed: from.speed.lerp(to.speed, share),
            };
            samples.push((index + usize::from(share > 0.5), point));
        }
    }
    let (nearest, mut samples): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
    ease_bends(&mut samples).map_err(|sample| {
        let field = format_args!("points[{}]", nearest[sample]);
        SettingError::new(field, "a bend with no room for its inner bank", "gentler, or narrower")
    })?;
    Ok((0..samples.len()).map(|index| section(&samples, index)).collect())
}

impl RiverPoint {
    pub(crate) fn validate(&self) -> Result<(), SettingError> {
        check("position.length()", self.position.length(), 0.0..=FURTHEST)?;
        check("width", self.width, RIVER_WIDTH)?;
        check("depth", self.depth, RIVER_DEPTH)?;
        check("speed", self.speed, RIVER_SPEED)
    }
}

fn validate(points: &[RiverPoint]) -> Result<(), SettingError> {
    check("points.len()", points.len(), 2..=MAX_RIVER_POINTS)?;
    for (index, point @ &RiverPoint { position, .. }) in points.iter().enumerate() {
        let field = |name: &'static str| format!("points[{index}].{name}");
        point.validate().map_err(|error| error.within(format_args!("points[{index}]")))?;
        let Some(before) = points[..index].last().map(|point| point.position) else { continue };
        if before.xz().distance(position.xz()) < APART {
            let value = format_args!("{position}, which repeats the point before");
            return Err(SettingError::new(
                field("position"),
                value,
                "at least 1 mm from it, seen from above",
            ));
        }
        if position.y > before.y + LEVEL {
            let allowed = format_args!("no higher than the {} of the point before", before.y);
            return Err(SettingError::new(field("position.y"), position.y, allowed));
        }
    }
    Ok(())
}

/// The curve from a point to the next. Its handles are a third of its own chord, so that it cannot loop
/// however unevenly the points lie, and its slopes are harmonic means, so that it cannot rise.
fn segment(points: &[RiverPoint], index: usize) -> CubicSegment<Vec3> {
    let chord = |index: usize| {
        let chord = points[index + 1].position - points[index].position;
        chord.with_y(chord.y.min(0.0)) / chord.xz().length()
    };
    let tangent = |index: usize| {
        let (before, after) = (chord(index.max(1) - 1), chord(index.min(points.len() - 2)));
        let fall = 2.0 * before.y * after.y / (before.y + after.y).min(-1e-9);
        (before + after).xz().normalize_or(before.xz().perp()).extend(fall).xzy()
    };
    let (from, to) = (points[index].position, points[index + 1].position);
    let third = from.xz().distance(to.xz()) / 3.0;
    CubicSegment::new_bezier([
        from,
        from + tangent(index) * third,
        to - tangent(index + 1) * third,
        to,
    ])
}

fn section(samples: &[RiverPoint], index: usize) -> Section {
    let RiverPoint { position, width, depth, speed } = samples[index];
    let [before, after] = [index.max(1) - 1, (index + 1).min(samples.len() - 1)]
        .map(|other| (samples[other].position - position).xz().normalize_or_zero());
    let across = (after - before).normalize_or_zero().perp() * width / 2.0;
    Section { centre: position, across, depth, speed }
}

/// Cuts the corners whose inner bank would run backward. If it cannot, it gives a sample at one.
fn ease_bends(samples: &mut [RiverPoint]) -> Result<(), usize> {
    let is_tight = |samples: &[RiverPoint], index: usize| {
        let (from, to) = (section(samples, index), section(samples, index + 1));
        let step = (to.centre - from.centre).xz();
        let lost = (to.across - from.across).dot(step).abs();
        lost >= (1.0 - LEAST_PACE) * step.length_squared()
    };
    let (last, mut suspects) = (samples.len() - 1, Vec::from_iter(0..samples.len() - 1));
    for _ in 0..MOST_ROUNDS {
        suspects.retain(|index| is_tight(samples, *index));
        if suspects.is_empty() {
            return Ok(());
        }
        for index in around(&suspects, SECTIONS / 2, 1..last) {
            let middle = samples[index - 1].position.midpoint(samples[index + 1].position);
            samples[index].position = samples[index].position.midpoint(middle);
        }
        suspects = around(&suspects, SECTIONS, 0..last);
    }
    suspects.into_iter().find(|index| is_tight(samples, *index)).map_or(Ok(()), Err)
}

/// Those of `within` that are near any of some rising indices, each once.
fn around(indices: &[usize], reach: usize, within: std::ops::Range<usize>) -> Vec<usize> {
    let mut next = within.start;
    let ranges = indices.iter().flat_map(|index| {
        let range = index.saturating_sub(reach).max(next)..(index + reach + 2).min(within.end);
        next = range.end.max(next);
        range
    });
    ranges.collect()
}
