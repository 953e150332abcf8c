//! Finds the buffer or texture that an op names.
//!
//! The GPU's copy may be missing or too small, after an `Assets::get_mut` too late in the frame for
//! Bevy to notice, or while `RenderAssetBytesPerFrame` holds an asset back. Then the op is skipped,
//! and its data is sent again in a later frame.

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

use super::split_meshes::SplitMeshes;
use crate::stream::upload::{BufferRange, Target, TextureRegion};

/// Writes whose target was not on the GPU. They are retried, as Bevy may upload an older copy.
#[derive(Resource, Default)]
pub(super) struct MissedWrites {
    /// Regions of mip level 0, from which the other levels are recomputed.
    pub regions: Vec<TextureRegion>,
    pub buffers: HashSet<AssetId<ShaderBuffer>>,
}

#[derive(SystemParam)]
pub(super) struct Targets<'w> {
    pub split_meshes: ResMut<'w, SplitMeshes>,
    allocator: Res<'w, MeshAllocator>,
    buffers: Res<'w, RenderAssets<GpuShaderBuffer>>,
    images: Res<'w, RenderAssets<GpuImage>>,
    missed: ResMut<'w, MissedWrites>,
}

impl Targets<'_> {
    /// The buffer behind a range, and the range's bytes in it.
    pub fn read_from(&self, range: &BufferRange) -> Option<(&Buffer, Range<u64>)> {
        self.find(range, BufferUsages::COPY_SRC)
    }

    /// As [`read_from`](Self::read_from), and notes the write.
    pub fn write_to(&mut self, range: &BufferRange) -> Option<(&Buffer, Range<u64>)> {
        let found =
            |targets: &Self| targets.find(range, BufferUsages::COPY_DST).map(|(_, bytes)| bytes);
        match range.target {
            Target::Split(mesh, _) => {
                let (bytes, slab) = (found(self)?, self.split_meshes.allocations[&mesh].slab);
                let blocks = self.split_meshes.slabs.get_mut(&slab)?;
                blocks.mark_written(bytes.clone());
                Some((&blocks.buffer, bytes))
            }
            Target::Buffer(buffer) if found(self).is_none() => {
                self.missed.buffers.insert(buffer);
                None
            }
            _ => self.find(range, BufferUsages::COPY_DST),
        }
    }

    pub fn write_to_image(
        &mut self,
        region: &TextureRegion,
    ) -> Option<(TexelCopyTextureInfo<'_>, Extent3d)> {
        let TextureRegion { image, format, layer, level, rect } = *region;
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
            self.missed.regions.extend((level == 0).then_some(*region));
            return None;
        };
        let origin = Origin3d { x: rect.min.x, y: rect.min.y, z: layer };
        let extent =
            Extent3d { width: rect.width(), height: rect.height(), depth_or_array_layers: 1 };
        let texture = image.texture.as_image_copy();
        Some((TexelCopyTextureInfo { mip_level: level, origin, ..texture }, extent))
    }

    fn find(&self, range: &BufferRange, usage: BufferUsages) -> Option<(&Buffer, Range<u64>)> {
        let (buffer, whole) = match range.target {
            Target::Split(mesh, attribute) => {
                let allocation = self.split_meshes.allocations.get(&mesh)?;
                let blocks = &self.split_meshes.slabs[&allocation.slab];
                (&blocks.buffer, blocks.locate(attribute, &allocation.vertices)?)
            }
            Target::Vertices(mesh) => self.in_slab(mesh, ElementClass::Vertex)?,
            Target::Indices(mesh) => self.in_slab(mesh, ElementClass::Index)?,
            Target::Buffer(buffer) => {
                self.buffers.get(buffer).map(|gpu| (&gpu.buffer, 0..gpu.buffer.size()))?
            }
        };
        let bytes = whole.start + range.bytes.start..whole.start + range.bytes.end;
        // Slabs pad each mesh to whole words.
        let fits = bytes.end <= whole.end.next_multiple_of(4).min(buffer.size());
        (fits && !bytes.is_empty() && buffer.usage().contains(usage)).then_some((buffer, bytes))
    }

    /// A mesh's bytes in one of Bevy's slabs.
    fn in_slab(&self, mesh: AssetId<Mesh>, class: ElementClass) -> Option<(&Buffer, Range<u64>)> {
        let key = MeshAllocationKey::new(mesh, class);
        let slab = *self.allocator.key_to_slab.get(&key)?;
        let slice = self.allocator.slab_allocation_slice(&key, slab)?;
        let size = self.allocator.slabs.get(&slab)?.element_layout().size();
        Some((slice.buffer, u64::from(slice.range.start) * size..u64::from(slice.range.end) * size))
    }
}
