//! The copies that a frame asks of the render node.

use std::ops::Range;

use bevy::{mesh::MeshVertexAttributeId, prelude::*, render::storage::ShaderBuffer};

use super::{
    readback::ReadbackSender,
    ring::{Chunk, Staged},
};

/// A buffer, or a mesh's part of one. The render world resolves it to a GPU buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::stream) enum Target {
    /// One split attribute.
    Split(AssetId<Mesh>, MeshVertexAttributeId),
    /// Bevy's interleaved vertices.
    Vertices(AssetId<Mesh>),
    Indices(AssetId<Mesh>),
    Buffer(AssetId<ShaderBuffer>),
}

impl Target {
    pub fn mesh(self) -> Option<AssetId<Mesh>> {
        match self {
            Self::Split(mesh, _) | Self::Vertices(mesh) | Self::Indices(mesh) => Some(mesh),
            Self::Buffer(_) => None,
        }
    }
}

/// A rectangle of one mip level of one layer.
#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct TextureRegion {
    pub image: AssetId<Image>,
    pub format: wgpu::TextureFormat,
    pub layer: u32,
    pub level: u32,
    pub rect: URect,
}

/// How much of a mesh of transient batches is in use in this frame.
#[derive(Clone, Copy)]
pub(in crate::stream) struct PageDraw {
    pub entity: Entity,
    pub mesh: AssetId<Mesh>,
    pub indices: u32,
    pub centre: Vec3,
}

/// Bytes of a [`Target`]. Both ends are multiples of 4.
#[derive(Clone, Debug)]
pub(in crate::stream) struct BufferRange {
    pub target: Target,
    pub bytes: Range<u64>,
}

/// One thing for the render node to do.
pub(in crate::stream) enum Op {
    Write {
        from: Staged,
        to: BufferRange,
    },
    WriteImage {
        from: Staged,
        row_pitch: u32,
        to: TextureRegion,
    },
    Copy {
        from: BufferRange,
        to: BufferRange,
    },
    Read {
        from: BufferRange,
        sender: ReadbackSender,
    },
    /// Give these vertices no motion vectors of their own in this frame.
    CutMotion(AssetId<Mesh>, Range<usize>),
}

impl Op {
    pub fn written_mesh(&self) -> Option<AssetId<Mesh>> {
        match self {
            Self::Write { to, .. } | Self::Copy { to, .. } => to.target.mesh(),
            _ => None,
        }
    }
}

/// What one frame hands to the render node, which runs the ops in order.
#[derive(Resource, Default)]
pub(in crate::stream) struct UploadFrame {
    pub chunks: Vec<Chunk>,
    pub ops: Vec<Op>,
    pub pages: Vec<PageDraw>,
}
