//! A 960 x 540 frame of the default ocean, rasterising included, against bevy-aqua's spectral one.
//!
//! With `BEVY_SWELL_SHOTS` set to a folder, each side also saves its picture there.

use std::path::PathBuf;

use bevy::utils::default;
use bevy_aqua::{AquaPlugin, Ocean, OceanWaves, WaveModel};
use bevy_swell::prelude::*;

use crate::{
    Times,
    clock::{Stopwatch, quantile},
};

mod ours {
    include!("scene.rs");
}

mod theirs {
    use bevy_of_aqua as bevy;
    include!("scene.rs");
}

pub fn ocean() -> Times {
    let mut scenes = [
        ours::scene(|app| _ = app.add_plugins(WaterPlugin).world_mut().spawn(Water::ocean())),
        theirs::scene(|app| {
            let waves = OceanWaves {
                model: WaveModel::Spectral,
                wind_speed: 14.0,
                fetch: 60_000.0,
                ..default()
            };
            app.insert_resource(Ocean::default()).insert_resource(waves).add_plugins(AquaPlugin);
        }),
    ];
    // The two take turns, so that a change in the machine's speed affects both.
    let mut times = [(); 2].map(|()| Vec::new());
    for frame in 0..30 {
        for (draw, (times, name)) in
            scenes.iter_mut().zip(times.iter_mut().zip(["swell.png", "aqua.png"]))
        {
            let folder = std::env::var_os("BEVY_SWELL_SHOTS").filter(|_| frame == 12);
            let stopwatch = Stopwatch::start();
            draw(folder.map(|folder| PathBuf::from(folder).join(name)));
            times.extend((frame >= 15).then(|| stopwatch.read()));
        }
    }
    times.map(|times| quantile(&times, 0.5))
}
