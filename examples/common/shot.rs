//! `--shot`: draws off-screen until everything has loaded, plays up to `--time`, and saves a picture.

use std::path::PathBuf;

use bevy::{
    camera::{CameraUpdateSystems, RenderTarget},
    prelude::*,
    render::{
        MainWorld, RenderApp,
        render_resource::{PipelineCache, TextureFormat},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
};
use bevy_swell::WaterClock;

use super::Playhead;

/// The seconds between frames.
pub const STEP: f64 = 1.0 / 60.0;

/// Frames in a row with nothing left to load or compile, the last of which is the picture.
const RUN_UP: u32 = 8;

#[derive(Resource)]
pub struct Shot {
    path: PathBuf,
    target: Handle<Image>,
    time: f64,
    frames_left: u32,
}

pub fn plugin(app: &mut App, path: PathBuf, size: UVec2, time: f64) {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
    app.insert_resource(Shot { path, target, time, frames_left: RUN_UP })
        .add_systems(PreUpdate, (count_down, set_water_clock).chain())
        .add_systems(PostUpdate, retarget.before(CameraUpdateSystems));
    app.sub_app_mut(RenderApp).add_systems(ExtractSchedule, wait_for_pipelines);
}

/// With no window, Bevy's UI needs to be told which camera is its own. It gets the one that draws last.
fn retarget(
    mut commands: Commands,
    cameras: Query<(Entity, &Camera), Added<Camera>>,
    shot: Res<Shot>,
) {
    for (camera, _) in &cameras {
        commands.entity(camera).insert(RenderTarget::from(shot.target.clone()));
    }
    if let Some((last, _)) = cameras.iter().max_by_key(|(_, camera)| camera.order) {
        commands.entity(last).insert(IsDefaultUiCamera);
    }
}

fn wait_for_pipelines(cache: Res<PipelineCache>, mut main_world: ResMut<MainWorld>) {
    let mut shot = main_world.resource_mut::<Shot>();
    if cache.waiting_pipelines().next().is_some() && shot.frames_left > 0 {
        shot.frames_left = RUN_UP;
    }
}

fn count_down(mut commands: Commands, mut shot: ResMut<Shot>, mut playhead: ResMut<Playhead>) {
    if shot.frames_left == 1 {
        commands.spawn(Screenshot::image(shot.target.clone())).observe(save);
    }
    shot.frames_left = shot.frames_left.saturating_sub(1);
    playhead.seconds = shot.time - f64::from(shot.frames_left) * STEP;
}

/// The water's clock follows Bevy's, which [`catch_up`] takes to the playhead.
#[derive(Resource)]
pub struct Simulated;

pub fn catch_up(
    mut time: ResMut<Time<Virtual>>,
    playhead: Res<Playhead>,
    shot: Option<Res<Shot>>,
    mut frames: Local<u32>,
) {
    if shot.is_some() {
        time.pause();
    }
    // The first frame sets the scene up.
    if *frames == 1 || (*frames > 1 && shot.is_some()) {
        let behind = (playhead.seconds - time.elapsed_secs_f64()).max(0.0);
        time.advance_by(std::time::Duration::from_secs_f64(behind));
    }
    *frames = frames.saturating_add(1);
}

pub fn set_water_clock(
    clock: Option<ResMut<WaterClock>>,
    playhead: Res<Playhead>,
    shot: Option<Res<Shot>>,
    simulated: Option<Res<Simulated>>,
) {
    if let Some(mut clock) = clock.filter(|_| simulated.is_none()) {
        clock.set_seconds(playhead.seconds);
        if shot.is_some() {
            clock.pause();
        }
    }
}

fn save(
    captured: On<ScreenshotCaptured>,
    shot: Res<Shot>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let picture = captured.image.clone().try_into_dynamic()?.to_rgb8();
    let path = std::path::absolute(&shot.path).unwrap_or_else(|_| shot.path.clone());
    exit.write(match picture.save(&path) {
        Ok(()) => {
            println!("Saved {}", path.display());
            AppExit::Success
        }
        Err(error) => {
            eprintln!("error: cannot save {}: {error}", path.display());
            AppExit::error()
        }
    });
    Ok(())
}
