//! The render world's half: where streams live, the node that fills them, and how they are drawn.

mod blocks;
mod motion;
mod node;
mod phases;
mod pipelines;
mod pool;
mod residents;
mod wireframe;

use bevy::{
    pbr::wireframe::{WireframeWideBindGroups, prepare_wireframe_wide_bind_groups},
    prelude::*,
    render::{
        GpuResourceAppExt, MainWorld, Render, RenderApp, RenderSystems,
        mesh::{RenderMesh, allocator::allocate_and_free_meshes},
        render_asset::{AssetExtractionSystems, ExtractedAssets, prepare_assets},
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems},
    },
};

pub use phases::{StreamPhaseAppExt, StreamPhaseItem};

use super::{
    mesh::{StreamedMeshes, Users},
    upload::{Frame, Op, Target, Uploads},
};
use blocks::SplitLayout;
use residents::Residents;

pub(super) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    motion::plugin(app);
    app.add_systems(First, resend_streamed.run_if(resource_exists_and_changed::<RenderDevice>));

    let any_resident = |residents: Res<Residents>| !residents.slabs.is_empty();
    let any_moving = |residents: Res<Residents>| residents.is_unsettled();
    let wide_wireframes = wireframe::repoint
        .run_if(resource_exists::<WireframeWideBindGroups>.and_then(any_resident))
        .in_set(RenderSystems::PrepareBindGroups)
        .after(prepare_wireframe_wide_bind_groups);
    let placement = (
        residents::divert.before(allocate_and_free_meshes),
        residents::place.after(allocate_and_free_meshes).before(prepare_assets::<RenderMesh>),
    );
    let render_app = app.sub_app_mut(RenderApp);
    render_app
        .init_resource::<Inbox>()
        .init_resource::<Users>()
        .init_gpu_resource::<Residents>()
        .init_gpu_resource::<pipelines::Pipelines>()
        .init_gpu_resource::<wireframe::PullParams>()
        .add_systems(ExtractSchedule, extract.after(AssetExtractionSystems))
        .add_systems(Render, placement.run_if(any_moving).in_set(RenderSystems::PrepareAssets))
        .add_systems(Render, wide_wireframes)
        .add_systems(
            Render,
            phases::prepare
                .run_if(any_resident)
                .after(RenderSystems::Queue)
                .before(RenderSystems::PhaseSort),
        )
        // Not in `Core3d`, which runs once for every view.
        .add_systems(RenderGraph, node::upload.in_set(RenderGraphSystems::Begin));
    phases::add_stock_phases(render_app);
}

/// The main world's last frame, until the node has run it.
#[derive(Resource, Default, Deref, DerefMut)]
struct Inbox(Frame);

/// Hands over ownership only. The bytes were copied while the main world ran.
fn extract(
    mut main_world: ResMut<MainWorld>,
    extracted: Res<ExtractedAssets<RenderMesh>>,
    mut residents: ResMut<Residents>,
    mut inbox: ResMut<Inbox>,
    mut users: ResMut<Users>,
) {
    let mut uploads = main_world.resource_mut::<Uploads>();
    uploads.hand_over(&mut inbox);
    uploads.resident_bytes = residents.slabs.values().map(blocks::Blocks::bytes).sum();
    users.0.clone_from(&main_world.resource::<Users>().0);

    let streamed = main_world.resource::<StreamedMeshes>();
    // A streamed mesh that Bevy uploads whole is newer than anything staged for it.
    let is_resent = |mesh| extracted.added.contains(&mesh) && streamed.streaming(mesh).is_some();
    inbox.ops.retain(|op| match op {
        Op::Write { to, .. } => !matches!(to.target, Target::Block(mesh, _) | Target::Vertices(mesh) | Target::Indices(mesh) if is_resent(mesh)),
        _ => true,
    });
    let arriving = extracted
        .extracted
        .iter()
        .filter_map(|(id, mesh)| Some((*id, SplitLayout::new(mesh, streamed.streaming(*id)?)?)));
    let leaving = extracted.added.iter().chain(&extracted.modified).chain(&extracted.removed);
    residents.expect(arriving, leaving.copied());

    let mut meshes = main_world.resource_mut::<Assets<Mesh>>();
    residents.evict_from_sparse_pools(|mesh| resend(&mut meshes, mesh));
}

/// After a lost device Bevy uploads the meshes that it had, but not those added in the meantime.
fn resend_streamed(streamed: Res<StreamedMeshes>, mut meshes: ResMut<Assets<Mesh>>) {
    streamed.ids().for_each(|mesh| resend(&mut meshes, mesh));
}

/// Has Bevy upload the asset whole, and update the entities that use it.
fn resend<A: Asset>(assets: &mut Assets<A>, id: AssetId<A>) {
    if let Some(asset) = assets.get_mut(id) {
        asset.into_inner();
    }
}
