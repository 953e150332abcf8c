//! A dinghy and buoys on endless water, and an island if that is shallow.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{props, stage::Framing};

/// Water less than so many metres deep gets an island.
const SHALLOW: f64 = 50.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, setup);
}

pub fn framing(water: &Water) -> Framing {
    let waves = water.sea.as_ref().map_or(0.0, |sea| sea.significant_height(water.depth)) as f32;
    Framing {
        eye: Vec3::new(5.0, 3.0 + 0.9 * waves, 15.0 + 2.0 * waves),
        focus: Vec3::Y * (0.8 + 0.4 * waves),
        span: 60.0,
    }
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, water: Single<&Water>) {
    commands.spawn(props::dinghy(&assets, Vec2::new(-3.0, 1.0), 1.0));
    commands.spawn(props::buoy(&assets, Vec2::new(5.5, -5.0), Color::srgb(0.85, 0.13, 0.08)));
    commands.spawn(props::buoy(&assets, Vec2::new(24.0, -60.0), Color::srgb(0.1, 0.55, 0.25)));
    if water.depth < SHALLOW {
        commands.spawn(props::island(&assets, water.depth as f32));
    }
}
