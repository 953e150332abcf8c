//! What streaming cost in the last frame.

use std::time::Duration;

use bevy::{diagnostic::DiagnosticPath, prelude::*};

use super::ops::Target;

pub(crate) const UPLOADED_BYTES: DiagnosticPath =
    DiagnosticPath::const_new("stream/uploaded_bytes");
pub(crate) const CPU_TIME: DiagnosticPath = DiagnosticPath::const_new("stream/cpu_time");

/// The figures of the last frame to reach [`StreamSystems::Report`](crate::stream::StreamSystems).
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamStats {
    /// Bytes sent to the GPU. A streamed mesh that is new, or changed the stock way, counts whole.
    pub uploaded_bytes: u64,
    /// The parts of that.
    pub by_stream: StreamBytes,
    /// The transient batches that were submitted.
    pub batches: usize,
    /// The time spent copying into the staging ring.
    pub staging_time: Duration,
    /// The memory of the staging ring.
    pub staging_bytes: u64,
    /// The chunks that the ring has.
    pub chunks: usize,
    /// Those of them that are being filled, or that the GPU has not finished with.
    pub busy_chunks: usize,
    /// The GPU memory of split attributes and their previous positions, a frame or two ago.
    pub resident_bytes: u64,
}

/// A frame's uploaded bytes, by where they went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamBytes {
    /// To the slot of split positions.
    pub positions: u64,
    /// To that of split normals.
    pub normals: u64,
    /// To those of any other split attributes.
    pub attributes: u64,
    /// Interleaved vertices, those of batches, and meshes that went whole.
    pub vertices: u64,
    /// To index buffers.
    pub indices: u64,
    /// Texels, with their mips.
    pub images: u64,
    /// To shader buffers.
    pub buffers: u64,
}

impl StreamBytes {
    /// Each with a label.
    pub fn named(&self) -> [(&'static str, u64); 7] {
        [
            ("Positions", self.positions),
            ("Normals", self.normals),
            ("Other attributes", self.attributes),
            ("Whole vertices", self.vertices),
            ("Indices", self.indices),
            ("Images", self.images),
            ("Buffers", self.buffers),
        ]
    }

    pub(super) fn of(&mut self, target: Target) -> &mut u64 {
        match target {
            Target::Split(_, id) if id == Mesh::ATTRIBUTE_POSITION.id => &mut self.positions,
            Target::Split(_, id) if id == Mesh::ATTRIBUTE_NORMAL.id => &mut self.normals,
            Target::Split(..) => &mut self.attributes,
            Target::Vertices(_) => &mut self.vertices,
            Target::Indices(_) => &mut self.indices,
            Target::Buffer(_) => &mut self.buffers,
        }
    }
}
