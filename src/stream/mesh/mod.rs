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

use bevy::{platform::collections::HashMap, prelude::*};

pub(super) use bounds::{User, Users};
pub(super) use check::first_bad_index;
pub use param::MeshStreams;
pub use stage::MeshEdited;
pub use streaming::{Stream, Streaming};
pub(super) use values::field;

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
        .add_systems(PostUpdate, bounds::refit.run_if(any_streamed).in_set(StreamSystems::Bounds))
        .add_systems(Last, stage::stage.in_set(StreamSystems::Stage));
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
