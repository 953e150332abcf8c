//! Copies from stream to stream, on the GPU where that saves an upload.

use std::ops::{Range, RangeBounds};

use bevy::prelude::*;

use super::{
    MeshStreams, check,
    param::{loaded, untracked},
    stage,
    state::Copied,
    values,
};
use crate::stream::{
    Stream, StreamError, ranges,
    upload::{Op, Span},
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
        let index = self.streamed.get_mut(target)?.permit(to, &into, written.len())?;
        if to == Stream::Indices {
            check::indices(source_mesh, range.clone(), check::vertex_count(target_mesh)?)?;
        }

        let size = read.field().size;
        let bytes = &read.field().bytes[range.start * size..range.end * size];
        bytes.clone_into(&mut self.streamed.copies.bytes);
        let spans = self.gpu_span(source, from, range).zip(self.gpu_span(target, to, into.clone()));
        // Indices of two bytes lie closer than an attribute of two bytes does.
        let len = |span: &Span| span.bytes.end - span.bytes.start;
        if let Some((from_span, to_span)) = spans.filter(|(from, to)| len(from) == len(to)) {
            self.catch_up(source, from)?;
            self.uploads.push(Op::Copy { from: from_span, to: to_span });
            let copied = Copied { source, target: (target, to), range: into.clone() };
            self.streamed.copies.this_frame.push(copied);
            self.streamed.get_mut(target)?.changed(index, into.clone());
        } else {
            self.streamed.get_mut(target)?.wrote(index, into.clone());
        }
        let written = values::get_mut(untracked(&mut self.meshes, target)?, to)?.bytes_mut();
        written[into.start * size..into.end * size].copy_from_slice(&self.streamed.copies.bytes);
        Ok(())
    }

    /// The GPU's bytes for this range, if they hold nothing else.
    fn gpu_span(&self, id: AssetId<Mesh>, stream: Stream, range: Range<usize>) -> Option<Span> {
        if stream == Stream::Indices && !self.uploads.copies_indices {
            return None;
        }
        let streaming = self.streamed.streaming(id)?;
        streaming.find(stream).filter(|_| !streaming.interleaves(stream))?;
        let (span, unpack) =
            stage::locate(id, self.meshes.get(id)?, streaming, stream, range).ok()?;
        (span.bytes.end - span.bytes.start == (unpack.count * unpack.stride) as u64).then_some(span)
    }

    /// Stages a stream's edits so far, so that the GPU copies what the CPU does.
    fn catch_up(&mut self, id: AssetId<Mesh>, stream: Stream) -> Result<(), StreamError> {
        self.uploads.doubt_device();
        let state = self.streamed.get_mut(id)?;
        let (index, _) = state.streaming.find(stream).ok_or(StreamError::Immutable(stream))?;
        let unstaged = &mut state.changes[index].unstaged;
        if let Err(error) =
            stage::stage_stream(id, loaded(&self.meshes, id)?, stream, unstaged, &mut self.uploads)
        {
            error!("streamed mesh {id}: {error}");
        }
        Ok(())
    }
}
