//! The system parameter through which meshes are streamed.

use std::ops::{Range, RangeBounds};

use bevy::{ecs::system::SystemParam, mesh::MeshVertexAttribute, prelude::*};
use bytemuck::Pod;

use super::{StreamedMeshes, check, fill, stage, state::StreamedMesh, values};
use crate::stream::{
    Stream, StreamError, StreamReadback, Streaming, ranges,
    upload::{Op, Uploads},
};

/// Edits ordinary `Mesh` assets in place, and uploads only what was edited.
///
/// The `Mesh` stays the true copy, so picking and collider building read live data. All the entities
/// that share it share one upload, and dropping its last handle frees its streams.
///
/// A value's type `T` is the one that Bevy stores for its format, such as `[f32; 3]`, `[u8; 4]` or
/// `u16`. `Vec2`, `Vec3` and `LinearRgba` also stand for the arrays of `f32`.
///
/// This holds `Assets<Mesh>`, so a system reaches that through [`meshes`](Self::meshes). It shares
/// the staging ring with [`Batches`](crate::stream::Batches): to use both, put them in a `ParamSet`.
#[derive(SystemParam)]
pub struct MeshStreams<'w> {
    pub(super) meshes: ResMut<'w, Assets<Mesh>>,
    pub(super) streamed: ResMut<'w, StreamedMeshes>,
    pub(super) uploads: ResMut<'w, Uploads>,
}

