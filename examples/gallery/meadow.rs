//! Grass, carved to hold a round pond, a lake or a river.

use bevy::prelude::*;
use bevy_swell::prelude::*;

use crate::{
    banks::Banks,
    land::{self, Spot},
    noise::bumps,
    stage::Framing,
};

/// Metres by which the water is raised, clear of the sand that low ground is covered in.
const LEVEL: f32 = 4.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, setup);
}

pub fn framing(water: &Water) -> Framing {
    let bounds = water.shape.bounds().unwrap_or_default();
    let (focus, span) = (bounds.center().extend(LEVEL).xzy(), bounds.size().max_element());
    Framing { eye: focus + Vec3::new(0.22, 0.14, 0.3) * span, focus, span: 1.5 * span }
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    water: Single<(&Water, &mut Transform)>,
) {
    let (water, mut transform) = water.into_inner();
    transform.translation.y = LEVEL;
    let bounds = water.shape.bounds().unwrap_or_default();
    let reach = 1.6 * bounds.min.abs().max(bounds.max.abs()).max_element() + 20.0;
    let (banks, source) = (
        Banks::new(water, LEVEL),
        water.shape.centre_line().first().map_or(0.0, |it| it.position.y),
    );
    let spot = |at| {
        banks.carve(
            at,
            Spot { height: LEVEL + source + 1.5 + 4.0 * bumps(at, 40.0), gravel: 0.0 },
            1.0,
        )
    };
    commands.spawn((land::ground(&assets, reach, 300, spot), Seabed));
    land::plant(&mut commands, &assets, reach.min(90.0), spot);
}
