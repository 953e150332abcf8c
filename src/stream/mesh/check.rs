//! Whether a mesh can be streamed and drawn. Bevy would warn, panic or quit some frames later.

use std::ops::Range;

use bevy::{asset::RenderAssetUsages, mesh::Indices, prelude::*};

use super::{fill, values};
use crate::stream::{Stream, StreamError, Streaming};

/// The slots that are not for streams: Bevy's own buffer, and the previous positions.
const RESERVED_SLOTS: usize = 2;

pub(super) fn mesh(
    mesh: &Mesh,
    streaming: &Streaming,
    limits: &wgpu::Limits,
) -> Result<(), StreamError> {
    let vertices = vertex_count(mesh)?;
    if vertices == 0 {
        return Err(StreamError::Empty);
    }
    indices(mesh, 0..mesh.indices().map_or(0, Indices::len), vertices)?;
    let vertex_size = mesh.get_vertex_size();
    if !vertex_size.is_multiple_of(wgpu::VERTEX_ALIGNMENT) {
        return Err(StreamError::UnalignedVertex(vertex_size));
    }
    let filled = if streaming.fill_missing { fill::check(mesh)? } else { 0 };
    let will_be_filled = |stream| streaming.fill_missing && fill::can_fill(stream);
    for (stream, _) in streaming.usages.iter().filter(|(stream, _)| !will_be_filled(*stream)) {
        values::get(mesh, *stream)?;
    }
    let streams = streaming.usages.iter().filter(|(stream, _)| streaming.splits(*stream)).count();
    let slots = (limits.max_vertex_buffers as usize).saturating_sub(RESERVED_SLOTS);
    if streams > slots {
        return Err(StreamError::TooManySlots { streams, slots });
    }
    fits(vertex_size + filled, vertices, limits)
}

/// The length that all the attributes have.
pub(super) fn vertex_count(mesh: &Mesh) -> Result<usize, StreamError> {
    let in_both = mesh.asset_usage.contains(RenderAssetUsages::all());
    let attributes =
        mesh.try_attributes().ok().filter(|_| in_both).ok_or(StreamError::NotInBothWorlds)?;
    let mut vertices = None;
    for (attribute, values) in attributes {
        let (len, vertices) = (values.len(), *vertices.get_or_insert(values.len()));
        if len != vertices {
            let stream = Stream::Attribute(*attribute);
            return Err(StreamError::UnequalLengths { stream, len, vertices });
        }
    }
    Ok(vertices.unwrap_or(0))
}

pub(super) fn resize(
    mesh: &Mesh,
    vertices: usize,
    index_count: usize,
    limits: &wgpu::Limits,
) -> Result<(), StreamError> {
    if vertex_count(mesh)? != vertices && mesh.has_morph_targets() {
        return Err(StreamError::Morphed);
    }
    if vertices == 0 {
        return Err(StreamError::Empty);
    }
    if index_count > 0 {
        let old = values::get(mesh, Stream::Indices)?.raw();
        fits(old.size as u64, index_count, limits)?;
        indices(mesh, 0..index_count.min(old.len()), vertices)?;
    }
    fits(mesh.get_vertex_size(), vertices, limits)
}

fn fits(size: u64, count: usize, limits: &wgpu::Limits) -> Result<(), StreamError> {
    let (bytes, limit) = (size.saturating_mul(count as u64), limits.max_buffer_size);
    if bytes > limit {
        return Err(StreamError::TooLarge { bytes, limit });
    }
    Ok(())
}

/// Checks those of the mesh's indices that are in `range`.
pub(super) fn indices(
    mesh: &Mesh,
    range: Range<usize>,
    vertices: usize,
) -> Result<(), StreamError> {
    // In a strip, the largest value starts a new strip.
    let strip = mesh.primitive_topology().is_strip();
    let bad = match mesh.indices() {
        Some(Indices::U16(indices)) => {
            first_bad_index(&indices[range.clone()], strip.then_some(u16::MAX), vertices)
        }
        Some(Indices::U32(indices)) => {
            first_bad_index(&indices[range.clone()], strip.then_some(u32::MAX), vertices)
        }
        None => None,
    };
    bad.map_or(Ok(()), |(at, index)| {
        Err(StreamError::IndexOutOfRange { index, at: range.start + at, vertices })
    })
}

/// The place and value of the first index that is neither a vertex nor `restart`.
#[inline(always)]
pub(in crate::stream) fn first_bad_index<T: Copy + Eq + Into<u32>>(
    indices: &[T],
    restart: Option<T>,
    vertices: usize,
) -> Option<(usize, usize)> {
    let vertices = u32::try_from(vertices).unwrap_or(u32::MAX);
    let is_bad = |index: T| (index.into() >= vertices) & (Some(index) != restart);
    // Without an early exit this pass vectorises, and the indices are nearly always valid.
    if !indices.iter().fold(false, |bad, &index| bad | is_bad(index)) {
        return None;
    }
    indices.iter().position(|&index| is_bad(index)).map(|at| (at, indices[at].into() as usize))
}
