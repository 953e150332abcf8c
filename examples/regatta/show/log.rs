//! `--log`: a line a second, for `scripts/play` and for the curious.

use std::time::Duration;

use bevy::{diagnostic::DiagnosticsStore, prelude::*, time::common_conditions::on_real_timer};
use bevy_swell::{WaterStage, prelude::*};

use super::cameras::Chase;
use crate::{
    Args,
    game::{
        boat::Boat,
        race::{Progress, Race},
    },
};

pub fn plugin(app: &mut App) {
    if app.world().resource::<Args>().log {
        app.add_systems(Update, print.run_if(on_real_timer(Duration::from_secs(1))));
    }
}

fn print(
    boats: Query<(&Boat, &Progress, &Transform)>,
    cameras: Query<(&Chase, &Camera, &Transform)>,
    (race, water, diagnostics): (Res<Race>, Single<&Water>, Res<DiagnosticsStore>),
) {
    print!(
        "phase={:?} seconds={:.1} players={} choppiness={}",
        race.phase,
        race.seconds,
        race.players,
        water.sea.as_ref().map_or(0.0, |sea| sea.choppiness)
    );
    for (Boat { number }, progress, transform) in
        boats.iter().filter(|(boat, ..)| boat.number < race.players)
    {
        let (Vec3 { x, z, .. }, heading) =
            (transform.translation, transform.forward().xz().to_angle());
        print!(
            " x{number}={x:.1} z{number}={z:.1} heading{number}={heading:.2} gates{number}={}",
            progress.gates
        );
    }
    for (Chase { player, .. }, camera, transform) in
        cameras.iter().filter(|(_, camera, _)| camera.is_active)
    {
        print!(
            " width{player}={} eye{player}={:.1}",
            camera.physical_viewport_size().unwrap_or_default().x,
            transform.translation.y
        );
    }
    for stage in WaterStage::ALL {
        let milliseconds = diagnostics.get(&stage.diagnostic()).and_then(|it| it.average());
        print!(" {stage:?}={:.2}", milliseconds.unwrap_or(0.0));
    }
    println!();
}
