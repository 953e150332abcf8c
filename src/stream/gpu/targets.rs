//! Finds the buffer or texture that an op names.
//!
//! The GPU's copy may lack the bytes, after a stock edit too late in the frame for Bevy to notice, or
//! while `RenderAssetBytesPerFrame` holds an asset back. Then the op is skipped, and its data is
//! sent again in a later frame.

use std::ops::Range;

use bevy::{
    ecs::system::SystemParam,
    platform::collections::HashSet,
    prelude::*,
    render::{
        mesh::allocator::{ElementClass, MeshAllocationKey, MeshAllocator},
        render_asset::RenderAssets,
        render_resource::{Buffer, BufferUsages},
        slab_allocator::SlabItemLayout,
        storage::{GpuShaderBuffer, ShaderBuffer},
        texture::GpuImage,
    },
};
use wgpu::{Extent3d, Origin3d, TexelCopyTextureInfo, TextureUsages};

use super::residents::Residents;
use crate::stream::upload::{Patch, Span, Target};

/// Writes that found nothing to write to. Bevy may be holding an older copy, so they are made again.
#[derive(Resource, Default)]
pub(super) struct Missed {
    /// Of the largest level, from which the others follow.
    pub patches: Vec<Patch>,
    pub buffers: HashSet<AssetId<ShaderBuffer>>,
}

#[derive(SystemParam)]
pub(super) struct Targets<'w> {
    pub residents: ResMut<'w, Residents>,
    allocator: Res<'w, MeshAllocator>,
    buffers: Res<'w, RenderAssets<GpuShaderBuffer>>,
    images: Res<'w, RenderAssets<GpuImage>>,
    missed: ResMut<'w, Missed>,
}

impl Targets<'_> {
    /// The buffer behind a span, and the span's bytes in it.
    pub fn read_from(&self, span: &Span) -> Option<(&Buffer, Range<u64>)> {
        self.find(span, BufferUsages::COPY_SRC)
    }

    /// As [`read_from`](Self::read_from), and notes the write.
    pub fn write_to(&mut self, span: &Span) -> Option<(&Buffer, Range<u64>)> {
        let found =
            |targets: &Self| targets.find(span, BufferUsages::COPY_DST).map(|(_, bytes)| bytes);
        match span.target {
            Target::Block(mesh, _) => {
                let (bytes, slab) = (found(self)?, self.residents.homes[&mesh].slab);
                let blocks = self.residents.slabs.get_mut(&slab)?;
                blocks.wrote(bytes.clone());
                Some((&blocks.buffer, bytes))
            }
            Target::Buffer(buffer) if found(self).is_none() => {
                self.missed.buffers.insert(buffer);
                None
            }
            _ => self.find(span, BufferUsages::COPY_DST),
        }
    }

    pub fn write_to_image(
        &mut self,
        patch: &Patch,
    ) -> Option<(TexelCopyTextureInfo<'_>, Extent3d)> {
        let Patch { image, format, layer, level, rect } = *patch;
        let fits = |image: &&GpuImage| {
            let descriptor = &image.texture_descriptor;
            let holds = |size: Extent3d| {
                rect.max.x <= size.width
                    && rect.max.y <= size.height
                    && layer < size.depth_or_array_layers
            };
            descriptor.format == format
                && descriptor.usage.contains(TextureUsages::COPY_DST)
                && descriptor.mip_level_size(level).is_some_and(holds)
        };
        let Some(image) = self.images.get(image).filter(fits) else {
            self.missed.patches.extend((level == 0).then_some(*patch));
            return None;
        };
        let origin = Origin3d { x: rect.min.x, y: rect.min.y, z: layer };
        let extent =
            Extent3d { width: rect.width(), height: rect.height(), depth_or_array_layers: 1 };
        Some((
            TexelCopyTextureInfo { mip_level: level, origin, ..image.texture.as_image_copy() },
            extent,
        ))
    }

    fn find(&self, span: &Span, usage: BufferUsages) -> Option<(&Buffer, Range<u64>)> {
        let (buffer, share) = match span.target {
            Target::Block(mesh, attribute) => {
                let home = self.residents.homes.get(&mesh)?;
                let blocks = &self.residents.slabs[&home.slab];
                (&blocks.buffer, blocks.locate(attribute, &home.vertices)?)
            }
            Target::Vertices(mesh) => self.share(mesh, ElementClass::Vertex)?,
            Target::Indices(mesh) => self.share(mesh, ElementClass::Index)?,
            Target::Buffer(buffer) => {
                self.buffers.get(buffer).map(|gpu| (&gpu.buffer, 0..gpu.buffer.size()))?
            }
        };
        let bytes = share.start + span.bytes.start..share.start + span.bytes.end;
        // Slabs pad each mesh to whole words.
        let fits = bytes.end <= share.end.next_multiple_of(4).min(buffer.size());
        (fits && !bytes.is_empty() && buffer.usage().contains(usage)).then_some((buffer, bytes))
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
