//! The render world's half: the buffers of split attributes, the upload node, and drawing.

mod motion;
mod node;
mod pages;
mod phases;
mod pipelines;
mod pool;
mod split_buffer;
mod split_meshes;
mod targets;
mod wireframe;

use bevy::{
    pbr::{
        collect_meshes_for_gpu_building,
        wireframe::{WireframeWideBindGroups, prepare_wireframe_wide_bind_groups},
    },
    prelude::*,
    render::{
        GpuResourceAppExt, MainWorld, Render, RenderApp, RenderSystems,
        mesh::{RenderMesh, allocator::allocate_and_free_meshes},
        render_asset::{AssetExtractionSystems, ExtractedAssets, prepare_assets},
        renderer::{RenderGraph, RenderGraphSystems},
    },
};

pub(crate) use motion::WANTS_PREVIOUS_POSITION;
pub use phases::{StreamPhaseAppExt, StreamPhaseItem};
pub(crate) use pipelines::pipeline_descriptor;

use super::{
    image::EditedImages,
    mesh::{StreamedEntities, StreamedEntity, StreamedMeshes},
    upload::{UploadFrame, Uploads, device_was_replaced},
};
use split_buffer::{SplitBuffer, SplitLayout};
use split_meshes::SplitMeshes;

pub(super) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    motion::plugin(app);
    app.add_systems(First, resend_streamed.run_if(device_was_replaced));

    let any_split = |split_meshes: Res<SplitMeshes>| !split_meshes.slabs.is_empty();
    let any_pending = |split_meshes: Res<SplitMeshes>| split_meshes.has_pending_changes();
    let wide_wireframes = wireframe::bind_split_positions
        .run_if(resource_exists::<WireframeWideBindGroups>.and_then(any_split))
        .in_set(RenderSystems::PrepareBindGroups)
        .after(prepare_wireframe_wide_bind_groups);
    let page_counts = pages::set_index_counts
        .run_if(|frame: Res<UploadFrame>| !frame.pages.is_empty())
        .in_set(RenderSystems::PrepareMeshes)
        .after(collect_meshes_for_gpu_building);
    let placement = (
        split_meshes::divert.before(allocate_and_free_meshes),
        split_meshes::place.after(allocate_and_free_meshes).before(prepare_assets::<RenderMesh>),
    );
    let render_app = app.sub_app_mut(RenderApp);
    render_app
        .init_resource::<UploadFrame>()
        .init_resource::<StreamedEntities>()
        .init_resource::<targets::MissedWrites>()
        .init_gpu_resource::<node::Scratch>()
        .init_gpu_resource::<SplitMeshes>()
        .init_gpu_resource::<pipelines::SplitPipelines>()
        .init_gpu_resource::<wireframe::PullParams>()
        .add_systems(ExtractSchedule, extract.after(AssetExtractionSystems))
        .add_systems(Render, placement.run_if(any_pending).in_set(RenderSystems::PrepareAssets))
        .add_systems(Render, (wide_wireframes, page_counts))
        .add_systems(
            Render,
            phases::prepare
                .run_if(any_split.or_else(|entities: Res<StreamedEntities>| !entities.0.is_empty()))
                .after(RenderSystems::Queue)
                .before(RenderSystems::PhaseSort),
        )
        // Not in `Core3d`, which runs once for every view.
        .add_systems(RenderGraph, node::upload.in_set(RenderGraphSystems::Begin));
    phases::add_stock_phases(render_app);
}

/// Moves the frame to the render world. Its bytes were staged while the main world ran.
fn extract(
    mut main_world: ResMut<MainWorld>,
    extracted: Res<ExtractedAssets<RenderMesh>>,
    mut split_meshes: ResMut<SplitMeshes>,
    mut frame: ResMut<UploadFrame>,
    mut entities: ResMut<StreamedEntities>,
    mut missed: ResMut<targets::MissedWrites>,
) {
    let mut uploads = main_world.resource_mut::<Uploads>();
    uploads.end_frame(&mut frame);
    uploads.resident_bytes = split_meshes.slabs.values().map(SplitBuffer::bytes).sum();
    entities.0.clone_from(&main_world.resource::<StreamedEntities>().0);
    for page in &frame.pages {
        let entry = StreamedEntity { mesh: page.mesh, centre: Some(page.centre) };
        entities.0.insert(page.entity.into(), entry);
    }

    let streamed = main_world.resource::<StreamedMeshes>();
    // A streamed mesh that Bevy uploads whole is newer than anything staged for it.
    let is_resent = |mesh| extracted.added.contains(&mesh) && streamed.streaming(mesh).is_some();
    frame.ops.retain(|op| !op.written_mesh().is_some_and(is_resent));
    let added = extracted
        .extracted
        .iter()
        .filter_map(|(id, mesh)| Some((*id, SplitLayout::new(mesh, streamed.streaming(*id)?)?)));
    let removed = extracted.added.iter().chain(&extracted.modified).chain(&extracted.removed);
    split_meshes.queue_changes(added, removed.copied());

    split_meshes.evict_from_sparse_pools(|mesh| resend(&mut main_world, mesh));
    // Images are retried by rectangle, since Bevy would upload only mip level 0 again.
    for region in missed.regions.drain(..) {
        main_world.resource_mut::<EditedImages>().insert(region.image, region.layer, region.rect);
    }
    missed.buffers.drain().for_each(|buffer| resend(&mut main_world, buffer));
}

/// After a lost device Bevy uploads the meshes that it had, but not those added in the meantime.
fn resend_streamed(world: &mut World) {
    let meshes: Vec<_> = world.resource::<StreamedMeshes>().ids().collect();
    meshes.into_iter().for_each(|mesh| resend(world, mesh));
}

/// Has Bevy upload the asset whole, and update the entities that use it.
fn resend<A: Asset>(world: &mut World, id: AssetId<A>) {
    if let Some(asset) = world.resource_mut::<Assets<A>>().get_mut(id) {
        asset.into_inner();
    }
}
