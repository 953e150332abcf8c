//! Sends changing data to the GPU, and only what changed. It knows nothing of water.
//!
//! Editing one attribute through `Assets::get_mut` makes Bevy clone the whole mesh, interleave
//! every attribute, upload the indices again and queue its entities again. [`MeshStreams`] edits the
//! same `Mesh` in place and uploads the bytes that were touched. Each streamed attribute is drawn
//! from a vertex-buffer slot of its own, with any material, in every stock pass. [`ImageStreams`] and
//! [`BufferStreams`] do the same for textures and per-instance data, and [`Batches`] draws geometry
//! that is made afresh in every frame.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_swell::stream::{MeshStreams, StreamPlugin, Streaming};
//!
//! fn main() {
//!     App::new()
//!         .add_plugins((DefaultPlugins, StreamPlugin))
//!         .add_systems(Startup, spawn_flag)
//!         .add_systems(Update, wave_flag)
//!         .run();
//! }
//!
//! #[derive(Component)]
//! struct Flag;
//!
//! fn spawn_flag(mut commands: Commands, mut streams: MeshStreams) -> Result {
//!     let mesh = Plane3d::default().mesh().subdivisions(64).build();
//!     let mesh = streams.add(mesh, Streaming::default().per_frame(Mesh::ATTRIBUTE_POSITION))?;
//!     commands.spawn((Flag, Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>::default()));
//!     Ok(())
//! }
//!
//! fn wave_flag(flag: Single<&Mesh3d, With<Flag>>, mut streams: MeshStreams, time: Res<Time>) -> Result {
//!     for position in streams.edit::<Vec3>(*flag, Mesh::ATTRIBUTE_POSITION, ..)? {
//!         position.y = 0.05 * (10.0 * position.x - time.elapsed_secs()).sin();
//!     }
//!     Ok(())
//! }
//! ```
//!
//! `docs/streaming.md` says which way suits which data, and `docs/architecture.md` how it works.

mod batch;
mod bounding_box;
mod buffer;
mod error;
mod gpu;
mod image;
mod limits;
mod mesh;
mod ranges;
mod schedule;
mod streaming;
mod upload;

use bevy::{
    asset::AssetEventSystems, camera::visibility::VisibilitySystems, diagnostic::DiagnosticPath,
    mesh::mark_3d_meshes_as_changed_if_their_assets_changed, prelude::*,
};

pub use batch::{BatchStyle, BatchVertex, BatchVertexType, BatchWriter, Batches};
pub use buffer::BufferStreams;
pub use error::StreamError;
pub use gpu::{StreamPhaseAppExt, StreamPhaseItem};
pub(crate) use gpu::{WANTS_PREVIOUS_POSITION, pipeline_descriptor};
pub use image::{ImageRegion, ImageStreams, Texels};
pub use limits::{MAX_BATCH_INDICES, MAX_BATCH_VERTICES};
pub use mesh::{MeshEdited, MeshStreams};
pub use schedule::StreamSystems;
pub use streaming::{Stream, Streaming};
pub use upload::{StreamBytes, StreamReadback, StreamStats};

/// Adds [`MeshStreams`], [`Batches`], [`ImageStreams`] and [`BufferStreams`], and the render node
/// behind them. Add it after `DefaultPlugins`.
///
/// `WaterPlugin` adds it too, and adding it twice is harmless.
#[derive(Clone, Copy, Debug, Default)]
pub struct StreamPlugin;

impl StreamPlugin {
    /// The diagnostic for [`StreamStats::uploaded_bytes`].
    pub const UPLOADED_BYTES: DiagnosticPath = upload::UPLOADED_BYTES;
    /// The diagnostic for [`StreamStats::staging_time`], in milliseconds.
    pub const CPU_TIME: DiagnosticPath = upload::CPU_TIME;
}

impl Plugin for StreamPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<Self>() {
            return;
        }
        assert!(
            app.world().contains_resource::<Assets<Mesh>>(),
            "StreamPlugin needs meshes: add it after DefaultPlugins"
        );
        let bounds = StreamSystems::Bounds
            .after(VisibilitySystems::CalculateBounds)
            .after(mark_3d_meshes_as_changed_if_their_assets_changed)
            .before(VisibilitySystems::CheckVisibility);
        let batches =
            StreamSystems::Batches.before(TransformSystems::Propagate).before(AssetEventSystems);
        app.configure_sets(PostUpdate, (batches, bounds))
            .configure_sets(Last, (StreamSystems::Stage, StreamSystems::Report).chain());
        upload::plugin(app);
        mesh::plugin(app);
        batch::plugin(app);
        image::plugin(app);
        buffer::plugin(app);
        gpu::plugin(app);
    }

    fn finish(&self, app: &mut App) {
        upload::start_ring(app.world_mut());
    }

    fn is_unique(&self) -> bool {
        false
    }
}
