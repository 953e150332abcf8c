//! Everything that the streaming layer refuses.

use std::ops::Range;

use bevy::{asset::UntypedAssetId, prelude::*};
use wgpu::{PrimitiveTopology, TextureDimension, TextureFormat};

use super::{MAX_BATCH_INDICES, MAX_BATCH_VERTICES, Stream};

/// Why a request was refused. A refused request changes nothing.
#[derive(thiserror::Error, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum StreamError {
    #[error("{0} is not loaded")]
    NotLoaded(UntypedAssetId),
    #[error("the asset's data must stay in both worlds: give it `RenderAssetUsages::default()`")]
    NotInBothWorlds,
    #[error("{0} is not streamed: call `MeshStreams::start` first")]
    NotStreamed(AssetId<Mesh>),
    #[error("the mesh has no vertices")]
    Empty,
    #[error("the mesh has no {0}")]
    Missing(Stream),
    #[error("{stream} has {len} values, but the mesh has {vertices} vertices")]
    UnequalLengths { stream: Stream, len: usize, vertices: usize },
    #[error("index {index}, at {at}, is past the mesh's {vertices} vertices")]
    IndexOutOfRange { index: usize, at: usize, vertices: usize },
    #[error("a vertex of {0} bytes cannot be drawn: its attributes must add up to a multiple of 4")]
    UnalignedVertex(u64),
    #[error(
        "{streams} attributes are streamed, but this device has slots for {slots}: stream fewer, or use `Streaming::interleaved`"
    )]
    TooManySlots { streams: usize, slots: usize },
    #[error("{bytes} bytes do not fit in one buffer of this device, which holds {limit}")]
    TooLarge { bytes: u64, limit: u64 },
    #[error("{0} is immutable: stream it as `occasional` or `per_frame` to write to it")]
    Immutable(Stream),
    #[error("{0} is per-frame, so it is replaced whole: edit `..`, or stream it as `occasional`")]
    PartialWrite(Stream),
    #[error("{0} cannot be edited twice at once")]
    Aliased(Stream),
    #[error("the data holds `{stored}`, not `{asked}`")]
    WrongType { stored: &'static str, asked: &'static str },
    #[error("normals can be computed for a triangle list, and this mesh is a {0:?}")]
    NotTriangles(PrimitiveTopology),
    #[error("{count} indices or vertices do not make whole primitives of a {topology:?}")]
    PartialPrimitive { count: usize, topology: PrimitiveTopology },
    #[error(
        "a batch has {vertices} vertices and {indices} indices, and may have {MAX_BATCH_VERTICES} and {MAX_BATCH_INDICES}"
    )]
    BatchTooLarge { vertices: usize, indices: usize },
    #[error("`{name}` cannot be the vertex of a batch: it must {rule}")]
    BadVertexType { name: &'static str, rule: &'static str },
    #[error("a mesh with morph targets cannot change its number of vertices: replace it")]
    Morphed,
    #[error("the asset has no data on the CPU: make it with contents, and not by size alone")]
    NoData,
    #[error("this frame's batches have been taken: submit them before `StreamSystems::Batches`")]
    TooLate,
    #[error("the asset's GPU usage must include `COPY_DST`")]
    NotWritable,
    #[error(
        "only 2D images of plain colour texels can be streamed, and this one is {dimension:?} of {format:?}"
    )]
    UnsupportedImage { dimension: TextureDimension, format: TextureFormat },
    #[error(
        "mip levels cannot be computed for {0:?}: use a format of 8- or 16-bit norms, or of floats"
    )]
    UnfilterableImage(TextureFormat),
    #[error("the image has {len} bytes of data, but its size, layers and mip levels need {needed}")]
    ShortImage { len: usize, needed: usize },
    #[error("a texel of {format:?} cannot be taken as `{asked}`")]
    WrongTexel { format: TextureFormat, asked: &'static str },
    #[error("{rect:?} of layer {layer} is not within the image's {size} texels and layers")]
    OutsideImage { rect: URect, layer: u32, size: UVec3 },
    #[error("the range {range:?} is not within 0..{len}")]
    OutOfBounds { range: Range<usize>, len: usize },
    #[error(
        "the data could not be read back: the mesh changed shape, the device is lost, or its buffer forbids copies"
    )]
    Unreadable,
}
