//! Has Bevy draw only the used part of each page of transient batches.

use bevy::{
    pbr::{MeshInputUniform, MeshUniform, RenderMeshInstances},
    prelude::*,
    render::{
        batching::gpu_preprocessing::BatchedInstanceBuffers,
        mesh::{RenderMesh, RenderMeshBufferInfo},
        render_asset::RenderAssets,
    },
};

use crate::stream::upload::UploadFrame;

/// A direct draw takes its count from the mesh, and an indirect one from the instance.
pub(super) fn set_index_counts(
    frame: Res<UploadFrame>,
    mut meshes: ResMut<RenderAssets<RenderMesh>>,
    instances: Res<RenderMeshInstances>,
    mut inputs: Option<ResMut<BatchedInstanceBuffers<MeshUniform, MeshInputUniform>>>,
) {
    for page in &frame.pages {
        if let Some(RenderMesh {
            buffer_info: RenderMeshBufferInfo::Indexed { count, .. }, ..
        }) = meshes.get_mut(page.mesh)
        {
            *count = page.indices;
        }
        if let (Some(inputs), RenderMeshInstances::GpuBuilding(_)) = (&mut inputs, &*instances)
            && let Some(instance) = instances.render_mesh_queue_data(page.entity.into())
            && let Some(input) = inputs.current_input_buffer.get(instance.current_uniform_index.0)
        {
            let input = MeshInputUniform { index_count: page.indices, ..input };
            inputs.current_input_buffer.set(instance.current_uniform_index.0, input);
        }
    }
}
