//! The render world's half: where streams live, the node that fills them, and how they are drawn.

mod blocks;
mod motion;
mod node;
mod pages;
mod phases;
mod pipelines;
mod pool;
mod residents;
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
    mesh::{StreamedMeshes, User, Users},
    upload::{Frame, Uploads, device_was_replaced},
};
use blocks::SplitLayout;
use residents::Residents;

pub(super) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    motion::plugin(app);
    app.add_systems(First, resend_streamed.run_if(device_was_replaced));

    let any_resident = |residents: Res<Residents>| !residents.slabs.is_empty();
    let any_moving = |residents: Res<Residents>| residents.is_unsettled();
    let wide_wireframes = wireframe::repoint
        .run_if(resource_exists::<WireframeWideBindGroups>.and_then(any_resident))
        .in_set(RenderSystems::PrepareBindGroups)
        .after(prepare_wireframe_wide_bind_groups);
    let page_counts = pages::set_index_counts
        .run_if(|frame: Res<Frame>| !frame.pages.is_empty())
        .in_set(RenderSystems::PrepareMeshes)
        .after(collect_meshes_for_gpu_building);
    let placement = (
        residents::divert.before(allocate_and_free_meshes),
        residents::place.after(allocate_and_free_meshes).before(prepare_assets::<RenderMesh>),
    );
    let render_app = app.sub_app_mut(RenderApp);
    render_app
        .init_resource::<Frame>()
        .init_resource::<Users>()
        .init_resource::<targets::Missed>()
        .init_gpu_resource::<node::Scratch>()
        .init_gpu_resource::<Residents>()
        .init_gpu_resource::<pipelines::Pipelines>()
        .init_gpu_resource::<wireframe::PullParams>()
        .add_systems(ExtractSchedule, extract.after(AssetExtractionSystems))
        .add_systems(Render, placement.run_if(any_moving).in_set(RenderSystems::PrepareAssets))
        .add_systems(Render, (wide_wireframes, page_counts))
        .add_systems(
            Render,
            phases::prepare
                .run_if(any_resident.or_else(|users: Res<Users>| !users.0.is_empty()))
                .after(RenderSystems::Queue)
                .before(RenderSystems::PhaseSort),
        )
        // Not in `Core3d`, which runs once for every view.
        .add_systems(RenderGraph, node::upload.in_set(RenderGraphSystems::Begin));
    phases::add_stock_phases(render_app);
}

/// Hands over ownership only. The bytes were copied while the main world ran.
fn extract(
    mut main_world: ResMut<MainWorld>,
    extracted: Res<ExtractedAssets<RenderMesh>>,
    mut residents: ResMut<Residents>,
    mut frame: ResMut<Frame>,
    mut users: ResMut<Users>,
    mut missed: ResMut<targets::Missed>,
) {
    let mut uploads = main_world.resource_mut::<Uploads>();
    uploads.hand_over(&mut frame);
    uploads.resident_bytes = residents.slabs.values().map(blocks::Blocks::bytes).sum();
    users.0.clone_from(&main_world.resource::<Users>().0);
    for page in &frame.pages {
        users.0.insert(page.entity.into(), User { mesh: page.mesh, centre: Some(page.centre) });
    }

    let streamed = main_world.resource::<StreamedMeshes>();
    // A streamed mesh that Bevy uploads whole is newer than anything staged for it.
    let is_resent = |mesh| extracted.added.contains(&mesh) && streamed.streaming(mesh).is_some();
    frame.ops.retain(|op| !op.written_mesh().is_some_and(is_resent));
    let arriving = extracted
        .extracted
        .iter()
        .filter_map(|(id, mesh)| Some((*id, SplitLayout::new(mesh, streamed.streaming(*id)?)?)));
    let leaving = extracted.added.iter().chain(&extracted.modified).chain(&extracted.removed);
    residents.expect(arriving, leaving.copied());

    residents.evict_from_sparse_pools(|mesh| resend(&mut main_world, mesh));
    // Bevy would send an image's largest level alone.
    for patch in missed.patches.drain(..) {
        main_world.resource_mut::<EditedImages>().insert(patch.image, patch.layer, patch.rect);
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
