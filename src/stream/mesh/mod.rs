//! Streamed meshes in the main world: the editing API, and the record of what it touched.

mod adjacency;
mod bounds;
mod check;
mod copy;
mod fill;
mod normals;
mod param;
mod refit;
mod stage;
mod state;
mod values;

use bevy::prelude::*;

pub(super) use check::first_bad_index;
pub use param::MeshStreams;
pub(super) use refit::{StreamedEntities, StreamedEntity};
pub use stage::MeshEdited;
pub(super) use state::StreamedMeshes;
pub(super) use values::{raw, zeroed};

use super::StreamSystems;

pub(super) fn plugin(app: &mut App) {
    let any_streamed = |streamed: Res<StreamedMeshes>, entities: Res<StreamedEntities>| {
        !(streamed.meshes.is_empty() && entities.0.is_empty())
    };
    app.init_resource::<StreamedMeshes>()
        .init_resource::<StreamedEntities>()
        .add_message::<MeshEdited>()
        .add_systems(
            PostUpdate,
            (state::handle_asset_events, state::interleave_2d, refit::refit)
                .chain()
                .run_if(any_streamed)
                .in_set(StreamSystems::Bounds),
        )
        .add_systems(Last, stage::stage.in_set(StreamSystems::Stage));
}
