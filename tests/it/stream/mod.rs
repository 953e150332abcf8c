//! Streaming with no water, on a device that copies buffers and draws nothing.

mod batches;
mod errors;
pub mod images;
mod layouts;
mod meshes;
mod model;
mod normals;

use bevy::{mesh::MeshVertexAttribute, prelude::*};
use bevy_swell::stream::*;

use crate::{
    grid::grid,
    rig::{self, Rig},
};

const POSITION: MeshVertexAttribute = Mesh::ATTRIBUTE_POSITION;
const NORMAL: MeshVertexAttribute = Mesh::ATTRIBUTE_NORMAL;
const COLOR: MeshVertexAttribute = Mesh::ATTRIBUTE_COLOR;

/// An app in which this mesh is streamed, and has had its first upload.
fn streaming(mesh: Mesh, streaming: Streaming) -> (App, Handle<Mesh>) {
    let mut app = rig::noop();
    let mesh = app.streams(|streams| streams.add(mesh, streaming)).unwrap();
    app.updates(2);
    (app, mesh)
}

#[track_caller]
fn assert_gpu_matches_cpu<T: bytemuck::Pod + PartialEq>(
    app: &mut App,
    mesh: &Handle<Mesh>,
    stream: impl Into<Stream> + Copy,
) {
    let readback = app.streams(|streams| streams.read_back::<T>(mesh, stream, ..)).unwrap();
    let on_gpu = app.receive(readback);
    assert!(
        app.streams(|streams| streams.get::<T>(mesh, stream).unwrap() == on_gpu),
        "{}",
        stream.into()
    );
}
