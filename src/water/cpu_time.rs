//! Adds up the time that the water's systems take in a frame.

use std::time::Duration;

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    platform::time::Instant,
    prelude::*,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CpuTime>()
        .register_diagnostic(Diagnostic::new(CpuTime::PATH).with_suffix("ms"))
        .add_systems(Last, report);
}

#[derive(Resource, Default)]
pub(crate) struct CpuTime(Duration);

impl CpuTime {
    pub const PATH: DiagnosticPath = DiagnosticPath::const_new("water/cpu_time");

    pub fn add_since(&mut self, start: Instant) {
        self.0 += start.elapsed();
    }
}

fn report(mut time: ResMut<CpuTime>, mut diagnostics: Diagnostics) {
    let spent = std::mem::take(&mut time.0);
    diagnostics.add_measurement(&CpuTime::PATH, || spent.as_secs_f64() * 1e3);
}
