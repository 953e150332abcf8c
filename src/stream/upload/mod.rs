//! The main world's half of an upload: a frame's bytes, in the staging ring, and what to do with them.

mod pack;
mod readback;
mod ring;
mod stats;

use std::{ops::Range, time::Duration};

use bevy::{
    mesh::MeshVertexAttributeId,
    platform::time::Instant,
    prelude::*,
    render::renderer::{RenderDevice, RenderQueue},
};
use wgpu::WriteOnly;

pub(super) use pack::{Field, Packed};
pub use readback::StreamReadback;
pub(super) use readback::{Reply, Unpack};
use ring::Ring;
pub(super) use ring::{Chunk, Staged};
pub use stats::StreamStats;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Uploads>()
        .add_systems(First, follow_device.run_if(resource_exists_and_changed::<RenderDevice>));
    stats::plugin(app);
}

/// A buffer, or a mesh's share of one. Only the render world knows where that is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    /// The block of one split attribute.
    Block(AssetId<Mesh>, MeshVertexAttributeId),
    /// Bevy's interleaved vertices.
    Vertices(AssetId<Mesh>),
    Indices(AssetId<Mesh>),
}

/// Bytes of a [`Target`]. Both ends are multiples of 4.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub target: Target,
    pub bytes: Range<u64>,
}

/// One thing for the render node to do.
pub(super) enum Op {
    Write {
        from: Staged,
        to: Span,
    },
    Read {
        from: Span,
        reply: Reply,
    },
    /// Give the mesh no motion vectors of its own in this frame.
    CutMotion(AssetId<Mesh>),
}

/// What one frame hands to the render node, which runs the ops in order.
#[derive(Default)]
pub(super) struct Frame {
    pub chunks: Vec<Chunk>,
    pub ops: Vec<Op>,
}

/// Collects the current [`Frame`].
#[derive(Resource, Default)]
pub(super) struct Uploads {
    /// `None` without a renderer, when edits reach the CPU's copy alone.
    ring: Option<Ring>,
    ops: Vec<Op>,
    bytes: u64,
    time: Duration,
    /// From the render world, a frame late.
    pub resident_bytes: u64,
}

impl Uploads {
    pub fn limits(&self) -> Option<&wgpu::Limits> {
        self.ring.as_ref().map(Ring::limits)
    }

    pub fn push(&mut self, op: Op) {
        if self.ring.is_some() {
            self.ops.push(op);
        }
    }

    /// Counts bytes that reach the GPU without passing through the ring.
    pub fn count(&mut self, bytes: usize) {
        self.bytes += bytes as u64;
    }

    /// Uploads these elements of `source` to the same elements of `target`.
    pub fn write(&mut self, source: &Packed, elements: Range<usize>, target: Target) {
        let stride = source.stride();
        let fill = |elements, out: WriteOnly<[u8]>| source.write(elements, out);
        self.stage(elements, stride, fill, |from, elements| {
            let bytes = (elements.start * stride) as u64..(elements.end * stride) as u64;
            Op::Write { from, to: Span { target, bytes } }
        });
    }

    /// Has `fill` write the elements into the ring, and adds an `op` for each chunk that they reach.
    pub fn stage(
        &mut self,
        mut elements: Range<usize>,
        stride: usize,
        fill: impl Fn(Range<usize>, WriteOnly<[u8]>) + Sync,
        op: impl Fn(Staged, Range<usize>) -> Op,
    ) {
        let Some(ring) = &mut self.ring else { return };
        let start = Instant::now();
        while let Some((staged, done)) = ring.append(elements.clone(), stride, &fill) {
            self.bytes += (done.len() * stride) as u64;
            elements.start = done.end;
            self.ops.push(op(staged, done));
        }
        self.time += start.elapsed();
    }

    /// Ends the frame. Whatever is still in `frame` was never run, and is dropped.
    pub fn hand_over(&mut self, frame: &mut Frame) {
        frame.ops.clear();
        frame.chunks.clear();
        std::mem::swap(&mut self.ops, &mut frame.ops);
        if let Some(ring) = &mut self.ring {
            ring.hand_over(&mut frame.chunks);
        }
    }
}

/// A new device, first or after a loss, needs a new ring.
fn follow_device(mut uploads: ResMut<Uploads>, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    uploads.ring = Some(Ring::new(&device, &queue));
    uploads.ops.clear();
}
