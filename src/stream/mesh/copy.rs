//! Copies from stream to stream, on the GPU where that saves an upload.

use std::ops::{Range, RangeBounds};

use bevy::prelude::*;

use super::{
    MeshStreams, check,
    param::{loaded, untracked},
    stage,
    state::GpuCopy,
    values,
};
use crate::stream::{
    Stream, StreamError, ranges,
    upload::{BufferRange, Op},
};

impl MeshStreams<'_> {
    /// Copies `range` of one stream to another of the same type, from `at` on. They may overlap.
    ///
    /// The CPU's copy changes at once, and the GPU's in order with the edits before and after. Between
    /// split attributes, or streamed indices in whole words, the GPU copies and nothing is uploaded.
    /// Any other source, such as a mesh that is not streamed, is uploaded like an edit.
    pub fn copy(
        &mut self,
        (source, from): (impl Into<AssetId<Mesh>>, impl Into<Stream>),
        range: impl RangeBounds<usize>,
        (target, to): (impl Into<AssetId<Mesh>>, impl Into<Stream>),
        at: usize,
    ) -> Result<(), StreamError> {
        let (source, from, target, to) = (source.into(), from.into(), target.into(), to.into());
        let (source_mesh, target_mesh) =
            (loaded(&self.meshes, source)?, loaded(&self.meshes, target)?);
        let (read, written) = (values::get(source_mesh, from)?, values::get(target_mesh, to)?);
        let ((stored, name), (asked, asked_name)) = (written.stored(), read.stored());
        if stored != asked || (to == Stream::Indices && from != to) {
            let name = if stored == asked { "indices" } else { name };
            return Err(StreamError::WrongType { stored: name, asked: asked_name });
        }
        let range = ranges::resolve(&range, read.len())?;
        let into = ranges::resolve(&(at..at.saturating_add(range.len())), written.len())?;
        let index = self.streamed.get_mut(target)?.check_write(to, &into, written.len())?;
        if to == Stream::Indices {
            check::indices(source_mesh, range.clone(), check::vertex_count(target_mesh)?)?;
        }

        let size = read.raw().size;
        let bytes = &read.raw().bytes[range.start * size..range.end * size];
        bytes.clone_into(&mut self.streamed.copies.bytes);
        let on_gpu = self.locate(source, from, range).zip(self.locate(target, to, into.clone()));
        // The lengths can differ: a two-byte attribute is padded, and a two-byte index is not.
        let len = |gpu: &BufferRange| gpu.bytes.end - gpu.bytes.start;
        if let Some((gpu_from, gpu_to)) = on_gpu.filter(|(from, to)| len(from) == len(to)) {
            self.stage_now(source, from)?;
            self.uploads.push(Op::Copy { from: gpu_from, to: gpu_to });
            let copied = GpuCopy { source, target: (target, to), range: into.clone() };
            self.streamed.copies.this_frame.push(copied);
            self.streamed.get_mut(target)?.mark_changed(index, into.clone());
        } else {
            self.streamed.get_mut(target)?.mark_dirty(index, into.clone());
        }
        let written = values::get_mut(untracked(&mut self.meshes, target)?, to)?.bytes_mut();
        written[into.start * size..into.end * size].copy_from_slice(&self.streamed.copies.bytes);
        Ok(())
    }

    /// The GPU's bytes for this range, if they hold nothing else.
    fn locate(
        &self,
        id: AssetId<Mesh>,
        stream: Stream,
        range: Range<usize>,
    ) -> Option<BufferRange> {
        if stream == Stream::Indices && !self.uploads.copies_indices {
            return None;
        }
        let streaming = self.streamed.streaming(id)?;
        streaming.find(stream).filter(|_| !streaming.interleaves(stream))?;
        let (gpu, layout) =
            stage::locate(id, self.meshes.get(id)?, streaming, stream, range).ok()?;
        (gpu.bytes.end - gpu.bytes.start == (layout.count * layout.stride) as u64).then_some(gpu)
    }

    /// Stages a stream's edits so far, so that the GPU copies what the CPU does.
    fn stage_now(&mut self, id: AssetId<Mesh>, stream: Stream) -> Result<(), StreamError> {
        self.uploads.recheck_device();
        let state = self.streamed.get_mut(id)?;
        let (index, _) = state.streaming.find(stream).ok_or(StreamError::Immutable(stream))?;
        let dirty = &mut state.changes[index].dirty;
        if let Err(error) =
            stage::stage_stream(id, loaded(&self.meshes, id)?, stream, dirty, &mut self.uploads)
        {
            error!("streamed mesh {id}: {error}");
        }
        Ok(())
    }
}
