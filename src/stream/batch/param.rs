//! The system parameter through which batches are submitted.

use std::{any::TypeId, marker::PhantomData};

use bevy::{ecs::system::SystemParam, prelude::*};
use fearless_simd::{Level, dispatch};

use super::{
    BatchStyle, BatchVertex, BatchVertexType,
    group::{Group, Groups},
    vertex,
};
use crate::stream::{MAX_BATCH_INDICES, MAX_BATCH_VERTICES, StreamError, upload::Uploads};

/// Draws small pieces of geometry for one frame, lit and casting shadows like any mesh.
///
/// Submit them in every frame, before [`StreamSystems::Batches`](crate::stream::StreamSystems).
/// They have no motion vectors of their own, and cannot be picked. Transparent ones of a style are
/// sorted as one mesh for every 65,536 vertices, and drawn within that in the order submitted.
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
        self.unchecked_writer(style)
    }

    /// As [`writer`](Self::writer), for vertices of your own type.
    pub fn writer_of<V: BatchVertexType>(
        &mut self,
        style: &BatchStyle,
    ) -> Result<BatchWriter<'_, V>, StreamError> {
        vertex::check::<V>().map(|()| self.unchecked_writer(style))
    }

    fn unchecked_writer<V: BatchVertexType>(&mut self, style: &BatchStyle) -> BatchWriter<'_, V> {
        let Groups { groups, handles, ascending } = &mut *self.groups;
        let group = groups
            .entry((style.clone(), TypeId::of::<V>()))
            .or_insert_with(|| Group::new::<V>(style, handles));
        self.uploads.recheck_device();
        BatchWriter {
            group,
            ascending,
            uploads: &mut self.uploads,
            level: Level::new(),
            vertex: PhantomData,
        }
    }
}

/// Takes batches of one [`BatchStyle`].
pub struct BatchWriter<'a, V = BatchVertex> {
    group: &'a mut Group,
    ascending: &'a mut Vec<u32>,
    uploads: &'a mut Uploads,
    level: Level,
    vertex: PhantomData<V>,
}

impl<V: BatchVertexType> BatchWriter<'_, V> {
    /// Adds a batch of so many `vertices`, which `indices` count from 0, and returns them to be
    /// filled. They start as the default vertex.
    ///
    /// Indices that are the same for batch after batch are uploaded once, and not in every frame.
    pub fn push(&mut self, vertices: usize, indices: &[u32]) -> Result<&mut [V], StreamError> {
        self.check(vertices, indices.len())?;
        dispatch!(self.level, _ => self.group.push(vertices, indices, self.uploads).map(reset))
    }

    /// As [`push`](Self::push), for vertices that are the corners of their primitives, in order.
    pub fn push_unindexed(&mut self, vertices: usize) -> Result<&mut [V], StreamError> {
        self.check(vertices, vertices)?;
        self.ascending.extend(self.ascending.len() as u32..vertices as u32);
        dispatch!(self.level, _ => self.group.push(vertices, &self.ascending[..vertices], self.uploads).map(reset))
    }

    fn check(&self, vertices: usize, indices: usize) -> Result<(), StreamError> {
        if self.uploads.pages_closed {
            return Err(StreamError::TooLate);
        }
        if vertices > MAX_BATCH_VERTICES || indices > MAX_BATCH_INDICES {
            return Err(StreamError::BatchTooLarge { vertices, indices });
        }
        let style = &self.group.style;
        if !style.makes_whole_primitives(indices) {
            return Err(StreamError::PartialPrimitive { count: indices, topology: style.topology });
        }
        Ok(())
    }
}

#[inline(always)]
fn reset<V: BatchVertexType>(words: &mut [f32]) -> &mut [V] {
    let vertices = bytemuck::cast_slice_mut(words);
    vertices.fill(V::default());
    vertices
}
