//! Draws split meshes in render phases, by wrapping whatever draw functions those have.

use bevy::{
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d, TransparentSortingInfo3d},
        deferred::{AlphaMask3dDeferred, Opaque3dDeferred},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::system::{BoxedSystem, SystemParam},
    pbr::{PrepassPipeline, RenderMeshInstances, Shadow, Transmissive3d, wireframe::Wireframe3d},
    prelude::*,
    render::{
        mesh::allocator::{MeshSlabId, MeshSlabs},
        render_phase::{
            BinnedPhaseItem, CachedRenderPipelinePhaseItem, Draw, DrawError, DrawFunctions,
            SortedPhaseItem, TrackedRenderPass, ViewBinnedRenderPhases, ViewSortedRenderPhases,
        },
        render_resource::{CachedRenderPipelineId, PipelineCache},
    },
};

use super::{
    pipelines::{Slot, SplitPipelines},
    pool::PoolSlabIds,
    split_meshes::SplitMeshes,
};
use crate::stream::mesh::StreamedEntities;

/// An item of a render phase that can draw split meshes. All of Bevy's 3D ones are.
///
/// A phase of your own draws a split mesh as Bevy last uploaded it, until you implement this and
/// register it with [`StreamPhaseAppExt`].
pub trait StreamPhaseItem: CachedRenderPipelinePhaseItem {
    /// A copy of this item that names another pipeline.
    fn with_pipeline(&self, pipeline: CachedRenderPipelineId) -> Self;

    /// The slabs of the item's mesh, if the item has them. That spares ordinary meshes a lookup.
    fn slabs(&self) -> Option<MeshSlabs> {
        None
    }

    /// For a phase that sorts by distance: the mesh's centre in the world, as it is now.
    fn set_centre(&mut self, _centre: Vec3) {}
}

/// Registers a third-party render phase, on the `RenderApp`, to draw split meshes.
///
/// ```
/// # use bevy::{prelude::*, render::{RenderApp, render_phase::SortedPhaseItem}};
/// use bevy_swell::stream::{StreamPhaseAppExt, StreamPhaseItem};
///
/// fn outline_plugin<Outline: SortedPhaseItem + StreamPhaseItem>(app: &mut App) {
///     app.sub_app_mut(RenderApp).stream_sorted_phase::<Outline>();
/// }
/// ```
pub trait StreamPhaseAppExt {
    /// For a binned phase. `batch` reads the pipeline and the slabs from a batch set's key.
    fn stream_binned_phase<P: StreamPhaseItem + BinnedPhaseItem>(
        &mut self,
        batch: fn(&P::BatchSetKey) -> (CachedRenderPipelineId, MeshSlabs),
    ) -> &mut Self;

    /// For a sorted phase.
    fn stream_sorted_phase<P: StreamPhaseItem + SortedPhaseItem>(&mut self) -> &mut Self;
}

impl StreamPhaseAppExt for SubApp {
    fn stream_binned_phase<P: StreamPhaseItem + BinnedPhaseItem>(
        &mut self,
        batch: fn(&P::BatchSetKey) -> (CachedRenderPipelineId, MeshSlabs),
    ) -> &mut Self {
        register(
            self,
            move |phases: Option<Res<ViewBinnedRenderPhases<P>>>, mut setup: PhaseSetup<P>| {
                for phase in phases.iter().flat_map(|phases| phases.values()) {
                    let binned =
                        phase.batchable_meshes.keys().chain(phase.unbatchable_meshes.keys());
                    for key in phase.multidrawable_meshes.keys().chain(binned.map(|(key, _)| key)) {
                        let (pipeline, slabs) = batch(key);
                        if PoolSlabIds::is_pooled(slabs.vertex_slab_id) {
                            setup.prepare_draw(pipeline, slabs.vertex_slab_id);
                        }
                    }
                }
            },
        )
    }

    fn stream_sorted_phase<P: StreamPhaseItem + SortedPhaseItem>(&mut self) -> &mut Self {
        register(
            self,
            |mut phases: Option<ResMut<ViewSortedRenderPhases<P>>>,
             entities: Res<StreamedEntities>,
             mut setup: PhaseSetup<P>| {
                let phases = phases.iter_mut().flat_map(|phases| phases.values_mut());
                for item in phases.flat_map(|phase| phase.items.values_mut()) {
                    let Some(streamed) = entities.0.get(&item.main_entity()) else { continue };
                    // Bevy keeps the centre that an item was queued with.
                    if let Some(centre) = streamed.centre {
                        item.set_centre(centre);
                    }
                    if let Some(allocation) = setup.split_meshes.allocations.get(&streamed.mesh) {
                        setup.prepare_draw(item.cached_pipeline(), allocation.slab);
                    }
                }
            },
        )
    }
}

/// A system for each phase. All of them borrow the pipeline cache, so they cannot run in parallel.
#[derive(Resource, Default)]
struct PhaseSystems(Vec<BoxedSystem>);

fn register<M>(app: &mut SubApp, system: impl IntoSystem<(), (), M>) -> &mut SubApp {
    let mut system = Box::new(IntoSystem::into_system(system));
    system.initialize(app.world_mut());
    app.world_mut().get_resource_or_init::<PhaseSystems>().0.push(system);
    app
}