impl MeshStreams<'_> {
    /// Adds a mesh to the assets, and [`start`](Self::start)s streaming it.
    pub fn add(
        &mut self,
        mesh: impl Into<Mesh>,
        streaming: Streaming,
    ) -> Result<Handle<Mesh>, StreamError> {
        let mesh = mesh.into();
        // Bevy would upload a refused mesh before it noticed that the handle was dropped.
        check::mesh(&mesh, &streaming, self.uploads.limits())?;
        let handle = self.meshes.add(mesh);
        self.start(&handle, streaming).map(|()| handle)
    }

    /// Streams a mesh that is loaded, or changes how it is streamed. Bevy uploads it whole once more.
    ///
    /// The mesh is refused if it is empty, its attributes differ in length, an index is out of
    /// range, it lacks a stream, its data has left the main world, or the device cannot hold it.
    pub fn start(
        &mut self,
        mesh: impl Into<AssetId<Mesh>>,
        streaming: Streaming,
    ) -> Result<(), StreamError> {
        let id = mesh.into();
        check::mesh(loaded(&self.meshes, id)?, &streaming, self.uploads.limits())?;
        let mesh = self.modify(id)?;
        // Bounds that were stored with the mesh would outlive its first edit.
        mesh.final_aabb = None;
        if streaming.fill_missing {
            fill::missing(mesh);
        }
        self.streamed.meshes.insert(id, StreamedMesh::new(streaming));
        Ok(())
    }

    /// Makes the mesh an ordinary one again, as it is now.
    pub fn stop(&mut self, mesh: impl Into<AssetId<Mesh>>) -> Result<(), StreamError> {
        let id = mesh.into();
        self.streamed.meshes.remove(&id).ok_or(StreamError::NotStreamed(id))?;
        self.uploads.cancel_writes(id);
        self.modify(id).map(drop)
    }

    /// Puts another mesh in a streamed one's place, if it passes the checks of [`start`](Self::start).
    pub fn replace(
        &mut self,
        mesh: impl Into<AssetId<Mesh>>,
        with: impl Into<Mesh>,
    ) -> Result<(), StreamError> {
        let (id, with) = (mesh.into(), with.into());
        let streaming = self.streamed.get_mut(id)?.streaming.clone();
        check::mesh(&with, &streaming, self.uploads.limits())?;
        *self.modify(id)? = with;
        self.start(id, streaming)
    }

    /// Cuts a streamed mesh down, or extends it with zeros, to so many vertices and indices.
    ///
    /// Bevy uploads the mesh whole, so leave room ahead rather than resize in every frame.
    pub fn resize(
        &mut self,
        mesh: impl Into<AssetId<Mesh>>,
        vertices: usize,
        indices: usize,
    ) -> Result<(), StreamError> {
        let id = mesh.into();
        self.streamed.get_mut(id)?;
        check::resize(loaded(&self.meshes, id)?, vertices, indices, self.uploads.limits())?;
        let mesh = self.modify(id)?;
        mesh.attributes_mut()
            .for_each(|(_, values)| values::of_attribute_mut(values).resize(vertices));
        if let Ok(values) = values::get_mut(mesh, Stream::Indices) {
            values.resize(indices);
        }
        self.streamed.get_mut(id)?.indices_changed();
        Ok(())
    }

    /// How the mesh is streamed, if it is.
    pub fn streaming(&self, mesh: impl Into<AssetId<Mesh>>) -> Option<&Streaming> {
        self.streamed.streaming(mesh.into())
    }

    /// The values of any stream of any mesh, from the CPU's copy.
    pub fn get<T: Pod>(
        &self,
        mesh: impl Into<AssetId<Mesh>>,
        stream: impl Into<Stream>,
    ) -> Result<&[T], StreamError> {
        values::get(loaded(&self.meshes, mesh.into())?, stream.into())?.typed()
    }

    /// Borrows a range of a stream, with its current values. The range is uploaded in this frame.
    pub fn edit<T: Pod>(
        &mut self,
        mesh: impl Into<AssetId<Mesh>>,
        stream: impl Into<Stream>,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [T], StreamError> {
        let (id, stream) = (mesh.into(), stream.into());
        let streamed = self.streamed.get_mut(id)?;
        let values = values::get_mut(untracked(&mut self.meshes, id)?, stream)?.typed_mut()?;
        let range = ranges::resolve(&range, values.len())?;
        streamed.mark_dirty(streamed.check_write(stream, &range, values.len())?, range.clone());
        Ok(&mut values[range])
    }

    /// As [`edit`](Self::edit), for the same vertices of two attributes at once.
    pub fn edit_pair<A: Pod, B: Pod>(
        &mut self,
        mesh: impl Into<AssetId<Mesh>>,
        attributes: [MeshVertexAttribute; 2],
        range: impl RangeBounds<usize>,
    ) -> Result<(&mut [A], &mut [B]), StreamError> {
        let (id, [first, second]) = (mesh.into(), attributes.map(Stream::from));
        let streamed = self.streamed.get_mut(id)?;
        let mesh = untracked(&mut self.meshes, id)?;
        let vertices = check::vertex_count(mesh)?;
        let range = ranges::resolve(&range, vertices)?;

        let (a, b) = values::pair_mut(mesh, attributes)?;
        let check = |stream| streamed.check_write(stream, &range, vertices);
        for index in [check(first)?, check(second)?] {
            streamed.mark_dirty(index, range.clone());
        }
        Ok((&mut a[range.clone()], &mut b[range]))
    }

    /// Says that this frame's edits are a cut and not a motion, so TAA and motion blur ignore them.
    pub fn cut_motion(&mut self, mesh: impl Into<AssetId<Mesh>>) {
        self.cut_motion_of(mesh, 0..usize::MAX);
    }

    /// As [`cut_motion`](Self::cut_motion), for these vertices alone.
    pub fn cut_motion_of(&mut self, mesh: impl Into<AssetId<Mesh>>, vertices: Range<usize>) {
        self.streamed.after_writes.push(Op::CutMotion(mesh.into(), vertices));
    }

    /// Reads a range of any stream from the GPU, as it is after this frame's uploads.
    ///
    /// The read fails if the mesh is started, stopped, replaced or resized later in the frame. WebGL2
    /// cannot read indices back.
    pub fn read_back<T: Pod>(
        &mut self,
        mesh: impl Into<AssetId<Mesh>>,
        stream: impl Into<Stream>,
        range: impl RangeBounds<usize>,
    ) -> Result<StreamReadback<T>, StreamError> {
        let (id, stream) = (mesh.into(), stream.into());
        let range = ranges::resolve(&range, self.get::<T>(id, stream)?.len())?;
        if stream == Stream::Indices && !self.uploads.copies_indices {
            return Err(StreamError::Unreadable);
        }
        let streaming = &self.streamed.get_mut(id)?.streaming;
        let (from, layout) =
            stage::locate(id, loaded(&self.meshes, id)?, streaming, stream, range)?;
        let (readback, sender) = StreamReadback::new(self.uploads.probe(), layout);
        self.streamed.after_writes.push(Op::Read { from, sender });
        Ok(readback)
    }

    /// All the meshes.
    pub fn meshes(&self) -> &Assets<Mesh> {
        &self.meshes
    }

    /// All the meshes. A streamed mesh that is changed this way stays streamed, and is uploaded whole.
    pub fn meshes_mut(&mut self) -> &mut Assets<Mesh> {
        &mut self.meshes
    }

    /// Borrows the mesh so that Bevy uploads it whole, and cancels its queued readbacks.
    fn modify(&mut self, id: AssetId<Mesh>) -> Result<&mut Mesh, StreamError> {
        self.streamed
            .after_writes
            .retain(|op| !matches!(op, Op::Read { from, .. } if from.target.mesh() == Some(id)));
        Ok(self.meshes.get_mut(id).ok_or(StreamError::NotLoaded(id.into()))?.into_inner())
    }
}

pub(super) fn loaded(meshes: &Assets<Mesh>, id: AssetId<Mesh>) -> Result<&Mesh, StreamError> {
    meshes.get(id).ok_or(StreamError::NotLoaded(id.into()))
}

pub(super) fn untracked(
    meshes: &mut Assets<Mesh>,
    id: AssetId<Mesh>,
) -> Result<&mut Mesh, StreamError> {
    meshes.get_mut_untracked(id).ok_or(StreamError::NotLoaded(id.into()))
}
