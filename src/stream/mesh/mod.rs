//! Streamed meshes in the main world: the editing API, and the record of what it touched.

mod bounds;
mod check;
mod copy;
mod fill;
mod normals;
mod param;
mod stage;
mod streaming;
mod values;

use std::ops::Range;

use bevy::{asset::AssetMut, platform::collections::HashMap, prelude::*};

pub(super) use bounds::{User, Users};
pub(super) use check::first_bad_index;
pub use param::MeshStreams;
pub use stage::MeshEdited;
pub use streaming::{Stream, Streaming};
pub(super) use values::{field, zeroed};

use super::{StreamError, StreamSystems, ranges::RangeSet, upload::Op};
use bounds::Bounds;
use streaming::Usage;

pub(super) fn plugin(app: &mut App) {
    let any_streamed = |streamed: Res<StreamedMeshes>, users: Res<Users>| {
        !(streamed.meshes.is_empty() && users.0.is_empty())
    };
    app.init_resource::<StreamedMeshes>()
        .init_resource::<Users>()
        .add_message::<MeshEdited>()
        .add_systems(
            PostUpdate,
            (follow_assets, interleave_2d, bounds::refit)
                .chain()
                .run_if(any_streamed)
                .in_set(StreamSystems::Bounds),
        )
        .add_systems(Last, stage::stage.in_set(StreamSystems::Stage));
}

/// Bevy's 2D phases read its own buffer, and a crate that does not depend on them cannot wrap them.
fn interleave_2d(users: Query<&Mesh2d, Changed<Mesh2d>>, mut streams: MeshStreams) {
    for mesh in &users {
        if let Some(state) = streams.streamed.meshes.get_mut(&mesh.id())
            && !state.streaming.interleaved
        {
            state.streaming.interleaved = true;
            streams.meshes.get_mut(mesh).map(AssetMut::into_inner);
        }
    }
}

/// Takes in what was done to streamed meshes the stock way.
fn follow_assets(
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
                    mesh.normals.forget_topology();
                }
            }
            AssetEvent::Removed { id } if !meshes.contains(*id) => _ = streamed.meshes.remove(id),
            _ => {}
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct StreamedMeshes {
    meshes: HashMap<AssetId<Mesh>, StreamedMesh>,
    /// Ops that must follow all of this frame's writes.
    after_writes: Vec<Op>,
    copies: copy::Copies,
}

impl StreamedMeshes {
    pub fn ids(&self) -> impl Iterator<Item = AssetId<Mesh>> {
        self.meshes.keys().copied()
    }

    pub fn streaming(&self, mesh: AssetId<Mesh>) -> Option<&Streaming> {
        self.meshes.get(&mesh).map(|mesh| &mesh.streaming)
    }

    fn get_mut(&mut self, mesh: AssetId<Mesh>) -> Result<&mut StreamedMesh, StreamError> {
        self.meshes.get_mut(&mesh).ok_or(StreamError::NotStreamed(mesh))
    }
}

struct StreamedMesh {
    streaming: Streaming,
    /// One for each of `streaming.usages`.
    changes: Vec<Changes>,
    bounds: Bounds,
    normals: normals::Normals,
    /// Bevy uploads the whole mesh in this frame, so there is nothing for us to stage.
    sent_whole: bool,
}

#[derive(Default)]
struct Changes {
    unstaged: RangeSet,
    /// The hull of this frame's edits, for [`MeshEdited`].
    unannounced: Option<Range<usize>>,
}

impl StreamedMesh {
    fn new(streaming: Streaming) -> Self {
        let changes = streaming.usages.iter().map(|_| Changes::default()).collect();
        Self { streaming, changes, bounds: default(), normals: default(), sent_whole: false }
    }

    /// The stream's place in `changes`, if its usage allows a write to `range` of its `len` values.
    fn permit(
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
    fn wrote(&mut self, index: usize, range: Range<usize>) {
        self.changes[index].unstaged.insert(range.clone());
        self.changed(index, range);
    }

    /// Records a change to a stream, for all that depends on it.
    fn changed(&mut self, index: usize, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let hull = self.changes[index].unannounced.get_or_insert(range.clone());
        *hull = hull.start.min(range.start)..hull.end.max(range.end);
        match self.streaming.usages[index].0 {
            Stream::Indices => self.normals.indices_changed(),
            stream if stream == Mesh::ATTRIBUTE_POSITION.into() => {
                self.normals.moved(range.clone());
                self.bounds.invalidate(range);
            }
            Stream::Attribute(_) => {}
        }
    }
}
