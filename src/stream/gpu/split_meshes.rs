//! Moves split meshes in and out of their pools, as Bevy uploads and frees them.

use std::{ops::Range, sync::Arc};

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        mesh::{
            RenderMesh,
            allocator::{MeshAllocator, MeshSlabId},
        },
        render_asset::ExtractedAssets,
        renderer::{RenderAdapter, RenderDevice, RenderQueue},
    },
};
use wgpu::CommandEncoder;

use super::{
    pool::{Pool, PoolSlabIds},
    split_buffer::{SplitBuffer, SplitLayout},
};

/// A pool may have room for twice its vertices, and this many more. Slabs never shrink, so past
/// that its meshes move to a new pool.
const SPARE_VERTICES: u64 = 16_384;

/// Where a split mesh's vertices are.
pub(super) struct Allocation {
    pub slab: MeshSlabId,
    pub vertices: Range<u32>,
}

#[derive(Resource, Default)]
pub(super) struct SplitMeshes {
    pub allocations: HashMap<AssetId<Mesh>, Allocation>,
    pub slabs: HashMap<MeshSlabId, SplitBuffer>,
    pools: Vec<Pool>,
    ids: PoolSlabIds,
    added: HashMap<AssetId<Mesh>, SplitLayout>,
    removed: HashSet<AssetId<Mesh>>,
    /// A mesh has left since the pools were last measured.
    may_be_sparse: bool,
}

impl SplitMeshes {
    pub fn buffer_of(&self, mesh: AssetId<Mesh>) -> Option<&SplitBuffer> {
        self.slabs.get(&self.allocations.get(&mesh)?.slab)
    }

    /// Gives these vertices of the mesh no motion vectors of their own in this frame.
    pub fn cut_motion(&self, mesh: AssetId<Mesh>, cut: Range<usize>, encoder: &mut CommandEncoder) {
        let Some(Allocation { slab, vertices }) = self.allocations.get(&mesh) else { return };
        let in_slab = |vertex: usize| vertices.start + vertex.min(vertices.len()) as u32;
        let (start, end) = (in_slab(cut.start), in_slab(cut.end));
        self.slabs[slab].cut_motion(&(start..end.max(start)), encoder);
    }

    /// Notes which meshes Bevy has extracted for this frame, and which it will free.
    pub fn queue_changes(
        &mut self,
        added: impl Iterator<Item = (AssetId<Mesh>, SplitLayout)>,
        removed: impl Iterator<Item = AssetId<Mesh>>,
    ) {
        self.added.clear();
        self.added.extend(added);
        self.removed.extend(removed.filter(|mesh| self.allocations.contains_key(mesh)));
    }

    pub fn has_pending_changes(&self) -> bool {
        !(self.added.is_empty() && self.removed.is_empty())
    }

    /// Retires the pools that are mostly holes, and has their meshes sent again.
    pub fn evict_from_sparse_pools(&mut self, mut resend: impl FnMut(AssetId<Mesh>)) {
        if !std::mem::take(&mut self.may_be_sparse) {
            return;
        }
        for pool in self.pools.iter_mut().filter(|pool| !pool.retired) {
            let is_here = |blocks: &SplitBuffer| Arc::ptr_eq(&blocks.layout, &pool.layout);
            let meshes = self.allocations.iter().filter(|(_, it)| is_here(&self.slabs[&it.slab]));
            let used: u64 = meshes.clone().map(|(_, it)| it.vertices.len() as u64).sum();
            let capacity: u64 =
                self.slabs.values().filter(|it| is_here(it)).map(|it| it.capacity).sum();
            if capacity > 2 * used + SPARE_VERTICES {
                meshes.for_each(|(mesh, _)| resend(*mesh));
                pool.retired = true;
            }
        }
    }
}

/// Takes the split meshes out of the extracted list, so that Bevy's allocator does not see them.
pub(super) fn divert(
    split_meshes: ResMut<SplitMeshes>,
    mut extracted: ResMut<ExtractedAssets<RenderMesh>>,
    mut allocator: ResMut<MeshAllocator>,
    (device, queue, adapter): (Res<RenderDevice>, Res<RenderQueue>, Res<RenderAdapter>),
) {
    let SplitMeshes { pools, added, removed, .. } = split_meshes.into_inner();
    if !removed.is_empty() {
        pools.iter_mut().for_each(|pool| pool.queue_free(removed, &mut allocator));
    }
    let diverted: Vec<_> =
        extracted.extracted.extract_if(.., |(id, _)| added.contains_key(id)).collect();
    for (id, mesh) in diverted {
        let layout = &added[&id];
        let index = pools
            .iter()
            .position(|pool| !pool.retired && *pool.layout == *layout)
            .unwrap_or_else(|| {
                pools.push(Pool::new(layout.clone(), &allocator, &device, &queue, &adapter));
                pools.len() - 1
            });
        pools[index].queue_upload(id, mesh);
    }
}

/// Uploads the diverted meshes into their pools, and gives them back for Bevy to prepare.
pub(super) fn place(
    split_meshes: ResMut<SplitMeshes>,
    mut extracted: ResMut<ExtractedAssets<RenderMesh>>,
    mut allocator: ResMut<MeshAllocator>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) -> Result {
    let SplitMeshes { allocations, slabs, pools, ids, added, removed, may_be_sparse } =
        split_meshes.into_inner();
    added.clear();
    for mesh in removed.drain() {
        *may_be_sparse |= allocations.remove(&mesh).is_some();
    }
    for pool in pools.iter_mut() {
        for (id, mesh) in pool.commit(&mut allocator, ids)? {
            if let (Some(ids), Some(slice)) =
                (allocator.mesh_slabs(&id), allocator.mesh_vertex_slice(&id))
            {
                let slab = ids.vertex_slab_id;
                let mut blocks = match slabs.remove(&slab) {
                    Some(blocks) if blocks.covers(slice.buffer) => blocks,
                    old => SplitBuffer::new(&pool.layout, slice.buffer, old, &device, &queue),
                };
                blocks.upload_mesh(&mesh, &slice.range, &queue);
                slabs.insert(slab, blocks);
                allocations.insert(id, Allocation { slab, vertices: slice.range });
            }
            extracted.extracted.push((id, mesh));
        }
    }
    pools.retain(|pool| !pool.is_empty());
    slabs.retain(|slab, _| allocator.slabs.contains_key(slab));
    Ok(())
}
