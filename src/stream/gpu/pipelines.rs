//! Derives, from any pipeline, one that reads each split attribute from a slot of its own.
//!
//! This is not done in `specialize`: that would tie it to one material, and Bevy's cache of
//! specialised pipelines tells them apart by their first vertex buffer alone.

use std::sync::Arc;

use bevy::{
    mesh::{MeshVertexAttributeId, VertexBufferLayout},
    pbr::PrepassPipeline,
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::{
        CachedRenderPipelineId, PipelineCache, RenderPipelineDescriptor, VertexAttribute,
        VertexState,
    },
};

use super::{motion, split_buffer::SplitLayout};

/// What an extra vertex-buffer slot reads.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    Attribute(MeshVertexAttributeId),
    PreviousPositions,
}

pub(super) struct SplitPipeline {
    pub pipeline: CachedRenderPipelineId,
    pub first_slot: usize,
    /// Only what the pipeline reads: a shadow pass has positions alone.
    pub slots: Vec<Slot>,
}

/// For each stock pipeline and layout, the derived pipeline, or `None` if the stock one will do.
#[derive(Resource, Default)]
pub(super) struct SplitPipelines(
    HashMap<CachedRenderPipelineId, Vec<(Arc<SplitLayout>, Option<SplitPipeline>)>>,
);

impl SplitPipelines {
    pub fn get(
        &self,
        stock: CachedRenderPipelineId,
        layout: &Arc<SplitLayout>,
    ) -> Option<&Option<SplitPipeline>> {
        self.0.get(&stock)?.iter().find(|(other, _)| other == layout).map(|(_, derived)| derived)
    }

    pub fn ensure(
        &mut self,
        stock: CachedRenderPipelineId,
        layout: &Arc<SplitLayout>,
        cache: &mut PipelineCache,
        prepass: Option<&PrepassPipeline>,
    ) -> Option<&SplitPipeline> {
        if self.get(stock, layout).is_none() {
            let derived = derive(stock, layout, cache, prepass);
            self.0.entry(stock).or_default().push((layout.clone(), derived));
        }
        self.get(stock, layout)?.as_ref()
    }
}

/// A pipeline's descriptor. `PipelineCache`'s own getter panics if the pipeline is still queued.
pub(crate) fn pipeline_descriptor(
    cache: &mut PipelineCache,
    id: CachedRenderPipelineId,
) -> &RenderPipelineDescriptor {
    if cache.pipelines().nth(id.id()).is_none() {
        cache.process_queue();
    }
    cache.get_render_pipeline_descriptor(id)
}

fn derive(
    stock: CachedRenderPipelineId,
    layout: &SplitLayout,
    cache: &mut PipelineCache,
    prepass: Option<&PrepassPipeline>,
) -> Option<SplitPipeline> {
    let was_drawable = cache.get_render_pipeline(stock).is_some();
    let mut descriptor = pipeline_descriptor(cache, stock).clone();
    let first_slot = descriptor.vertex.buffers.len();
    let is_stock_prepass =
        prepass.is_some_and(|prepass| descriptor.vertex.shader == prepass.default_prepass_shader);
    if is_stock_prepass && descriptor.fragment.is_none() {
        drop_varyings(&mut descriptor.vertex);
    }
    let mut slots = split_attributes(&mut descriptor.vertex, layout)?;
    if layout.positions().is_some()
        && let Some(location) = free_location(&descriptor.vertex)
        && motion::patch(&mut descriptor.vertex, location, is_stock_prepass)
    {
        slots.push(Slot::PreviousPositions);
    }
    let pipeline = cache.queue_render_pipeline(descriptor);
    // The mesh may already be on screen, so wait for the pipeline to avoid a flicker.
    if was_drawable {
        cache.block_on_render_pipeline(pipeline);
    }
    Some(SplitPipeline { pipeline, first_slot, slots })
}

/// Bevy's prepass shader passes on UVs and colours even when no fragment shader follows it.
fn drop_varyings(vertex: &mut VertexState) {
    const DEFINITIONS: [&str; 4] = ["VERTEX_UVS", "VERTEX_UVS_A", "VERTEX_UVS_B", "VERTEX_COLORS"];
    const LOCATIONS: [u32; 3] = [1, 2, 7];
    vertex.shader_defs.retain(|definition| !DEFINITIONS.map(Into::into).contains(definition));
    if let Some(buffer) = vertex.buffers.first_mut() {
        buffer.attributes.retain(|attribute| !LOCATIONS.contains(&attribute.shader_location));
    }
}

/// Moves the split attributes out of the first buffer. `None` if the pipeline reads none of them.
fn split_attributes(vertex: &mut VertexState, layout: &SplitLayout) -> Option<Vec<Slot>> {
    let first = vertex.buffers.first().filter(|first| first.array_stride == layout.vertex_size)?;
    let any_attribute = *first.attributes.first()?;
    let mut slots = Vec::new();
    for split in &layout.attributes {
        let moved = vertex.buffers[0]
            .attributes
            .extract_if(.., |attribute| attribute.offset == split.offset);
        let attributes: Vec<_> =
            moved.map(|attribute| VertexAttribute { offset: 0, ..attribute }).collect();
        if !attributes.is_empty() {
            let array_stride = split.stride;
            vertex.buffers.push(VertexBufferLayout { array_stride, attributes, ..default() });
            slots.push(Slot::Attribute(split.id));
        }
    }
    // Bevy always binds slot 0, and wgpu misnumbers the slots that follow an empty one: wrong
    // pixels, with no validation error. So slot 0 keeps an attribute that no shader reads.
    if vertex.buffers[0].attributes.is_empty() {
        let shader_location = free_location(vertex)?;
        vertex.buffers[0].attributes.push(VertexAttribute { shader_location, ..any_attribute });
    }
    (!slots.is_empty()).then_some(slots)
}

/// The highest shader location that every device has and no attribute uses.
fn free_location(vertex: &VertexState) -> Option<u32> {
    let attributes = vertex.buffers.iter().flat_map(|buffer| &buffer.attributes);
    let is_free =
        |location: &u32| attributes.clone().all(|attribute| attribute.shader_location != *location);
    (0..wgpu::Limits::downlevel_webgl2_defaults().max_vertex_attributes).rev().find(is_free)
}
