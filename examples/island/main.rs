//! An island with surf, a lagoon, a hill lake and a river to the sea. Each water is a preset.

#[path = "../common/banks.rs"]
mod banks;
mod coast;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/land.rs"]
mod land;
mod logs;
#[path = "../common/noise.rs"]
mod noise;
#[path = "../common/orbit.rs"]
mod orbit;
mod relief;
#[path = "../common/shapes.rs"]
mod shapes;
#[path = "../common/stage.rs"]
mod stage;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_swell::prelude::*;
use clap::{Parser, ValueEnum};

use relief::{LAKE_LEVEL, REACH, Relief};
use stage::Framing;

/// An island with surf, a lagoon, a hill lake and a river to the sea, with logs drifting down.
///
/// East of it is a coast that is streamed in, with a harbour and a sea arch.
///
/// Drag to orbit, and scroll to zoom.
#[derive(Parser)]
struct Args {
    /// Where to start
    #[arg(long, value_enum, default_value_t)]
    view: View,
    #[command(flatten)]
    stage: stage::Stage,
    #[command(flatten)]
    flags: common::Flags,
}

#[derive(ValueEnum, Clone, Copy, Default)]
enum View {
    #[default]
    Above,
    Surf,
    Lagoon,
    Lake,
    River,
    Mouth,
    /// Fly along 20 km of streamed coast
    Coast,
    Harbour,
    Arch,
}

/// The speed of the flight along the coast, in m/s.
const FLIGHT_SPEED: f32 = 40.0;

/// Where the logs start.
#[derive(Resource)]
struct Source(Vec3);

fn main() -> AppExit {
    let Args { view, stage, flags } = common::arguments();
    let mut app = flags.simulating_app("island", 25.0);
    app.add_plugins((WaterPlugin, PhysicsPlugins::default(), orbit::plugin, logs::plugin));
    stage.set(&mut app, view.framing());
    if matches!(view, View::Coast | View::Harbour | View::Arch) {
        app.add_plugins(coast::plugin);
    }
    if matches!(view, View::Coast) {
        app.add_systems(Update, fly.before(orbit::orbit));
    }
    if app.is_plugin_added::<bevy::winit::WinitPlugin>() {
        app.add_plugins(WaterInspectorPlugin);
    }
    app.add_systems(Startup, setup).run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let sea = Water::from_preset(include_bytes!("../../assets/presets/island/sea.water.ron"))?;
    let lake = Water::from_preset(include_bytes!("../../assets/presets/island/lake.water.ron"))?;
    let river = Water::from_preset(include_bytes!("../../assets/presets/island/river.water.ron"))?;

    // Marking the terrain is all that it takes for the sea to break on it.
    let relief = Relief::new(&lake, &river);
    commands.spawn((land::ground(&assets, REACH, 420, |at| relief.at(at)), Seabed));
    land::plant(&mut commands, &assets, 120.0, |at| relief.at(at));

    let row = |x: u16| {
        (0..=480_u16)
            .map(|z| relief.at(Vec2::new(x.into(), z.into()) / 2.0 - 120.0).height)
            .collect()
    };
    let solid = Collider::heightfield((0..=480).map(row).collect(), Vec3::new(240.0, 1.0, 240.0));
    commands.spawn((RigidBody::Static, solid));

    commands.insert_resource(Source(river.shape.centre_line()[8].position));
    commands.spawn((Name::new("Sea"), sea));
    commands.spawn((Name::new("Lake"), lake, Transform::from_xyz(0.0, LAKE_LEVEL, 0.0)));
    commands.spawn((Name::new("River"), river));
    Ok(())
}

fn fly(mut orbit: Single<&mut orbit::Orbit>, playhead: Res<common::Playhead>) {
    orbit.focus = coast::flight(FLIGHT_SPEED * playhead.seconds as f32)[1];
}

impl View {
    fn framing(self) -> Framing {
        let beside = |place: Vec2, offset: [f32; 3]| {
            (place.extend(0.0).xzy() + Vec3::from(offset)).to_array()
        };
        let (eye, focus, span) = match self {
            Self::Above => ([95.0, 88.0, 205.0], [18.0, -8.0, 30.0], 420.0),
            Self::Surf => ([44.0, 5.0, 80.0], [4.0, -1.5, 112.0], 140.0),
            Self::Lagoon => ([150.0, 22.0, 75.0], [92.0, -2.0, 14.0], 240.0),
            Self::Lake => ([-26.0, 17.0, 0.0], [-13.0, 9.0, -24.0], 110.0),
            Self::River => ([-17.0, 9.0, 31.5], [-5.0, 5.6, 19.0], 90.0),
            Self::Mouth => ([-8.0, 13.0, 116.0], [-27.0, 0.0, 84.0], 150.0),
            Self::Coast => (coast::flight(0.0)[0].into(), coast::flight(0.0)[1].into(), 600.0),
            Self::Harbour => (
                beside(coast::HARBOUR, [170.0, 95.0, 310.0]),
                beside(coast::HARBOUR, [20.0, 0.0, 110.0]),
                500.0,
            ),
            Self::Arch => (
                beside(coast::ARCH, [-85.0, 12.0, 40.0]),
                beside(coast::ARCH, [0.0, 7.0, 0.0]),
                250.0,
            ),
        };
        Framing { eye: eye.into(), focus: focus.into(), span }
    }
}
