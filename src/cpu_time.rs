//! Adds up the time that the water's systems take in a frame.

use std::time::Duration;

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    platform::time::Instant,
    prelude::*,
};

pub(crate) fn plugin(app: &mut App) {
    for path in WaterStage::ALL.map(WaterStage::diagnostic).into_iter().chain([CpuTime::PATH]) {
        app.register_diagnostic(Diagnostic::new(path).with_suffix("ms"));
    }
    app.init_resource::<CpuTime>().add_systems(Last, report);
}

/// A part of [`WaterPlugin::CPU_TIME`](crate::WaterPlugin::CPU_TIME).
///
/// Most of a sea's transforms are done ahead, on another thread, and are in none. The rest count toward
/// whichever stage reads it first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaterStage {
    /// Taking up settings, terrain and the clock.
    Step,
    /// Simulating rings and wakes.
    Ripples,
    /// The forces on hulls, and placing each `Bob`.
    Floating,
    /// Choosing levels of detail, and rewriting vertices.
    Meshes,
    /// Textures of slopes, foam and wakes, and spray.
    Shading,
}

impl WaterStage {
    /// In the order in which they run.
    pub const ALL: [Self; 5] =
        [Self::Step, Self::Ripples, Self::Floating, Self::Meshes, Self::Shading];

    /// Its milliseconds in each frame.
    pub const fn diagnostic(self) -> DiagnosticPath {
        DiagnosticPath::const_new(match self {
            Self::Step => "water/cpu_time/step",
            Self::Ripples => "water/cpu_time/ripples",
            Self::Floating => "water/cpu_time/floating",
            Self::Meshes => "water/cpu_time/meshes",
            Self::Shading => "water/cpu_time/shading",
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct CpuTime([Duration; WaterStage::ALL.len()]);

impl CpuTime {
    pub const PATH: DiagnosticPath = DiagnosticPath::const_new("water/cpu_time");

    pub fn add_since(&mut self, stage: WaterStage, start: Instant) {
        self.0[stage as usize] += start.elapsed();
    }
}

fn report(mut time: ResMut<CpuTime>, mut diagnostics: Diagnostics) {
    let spent = std::mem::take(&mut time.0).map(|it| it.as_secs_f64() * 1e3);
    diagnostics.add_measurement(&CpuTime::PATH, || spent.iter().sum());
    for (stage, spent) in WaterStage::ALL.into_iter().zip(spent) {
        diagnostics.add_measurement(&stage.diagnostic(), || spent);
    }
}
