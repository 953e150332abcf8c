//! Meshes a river as a ribbon of short segments. Those far from every camera stay flat and are not
//! updated.

use std::sync::Arc;

use bevy::{camera::primitives::Aabb, prelude::*};

use super::format::{VertexSlices, to_bytes};
use crate::{
    body::{Batch, BodyFrame, Course, Elevation, STREAM_BATCH, Sample, Slopes, StreamPoint},
    parallel,
    settings::geometry::SECTIONS,
};

/// The target vertex spacing in metres, the most rows between stations, and the most cells in all.
const SPACING: f32 = 0.35;
const MAX_SUBDIVISIONS: usize = 16;
const MAX_CELLS: usize = 1_000_000;

/// Roughly how many rows of cells a segment has.
const ROWS: usize = 48;

/// Waves are drawn in full out to `RANGE` metres plus a multiple of their height, and fade out by twice
/// that.
const RANGE: f32 = 15.0;
const RANGE_IN_REACHES: f32 = 80.0;

/// The number of vertices in each parallel job.
const JOB: usize = 16 * STREAM_BATCH;

pub(super) struct Ribbon {
    pub course: Arc<Course>,
    /// Rows of squares from one station to the next.
    subdivisions: usize,
    points: [usize; 2],
    /// The bounds of each segment without waves.
    pub bounds: Vec<Aabb>,
}

impl Ribbon {
    pub fn new(course: &Arc<Course>) -> Self {
        let (subdivisions, points @ [columns, rows]) =
            (subdivisions(course), Self::points(course).to_array().map(|count| count as usize));
        let mut ribbon = Self { course: course.clone(), subdivisions, points, bounds: Vec::new() };
        let parts = (course.reaches() * subdivisions).div_ceil(rows - 1);
        let bounds = (0..parts).map(|part| {
            let banks = (0..rows).flat_map(|row| [row * columns, (row + 1) * columns - 1]);
            let places = banks.map(|vertex| ribbon.place(part, vertex));
            Aabb::enclosing(places.map(|it| it.position.as_vec2().extend(it.level).xzy()))
                .unwrap_or_default()
        });
        ribbon.bounds = bounds.collect();
        ribbon
    }

    /// The vertex counts of each segment, across the river and along it.
    pub fn points(course: &Course) -> UVec2 {
        let subdivisions = subdivisions(course);
        UVec2::new(
            (subdivisions * SECTIONS) as u32,
            (ROWS.div_ceil(subdivisions) * subdivisions) as u32,
        ) + 1
    }

    /// Writes a segment's UVs, which are its flow coordinates.
    pub fn fill_uvs(&self, part: usize, uvs: &mut [Vec2]) {
        for (vertex, uv) in uvs.iter_mut().enumerate() {
            *uv = self.place(part, vertex).flow.as_vec2();
        }
    }

    /// The river at a vertex. Rows past the mouth collapse onto the last row.
    fn place(&self, part: usize, vertex: usize) -> StreamPoint {
        let [columns, rows] = self.points;
        let row =
            (part * (rows - 1) + vertex / columns).min(self.course.reaches() * self.subdivisions);
        let reach = (row / self.subdivisions).min(self.course.reaches() - 1);
        let side = 1.0 - 2.0 * (vertex % columns) as f32 / (columns - 1) as f32;
        self.course.place(
            reach,
            (row - reach * self.subdivisions) as f32 / self.subdivisions as f32,
            side,
        )
    }

    /// Whether any of a mesh's waves are drawn, for cameras at these points of its frame.
    pub fn has_waves(&self, part: usize, frame: &BodyFrame, eyes: &[Vec3]) -> bool {
        let Aabb { center, half_extents } = self.bounds[part];
        let ends = [0, self.points[0] * self.points[1] - 1].map(|it| self.place(part, it));
        let joined = ends.iter().filter_map(|place| frame.joint_at(place));
        let reach = joined.map(|(joint, _)| joint.other.reach.y).fold(frame.reach.y, f32::max);
        let bounds = Aabb3d::new(center, half_extents);
        let distance = |eye: &Vec3| bounds.closest_point(*eye).distance((*eye).into());
        (reach > 0.0 && eyes.iter().any(|eye| distance(eye) < 2.0 * range(reach)))
            || frame.local.covers(Rect::from_center_half_size(center.xz(), half_extents.xz()))
    }

