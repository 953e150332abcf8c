//! Streams a `ShaderBuffer`, which is how a Bevy material reads per-instance data.

use bevy::{
    asset::RenderAssetUsages, ecs::system::SystemParam, platform::collections::HashMap, prelude::*,
    render::storage::ShaderBuffer,
};
use bytemuck::Pod;

use super::{
    StreamError, StreamSystems,
    ranges::{self, RangeSet},
    upload::{Packed, Target, Uploads},
};

pub(super) fn plugin(app: &mut App) {
    let any_edited = |edited: Res<EditedBuffers>| !edited.0.is_empty();
    app.init_resource::<EditedBuffers>()
        .add_systems(Last, stage.run_if(any_edited).in_set(StreamSystems::Stage));
}

/// The words of each buffer that are still to be uploaded.
#[derive(Resource, Default)]
struct EditedBuffers(HashMap<AssetId<ShaderBuffer>, RangeSet>);

/// Writes to a range of a `ShaderBuffer`, and uploads only that range.
///
/// For per-instance data, bind the buffer to a material with `#[storage]`, give each entity a
/// `MeshTag`, and index the buffer with `get_tag` in the shader. The `terrain` example does so.
#[derive(SystemParam)]
pub struct BufferStreams<'w> {
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    edited: ResMut<'w, EditedBuffers>,
}

impl BufferStreams<'_> {
    /// Takes the buffer to be an array of `T`, and overwrites it from element `first` on.
    ///
    /// `T` must be laid out as the shader's type is, padding included.
    pub fn write<T: Pod>(
        &mut self,
        buffer: impl Into<AssetId<ShaderBuffer>>,
        first: usize,
        values: &[T],
    ) -> Result<(), StreamError> {
        let id = buffer.into();
        let buffer = self.buffers.get_mut_untracked(id).ok_or(StreamError::NotLoaded(id.into()))?;
        if !buffer.asset_usage.contains(RenderAssetUsages::all()) {
            return Err(StreamError::NotInBothWorlds);
        }
        if !buffer.buffer_usage.contains(wgpu::BufferUsages::COPY_DST) {
            return Err(StreamError::NotWritable);
        }
        let len = uploaded_bytes(buffer).ok_or(StreamError::NoData)?.len();
        let data = &mut buffer.cast_slice_mut::<u8>().ok_or(StreamError::NoData)?[..len];
        let len = data.len().checked_div(size_of::<T>()).unwrap_or(0);
        let range = ranges::resolve(&(first..first.saturating_add(values.len())), len)?;
        let (start, end) = (range.start * size_of::<T>(), range.end * size_of::<T>());
        data[start..end].copy_from_slice(bytemuck::cast_slice(values));
        self.edited.0.entry(id).or_default().insert(start / 4..end.div_ceil(4));
        Ok(())
    }

    /// All the buffers, since a system with this parameter cannot ask for them too.
    pub fn buffers_mut(&mut self) -> &mut Assets<ShaderBuffer> {
        &mut self.buffers
    }
}

/// The CPU's bytes, as far as the GPU's buffer has room for them.
fn uploaded_bytes(buffer: &ShaderBuffer) -> Option<&[u8]> {
    let bytes = buffer.cast_slice::<u8>()?;
    Some(&bytes[..bytes.len().min(buffer.buffer_size() as usize)])
}

fn stage(
    buffers: Res<Assets<ShaderBuffer>>,
    mut edited: ResMut<EditedBuffers>,
    mut uploads: ResMut<Uploads>,
) {
    uploads.recheck_device();
    // An empty entry is kept for a frame, so a buffer written in every frame does not allocate.
    edited.0.retain(|&id, words| {
        let Some(data) = buffers.get(id).and_then(uploaded_bytes).filter(|_| !words.is_empty())
        else {
            return false;
        };
        for range in words.drain(data.len().div_ceil(4)) {
            uploads.write(&Packed::Words(data), range, Target::Buffer(id), 0);
        }
        true
    });
}
