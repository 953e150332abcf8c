//! The render node: the one place where changed bytes reach the buffers and textures that are drawn.

use std::ops::Range;

use bevy::{
    prelude::*,
    render::{
        render_resource::{Buffer, BufferUsages, CommandEncoder},
        renderer::{RenderContext, RenderDevice},
    },
};
use wgpu::{TexelCopyBufferInfo, TexelCopyBufferLayout};

use super::{split_buffer, targets::Targets};
use crate::stream::{
    limits::IDLE_FRAMES,
    upload::{Op, UploadFrame, copy_bytes},
};

/// Every op goes into one encoder, in order. `write_buffer` would run ahead of them all.
pub(super) fn upload(
    mut context: RenderContext,
    device: Res<RenderDevice>,
    frame: ResMut<UploadFrame>,
    mut targets: Targets,
    mut scratch: ResMut<Scratch>,
) {
    for blocks in targets.split_meshes.slabs.values_mut().filter(|blocks| blocks.has_motion()) {
        blocks.update_previous(&device, context.command_encoder());
    }
    let frame = frame.into_inner();
    frame.chunks.iter().for_each(|chunk| chunk.buffer.unmap());
    for op in frame.ops.drain(..) {
        let encoder = context.command_encoder();
        match op {
            Op::Write { from, to } => {
                if let Some((buffer, bytes)) = targets.write_to(&to) {
                    copy_bytes(
                        encoder,
                        &frame.chunks[from.chunk].buffer,
                        from.offset,
                        buffer,
                        bytes,
                    );
                }
            }
            Op::WriteImage { from, row_pitch, to } => {
                if let Some((texture, extent)) = targets.write_to_image(&to) {
                    let layout = TexelCopyBufferLayout {
                        offset: from.offset,
                        bytes_per_row: Some(row_pitch),
                        rows_per_image: None,
                    };
                    let source =
                        TexelCopyBufferInfo { buffer: &frame.chunks[from.chunk].buffer, layout };
                    encoder.copy_buffer_to_texture(source, texture, extent);
                }
            }
            Op::Copy { from, to } => {
                let source =
                    targets.read_from(&from).map(|(buffer, bytes)| (buffer.clone(), bytes.start));
                if let (Some((source, offset)), Some((buffer, bytes))) =
                    (source, targets.write_to(&to))
                {
                    scratch.copy(&device, encoder, &source, offset, buffer, bytes);
                }
            }
            Op::Read { from, sender } => {
                if let Some((buffer, bytes)) = targets.read_from(&from) {
                    sender.send(device.wgpu_device(), encoder, buffer, bytes);
                }
            }
            Op::CutMotion(mesh, vertices) => {
                targets.split_meshes.cut_motion(mesh, vertices, encoder);
            }
        }
    }
    frame.chunks.drain(..).for_each(|chunk| chunk.recycle(context.command_encoder()));
    scratch.age();
}

/// An intermediate buffer for copies within one buffer, which wgpu forbids.
#[derive(Resource, Default)]
pub(super) struct Scratch {
    buffer: Option<Buffer>,
    idle_frames: u64,
}

impl Scratch {
    fn copy(
        &mut self,
        device: &RenderDevice,
        encoder: &mut CommandEncoder,
        source: &Buffer,
        offset: u64,
        target: &Buffer,
        bytes: Range<u64>,
    ) {
        if source.id() != target.id() {
            return copy_bytes(encoder, source, offset, target, bytes);
        }
        let size = bytes.end - bytes.start;
        self.idle_frames = 0;
        self.buffer.take_if(|buffer| buffer.size() < size);
        let scratch = self.buffer.get_or_insert_with(|| {
            split_buffer::create(device, "stream scratch", size, BufferUsages::empty())
        });
        copy_bytes(encoder, source, offset, scratch, 0..size);
        copy_bytes(encoder, scratch, 0, target, bytes);
    }

    fn age(&mut self) {
        self.idle_frames += 1;
        self.buffer.take_if(|_| self.idle_frames > IDLE_FRAMES);
    }
}
