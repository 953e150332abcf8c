//! The system parameter through which batches are submitted.

use bevy::{asset::AssetHandleProvider, ecs::system::SystemParam, prelude::*};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};

use super::{BatchStyle, Group, Groups};
use crate::stream::{StreamError, mesh::first_bad_index, upload::Uploads};

/// The most vertices in one batch. A frame can have any number of batches.
pub const MAX_BATCH_VERTICES: usize = 1 << 22;
/// The most indices in one batch.
pub const MAX_BATCH_INDICES: usize = 1 << 25;

/// A vertex of a batch, in world space.
// The fields are in the order in which Bevy interleaves these attributes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BatchVertex {
    /// Where it is, in metres. By default the origin.
    pub position: Vec3,
    /// Its unit normal. By default up.
    pub normal: Vec3,
    /// Its texture coordinates. By default zero.
    pub uv: Vec2,
    /// Multiplies the material's colour. By default white.
    pub color: LinearRgba,
}

impl Default for BatchVertex {
    fn default() -> Self {
        Self { position: Vec3::ZERO, normal: Vec3::Y, uv: Vec2::ZERO, color: LinearRgba::WHITE }
    }
}

/// Draws small pieces of geometry for one frame, lit and casting shadows like any mesh.
///
/// Submit them in every frame, before [`StreamSystems::Batches`](crate::stream::StreamSystems).
/// They have no motion vectors of their own, and cannot be picked. Transparent ones are drawn in
/// the order in which they were submitted.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::stream::{BatchStyle, Batches};
/// # #[derive(Resource)] struct Confetti { material: Handle<StandardMaterial>, places: Vec<Vec3> }
/// fn draw(mut batches: Batches, confetti: Res<Confetti>) -> Result {
///     let mut writer = batches.writer(&BatchStyle::triangles(&confetti.material));
///     for place in &confetti.places {
///         let quad = writer.push(4, &[0, 1, 2, 2, 1, 3])?;
///         for (vertex, corner) in quad.iter_mut().zip([Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::X + Vec3::Z]) {
///             vertex.position = place + corner * 0.1;
///         }
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Batches<'w> {
    groups: ResMut<'w, Groups>,
    uploads: ResMut<'w, Uploads>,
}

impl Batches<'_> {
    /// Starts or carries on this frame's batches of a style.
    pub fn writer(&mut self, style: &BatchStyle) -> BatchWriter<'_> {
        let Groups { by_style, handles } = &mut *self.groups;
        let (style, group) = by_style
            .raw_entry_mut()
            .from_key(style)
            .or_insert_with(|| (style.clone(), Group::default()));
        BatchWriter { style, group, handles, uploads: &mut self.uploads, level: Level::new() }
    }
}

/// Takes batches of one [`BatchStyle`].
pub struct BatchWriter<'a> {
    style: &'a BatchStyle,
    group: &'a mut Group,
    handles: &'a AssetHandleProvider,
    uploads: &'a mut Uploads,
    level: Level,
}

impl BatchWriter<'_> {
    /// Adds a batch of so many `vertices`, which `indices` count from 0, and lends them to be filled.
    #[inline]
    pub fn push(
        &mut self,
        vertices: usize,
        indices: &[u32],
    ) -> Result<&mut [BatchVertex], StreamError> {
        self.check(vertices, indices.len())?;
        dispatch!(self.level, _ => {
            if let Some((at, index)) = first_bad_index(indices, None, vertices) {
                return Err(StreamError::IndexOutOfRange { index, at, vertices });
            }
            Ok(self.group.push(vertices, indices.iter().copied(), self.handles, self.uploads))
        })
    }

    /// Adds a batch whose vertices are its primitives' corners, in order, and lends them to be filled.
    #[inline]
    pub fn push_unindexed(&mut self, vertices: usize) -> Result<&mut [BatchVertex], StreamError> {
        self.check(vertices, vertices)?;
        Ok(self.group.push(vertices, 0..vertices as u32, self.handles, self.uploads))
    }

    #[inline]
    fn check(&self, vertices: usize, indices: usize) -> Result<(), StreamError> {
        if self.uploads.pages_closed {
            return Err(StreamError::TooLate);
        }
        if vertices > MAX_BATCH_VERTICES || indices > MAX_BATCH_INDICES {
            return Err(StreamError::BatchTooLarge { vertices, indices });
        }
        if !indices.is_multiple_of(self.style.indices_per_primitive()) {
            return Err(StreamError::PartialPrimitive {
                count: indices,
                topology: self.style.topology,
            });
        }
        Ok(())
    }
}
