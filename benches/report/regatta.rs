//! What the water takes in the sample's race, by its own diagnostics, against the yardstick.

#[path = "../../examples/regatta/game/mod.rs"]
#[allow(dead_code, reason = "some of it is only for drawing")]
mod game;

use std::time::Duration;

use bevy::{diagnostic::DiagnosticsStore, prelude::*, time::TimeUpdateStrategy};
use bevy_swell::{WaterStage, prelude::*};

use crate::{
    Times,
    clock::{Cost, mean, quantile},
    headless::FRAME,
    ocean, timing, upload,
};
use game::{
    Autopilot,
    boat::Boat,
    course::{GATE_HALF_WIDTH, Gate},
    race::{Phase, Race},
};

const FRAMES: usize = 1200;

/// Twenty seconds of the race, from so many in. The parts and the worst frames go to the standard error.
pub fn from(seconds: f32, quality: WaterQuality) -> Times {
    let baseline = upload::yardstick();
    let mut app = timing::app(|app| {
        app.add_plugins((WaterPlugin, game::plugin, ocean::leave_out_rasterising))
            .insert_resource(Race::new(Phase::Countdown, 1))
            .insert_resource(quality)
            .add_systems(Update, chase);
    });
    ocean::camera(app.world_mut(), UVec2::new(16, 9), default());
    for (index, side) in (0..Gate::COUNT).flat_map(|index| [(index, -1.0), (index, 1.0)]) {
        app.world_mut().spawn((
            Bob { span: 2.5, ..default() },
            Gate::nth(index).place(Vec2::Y * side * GATE_HALF_WIDTH),
        ));
    }
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    while app.world().resource::<Race>().seconds < seconds {
        app.update();
    }
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    timing::turn(&mut app, true);

    [water_frames(&mut app, FRAMES), baseline]
}

/// The mean of the water's part in so many frames. All that other threads do counts as its own.
pub fn water_frames(app: &mut App, count: usize) -> Cost {
    let paths =
        [&WaterStage::ALL.map(WaterStage::diagnostic)[..], &[StreamPlugin::CPU_TIME]].concat();
    let (mut parts, mut frames) = (vec![0.0; paths.len()], Vec::new());
    for _ in 0..count {
        let whole = timing::frames(app, 1, true)[0];
        let store = app.world().resource::<DiagnosticsStore>();
        let spent: Vec<_> =
            paths.iter().map(|path| store.get_measurement(path).unwrap().value).collect();
        parts.iter_mut().zip(&spent).for_each(|(part, spent)| *part += spent / count as f64);
        let wall = spent.iter().sum();
        frames.push(Cost { wall, cpu: wall + whole.cpu - whole.wall });
    }
    let (mean, [rare, worst]) =
        (mean(&frames), [0.99, 1.0].map(|share| quantile(&frames, share).wall));
    let slow = frames.iter().filter(|frame| frame.wall > 2.0 * mean.wall).count();
    eprintln!("# {:?} and staging: {parts:.2?} ms", WaterStage::ALL);
    eprintln!(
        "# 99% under {rare:.2} ms, and {worst:.2} at worst; {slow} of {count} over twice the mean"
    );
    mean
}

/// With the sample's distance, height and field of view.
fn chase(
    mut commands: Commands,
    boats: Query<(Entity, &Boat, &Transform), Without<Camera>>,
    camera: Single<(&mut Transform, &mut Projection), With<Camera>>,
) {
    let Some((entity, _, boat)) = boats.iter().find(|(_, boat, _)| boat.number == 0) else {
        return;
    };
    commands.entity(entity).insert_if_new(Autopilot::new(0));
    let ((mut transform, mut lens), ahead) =
        (camera.into_inner(), boat.forward().with_y(0.0).normalize());
    *transform = Transform::from_translation(boat.translation - ahead * 11.5 + Vec3::Y * 3.7)
        .looking_at(boat.translation + ahead * 3.0, Vec3::Y);
    if let Projection::Perspective(lens) = &mut *lens {
        lens.fov = 0.9;
    }
}
