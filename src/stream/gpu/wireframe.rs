//! Wide and quad wireframes read positions from Bevy's slab as storage. This points them at ours.

use bevy::{
    pbr::wireframe::{Wireframe3dPipeline, WireframeVertexPullParams, WireframeWideBindGroups},
    prelude::*,
    render::{
        mesh::allocator::MeshAllocator,
        render_resource::{BindGroupEntries, DynamicUniformBuffer},
        renderer::{RenderDevice, RenderQueue},
    },
};

use super::split_meshes::SplitMeshes;

#[derive(Resource, Default)]
pub(super) struct PullParams(DynamicUniformBuffer<WireframeVertexPullParams>);

pub(super) fn bind_split_positions(
    mut wide: ResMut<WireframeWideBindGroups>,
    mut params: ResMut<PullParams>,
    split_meshes: Res<SplitMeshes>,
    allocator: Res<MeshAllocator>,
    pipeline: Res<Wireframe3dPipeline>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    params.0.clear();
    let split = wide.bind_groups.iter_mut().filter_map(|(mesh, (group, offset))| {
        let (blocks, indices) = (split_meshes.buffer_of(*mesh)?, allocator.mesh_index_slice(mesh)?);
        *offset = params.0.push(&WireframeVertexPullParams {
            index_offset: indices.range.start,
            vertex_stride_u32s: blocks.layout.positions()?.stride as u32 / 4,
            position_offset_u32s: 0,
        });
        Some((group, &blocks.buffer, indices.buffer))
    });
    let split: Vec<_> = split.collect();
    if split.is_empty() {
        return;
    }
    params.0.write_buffer(&device, &queue);
    let Some(params) = params.0.binding() else { return };
    // Bevy makes these bind groups anew in every frame.
    for (group, positions, indices) in split {
        let entries = (positions.as_entire_binding(), indices.as_entire_binding(), params.clone());
        let entries = BindGroupEntries::sequential(entries);
        *group = device.create_bind_group(
            "stream wide wireframe",
            &pipeline.wide_bind_group_layout,
            &entries,
        );
    }
}
