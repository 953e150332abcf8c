//! The main world's half of an upload: the staging ring, and the list of copies out of it.

mod buffers;
mod ops;
mod pack;
mod probe;
mod queue;
mod readback;
mod ring;
mod stats;

use bevy::{
    diagnostic::{Diagnostic, RegisterDiagnostic},
    prelude::*,
    render::renderer::RenderDevice,
};

pub(super) use buffers::{copy_bytes, create_buffer};
pub(super) use ops::{BufferRange, Op, PageDraw, Target, TextureRegion, UploadFrame};
pub(super) use pack::{Packed, RawSlice};
pub(super) use queue::{PLACEMENT_ALIGNMENT, Uploads, start_ring};
pub(super) use readback::ReadbackLayout;
pub use readback::StreamReadback;
pub(super) use stats::{CPU_TIME, UPLOADED_BYTES};
pub use stats::{StreamBytes, StreamStats};

use super::StreamSystems;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Uploads>()
        .init_resource::<StreamStats>()
        .register_type::<StreamStats>()
        .register_diagnostic(Diagnostic::new(UPLOADED_BYTES).with_suffix("B"))
        .register_diagnostic(Diagnostic::new(CPU_TIME).with_suffix("ms"))
        .add_systems(First, start_ring.run_if(device_was_replaced))
        .add_systems(Last, queue::report.in_set(StreamSystems::Report));
}

/// Whether Bevy has just recovered from a lost device.
pub(super) fn device_was_replaced(device: Option<Res<RenderDevice>>) -> bool {
    device.is_some_and(|device| device.is_changed() && !device.is_added())
}
