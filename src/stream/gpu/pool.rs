//! Slabs that hold only streamed meshes of one layout.
//!
//! In Bevy's shared slabs, a streamed mesh would be multi-drawn with ordinary ones under a single
//! pipeline, and its blocks would have to be as long as everything in front of it. So a pool runs a
//! second `MeshAllocator`, and lends its slabs to Bevy's. Bevy draws from them as from any other, and
//! since it batches by slab, streamed meshes batch with each other and with nothing else. It never
//! allocates in them, as they are not on its private list of candidates.

use std::sync::Arc;

use bevy::{
    mesh::MeshVertexBufferLayouts,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        mesh::{
            RenderMesh,
            allocator::{
                MeshAllocator, MeshAllocatorSettings, MeshSlabId, allocate_and_free_meshes,
            },
        },
        render_asset::ExtractedAssets,
        renderer::{RenderAdapter, RenderDevice, RenderQueue},
        slab_allocator::SlabAllocatorSettings,
    },
};

use super::split_buffer::SplitLayout;

/// Slabs start this small, and grow by half.
const MIN_SLAB_BYTES: u64 = 64 << 10;

/// Allocates the ids of the pools' slabs. They count down from the top, and Bevy's count up from 0.
#[derive(Default)]
pub(super) struct PoolSlabIds(u32);

impl PoolSlabIds {
    /// Tells a pool's slab from one of Bevy's with no lookup.
    pub fn is_pooled(slab: MeshSlabId) -> bool {
        slab.id.get() > u32::MAX / 2
    }

    fn next(&mut self) -> MeshSlabId {
        self.0 += 1;
        let mut id = MeshSlabId::default();
        id.id = (u32::MAX - self.0).try_into().unwrap_or_default();
        id
    }
}

pub(super) struct Pool {
    pub layout: Arc<SplitLayout>,
    /// Set when it takes no more meshes, and those that it has are moving to a new pool.
    pub retired: bool,
    /// Bevy allocates only through a system, so this has the resources which that one needs.
    world: World,
    /// Our id for each slab, and Bevy's.
    lent: HashMap<MeshSlabId, MeshSlabId>,
}

impl Pool {
    pub fn new(
        layout: SplitLayout,
        bevy: &MeshAllocator,
        device: &RenderDevice,
        queue: &RenderQueue,
        adapter: &RenderAdapter,
    ) -> Self {
        let defaults = SlabAllocatorSettings::default();
        let mut world = World::new();
        world.insert_resource(MeshAllocatorSettings {
            slab_allocator_settings: SlabAllocatorSettings {
                min_slab_size: MIN_SLAB_BYTES,
                max_slab_size: defaults.max_slab_size.min(device.limits().max_buffer_size),
                ..defaults
            },
            extra_buffer_usages: bevy.extra_buffer_usages,
        });
        world.insert_resource(device.clone());
        world.insert_resource(queue.clone());
        world.insert_resource(adapter.clone());
        world.init_resource::<MeshAllocator>();
        world.init_resource::<MeshVertexBufferLayouts>();
        world.init_resource::<ExtractedAssets<RenderMesh>>();
        Self { layout: Arc::new(layout), retired: false, world, lent: default() }
    }

    pub fn is_empty(&self) -> bool {
        self.lent.is_empty()
    }

    /// Queues a mesh to be uploaded into this pool.
    pub fn queue_upload(&mut self, id: AssetId<Mesh>, mesh: Mesh) {
        self.changes().extracted.push((id, mesh));
    }

    /// Queues those of these meshes that are here to be freed, and hides them from Bevy's allocator,
    /// which is about to free them itself.
    pub fn queue_free(&mut self, removed: &HashSet<AssetId<Mesh>>, bevy: &mut MeshAllocator) {
        self.world.resource_scope(|world, mut changes: Mut<ExtractedAssets<RenderMesh>>| {
            for key in world.resource::<MeshAllocator>().key_to_slab.keys() {
                if removed.contains(&key.mesh_id) {
                    bevy.key_to_slab.remove(key);
                    changes.removed.insert(key.mesh_id);
                }
            }
        });
    }

    /// Carries out what was queued, and returns the meshes that were admitted.
    pub fn commit(
        &mut self,
        bevy: &mut MeshAllocator,
        ids: &mut PoolSlabIds,
    ) -> Result<Vec<(AssetId<Mesh>, Mesh)>> {
        let changes = self.changes();
        if changes.extracted.is_empty() && changes.removed.is_empty() {
            return Ok(Vec::new());
        }
        let recalled =
            self.lent.iter().filter_map(|(own, lent)| Some((*own, bevy.slabs.remove(lent)?)));
        self.world.resource_mut::<MeshAllocator>().slabs.extend(recalled);

        self.world.run_system_cached(allocate_and_free_meshes)?;
        // As an app does in each frame. Without it, the world logs each run for ever.
        self.world.clear_trackers();
        let uploaded = std::mem::take(&mut *self.changes()).extracted;

        let mut ours = self.world.resource_mut::<MeshAllocator>();
        self.lent.retain(|own, _| ours.slabs.contains_key(own));
        for (own, slab) in ours.slabs.drain() {
            bevy.slabs.insert(*self.lent.entry(own).or_insert_with(|| ids.next()), slab);
        }
        bevy.key_to_slab.extend(ours.key_to_slab.iter().map(|(key, own)| (*key, self.lent[own])));
        Ok(uploaded)
    }

    fn changes(&mut self) -> Mut<'_, ExtractedAssets<RenderMesh>> {
        self.world.resource_mut()
    }
}
