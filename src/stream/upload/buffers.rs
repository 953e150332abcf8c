//! Creates and copies GPU buffers.

use std::ops::Range;

use wgpu::{Buffer, BufferDescriptor, BufferUsages, CommandEncoder, Device};

/// A buffer with `MAP_WRITE` usage starts mapped.
pub(crate) fn create_buffer(
    device: &Device,
    label: &str,
    size: u64,
    usage: BufferUsages,
) -> Buffer {
    let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
    device.create_buffer(&BufferDescriptor { label: Some(label), size, usage, mapped_at_creation })
}

/// Fills `bytes` of `target` with those of `source` from `offset` on.
pub(crate) fn copy_bytes(
    encoder: &mut CommandEncoder,
    source: &Buffer,
    offset: u64,
    target: &Buffer,
    bytes: Range<u64>,
) {
    encoder.copy_buffer_to_buffer(source, offset, target, bytes.start, bytes.end - bytes.start);
}
