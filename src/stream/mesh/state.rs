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
    pub(super) copies: Copies,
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
    pub sent_whole: bool,
}

#[derive(Default)]
pub(super) struct Changes {
    pub unstaged: RangeSet,
    /// The hull of this frame's edits, for [`MeshEdited`].
    pub unannounced: Option<Range<usize>>,
}

impl StreamedMesh {
    pub fn new(streaming: Streaming) -> Self {
        let changes = streaming.usages.iter().map(|_| Changes::default()).collect();
        Self { streaming, changes, ..default() }
    }

    /// The stream's place in `changes`, if its usage allows a write to `range` of its `len` values.
    pub fn permit(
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
    pub fn wrote(&mut self, index: usize, range: Range<usize>) {
        self.changes[index].unstaged.insert(range.clone());
        self.changed(index, range);
    }

    /// Records a change to a stream, for all that depends on it.
    pub fn changed(&mut self, index: usize, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let hull = self.changes[index].unannounced.get_or_insert(range.clone());
        *hull = hull.start.min(range.start)..hull.end.max(range.end);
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
pub(super) struct Copies {
    pub this_frame: Vec<Copied>,
    pub last_frame: Vec<Copied>,
    /// `Assets` lends one mesh at a time.
    pub bytes: Vec<u8>,
}

pub(super) struct Copied {
    pub source: AssetId<Mesh>,
    pub target: (AssetId<Mesh>, Stream),
    pub range: Range<usize>,
}

/// Bevy's 2D phases read its own buffer, and a crate that does not depend on them cannot wrap them.
pub(super) fn interleave_2d(
    users: Query<&Mesh2d, Changed<Mesh2d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut streamed: ResMut<StreamedMeshes>,
) {
    for mesh in &users {
        if let Some(state) = streamed.meshes.get_mut(&mesh.id())
            && !state.streaming.interleaved
        {
            state.streaming.interleaved = true;
            meshes.get_mut(mesh).map(AssetMut::into_inner);
        }
    }
}

/// Takes in what was done to streamed meshes the stock way.
pub(super) fn follow_assets(
    meshes: Res<Assets<Mesh>>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut streamed: ResMut<StreamedMeshes>,
) {
    for event in events.read() {
        match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                if let Some(mesh) = streamed.meshes.get_mut(id) {
                    mesh.sent_whole = true;
                    mesh.bounds.forget();
                    mesh.adjacency = None;
                }
            }
            AssetEvent::Removed { id } if !meshes.contains(*id) => _ = streamed.meshes.remove(id),
            _ => {}
        }
    }
}
