//! What has changed in each streamed mesh, and what that makes out of date.

use std::ops::Range;

use bevy::{asset::AssetMut, platform::collections::HashMap, prelude::*};

use super::{adjacency::Adjacency, bounds::Bounds};
use crate::stream::{
    Stream, StreamError, Streaming, ranges::RangeSet, streaming::Usage, upload::Op,
};

#[derive(Resource, Default)]
pub(in crate::stream) struct StreamedMeshes {
    pub(super) meshes: HashMap<AssetId<Mesh>, StreamedMesh>,
    /// Ops that must follow all of this frame's writes.
    pub(super) after_writes: Vec<Op>,
    pub(super) copies: GpuCopies,
}

impl StreamedMeshes {
    pub fn ids(&self) -> impl Iterator<Item = AssetId<Mesh>> {
        self.meshes.keys().copied()
    }

    pub fn streaming(&self, mesh: AssetId<Mesh>) -> Option<&Streaming> {
        self.meshes.get(&mesh).map(|mesh| &mesh.streaming)
    }

    pub(super) fn get_mut(
        &mut self,
        mesh: AssetId<Mesh>,
    ) -> Result<&mut StreamedMesh, StreamError> {
        self.meshes.get_mut(&mesh).ok_or(StreamError::NotStreamed(mesh))
    }
}

#[derive(Default)]
pub(super) struct StreamedMesh {
    pub streaming: Streaming,
    /// One for each of `streaming.usages`.
    pub changes: Vec<Changes>,
    pub bounds: Bounds,
    /// The vertices that have moved since the normals were last recomputed.
    pub moved: RangeSet,
    pub adjacency: Option<Adjacency>,
    /// Bevy uploads the whole mesh in this frame, so there is nothing for us to stage.
    pub full_upload: bool,
}

#[derive(Default)]
pub(super) struct Changes {
    pub dirty: RangeSet,
    /// The range that spans this frame's edits, for [`MeshEdited`](super::MeshEdited).
    pub edited: Option<Range<usize>>,
}

impl StreamedMesh {
    pub fn new(streaming: Streaming) -> Self {
        let changes = streaming.usages.iter().map(|_| Changes::default()).collect();
        Self { streaming, changes, ..default() }
    }

    /// The stream's index in `changes`, if its usage allows a write to `range` of its `len` values.
    pub fn check_write(
        &self,
        stream: Stream,
        range: &Range<usize>,
        len: usize,
    ) -> Result<usize, StreamError> {
        match self.streaming.find(stream) {
            None => Err(StreamError::Immutable(stream)),
            Some((_, Usage::PerFrame)) if range.len() != len => {
                Err(StreamError::PartialWrite(stream))
            }
            Some((index, _)) => Ok(index),
        }
    }

    /// Records a write to the CPU's copy that is still to be uploaded.
    pub fn mark_dirty(&mut self, index: usize, range: Range<usize>) {
        self.changes[index].dirty.insert(range.clone());
        self.mark_changed(index, range);
    }

    /// Invalidates the bounds and normals that depend on this range, and notes it for `MeshEdited`.
    pub fn mark_changed(&mut self, index: usize, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let edited = self.changes[index].edited.get_or_insert(range.clone());
        *edited = edited.start.min(range.start)..edited.end.max(range.end);
        match self.streaming.usages[index].0 {
            Stream::Indices => self.indices_changed(),
            stream if stream == Mesh::ATTRIBUTE_POSITION.into() => {
                self.moved.insert(range.clone());
                self.bounds.invalidate(range);
            }
            Stream::Attribute(_) => {}
        }
    }

    /// Any vertex may have gained or lost a triangle.
    pub fn indices_changed(&mut self) {
        self.moved.insert(0..usize::MAX);
        self.adjacency = None;
    }
}

#[derive(Default)]
pub(super) struct GpuCopies {
    pub this_frame: Vec<GpuCopy>,
    pub last_frame: Vec<GpuCopy>,
    /// Scratch space, since `Assets` cannot borrow the source and the target at once.
    pub bytes: Vec<u8>,
}

pub(super) struct GpuCopy {
    pub source: AssetId<Mesh>,
    pub target: (AssetId<Mesh>, Stream),
    pub range: Range<usize>,
}

/// Interleaves the meshes that a `Mesh2d` uses. The 2D phases read Bevy's own vertex buffer, and
/// wrapping them would make this crate depend on Bevy's 2D renderer.
pub(super) fn interleave_2d(
    entities: Query<&Mesh2d, Changed<Mesh2d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut streamed: ResMut<StreamedMeshes>,
) {
    for mesh in &entities {
        if let Some(state) = streamed.meshes.get_mut(&mesh.id())
            && !state.streaming.interleaved
        {
            state.streaming.interleaved = true;
            meshes.get_mut(mesh).map(AssetMut::into_inner);
        }
    }
}

/// Resets the state of streamed meshes that were changed or removed through `Assets`.
pub(super) fn handle_asset_events(
    meshes: Res<Assets<Mesh>>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut streamed: ResMut<StreamedMeshes>,
) {
    for event in events.read() {
        match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                if let Some(mesh) = streamed.meshes.get_mut(id) {
                    mesh.full_upload = true;
                    mesh.bounds.reset();
                    mesh.adjacency = None;
                }
            }
            AssetEvent::Removed { id } if !meshes.contains(*id) => _ = streamed.meshes.remove(id),
            _ => {}
        }
    }
}