    pub fn fill(
        &self,
        part: usize,
        frame: &BodyFrame,
        eyes: &[Vec3],
        slopes: Slopes,
        vertices: VertexSlices,
    ) {
        parallel::for_each(true, vertices.chunks(JOB).enumerate(), |(job, vertices)| {
            for (vertices, first) in
                vertices.chunks(STREAM_BATCH).zip((job * JOB..).step_by(STREAM_BATCH))
            {
                let places = (first..).map(|vertex| self.place(part, vertex));
                self.fill_batch(places, frame, eyes, slopes, vertices);
            }
        });
    }

    /// Lays the vertices at rest, and then gives waves to those that are near enough to a camera.
    fn fill_batch(
        &self,
        places: impl Iterator<Item = StreamPoint>,
        frame: &BodyFrame,
        eyes: &[Vec3],
        slopes: Slopes,
        VertexSlices { positions, normals, extras }: VertexSlices,
    ) {
        let (mut near, mut shares, mut count) =
            ([default(); STREAM_BATCH], [default(); STREAM_BATCH], 0);
        let own_range = range(frame.reach.y);
        for (vertex, place) in (0..positions.len()).zip(places) {
            let (level, range, fade) = self.blend_at(frame, &place, own_range);
            let position = place.position.as_vec2().extend(level).xzy();
            positions[vertex] = position.into();
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = Elevation { height: level, slope: place.slope }.normal().into();
            }
            let heading = 0.5 + 0.5 * place.heading;
            let extra = [heading.x, heading.y, foam(&place), fade];
            to_bytes(&[extra], extras.get_mut(vertex..).unwrap_or_default());
            let distance = eyes.iter().map(|eye| eye.distance(position)).fold(f32::MAX, f32::min);
            // Modifiers are drawn at any distance.
            let is_modified = frame.local.covers(Rect::from_center_size(position.xz(), Vec2::ZERO));
            (near[count], shares[count]) =
                (place, (vertex, (2.0 - distance / range).clamp(0.0, 1.0), is_modified));
            count += usize::from(distance < 2.0 * range || is_modified);
        }
        let mut samples = near.map(|place: StreamPoint| Sample::flat(place.position));
        frame.layers.sample(&mut Batch {
            samples: &mut samples[..count],
            stream: &near[..count],
            slopes,
            except: None,
        });
        for ((&(vertex, shown, is_modified), sample), place) in
            shares[..count].iter().zip(&samples).zip(near)
        {
            let rest = if is_modified {
                sample.base
            } else {
                Elevation { height: positions[vertex][1], slope: place.slope }
            };
            let surface = rest * (1.0 - shown) + sample.total() * shown;
            positions[vertex][1] = surface.height;
            if let Some(normal) = normals.get_mut(vertex) {
                *normal = surface.normal().into();
            }
        }
    }

    /// The level and the waves' draw distance, blended toward the other body's at a joint, and the fade.
    fn blend_at(&self, frame: &BodyFrame, place: &StreamPoint, own_range: f32) -> (f32, f32, f32) {
        let Some((joint, weights)) = frame.joint_at(place) else {
            return (place.level, own_range, 0.0);
        };
        let other = &joint.other;
        let there = other.stream_at(frame.pose.carry_to(&other.pose, place.position));
        let level = other.level + there.map_or(0.0, |it| it.level) - frame.level;
        let range = range(other.reach.y).max(own_range);
        let share = weights.surface;
        (place.level.lerp(level, share), own_range.lerp(range, share), weights.look)
    }
}

fn subdivisions(course: &Course) -> usize {
    let wanted = course.area / course.length() / (SPACING * SECTIONS as f32);
    let affordable = (MAX_CELLS / (course.reaches() * SECTIONS)).isqrt();
    (wanted.ceil() as usize).min(affordable).clamp(1, MAX_SUBDIVISIONS)
}

fn range(reach: f32) -> f32 {
    RANGE + RANGE_IN_REACHES * reach
}

/// A trace of foam shows the flow, and rapids add to it.
fn foam(place: &StreamPoint) -> f32 {
    (0.1 + 0.515 * place.rapids()) * (1.0 - 0.5 * place.side.powi(4))
}
