//! Turns a frame's edits into uploads.

use std::ops::Range;

use bevy::prelude::*;

use super::{
    check,
    state::{GpuCopies, GpuCopy, StreamedMesh, StreamedMeshes},
    values,
};
use crate::stream::{
    Stream, StreamError, Streaming,
    ranges::RangeSet,
    upload::{BufferRange, Packed, RawSlice, ReadbackLayout, Target, Uploads},
};

/// A stream was edited through [`MeshStreams`](super::MeshStreams), which raises no `AssetEvent`.
///
/// It is written in [`StreamSystems::Stage`](crate::stream::StreamSystems::Stage), once for each
/// stream. Read it to rebuild a collider or a cache.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct MeshEdited {
    /// The mesh.
    pub mesh: AssetId<Mesh>,
    /// What was edited.
    pub stream: Stream,
    /// The smallest range that holds all of the frame's edits.
    pub range: Range<usize>,
}

impl MeshEdited {
    /// Whether its triangles have moved.
    pub(crate) fn is_of_shape(&self) -> bool {
        [Mesh::ATTRIBUTE_POSITION.into(), Stream::Indices].contains(&self.stream)
    }
}

pub(super) fn stage(
    meshes: Res<Assets<Mesh>>,
    streamed: ResMut<StreamedMeshes>,
    mut uploads: ResMut<Uploads>,
    mut edited: MessageWriter<MeshEdited>,
    mut vertices: Local<RangeSet>,
) {
    let streamed = streamed.into_inner();
    uploads.recheck_device();
    redo_from_resent_sources(streamed);
    for (&id, state) in &mut streamed.meshes {
        let mut changed = state.full_upload;
        for (changes, &(stream, _)) in state.changes.iter_mut().zip(&state.streaming.usages) {
            changed |= !changes.dirty.is_empty();
            if let Some(range) = changes.edited.take() {
                edited.write(MeshEdited { mesh: id, stream, range });
            }
        }
        if changed
            && let Some(mesh) = meshes.get(id)
            && let Err(error) = stage_mesh(id, mesh, state, &mut uploads, &mut vertices)
        {
            error!("streamed mesh {id}: {error}");
        }
    }
    streamed.after_writes.drain(..).for_each(|op| uploads.push(op));
}

fn stage_mesh(
    id: AssetId<Mesh>,
    mesh: &Mesh,
    state: &mut StreamedMesh,
    uploads: &mut Uploads,
    vertices: &mut RangeSet,
) -> Result<(), StreamError> {
    // An edit through `Assets::get_mut` may have left the mesh invalid.
    let count = check::vertex_count(mesh);
    if std::mem::take(&mut state.full_upload) || count.is_err() {
        state.changes.iter_mut().for_each(|changes| changes.dirty.clear());
        uploads.count(full_upload_bytes(mesh, &state.streaming, count?));
        return Ok(());
    }
    let (count, mut result) = (count?, Ok(()));
    for (changes, &(stream, _)) in state.changes.iter_mut().zip(&state.streaming.usages) {
        if state.streaming.interleaves(stream) {
            changes.dirty.drain(count).for_each(|range| vertices.insert(range));
        } else {
            result = result.and(stage_stream(id, mesh, stream, &mut changes.dirty, uploads));
        }
    }
    if !vertices.is_empty() {
        let fields: Vec<_> = mesh.attributes().map(|(_, values)| values::raw(values)).collect();
        for range in vertices.drain(count) {
            uploads.write(&Packed::Fields(&fields), range, Target::Vertices(id), 0);
        }
    }
    result
}

/// Stages the edits to a split attribute or to the indices. An index that is out of range is
/// uploaded all the same, since the CPU's copy has it, and reported.
pub(super) fn stage_stream(
    id: AssetId<Mesh>,
    mesh: &Mesh,
    stream: Stream,
    dirty: &mut RangeSet,
    uploads: &mut Uploads,
) -> Result<(), StreamError> {
    let field = values::get(mesh, stream).map_or(RawSlice::new::<u8>(&[]), |values| values.raw());
    let mut result = Ok(());
    for range in dirty.drain(field.len()) {
        if let Stream::Attribute(attribute) = stream {
            uploads.write(&Packed::Fields(&[field]), range, Target::Split(id, attribute.id), 0);
        } else {
            result = result
                .and_then(|()| check::indices(mesh, range.clone(), check::vertex_count(mesh)?));
            let words = range.start * field.size / 4..(range.end * field.size).div_ceil(4);
            uploads.write(&Packed::Words(field.bytes), words, Target::Indices(id), 0);
        }
    }
    result
}

/// The bytes in a full upload: Bevy's vertices and indices, and the split attributes.
fn full_upload_bytes(mesh: &Mesh, streaming: &Streaming, vertices: usize) -> usize {
    let split = mesh.attributes().filter(|(attribute, _)| streaming.splits((**attribute).into()));
    let split: u64 = split.map(|(attribute, _)| attribute.format.size()).sum();
    (mesh.get_vertex_size() + split) as usize * vertices
        + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len)
}

/// The bytes that the GPU draws `range` of a stream from, and where its values lie in them.
pub(super) fn locate(
    id: AssetId<Mesh>,
    mesh: &Mesh,
    streaming: &Streaming,
    stream: Stream,
    range: Range<usize>,
) -> Result<(BufferRange, ReadbackLayout), StreamError> {
    let size = values::get(mesh, stream)?.raw().size;
    let (target, stride, offset) = match stream {
        Stream::Indices => (Target::Indices(id), size, 0),
        Stream::Attribute(attribute) if streaming.splits(stream) => {
            (Target::Split(id, attribute.id), size.next_multiple_of(4), 0)
        }
        Stream::Attribute(attribute) => {
            let before = mesh.attributes().take_while(|(other, _)| other.id != attribute.id);
            let offset: u64 = before.map(|(other, _)| other.format.size()).sum();
            (Target::Vertices(id), mesh.get_vertex_size() as usize, offset as usize)
        }
    };
    let (start, end) = (range.start * stride, range.end * stride);
    let bytes = (start - start % 4) as u64..end.next_multiple_of(4) as u64;
    let layout = ReadbackLayout { skip: start % 4 + offset, stride, count: range.len() };
    Ok((BufferRange { target, bytes }, layout))
}

/// Uploads the results of GPU copies if any source gets a full upload, since the GPU would copy
/// that source as it ends the frame. Copies can feed each other, so all are uploaded. Last frame's
/// count too, since Bevy sees a late `Assets::get_mut` a frame later.
fn redo_from_resent_sources(streamed: &mut StreamedMeshes) {
    let StreamedMeshes { meshes, copies: GpuCopies { this_frame, last_frame, .. }, .. } = streamed;
    let copies = this_frame.iter().chain(&*last_frame);
    if copies.clone().any(|copy| meshes.get(&copy.source).is_none_or(|source| source.full_upload)) {
        for GpuCopy { target: (mesh, stream), range, .. } in copies {
            if let Some(mesh) = meshes.get_mut(mesh)
                && let Some((index, _)) = mesh.streaming.find(*stream)
            {
                mesh.changes[index].dirty.insert(range.clone());
            }
        }
        this_frame.clear();
    }
    last_frame.clear();
    std::mem::swap(this_frame, last_frame);
}
