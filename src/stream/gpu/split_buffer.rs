//! The split attributes of one slab of meshes: consecutive blocks of one buffer.
//!
//! A draw's base vertex offsets every slot equally, so a vertex has the same index in each block as
//! in Bevy's slab.

use std::{ops::Range, sync::Arc};

use bevy::{
    mesh::MeshVertexAttributeId,
    prelude::*,
    render::{
        render_resource::{Buffer, BufferSize, BufferSlice, BufferUsages, CommandEncoder},
        renderer::{RenderDevice, RenderQueue},
    },
};

use crate::stream::{
    Streaming, mesh,
    ranges::RangeSet,
    upload::{Packed, copy_bytes, create_buffer},
};

/// Which parts of Bevy's interleaved vertex are drawn from slots of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SplitLayout {
    pub vertex_size: u64,
    /// In the vertex's order, so positions are first if they are here.
    pub attributes: Vec<SplitAttribute>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SplitAttribute {
    pub id: MeshVertexAttributeId,
    /// Where the attribute is in Bevy's vertex.
    pub offset: u64,
    /// Its size in its block, padded as vertex fetch demands.
    pub stride: u64,
}

impl SplitLayout {
    /// `None` if there is nothing to split.
    pub fn new(mesh: &Mesh, streaming: &Streaming) -> Option<Self> {
        let mut layout = Self { vertex_size: 0, attributes: Vec::new() };
        for (attribute, _) in mesh.attributes() {
            if streaming.splits((*attribute).into()) {
                let stride = attribute.format.size().next_multiple_of(wgpu::VERTEX_ALIGNMENT);
                let offset = layout.vertex_size;
                layout.attributes.push(SplitAttribute { id: attribute.id, offset, stride });
            }
            layout.vertex_size += attribute.format.size();
        }
        (!layout.attributes.is_empty() && mesh.count_vertices() > 0).then_some(layout)
    }

    pub fn positions(&self) -> Option<SplitAttribute> {
        self.attributes.first().copied().filter(|split| split.id == Mesh::ATTRIBUTE_POSITION.id)
    }

    /// Each attribute, and where its block starts in a buffer for `capacity` vertices.
    fn blocks(&self, capacity: u64) -> impl Iterator<Item = (SplitAttribute, u64)> {
        self.attributes.iter().scan(0, move |next, split| {
            let start = std::mem::replace(next, *next + split.stride * capacity);
            Some((*split, start))
        })
    }
}

pub(super) struct SplitBuffer {
    pub layout: Arc<SplitLayout>,
    pub buffer: Buffer,
    /// In vertices.
    pub capacity: u64,
    /// Set in each frame in which a pass that draws from this slab writes motion vectors.
    pub wants_previous: bool,
    /// The positions of a frame ago.
    pub previous: Option<Buffer>,
    /// The bytes in which `previous` differs from the positions.
    moved: RangeSet,
}

impl SplitBuffer {
    /// A buffer for as many vertices as `slab` holds, with the contents of `old`.
    pub fn new(
        layout: &Arc<SplitLayout>,
        slab: &Buffer,
        old: Option<Self>,
        device: &RenderDevice,
        queue: &RenderQueue,
    ) -> Self {
        let capacity = slab.size() / layout.vertex_size;
        let size = layout.attributes.iter().map(|split| split.stride * capacity).sum();
        let buffer = create(device, "stream blocks", size, slab.usage());
        if let Some(old) = old {
            // Submitted now, or it would run after `upload_mesh`'s writes and undo them.
            let mut encoder = device.create_command_encoder(&default());
            for ((split, from), (_, to)) in layout.blocks(old.capacity).zip(layout.blocks(capacity))
            {
                let size = split.stride * old.capacity;
                encoder.copy_buffer_to_buffer(&old.buffer, from, &buffer, to, size);
            }
            queue.submit([encoder.finish()]);
        }
        let layout = layout.clone();
        Self { layout, buffer, capacity, wants_previous: false, previous: None, moved: default() }
    }

    pub fn covers(&self, slab: &Buffer) -> bool {
        self.capacity >= slab.size() / self.layout.vertex_size
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size() + self.previous.as_ref().map_or(0, |previous| previous.size())
    }

    /// The bytes of the buffer that hold an attribute of these vertices.
    pub fn locate(
        &self,
        attribute: MeshVertexAttributeId,
        vertices: &Range<u32>,
    ) -> Option<Range<u64>> {
        let (split, start) =
            self.layout.blocks(self.capacity).find(|(split, _)| split.id == attribute)?;
        let offset = |vertex: u32| start + u64::from(vertex) * split.stride;
        Some(offset(vertices.start)..offset(vertices.end))
    }

    /// What to bind to an attribute's slot.
    pub fn block(&self, attribute: MeshVertexAttributeId) -> Option<BufferSlice<'_>> {
        Some(self.buffer.slice(self.locate(attribute, &(0..self.capacity as u32))?))
    }

    /// Uploads a mesh that was just allocated at `vertices`. This runs before the node's ops.
    pub fn upload_mesh(&mut self, mesh: &Mesh, vertices: &Range<u32>, queue: &RenderQueue) {
        for (attribute, values) in mesh.attributes() {
            if let Some(bytes) = self.locate(attribute.id, vertices)
                && let Some(size) = BufferSize::new(bytes.end - bytes.start)
                && let Some(mut view) = queue.write_buffer_with(&self.buffer, bytes.start, size)
            {
                Packed::Fields(&[mesh::raw(values)]).write(0..vertices.len(), view.slice(..));
                self.mark_written(bytes);
            }
        }
    }

    /// Notes a write to these bytes of the buffer.
    pub fn mark_written(&mut self, bytes: Range<u64>) {
        if self.previous.as_ref().is_some_and(|previous| bytes.start < previous.size()) {
            self.moved.insert(bytes.start as usize..bytes.end as usize);
        }
    }

    /// Whether [`update_previous`](Self::update_previous) has anything to do.
    pub fn has_motion(&self) -> bool {
        self.wants_previous || self.previous.is_some()
    }

    /// Brings the previous positions up to date, ahead of a frame's writes, or frees them.
    pub fn update_previous(&mut self, device: &RenderDevice, encoder: &mut CommandEncoder) {
        let wanted = std::mem::take(&mut self.wants_previous);
        let Some(positions) = self.layout.positions().filter(|_| wanted) else {
            self.previous = None;
            return self.moved.clear();
        };
        let size = positions.stride * self.capacity;
        let previous = self.previous.get_or_insert_with(|| {
            self.moved.insert(0..size as usize);
            create(device, "stream previous positions", size, BufferUsages::VERTEX)
        });
        for bytes in self.moved.drain(size as usize) {
            let bytes = bytes.start as u64..bytes.end as u64;
            copy_bytes(encoder, &self.buffer, bytes.start, previous, bytes);
        }
    }

    /// Makes these vertices' previous positions their present ones.
    pub fn cut_motion(&self, vertices: &Range<u32>, encoder: &mut CommandEncoder) {
        if let (Some(previous), Some(bytes)) =
            (&self.previous, self.locate(Mesh::ATTRIBUTE_POSITION.id, vertices))
        {
            copy_bytes(encoder, &self.buffer, bytes.start, previous, bytes);
        }
    }
}

pub(super) fn create(device: &RenderDevice, label: &str, size: u64, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    create_buffer(device.wgpu_device(), label, size, usage).into()
}
