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

use super::{
    blocks::{Blocks, SplitLayout},
    pool::{LentIds, Pool},
};

/// A pool may have room for twice its vertices, and this many more. Slabs never shrink, so past
/// that its meshes move to a new pool.
const SPARE_VERTICES: u64 = 16_384;

/// Where a split mesh is.
pub(super) struct Home {
    pub slab: MeshSlabId,
    pub vertices: Range<u32>,
}

#[derive(Resource, Default)]
pub(super) struct Residents {
    pub homes: HashMap<AssetId<Mesh>, Home>,
    pub slabs: HashMap<MeshSlabId, Blocks>,
    pools: Vec<Pool>,
    ids: LentIds,
    arriving: HashMap<AssetId<Mesh>, SplitLayout>,
    leaving: HashSet<AssetId<Mesh>>,
    /// A mesh has left since the pools were last measured.
    thinned: bool,
}

impl Residents {
    pub fn blocks_of(&self, mesh: AssetId<Mesh>) -> Option<&Blocks> {
        self.slabs.get(&self.homes.get(&mesh)?.slab)
    }

    /// Notes which meshes Bevy has extracted for this frame, and which it will free.
    pub fn expect(
        &mut self,
        arriving: impl Iterator<Item = (AssetId<Mesh>, SplitLayout)>,
        leaving: impl Iterator<Item = AssetId<Mesh>>,
    ) {
        self.arriving.clear();
        self.arriving.extend(arriving);
        self.leaving.extend(leaving.filter(|mesh| self.homes.contains_key(mesh)));
    }

    pub fn is_unsettled(&self) -> bool {
        !(self.arriving.is_empty() && self.leaving.is_empty())
    }

    /// Retires the pools that are mostly holes, and has their meshes sent again.
    pub fn evict_from_sparse_pools(&mut self, mut resend: impl FnMut(AssetId<Mesh>)) {
        if !std::mem::take(&mut self.thinned) {
            return;
        }
        for pool in self.pools.iter_mut().filter(|pool| !pool.retired) {
            let is_here = |blocks: &Blocks| Arc::ptr_eq(&blocks.layout, &pool.layout);
            let homes = self.homes.iter().filter(|(_, home)| is_here(&self.slabs[&home.slab]));
            let used: u64 = homes.clone().map(|(_, home)| home.vertices.len() as u64).sum();
            let capacity: u64 =
                self.slabs.values().filter(|it| is_here(it)).map(|it| it.capacity).sum();
            if capacity > 2 * used + SPARE_VERTICES {
                homes.for_each(|(mesh, _)| resend(*mesh));
                pool.retired = true;
            }
        }
    }
}

/// Takes the split meshes out of the way of Bevy's allocator.
pub(super) fn divert(
    residents: ResMut<Residents>,
    mut extracted: ResMut<ExtractedAssets<RenderMesh>>,
    mut allocator: ResMut<MeshAllocator>,
    (device, queue, adapter): (Res<RenderDevice>, Res<RenderQueue>, Res<RenderAdapter>),
) {
    let Residents { pools, arriving, leaving, .. } = residents.into_inner();
    if !leaving.is_empty() {
        pools.iter_mut().for_each(|pool| pool.dismiss(leaving, &mut allocator));
    }
    let diverted: Vec<_> =
        extracted.extracted.extract_if(.., |(id, _)| arriving.contains_key(id)).collect();
    for (id, mesh) in diverted {
        let layout = &arriving[&id];
        let index = pools
            .iter()
            .position(|pool| !pool.retired && *pool.layout == *layout)
            .unwrap_or_else(|| {
                pools.push(Pool::new(layout.clone(), &allocator, &device, &queue, &adapter));
                pools.len() - 1
            });
        pools[index].admit(id, mesh);
    }
}

/// Uploads the diverted meshes into their pools, and gives them back for Bevy to prepare.
pub(super) fn place(
    residents: ResMut<Residents>,
    mut extracted: ResMut<ExtractedAssets<RenderMesh>>,
    mut allocator: ResMut<MeshAllocator>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) -> Result {
    let Residents { homes, slabs, pools, ids, arriving, leaving, thinned } = residents.into_inner();
    arriving.clear();
    for mesh in leaving.drain() {
        *thinned |= homes.remove(&mesh).is_some();
    }
    for pool in pools.iter_mut() {
        for (id, mesh) in pool.commit(&mut allocator, ids)? {
            if let (Some(ids), Some(slice)) =
                (allocator.mesh_slabs(&id), allocator.mesh_vertex_slice(&id))
            {
                let slab = ids.vertex_slab_id;
                let mut blocks = match slabs.remove(&slab) {
                    Some(blocks) if blocks.covers(slice.buffer) => blocks,
                    old => Blocks::new(&pool.layout, slice.buffer, old, &device, &queue),
                };
                blocks.seed(&mesh, &slice.range, &queue);
                slabs.insert(slab, blocks);
                homes.insert(id, Home { slab, vertices: slice.range });
            }
            extracted.extracted.push((id, mesh));
        }
    }
    pools.retain(|pool| !pool.is_empty());
    slabs.retain(|slab, _| allocator.slabs.contains_key(slab));
    Ok(())
}
