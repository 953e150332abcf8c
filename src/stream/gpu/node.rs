//! The render node: the one place where changed bytes reach the buffers that are drawn.

use std::ops::Range;

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    render::{
        mesh::allocator::{ElementClass, MeshAllocationKey, MeshAllocator},
        render_resource::{Buffer, BufferUsages},
        renderer::{RenderContext, RenderDevice},
        slab_allocator::SlabItemLayout,
    },
};

use super::{Inbox, residents::Residents};
use crate::stream::upload::{Op, Span, Target};

/// Every op goes into one encoder, in order. `write_buffer` would run ahead of them all.
pub(super) fn upload(
    mut context: RenderContext,
    device: Res<RenderDevice>,
    mut inbox: ResMut<Inbox>,
    mut targets: Targets,
) {
    for blocks in targets.residents.slabs.values_mut().filter(|blocks| blocks.has_motion()) {
        blocks.keep_previous(&device, context.command_encoder());
    }
    let frame = &mut inbox.0;
    frame.chunks.iter().for_each(|chunk| chunk.buffer.unmap());
    for op in frame.ops.drain(..) {
        let encoder = context.command_encoder();
        match op {
            Op::Write { from, to } => {
                if let Some((buffer, bytes)) = targets.write_to(&to) {
                    let chunk = &frame.chunks[from.chunk].buffer;
                    encoder.copy_buffer_to_buffer(
                        chunk,
                        from.offset,
                        buffer,
                        bytes.start,
                        bytes.end - bytes.start,
                    );
                }
            }
            Op::Read { from, reply } => {
                if let Some((buffer, bytes)) = targets.find(&from, BufferUsages::COPY_SRC) {
                    reply.send(device.wgpu_device(), encoder, buffer, bytes);
                }
            }
            Op::CutMotion(mesh) => {
                if let Some(home) = targets.residents.homes.get(&mesh) {
                    targets.residents.slabs[&home.slab].cut_motion(&home.vertices, encoder);
                }
            }
        }
    }
    frame.chunks.drain(..).for_each(|chunk| chunk.recycle(context.command_encoder()));
}

#[derive(SystemParam)]
pub(super) struct Targets<'w> {
    residents: ResMut<'w, Residents>,
    allocator: Res<'w, MeshAllocator>,
}

impl Targets<'_> {
    /// The buffer behind a span, and the span's bytes in it.
    ///
    /// `None` if the GPU's copy does not have them. That follows a stock edit too late in the frame
    /// for Bevy to notice, and the next frame uploads the asset whole.
    fn find(&self, span: &Span, usage: BufferUsages) -> Option<(&Buffer, Range<u64>)> {
        let (buffer, share) = match span.target {
            Target::Block(mesh, attribute) => {
                let home = self.residents.homes.get(&mesh)?;
                let blocks = &self.residents.slabs[&home.slab];
                (&blocks.buffer, blocks.locate(attribute, &home.vertices)?)
            }
            Target::Vertices(mesh) => self.share(mesh, ElementClass::Vertex)?,
            Target::Indices(mesh) => self.share(mesh, ElementClass::Index)?,
        };
        let bytes = share.start + span.bytes.start..share.start + span.bytes.end;
        // Slabs pad each mesh to whole words.
        let fits = bytes.end <= share.end.next_multiple_of(4).min(buffer.size());
        (fits && !bytes.is_empty() && buffer.usage().contains(usage)).then_some((buffer, bytes))
    }

    fn write_to(&mut self, span: &Span) -> Option<(&Buffer, Range<u64>)> {
        if let Target::Block(mesh, _) = span.target {
            let (_, bytes) = self.find(span, BufferUsages::COPY_DST)?;
            let slab = self.residents.homes[&mesh].slab;
            let blocks = self.residents.slabs.get_mut(&slab)?;
            blocks.wrote(bytes.clone());
            return Some((&blocks.buffer, bytes));
        }
        self.find(span, BufferUsages::COPY_DST)
    }

    /// A mesh's bytes in one of Bevy's slabs.
    fn share(&self, mesh: AssetId<Mesh>, class: ElementClass) -> Option<(&Buffer, Range<u64>)> {
        let key = MeshAllocationKey::new(mesh, class);
        let slab = *self.allocator.key_to_slab.get(&key)?;
        let slice = self.allocator.slab_allocation_slice(&key, slab)?;
        let size = self.allocator.slabs.get(&slab)?.element_layout().size();
        Some((slice.buffer, u64::from(slice.range.start) * size..u64::from(slice.range.end) * size))
    }
}
