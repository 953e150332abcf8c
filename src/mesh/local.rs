//! Tells our material what modifiers and the game's own waves do at each vertex.
//!
//! Every lit mesh has the attribute, so that the first modifier needs no new pipeline. It is zero
//! where they do nothing, and is uploaded only where it is not, or has just ceased to be.

use bevy::{math::DVec2, prelude::*};

use super::format::{ATTRIBUTE_LOCAL, MeshFormat};
use crate::{
    body::{Batch, BodyFrame, Sample, Slopes},
    parallel,
    stream::{MeshStreams, StreamError},
};

/// The slope and the speed that 1 stands for. `water.wesl` has the same.
const MAX_SLOPE: f32 = 8.0;
const MAX_SPEED: f32 = 64.0;

/// Vertices to a run, in a mesh that has no tiles.
const RUN: usize = 256;

/// Vertices that are sampled together.
const BATCH: usize = 32;

/// What one mesh's attribute holds.
#[derive(Default)]
pub(super) struct LocalAttribute {
    /// For each run of vertices: whether it was not all zero before the last write, and after.
    runs: Vec<[bool; 2]>,
}

impl LocalAttribute {
    /// Brings it up to date with the mesh's positions, which are measured from `origin`.
    ///
    /// `spacing` gives the metres between the vertices of a run, or `None` for one that is not drawn.
    pub fn update(
        &mut self,
        frame: &BodyFrame,
        (mesh, format, origin): (&Handle<Mesh>, MeshFormat, DVec2),
        spacing: impl Fn(usize) -> Option<f32> + Sync,
        (streams, values): (&mut MeshStreams, &mut Vec<[u32; 3]>),
    ) -> Result<(), StreamError> {
        if !format.has_local
            || (frame.local.is_empty() && self.runs.iter().all(|[_, is_used]| !is_used))
        {
            return Ok(());
        }
        let positions = streams.get::<Vec3>(mesh, Mesh::ATTRIBUTE_POSITION)?;
        let (count, len) = (positions.len(), format.tiling.map_or(RUN, |_| format.tile_vertices()));
        let slopes = if format.normals == Slopes::None { Slopes::Coarse } else { Slopes::None };
        self.runs.resize(count.div_ceil(len), [false; 2]);
        values.resize(values.len().max(count), [0; 3]);
        let is_parallel = self.runs.iter().filter(|[_, was_used]| *was_used).count() > 8;
        let jobs =
            positions.chunks(len).zip(values.chunks_mut(len)).zip(&mut self.runs).enumerate();
        parallel::for_each(is_parallel, jobs, |(index, ((positions, values), run))| {
            let spacing = spacing(index).filter(|_| frame.local.covers(area_of(positions, origin)));
            *run = [run[1], spacing.is_some()];
            match spacing {
                Some(spacing) => fill(frame, (positions, origin), spacing, slopes, values),
                None if run[0] => values.fill([0; 3]),
                None => {}
            }
        });
        for (index, _) in self.runs.iter().enumerate().filter(|(_, run)| run.contains(&true)) {
            let run = index * len..count.min((index + 1) * len);
            streams.edit(mesh, ATTRIBUTE_LOCAL, run.clone())?.copy_from_slice(&values[run]);
        }
        Ok(())
    }
}

fn area_of(positions: &[Vec3], origin: DVec2) -> Rect {
    let Rect { min, max } =
        positions.iter().fold(Rect::EMPTY, |area, at| area.union_point(at.xz()));
    Rect { min: (min.as_dvec2() + origin).as_vec2(), max: (max.as_dvec2() + origin).as_vec2() }
}

fn fill(
    frame: &BodyFrame,
    (positions, origin): (&[Vec3], DVec2),
    spacing: f32,
    slopes: Slopes,
    values: &mut [[u32; 3]],
) {
    let mut samples = [Sample::flat(origin); BATCH];
    for (positions, values) in positions.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
        let samples = &mut samples[..positions.len()];
        samples.iter_mut().zip(positions).for_each(|(sample, at)| {
            *sample = Sample { spacing, ..Sample::flat(at.xz().as_dvec2() + origin) }
        });
        frame.local.sample(&mut Batch { samples, stream: &[], slopes, except: None });
        for (value, sample) in values.iter_mut().zip(&*samples) {
            let slope =
                if slopes == Slopes::None { Vec2::ZERO } else { sample.base.slope / MAX_SLOPE };
            let pairs = [
                slope,
                sample.flow / MAX_SPEED,
                Vec2::new(1.0 - sample.gains.modified, sample.foam),
            ];
            *value = bytemuck::cast(
                pairs.map(|pair| (pair * f32::from(i16::MAX)).as_i16vec2().to_array()),
            );
        }
    }
}
