//! A boat race round an island, as the weather builds from a calm to a storm.
//!
//! `game` is the race, and runs with no renderer. `show` draws it and reads the keys.

#[path = "../common/mod.rs"]
mod common;
mod game;
#[path = "../common/land.rs"]
mod land;
#[path = "../common/noise.rs"]
mod noise;
#[path = "../common/shapes.rs"]
mod shapes;
mod show;

use bevy::prelude::*;
use bevy_swell::prelude::*;
use clap::Parser;

use game::race::{Phase, Race};

/// Race three laps round an island, as the weather builds from a calm to a storm.
///
/// The keys are shown on the screen.
#[derive(Parser, Resource, Clone)]
struct Args {
    /// Let the computer steer your boat too, and start at once. A picture always does
    #[arg(long)]
    autopilot: bool,
    /// Split the screen
    #[arg(long)]
    two_players: bool,
    /// The time of day at the start. An hour passes in each minute
    #[arg(long, default_value_t = 15.0, value_parser = hour)]
    hour: f32,
    /// Print the state of the race in each second, and where the water's CPU time goes
    #[arg(long)]
    log: bool,
    #[command(flatten)]
    flags: common::Flags,
}

fn hour(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|hour| (0.0..=24.0).contains(hour))
        .ok_or("expected an hour from 0 to 24")
}

fn main() -> AppExit {
    let mut args: Args = common::arguments();
    let mut app = args.flags.simulating_app("regatta", 14.0);
    args.autopilot |= !app.is_plugin_added::<bevy::winit::WinitPlugin>();
    let phase = if args.autopilot { Phase::Countdown } else { Phase::Waiting };
    app.insert_resource(Race::new(phase, 1 + usize::from(args.two_players)))
        .insert_resource(args)
        .add_plugins((WaterPlugin, game::plugin, show::plugin))
        .run()
}
