//! What streaming cost in the last frame.

use std::{mem::take, time::Duration};

use bevy::{
    diagnostic::{Diagnostic, Diagnostics, RegisterDiagnostic},
    prelude::*,
};

use super::{
    Uploads,
    ring::{CHUNK_BYTES, Ring},
};
use crate::stream::{StreamPlugin, StreamSystems};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<StreamStats>()
        .register_type::<StreamStats>()
        .register_diagnostic(Diagnostic::new(StreamPlugin::UPLOADED_BYTES).with_suffix("B"))
        .register_diagnostic(Diagnostic::new(StreamPlugin::CPU_TIME).with_suffix("ms"))
        .add_systems(Last, report.in_set(StreamSystems::Report));
}

/// The figures of the last frame to reach [`StreamSystems::Report`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StreamStats {
    /// Bytes sent to the GPU. A streamed mesh that is new, or changed the stock way, counts whole.
    pub uploaded_bytes: u64,
    /// The transient batches that were submitted.
    pub batches: usize,
    /// The time spent copying into the staging ring.
    pub staging_time: Duration,
    /// The memory of the staging ring.
    pub staging_bytes: u64,
    /// The chunks that the ring has.
    pub chunks: usize,
    /// Those of them that are being filled, or that the GPU has not finished with.
    pub busy_chunks: usize,
    /// The GPU memory of split attributes and their previous positions, a frame or two ago.
    pub resident_bytes: u64,
}

fn report(
    mut uploads: ResMut<Uploads>,
    mut stats: ResMut<StreamStats>,
    mut diagnostics: Diagnostics,
) {
    let (chunks, free) = uploads.ring.as_ref().map_or((0, 0), Ring::census);
    *stats = StreamStats {
        uploaded_bytes: take(&mut uploads.bytes),
        batches: take(&mut uploads.batches),
        staging_time: take(&mut uploads.time),
        staging_bytes: (chunks * CHUNK_BYTES) as u64,
        chunks,
        busy_chunks: chunks.saturating_sub(free),
        resident_bytes: uploads.resident_bytes,
    };
    diagnostics.add_measurement(&StreamPlugin::UPLOADED_BYTES, || stats.uploaded_bytes as f64);
    diagnostics.add_measurement(&StreamPlugin::CPU_TIME, || stats.staging_time.as_secs_f64() * 1e3);
}