/// Runs between queueing and sorting, so that what will be drawn has its pipeline in this frame.
pub(super) fn prepare(world: &mut World) -> Result {
    world.resource_scope(|world, mut systems: Mut<PhaseSystems>| {
        for system in &mut systems.0 {
            system.run((), world).map_err(|error| error.to_string())?;
        }
        Ok(())
    })
}

/// Readies a phase for the split meshes that it is about to draw.
#[derive(SystemParam)]
struct PhaseSetup<'w, 's, P: StreamPhaseItem> {
    split_meshes: ResMut<'w, SplitMeshes>,
    pipelines: ResMut<'w, SplitPipelines>,
    cache: ResMut<'w, PipelineCache>,
    prepass: Option<Res<'w, PrepassPipeline>>,
    functions: Option<Res<'w, DrawFunctions<P>>>,
    wrapped: Local<'s, usize>,
}

impl<P: StreamPhaseItem> PhaseSetup<'_, '_, P> {
    fn prepare_draw(&mut self, pipeline: CachedRenderPipelineId, slab: MeshSlabId) {
        let (Some(blocks), Some(functions)) =
            (self.split_meshes.slabs.get_mut(&slab), &self.functions)
        else {
            return;
        };
        let prepass = self.prepass.as_deref();
        let derived = self.pipelines.ensure(pipeline, &blocks.layout, &mut self.cache, prepass);
        blocks.wants_previous |=
            derived.is_some_and(|derived| derived.slots.contains(&Slot::PreviousPositions));

        // A phase that never draws a split mesh is left as it is.
        let functions = &mut functions.write().draw_functions;
        let unwrapped = functions.split_off(*self.wrapped);
        functions.extend(
            unwrapped.into_iter().map(|stock| Box::new(SplitDraw(stock)) as Box<dyn Draw<P>>),
        );
        *self.wrapped = functions.len();
    }
}

/// Binds a split mesh's extra slots, and has the stock function draw with the derived pipeline.
struct SplitDraw<P>(Box<dyn Draw<P>>);

impl<P: StreamPhaseItem> Draw<P> for SplitDraw<P> {
    fn prepare(&mut self, world: &World) {
        self.0.prepare(world);
    }

    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        item: &P,
    ) -> Result<(), DrawError> {
        let split = || {
            if item.slabs().is_some_and(|slabs| !PoolSlabIds::is_pooled(slabs.vertex_slab_id)) {
                return None;
            }
            let mesh = world.resource::<RenderMeshInstances>().mesh_asset_id(item.main_entity())?;
            let blocks = world.resource::<SplitMeshes>().buffer_of(mesh)?;
            let derived =
                world.resource::<SplitPipelines>().get(item.cached_pipeline(), &blocks.layout)?;
            Some((blocks, derived.as_ref()?))
        };
        let Some((blocks, derived)) = split() else {
            return self.0.draw(world, pass, view, item);
        };
        for (index, slot) in derived.slots.iter().enumerate() {
            let slice = match *slot {
                Slot::Attribute(attribute) => blocks.block(attribute),
                Slot::PreviousPositions => {
                    blocks.previous.as_ref().map(|previous| previous.slice(..))
                }
            };
            let Some(slice) = slice else { return Ok(()) };
            pass.set_vertex_buffer(derived.first_slot + index, slice);
        }
        self.0.draw(world, pass, view, &item.with_pipeline(derived.pipeline))
    }
}

macro_rules! stock_phases {
    (binned: $($binned:ty),*; sorted: $($sorted:ty),*;) => {
        $(impl StreamPhaseItem for $binned {
            fn with_pipeline(&self, pipeline: CachedRenderPipelineId) -> Self {
                let mut key = self.batch_set_key.clone();
                key.pipeline = pipeline;
                let (range, index) = (self.batch_range.clone(), self.extra_index.clone());
                Self::new(key, self.bin_key.clone(), self.representative_entity, range, index)
            }

            fn slabs(&self) -> Option<MeshSlabs> {
                Some(self.batch_set_key.slabs)
            }
        })*

        $(impl StreamPhaseItem for $sorted {
            fn with_pipeline(&self, pipeline: CachedRenderPipelineId) -> Self {
                let (batch_range, extra_index) = (self.batch_range.clone(), self.extra_index.clone());
                Self { pipeline, batch_range, extra_index, ..*self }
            }

            fn set_centre(&mut self, centre: Vec3) {
                if let TransparentSortingInfo3d::Sorted { mesh_center, .. } = &mut self.sorting_info {
                    *mesh_center = centre;
                }
            }
        })*

        pub(super) fn add_stock_phases(app: &mut SubApp) {
            $(app.stream_binned_phase::<$binned>(|key| (key.pipeline, key.slabs));)*
            $(app.stream_sorted_phase::<$sorted>();)*
        }
    };
}

stock_phases! {
    binned: Opaque3d, AlphaMask3d, Opaque3dPrepass, AlphaMask3dPrepass, Opaque3dDeferred,
        AlphaMask3dDeferred, Shadow, Wireframe3d;
    sorted: Transparent3d, Transmissive3d;
}
